"""The network model beside plain empirical Bayes on Berlin, and both tools on 200,000 segments."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, Timing, example_region, public_data, time_tool, typical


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
    yield Row("Screening Berlin, with the report", network, "Empirical Bayes", plain, 0.5)

    region = example_region(folder, 200_000)
    counts = count("large", region["roads"], region["crashes"])
    large = run("screennetwork", INPUT=counts, COUNT="crashes", AADT="aadt", YEARS=5)
    yield Row("Screening 200,000 segments", large, most_megabytes=3000)
    large = run("highinjurynetwork", ROADS=region["roads"], CRASHES=region["crashes"])
    yield Row("High-injury network, 200,000 segments", large, most_megabytes=3000)
