"""A field's values as a pandas column, whether they were read typed or as QGIS's objects."""

import datetime
from typing import Any

import numpy as np
import pandas
from qgis.core import QgsField, QgsVariantUtils
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, QTime

from .batches import Array, boxed

_PLAIN_TYPES = {int, float, str, bool, type(None)}
_TO_PYTHON = {QDate: QDate.toPyDate, QDateTime: QDateTime.toPyDateTime, QTime: QTime.toPyTime}


def series_of_typed(column: Array, field: QgsField) -> pandas.Series:
    missing, values = np.ma.getmaskarray(column), np.ma.getdata(column)
    if values.dtype.kind == "f":
        return pandas.Series(np.where(missing, np.nan, values.astype(float)))
    if values.dtype.kind in "iu":
        return pandas.Series(pandas.arrays.IntegerArray(values.astype(np.int64), missing))
    if values.dtype.kind == "b":
        return pandas.Series(pandas.arrays.BooleanArray(values, missing))
    codes = np.full(len(values), -1)
    if values.dtype.kind == "M":
        codes[~missing], days = pandas.factorize(values[~missing].astype("M8[D]").astype(np.int64))
        return _categories(codes, days.astype("M8[D]").tolist())
    codes[~missing], found = pandas.factorize(values[~missing].astype(object))
    texts = [t.decode(errors="replace") if isinstance(t, bytes) else t for t in found.tolist()]
    is_time = field.type() == QMetaType.Type.QDateTime
    return _categories(codes, list(map(_wall_clock, texts)) if is_time else texts)


def series_of_boxed(values: list[Any]) -> pandas.Series:
    values = plain_values(values)
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({int}, {bool}):
        return pandas.Series(values, dtype="Int64" if int in kinds else "boolean")
    if kinds <= {int, float}:
        return pandas.Series(np.array(values, dtype=float))
    codes, found = pandas.factorize(boxed(values))
    return _categories(codes, found.tolist())


def plain_values(values: list[Any]) -> list[Any]:
    return values if set(map(type, values)) <= _PLAIN_TYPES else list(map(plain, values))


def plain(value: Any) -> Any:
    """NULL, which is a QVariant on Qt 5, as None; Qt's dates and times as Python's."""
    if type(value) in _PLAIN_TYPES or isinstance(value, datetime.date | datetime.time):
        return value
    if convert := _TO_PYTHON.get(type(value)):
        return convert(value) if value.isValid() else None
    return None if QgsVariantUtils.isNull(value) else str(value)


def _categories(codes: Array, values: list[Any]) -> pandas.Series:
    """`values` may repeat: two time zones can show the same clock."""
    places, distinct = pandas.factorize(boxed(values))
    categories = pandas.Index(distinct, dtype=object)
    return pandas.Series(pandas.Categorical.from_codes(np.append(places, -1)[codes], categories))


def _wall_clock(text: str) -> datetime.datetime:
    """As it is written, without its zone, which is also what QGIS gives."""
    return datetime.datetime.fromisoformat(text.removesuffix("Z")).replace(tzinfo=None)
