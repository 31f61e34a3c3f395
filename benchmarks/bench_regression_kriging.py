"""19,591 simulated segments, as many as the Iowa paper has, to 600,000 cells with 32 neighbours."""

from collections.abc import Iterator
from pathlib import Path

import geopandas
import numpy as np

from roadrisk.roadrisk_qgis.models.grid import Grid
from roadrisk.roadrisk_qgis.models.kriging.neighbourhoods import NearestPoints
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations, Sample
from roadrisk.roadrisk_qgis.models.kriging.predictor import Predictor
from roadrisk.roadrisk_qgis.models.kriging.variogram import Variogram, VariogramModel
from roadrisk.roadrisk_qgis.models.places import midpoints
from roadrisk.roadrisk_qgis.models.progress import SILENT

from measure import HERE, Row, Timing, example_region, time_call, time_command, time_tool, typical

POINTS, CELLS = 19_591, 600_000
VARIOGRAM = Variogram(VariogramModel.SPHERICAL, nugget=0.07, partial_sill=0.01, range=20_000.0)
UNBOUNDED = -np.inf, np.inf


def benchmark(folder: Path) -> Iterator[Row]:
    region = example_region(folder, 22_500)
    counted = time_tool(
        "roadrisk:countcrashes",
        ROADS=region["roads"],
        CRASHES=region["crashes"],
        SUBSET="surface = 'wintry'",
        OUTPUT=folder / "counts.gpkg",
    )
    roads = geopandas.read_file(counted.output["OUTPUT"], layer="counts").dropna(subset="ratio")
    roads = roads.sample(POINTS, random_state=0).sort_index()
    roads.to_file(folder / "roads.gpkg")
    west, south, east, north = bounds = roads.total_bounds.tolist()
    grid = Grid.covering(bounds, ((east - west) * (north - south) / CELLS) ** 0.5)
    cells = grid.centres(slice(0, grid.size))
    observations = Observations("z", midpoints(roads.geometry.to_numpy()), roads.ratio.to_numpy())

    def predictor() -> Predictor:
        sample = Sample.draw(observations, (), seed=0, fewest=2)
        return Predictor(sample, VARIOGRAM, NearestPoints(sample, 32, SILENT), False, SILENT)

    def krige() -> np.ndarray:
        return predictor().predict(cells, np.ones((len(cells), 1)), 0, UNBOUNDED, 0, SILENT).value

    kriging = typical(lambda: time_call(krige))
    checking = typical(lambda: time_call(lambda: predictor().leave_one_out(UNBOUNDED, SILENT)))
    whole = typical(
        lambda: time_tool(
            "roadrisk:regressionkriging",
            INPUT=folder / "roads.gpkg",
            VALUE="ratio",
            SAMPLE_SIZE="crashes",
            COVARIATES=["snowfall", "road_class"],
            LOG_COVARIATES=["aadt"],
            EXTENT=f"{west},{east},{south},{north}",
            CELL_SIZE=grid.cell_size,
            MAX_DISTANCE=0,
            OUTPUT=folder / "map.tif",
            REPORT=folder / "report.html",
        )
    )

    table = np.column_stack([observations.points, observations.values])
    np.savetxt(folder / "points.csv", table, "%.6f", ",", header="x,y,z", comments="")
    np.savetxt(folder / "cells.csv", cells, "%.6f", ",", header="x,y", comments="")
    given = folder, VARIOGRAM.nugget, VARIOGRAM.partial_sill, VARIOGRAM.range
    gstat = time_command(
        [HERE.parent / "scripts/run-peer", "Rscript", HERE / "peer_gstat.R", *given]
    )
    fit, predict, check = map(float, gstat.output.split())
    # gstat estimates the mean in each neighbourhood and we once, so the maps are close, not equal.
    if np.corrcoef(np.loadtxt(folder / "gstat.txt"), kriging.output)[0, 1] < 0.9:
        raise RuntimeError("gstat and RoadRisk did not make the same map")
    pykrige = float(time_command(["python", HERE / "peer_pykrige.py", *given]).output)

    size = f"{POINTS:,} points to {grid.size:,} cells"
    yield Row("Kriging", size, kriging, "gstat", Timing(predict), 8)
    yield Row("Kriging", size, kriging, "PyKrige", Timing(pykrige), 40)
    yield Row("Leave-one-out", f"{POINTS:,} points", checking, "`krige.cv`", Timing(check), 100)
    peer = "gstat variogram and kriging"
    yield Row("`regressionkriging`", size, whole, peer, Timing(fit + predict), 3, 1000)
