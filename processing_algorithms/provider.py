"""The RoadRisk entry in the Processing toolbox."""

from qgis.core import QgsApplication, QgsProcessingProvider, QgsVectorFileWriter
from qgis.PyQt.QtGui import QIcon

from ..roadrisk_qgis.about import RESOURCES, version
from .aggregate_crashes import AggregateCrashes
from .base import Tool
from .bayesian_rates import BayesianRates
from .count_crashes import CountCrashes
from .example_data import ExampleData
from .high_injury_network import HighInjuryNetwork
from .import_crashes import ImportCrashes
from .install_packages import InstallPackages
from .krige_weather import KrigeWeather
from .network_kriging import NetworkKriging
from .regression_kriging import RegressionKriging
from .screen_network import ScreenNetwork
from .segment_roads import SegmentRoads
from .severity_shap import SeverityShap
from .severity_shares import SeverityShares
from .smeed import Smeed
from .stationarity import Stationarity
from .workflows import workflows

TOOLS: tuple[type[Tool], ...] = (
    ExampleData,
    ImportCrashes,
    SegmentRoads,
    CountCrashes,
    KrigeWeather,
    AggregateCrashes,
    RegressionKriging,
    NetworkKriging,
    Stationarity,
    ScreenNetwork,
    HighInjuryNetwork,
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
