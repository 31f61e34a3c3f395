"""Run a command, and write its seconds and peak megabytes: usage.py FILE COMMAND..."""

import json
import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w", encoding="utf-8") as file:
    per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    json.dump([time.perf_counter() - start, usage.ru_maxrss / per_megabyte], file)
sys.exit(os.waitstatus_to_exitcode(status))
