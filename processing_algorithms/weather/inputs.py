"""What krigeweather was asked to do, read and checked before any fitting."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...roadrisk_qgis.layers.overlap import require_overlap
from ...roadrisk_qgis.layers.reading import InputLayer, InputTable
from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.dates import Days, Period, parse_dates
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.grid import Grid, default_cell_size
from ...roadrisk_qgis.models.parsing import Column
from ...roadrisk_qgis.models.places import midpoints
from ...roadrisk_qgis.models.progress import Progress
from ...roadrisk_qgis.models.weather.fitting import station_spacing
from ...roadrisk_qgis.models.weather.interpolation import (
    Targets,
    Terrain,
    Weather,
    check_raster_size,
)
from ...roadrisk_qgis.models.weather.stations import ReadingCalendar, Series, Stations, readings_of
from ..framework.job import Job

_NEEDS = {
    "LOCATIONS": "STATION_ID",
    "TARGET_DATE": "DATE",
    "LOCATION_ID": "LOCATIONS",
    "LOCATION_ELEVATION": "LOCATIONS",
    "TARGET_ELEVATION": "TARGETS",
}


@dataclass(frozen=True)
class Request:
    values: dict[str, Column]
    places: InputLayer
    stations: Stations
    drift: bool
    terrain: Terrain | None
    calendar: ReadingCalendar
    layer: InputLayer | None
    targets: Targets
    grid: Grid | None
    raster_calendar: ReadingCalendar
    seed: int

    @property
    def own_stations(self) -> Stations | None:
        """The stations, if they are also the targets."""
        return self.stations if self.layer is None else None

    def fit(self, calendar: ReadingCalendar, progress: Progress) -> list[Weather]:
        weathers = []
        for done, (name, column) in enumerate(self.values.items()):
            step = progress.part(done / len(self.values), (done + 1) / len(self.values))
            step.check_cancel()
            series = Series.collect(name, column, self.stations, calendar, self.drift)
            weathers.append(Weather.fit(series, self.seed, step))
        return weathers


def read_request(job: Job, progress: Progress) -> Request:
    _check_parameters(job)
    table, places, stations = _read_stations(job, progress.part(0, 0.6))
    terrain = next(iter(job.rasters("DEM", places.frame).values()), None)
    if terrain:
        heights = terrain(stations.points)
        if np.isnan(heights).all() and np.isnan(stations.elevations).all():
            raise InputError("The DEM has no value at any station. Check its CRS and extent.")
        stations = stations.with_terrain(heights)
    drift = bool(terrain or _elevation_field(job))

    period = job.choice("PERIOD", list(Period))
    calendar = raster_calendar = ReadingCalendar.undated(len(table))
    if job.text("DATE"):
        dates = parse_dates(table.columns[job.text("DATE")])
        calendar = raster_calendar = ReadingCalendar.of(dates, period)
        if job.text("TARGET_DATE") and period is Period.WHOLE:
            calendar = ReadingCalendar.of(dates, Period.DAY)

    layer, targets = None, Targets(shapely.points(stations.points), stations.elevations)
    if job.given("TARGETS"):
        layer, targets = _read_targets(job, places, calendar, progress.part(0.7, 1))
        require_overlap(places, layer, margin=float(np.ptp(stations.points, axis=0).max()))
    targets.check_size(len(calendar.starts))

    values = {name: table.columns[name] for name in job.fields("VALUES")}
    grid = None
    if job.outputs.wanted("RASTER"):
        if drift and not terrain:
            job.warn("Without a DEM the raster ignores elevation, and is ordinary kriging.")
        grid = _grid(job, places, stations.points, targets)
        check_raster_size(grid, len(values), len(raster_calendar.starts))
    return Request(
        values,
        places,
        stations,
        drift,
        terrain,
        calendar,
        layer,
        targets,
        grid,
        raster_calendar,
        job.integer("SEED"),
    )


def _check_parameters(job: Job) -> None:
    if not job.fields("VALUES"):
        raise InputError("Choose at least one field in VALUES.")
    for name, needed in [*_NEEDS.items(), ("TARGET_DATE", "TARGETS")]:
        if job.given(name) and not job.given(needed):
            raise InputError(f"{name} needs {needed}, which is not set.")
    if job.choice("PERIOD", list(Period)) is not Period.WHOLE and not job.given("DATE"):
        raise InputError("PERIOD needs DATE, the field with each reading's date.")
    if job.given("TARGET_ELEVATION") and not (_elevation_field(job) or job.given("DEM")):
        raise InputError("TARGET_ELEVATION needs the stations' ELEVATION, which is not set.")


def _elevation_field(job: Job) -> str:
    return job.text("LOCATION_ELEVATION") or job.text("ELEVATION")


def _read_stations(job: Job, progress: Progress) -> tuple[InputTable, InputLayer, Stations]:
    """The readings, the layer that places them, and the stations."""
    station_id, elevation = job.text("STATION_ID"), _elevation_field(job)
    fields = [*job.fields("VALUES"), station_id, job.text("DATE")]
    if not job.given("LOCATIONS"):
        try:
            places = job.read("STATIONS", progress, [*fields, elevation])
        except InputError as error:
            hint = " Or set LOCATIONS and STATION_ID." if "without geometry" in str(error) else ""
            raise InputError(f"{error}{hint}") from None
        stations = _group(places, station_id)
        heights = places.columns.get(elevation)
        return places, places, stations.with_elevations(heights) if heights else stations

    location_id = job.text("LOCATION_ID") or station_id
    places = job.read("LOCATIONS", progress.held(), [location_id])
    stations = _group(places, location_id)
    located = job.given("LOCATION_ELEVATION") or _has_field(places, elevation)
    if located:
        stations = stations.with_elevations(_column(job, "LOCATIONS", elevation, progress))
    table = job.read_table("STATIONS", progress, fields if located else [*fields, elevation])
    stations = stations.joined(table.columns[station_id])
    if elevation and not located:
        stations = stations.with_elevations(table.columns[elevation])
    return table, places, stations


def _group(places: InputLayer, id_field: str) -> Stations:
    return Stations.group(midpoints(places.geometry), places.columns.get(id_field), places.ids)


def _read_targets(
    job: Job, places: InputLayer, calendar: ReadingCalendar, progress: Progress
) -> tuple[InputLayer, Targets]:
    date, elevation = job.text("TARGET_DATE"), job.text("TARGET_ELEVATION")
    layer = job.read("TARGETS", progress, [date, elevation], frame=places.frame)
    heights = layer.columns.get(elevation)
    if not heights and not job.given("DEM") and (elevation := _elevation_field(job)):
        if not _has_field(layer, elevation):
            raise InputError(
                f"To follow elevation, the tool needs that of {layer.title} too, which has no "
                f"field '{elevation}'. Set DEM or TARGET_ELEVATION, or leave ELEVATION empty."
            )
        heights = _column(job, "TARGETS", elevation, progress)
    periods = None
    if date:
        dates = parse_dates(layer.columns[date])
        periods = calendar.periods_of(dates)
        if (periods < 0).all():
            raise InputError(
                f"No target has a date with readings. The readings run {_span(calendar.days)}, "
                f"and the dates of {layer.title} {_span(dates)}."
            )
    elevations = readings_of(heights) if heights else np.full(len(layer), np.nan)
    return layer, Targets(layer.geometry, elevations, periods)


def _span(dates: Days) -> str:
    known = dates[~np.isnat(dates)]
    return f"from {known.min()} to {known.max()}" if len(known) else "are all empty"


def _has_field(layer: InputLayer, name: str) -> bool:
    return bool(name) and layer.source.fields().lookupField(name) >= 0


def _column(job: Job, layer: str, name: str, progress: Progress) -> Column:
    return job.read_table(layer, progress.held(), [name]).columns[name]


def _grid(job: Job, places: InputLayer, points: Floats, targets: Targets) -> Grid:
    stated = bounds = job.extent("EXTENT", places)
    if bounds is None:
        corners = np.vstack([points, shapely.total_bounds(targets.geometries).reshape(2, 2)])
        margin = station_spacing(points) / 2
        west, south = (corners.min(axis=0) - margin).tolist()
        east, north = (corners.max(axis=0) + margin).tolist()
        bounds = west, south, east, north
    cell_size = job.optional_number("CELL_SIZE") or default_cell_size(bounds)
    return Grid.covering(bounds, cell_size, snap=not stated)
