"""The exampledata tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.limits import MAX_EXAMPLE_CRASHES, MAX_EXAMPLE_SEGMENTS
from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class ExampleData(Tool):
    tool_id = "exampledata"
    title = "Create example data"
    group_id = "prepare"
    keywords = "example, sample, demo, simulate, test data, tutorial"
    explanation = (
        "Simulates a region with roads, five years of crashes, weather stations and areas.",
        "The layer readings holds the daily weather at up to 20 of the stations, with gaps.",
        "Fields that begin with true_ hold the values behind the simulation, so you can see how "
        "close a tool comes. The region is invented; its place on the globe means nothing.",
    )
    example = (
        "create the default region, count its crashes on its roads with the subset "
        "surface = 'wintry', krige the ratio, and compare the map with true_ratio."
    )
    fields = {"OUTPUT": f.ALL}

    def define(self) -> Iterator[Definition]:
        yield p.integer(
            "SEGMENTS",
            "Road segments",
            "500 make a town, 20,000 a state and 1,000,000 a country.",
            default=5000,
            least=20,
            most=MAX_EXAMPLE_SEGMENTS,
        )
        yield p.seed()
        yield from p.advanced(
            p.integer(
                "CRASHES",
                "Crashes",
                "By default 5.5 for each segment.",
                None,
                1,
                MAX_EXAMPLE_CRASHES,
            )
        )
        yield p.file_output(
            "OUTPUT",
            "Example region",
            "Gets the layers roads, crashes, stations, readings and areas. Others are kept.",
            "GeoPackage (*.gpkg)",
        )

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.progress import in_background
        from ...roadrisk_qgis.models.simulation.region import simulate_region
        from .layers import example_layers

        crashes = job.integer("CRASHES") if job.given("CRASHES") else None
        size, seed = job.integer("SEGMENTS"), job.integer("SEED")
        region = in_background(
            lambda: simulate_region(size, crashes, seed), job.step("Simulating", 0, 0.15)
        )
        job.outputs.package("OUTPUT", example_layers(region), job.step("Writing", 0.15, 1))
        return {}
