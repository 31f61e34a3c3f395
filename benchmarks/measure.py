"""What the benchmarks share: timing, peak memory, example data and the result rows."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None
    """Peak resident memory, where the work had a process of its own."""
    output: Any = None
    log: str = ""


@dataclass(frozen=True)
class Row:
    task: str
    size: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    least_ratio: float | None = None
    most_megabytes: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.peer.seconds / self.ours.seconds if self.peer else None

    @property
    def met(self) -> bool:
        fast = self.least_ratio is None or (self.ratio or 0) >= self.least_ratio
        small = self.most_megabytes is None or (self.ours.megabytes or 0) < self.most_megabytes
        return fast and small


@dataclass(frozen=True)
class Split:
    tool: str
    size: str
    interface: str
    seconds: float
    parts: dict[str, float]
    """Seconds by step. The rest is start-up."""


def time_call(work: Callable[[], Any]) -> Timing:
    start = time.perf_counter()
    output = work()
    return Timing(time.perf_counter() - start, output=output)


def time_command(command: Sequence[object], given: str = "") -> Timing:
    """Run a command with `given` on its standard input. The output is its standard output."""
    # Started from a small Python: a child's peak memory begins at that of its parent.
    with tempfile.NamedTemporaryFile("r") as usage:
        wrapped = ["python", "-S", HERE / "usage.py", usage.name, *command]
        done = subprocess.run(list(map(str, wrapped)), input=given, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        seconds, megabytes = json.load(usage)
    return Timing(seconds, megabytes, done.stdout)


def time_tool(tool: str, **inputs: object) -> Timing:
    """The whole of a qgis_process run. The output is its results."""
    request = json.dumps({"inputs": inputs}, default=str)
    timing = time_command(["qgis_process", "run", tool, "-"], request)
    answer = json.loads(timing.output)
    log = "\n".join(answer["log"].get("info", []))
    return Timing(timing.seconds, timing.megabytes, answer["results"], log)


def typical(measure: Callable[[], Timing], runs: int = 3) -> Timing:
    """The median run, after one that fills the caches."""
    timings = [measure() for _ in range(runs + 1)][1:]
    median = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median)


def example_region(folder: Path, segments: int, seed: int = 11, **more: object) -> dict[str, str]:
    """Each layer's source."""
    path = folder / f"region-{segments}.gpkg"
    time_tool("roadrisk:exampledata", SEGMENTS=segments, SEED=seed, OUTPUT=path, **more)
    return {name: f"{path}|layername={name}" for name in ("roads", "crashes", "stations", "areas")}


def public_data() -> Path:
    return Path(os.environ.get("ROADRISK_DATA", HERE.parents[1] / "shared" / "data"))
