"""Builders of parameters. Each takes a name, a label and help, so that none goes without."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterDistance,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExpression,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterString,
)

Parameter: TypeAlias = QgsProcessingParameterDefinition
Kind: TypeAlias = Qgis.ProcessingSourceType
POINTS, LINES, POLYGONS = Kind.VectorPoint, Kind.VectorLine, Kind.VectorPolygon
ANY_GEOMETRY, ANY_TABLE = Kind.VectorAnyGeometry, Kind.Vector


def advanced(*parameters: Parameter) -> Sequence[Parameter]:
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameters


def layer(name: str, label: str, help: str, kind: Kind, optional: bool = False) -> Parameter:
    return helped(QgsProcessingParameterFeatureSource(name, label, [kind], None, optional), help)


def rasters(name: str, label: str, help: str) -> Parameter:
    return helped(QgsProcessingParameterMultipleLayers(name, label, Kind.Raster, None, True), help)


def field(name: str, label: str, help: str, of: str = "INPUT", optional: bool = False) -> Parameter:
    """Of any type, because a CSV file's numbers are text."""
    parameter = QgsProcessingParameterField(name, label, None, of, optional=optional)
    return helped(parameter, help)


def fields(name: str, label: str, help: str, of: str = "INPUT", optional: bool = True) -> Parameter:
    parameter = QgsProcessingParameterField(
        name, label, None, of, allowMultiple=True, optional=optional
    )
    return helped(parameter, help)


def expression(name: str, label: str, help: str, of: str) -> Parameter:
    return helped(QgsProcessingParameterExpression(name, label, None, of, True), help)


def text(name: str, label: str, help: str) -> Parameter:
    return helped(QgsProcessingParameterString(name, label, None, False, True), help)


def flag(name: str, label: str, help: str, default: bool = False) -> Parameter:
    return helped(QgsProcessingParameterBoolean(name, label, default), help)


def choice(name: str, label: str, help: str, options: Sequence[str]) -> Parameter:
    """The first option is the default. Saved models store the index: only ever append."""
    return helped(QgsProcessingParameterEnum(name, label, list(options), False, 0), help)


def extent(name: str, label: str, help: str) -> Parameter:
    return helped(QgsProcessingParameterExtent(name, label, None, True), help)


def number(
    name: str, label: str, help: str, default: float | None = None, least: float | None = None
) -> Parameter:
    """Optional if it has no default."""
    kind = Qgis.ProcessingNumberParameterType.Double
    parameter = QgsProcessingParameterNumber(name, label, kind, default, default is None)
    if least is not None:
        parameter.setMinimum(least)
    return helped(parameter, help)


def integer(
    name: str, label: str, help: str, default: int | None, least: int = 0, most: int = 2**31 - 1
) -> Parameter:
    kind = Qgis.ProcessingNumberParameterType.Integer
    parameter = QgsProcessingParameterNumber(
        name, label, kind, default, default is None, least, most
    )
    return helped(parameter, help)


def metres(
    name: str, label: str, help: str, default: float | None = None, least: float = 0.0
) -> Parameter:
    parameter = QgsProcessingParameterDistance(name, label, default, "", default is None, least)
    parameter.setDefaultUnit(Qgis.DistanceUnit.Meters)
    parameter.setMetadata({"widget_wrapper": {"decimals": 2}})
    return helped(parameter, f"{help} In metres, whatever the CRS.")


def seed() -> Parameter:
    return integer("SEED", "Random seed", "The same seed gives the same result.", 0)


def tolerance() -> Parameter:
    help = "A line that ends this close to another joins it. Lines that only cross stay apart."
    return metres("TOLERANCE", "Join ends within", help, 1)


def features_output(
    name: str, label: str, help: str, kind: Kind, optional: bool = False, by_default: bool = True
) -> Parameter:
    parameter = QgsProcessingParameterFeatureSink(name, label, kind, None, optional, by_default)
    return helped(parameter, help)


def raster_output(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    parameter = QgsProcessingParameterRasterDestination(name, label, None, optional, not optional)
    return helped(parameter, help)


def file_output(
    name: str, label: str, help: str, types: str, optional: bool = False, by_default: bool = True
) -> Parameter:
    parameter = QgsProcessingParameterFileDestination(
        name, label, types, None, optional, by_default
    )
    return helped(parameter, help)


def report_outputs() -> Sequence[Parameter]:
    report = "One HTML file that works offline: the finding, figures, tables and diagnostics."
    summary = "The report's numbers as JSON, for scripts."
    return (
        file_output("REPORT", "Report", report, "HTML files (*.html)", optional=True),
        file_output("SUMMARY", "Summary", summary, "JSON files (*.json)", True, by_default=False),
    )


def number_output(name: str, label: str) -> QgsProcessingOutputNumber:
    return QgsProcessingOutputNumber(name, label)


def helped(parameter: Any, help: str) -> Parameter:
    parameter.setHelp(help)
    return parameter
