"""Run tools one after another in one QGIS, and print each run's seconds and log as JSON.

As a script it uses processing.run. As a desktop scenario it presses Run in each tool's dialog.
"""

import json
import sys
import time


def through_processing(runs: list[tuple[str, dict[str, object]]]) -> list[tuple[float, str]]:
    from qgis.core import QgsApplication, QgsProcessingFeedback

    application = QgsApplication([], False)
    application.initQgis()
    sys.path.append(f"{application.pkgDataPath()}/python/plugins")
    import processing

    import roadrisk

    plugin = roadrisk.classFactory(None)
    plugin.initProcessing()
    timings = []
    for tool, inputs in runs:
        feedback, start = QgsProcessingFeedback(), time.perf_counter()
        processing.run(f"roadrisk:{tool}", inputs, feedback=feedback)
        timings.append((time.perf_counter() - start, feedback.textLog()))
    return timings


def scenario(runs: list[tuple[str, dict[str, object]]]) -> list[tuple[float, str]]:
    """From the click to the loaded layers and the open report. The map's drawing is left out."""
    import processing
    from qgis.core import QgsProject
    from qgis.PyQt.QtWidgets import QTextEdit
    from qgis.utils import iface

    from driver import wait, windows

    iface.mapCanvas().setRenderFlag(False)
    timings = []
    for tool, inputs in runs:
        dialog = processing.createAlgorithmDialog(f"roadrisk:{tool}", inputs)
        dialog.show()
        finished: list[bool] = []
        dialog.algorithmFinished.connect(lambda fine, _, finished=finished: finished.append(fine))
        start = time.perf_counter()
        dialog.runButton().click()
        wait(lambda dialog=dialog, finished=finished: finished and dialog.wasExecuted(), 1200)
        seconds, log = time.perf_counter() - start, dialog.findChild(QTextEdit, "txtLog")
        if not finished[0]:
            raise RuntimeError(log.toPlainText())
        timings.append((seconds, log.toPlainText()))
        for window in [dialog, *windows("ReportDialog")]:
            window.close()
        QgsProject.instance().removeAllMapLayers()
    return timings


if __name__ == "__main__":
    print(json.dumps(through_processing(json.load(sys.stdin))), flush=True)
