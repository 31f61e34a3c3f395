"""A user's expression, checked and then evaluated for each feature of a source."""

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
)
from qgis.PyQt.QtCore import QMetaType

from ..models.errors import InputError

_HASHABLE = (QMetaType.Type.QString, QMetaType.Type.Bool)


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
        self.is_comparison = (
            bool(used)
            and not expression.referencedFunctions()
            and all(field.isNumeric() or field.type() in _HASHABLE for field in used)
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

    def on_columns(self, ids: Sequence[int], columns: Sequence[Sequence[Any]]) -> list[Any]:
        """Evaluate once for each different row of the columns of `indexes`: there are few."""
        first_id = dict(zip(zip(*map(reversed, columns), strict=True), reversed(ids), strict=True))
        feature, results = QgsFeature(self._fields), {}
        for row in sorted(first_id, key=first_id.__getitem__):
            feature.setId(first_id[row])
            for index, value in zip(self.indexes, row, strict=True):
                feature.setAttribute(index, value)
            results[row] = self.on_feature(feature)
        return list(map(results.__getitem__, zip(*columns, strict=True)))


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
