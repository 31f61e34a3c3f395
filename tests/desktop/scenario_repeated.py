"""The same tools again and again, as tasks on the one thread that Qt reuses."""

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
)

from driver import wait


def scenario(runs, times):
    manager, outcomes = QgsApplication.taskManager(), []
    for number in range(times):
        tool, parameters = runs[number % len(runs)]
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        algorithm = QgsApplication.processingRegistry().algorithmById(f"roadrisk:{tool}")
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
        task.executed.connect(lambda worked, _, f=feedback: outcomes.append(worked or f.textLog()))
        manager.addTask(task)
        wait(lambda number=number: len(outcomes) > number)
    return outcomes
