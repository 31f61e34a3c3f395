"""The krigeweather tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterRasterLayer

from ..framework import parameters as p
from ..framework.base import Definition, Tool
from ..kriging.parameters import cell_size_parameter
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class KrigeWeather(Tool):
    tool_id = "krigeweather"
    title = "Krige weather onto roads"
    group_id = "prepare"
    keywords = "weather, station, RWIS, kriging, interpolate, snow, rain, temperature, elevation"
    explanation = (
        "Carries weather from stations to roads, areas or crashes, each with a standard error.",
        "The stations can have one row each, or a row for every reading. Stations that miss more "
        "than 30% of their readings are left out and named. With dates you get the mean of the "
        "whole time, a row for each period, or the value on each crash's own date.",
        "A line or an area gets its mean, not the value at its centre. With elevations the tool "
        "also follows the terrain. The report says how well each station is predicted by the rest.",
    )
    example = (
        "with the example region's readings as the stations, krige air_temp and precip onto the "
        "crashes, with date as the date of both."
    )
    fields = {"OUTPUT": f.ALL}

    def define(self) -> Iterator[Definition]:
        yield p.layer(
            "STATIONS",
            "Stations or readings",
            "Points, with one row per station or one per reading. A table without geometry also "
            "needs the station locations.",
            p.ANY_TABLE,
        )
        yield p.fields(
            "VALUES", "Values to krige", "Such as snowfall or temperature.", "STATIONS", False
        )
        yield p.field(
            "STATION_ID",
            "Station id",
            "Tells which rows belong to one station. By default those at the same place do.",
            "STATIONS",
            optional=True,
        )
        yield p.field(
            "DATE",
            "Date of the reading",
            "Several readings on one day are averaged.",
            "STATIONS",
            optional=True,
        )
        yield p.layer(
            "LOCATIONS",
            "Station locations",
            "Where the stations are, if the readings do not say. Joined by the station id.",
            p.POINTS,
            optional=True,
        )
        yield p.layer(
            "TARGETS",
            "Roads, areas or crashes",
            "The features that get the weather. By default the stations themselves.",
            p.ANY_GEOMETRY,
            optional=True,
        )
        yield p.choice(
            "PERIOD",
            "Mean of each",
            "Other than the whole time, this gives a row for each target and period.",
            ["Whole time", "Year", "Month", "Week", "Day"],
        )
        yield p.field(
            "TARGET_DATE",
            "Date of each target",
            "Gives each target, such as a crash, the weather of its own day; or of its own year, "
            "month or week, if you chose one above.",
            "TARGETS",
            optional=True,
        )
        yield p.field(
            "ELEVATION",
            "Station elevation",
            "Lets the values rise or fall with height. The targets' elevation comes from the "
            "terrain model, or else from their field of the same name.",
            "STATIONS",
            optional=True,
        )
        terrain = QgsProcessingParameterRasterLayer("DEM", "Terrain model (DEM)", optional=True)
        terrain.setHelp("The elevation of the targets and cells, and of stations that have none.")
        yield terrain
        yield cell_size_parameter()
        yield from p.advanced(
            p.field(
                "LOCATION_ID",
                "Station id in the locations",
                "By default the field that is named like the station id.",
                "LOCATIONS",
                optional=True,
            ),
            p.field(
                "LOCATION_ELEVATION",
                "Elevation in the locations",
                "In place of the station elevation, if the readings have none.",
                "LOCATIONS",
                optional=True,
            ),
            p.field(
                "TARGET_ELEVATION",
                "Elevation of the targets",
                "In the stations' unit. The terrain model fills its gaps.",
                "TARGETS",
                optional=True,
            ),
            p.extent("EXTENT", "Raster extent", "By default that of the stations and targets."),
            p.seed(),
        )
        yield p.features_output(
            "OUTPUT",
            "Features with weather",
            "The targets, with their fields and their weather.",
            p.ANY_GEOMETRY,
            optional=True,
        )
        yield p.raster_output(
            "RASTER",
            "Weather raster",
            "For each value and period, a band of predictions and one of standard errors.",
            optional=True,
        )
        yield from p.report_outputs()
        yield p.number_output("STATION_COUNT", "Stations found")
        yield p.number_output("DROPPED_COUNT", "Stations left out for at least one value")
        yield p.number_output("RMSE", "Root mean squared error of the first value (leave-one-out)")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.weather.checks import check_weather
        from ...roadrisk_qgis.models.weather.interpolation import predict_cells, predict_targets
        from .inputs import read_request
        from .layers import weather_layer, weather_raster
        from .report import weather_report

        request = read_request(job, job.step("Reading", 0, 0.2))
        weathers = request.fit(request.calendar, job.step("Fitting", 0.2, 0.4))

        kriging = job.step("Kriging", 0.4, 0.8)
        found = predict_targets(weathers, request.targets, request.terrain, kriging.part(0, 0.5))
        if grid := request.grid:
            mapped, calendar = weathers, request.raster_calendar
            if calendar is not request.calendar:
                mapped = request.fit(calendar, kriging.part(0.5, 0.6))
            bands = predict_cells(mapped, grid, request.terrain, kriging.part(0.6, 1))
            raster = weather_raster(request.places, grid, bands, mapped, calendar)
            job.outputs.raster("RASTER", *raster, kriging.held(1))

        writing = job.step("Writing", 0.8, 1)
        base = request.layer or request.places
        layer = weather_layer(base, request.own_stations, weathers, found, request.calendar)
        job.outputs.features("OUTPUT", *layer, writing.part(0, 0.6))
        check = check_weather(weathers, request.stations, request.calendar, found)
        report = weather_report(check, request.stations, request.calendar, found)
        job.outputs.report(report, writing.part(0.6, 1))
        return {
            "STATION_COUNT": len(request.stations.names),
            "DROPPED_COUNT": len({name for w in weathers for name in w.series.dropped}),
            "RMSE": weathers[0].main.rmse,
        }
