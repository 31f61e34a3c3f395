"""A print layout with a map, a title, a legend and a scale bar, and small pictures of things."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsMapLayer,
    QgsMapLayerLegendUtils,
    QgsPrintLayout,
    QgsProject,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QSizeF

_WIDTH, _HEIGHT, _MAP_WIDTH, _MARGIN = 297, 180, 186, 4
_SIDE = _MAP_WIDTH + _MARGIN


def map_layout(
    project: QgsProject, layers: Sequence[QgsMapLayer], title: str, note: str
) -> QgsPrintLayout:
    """Added to the project. The layers are topmost first, and the last gives the extent."""
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.setName(title)
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(_WIDTH, _HEIGHT))
    picture = QgsLayoutItemMap(layout)
    picture.attemptResize(QgsLayoutSize(_MAP_WIDTH, _HEIGHT))
    picture.setCrs(project.crs())
    picture.setLayers(layers)
    picture.setKeepLayerSet(True)
    to_map = QgsCoordinateTransform(layers[-1].crs(), project.crs(), project)
    picture.zoomToExtent(to_map.transformBoundingBox(layers[-1].extent()).scaled(1.03))
    layout.addLayoutItem(picture)

    _add_label(layout, title, _text(17, bold=True), top=6)
    _add_legend(layout, layers)
    _add_scale_bar(layout, picture)
    _add_label(layout, note, _text(8), top=_HEIGHT - 12)
    project.layoutManager().addLayout(layout)
    return layout


def save_picture(layout: QgsPrintLayout, target: Path) -> None:
    if not QgsLayoutExporter(layout).renderPageToImage(0, dpi=100).save(str(target)):
        raise OSError(f"{target} could not be written")


def save_small(source: Path, target: Path) -> None:
    """With 256 colours, which takes a third of the space."""
    with Image.open(source) as image:
        small = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3, dither=0)
    small.save(target, optimize=True)


def _text(size: float, bold: bool = False) -> QgsTextFormat:
    text = QgsTextFormat()
    text.setSize(size)
    text.setForcedBold(bold)
    return text


def _add_label(layout: QgsPrintLayout, words: str, text: QgsTextFormat, top: float) -> None:
    label = QgsLayoutItemLabel(layout)
    label.setText(words)
    label.setTextFormat(text)
    label.attemptMove(QgsLayoutPoint(_SIDE + 2, top))
    label.attemptResize(QgsLayoutSize(_WIDTH - _SIDE - _MARGIN, 16))
    layout.addLayoutItem(label)


def _add_legend(layout: QgsPrintLayout, layers: Sequence[QgsMapLayer]) -> None:
    legend = QgsLayoutItemLegend(layout)
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().clear()
    for layer in sorted(layers, key=lambda layer: layer.renderer().type() == "singleSymbol"):
        node = legend.model().rootGroup().addLayer(layer)
        if layer.type() == Qgis.LayerType.Raster:
            # Only the ramp, without the band's name, and tall enough to read.
            QgsMapLayerLegendUtils.setLegendNodeOrder(node, [1])
            QgsMapLayerLegendUtils.setLegendNodeSymbolSize(node, 1, QSizeF(7, 40))
            legend.model().refreshLayerLegend(node)
    legend.rstyle(Qgis.LegendComponent.Subgroup).setTextFormat(_text(11, bold=True))
    legend.rstyle(Qgis.LegendComponent.SymbolLabel).setTextFormat(_text(10))
    legend.setAutoWrapLinesAfter(_WIDTH - _SIDE - 14)
    legend.attemptMove(QgsLayoutPoint(_SIDE, 22))
    layout.addLayoutItem(legend)


def _add_scale_bar(layout: QgsPrintLayout, picture: QgsLayoutItemMap) -> None:
    bar = QgsLayoutItemScaleBar(layout)
    bar.setLinkedMap(picture)
    bar.setStyle("Line Ticks Up")
    bar.setTextFormat(_text(9))
    bar.applyDefaultSize(Qgis.DistanceUnit.Kilometers)
    bar.attemptMove(QgsLayoutPoint(_SIDE, _HEIGHT - 28))
    layout.addLayoutItem(bar)
