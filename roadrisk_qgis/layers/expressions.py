"""A user's expression, checked and then evaluated for each feature of a source."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
)
from qgis.PyQt.QtCore import QDate, QMetaType

from ..models.arrays import Ints
from ..models.errors import InputError
from ..models.parsing import SeriesValues
from .values import series_of_boxed

_PLAIN = (QMetaType.Type.QString, QMetaType.Type.Bool, QMetaType.Type.QDate)
_OF_THEIR_ARGUMENTS = {
    *("abs", "coalesce", "if", "max", "min", "round", "to_date", "to_int", "to_real", "to_string"),
    *("left", "lower", "right", "substr", "trim", "upper", "day", "day_of_week", "month", "year"),
}
"""Functions whose result depends on nothing else."""


class Expression:
    def __init__(
        self,
        name: str,
        text: str,
        source: QgsProcessingFeatureSource,
        title: str,
        context: QgsProcessingContext,
    ) -> None:
        self._name, self._title, self._fields = name, title, source.fields()
        self._expression = expression = QgsExpression(text)
        if expression.hasParserError():
            raise InputError(f"{name} is not a valid expression: {expression.parserErrorString()}")
        for field in expression.referencedColumns() - {QgsFeatureRequest.ALL_ATTRIBUTES}:
            try:
                field_index(source, title, field)
            except InputError as error:
                raise InputError(f"In {name}: {error} Text goes in single quotes.") from None
        # Asked before `prepare`, which forgets the parts that it can work out at once.
        self.indexes: list[int] = sorted(expression.referencedAttributeIndexes(self._fields))
        self.needs_geometry: bool = expression.needsGeometry()
        used = [self._fields.at(index) for index in self.indexes]
        self.on_fields_alone = (
            bool(used)
            and set(expression.referencedFunctions()) <= _OF_THEIR_ARGUMENTS
            and all(field.isNumeric() or field.type() in _PLAIN for field in used)
        )
        """Whether it depends on plain fields alone, so that `on_columns` can evaluate it."""
        self._scope = QgsExpressionContext(context.expressionContext())
        if layer_scope := source.createExpressionContextScope():
            self._scope.appendScope(layer_scope)
        self._scope.setFields(self._fields)
        expression.prepare(self._scope)

    def on_feature(self, feature: QgsFeature) -> Any:
        self._scope.setFeature(feature)
        value = self._expression.evaluate(self._scope)
        if self._expression.hasEvalError():
            raise InputError(
                f"{self._name} failed on feature {feature.id()} of {self._title}: "
                f"{self._expression.evalErrorString()}"
            )
        return value

    def on_columns(self, ids: Ints, columns: Sequence[pandas.Series]) -> pandas.Series:
        """Evaluate once for each different row of the columns of `indexes`: there are few."""
        values = [SeriesValues(column) for column in columns]
        kind = np.zeros(len(ids), np.int64)
        for distinct, codes in (one.factorised for one in values):
            kind = pandas.factorize(kind * len(distinct) + codes)[0]
        feature, results = QgsFeature(self._fields), []
        for row in pandas.Series(kind).drop_duplicates().index:
            feature.setId(int(ids[row]))
            for index, column in zip(self.indexes, values, strict=True):
                is_date = isinstance(value := column[row], datetime.date)
                feature.setAttribute(index, QDate(value) if is_date else value)
            results.append(self.on_feature(feature))
        return series_of_boxed(results).take(kind)


def field_index(source: QgsProcessingFeatureSource, title: str, name: str) -> int:
    """qgis_process passes on field names that do not exist."""
    index: int = source.fields().lookupField(name)
    if index < 0:
        known = ", ".join(source.fields().names()) or "none"
        hint = ""
        if "field_2" in known.lower() or source.fields().count() < 2:
            hint = " If the file has lines above its header, skip them when you load it."
        raise InputError(f"{title} has no field '{name}'. Its fields are: {known}.{hint}")
    return index
