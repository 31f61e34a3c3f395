"""Weather onto roads and crashes beside PyKrige, and the regional check."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
from pykrige import OrdinaryKriging

from roadrisk.roadrisk_qgis.models.simulation.fields import random_field
from roadrisk.roadrisk_qgis.models.weather.interpolation import Targets, Weather, predict_targets
from roadrisk.roadrisk_qgis.models.weather.stations import Series

from measure import Row, example_region, time_call, time_tool, typical

STATIONS, DAYS, CRASHES, SIDE = 150, 1826, 100_000, 400_000.0


def daily_weather() -> Row:
    rng = np.random.default_rng(0)
    stations, crashes = (rng.uniform(0, SIDE, (count, 2)) for count in (STATIONS, CRASHES))
    patterns = np.array([random_field(rng, SIDE, SIDE / 2)(stations) for _ in range(50)])
    table = rng.normal(size=(DAYS, 50)) @ patterns + rng.normal(size=(DAYS, STATIONS))
    table[rng.random(table.shape) < 0.05] = np.nan
    days = rng.integers(0, DAYS, CRASHES)

    def ours() -> None:
        series = Series("t", np.arange(STATIONS).astype(object), stations, None, table, -np.inf, {})
        targets = Targets(shapely.points(crashes), np.full(CRASHES, np.nan), days)
        predict_targets([Weather.fit(series)], targets)

    def peer() -> None:
        for day, values in enumerate(table):
            known = ~np.isnan(values)
            given = *stations[known].T, values[known], "exponential"
            OrdinaryKriging(*given, nlags=15, weight=True).execute(
                "points", *crashes[days == day].T
            )

    task = f"Fit and krige {DAYS:,} days of {STATIONS} stations onto {CRASHES:,} crashes"
    return Row(task, typical(lambda: time_call(ours)), "PyKrige, day by day", time_call(peer))


def benchmark(folder: Path) -> Iterator[Row]:
    yield daily_weather()
    state = example_region(folder, 20_000)
    weather = {
        "STATIONS": state["stations"],
        "VALUES": ["snowfall", "air_temp"],
        "TARGETS": state["roads"],
        "OUTPUT": folder / "weather.gpkg",
        "RASTER": folder / "weather.tif",
        "REPORT": folder / "weather.html",
    }
    yield Row(
        "krigeweather: 2 values, 141 stations, 20,000 roads, raster and report",
        typical(lambda: time_tool("roadrisk:krigeweather", **weather), runs=1),
    )

    counts = folder / "counts.gpkg"
    counting = {"ROADS": state["roads"], "CRASHES": state["crashes"], "OUTPUT": counts}
    time_tool("roadrisk:countcrashes", SUBSET="surface = 'wintry'", **counting)
    check = {
        "INPUT": counts,
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "LOG_COVARIATES": ["aadt"],
        "REGIONS": state["areas"],
        "OUTPUT": folder / "regions.gpkg",
        "REPORT": folder / "regions.html",
    }
    yield Row(
        "stationarity: 20,000 roads in 250 areas, with report",
        time_tool("roadrisk:stationarity", **check),
    )
