"""The regressionkriging tool."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f
from . import parameters as shared

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.reading import InputLayer
    from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingSettings
    from ...roadrisk_qgis.models.kriging.surface import SurfaceSettings
    from ..framework.job import Job

_NEIGHBOURS = 32


class RegressionKriging(Tool):
    tool_id = "regressionkriging"
    title = "Regression kriging hotspots"
    group_id = "hotspots"
    keywords = "kriging, hotspot, heatmap, interpolate, variogram, geostatistics, winter, raster"
    explanation = (
        "Maps where a value, such as the share of crashes on snow or ice, is unusually high.",
        "A regression explains what it can from covariates, and kriging adds what nearby roads "
        "have in common. The map shows the underlying value, without the chance variation of "
        "small counts.",
        "The raster has three bands: the prediction, its standard error, and the probability that "
        "the value is above the threshold. Judge a hotspot by the third. The report first says "
        "whether there is any spatial pattern at all.",
    )
    example = (
        "on the output of Count crashes on roads, map ratio with the sample size crashes, "
        "road class as a covariate, and the logarithm of traffic."
    )
    fields = {"FEATURES": f.PREDICTIONS}

    def define(self) -> Iterator[Definition]:
        yield from shared.main_parameters(p.ANY_GEOMETRY)
        yield p.rasters(
            "COVARIATE_RASTERS",
            "Covariate rasters",
            "Surfaces that may explain the value, such as snowfall; the first band is used. A "
            "raster named like a covariate field gives that covariate's values off the roads, "
            "which otherwise come from the nearest feature.",
        )
        yield shared.cell_size_parameter()
        yield from shared.advanced_parameters()
        yield from p.advanced(
            p.extent(
                "EXTENT", "Raster extent", "By default that of the mask, or else of the features."
            ),
            p.layer("MASK", "Mask", "Cells outside these get no value.", p.POLYGONS, optional=True),
            p.metres(
                "MAX_DISTANCE",
                "Greatest distance from the data",
                "Cells farther from every feature in the fit get no value. By default from the "
                "features' spacing; 0 is no limit.",
            ),
            shared.trend_parameter(),
            p.choice(
                "VARIOGRAM_FIT",
                "Variogram fit",
                "Automatic keeps the classical least-squares fit, unless the likelihood rejects "
                "it or there are sample sizes.",
                ["Automatic", "Least squares", "Likelihood"],
            ),
            p.integer(
                "NEIGHBOURS",
                "Neighbours",
                "How many nearby features each prediction uses, up to 256; 0 is all, up to 5,000.",
                default=_NEIGHBOURS,
            ),
            p.number("NUGGET", "Nugget", "The noise variance; fitted if not set.", least=0),
            p.number(
                "PARTIAL_SILL", "Partial sill", "The spatial variance; fitted if not set.", least=0
            ),
            p.metres(
                "RANGE", "Range", "The practical range of the correlation; fitted if not set."
            ),
            p.choice(
                "ENGINE",
                "Engine",
                "What kriges the map and the features. PyKrige uses all features as neighbours, "
                "takes up to 2,000 of them, and can need minutes where Built in needs seconds.",
                ["Built in", "PyKrige"],
            ),
        )
        yield p.raster_output(
            "OUTPUT", "Hotspots", "Prediction, standard error, and probability above the threshold."
        )
        yield p.features_output(
            "FEATURES",
            "Features with predictions",
            "The input, with its fields and predictions.",
            p.ANY_GEOMETRY,
            optional=True,
            by_default=False,
        )
        yield from p.report_outputs()
        yield from shared.measure_outputs()

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.kriging.engines import KrigingEngine, check_pykrige_size
        from ...roadrisk_qgis.models.kriging.regression_kriging import fit_regression_kriging
        from ...roadrisk_qgis.models.kriging.surface import predict_surface
        from .layers import hotspot_raster, prediction_layer
        from .regression_report import regression_kriging_report

        layer, observations = shared.read_observations(job, job.step("Reading", 0, 0.1))
        cells = _surface_settings(job, layer)
        settings = _settings(job)
        grid = cells.grid(layer.geometry)  # Refuses a vast raster before the fit.
        if settings.engine is KrigingEngine.PYKRIGE:
            check_pykrige_size(observations.count, grid)
            job.note("PyKrige kriges from all features, and not only from the nearest.")
        observations = observations.with_rasters(cells.rasters)

        fit = fit_regression_kriging(observations, settings, job.step("Fitting", 0.1, 0.4))
        kriging = job.step("Kriging", 0.4, 0.8)
        surface = predict_surface(fit, layer.geometry, cells, kriging.part(0, 0.9))
        prediction = fit.predict_features(kriging.part(0.9, 1))

        writing = job.step("Writing", 0.8, 1)
        raster = hotspot_raster(layer, surface, observations.name, fit.threshold)
        job.outputs.raster("OUTPUT", *raster, writing.part(0, 0.2))
        features = prediction_layer(layer, prediction, fit.leave_one_out_by_row, fit.threshold)
        job.outputs.features("FEATURES", *features, writing.part(0.2, 0.6))
        empirical = fit.empirical_variogram(writing.held(0.6))
        report = regression_kriging_report(fit, prediction, surface, empirical)
        job.outputs.report(report, writing.part(0.6, 1))
        return shared.measure_results(fit.chosen.leave_one_out, fit.trend_alone)


def _settings(job: "Job") -> "KrigingSettings":
    from ...roadrisk_qgis.models.kriging.engines import KrigingEngine
    from ...roadrisk_qgis.models.kriging.regression_kriging import Fitting
    from ...roadrisk_qgis.models.kriging.variogram import FixedParameters

    engine, neighbours = job.choice("ENGINE", list(KrigingEngine)), job.integer("NEIGHBOURS")
    if engine is KrigingEngine.PYKRIGE and neighbours == _NEIGHBOURS:
        neighbours = 0  # Its default is all. Any other number was asked for, and is refused.
    return replace(
        shared.read_settings(job),
        fixed=FixedParameters(*map(job.optional_number, ["NUGGET", "PARTIAL_SILL", "RANGE"])),
        fitting=job.choice("VARIOGRAM_FIT", list(Fitting)),
        ordinary_trend=job.choice("TREND", [False, True]),
        neighbours=neighbours,
        engine=engine,
    )


def _surface_settings(job: "Job", layer: "InputLayer") -> "SurfaceSettings":
    from ...roadrisk_qgis.layers.overlap import require_overlap
    from ...roadrisk_qgis.models.kriging.surface import SurfaceSettings

    mask = None
    if job.given("MASK"):
        mask = job.read("MASK", job.progress.held(0.1), frame=layer.frame)
        require_overlap(layer, mask)
    return SurfaceSettings(
        cell_size=job.optional_number("CELL_SIZE"),
        extent=job.extent("EXTENT", layer),
        mask=None if mask is None else mask.geometry,
        max_distance=job.optional_number("MAX_DISTANCE"),
        rasters=job.rasters("COVARIATE_RASTERS", layer.frame),
    )
