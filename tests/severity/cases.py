"""Simulated crashes with a known law of severity, as files and as the model's input."""

import geopandas
import numpy as np
import shapely
from severity.simulated import simulate_crashes

from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.severity.analysis import CrashesToExplain
from roadrisk.roadrisk_qgis.models.severity.factors import Coded, Factor, Kind

from harness import ORIGIN, UTM

FIELDS = {
    "SEVERITY": "severity",
    "CATEGORICAL": ["bicycle", "collision", "surface"],
    "NUMERIC": ["speed"],
    "HOUR": "hour",
    "MONTH": "month",
}
FACTORS = [
    *(Factor(name, name, Kind.CATEGORY) for name in FIELDS["CATEGORICAL"]),
    Factor("speed", "speed", Kind.NUMBER),
    Factor("hour", "hour", Kind.HOUR),
    Factor("month", "month", Kind.MONTH),
]


def frame(count, seed=0, planted=1.2):
    simulated = simulate_crashes(count, seed, planted)
    points = shapely.points(ORIGIN + simulated.places)
    return geopandas.GeoDataFrame(simulated.columns, geometry=points, crs=UTM)


def districts():
    simulated = simulate_crashes(1)
    shapes = shapely.transform(simulated.district_shapes, lambda xy: xy + ORIGIN)
    return geopandas.GeoDataFrame({"name": simulated.district_names}, geometry=shapes, crs=UTM)


def saved(table, path):
    table.to_file(path)
    return str(path)


def as_crashes(simulated, **changed):
    columns = {
        name: Coded(Column(f"Field '{name}'", np.asarray(values).tolist()))
        for name, values in (simulated.columns | changed).items()
    }
    return CrashesToExplain(columns.pop("severity"), columns, simulated.places / 100_000)
