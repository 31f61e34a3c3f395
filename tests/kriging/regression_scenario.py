"""The main job as an analyst does it: three dialogs, then the same tool from a script."""

import processing
from qgis.core import QgsProject
from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(roads, crashes, subset, traffic):
    road_layer = iface.addVectorLayer(roads, "roads", "ogr")
    crash_layer = iface.addVectorLayer(crashes, "crashes", "ogr")
    run_in_dialog("segmentroads", {"INPUT": road_layer})
    show_only("Segments", "Gaps")
    parameters = {"ROADS": layer_named("Segments"), "CRASHES": crash_layer, "SUBSET": subset}
    run_in_dialog("countcrashes", parameters)
    show_only("Roads with counts", "Unmatched crashes")
    parameters = {
        "INPUT": layer_named("Roads with counts"),
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "LOG_COVARIATES": [traffic],
    }
    run_in_dialog("regressionkriging", parameters)
    show_only("Hotspots")
    (report,) = windows("ReportDialog")
    screenshot("report", report)
    report.page.verticalScrollBar().setValue(1350)
    screenshot("report-tables", report)
    text = report.page.toPlainText()
    report.close()

    outputs = dict.fromkeys(["OUTPUT", "REPORT"], "TEMPORARY_OUTPUT")
    processing.run("roadrisk:regressionkriging", parameters | outputs | {"CELL_SIZE": 2000})
    reports_after_script = len(windows("ReportDialog"))
    renderers = {
        layer.name(): layer.renderer().type()
        for layer in QgsProject.instance().mapLayers().values()
    }

    QgsProject.instance().clear()
    run_in_dialog("exampledata", {"SEGMENTS": 1500})
    iface.zoomFull()
    screenshot("example")
    return {
        "renderers": renderers,
        "report": text,
        "reports_after_script": reports_after_script,
        "example": [layer.name() for layer in QgsProject.instance().layerTreeRoot().layerOrder()],
        "menus": [action.text() for action in iface.pluginMenu().actions()],
    }


def show_only(*names):
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.name() in names)
        node.setExpanded(node.name() in names)
    iface.mapCanvas().setExtent(layer_named(names[0]).extent())
    screenshot(names[0].lower().replace(" ", "-"))
