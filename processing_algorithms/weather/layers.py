"""Kriged weather as a styled copy of the targets, and as a raster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from qgis.core import Qgis, QgsWkbTypes

from ...roadrisk_qgis.layers.features import (
    Features,
    created,
    extended,
    in_crs_of,
    unused_name,
)
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop
from ...roadrisk_qgis.layers.reading import KEY, InputLayer
from ...roadrisk_qgis.layers.styles import Graduated, RasterStyle, Symbology
from ...roadrisk_qgis.layers.writing import Raster
from ...roadrisk_qgis.models.dates import Period
from ...roadrisk_qgis.models.grid import Grid
from ...roadrisk_qgis.models.weather.interpolation import TargetWeather, Weather
from ...roadrisk_qgis.models.weather.stations import ReadingCalendar, Stations
from ...roadrisk_qgis.palette import SEQUENTIAL, Scale
from . import fields as f


def weather_layer(
    layer: InputLayer,
    stations: Stations | None,
    weathers: Sequence[Weather],
    found: TargetWeather,
    calendar: ReadingCalendar,
) -> tuple[Features, Symbology]:
    """The features of `layer` with their weather; or, if given, `stations` in its CRS."""
    count, periods = found.values.shape[2:]
    rows = np.repeat(np.arange(count), periods)
    fields = [f.STATION.of(stations.names[rows])] if stations else []
    if found.targets.periods is None and calendar.period is not Period.WHOLE:
        days = np.bincount(calendar.period_of_day)
        fields += [
            f.PERIOD.of(np.tile(calendar.labels, count)),
            f.START.of(np.tile(calendar.starts, count)),
            f.DAYS_READ.of(np.tile(days, count)),
        ]
    first = len(fields)
    for weather, columns in zip(weathers, found.values, strict=True):
        for field, column in zip((f.VALUE, f.STANDARD_ERROR), columns, strict=True):
            new = field.of(column.ravel(), value=weather.series.name)
            taken = [KEY, *(earlier.name for earlier in fields)]
            fields.append(replace(new, name=unused_name(new.name, taken)))
    shown = fields[first]
    classes = Graduated.of(shown.name, shown.values, f"({shown.alias})", "Not predicted")
    symbology: Symbology = LatestOnTop(classes, f.START.name) if periods > 1 else classes
    if stations:
        points = in_crs_of(layer, found.targets.geometries)[rows]
        return created(points, Qgis.WkbType.Point, layer.crs, fields), symbology
    # Points may be crashes, which a later count traces back through this layer.
    points_once = periods == 1 and (
        QgsWkbTypes.geometryType(layer.source.wkbType()) == Qgis.GeometryType.Point
    )
    account = layer.lineage.rows if points_once else None
    return extended(layer, fields, rows, account=account), symbology


def weather_raster(
    layer: InputLayer,
    grid: Grid,
    bands: NDArray[np.float32],
    weathers: Sequence[Weather],
    calendar: ReadingCalendar,
) -> tuple[Raster, RasterStyle]:
    periods = [f" {label}" if label else "" for label in calendar.labels]
    names = [
        f"{weather.series.name}{suffix}{period}"
        for weather in weathers
        for period in periods
        for suffix in ("", "_se")
    ]
    known = bands[0][np.isfinite(bands[0])]
    low, high = np.quantile(known, [0.005, 0.995]).tolist() if len(known) else (0.0, 1.0)
    stops = np.linspace(low, max(high, low + 1e-6 * max(abs(low), 1)), len(SEQUENTIAL))
    style = RasterStyle(Scale(stops.tolist(), SEQUENTIAL), "or less", f"or more ({names[0]})")
    return Raster(grid, layer.frame, bands, names), style
