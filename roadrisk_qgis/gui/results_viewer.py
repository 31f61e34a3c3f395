"""A repair to QGIS's Results Viewer, which lists the reports of batch runs."""

import time
from typing import Any

from processing.core.ProcessingResults import resultsList


def accept_batch_reports() -> None:
    """The batch dialog leaves out the time, and so ends in a Python error for any HTML output."""
    resultsList.addResult = _add_result


def _add_result(icon: Any, name: str, timestamp: Any = None, result: str = "") -> None:
    type(resultsList).addResult(resultsList, icon, name, timestamp or time.localtime(), result)
