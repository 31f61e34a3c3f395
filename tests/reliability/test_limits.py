"""Input past a limit is refused at once, and no setting makes a tool run out of memory."""

import os
import resource
import time
from contextlib import contextmanager
from pathlib import Path

from qgis.core import Qgis, QgsProcessingFeedback
from reliability.cases import case_of, definitions, names_cause, tools_with

CAUSES = "at most", "distance", "of a road"
HEADROOM, CPU_SECONDS = 2**31, 8


@contextmanager
def memory_cap():
    used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + HEADROOM, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


class Impatient(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.deadline = time.process_time() + CPU_SECONDS

    def progress(self):
        if time.process_time() > self.deadline:
            self.cancel()
        return super().progress()


def capped(case, **changes):
    with memory_cap():
        return case.attempt(feedback=Impatient(), **changes)


def extremes(definition):
    if definition.dataType() == Qgis.ProcessingNumberParameterType.Integer:
        return [] if definition.maximum() < 2**31 - 1 else [2**31 - 1]
    return [value for value in (1e-9, 1e15) if definition.checkValueIsAcceptable(value)]


@tools_with("number", "distance")
def test_each_number_at_its_extremes(tool):
    case, faults = case_of(tool), []
    case.answer  # noqa: B018 (Compiling is not part of the time allowed.)
    for name, definition in definitions(tool, "number", "distance").items():
        for value in extremes(definition):
            outcome = capped(case, **{name: value})
            if isinstance(outcome, str) and not names_cause(case, outcome, name, *CAUSES):
                faults.append((name, value, outcome))
    assert not faults
