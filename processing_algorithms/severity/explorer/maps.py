"""The explorer's side of the map: finding what was clicked, and recolouring the districts."""

from collections.abc import Callable
from functools import partial

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas

from ....roadrisk_qgis.layers.styles import Symbology
from ....roadrisk_qgis.layers.values import plain_values
from ....roadrisk_qgis.models.parsing import Column
from ....roadrisk_qgis.translation import tr
from ..styles import effect_map, local_map, measure_map, notes_of, verdict_map


def feature_at(
    canvas: QgsMapCanvas, layer: QgsVectorLayer, point: QgsPointXY, pixels: int
) -> QgsFeature | None:
    """The nearest feature within so many pixels."""
    reach, settings = pixels * canvas.mapUnitsPerPixel(), canvas.mapSettings()
    around = QgsRectangle(
        point.x() - reach, point.y() - reach, point.x() + reach, point.y() + reach
    )
    box = settings.mapToLayerCoordinates(layer, around)
    place = QgsGeometry.fromPointXY(settings.mapToLayerCoordinates(layer, point))
    near = layer.getFeatures(QgsFeatureRequest(box).setNoAttributes())
    distance, nearest = min(
        ((f.geometry().distance(place), f.id()) for f in near), default=(0, None)
    )
    return None if nearest is None or distance > box.width() / 2 else layer.getFeature(nearest)


def describe_district(layer: QgsVectorLayer, feature: QgsFeature) -> tuple[str, str]:
    """Its name, and how it compares with the model's expectation."""
    fields = notes_of(layer)["fields"]
    values = plain_values([feature[name] for name in (*fields["district"], *fields["summary"])])
    name, verdict, severe, expected, stands_out = values
    compared = tr("{0} severe against {1:.1f} expected: {2}.")
    text = compared.format(severe, float(expected), verdict) if expected else ""
    unlike = tr("Unlike elsewhere: {}.").format(stands_out)
    return str(name), f"{text} {unlike}" if stands_out else text


def district_maps(layer: QgsVectorLayer, severe: str) -> list[tuple[str, Callable[[], None]]]:
    """The maps that the layer's fields allow: each one's title, and what draws it."""
    notes = notes_of(layer)
    fields, maps = notes["fields"], []

    def offer(title: str, name: str, symbology: Callable[[], Symbology]) -> None:
        def draw() -> None:
            layer.setRenderer(symbology().renderer(layer.geometryType(), {name: name}))
            layer.triggerRepaint()
            layer.emitStyleChanged()

        if layer.fields().lookupField(name) >= 0:
            maps.append((title, draw))

    def measured(name: str) -> Symbology:
        values = plain_values([feature[name] for feature in layer.getFeatures()])
        return measure_map(name, Column(name, values).numbers())

    verdict = fields["summary"][0]
    offer(
        tr("Severity against the model's expectation"),
        verdict,
        partial(verdict_map, verdict, severe),
    )
    for words, effect, local in zip(
        notes["values"], fields["effects"], fields["local"], strict=True
    ):
        title = tr("{}: effect on predicted severity").format(words)
        offer(title, effect, partial(effect_map, effect, words))
        title = tr("{}: where it acts differently").format(words)
        offer(title, local, partial(local_map, local, words))
    for name in fields["measures"]:
        title = layer.attributeDisplayName(layer.fields().lookupField(name))
        offer(title, name, partial(measured, name))
    return maps
