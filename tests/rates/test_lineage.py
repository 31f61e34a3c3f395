"""What the three tools of rates take from the record of their counts, and what they refuse."""

import json

import numpy as np
import pytest

from harness import lines, points, refusal, run

ROADS = 12
TOOLS = {
    "bayesianrates": lambda count: {"COUNT": count, "EXPOSURE": "people"},
    "severityshares": lambda count: {"CLASSES": ["slight_crashes", count]},
    "smeed": lambda count: {"DEATHS": count, "VEHICLES": "cars", "POPULATION": "people"},
}


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """Of 2020 to 2022, with one crash in five far from every road."""
    rng, row = np.random.default_rng(0), np.arange(1200)
    roads = lines(
        *([(0, 200 * k), (500, 200 * k)] for k in range(ROADS)),
        people=rng.integers(50_000, 90_000, ROADS),
        cars=rng.integers(20_000, 40_000, ROADS),
    )
    north = 200 * rng.integers(ROADS - 1, size=len(row)) + np.where(row % 5, 2, 100)
    north[row % 50 == 1] = 200 * (ROADS - 1)
    crashes = points(
        np.column_stack([rng.uniform(0, 500, len(row)), north]),
        year=2020 + row % 3,
        severity=np.where(row % 4 == 1, "fatal", "slight"),
    )
    crashes.setName("police file")
    slight = run(
        "countcrashes", ROADS=roads, CRASHES=crashes, FILTER="severity = 'slight'", PREFIX="slight_"
    )
    return run(
        "countcrashes",
        ROADS=slight["OUTPUT"],
        CRASHES=crashes,
        FILTER="severity = 'fatal'",
        WEIGHT="542",
        OUTPUT=tmp_path_factory.mktemp("counts") / "counts.gpkg",
    )["OUTPUT"]


@pytest.mark.parametrize("tool", TOOLS)
def test_the_report_says_what_an_earlier_step_counted(counts, tool, tmp_path):
    run(tool, INPUT=counts, SUMMARY=tmp_path / "summary.json", **TOOLS[tool]("crashes"))
    finding = " ".join(json.loads((tmp_path / "summary.json").read_text())["finding"])
    for words in ("police file", "fatal", "2020 to 2022", "60 of 300 crashes (20%)"):
        assert words in finding


@pytest.mark.parametrize("tool", TOOLS)
def test_a_weighted_total_is_not_a_count(counts, tool):
    assert "is a weighted total" in refusal(tool, INPUT=counts, **TOOLS[tool]("weighted"))


@pytest.mark.parametrize("tool", TOOLS)
def test_a_roads_total_is_not_the_count_of_its_pieces(counts, tool):
    pieces = run("segmentroads", INPUT=counts, MAX_LENGTH=200)["OUTPUT"]
    assert "copied whole" in refusal(tool, INPUT=pieces, **TOOLS[tool]("crashes"))


@pytest.mark.parametrize(
    ("tool", "estimate"),
    [("bayesianrates", "fit_hi"), ("severityshares", "p_crashes"), ("smeed", "fit_hi")],
)
def test_an_estimate_is_not_a_count(counts, tool, estimate):
    estimates = run(tool, INPUT=counts, **TOOLS[tool]("crashes"))["OUTPUT"]
    assert "is an estimate" in refusal(tool, INPUT=estimates, **TOOLS[tool](estimate))
