"""What happens to a run's results on the main thread: showing them, and renewing stale layers."""

from dataclasses import dataclass, field
from typing import Any

from qgis import utils
from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QThread
from qgis.PyQt.QtWidgets import QApplication

from ...roadrisk_qgis.layers.destinations import Destination
from ...roadrisk_qgis.layers.loaded import refresh
from ...roadrisk_qgis.layers.styles import RasterStyle, VectorStyle

Style = VectorStyle | RasterStyle


@dataclass
class Delivery:
    replaced: list[tuple[Destination, Style]] = field(default_factory=list)
    package_layers: list[tuple[str, str, Style]] = field(default_factory=list)
    """The name and source of each layer of a package, from the lowest on a map."""
    report: str = ""

    def hand_over(
        self, title: str, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> None:
        project = context.project() or QgsProject.instance()
        layers = list(context.temporaryLayerStore().mapLayers().values())
        on_main_thread = project.thread() == QThread.currentThread()
        if on_main_thread:
            layers += project.mapLayers().values()
        for destination, style in self.replaced:
            refresh(layers, destination, style)
        if not (on_main_thread and utils.iface and (self.report or self.package_layers)):
            return
        if not _is_a_dialogs(feedback):  # Batch runs, models and scripts want no window.
            from ...roadrisk_qgis.gui.results_viewer import accept_batch_reports

            accept_batch_reports()
            return
        for order, (name, uri, style) in enumerate(self.package_layers):
            details = QgsProcessingContext.LayerDetails(name, project, name)
            details.forceName, details.layerSortKey = True, order
            load_on_completion(context, uri, details, style)
        if self.report:
            from ...roadrisk_qgis.gui.report_dialog import show_report

            show_report(self.report, title)


def load_on_completion(
    context: QgsProcessingContext,
    uri: str,
    details: QgsProcessingContext.LayerDetails,
    style: Style,
) -> None:
    hint = QgsProcessingUtils.LayerHint
    details.layerTypeHint = hint.Raster if isinstance(style, RasterStyle) else hint.Vector
    context.addLayerToLoadOnCompletion(uri, details)
    context.layerToLoadOnCompletionDetails(uri).setPostProcessor(_StyleOnLoad(style))


def _is_a_dialogs(feedback: QgsProcessingFeedback | None) -> bool:
    """Whether a tool's own dialog made it. Its class tells that only before QGIS 4.2."""
    dialogs = (widget for widget in QApplication.allWidgets() if hasattr(widget, "runAsBatch"))
    return feedback is not None and any(dialog.feedback is feedback for dialog in dialogs)


class _StyleOnLoad(QgsProcessingLayerPostProcessorInterface):
    """Processing loads a result without its saved style, and keeps no Python object alive."""

    alive: "list[_StyleOnLoad]" = []

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self.alive[:] = [*(other for other in self.alive if not sip.isdeleted(other)), self]

    def postProcessLayer(self, layer: QgsMapLayer, context: Any, feedback: Any) -> None:
        self._style.apply(layer)
        layer.triggerRepaint()
