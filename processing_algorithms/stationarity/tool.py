"""The stationarity tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputString

from ..framework import parameters as p
from ..framework.base import Definition, Tool
from ..kriging import parameters as shared
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class CheckStationarity(Tool):
    tool_id = "stationarity"
    title = "Check one model against regions"
    group_id = "hotspots"
    keywords = "stationarity, transferability, region, district, variogram, kriging, SOSA, test"
    explanation = (
        "Tests whether one kriging model will do for a whole state, or regions need their own.",
        "The tool fits a trend and a variogram to all features and to each region, and scores "
        "every region with both. A test that raises a false alarm about one time in twenty "
        "decides whether the regions differ by more than chance.",
        "Where a region needs its own model, run the hotspot tool on that region's features alone. "
        "A region needs at least 30 features with a value, and better some hundreds.",
    )
    example = (
        "on the output of Count crashes on roads, check ratio with the sample size crashes, and "
        "the maintenance districts as regions."
    )
    fields = {"OUTPUT": f.ALL}

    def define(self) -> Iterator[Definition]:
        yield from shared.main_parameters(p.ANY_GEOMETRY)
        yield p.layer(
            "REGIONS",
            "Regions",
            "A feature belongs to the one that holds its midpoint.",
            p.POLYGONS,
        )
        yield p.field(
            "REGION_ID",
            "Region name",
            "Polygons with the same name are one region. By default each polygon is one.",
            "REGIONS",
            optional=True,
        )
        yield from shared.advanced_parameters()
        yield p.features_output(
            "OUTPUT",
            "Regions with verdicts",
            "The regions, each with its variogram, its error measures and its verdict.",
            p.POLYGONS,
        )
        yield from p.report_outputs()
        yield QgsProcessingOutputString("VERDICT", "same, slight or different")
        yield p.number_output("P_VALUE", "p-value of the test that all regions are alike")
        yield from shared.measure_outputs()

    def execute(self, job: "Job") -> Mapping[str, object]:
        import numpy as np

        from ...roadrisk_qgis.layers.overlap import require_overlap
        from ...roadrisk_qgis.models.stationarity.regions import Regions, check_stationarity
        from ...roadrisk_qgis.models.stationarity.variograms import RegionalVariograms
        from .layers import region_layer
        from .report import stationarity_report

        reading, name = job.step("Reading", 0, 0.1), job.text("REGION_ID")
        layer, observations = shared.read_observations(job, reading.part(0, 0.7))
        polygons = job.read("REGIONS", reading.part(0.7, 0.8), [name], frame=layer.frame)
        require_overlap(layer, polygons)
        numbered = np.array([str(number) for number in polygons.ids], dtype=object)
        labels = polygons.columns[name].labels() if name else numbered
        regions = Regions.locate(
            polygons.geometry, labels, observations.points, reading.held(1), named=bool(name)
        )

        settings = shared.read_settings(job)
        found = check_stationarity(observations, regions, settings, job.step("Fitting", 0.1, 0.85))

        writing = job.step("Writing", 0.85, 1)
        job.outputs.features("OUTPUT", *region_layer(polygons, found), writing.part(0, 0.1))
        variograms = RegionalVariograms.of(found, writing.part(0.1, 0.3))
        job.outputs.report(stationarity_report(found, variograms), writing.part(0.3, 1))
        measures = shared.measure_results(
            found.overall.chosen.leave_one_out, found.overall.trend_alone
        )
        return {"VERDICT": found.verdict.name.lower(), "P_VALUE": found.test.p_value, **measures}
