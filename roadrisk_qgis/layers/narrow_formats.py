"""Fitting features into a format that holds less than they do, and saying what it cannot keep."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType, Qt, QTime

from ..models.progress import Progress
from ..models.wording import listed
from .batches import Batch, boxed
from .features import Features
from .formats import VectorFormat
from .values import plain

_LONGEST_TEXT = 254
_WIDEST_WHOLE = 18
"""GDAL reads a wider field of a shapefile as one of decimals."""


def fitted(features: Features, form: VectorFormat, warn: Callable[[str], None]) -> Features:
    """`warn` gets what was lost, when the last feature has gone by."""
    if form.has_time and form.has_null and not form.fixed_width:
        return features
    originals, fields = features.fields.toList(), QgsFields()
    for original in originals:
        fields.append(_definition(original, form))

    def batches(typed: bool, progress: Progress) -> Iterator[Batch]:
        lost: dict[str, dict[str, None]] = {}
        for batch in features.batches(typed, progress):
            for index, field in enumerate(originals):
                if field.type() == QMetaType.Type.QTime and not form.has_time:
                    batch.columns[index] = boxed(list(map(_time_as_text, batch.columns[index])))
                elif loss := _loss(field, batch.columns[index].tolist(), form):
                    lost.setdefault(loss, {})[field.name()] = None
            yield batch
        for loss, names in lost.items():
            warn(f"{loss}, as in {listed(list(names), 8)}. A GeoPackage keeps every value.")

    return replace(features, fields=fields, batches=batches, can_be_typed=False)


def _definition(original: QgsField, form: VectorFormat) -> QgsField:
    field = QgsField(original)
    if field.type() == QMetaType.Type.QTime and not form.has_time:
        field.setType(QMetaType.Type.QString)
    if form.fixed_width and field.isNumeric():
        # A database's width counts only digits, and a file's the sign and the point too.
        is_long = field.type() == QMetaType.Type.LongLong
        field.setLength(_WIDEST_WHOLE if is_long else 0)
        field.setPrecision(0)
    return field


def _loss(field: QgsField, values: list[object], form: VectorFormat) -> str:
    if field.type() == QMetaType.Type.QString:
        texts = (value for value in values if isinstance(value, str) and len(value) > 60)
        if form.fixed_width and any(len(text.encode()) > _LONGEST_TEXT for text in texts):
            return f"cuts text at {_LONGEST_TEXT} bytes"
    elif field.isNumeric() or field.type() == QMetaType.Type.Bool:
        if not form.has_null and any(plain(value) is None for value in values):
            return "has no NULL, and so 0 where a number is unknown"
        is_long = field.type() == QMetaType.Type.LongLong
        if is_long and any(isinstance(v, int) and abs(v) > form.largest_whole for v in values):
            return "rounds very long whole numbers"
    return ""


def _time_as_text(value: object) -> object:
    return value.toString(Qt.DateFormat.ISODate) or None if isinstance(value, QTime) else value
