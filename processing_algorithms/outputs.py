"""A run's outputs. They reach their destinations together, at the end, or not at all."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsFields,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
)
from qgis.PyQt import sip

from ..roadrisk_qgis.layers import writing
from ..roadrisk_qgis.layers.destinations import FileDestination, ServerTable
from ..roadrisk_qgis.layers.features import Features
from ..roadrisk_qgis.layers.staging import Staging
from ..roadrisk_qgis.layers.styles import RasterStyle, Symbology, VectorStyle
from ..roadrisk_qgis.models.errors import InputError
from ..roadrisk_qgis.models.progress import SILENT, Progress
from .provenance import describe_parameters, input_files
from .stopwatch import Stopwatch

if TYPE_CHECKING:
    from ..roadrisk_qgis.reports.document import Report


class _StyleOnLoad(QgsProcessingLayerPostProcessorInterface):
    """Processing loads a result without its saved style, and keeps no Python object alive."""

    alive: "list[_StyleOnLoad]" = []  # noqa: RUF012

    def __init__(self, style: VectorStyle | RasterStyle) -> None:
        super().__init__()
        self._style = style
        self.alive[:] = [*(other for other in self.alive if not sip.isdeleted(other)), self]

    def postProcessLayer(self, layer: QgsMapLayer, context: Any, feedback: Any) -> None:
        self._style.apply(layer)
        layer.triggerRepaint()


class Outputs:
    def __init__(
        self,
        tool: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        stopwatch: Stopwatch,
    ) -> None:
        self._tool, self._parameters, self._stopwatch = tool, parameters, stopwatch
        self._context, self._feedback = context, feedback
        self._staging = Staging(input_files(tool, parameters, context))
        self._files: dict[str, FileDestination | None] = {}
        self._to_load: dict[str, QgsProcessingContext.LayerDetails] = {}
        self._styles: dict[str, VectorStyle | RasterStyle] = {}
        self._sinks: dict[str, Callable[[Progress], str]] = {}
        self._in_memory: set[str] = set()
        self._written: list[str] = []
        self._packages: dict[str, dict[str, tuple[FileDestination, VectorStyle]]] = {}
        for definition in tool.destinationParameterDefinitions():
            self._resolve(definition.name(), definition.type())

    def wanted(self, name: str) -> bool:
        return name in self._files

    def features(
        self, name: str, features: Features, symbology: Symbology, progress: Progress
    ) -> None:
        """Write a vector output, if the user asked for it."""
        if not self.wanted(name):
            return
        for old, new in features.renamed.items():
            self._feedback.pushInfo(f"In {name}, the field {old} is kept as '{new}'.")
        self._styles[name] = style = _style(features, symbology)
        if file := self._files[name]:
            self._stage_features(name, file, features, style, progress)
            self._written.append(name)
        else:
            self._sinks[name] = partial(self._fill_sink, name, features, style)

    def package(
        self, name: str, layers: Mapping[str, tuple[Features, Symbology]], progress: Progress
    ) -> None:
        """Write several layers into the GeoPackage `name`. The first ends up lowest on a map."""
        path, done = self.path(name), 0
        if path.suffix.lower() != ".gpkg":
            raise InputError(f"{name} must be a GeoPackage, ending in .gpkg.")
        total = sum(features.count for features, _ in layers.values())
        self._packages[name] = {}
        for layer, (features, symbology) in layers.items():
            file, style = FileDestination(path, layer), _style(features, symbology)
            step = progress.part(done / total, (done + features.count) / total)
            self._stage_features(name, file, features, style, step)
            self._packages[name][layer] = file, style
            done += features.count

    def raster(
        self, name: str, raster: writing.Raster, style: RasterStyle, progress: Progress
    ) -> None:
        if self.wanted(name):
            writing.write_raster(self.stage(name), raster, style, progress)
            self._styles[name] = style

    def report(self, report: "Report", progress: Progress) -> None:
        """Log the finding, and write REPORT and SUMMARY if the user asked for them."""
        from ..roadrisk_qgis.reports.render import to_html, to_json

        self._feedback.pushInfo(" ".join([report.headline, *report.finding]))
        used = describe_parameters(self._tool, self._parameters, self._context)
        if self.wanted("REPORT"):
            with self._stopwatch.aside("Report"):
                self.stage("REPORT").write_text(to_html(report, used, progress), encoding="utf-8")
        if self.wanted("SUMMARY"):
            self.stage("SUMMARY").write_text(to_json(report, used), encoding="utf-8")

    def path(self, name: str) -> Path:
        return self._file(name).path

    def stage(self, name: str) -> Path:
        """Where to write the file output `name` for now."""
        self._written.append(name)
        return self._staging.stage(self._file(name))

    def commit(self, progress: Progress) -> dict[str, str]:
        progress(0)
        results = {name: fill(progress) for name, fill in self._sinks.items()}
        self._staging.commit(self._feedback.pushWarning)
        results |= {name: self._file(name).uri for name in self._written}
        for name, style in self._styles.items():
            if name in self._to_load:
                self._load(results[name], self._to_load[name], style)
        for name, layers in self._packages.items():
            results[name] = str(self.path(name))
            if self._feedback.metaObject().className() == "QgsProcessingAlgorithmDialogFeedback":
                for order, (layer, (file, style)) in enumerate(layers.items()):
                    details = QgsProcessingContext.LayerDetails(
                        layer, self._context.project(), name
                    )
                    details.forceName, details.layerSortKey = True, order
                    self._load(file.uri, details, style)
        return results

    def discard(self) -> None:
        self._staging.discard()
        self._sinks.clear()

    def _file(self, name: str) -> FileDestination:
        file = self._files[name]
        if file is None:
            raise InputError(f"{name} must be a file.")
        return file

    def _resolve(self, name: str, kind: str) -> None:
        arguments = self._parameters, name, self._context
        if kind == "fileDestination":
            text = self._tool.parameterAsFileOutput(*arguments)
        else:
            text = self._tool.parameterAsOutputLayer(*arguments)
        # Asking has queued the layer for loading, under a name that may not open it.
        queued = self._context.layersToLoadOnCompletion()
        if text in queued:
            self._to_load[name] = queued.pop(text)
            self._context.setLayersToLoadOnCompletion(queued)
        if not text:
            return

        value = self._parameters.get(name)
        appends = isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()
        if kind == "sink":
            file = FileDestination.of_vector(text)
            if (appends or not file) and (in_place := file or ServerTable.of(text)):
                self._staging.reserve(name, in_place)
                file = None
            if text.startswith("memory:"):
                self._in_memory.add(name)
        else:
            file = FileDestination.of_file(text)
            if kind == "rasterDestination" and file.path.suffix.lower() not in (".tif", ".tiff"):
                raise InputError(f"{name} must be a GeoTIFF, ending in .tif, and not '{text}'.")
            if kind == "fileDestination" and file.is_container and name in ("REPORT", "SUMMARY"):
                raise InputError(f"{name} is a file of its own, and cannot go into '{text}'.")
        if file:
            self._staging.claim(name, file)
        self._files[name] = file

    def _stage_features(
        self,
        name: str,
        file: FileDestination,
        features: Features,
        style: VectorStyle,
        progress: Progress,
    ) -> None:
        def save_style(path: Path) -> None:
            writing.save_vector_style(path, file.layer, style, features.count)

        options = getattr(self._parameters.get(name), "createOptions", {})
        encoding = options.get("fileEncoding", "UTF-8").replace("System", "UTF-8")
        staged = self._staging.stage(file, after_merge=partial(save_style, file.path))
        writing.write_features(staged, file.layer, features, encoding, progress)
        save_style(staged)

    def _fill_sink(
        self, name: str, features: Features, style: VectorStyle, progress: Progress
    ) -> str:
        # Asked to make them, QGIS drops a temporary layer's field comments, and warns of each.
        fields = QgsFields() if name in self._in_memory else features.fields
        shape = fields, features.geometry_type, features.crs
        sink, result = self._tool.parameterAsSink(self._parameters, name, self._context, *shape)
        if sink is None:
            raise InputError(self._tool.invalidSinkError(self._parameters, name))
        layer = self._context.temporaryLayerStore().mapLayer(result)
        in_memory = name in self._in_memory
        if in_memory:
            layer.dataProvider().addAttributes(features.fields.toList())
            layer.updateFields()
        # A database table cannot be taken back, so once begun it is finished.
        writing.fill(sink, features, progress if in_memory else SILENT)
        del sink
        if in_memory:
            style.apply(layer)
        else:
            self._styles.pop(name)
        return str(result)

    def _load(
        self, uri: str, details: QgsProcessingContext.LayerDetails, style: VectorStyle | RasterStyle
    ) -> None:
        hint = QgsProcessingUtils.LayerHint
        details.layerTypeHint = hint.Raster if isinstance(style, RasterStyle) else hint.Vector
        self._context.addLayerToLoadOnCompletion(uri, details)
        self._context.layerToLoadOnCompletionDetails(uri).setPostProcessor(_StyleOnLoad(style))


def _style(features: Features, symbology: Symbology) -> VectorStyle:
    in_tip = [new.name for new in features.new_fields if new.in_tip]
    return VectorStyle(symbology, features.fields, in_tip)
