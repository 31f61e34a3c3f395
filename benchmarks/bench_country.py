"""A country, from raw layers to network kriging and screening."""

from collections.abc import Iterator
from pathlib import Path

from workloads import workloads

from measure import Row, time_tool

SEGMENTS, CRASHES = 1_000_000, 1_400_000


def benchmark(folder: Path) -> Iterator[Row]:
    runs = workloads(folder, SEGMENTS, CRASHES)
    time_tool("roadrisk:exampledata", **runs["exampledata"])
    for tool in ("segmentroads", "countcrashes", "networkkriging", "screennetwork"):
        timing = time_tool(f"roadrisk:{tool}", **runs[tool])
        yield Row(f"`{tool}`", "country", timing, most_megabytes=8000)
