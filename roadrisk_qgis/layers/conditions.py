"""A filter in words: "severity" IN ('fatal', 'serious') as severity is fatal or serious."""

from qgis.core import (
    QgsExpression,
    QgsExpressionNode,
    QgsExpressionNodeBinaryOperator,
    QgsExpressionNodeColumnRef,
    QgsExpressionNodeInOperator,
    QgsExpressionNodeLiteral,
    QgsVariantUtils,
)

from ..models.wording import joined

_COMPARISONS = {
    "=": "is",
    "IS": "is",
    "<>": "is not",
    "IS NOT": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


def in_words(text: str) -> str:
    """What has no plain wording stays as it was written."""
    expression = QgsExpression(text)
    if not text.strip() or expression.hasParserError():
        return " ".join(text.split())
    return _words(expression.rootNode())


def _words(node: QgsExpressionNode, within: str = "") -> str:
    if isinstance(node, QgsExpressionNodeColumnRef):
        return str(node.name())
    if isinstance(node, QgsExpressionNodeLiteral):
        return "empty" if QgsVariantUtils.isNull(node.value()) else str(node.value())
    if isinstance(node, QgsExpressionNodeInOperator):
        values = joined([_words(value) for value in node.list().list()], "or")
        return f"{_words(node.node())} {'is not' if node.isNotIn() else 'is'} {values}"
    if isinstance(node, QgsExpressionNodeBinaryOperator):
        operator = node.text()
        sides = [_words(side, operator) for side in (node.opLeft(), node.opRight())]
        if operator in _COMPARISONS:
            return f" {_COMPARISONS[operator]} ".join(sides)
        if operator in ("AND", "OR"):
            both = f" {operator.lower()} ".join(sides)
            return both if within in ("", operator) else f"({both})"
    return str(node.dump())
