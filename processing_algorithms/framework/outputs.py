"""A run's outputs. They reach their destinations together, at the end, or not at all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...roadrisk_qgis.layers import appending, records, writing
from ...roadrisk_qgis.layers.destinations import Destination, FileDestination, ServerTable
from ...roadrisk_qgis.layers.features import Features
from ...roadrisk_qgis.layers.formats import FORMATS, format_of
from ...roadrisk_qgis.layers.narrow_formats import fitted
from ...roadrisk_qgis.layers.servers import ServerOutput
from ...roadrisk_qgis.layers.staging import Staging
from ...roadrisk_qgis.layers.styles import RasterStyle, Symbology, VectorStyle
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.lineage import Account, FieldNote, Lineage, Role
from ...roadrisk_qgis.models.progress import Progress
from .delivery import Delivery, Style, load_on_completion
from .provenance import describe_parameters
from .stopwatch import Stopwatch

if TYPE_CHECKING:
    from ...roadrisk_qgis.reports.document import Report

_IN_MEMORY = "memory:"


class Outputs:
    def __init__(
        self,
        tool: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        stopwatch: Stopwatch,
        protected: Mapping[str, set[Destination]],
    ) -> None:
        self._tool, self._parameters, self._stopwatch = tool, parameters, stopwatch
        self._context, self._feedback = context, feedback
        self._staging = Staging(protected)
        self._targets: dict[str, FileDestination | ServerOutput | QgsVectorLayer | str] = {}
        """By output. A layer is one to append to, and text names a temporary layer."""
        self._to_load: dict[str, QgsProcessingContext.LayerDetails] = {}
        self._written: dict[str, Style | None] = {}
        self._temporary_ids: dict[str, str] = {}
        self._appended_to: dict[str, str] = {}
        self._appends: list[Callable[[], None]] = []
        self._package_layers: list[tuple[FileDestination, VectorStyle]] = []
        self.delivery = Delivery()
        self.sources: list[str] = []
        """The names of all that went into the results. `Job` adds those of the layers it reads."""
        self.conditions: dict[str, Sequence[str]] = {}
        """By layer, the filter and selection of each input that has any."""
        self.accounts: dict[str, Account] = {}
        """What the results rest on, by the name of each count. Add them before writing."""
        for definition in tool.destinationParameterDefinitions():
            self._resolve(definition.name(), definition.type())

    def wanted(self, name: str) -> bool:
        return name in self._targets

    def features(
        self, name: str, features: Features, symbology: Symbology, progress: Progress
    ) -> None:
        """Write a vector output, if the user asked for it."""
        if not self.wanted(name):
            return
        target = self._targets[name]
        if isinstance(target, FileDestination):
            self._written[name] = self._stage_features(name, target, features, symbology, progress)
        elif isinstance(target, ServerOutput):
            features = target.fitted(features)
            self._written[name] = self._style(name, features, symbology)
            target.write(features, self._lineage(features), progress)
        elif isinstance(target, QgsVectorLayer):
            mapping = self._parameters[name].remappingDefinition()
            store = appending.remapped(features, target, mapping, self._context, progress)
            self._appends.append(partial(appending.append, store, target))
            self._written[name] = None
        else:
            self._written[name] = style = self._style(name, features, symbology)
            self._fill_temporary_layer(name, features, style, progress)

    def package(
        self, name: str, layers: Mapping[str, tuple[Features, Symbology]], progress: Progress
    ) -> None:
        """Write several layers into the GeoPackage `name`. The first ends up lowest on a map."""
        path, done = self.path(name), 0
        if path.suffix.lower() != ".gpkg":
            raise InputError(f"{name} must be a GeoPackage, ending in .gpkg.")
        total = sum(features.count for features, _ in layers.values())
        for layer, (features, symbology) in layers.items():
            file = FileDestination(path, layer)
            step = progress.part(done / total, (done + features.count) / total)
            style = self._stage_features(name, file, features, symbology, step)
            self._package_layers.append((file, style))
            done += features.count
        self._written[name] = None

    def raster(
        self, name: str, raster: writing.Raster, style: RasterStyle, progress: Progress
    ) -> None:
        if self.wanted(name):
            writing.write_raster(staged := self.stage(name), raster, style, progress)
            note = FieldNote(Role.MODEL_OUTCOME, account=next(iter(self.accounts.values()), None))
            bands = dict.fromkeys(raster.band_names, note)
            records.store_with_file(staged, "", Lineage(self._sources(), fields=bands))
            self._written[name] = style

    def report(self, report: "Report", progress: Progress) -> None:
        """Log the finding, and write REPORT and SUMMARY if the user asked for them."""
        from ...roadrisk_qgis.reports.accounts import with_accounts
        from ...roadrisk_qgis.reports.render import to_html, to_json

        report = with_accounts(report, self.accounts, self._sources(), self.conditions)
        self._feedback.pushInfo(" ".join([report.headline, *report.finding]))
        used = describe_parameters(self._tool, self._parameters, self._context)
        if self.wanted("REPORT"):
            with self._stopwatch.aside("Report"):
                self.stage("REPORT").write_text(to_html(report, used, progress), encoding="utf-8")
            self.delivery.report = str(self.path("REPORT"))
        if self.wanted("SUMMARY"):
            self.stage("SUMMARY").write_text(to_json(report, used), encoding="utf-8")

    def path(self, name: str) -> Path:
        return self._file(name).path

    def stage(self, name: str) -> Path:
        """Where to write the file output `name` for now."""
        self._written[name] = None
        return self._staging.stage(self._file(name))

    def commit(self, progress: Progress) -> dict[str, str]:
        progress.check_cancel()
        self._staging.commit(
            self._change_in_place, progress.check_cancel, self._feedback.pushWarning
        )
        results = {}
        for name, style in self._written.items():
            target = self._targets[name]
            replaced: Destination | None = None
            if isinstance(target, FileDestination):
                replaced, results[name] = target, target.uri if style else str(target.path)
            elif isinstance(target, ServerOutput):
                replaced, results[name] = ServerTable.of(target.destination), target.destination
            elif isinstance(target, str):
                results[name] = self._temporary_ids[name]
            else:
                results[name] = self._appended_to[name]
            if style and replaced:
                self.delivery.replaced.append((replaced, style))
            if style and name in self._to_load:
                load_on_completion(self._context, results[name], self._to_load[name], style)
        self.delivery.replaced += self._package_layers
        self.delivery.package_layers = [(f.layer, f.uri, s) for f, s in self._package_layers]
        self._temporary_ids.clear()
        return results

    def discard(self) -> None:
        self._staging.discard()
        for target in self._targets.values():
            if isinstance(target, ServerOutput):
                target.discard()
        for layer_id in self._temporary_ids.values():
            self._context.temporaryLayerStore().removeMapLayer(layer_id)

    def _change_in_place(self) -> None:
        """What cannot be taken back, and so comes last."""
        by_server: dict[str, list[ServerOutput]] = {}
        for target in (self._targets[name] for name in self._written):
            if isinstance(target, ServerOutput):
                by_server.setdefault(target.server, []).append(target)
        for append in self._appends:
            append()
        for outputs in by_server.values():
            ServerOutput.swap_in(outputs)

    def _file(self, name: str) -> FileDestination:
        file = self._targets[name]
        if not isinstance(file, FileDestination):
            raise InputError(f"{name} must be a file.")
        return file

    def _resolve(self, name: str, kind: str) -> None:
        arguments = self._parameters, name, self._context
        if kind == "fileDestination":
            text = self._tool.parameterAsFileOutput(*arguments)
        else:
            text = self._tool.parameterAsOutputLayer(*arguments)
        # Asking has queued the layer for loading, under a name that may not open it.
        if details := self._unqueue(text):
            self._to_load[name] = details
        if text:
            resolve = self._vector_target if kind == "sink" else partial(self._file_target, kind)
            self._targets[name] = resolve(name, text)

    def _unqueue(self, uri: str) -> QgsProcessingContext.LayerDetails | None:
        queued = self._context.layersToLoadOnCompletion()
        details = queued.pop(uri, None)
        if details:
            self._context.setLayersToLoadOnCompletion(queued)
        return details

    def _file_target(self, kind: str, name: str, text: str) -> FileDestination:
        file = FileDestination.of_file(text)
        if kind == "rasterDestination" and file.path.suffix.lower() not in (".tif", ".tiff"):
            raise InputError(f"{name} must be a GeoTIFF, ending in .tif, and not '{text}'.")
        usual_ending = self._tool.parameterDefinition(name).defaultFileExtension()
        if file.is_container and usual_ending != "gpkg":
            raise InputError(f"{name} is a file of its own, and cannot go into '{text}'.")
        self._staging.claim(name, file)
        return file

    def _vector_target(
        self, name: str, text: str
    ) -> FileDestination | ServerOutput | QgsVectorLayer | str:
        if text.startswith(_IN_MEMORY):
            return text
        file, table = FileDestination.of_vector(text), ServerTable.of(text)
        value = self._parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping():
            if in_place := file or table:
                self._staging.reserve(name, in_place)
            layer = QgsProcessingUtils.mapLayerFromString(text, self._context)
            if not isinstance(layer, QgsVectorLayer):
                raise InputError(f"{name} cannot be appended: its layer does not open.")
            self._appended_to[name] = text
            return layer.clone()
        if file is None:
            output = ServerOutput(name, text)
            self._staging.reserve(name, table or ServerTable("", "", text), output.exists())
            output.check()
            return output
        form = format_of(file.path)
        if not (form and QgsVectorFileWriter.driverForExtension(file.path.suffix.lower())):
            raise InputError(
                f"{name} cannot be a {file.path.suffix} file: that format, in this QGIS, would not "
                "keep the result's fields. Choose a GeoPackage, shapefile, GeoJSON or CSV file."
            )
        self._staging.claim(name, file)
        return file

    def _sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.sources))

    def _lineage(self, features: Features, names: Mapping[str, str] | None = None) -> Lineage:
        """`names` are those that the fields have in the written file."""
        notes, written = dict(features.notes_by_name()), names or {}
        main = next(iter(self.accounts.values()), None)
        for name in features.fields.names()[len(notes) - len(features.new_fields) :]:
            if notes[name].role is Role.MODEL_OUTCOME and not notes[name].account:
                notes[name] = replace(notes[name], account=main)
        fields = {written.get(name, name): note for name, note in notes.items()}
        return Lineage(self._sources(), features.account, fields, features.count)

    def _style(self, name: str, features: Features, symbology: Symbology) -> VectorStyle:
        for old, new in features.renamed.items():
            self._feedback.pushInfo(f"In {name}, the field {old} is kept as '{new}'.")
        in_tip = [new.name for new in features.new_fields if new.in_tip]
        return VectorStyle(symbology, features.fields, in_tip)

    def _stage_features(
        self,
        name: str,
        file: FileDestination,
        features: Features,
        symbology: Symbology,
        progress: Progress,
    ) -> VectorStyle:
        form = FORMATS[file.path.suffix.lower()]
        features = fitted(
            features.avoiding(form.reserved),
            form,
            lambda loss: self._feedback.pushWarning(f"The format of {file.path.name} {loss}"),
        )
        style = self._style(name, features, symbology)
        options = getattr(self._parameters.get(name), "createOptions", {})
        encoding = str(options.get("fileEncoding") or "").lower()
        encoding = "UTF-8" if encoding in ("", "system", "null") else options["fileEncoding"]
        staged = self._staging.stage(file)
        writing.write_features(staged, file.layer, features, encoding, progress)
        names = writing.save_vector_style(staged, file.layer, style, features.count)
        records.store_with_file(staged, file.layer, self._lineage(features, names))
        for old, new in reversed(list(names.items())):
            if old.lower() != new.lower():
                self._feedback.pushInfo(f"In {name}, the field '{old}' is kept as '{new}'.")
        return style

    def _fill_temporary_layer(
        self, name: str, features: Features, style: VectorStyle, progress: Progress
    ) -> None:
        # Asked to make them, QGIS drops a temporary layer's field comments, and warns of each.
        shape = QgsFields(), features.geometry_type, features.crs
        sink, result = self._tool.parameterAsSink(self._parameters, name, self._context, *shape)
        if sink is None:
            raise InputError(self._tool.invalidSinkError(self._parameters, name))
        self._temporary_ids[name] = result
        self._unqueue(result)
        layer = self._context.temporaryLayerStore().mapLayer(result)
        layer.dataProvider().addAttributes(features.fields.toList())
        layer.updateFields()
        writing.fill(sink, features, progress)
        del sink
        records.store_on_layer(layer, self._lineage(features))
        style.apply(layer)
