import json

import geopandas
import numpy as np
import pytest

from harness import in_desktop
from typical import typical_run


@pytest.fixture(scope="module")
def seen(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lifetime")
    x, y = (axis.ravel() for axis in np.mgrid[-70:-39:3, -30:1:3])
    values = np.sin(x / 7) + np.random.default_rng(0).normal(0, 0.2, len(x))
    places = geopandas.points_from_xy(x, y, crs=4326)
    geopandas.GeoDataFrame({"value": values}, geometry=places).to_file(folder / "continent.gpkg")
    smeed = json.loads(json.dumps(typical_run("smeed", town, folder), default=str))
    seen = in_desktop(
        "desktop/scenario_lifetime", folder, continent=folder / "continent.gpkg", smeed=smeed
    )
    return seen | {"left": [path.name for path in folder.glob("*big*")]}


def test_a_crs_made_for_the_data_outlives_the_thread_that_made_it(seen):
    assert seen["runs"] == [True, True] and seen["bodies"] == ["Earth"]


def test_the_report_and_the_designer_open_without_the_names_that_qgis_4_dropped(seen):
    assert seen["windows"] == [1, 1]


def test_an_unload_cancels_runs_and_leaves_qgis_as_it_was(seen):
    assert seen["finished"] == [False, False] and not seen["left"]
    assert all("was unloaded" in log and "Traceback" not in log for log in seen["logs"])
    assert seen["patched"] == [True, False]


def test_fifty_runs_with_geopandas_on_a_reused_thread(town, tmp_path):
    """pyproj crashes such a thread once a frame with a CRS has been on it."""
    runs = [(t, typical_run(t, town, tmp_path)) for t in ("countcrashes", "aggregatecrashes")]
    runs = json.loads(json.dumps(runs, default=str))
    assert in_desktop("desktop/scenario_repeated", tmp_path, runs=runs, times=50) == [True] * 50
