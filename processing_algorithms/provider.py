"""The RoadRisk entry in the Processing toolbox."""

from typing import Any

from qgis.core import QgsApplication, QgsProcessingProvider, QgsVectorFileWriter
from qgis.PyQt.QtGui import QIcon

from ..roadrisk_qgis.about import RESOURCES, version
from .aggregation.tool import AggregateCrashes
from .framework.base import Tool
from .framework.workflows import workflows
from .high_injury.tool import FindHighInjuryNetwork
from .importing.tool import ImportCrashes
from .kriging.network_tool import NetworkKriging
from .kriging.regression_tool import RegressionKriging
from .packages.tool import InstallPackages
from .rates.tool import BayesianRates
from .roads.count_tool import CountCrashes
from .roads.segment_tool import SegmentRoads
from .screening.tool import ScreenNetwork
from .severity.tool import SeverityShap
from .shares.tool import SeverityShares
from .simulation.tool import ExampleData
from .smeed.tool import Smeed
from .stationarity.tool import CheckStationarity
from .weather.tool import KrigeWeather

TOOLS: tuple[type[Tool], ...] = (
    ExampleData,
    ImportCrashes,
    SegmentRoads,
    CountCrashes,
    KrigeWeather,
    AggregateCrashes,
    RegressionKriging,
    NetworkKriging,
    CheckStationarity,
    ScreenNetwork,
    FindHighInjuryNetwork,
    BayesianRates,
    SeverityShares,
    Smeed,
    SeverityShap,
    InstallPackages,
)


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

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        from ..roadrisk_qgis.layers.formats import FORMATS

        return [s[1:] for s in FORMATS if QgsVectorFileWriter.driverForExtension(s)]

    def supportedOutputTableExtensions(self) -> list[str]:
        return self.supportedOutputVectorLayerExtensions()

    def isSupportedOutputValue(self, value: Any, parameter: Any, context: Any) -> tuple[bool, str]:
        """The dialog would take the layer in a.gpkg|layername=b for part of the file's ending."""
        text = value.sink.staticValue() if hasattr(value, "sink") else value
        if isinstance(text, str) and "|layername=" in text:
            value = text.partition("|")[0]
        return super().isSupportedOutputValue(value, parameter, context)

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
        # A model finds its steps in the registry, which takes a provider only once it is loaded.
        registry = QgsApplication.processingRegistry()
        if registry.providerById(self.id()) is self:
            self._add_workflows()
        else:
            registry.providerAdded.connect(self._on_registered)

    def _on_registered(self) -> None:
        QgsApplication.processingRegistry().providerAdded.disconnect(self._on_registered)
        self._add_workflows()
        self.algorithmsLoaded.emit()

    def _add_workflows(self) -> None:
        for workflow in workflows():
            self.addAlgorithm(workflow)
