"""Weather onto crashes, beside PyKrige."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
from pykrige import OrdinaryKriging

from roadrisk.roadrisk_qgis.models.simulation.fields import random_field
from roadrisk.roadrisk_qgis.models.weather.interpolation import Targets, Weather, predict_targets
from roadrisk.roadrisk_qgis.models.weather.stations import Series

from measure import Row, time_call, typical

STATIONS, DAYS, CRASHES, SIDE = 150, 1826, 100_000, 400_000.0


def benchmark(folder: Path) -> Iterator[Row]:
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

    size = f"{DAYS:,} days of {STATIONS} stations to {CRASHES:,} crashes"
    yield Row(
        "Daily weather, fitting and kriging",
        size,
        typical(lambda: time_call(ours)),
        "PyKrige, day by day",
        time_call(peer),
    )
