"""RoadRisk: road-safety analysis for QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import waits until here, so the models load without QGIS."""
    from .roadrisk_qgis.plugin import RoadRiskPlugin

    return RoadRiskPlugin(iface)
