"""The parameters and outputs that the kriging tools share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.errors import InputError
from ..framework import covariate_parameters as covariates
from ..framework import parameters as p
from ..framework.base import Definition

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.reading import InputLayer
    from ...roadrisk_qgis.models.kriging.observations import Observations
    from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingSettings
    from ...roadrisk_qgis.models.kriging.validation import LeaveOneOut
    from ...roadrisk_qgis.models.progress import Progress
    from ..framework.job import Job

_MEASURES = {
    "MSE": "Mean squared error",
    "MEAN_STANDARDISED_ERROR": "Mean standardised error",
    "RMSE": "Root mean squared error",
    "ASE": "Average standard error",
    "RMSSE": "Root mean squared standardised error",
    "LOG_SCORE": "Log score",
}


def main_parameters(kind: p.Kind) -> Iterator[Definition]:
    label = "Roads" if kind == p.LINES else "Roads or points"
    yield p.layer("INPUT", label, "Usually the output of Count crashes on roads.", kind)
    yield p.field("VALUE", "Value to map", "A share, rate or other number, such as ratio.")
    yield p.field(
        "SAMPLE_SIZE",
        "Sample size",
        "How many crashes each value rests on, such as crashes. A share of 1 in 1 then counts "
        "for less than one of 40 in 40. Needed for shares of small counts.",
        optional=True,
    )
    yield covariates.plain("Fields that may explain the value, such as speed limit or road class.")
    yield covariates.logarithmic()
    yield covariates.coded()
    yield p.number(
        "THRESHOLD",
        "Hotspot threshold",
        "The tool gives the probability that the value is above this. By default the overall mean.",
    )


def advanced_parameters() -> Sequence[p.Parameter]:
    return p.advanced(
        p.flag(
            "EQUAL_WEIGHTS",
            "Weigh all features alike, without a sample size",
            "The published method. For shares of small counts it gives a noisier map.",
        ),
        p.choice(
            "SELECTION",
            "Choice of covariates",
            "Backward stepwise drops covariates with a VIF above 10, and then those with p of 0.05 "
            "or more. Constant and duplicate covariates are always dropped.",
            ["Backward stepwise", "Keep all"],
        ),
        p.choice(
            "VARIOGRAM",
            "Variogram model",
            "How likeness fades with distance. Best fits all three and takes the most likely.",
            ["Best", "Spherical", "Exponential", "Gaussian"],
        ),
        p.seed(),
    )


def trend_parameter() -> p.Parameter:
    return p.choice(
        "TREND",
        "Trend",
        "Generalised least squares allows for sample sizes and spatial correlation, and "
        "carries its own uncertainty. Ordinary least squares is the published method.",
        ["Generalised least squares", "Ordinary least squares"],
    )


def cell_size_parameter() -> p.Parameter:
    help = "By default about 400,000 cells cover the data."
    return p.metres("CELL_SIZE", "Raster cell size", help, least=0.01)


def read_settings(job: "Job") -> "KrigingSettings":
    """From the main and the advanced parameters."""
    from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingSettings
    from ...roadrisk_qgis.models.kriging.variogram import VariogramModel

    return KrigingSettings(
        select=job.choice("SELECTION", [True, False]),
        model=job.choice("VARIOGRAM", [None, *VariogramModel]),
        threshold=job.optional_number("THRESHOLD"),
        equal_weights=job.flag("EQUAL_WEIGHTS"),
        seed=job.integer("SEED"),
    )


def measure_outputs() -> Iterator[Definition]:
    for name, label in _MEASURES.items():
        yield p.number_output(name, f"{label} (leave-one-out)")
    yield p.number_output("TREND_RMSE", "Root mean squared error of the regression alone")


def measure_results(kriging: "LeaveOneOut", trend_alone: "LeaveOneOut") -> dict[str, float]:
    measures = kriging.measures()
    results = {name: getattr(measures, name.lower()) for name in _MEASURES}
    return results | {"TREND_RMSE": trend_alone.measures().rmse}


def read_observations(
    job: "Job", progress: "Progress", more_fields: Sequence[str] = ()
) -> tuple["InputLayer", "Observations"]:
    from ...roadrisk_qgis.models.kriging.observations import Observations
    from ...roadrisk_qgis.models.places import midpoints

    value, size = job.text("VALUE"), job.text("SAMPLE_SIZE")
    layer = job.read("INPUT", progress, [value, size, *covariates.fields(job), *more_fields])
    _follow_lineage(job, layer, value, size)
    observations = Observations(
        name=value,
        points=midpoints(layer.geometry),
        values=layer.columns[value].numbers(),
        sample_sizes=layer.columns[size].amounts() if size else None,
        covariates=tuple(covariates.read(job, layer)),
    )
    return layer, observations


def _follow_lineage(job: "Job", layer: "InputLayer", value: str, size: str) -> None:
    """Refuse what is not each feature's own, and pass on which crashes were counted."""
    note = layer.note(value)
    if note.copied and note.role.is_outcome:
        raise InputError(
            f"VALUE needs each feature's own value, but '{value}' was copied whole onto each piece "
            "when the roads were cut, so the pieces of a road would look like a spatial pattern. "
            "Run Count crashes on roads on the pieces, and choose its field ratio; or use the "
            "roads as they were before they were cut."
        )
    job.rests_on(layer, value)
    if size:
        job.require_own_count(layer, size, "SAMPLE_SIZE")
        # A share's own account already says which crashes it is a share of.
        if not note.account or replace(note.account, subset="") != layer.note(size).account:
            job.rests_on(layer, size)
