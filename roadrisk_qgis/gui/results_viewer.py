"""A repair to QGIS's Results Viewer, which lists the reports of batch runs."""

import inspect
import time
from typing import Any

from processing.core.ProcessingResults import resultsList
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog


def accept_batch_reports() -> None:
    """Where the batch dialog leaves out the time, it ends in a Python error for any HTML output."""
    wanted = inspect.signature(type(resultsList).addResult).parameters.get("timestamp")
    lister = getattr(BatchAlgorithmDialog, "loadHtmlResults", None)
    required = wanted is not None and wanted.default is wanted.empty
    if required and lister and "timestamp" not in inspect.getsource(lister):
        resultsList.addResult = _add_result


def restore() -> None:
    if resultsList.addResult is _add_result:
        del resultsList.addResult


def _add_result(icon: Any, name: str, timestamp: Any = None, result: str = "") -> None:
    type(resultsList).addResult(resultsList, icon, name, timestamp or time.localtime(), result)
