"""One run of a tool: its parameters as plain values, its layers as arrays, its log and outputs."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas
from qgis import utils
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsVariantUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ...roadrisk_qgis.layers.batches import FileTable
from ...roadrisk_qgis.layers.conditions import in_words
from ...roadrisk_qgis.layers.destinations import Destination
from ...roadrisk_qgis.layers.features import unused_name
from ...roadrisk_qgis.layers.metric import MetricFrame
from ...roadrisk_qgis.layers.raster_reading import RasterSampler
from ...roadrisk_qgis.layers.reading import (
    Input,
    InputLayer,
    InputTable,
    read_layer,
    read_table,
    require_at_most,
)
from ...roadrisk_qgis.models.arrays import Bools
from ...roadrisk_qgis.models.errors import Cancelled, InputError
from ...roadrisk_qgis.models.grid import Bounds
from ...roadrisk_qgis.models.limits import most_features
from ...roadrisk_qgis.models.lineage import Account, FieldNote, Lineage
from ...roadrisk_qgis.models.parsing import Column
from ...roadrisk_qgis.models.progress import SILENT, Progress
from . import lifetime
from .accounting import account_of, calendar_fields, checked, lineage_of, require_own_count
from .outputs import Outputs
from .provenance import layers_of, title_of
from .recognising import recognised_notes
from .stopwatch import Stopwatch

T = TypeVar("T")
SomeTable = TypeVar("SomeTable", bound=InputTable)
_SHAPES = {
    Qgis.GeometryType.Point: "points",
    Qgis.GeometryType.Line: "lines",
    Qgis.GeometryType.Polygon: "polygons",
}
_NEEDED = {
    Qgis.ProcessingSourceType.VectorLine: "lines",
    Qgis.ProcessingSourceType.VectorPolygon: "polygons",
}


class Job:
    def __init__(
        self,
        tool: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        protected: Mapping[str, set[Destination]],
    ) -> None:
        self._tool, self._parameters = tool, parameters
        self._context, self._feedback = context, feedback
        self._reported_at = 0.0
        self._columns: list[tuple[str, Column]] = []
        self._lineages: dict[str, Lineage] = {}
        self.progress = Progress(self._on_progress)
        self._stopwatch = Stopwatch("Starting")
        self.outputs = Outputs(tool, parameters, context, feedback, self._stopwatch, protected)

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.outputs.discard()
        self.progress = SILENT  # It refers back to the job, which would wait for the collector.
        if isinstance(error, InputError):
            # A model knows only that too few rows are left, and this is the likely reason.
            blank = [title for title in self._blank_fields() if title not in str(error)]
            error.args = (" ".join([str(error), *(f"{title} holds no value." for title in blank)]),)

    def step(self, text: str, start: float, stop: float) -> Progress:
        """Name the next step, which takes the progress bar from `start` to `stop`."""
        self.progress(start)
        self._feedback.setProgressText(text)
        self._stopwatch.begin(text)
        return self.progress.part(start, stop)

    def note(self, text: str) -> None:
        self._feedback.pushInfo(text)

    def warn(self, text: str) -> None:
        self._feedback.pushWarning(text)

    def finish(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Put the outputs in place. numpy's scalars would come out as "" in qgis_process's JSON."""
        written = self.outputs.commit(self.progress.held(0.99))
        self._feedback.setProgress(100)
        self.note(self._stopwatch.describe())
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
        unknown = {k: None for k, v in plain.items() if isinstance(v, float) and math.isnan(v)}
        return plain | unknown | written

    def given(self, name: str) -> bool:
        value = self._parameters.get(name)
        if value is None or (type(value).__name__ == "QVariant" and QgsVariantUtils.isNull(value)):
            value = self._tool.parameterDefinition(name).defaultValue()
        return value is not None and not (isinstance(value, str | list) and not value)

    def number(self, name: str) -> float:
        value: float = self._tool.parameterAsDouble(self._parameters, name, self._context)
        if not math.isfinite(value):
            raise InputError(f"{name} must be a finite number, not {value}.")
        return value

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.given(name) else None

    def integer(self, name: str) -> int:
        return int(self._tool.parameterAsInt(self._parameters, name, self._context))

    def flag(self, name: str) -> bool:
        return bool(self._tool.parameterAsBoolean(self._parameters, name, self._context))

    def choice(self, name: str, meanings: Sequence[T]) -> T:
        """What the chosen option means; `meanings` is in the order of the options."""
        index: int = self._tool.parameterAsEnum(self._parameters, name, self._context)
        return meanings[index]

    def text(self, name: str) -> str:
        """A string, expression or field name; empty if not given."""
        return str(self._tool.parameterAsString(self._parameters, name, self._context) or "")

    def fields(self, name: str) -> list[str]:
        names = self._tool.parameterAsStrings(self._parameters, name, self._context)
        return list(dict.fromkeys(filter(None, names)))

    def crs(self, name: str) -> QgsCoordinateReferenceSystem:
        return self._tool.parameterAsCrs(self._parameters, name, self._context)

    def transform_context(self) -> QgsCoordinateTransformContext:
        return self._context.transformContext()

    def fields_of(self, name: str) -> QgsFields:
        """The fields of the layer `name`, without reading its features."""
        source, _ = self._source(name)
        return source.fields()

    def read(
        self,
        name: str,
        progress: Progress,
        fields: Sequence[str] = (),
        expressions: Sequence[str] = (),
        frame: MetricFrame | None = None,
        dated: bool = False,
    ) -> InputLayer:
        """The layer `name` with these fields, and the results of these expression parameters.

        Fields and expressions that were not given are skipped. Pass the main layer's `frame`.
        `dated` also reads the fields from which `account` learns the years of crashes.
        """
        given = self._input(name)
        texts = {key: self.text(key) for key in expressions if self.text(key).strip()}
        wanted = _wanted(given.source, fields, dated)
        self._check_shape(name, given.source, given.title)
        return self._noted(name, read_layer(given, self._context, progress, wanted, texts, frame))

    def read_table(
        self, name: str, progress: Progress, fields: Sequence[str] = (), dated: bool = False
    ) -> InputTable:
        """Like `read`, where geometry and a CRS are not needed."""
        given = self._input(name)
        wanted = _wanted(given.source, fields, dated)
        return self._noted(name, read_table(given, self._context, progress, wanted))

    def lineage(self, name: str) -> Lineage:
        """What is known of the layer `name`, without reading its features."""
        if name not in self._lineages:
            layers = layers_of(self._tool, self._parameters, name, self._context)
            value = self._parameters.get(name)
            found = lineage_of(layers[0], value, self.warn) if layers else Lineage()
            if found.fields and all(note == FieldNote() for note in found.fields.values()):
                notes = recognised_notes(list(found.fields), partial(self._values_of, name))
                found = replace(found, fields={**found.fields, **notes})
            self._lineages[name] = found
            self.outputs.sources += found.sources
            if found.conditions:
                self.outputs.conditions[title_of(layers[0])] = found.conditions
        return self._lineages[name]

    def account(self, crashes: InputTable, counted: Bools | None = None, by: str = "") -> Account:
        """Which crashes these are. `counted` marks those that the filter parameter `by` kept."""
        counted = np.ones(len(crashes), bool) if counted is None else counted
        return account_of(crashes, counted).where(self.condition(by) if by else "")

    def rests_on(self, table: InputTable, *fields: str) -> None:
        """Say that the results are about these fields, so that they tell what was counted."""
        notes = {field: table.note(field) for field in fields if field}
        self.outputs.accounts |= {name: n.account for name, n in notes.items() if n.account}

    def require_own_count(self, table: InputTable, field: str, parameter: str) -> None:
        """Refuse a field whose lineage shows that it is not each feature's own count."""
        require_own_count(table.note(field), field, parameter)

    def condition(self, name: str) -> str:
        """An expression parameter in words; empty if not given."""
        return in_words(self.text(name))

    def geometry_type(self, name: str) -> Qgis.GeometryType:
        return QgsWkbTypes.geometryType(self._source(name)[0].wkbType())

    def rasters(self, name: str, frame: MetricFrame) -> dict[str, RasterSampler]:
        """By layer name, which is numbered if several have the same."""
        layers = self._tool.parameterAsLayerList(self._parameters, name, self._context)
        samplers: dict[str, RasterSampler] = {}
        for layer in layers:
            sampler = RasterSampler(layer, frame, self.progress.held())
            samplers[unused_name(layer.name(), list(samplers))] = sampler
        return samplers

    def extent(self, name: str, layer: InputLayer) -> Bounds | None:
        """In metres. An extent without a CRS is in that of `layer`."""
        if not self.given(name):
            return None
        box = self._tool.parameterAsExtent(self._parameters, name, self._context)
        crs = self._tool.parameterAsExtentCrs(self._parameters, name, self._context)
        stated = crs.isValid() and not self._is_bare_extent(self._parameters[name])
        x = np.linspace(box.xMinimum(), box.xMaximum(), 21)
        y = np.linspace(box.yMinimum(), box.yMaximum(), 21)
        points = np.column_stack([axis.ravel() for axis in np.meshgrid(x, y)])
        points = layer.frame.to_metres(points, crs if stated else layer.crs)
        if box.isEmpty() or not np.isfinite(points).all():
            raise InputError(f"{name} has no area, or is not a place in its CRS.")
        (west, south), (east, north) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return west, south, east, north

    @staticmethod
    def _is_bare_extent(value: object) -> bool:
        """QGIS would give these the project's CRS, and a batch would then differ from a dialog."""
        if isinstance(value, str):
            return value.count(",") == 3 and "[" not in value
        return type(value).__name__ == "QgsRectangle"

    def _source(self, name: str) -> tuple[QgsProcessingFeatureSource, str]:
        source = self._tool.parameterAsSource(self._parameters, name, self._context)
        if source is None:
            raise InputError(self._tool.invalidSourceError(self._parameters, name))
        title = f"{name} ('{source.sourceName()}')"
        most = most_features(self._tool.name(), name)
        require_at_most(source, title, most, self.progress.held())
        return source, title

    def _check_shape(self, name: str, source: QgsProcessingFeatureSource, title: str) -> None:
        """Only the dialog checks it. Any shape can stand for a point, by its middle."""
        found = _SHAPES.get(QgsWkbTypes.geometryType(source.wkbType()))
        kinds = self._tool.parameterDefinition(name).dataTypes()
        for kind, needed in _NEEDED.items():
            if kinds == [kind] and found not in (None, needed):
                raise InputError(f"{title} holds {found}, and the tool needs {needed} there.")

    def _values_of(self, name: str, field: str) -> pandas.Series:
        given = self._input(name, Lineage())
        return read_table(given, self._context, self.progress.held(), [field]).data[field]

    def _input(self, name: str, lineage: Lineage | None = None) -> Input:
        value, file = self._parameters.get(name), None
        layers = layers_of(self._tool, self._parameters, name, self._context)
        narrowed = isinstance(value, QgsProcessingFeatureSourceDefinition) and (
            value.selectedFeaturesOnly or value.filterExpression or value.featureLimit >= 0
        )
        if layers and not narrowed:
            file = FileTable.of(layers[0])
        return Input(*self._source(name), lineage or self.lineage(name), file)

    def _noted(self, name: str, table: SomeTable) -> SomeTable:
        layers = layers_of(self._tool, self._parameters, name, self._context)
        title = title_of(layers[0]) if layers else name
        if (lineage := checked(table, title, self.warn)) is not table.lineage:
            kept = Counter(self.outputs.sources) - Counter(table.lineage.sources)
            self.outputs.sources = [*kept.elements(), *lineage.sources]
            table = replace(table, lineage=lineage)
        self._columns += table.columns.items()
        return table

    def _blank_fields(self) -> list[str]:
        definitions = self._tool.parameterDefinitions()
        chosen = {f for p in definitions if p.type() == "field" for f in self.fields(p.name())}
        blank = (c.title for name, c in self._columns if name in chosen and c.is_blank())
        return list(dict.fromkeys(blank))

    def _on_progress(self, fraction: float) -> None:
        if time.monotonic() - self._reported_at > 0.05:
            self._reported_at = time.monotonic()
            self._feedback.setProgress(max(100 * fraction, self._feedback.progress()))
            application = QCoreApplication.instance()
            if (
                utils.iface is None
                and application
                and QThread.currentThread() == application.thread()
            ):
                application.processEvents()  # qgis_process sees Ctrl-C only as an event.
        if self._feedback.isCanceled() or lifetime.is_unloaded():
            raise Cancelled


def _wanted(source: QgsProcessingFeatureSource, fields: Sequence[str], dated: bool) -> list[str]:
    calendar = calendar_fields(source.fields().names()).values() if dated else ()
    return [*filter(None, fields), *calendar]
