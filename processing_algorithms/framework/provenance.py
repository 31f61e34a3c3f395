"""What went into a run: the files that it must not harm, and the parameters for its report."""

import os
import re
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...roadrisk_qgis.layers.conditions import in_words
from ...roadrisk_qgis.layers.destinations import Destination, FileDestination
from ...roadrisk_qgis.layers.origins import layers_named_in, origins_of, shown_by
from ...roadrisk_qgis.models.lineage import SELECTED, features_where
from .wording import english_options

_LAYER_KINDS = ("source", "vector", "raster", "multilayer")


def protected_places(
    tool: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> dict[str, set[Destination]]:
    """What no output may replace, by the words that name it. Call it on the project's thread."""
    known = context.project().mapLayers() if context.project() else {}
    inputs: dict[str, list[QgsMapLayer | str]] = {}
    for definition in tool.parameterDefinitions():
        name, kind = definition.name(), definition.type()
        arguments = parameters, name, context
        if kind in _LAYER_KINDS:
            inputs[f"the input {name}"] = [*layers_of(tool, *arguments)]
        elif kind == "file" and parameters.get(name):
            inputs[f"the input {name}"] = [tool.parameterAsFile(*arguments)]
        elif kind == "expression":
            texts = " ".join(re.findall("'[^']*'", tool.parameterAsString(*arguments)))
            inputs[f"the input that {name} refers to"] = [*layers_named_in(texts, known)]
    inputs |= _around_a_step(context)

    outputs = (parameters.get(one.name()) for one in tool.destinationParameterDefinitions())
    to_server = any(_names_a_server(value) for value in outputs)
    places: dict[str, set[Destination]] = {title: set() for title in inputs}
    for title, values in inputs.items():
        for value in values:
            if isinstance(value, str):
                places[title].add(FileDestination.of_file(value))
            else:
                places[title] |= origins_of(value, known, to_server)
    for layer in known.values():
        if layer.isEditable() and (shown := shown_by(layer)):
            places[f"the layer '{layer.name()}', which is being edited"] = {shown}
    return places


def _names_a_server(destination: object) -> bool:
    if isinstance(destination, QgsProcessingOutputLayerDefinition):
        destination = destination.sink.staticValue()
    return str(destination).startswith(("postgres:", "postgis:"))


def _around_a_step(context: QgsProcessingContext) -> dict[str, list[QgsMapLayer | str]]:
    """In a model: its inputs, what its earlier steps read, and the results that they gave."""
    found: dict[str, list[QgsMapLayer | str]] = {}
    expressions = context.expressionContext()
    index = expressions.indexOfScope("algorithm_inputs")
    if index < 0:
        return found
    scope = expressions.scope(index)
    values = {name: scope.variable(name) for name in scope.variableNames()}
    for step, result in context.modelResult().childResults().items():
        given = result.inputs()
        values |= {f"{n} of {step}": v for n, v in given.items() if n not in result.outputs()}
    for name, value in values.items():
        if isinstance(value, str) and os.path.isfile(value.partition("|")[0]):
            value = QgsProcessingUtils.mapLayerFromString(value, context) or value
        elif isinstance(value, str):
            value = context.getMapLayer(value)
        if isinstance(value, QgsMapLayer | str):
            found[f"the input {name} of the model"] = [value]
    return found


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
            layers = layers_of(tool, *arguments)
            text = ", ".join(map(title_of, layers))
            if (
                kind == "source"
                and layers
                and (only := conditions_of(layers[0], parameters.get(name)))
            ):
                text += f" ({features_where(only)})"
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


def conditions_of(layer: QgsVectorLayer, value: object) -> list[str]:
    """In words, the layer's own filter and what the parameter's `value` adds to it."""
    conditions = [in_words(layer.subsetString())]
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        conditions += [
            in_words(value.filterExpression),
            SELECTED * value.selectedFeaturesOnly,
            f"they are among the first {value.featureLimit}" * (value.featureLimit > 0),
        ]
    return list(filter(None, conditions))


def title_of(layer: QgsMapLayer) -> str:
    """QGIS names a layer that a script gave by its source: all of a GeoPackage alike, and a
    database's table by its connection, password and all.
    """
    shown = shown_by(layer)
    if isinstance(shown, FileDestination):
        unnamed = layer.name() == shown.path.stem != shown.layer
        return f"{layer.name()}: {shown.layer}" if unnamed else str(layer.name())
    if re.search(r"=|://", layer.name()) and layer.providerType() != "memory":
        return shown.table if shown and not shown.table.startswith("(") else "a query"
    return str(layer.name())


def layers_of(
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
