"""How outputs look: renderers, aliases and map tips."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy as np
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsExpression,
    QgsFeatureRenderer,
    QgsField,
    QgsFields,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..models.arrays import Floats
from ..palette import CATEGORIES, GREY, PROBABILITY, PROBABILITY_EDGES, SEQUENTIAL, Scale, number

Names = Mapping[str, str]
"""Each field's name in the written layer; a shapefile shortens them."""


class Symbology(Protocol):
    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer: ...


@runtime_checkable
class Decorating(Protocol):
    """A symbology that sets more than a renderer, such as time settings or further styles."""

    def decorate(self, layer: QgsVectorLayer, names: Names) -> None: ...


@dataclass(frozen=True)
class Plain:
    colour: str
    emphasis: float = 0.0

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        return QgsSingleSymbolRenderer(_symbol(kind, self.colour, self.emphasis))


@dataclass(frozen=True)
class Category:
    value: object
    """None stands for every other value."""
    label: str
    colour: str
    emphasis: float = 0.3


@dataclass(frozen=True)
class Categorised:
    field: str
    categories: Sequence[Category]

    @classmethod
    def of(cls, field: str, labels: Sequence[str], emphasis: float = 0.3) -> "Categorised":
        colours = (CATEGORIES[i % len(CATEGORIES)] for i in range(len(labels)))
        pairs = zip(labels, colours, strict=True)
        return cls(field, [Category(label, label, colour, emphasis) for label, colour in pairs])

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        categories = [
            QgsRendererCategory(c.value, _symbol(kind, c.colour, c.emphasis), _in_legend(c.label))
            for c in self.categories
        ]
        return QgsCategorizedSymbolRenderer(names[self.field], categories)


@dataclass(frozen=True)
class Graduated:
    """Classes between `edges`, with the higher ones bolder and on top, and NULL in grey."""

    field: str
    edges: Sequence[float]
    labels: Sequence[str]
    colours: Sequence[str] = SEQUENTIAL
    missing: str | None = "Unknown"

    @classmethod
    def of(
        cls, field: str, values: Floats, unit: str = "", missing: str = "Unknown"
    ) -> "Graduated":
        """Classes by quantile that grow narrower towards the top, where the interest lies."""
        known = values[np.isfinite(values)]
        known = known if len(known) else np.zeros(1)
        inner = np.quantile(known, [0.3, 0.6, 0.8, 0.95], method="lower")
        low, high = float(known.min()), float(known.max())
        whole = bool((known == known.round()).all())
        digits = int(np.clip(2 + np.log10((abs(high) + 1e-300) / (high - low + 1e-300)), 2, 8))
        rounded = {float(edge if whole else f"{edge:.{digits}g}") for edge in inner}
        edges = [low, *sorted(edge for edge in rounded if low <= edge < high), high]
        labels = []
        for index, (start, stop) in enumerate(pairwise(edges)):
            if whole:
                ends = [f"{start + bool(index):,.0f}", f"{stop:,.0f}"]
            else:
                ends = [number(start, digits), number(stop, digits)]
            labels.append(f"{' – '.join(dict.fromkeys(ends))} {unit}".strip())
        return cls(field, edges, labels, missing=missing if len(known) < len(values) else None)

    @classmethod
    def of_probability(cls, field: str, limit: str, missing: str | None) -> "Graduated":
        """The probability of being above `limit`, in words."""
        labels = [
            f"Very likely below {limit} (over 95%)",
            "Likely below (80 – 95%)",
            "Unclear",
            "Likely above (80 – 95%)",
            f"Very likely above {limit} (over 95%)",
        ]
        return cls(field, PROBABILITY_EDGES, labels, PROBABILITY, missing)

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        ramp, ranges = _ramp(np.linspace(0, 1, len(self.colours)).tolist(), self.colours), []
        attribute = names[self.field]
        for index, (edges, label) in enumerate(zip(pairwise(self.edges), self.labels, strict=True)):
            height = index / max(len(self.labels) - 1, 1)
            symbol = _symbol(kind, ramp.color(height).name(), height)
            symbol.symbolLayer(0).setRenderingPass(index + 1)
            # A saved style rounds its limits, which must not hide the extreme features.
            slack = 1e-9 * (abs(self.edges[0]) + abs(self.edges[-1]))
            low = edges[0] - slack * (index == 0)
            high = edges[1] + slack * (index == len(self.labels) - 1)
            ranges.append(QgsRendererRange(low, high, symbol, _in_legend(label)))
        if self.missing:
            # This renderer draws nothing for NULL, so NULL gets a value below all classes.
            below = float(np.floor(self.edges[0]) - 2)
            attribute = f"coalesce({QgsExpression.quotedColumnRef(attribute)}, {below})"
            ranges.append(QgsRendererRange(below, below, _symbol(kind, GREY, 0), self.missing))
        renderer = QgsGraduatedSymbolRenderer(attribute, ranges)
        renderer.setSourceColorRamp(ramp)
        renderer.setUsingSymbolLevels(True)
        return renderer


@dataclass(frozen=True)
class VectorStyle:
    symbology: Symbology
    fields: QgsFields
    """As they were meant to be written, with their aliases and value maps."""
    tip_fields: Sequence[str]

    def names_in(self, layer: QgsVectorLayer) -> Names:
        meant, written = self.fields.names(), layer.fields().names()
        if set(meant) <= set(written):
            return {name: name for name in meant}
        # Counted from the end, because a format puts its own columns first.
        return dict(zip(reversed(meant), reversed(written), strict=False))

    def apply(self, layer: QgsVectorLayer) -> None:
        names = self.names_in(layer)
        for name, written in names.items():
            meant, index = self.fields.field(name), layer.fields().indexOf(written)
            layer.setFieldAlias(index, meant.alias())
            if meant.editorWidgetSetup().type() == "ValueMap":
                layer.setEditorWidgetSetup(index, meant.editorWidgetSetup())
        if layer.isSpatial():
            layer.setRenderer(self.symbology.renderer(layer.geometryType(), names))
            lines = (_tip_line(self.fields.field(name), names[name]) for name in self.tip_fields)
            layer.setMapTipTemplate("<br>".join(lines))
        if isinstance(self.symbology, Decorating):
            self.symbology.decorate(layer, names)


@dataclass(frozen=True)
class RasterStyle:
    """The first band in continuous colour."""

    scale: Scale
    low_label: str
    high_label: str

    def apply(self, layer: QgsRasterLayer) -> None:
        values, colours = self.scale.values, self.scale.colours
        low, high = values[0], values[-1]
        ramp = _ramp([(value - low) / (high - low) for value in values], colours)
        colouring = QgsColorRampShader(low, high, ramp)
        colouring.setColorRampItemList(
            [
                QgsColorRampShader.ColorRampItem(value, QColor(colour), number(value))
                for value, colour in zip(values, colours, strict=True)
            ]
        )
        legend = QgsColorRampLegendNodeSettings()
        legend.setMinimumLabel(f"{number(low)} {self.low_label}")
        legend.setMaximumLabel(f"{number(high)} {self.high_label}")
        colouring.setLegendSettings(legend)
        shader = QgsRasterShader(low, high)
        shader.setRasterShaderFunction(colouring)
        renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
        renderer.setClassificationMin(low)
        renderer.setClassificationMax(high)
        layer.setRenderer(renderer)
        layer.setMapTipTemplate(
            "<br>".join(
                f"<b>{_literal(layer.bandName(band).split(': ', 1)[-1])}:</b> "
                f"[% round(raster_value(@layer, {band}, @layer_cursor_point), 4) %]"
                for band in range(1, layer.bandCount() + 1)
            )
        )


def first_on_top(renderer: QgsFeatureRenderer) -> QgsFeatureRenderer:
    """Draw the first category last, or the few severe crashes would vanish under the rest."""
    categories = renderer.categories()
    for index, category in enumerate(categories):
        symbol = category.symbol().clone()
        symbol.symbolLayer(0).setRenderingPass(len(categories) - index)
        renderer.updateCategorySymbol(index, symbol)
    renderer.setUsingSymbolLevels(True)
    return renderer


def _in_legend(text: str) -> str:
    """A print layout's legend would evaluate what stands between [% and %]."""
    return text.replace("[%", "[ %")


def _literal(text: str) -> str:
    """Text that a map tip shows as it is, and never runs as HTML or as an expression."""
    return html.escape(text).replace("%", "&#37;")


def _tip_line(field: QgsField, name: str) -> str:
    value = QgsExpression.quotedColumnRef(name)
    if field.isNumeric():
        shown = f"round({value}, 4)"
    else:
        shown = f"replace(to_string({value}), array('&', '<', '>'), array('&amp;', '&lt;', '&gt;'))"
    return f"<b>{_literal(field.displayName())}:</b> [% coalesce({shown}, '–') %]"


def _ramp(offsets: Sequence[float], colours: Sequence[str]) -> QgsGradientColorRamp:
    stops = [QgsGradientStop(at, QColor(c)) for at, c in zip(offsets, colours, strict=True)]
    return QgsGradientColorRamp(stops[0].color, stops[-1].color, False, stops[1:-1])


def _symbol(kind: Qgis.GeometryType, colour: str, emphasis: float) -> QgsSymbol:
    """`emphasis`, from 0 to 1, sets a line's width or a point's size."""
    symbol = QgsSymbol.defaultSymbol(kind)
    symbol.setColor(QColor(colour))
    if kind == Qgis.GeometryType.Line:
        symbol.setWidth(0.26 + 0.6 * emphasis)
    else:
        # White borders would vanish between pale areas.
        pale = kind == Qgis.GeometryType.Polygon and QColor(colour).lightness() > 205
        border = QColor(0, 0, 0, 70) if pale else QColor(255, 255, 255, 170)
        symbol.symbolLayer(0).setStrokeColor(border)
        symbol.symbolLayer(0).setStrokeWidth(0.12)
    if kind == Qgis.GeometryType.Point:
        symbol.setSize(1.2 + 1.6 * emphasis)
    return symbol
