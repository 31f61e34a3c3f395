"""Layers that are open while their file or table is replaced."""

from collections.abc import Iterable

from qgis.core import QgsDataProvider, QgsMapLayer, QgsVectorLayer

from .destinations import Destination
from .origins import shown_by
from .styles import RasterStyle, VectorStyle


def refresh(
    layers: Iterable[QgsMapLayer], replaced: Destination, style: VectorStyle | RasterStyle
) -> None:
    """Open anew those that show `replaced`. They would keep its old fields, values and legend."""
    stale = [layer for layer in layers if replaced.collides_with(shown_by(layer))]
    for layer in stale:
        layer.reload()  # Drops the handles that QGIS shares between the layers of a file.
    for layer in stale:
        if isinstance(layer, QgsVectorLayer):
            layer.removeSelection()
        options = QgsDataProvider.ProviderOptions()
        options.transformContext = layer.transformContext()
        layer.setDataSource(layer.source(), layer.name(), layer.providerType(), options)
        if layer.isValid():
            style.apply(layer)
        layer.triggerRepaint()
