"""The networkkriging tool."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework import road_parameters
from ..framework.base import Definition, Tool
from . import fields as f
from . import parameters as shared

if TYPE_CHECKING:
    from ..framework.job import Job


class NetworkKriging(Tool):
    tool_id = "networkkriging"
    title = "Network kriging hotspots"
    group_id = "hotspots"
    keywords = "kriging, hotspot, network, shortest path, road distance, geostatistics, winter"
    explanation = (
        "Maps where a value is unusually high, with distances measured along the roads.",
        "Two roads on either side of a river or a motorway can be close and yet have little in "
        "common. Here a road learns only from those that it is joined to. Every segment is "
        "predicted, those with no value too.",
        "Judge a hotspot by p_exceed, the probability that the value is above the threshold. The "
        "report says whether there is a spatial pattern, and whether following the roads predicts "
        "better than straight lines.",
    )
    example = (
        "on the output of Count crashes on roads, map ratio with the sample size crashes and the "
        "logarithm of traffic. If the lines do not quite meet, join ends within 25 m."
    )
    fields = {"OUTPUT": (*f.PREDICTIONS, f.COMPONENT)}

    def define(self) -> Iterator[Definition]:
        yield from shared.main_parameters(p.LINES)
        yield p.tolerance()
        yield from p.advanced(
            p.choice(
                "METHOD",
                "Method",
                "The network field is valid on any network. Shortest path is the published "
                "method, and the only one that the variogram model and the trend change.",
                ["Network field", "Shortest path"],
            )
        )
        yield from shared.advanced_parameters()
        yield from p.advanced(
            shared.trend_parameter(),
            road_parameters.level(),
            shared.cell_size_parameter(),
        )
        yield p.features_output(
            "OUTPUT",
            "Roads with predictions",
            "The roads, with their fields and predictions.",
            p.LINES,
        )
        yield p.raster_output(
            "RASTER",
            "Hotspots along the roads",
            "Prediction, standard error, and probability above the threshold, in cells by a road.",
            optional=True,
        )
        yield from p.report_outputs()
        yield from shared.measure_outputs()
        yield p.number_output("STRAIGHT_RMSE", "Root mean squared error of straight-line kriging")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.kriging.network_kriging import (
            Method,
            Roads,
            fit_network_kriging,
        )
        from ...roadrisk_qgis.models.kriging.surface import SurfaceSettings, along_roads, overview
        from .layers import hotspot_raster
        from .network_layers import network_layer
        from .network_report import network_kriging_report

        level, method = job.text("LEVEL"), job.choice("METHOD", list(Method))
        layer, observations = shared.read_observations(job, job.step("Reading", 0, 0.1), [level])
        levels = layer.columns[level].labels() if level else None
        roads = Roads(layer.geometry, job.number("TOLERANCE"), levels)
        cells = SurfaceSettings(job.optional_number("CELL_SIZE"))
        grid = cells.road_grid(layer.geometry) if job.outputs.wanted("RASTER") else None
        ordinary = job.choice("TREND", [False, True])
        settings = replace(shared.read_settings(job), ordinary_trend=ordinary)
        if settings.model and method is Method.NETWORK_FIELD:
            job.warn("The network field has its own covariance: VARIOGRAM only sets its rival's.")

        fitting = job.step("Kriging along the roads", 0.1, 0.75)
        fit = fit_network_kriging(observations, roads, method, settings, fitting)

        writing, straight = job.step("Writing", 0.75, 1), fit.straight
        job.outputs.features("OUTPUT", *network_layer(layer, fit), writing.part(0, 0.5))
        if grid:
            surface = along_roads(fit.prediction, layer.geometry, grid, writing.part(0.5, 0.6))
            raster = hotspot_raster(layer, surface, observations.name, straight.threshold)
            job.outputs.raster("RASTER", *raster, writing.part(0.6, 0.7))
        picture = None
        if job.outputs.wanted("REPORT"):
            picture = overview(fit.prediction, layer.geometry, writing.part(0.7, 0.8))
        job.outputs.report(network_kriging_report(fit, picture), writing.part(0.8, 1))
        rival = {"STRAIGHT_RMSE": straight.chosen.leave_one_out.measures().rmse}
        return shared.measure_results(fit.leave_one_out, straight.trend_alone) | rival
