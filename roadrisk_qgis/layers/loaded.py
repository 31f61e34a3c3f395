"""Layers that are open while their file or table is replaced."""

from collections.abc import Iterable
from dataclasses import replace

from qgis.core import QgsDataProvider, QgsMapLayer, QgsVectorLayer

from .destinations import Destination, FileDestination
from .origins import shown_by
from .styles import RasterStyle, VectorStyle


def refresh(
    layers: Iterable[QgsMapLayer], replaced: Destination, style: VectorStyle | RasterStyle
) -> None:
    """Open anew those that show `replaced`. They would keep its old fields, values and legend."""
    shown = [(layer, shown_by(layer)) for layer in layers]
    stale = [layer for layer, place in shown if replaced.collides_with(place)]
    # QGIS shares handles between a file's layers, and an old one does not know a new table.
    for layer, place in shown:
        if _in_one_file(replaced, place) and not layer.isEditable():
            layer.reload()
    for layer in stale:
        if isinstance(layer, QgsVectorLayer):
            layer.removeSelection()
        options = QgsDataProvider.ProviderOptions()
        options.transformContext = layer.transformContext()
        layer.setDataSource(layer.source(), layer.name(), layer.providerType(), options)
        if layer.isValid():
            style.apply(layer)
        layer.triggerRepaint()


def _in_one_file(one: Destination, other: Destination | None) -> bool:
    if isinstance(one, FileDestination) and isinstance(other, FileDestination):
        return replace(one, layer=other.layer).collides_with(other)
    return False
