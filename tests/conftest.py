import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from qgis.core import QgsProcessingContext, QgsProject

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    phases=[Phase.explicit, Phase.generate],  # Shrinking whole runs of a tool takes many minutes.
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_app, qgis_processing):
    import pyogrio  # noqa: F401
    from osgeo import gdal

    import roadrisk

    # Importing pyogrio turns GDAL's notes into Python warnings, which would count as the plugin's.
    gdal.PushErrorHandler("CPLQuietErrorHandler")

    # pytest-qgis has made a new profile, which qgis_process inherits.
    profile = Path(os.environ["QGIS_CUSTOM_CONFIG_PATH"]) / "profiles" / "default" / "QGIS"
    profile.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "scripts" / "profile.ini", profile / "QGIS3.ini")
    plugin = roadrisk.classFactory(None)
    plugin.initProcessing()
    yield plugin
    gc.collect()  # A layer that is freed after QGIS has exited crashes the process.


@pytest.fixture
def context(qgis_new_project):
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    yield context
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def data():
    """The folder of public data."""
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("ROADRISK_DATA", default)).resolve()
    if not folder.is_dir():
        pytest.skip(f"No public data in {folder}; set ROADRISK_DATA")
    return folder


@pytest.fixture(scope="session")
def town(plugin, tmp_path_factory):
    """The layers of a small example region by name, and its wintry crashes' `counts`. Read only."""
    from harness import run

    folder = tmp_path_factory.mktemp("town")
    path = run("exampledata", SEGMENTS=600, OUTPUT=folder / "town.gpkg")["OUTPUT"]
    layers = {n: f"{path}|layername={n}" for n in ("roads", "crashes", "stations", "areas")}
    layers["counts"] = run(
        "countcrashes",
        ROADS=layers["roads"],
        CRASHES=layers["crashes"],
        SUBSET="surface = 'wintry'",
        OUTPUT=folder / "counts.gpkg",
    )["OUTPUT"]
    return layers


@pytest.fixture(scope="session")
def _server():
    import postgis

    with postgis.started() as server:
        yield server


@pytest.fixture
def server(_server):
    """An empty PostGIS database."""
    _server.ask("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return _server
