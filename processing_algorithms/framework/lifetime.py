"""Unloading the plugin while its tools are running, queued or open in a dialog."""

import gc
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from qgis.core import QgsProcessingAlgorithm
from qgis.PyQt import sip

UNLOADED = "RoadRisk was unloaded, so the run was cancelled. Nothing was written."
_PATIENCE_SECONDS = 30
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""At Python's usual 700, the collector walks a million geometries over and over."""

_algorithms: "weakref.WeakSet[QgsProcessingAlgorithm]" = weakref.WeakSet()
_running: list[int] = []
_usual_thresholds: list[tuple[int, int, int]] = []
_changed = threading.Condition()
_unloaded = threading.Event()


def is_unloaded() -> bool:
    return _unloaded.is_set()


def track(algorithm: QgsProcessingAlgorithm) -> None:
    with _changed:
        _algorithms.add(algorithm)


@contextmanager
def running() -> Iterator[None]:
    with _changed:
        if not _running:
            _usual_thresholds.append(gc.get_threshold())
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        _running.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _running.remove(threading.get_ident())
            if not _running:
                gc.set_threshold(*_usual_thresholds.pop())
            _changed.notify_all()


def load() -> None:
    _unloaded.clear()


def unload() -> None:
    """Stop the runs before their modules go, and part each algorithm from its provider.

    A dialog, task or model keeps its copy of an algorithm, and would follow it to a deleted one.
    """
    _unloaded.set()
    with _changed:
        _changed.wait_for(lambda: set(_running) <= {threading.get_ident()}, _PATIENCE_SECONDS)
        for algorithm in _algorithms:
            if not sip.isdeleted(algorithm):
                algorithm.setProvider(None)
