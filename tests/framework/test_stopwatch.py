import re
import time

from harness import run
from typical import typical_run


def test_the_log_says_where_the_time_went(town, tmp_path):
    parameters = typical_run("screennetwork", town, tmp_path)
    start = time.perf_counter()
    log = run("screennetwork", **parameters)["log"]
    whole = time.perf_counter() - start
    steps = dict(re.findall(r"(\w+) ([\d.]+) s\b", log.partition("Time: ")[2]))
    assert list(steps) == ["Starting", "Reading", "Fitting", "Writing", "Report"]
    assert 0 < sum(map(float, steps.values())) <= whole + 0.3
