"""A long session: a thread that ends, the names of QGIS 4.2, and an unload during a run."""

import threading

import processing
from processing.core.ProcessingResults import resultsList
from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.modeler.ModelerDialog import ModelerDialog
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsRasterLayer,
)
from qgis.PyQt.QtWidgets import QMenu, QTextEdit
from qgis.utils import iface, unloadPlugin

from driver import FOLDER, run_in_dialog, wait, windows


def scenario(continent, smeed):
    return after_a_thread_has_ended(continent) | as_in_qgis_4(smeed) | unloaded(smeed)


def after_a_thread_has_ended(continent):
    """The raster has a CRS made for the data, which the main thread then takes from the cache."""
    parameters = {"INPUT": continent, "VALUE": "value", "OUTPUT": str(FOLDER / "a.tif")}
    manager, ended = QgsApplication.taskManager(), []
    for name in ("first", "second"):
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        tool = QgsApplication.processingRegistry().algorithmById("roadrisk:regressionkriging")
        task = QgsProcessingAlgRunnerTask(tool, parameters, context, feedback)
        task.executed.connect(lambda worked, _: ended.append(worked or feedback.textLog()))  # noqa: B023
        manager.addTask(task)
        wait(lambda name=name: len(ended) == 1 + (name == "second"))
        raster = QgsRasterLayer(parameters["OUTPUT"])
        made = "+proj=laea +lat_0=-15.0 +lon_0=-55.0 +datum=WGS84 +units=m"
        used = [raster.crs(), type(raster.crs()).fromProj(made)]
        bodies = [crs.celestialBodyName() for crs in used]
        manager.threadPool().waitForDone()  # This ends its threads, as half a minute's rest does.
        bodies += [crs.celestialBodyName() for crs in used]
    return {"runs": ended, "bodies": sorted(set(bodies))}


def as_in_qgis_4(smeed):
    AlgorithmDialog.createFeedback = lambda dialog: QgsProcessingFeedback()
    run_in_dialog("smeed", smeed)
    del AlgorithmDialog.createFeedback, ModelerDialog.update_model
    menus = iface.pluginMenu().findChildren(QMenu)
    next(m for m in menus if m.title() == "Edit a Copy of a Model").actions()[0].trigger()
    return {"windows": [len(windows("ReportDialog")), len(windows("ModelerDialog"))]}


def unloaded(smeed):
    processing.run("roadrisk:smeed", smeed)
    patched = "addResult" in vars(resultsList)
    parameters = {"SEGMENTS": 1_000_000, "OUTPUT": str(FOLDER / "big.gpkg")}
    dialogs = [processing.createAlgorithmDialog("roadrisk:exampledata", parameters) for _ in "ab"]
    finished, begun = [], threading.Event()
    for dialog in dialogs:
        dialog.algorithmFinished.connect(lambda succeeded, _: finished.append(succeeded))
    dialogs[0].runButton().click()
    dialogs[0].feedback.progressChanged.connect(lambda _: begun.set())
    wait(begun.is_set)
    unloadPlugin("roadrisk")
    wait(lambda: finished)
    dialogs[1].runButton().click()
    wait(lambda: len(finished) == 2)
    return {
        "finished": finished,
        "logs": [dialog.findChild(QTextEdit, "txtLog").toPlainText() for dialog in dialogs],
        "patched": [patched, "addResult" in vars(resultsList)],
    }
