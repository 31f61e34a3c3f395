"""Runs inside the real desktop: helpers for a scenario, which `in_desktop` in harness.py starts."""

import faulthandler
import json
import os
import runpy
import sys
import time
import traceback
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QCoreApplication, QTimer
from qgis.PyQt.QtWidgets import QApplication, QTextEdit
from qgis.utils import iface

FOLDER = Path(os.environ["SCENARIO_FOLDER"])


def wait(until=None, seconds=900.0):
    """Let the desktop work until the condition holds, or without one for that long."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        QCoreApplication.processEvents()
        if until and until():
            return
        time.sleep(0.005)
    if until:
        raise TimeoutError


def screenshot(name, widget=None):
    wait(seconds=0.3)
    iface.mapCanvas().waitWhileRendering()
    (widget or iface.mainWindow()).grab().save(str(FOLDER / f"{name}.png"))


def windows(class_name):
    found = QApplication.topLevelWidgets()
    return [w for w in found if type(w).__name__ == class_name and w.isVisible()]


def run_in_dialog(tool, parameters, size=(1050, 860)):
    """Fill in the tool's dialog, press Run, and return the log. Leaves TOOL-dialog.png."""
    import processing

    dialog = processing.createAlgorithmDialog(f"roadrisk:{tool}", parameters)
    dialog.show()
    dialog.resize(*size)
    screenshot(f"{tool}-dialog", dialog)
    finished = []
    dialog.algorithmFinished.connect(lambda succeeded, results: finished.append(succeeded))
    dialog.runButton().click()
    wait(lambda: finished)
    wait(seconds=0.3)
    log = dialog.findChild(QTextEdit, "txtLog").toPlainText()
    dialog.close()
    if not finished[0]:
        raise RuntimeError(log)
    return log


def layer_named(name):
    return QgsProject.instance().mapLayersByName(name)[0]


def _main():
    try:
        iface.mainWindow().resize(1400, 900)
        scenario = runpy.run_path(os.environ["SCENARIO"])["scenario"]
        outcome = {"seen": scenario(**json.loads(os.environ["SCENARIO_INPUTS"]))}
    except BaseException:
        outcome = {"error": traceback.format_exc()}
    _finish(outcome)


def _fail_on_a_question():
    if question := QApplication.activeModalWidget():
        _finish({"error": f"The desktop waits for an answer: {question.windowTitle()}"})
    QTimer.singleShot(5000, _fail_on_a_question)


def _finish(outcome):
    (FOLDER / "outcome.json").write_text(json.dumps(outcome))
    os._exit(0)  # A normal exit would ask whether to save the project.


def start():
    faulthandler.enable()
    sys.excepthook = lambda *error: _finish({"error": "".join(traceback.format_exception(*error))})
    QTimer.singleShot(5000, _fail_on_a_question)
    QTimer.singleShot(0, _main)
