"""360,000 simulated crashes on 20,000 segments, beside QGIS's own join."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, example_region, time_tool, typical


def benchmark(folder: Path) -> Iterator[Row]:
    region = example_region(folder, 20_000, CRASHES=360_000)
    peer = time_tool(
        "native:joinbynearest",
        INPUT=region["crashes"],
        INPUT_2=region["roads"],
        MAX_DISTANCE=25,
        OUTPUT=folder / "joined.gpkg",
    )
    inputs = {
        "ROADS": region["roads"],
        "CRASHES": region["crashes"],
        "SUBSET": "surface = 'wintry'",
        "OUTPUT": folder / "counts.gpkg",
    }
    size, name = "360,000 crashes", "`native:joinbynearest`"
    counts = typical(lambda: time_tool("roadrisk:countcrashes", **inputs))
    yield Row("`countcrashes`", size, counts, name, peer, 2)
    matched = time_tool("roadrisk:countcrashes", **inputs, MATCHED=folder / "matched.gpkg")
    yield Row("`countcrashes`, also writing each matched crash", size, matched, name, peer)
