"""Adding a result's features to an existing layer, as Processing's Append to Layer asks."""

from qgis.core import (
    QgsFeatureStore,
    QgsProcessingContext,
    QgsRemappingProxyFeatureSink,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

from ..models.progress import Progress
from .features import Features


def remapped(
    features: Features,
    layer: QgsVectorLayer,
    mapping: QgsRemappingSinkDefinition,
    context: QgsProcessingContext,
    progress: Progress,
) -> QgsFeatureStore:
    """The features with the fields, shapes and CRS of `layer`."""
    mapping = QgsRemappingSinkDefinition(mapping)
    mapping.setSourceCrs(features.crs)
    mapping.setDestinationCrs(layer.crs())
    mapping.setDestinationWkbType(layer.wkbType())
    mapping.setDestinationFields(layer.dataProvider().fields())
    store, expressions = QgsFeatureStore(), layer.createExpressionContext()
    expressions.setFields(features.fields)
    sink = QgsRemappingProxyFeatureSink(mapping, store)
    sink.setExpressionContext(expressions)
    sink.setTransformContext(context.transformContext())
    for feature in features.produce(progress):
        feature.setFields(features.fields, False)
        sink.addFeature(feature)
    return store


def append(store: QgsFeatureStore, layer: QgsVectorLayer) -> None:
    """In one call, which a database makes one transaction."""
    provider = layer.dataProvider()
    if not provider.addFeatures(store.features(), provider.Flag.RollBackOnErrors)[0]:
        raise OSError(" ".join(provider.errors()) or "the layer refused the features")
