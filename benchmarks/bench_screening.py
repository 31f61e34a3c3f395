"""The network model beside plain empirical Bayes on Berlin."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, Timing, public_data, time_tool, typical


def benchmark(folder: Path) -> Iterator[Row]:
    def count(name: str, roads: str, crashes: str, **more: object) -> Path:
        counts = folder / f"{name}.gpkg"
        time_tool("roadrisk:countcrashes", ROADS=roads, CRASHES=crashes, OUTPUT=counts, **more)
        return counts

    def run(tool: str, **inputs: object) -> Timing:
        outputs = {"OUTPUT": folder / f"{tool}.gpkg", "REPORT": folder / "report.html"}
        return time_tool(f"roadrisk:{tool}", **inputs, **outputs)

    berlin = f"{public_data() / 'berlin' / 'berlin.gpkg'}|layername="
    counts = count("berlin", f"{berlin}roads", f"{berlin}crashes", FILTER="UJAHR < 2021")
    inputs = {"INPUT": counts, "COUNT": "crashes", "AADT": "dtvw_kfz", "COVARIATES": ["strklasse1"]}
    network = typical(lambda: run("screennetwork", **inputs, YEARS=2))
    plain = typical(lambda: run("screennetwork", **inputs, YEARS=2, METHOD=1))
    yield Row("`screennetwork`", "Berlin", network, "with empirical Bayes", plain, 0.5)
