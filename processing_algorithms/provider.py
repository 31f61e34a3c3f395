"""The RoadRisk entry in the Processing toolbox."""

import pkgutil
from importlib import import_module
from pathlib import Path

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..roadrisk_qgis.about import RESOURCES, version
from .base import Tool


def _tools() -> tuple[type[Tool], ...]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        source = Path(__file__).with_name(f"{module.name}.py").read_text("utf-8")
        if "\n    tool_id = " in source:
            import_module(f".{module.name}", __package__)
    return tuple(Tool.__subclasses__())


TOOLS = _tools()


class RoadRiskProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "roadrisk"

    def name(self) -> str:
        return "RoadRisk"

    def versionInfo(self) -> str:
        return version()

    def svgIconPath(self) -> str:
        return str(RESOURCES / "icons" / "roadrisk.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
