"""What went into a run: the files that it must not harm, and the parameters for its report."""

from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
)

from ..roadrisk_qgis.layers.destinations import Destination, FileDestination, ServerTable
from .wording import english_options

_LAYER_KINDS = ("source", "vector", "raster", "multilayer")


def input_files(
    tool: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> dict[str, list[Destination]]:
    files: dict[str, list[Destination]] = {}
    for definition in tool.parameterDefinitions():
        name = definition.name()
        if definition.type() in _LAYER_KINDS:
            layers = _layers(tool, parameters, name, context)
            found = (
                FileDestination.of_input(one) or ServerTable.of(one.source()) for one in layers
            )
            files[name] = list(filter(None, found))
        elif definition.type() == "file" and parameters.get(name):
            files[name] = [FileDestination.of_file(tool.parameterAsFile(parameters, name, context))]
    return files


def describe_parameters(
    tool: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> dict[str, str]:
    """The inputs that have a value. Layers go by name: their sources may hold passwords."""
    described = {}
    for definition in tool.parameterDefinitions():
        name, kind = definition.name(), definition.type()
        arguments = parameters, name, context
        if definition.isDestination():
            continue
        if kind in _LAYER_KINDS:
            text = ", ".join(_title(layer) for layer in _layers(tool, *arguments))
            if getattr(parameters.get(name), "selectedFeaturesOnly", False):
                text += " (selected features)"
        elif kind == "enum":
            text = english_options(definition)[tool.parameterAsEnum(*arguments)]
        elif kind == "field":
            text = ", ".join(tool.parameterAsStrings(*arguments))
        elif kind == "file":
            text = FileDestination.of_file(tool.parameterAsFile(*arguments)).path.name
            text = text if parameters.get(name) else ""
        elif kind == "extent":
            text = tool.parameterAsExtent(*arguments).toString() if parameters.get(name) else ""
        else:
            text = tool.parameterAsString(*arguments)
        if text:
            described[name] = text
    return described


def _title(layer: QgsMapLayer) -> str:
    """QGIS names a layer that a script gave by its file, and so all of a GeoPackage alike."""
    file = FileDestination.of_input(layer)
    unnamed = file and layer.name() == file.path.stem != file.layer
    return f"{layer.name()}: {file.layer}" if file and unnamed else str(layer.name())


def _layers(
    tool: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> list[QgsMapLayer]:
    value = parameters.get(name)
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source
    kind = tool.parameterDefinition(name).type()
    if kind == "multilayer":
        return list(tool.parameterAsLayerList({name: value}, name, context))
    find = tool.parameterAsRasterLayer if kind == "raster" else tool.parameterAsVectorLayer
    layer = find({name: value}, name, context)
    return [] if layer is None else [layer]
