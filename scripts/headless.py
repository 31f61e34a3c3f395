"""The plugin's tools and models, for scripts that describe them."""

from collections.abc import Iterator
from contextlib import contextmanager

from qgis.core import QgsApplication, QgsProcessingAlgorithm

from roadrisk.processing_algorithms.provider import RoadRiskProvider


@contextmanager
def english_algorithms() -> Iterator[list[QgsProcessingAlgorithm]]:
    """Sorted by id. They are in English, because only the plugin installs a translation."""
    application = QgsApplication([], False)
    application.initQgis()
    provider = RoadRiskProvider()
    application.processingRegistry().addProvider(provider)
    yield sorted(provider.algorithms(), key=lambda algorithm: algorithm.name())
    application.exitQgis()
