"""1.1 million simulated crashes beside QGIS's own join, and on roads that were dissolved."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, Timing, example_region, time_tool, typical


def benchmark(folder: Path) -> Iterator[Row]:
    def counting(region: dict[str, str], anew: bool = True, **more: object) -> Timing:
        layers = {"ROADS": region["roads"], "CRASHES": region["crashes"]}
        settings = {"SUBSET": "surface = 'wintry'", "OUTPUT": folder / "counts.gpkg"}

        def once() -> Timing:
            for name in ("counts.gpkg", "matched.gpkg") * anew:  # The peer writes a new file too.
                (folder / name).unlink(missing_ok=True)
            return time_tool("roadrisk:countcrashes", **layers | settings | more)

        return typical(once)

    region = example_region(folder, 200_000)
    peer = time_tool(
        "native:joinbynearest",
        INPUT=region["crashes"],
        INPUT_2=region["roads"],
        MAX_DISTANCE=25,
        OUTPUT=folder / "joined.gpkg",
    )
    size, name = "ten states", "`native:joinbynearest`"
    yield Row("`countcrashes`", size, counting(region), name, peer, 4)
    matched = counting(region, MATCHED=folder / "matched.gpkg")
    yield Row("`countcrashes`, also writing each matched crash", size, matched, name, peer, 2)
    again = counting(region, anew=False, MATCHED=folder / "matched.gpkg")
    yield Row("The same, replacing both layers in their GeoPackages", size, again, name, peer)

    region, dissolved = example_region(folder, 32_000), folder / "dissolved.gpkg"
    time_tool("native:collect", INPUT=region["roads"], FIELD="road_class", OUTPUT=dissolved)
    task = "`countcrashes`, on roads dissolved by class"
    plain = counting(region)
    yield Row(task, "32,000 lines", counting(region, ROADS=dissolved), "undissolved", plain, 0.5)
