"""A shape that comes once for each period shows its latest value, and not its highest."""

import numpy as np
import pytest
import shapely
from qgis.core import QgsMapRendererSequentialJob, QgsMapSettings
from qgis.PyQt.QtCore import QSize
from rates.cases import squares

from roadrisk.roadrisk_qgis.palette import SEQUENTIAL

from harness import memory_layer, open_layer, run

MONTHS = ["Jun 2020", "May 2020", "Apr 2020", "Mar 2020", "Feb 2020", "Jan 2020"]
FALLING = [100, 300, 500, 700, 900, 1100]


def one_area(**columns):
    return memory_layer("Polygon", [squares(1)[0]] * len(columns["n"]), **columns)


def shares():
    layer = one_area(n=FALLING, mild=[9000] * 6, t=MONTHS)
    return "severityshares", {"INPUT": layer, "CLASSES": ["mild", "n"], "PERIOD": "t"}


def rates_by_month():
    return "bayesianrates", {"INPUT": one_area(n=FALLING, t=MONTHS), "COUNT": "n", "PERIOD": "t"}


def numbered_rates_with_a_forecast():
    layer = one_area(n=[None, *FALLING], t=[30, 6, 5, 4, 3, 2, 1])
    return "bayesianrates", {"INPUT": layer, "COUNT": "n", "PERIOD": "t"}


def totals():
    layer = memory_layer("Point", [squares(1)[0].centroid] * 6, n=FALLING, t=MONTHS)
    given = {"CRASHES": layer, "AREAS": one_area(n=[0]), "COUNT": "n", "DATE": "t", "PERIOD": 2}
    return "aggregatecrashes", given


def weather():
    month, station = np.divmod(np.arange(54), 9)
    stations = memory_layer(
        "Point",
        shapely.centroid(squares(3))[station],
        v=np.array(FALLING)[month] + station**2,
        t=[f"15 {MONTHS[m]}" for m in month],
    )
    given = {"STATIONS": stations, "VALUES": ["v"], "DATE": "t", "PERIOD": 2}
    return "krigeweather", given | {"TARGETS": one_area(n=[0])}


@pytest.mark.parametrize(
    "case", [shares, rates_by_month, numbered_rates_with_a_forecast, totals, weather]
)
def test_the_map_shows_the_latest_period_and_not_the_worst(case, tmp_path):
    tool, parameters = case()
    layer = open_layer(run(tool, OUTPUT=tmp_path / "out.gpkg", **parameters)["OUTPUT"])
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setExtent(layer.extent())
    settings.setOutputSize(QSize(40, 40))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    assert job.renderedImage().pixelColor(20, 20).name() == SEQUENTIAL[0]
    assert "latest period" in layer.renderer().legendSymbolItems()[0].label()
