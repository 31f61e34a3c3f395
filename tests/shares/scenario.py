"""Crashes counted by area and year, their severity shares, and a Smeed map, through the dialogs."""

from qgis.core import QgsProject
from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(crashes, areas):
    counting = {
        "CRASHES": iface.addVectorLayer(crashes, "crashes", "ogr"),
        "AREAS": iface.addVectorLayer(areas, "areas", "ogr"),
        "AREA_ID": "area_id",
        "DATE": "date",
        "CLASS": "severity",
    }
    run_in_dialog("aggregatecrashes", counting | {"PERIOD": 1})
    counts = show("Counts by area and period")
    classes = ["n_slight", "n_serious", "n_fatal"]
    shares = {"CLASSES": classes, "SEVERE_CLASSES": classes[1:], "AREA_ID": "area_id"}
    run_in_dialog("severityshares", shares | {"INPUT": counts, "PERIOD": "period"})
    (report,) = windows("ReportDialog")
    text = report.page.toPlainText()
    report.close()
    renderer = show("Severity shares").renderer().type()
    smeed = {"DEATHS": "n_serious", "VEHICLES": "daily_vkm", "POPULATION": "population"}
    run_in_dialog("smeed", smeed | {"INPUT": counts, "YEAR": "period"})
    return {"report": text, "renderers": [renderer, show("Expected deaths").renderer().type()]}


def show(name):
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.name() == name)
    iface.mapCanvas().setExtent(layer_named(name).extent())
    screenshot(name.lower().replace(" ", "-"))
    return layer_named(name)
