"""Every tool at three sizes, through qgis_process, processing.run and the desktop."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from workloads import SIZES, Inputs, workloads

from harness import in_desktop
from measure import HERE, Row, Split, Timing, time_command, time_tool


def benchmark(folder: Path) -> Iterator[Row | Split]:
    town, state, large = (workloads(folder / name, count) for name, count in SIZES.items())
    with patch.dict(os.environ, ROADRISK_CACHE=str(folder / "empty cache")):
        for tool, inputs in town.items():
            yield split(tool, "town", "qgis_process, first ever", command_line(tool, inputs))

    timings = {}
    for size, runs in zip(SIZES, (town, state, large), strict=True):
        for tool, inputs in runs.items():
            if size == "town":
                command_line(tool, inputs)  # Fills the usual cache.
            timings[tool, size] = command_line(tool, inputs)
            yield split(tool, size, "qgis_process", timings[tool, size])
        yield from in_sessions(folder / size, size, runs)

    for tool in town:
        small, big = timings[tool, "state"], timings[tool, "ten states"]
        yield Row(f"`{tool}`", "town", timings[tool, "town"])
        yield Row(f"`{tool}`", "state", small)
        allowed = "15 times the state's time", Timing(15 * small.seconds)
        memory = 3000 if tool == "screennetwork" else 10 * (small.megabytes or 0)
        yield Row(f"`{tool}`", "ten states", big, *allowed, 1, memory)


def command_line(tool: str, inputs: Inputs) -> Timing:
    return time_tool(f"roadrisk:{tool}", **inputs)


def in_sessions(folder: Path, size: str, runs: dict[str, Inputs]) -> Iterator[Split]:
    """A session's first run of a tool also imports its packages, which shows at town size."""
    passes = [", first", ""] if size == "town" else [""]
    labels = [(tool, which) for which in passes for tool in runs]
    request = json.dumps([(tool, runs[tool]) for tool, _ in labels], default=str)
    script, desktop = HERE / "session.py", folder / "desktop"
    for interface, measure in {
        "processing.run": lambda: json.loads(time_command(["python", script], request).output),
        "desktop": lambda: in_desktop(script, desktop, seconds=3000, runs=json.loads(request)),
    }.items():
        for (tool, which), (seconds, log) in zip(labels, measure(), strict=True):
            yield split(tool, size, interface + which, Timing(seconds, log=log))


def split(tool: str, size: str, interface: str, timing: Timing) -> Split:
    """What the tool's log does not account for is QGIS starting, or loading the results."""
    parts = dict.fromkeys(["Reading", "Fitting", "Writing", "Report"], 0.0)
    steps = re.findall("Time: (.*)", timing.log)[-1]
    for step, seconds in re.findall(r"(\w+)[^;]* ([\d.]+) s", steps):
        if step != "Starting":
            parts[step if step in parts else "Fitting"] += float(seconds)
    return Split(tool, size, interface, timing.seconds, parts)
