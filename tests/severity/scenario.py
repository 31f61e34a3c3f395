"""An analyst runs the tool, saves and reopens the project, and clicks through the explorer."""

import time

from qgis.core import QgsPointXY, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QCoreApplication, QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface, unloadPlugin

from driver import FOLDER, layer_named, run_in_dialog, screenshot, wait, windows

SECONDS = []


def scenario(district_at, crashes, districts, fields=None):
    """With `fields` the tool is run first; without, the layers are its results."""
    if fields:
        outputs = {"OUTPUT": FOLDER / "points.gpkg", "DISTRICT_OUTPUT": FOLDER / "areas.gpkg"}
        layers = {"INPUT": crashes, "DISTRICTS": districts, "DISTRICT_ID": "name"}
        run_in_dialog("severityshap", fields | layers | {k: str(v) for k, v in outputs.items()})
        (report,) = windows("ReportDialog")
        screenshot("report", report)
        report.close()
        crashes, districts = (f"{path}|layername={path.stem}" for path in outputs.values())
    project, canvas = QgsProject.instance(), iface.mapCanvas()
    project.clear()
    project.addMapLayer(QgsVectorLayer(districts, "areas"))
    project.addMapLayer(QgsVectorLayer(crashes, "points"))
    project.setCrs(layer_named("points").crs())
    project.write(str(FOLDER / "saved.qgz"))
    project.clear()
    (menu,) = (a.menu() for a in iface.pluginMenu().actions() if a.text() == "RoadRisk")
    next(a for a in menu.actions() if a.text() == "Severity Explorer").trigger()
    dock = iface.mainWindow().findChild(QDockWidget, "RoadRiskSeverityExplorer")
    seen = {"without_layers": dock.status.text()}
    project.read(str(FOLDER / "saved.qgz"))
    wait(lambda: dock.saved)
    iface.messageBar().clearWidgets()
    wait(seconds=0.3)
    iface.zoomFull()
    points, page = layer_named("points"), dock.district_page
    seen["everywhere"] = texts(page.matrix)
    click_cell(page.matrix, 0, 0)
    seen["largest_cell"] = points.selectedFeatureCount()

    click_map(QgsPointXY(*district_at))
    seen["district"] = [page.title.text(), page.summary.text(), texts(page.matrix)]
    click_cell(page.matrix, 0, 1)
    seen["cell"] = sorted(points.selectedFeatureIds())
    seen["bars"] = dict(
        zip(page.bars.chart.rows, [b[1] for b in page.bars.chart.bars], strict=True)
    )
    seen["swarm"] = sorted({int(dock.saved.ids[row]) for row in page.swarm.chart.dot_crashes})
    screenshot("district")
    screenshot("district-page", page.widget())
    dots = page.swarm.dot_positions()
    x, y = dots[dots[:, 0].argmax()].round().astype(int).tolist()
    page.ensureVisible(x, page.swarm.y() + y)
    click(page.swarm, QPoint(x, y))
    seen["dot"] = points.selectedFeatureIds()

    wanted = points.getFeature(seen["cell"][0])
    canvas.setCenter(wanted.geometry().asPoint())
    canvas.zoomScale(3000)
    click_map(wanted.geometry().asPoint())
    seen["crash"] = crash_page(dock.crash_page) | {"selected": points.selectedFeatureIds()}
    screenshot("crash")
    screenshot("crash-page", dock.crash_page.widget())
    choose(dock.classes, 2)
    seen["switched"] = crash_page(dock.crash_page)

    project.layerTreeRoot().findLayer(points).setItemVisibilityChecked(False)
    iface.zoomFull()
    tabs = dock.pages.tabBar()
    click(tabs, tabs.tabRect(0).center())
    seen["maps"] = []
    for title in ("effect on predicted severity", "where it acts differently"):
        choose(dock.maps, dock.maps.findText(f"bicycle = 1: {title}"))
        seen["maps"].append(layer_named("areas").renderer().classAttribute())
        screenshot(f"map-{title.split()[0]}")
    choose(dock.maps, dock.maps.count() - 1)
    seen["maps"].append(layer_named("areas").renderer().classAttribute())

    points.setSubsetString("bicycle = 1")
    wait(lambda: dock.saved and len(dock.saved.ids) == points.featureCount())
    project.removeMapLayer(points.id())
    wait(lambda: not dock.saved)
    seen["after_removal"] = dock.status.text()
    unloadPlugin("roadrisk")
    wait(seconds=0.2)
    seen["tool_after_unload"] = type(canvas.mapTool()).__name__
    return seen | {"seconds": SECONDS}


def click(widget, position):
    """Timed until the dock has been painted."""
    if not widget.visibleRegion().contains(position):
        raise LookupError(f"A user could not click {widget} at {position}")
    iface.mapCanvas().waitWhileRendering()
    start = time.perf_counter()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position)
    QCoreApplication.processEvents()
    iface.mainWindow().findChild(QDockWidget, "RoadRiskSeverityExplorer").repaint()
    SECONDS.append(time.perf_counter() - start)


def click_map(point):
    wait(seconds=0.2)
    pixel = iface.mapCanvas().getCoordinateTransform().transform(point)
    click(iface.mapCanvas().viewport(), QPoint(round(pixel.x()), round(pixel.y())))


def click_cell(table, row, column):
    click(table.viewport(), table.visualItemRect(table.item(row, column)).center())


def choose(box, index):
    """By keyboard, because a list that has dropped down closes if the screen is slow to show it."""
    if not (box.isEnabled() and box.isVisible()):
        raise LookupError(f"A user could not choose from {box}")
    while box.currentIndex() != index:
        before = box.currentIndex()
        QTest.keyClick(box, Qt.Key.Key_Down if before < index else Qt.Key.Key_Up)
        assert box.currentIndex() != before


def texts(table):
    columns = range(table.columnCount())
    return [
        [table.item(row, column).text() for column in columns] for row in range(table.rowCount())
    ]


def crash_page(page):
    titles = (page.fields.verticalHeaderItem(row).text() for row in range(page.fields.rowCount()))
    bars = page.waterfall.chart.bars
    return {
        "probabilities": texts(page.probabilities)[0],
        "fields": dict(zip(titles, texts(page.fields), strict=True)),
        "waterfall": [bars[-1][0], bars[0][1]],
        "decision": [float(line[0][0]) for line in page.decision.chart.lines],
    }
