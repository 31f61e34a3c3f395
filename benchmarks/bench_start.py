"""What enabling the plugin adds to the start of QGIS."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, Timing, time_command, typical

START = """
import time
from qgis.core import QgsApplication
application = QgsApplication([], False)
start = time.perf_counter()
import roadrisk
plugin = roadrisk.classFactory(None)
plugin.initProcessing()
print(time.perf_counter() - start)
"""


def benchmark(folder: Path) -> Iterator[Row]:
    timing = typical(lambda: Timing(float(time_command(["python", "-c", START]).output)))
    yield Row("Enabling the plugin", "", timing, "limit", Timing(0.1), 1)
