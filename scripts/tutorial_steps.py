"""The steps of docs/tutorial.md. screenshots.py runs them in the desktop."""

import os
import re

from map_layout import map_layout
from processing.core.ProcessingResults import resultsList
from qgis.core import QgsProject
from qgis.gui import QgsProcessingToolboxTreeView
from qgis.PyQt.QtWidgets import QAction, QDockWidget
from qgis.utils import iface

from roadrisk.roadrisk_qgis.gui.report_dialog import ReportDialog

from driver import FOLDER, layer_named, run_in_dialog, screenshot, wait, windows


def scenario() -> dict[str, str]:
    os.chdir(FOLDER)
    iface.mainWindow().resize(1280, 800)
    iface.mainWindow().findChild(QDockWidget, "Browser").hide()
    open_toolbox()
    roads = iface.addVectorLayer(f"{FOLDER}/berlin.gpkg|layername=roads", "roads", "ogr")
    roads.setName("roads")
    chosen = {"INPUT": "crashes/unfallatlas_berlin_2020.csv", "WHOLE_FOLDER": True}
    imported = run("importcrashes", chosen, "import", 470)
    show_only("Crashes", "crashes")

    chosen = {
        "roads": roads,
        "traffic": "dtvw_kfz",
        "road_classes": ["strklasse1"],
        "road_name": "str_name",
        "crashes": layer_named("Crashes"),
        "years": 2,
        "level": "ebene",
    }
    screened = run("networkscreening", chosen, "screening", 800)
    show_only("Ranked segments", "result")
    report = ReportDialog(resultsList.getResults()[-1].filename, "", None)
    report.resize(900, 640)
    report.show()
    screenshot("tutorial-report", report.page)
    finding = report.page.toPlainText()[:900]
    report.close()

    credit = (
        "Crashes: Amt für Statistik Berlin-Brandenburg (CC BY 3.0 DE).\nRoads: Geoportal Berlin."
    )
    title = "Berlin's main roads: where to look first"
    layout = map_layout(QgsProject.instance(), [layer_named("Ranked segments")], title, credit)
    designer = iface.openLayoutDesigner(layout)
    for dock in designer.window().findChildren(QDockWidget):
        dock.hide()
    designer.window().showNormal()
    designer.window().resize(1280, 860)
    wait(seconds=1)
    designer.view().zoomFull()
    wait(seconds=5)
    screenshot("tutorial-layout", designer.window())
    designer.close()

    actions = iface.pluginMenu().findChildren(QAction)
    copies = next(a.menu() for a in actions if a.text() == "Edit a Copy of a Model")
    next(a for a in copies.actions() if a.text() == "Winter hotspots…").trigger()
    (modeler,) = windows("ModelerDialog")
    modeler.resize(1500, 880)
    screenshot("tutorial-model", modeler)
    modeler.close()

    next(a for a in actions if a.text() == "Install Packages…").trigger()
    (installer,) = windows("InstallerDialog")
    for label in installer.findChildren(type(installer.headline)):
        label.setText(re.sub(r"/\S+/", "…/", label.text()))
    screenshot("tutorial-install", installer)
    return {"import": imported, "screening": screened, "finding": finding}


def open_toolbox() -> None:
    dock = iface.mainWindow().findChild(QDockWidget, "ProcessingToolbox")
    dock.show()
    dock.searchBox.setText("roadrisk")
    dock.findChild(QgsProcessingToolboxTreeView).expandAll()
    dock.setMinimumWidth(310)


def run(tool: str, parameters: dict[str, object], picture: str, height: int) -> str:
    log = run_in_dialog(tool, parameters, (980, height))
    (FOLDER / f"{tool}-dialog.png").rename(FOLDER / f"tutorial-{picture}.png")
    return log


def show_only(name: str, picture: str) -> None:
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.name() == name)
    iface.setActiveLayer(layer_named(name))
    iface.zoomToActiveLayer()
    iface.messageBar().clearWidgets()
    screenshot(f"tutorial-{picture}")
