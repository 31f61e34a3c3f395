"""Tools as background tasks, all at the same time, writing into one GeoPackage."""

import time

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.utils import iface

from driver import wait


def scenario(runs, shown):
    iface.addVectorLayer(shown, "shown", "ogr")
    tasks, outcomes = [], {}
    manager = QgsApplication.taskManager()
    manager.threadPool().setMaxThreadCount(4)
    for tool, parameters in runs.items():
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        context.setProject(QgsProject.instance())
        algorithm = QgsApplication.processingRegistry().algorithmById(f"roadrisk:{tool}")
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
        times = {}

        def finish(worked, results, tool=tool, feedback=feedback, times=times):
            log = feedback.textLog()
            outcomes[tool] = times | {"end": time.monotonic(), "results": results, "log": log}

        task.begun.connect(lambda times=times: times.update(start=time.monotonic()))
        task.executed.connect(finish)
        tasks.append((task, context, feedback))  # A task keeps neither alive.
    for task, *_ in tasks:
        manager.addTask(task)
    wait(lambda: len(outcomes) == len(runs))
    return outcomes
