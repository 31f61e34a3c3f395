"""RoadRisk: road-safety analysis for QGIS."""

import sys
from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import waits until here, so the models load without QGIS."""
    if sys.hexversion < 0x030A0000:
        raise RuntimeError("RoadRisk needs a QGIS with Python 3.10 or newer. Please update QGIS.")
    from .roadrisk_qgis.plugin import RoadRiskPlugin

    return RoadRiskPlugin(iface)
