"""Input past a limit is refused at once, and no setting makes a tool run out of memory."""

import os
import re
import resource
import sqlite3
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
)
from rates.cases import squares
from reliability.cases import case_of, definitions, every_reader, names_cause, tools_with
from reliability.data import ROW

from roadrisk.roadrisk_qgis.models import limits

MANUAL = Path(__file__).parents[2] / "docs" / "limits.md"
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


def documented(tool):
    """The figures that the manual gives for this tool, and for every tool."""
    common, by_tool = MANUAL.read_text("utf-8").split("## By tool")
    own = [line for line in by_tool.splitlines() if f"`{tool}`" in line]
    return set(re.findall(r"\d+(?:,\d{3})*", " ".join([common, *own])))


@every_reader
def test_a_layer_with_too_many_features_is_not_even_read(tool, tmp_path):
    case = case_of(tool)
    for name, data in case.layers.items():
        most, path = limits.most_features(tool, name), tmp_path / f"{name}.gpkg"
        data.in_file(path)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE gpkg_ogr_contents SET feature_count = ?", [most + 1])
        message = capped(case, **{name: path})
        assert message.startswith(name) and f"the limit is {most:,}" in message
        assert f"{most:,}" in documented(tool)


@every_reader
def test_a_heap_of_copies_of_one_road(tool):
    case = case_of(tool)
    for name, data in case.layers.items():
        if definitions(tool, "source")[name].dataTypes() == [Qgis.ProcessingSourceType.VectorLine]:
            heap = data.take([*range(len(data)), *[0] * 3000])
            outcome = capped(case.with_layer(name, heap))
            assert not isinstance(outcome, str) or "the limit is 1,000" in outcome


def test_the_limit_counts_what_a_filter_lets_through(monkeypatch):
    monkeypatch.setitem(limits._FEATURES, ("smeed", "INPUT"), 10)
    case, project, context = case_of("smeed"), QgsProject(), QgsProcessingContext()
    context.setProject(project)
    part = QgsProcessingFeatureSourceDefinition(
        project.addMapLayer(case.layers["INPUT"].in_memory()).id()
    )
    part.filterExpression = f"{ROW} < 10"
    assert len(case.attempt(True, INPUT=part, context=context).tables["OUTPUT"]) == 10
    part.filterExpression = f"{ROW} < 11"
    assert "the limit is 10." in case.attempt(INPUT=part, context=context)


def grown(layer, count, **labels):
    """The layer with `count` features, in which each of these fields takes so many values."""

    def change(case):
        data = case.layers[layer].take(np.arange(count) % len(case.layers[layer]))
        for field, many in labels.items():
            data = data.with_column(field, [f"v{row % many}" for row in range(count)])
        return case.with_layer(layer, data)

    return change


def with_fields(layer, count):
    def change(case):
        data, rng = case.layers[layer], np.random.default_rng(0)
        for name in numbered(count):
            data = data.with_column(name, rng.integers(1, 9, len(data)).tolist())
        return case.with_layer(layer, data)

    return change


def numbered(count):
    return [f"f{number}" for number in range(count)]


def scattered(layer, count, **labels):
    """Like `grown`, as points 100 m apart, in columns of 100."""

    def change(case):
        data = grown(layer, count, **labels)(case).layers[layer]
        origin = shapely.get_coordinates(data.shapes[0])[0]
        xy = origin + np.column_stack(np.divmod(np.arange(count), 100)) * 100.0
        return case.with_layer(layer, replace(data, kind="Point", shapes=shapely.points(xy)))

    return change


def daily_weather(stations, days, readings):
    def change(case):
        data = scattered("STATIONS", stations)(case).layers["STATIONS"]
        data = data.with_column("station_id", numbered(stations))
        data = data.take(np.arange(readings) % stations)
        dates = np.datetime64("1990-01-01") + np.arange(readings) * days // readings
        return case.with_layer("STATIONS", data.with_column("date", dates.astype(str).tolist()))

    return change


def in_squares(case):
    data = grown("INPUT", 144, area_id=144)(case).layers["INPUT"]
    return case.with_layer("INPUT", replace(data, shapes=np.array(squares(12))))


def stretched(case, times=100):
    return case.with_each_layer(
        lambda data: replace(
            data,
            shapes=shapely.transform(
                data.shapes, lambda xy: (xy - [5e5, 0]) * [times, 1] + [5e5, 0]
            ),
        )
    )


def with_many_vertices(case):
    areas = case.layers["AREAS"]
    return case.with_layer("AREAS", replace(areas, shapes=shapely.segmentize(areas.shapes, 20)))


def many_regions(case):
    case = grown("REGIONS", 301, area_id=301)(scattered("INPUT", 15_050)(case))
    runs = shapely.multipoints(case.layers["INPUT"].shapes.reshape(301, 50))
    return case.with_layer(
        "REGIONS",
        replace(case.layers["REGIONS"], shapes=shapely.envelope(shapely.buffer(runs, 9, 1))),
    )


def unchanged(case):
    return case


LONG_CHAINS = {"ENGINE": 1, "CHAINS": 16, "SAMPLES": 20_000}
BY_DAY = {"DATE": "date", "PERIOD": 4}
DAYS = {"PERIOD": 4, "START": "1900-01-01", "END": "2099-12-31"}
PAST_A_LIMIT = [
    ("segmentroads", "10,000,000", stretched, {"MAX_LENGTH": 1}),
    ("segmentroads", "500", unchanged, {"TOLERANCE": 501}),
    ("krigeweather", "50,000,000", unchanged, {"CELL_SIZE": 1}),
    ("krigeweather", "3,000", scattered("STATIONS", 3001, station_id=3001), {}),
    ("krigeweather", "30,000,000", daily_weather(3000, 10_001, 10_001), {"DATE": "date"}),
    ("krigeweather", "400", daily_weather(8, 201, 8 * 201), BY_DAY),
    ("aggregatecrashes", "5,000,000", grown("AREAS", 100, area_id=100), DAYS),
    ("aggregatecrashes", "60", grown("CRASHES", 800, severity=61), {}),
    ("regressionkriging", "50,000,000", unchanged, {"CELL_SIZE": 1}),
    ("regressionkriging", "60", grown("INPUT", 500, road_class=61), {}),
    ("regressionkriging", "5,000", scattered("INPUT", 8000), {"NEIGHBOURS": 0, "MASK": None}),
    ("networkkriging", "50,000,000", unchanged, {"CELL_SIZE": 1}),
    ("screennetwork", "60", grown("INPUT", 500, road_class=61), {"GROUP": "road_class"}),
    ("highinjurynetwork", "200", unchanged, {"WINDOW": 2010, "STEP": 10}),
    (
        "bayesianrates",
        "200",
        lambda case: with_fields("INPUT", 201)(grown("INPUT", 400)(case)),
        {"COVARIATES": numbered(201), "AREA_ID": None, "SPATIAL": 1},
    ),
    (
        "bayesianrates",
        "150,000,000",
        in_squares,
        LONG_CHAINS | {"SPATIAL": 2},
    ),
    (
        "severityshares",
        "150,000,000",
        grown("INPUT", 600),
        LONG_CHAINS | {"AREA_ID": None, "PERIOD": None},
    ),
    ("severityshares", "12", with_fields("INPUT", 13), {"CLASSES": numbered(13)}),
    (
        "severityshares",
        "400",
        lambda case: with_fields("INPUT", 401)(grown("INPUT", 500)(case)),
        {"COVARIATES": numbered(401), "AREA_ID": None, "PERIOD": None},
    ),
    (
        "highinjurynetwork",
        "20,000,000",
        lambda case: stretched(case, 300),
        {"WINDOW": 100, "STEP": 1},
    ),
    ("krigeweather", "300,000,000", daily_weather(8, 100, 800), BY_DAY | {"CELL_SIZE": 4}),
    (
        "krigeweather",
        "20,000,000",
        lambda case: grown("TARGETS", 5001)(daily_weather(8, 4000, 32_000)(case)),
        BY_DAY | {"RASTER": None},
    ),
    ("aggregatecrashes", "4 GB", with_many_vertices, DAYS | {"SHAPES": True}),
    ("regressionkriging", "256", scattered("INPUT", 8000), {"NEIGHBOURS": 257, "MASK": None}),
    ("stationarity", "300", many_regions, {}),
    (
        "screennetwork",
        "1,000,000,000",
        lambda case: case.with_layer(
            "INPUT", case.layers["INPUT"].with_value("crashes", [0], 10**9 + 1)
        ),
        {},
    ),
    ("smeed", "20,000", grown("INPUT", 25_000, group=25_000), {"GROUP": "group"}),
    ("severityshap", "10", grown("INPUT", 800, severity=11), {}),
    ("severityshap", "60", with_fields("INPUT", 61), {"NUMERIC": numbered(61)}),
    ("severityshap", "250", grown("INPUT", 800, surface=251), {}),
]


@pytest.mark.parametrize(
    ("tool", "limit", "change", "settings"),
    PAST_A_LIMIT,
    ids=[f"{t} {n}" for t, n, *_ in PAST_A_LIMIT],
)
def test_input_past_a_models_limit(tool, limit, change, settings):
    message = capped(change(case_of(tool)), **settings)
    assert isinstance(message, str) and re.search(rf" {limit}\b", message), message
    assert limit.split()[0] in documented(tool)


@pytest.mark.parametrize(("tool", "name"), [("importcrashes", "INPUT"), ("severityshap", "MODEL")])
def test_a_file_that_is_too_large(tool, name, tmp_path):
    with (path := tmp_path / {"INPUT": "large.csv", "MODEL": "large.json"}[name]).open(
        "wb"
    ) as file:
        file.truncate(8 * 2**30)  # Sparse, so it takes no room.
    assert "500 MB" in capped(case_of(tool), **{name: path})
