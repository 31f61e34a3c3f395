"""The input of bayesianrates as observations: counts, exposure, covariates, periods and areas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.errors import InputError
from ..framework import parameters as p
from ..framework.bayes_parameters import read_area_rows, read_polygons

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.area_rows import AreaRows
    from ...roadrisk_qgis.layers.reading import InputTable
    from ...roadrisk_qgis.models.arrays import Geometries
    from ...roadrisk_qgis.models.design import Covariate
    from ...roadrisk_qgis.models.parsing import Column
    from ...roadrisk_qgis.models.progress import Progress
    from ...roadrisk_qgis.models.rates.observations import RateObservations
    from ..framework.job import Job

_TRANSFORMS = {
    "RAW_COVARIATES": ("to take as they are", "The coefficient is per unit."),
    "ZSCORE_COVARIATES": ("to take as z-scores", "Less the mean, divided by the SD."),
    "LOG1P_COVARIATES": ("to take as ln(1 + x)", "For skewed amounts that may be zero."),
    "MINMAX_COVARIATES": ("to scale from 0 to 1", "From the least value to the greatest."),
    "LOG_COVARIATES": ("to take the logarithm of", "For skewed, positive amounts."),
    "CATEGORICAL": ("that are coded classes", "Numbers that are codes, such as the month."),
}
_AGGREGATED = ("period", "start", "days")
"""The fields by which the output of aggregatecrashes is known."""


def transform_parameters() -> Iterator[p.Parameter]:
    for name, (label, help) in _TRANSFORMS.items():
        more = "They are covariates even if not listed above, and stay extra if listed as extra."
        yield p.fields(name, f"Covariates {label}", f"{help} {more}")


def read_observations(job: "Job", progress: "Progress") -> tuple["AreaRows", "RateObservations"]:
    from ...roadrisk_qgis.models.periods import parse_periods
    from ...roadrisk_qgis.models.rates.observations import RateObservations

    count, period, extra = job.text("COUNT"), job.text("PERIOD"), job.fields("EXTRA_COVARIATES")
    factors = list(filter(None, map(job.text, ["EXPOSURE", "DURATION"])))
    listed = [field for name in ("COVARIATES", *_TRANSFORMS) for field in job.fields(name)]
    base = [field for field in dict.fromkeys(listed) if field not in extra]
    if count.lower() in (field.lower() for field in (*base, *extra, *factors)):
        raise InputError(f"The count, {count}, cannot also be a covariate or the exposure.")
    if len(factors) != len(set(factors)):
        raise InputError(f"{factors[0]} is both EXPOSURE and DURATION. Give it once.")

    rows = read_area_rows(job, progress.part(0, 0.5), [count, period, *factors, *base, *extra])
    table, remarks = rows.table, []
    job.require_own_count(table, count, "COUNT")
    exposures = {name: table.columns[name] for name in factors}
    if not job.text("DURATION") and "days" not in (name.lower() for name in factors + listed):
        partial = _share_of_full_period(job, table, progress.held(0.5))
        if partial:
            exposures["days"] = partial
            remarks.append(
                "Some periods are only partly covered, by the field days. That is allowed for, "
                "and rates are per full period."
            )
    return rows, RateObservations(
        count=table.columns[count],
        exposures=exposures,
        covariates=[_covariate(job, name, table.columns[name]) for name in base],
        extra_covariates=[_covariate(job, name, table.columns[name]) for name in extra],
        periods=parse_periods(table.columns[period]) if period else None,
        area=rows.area_of_row,
        area_ids=table.columns.get(rows.id_field),
        polygons=_polygons(job, rows, progress.part(0.5, 1)),
        remarks=remarks,
    )


def _covariate(job: "Job", name: str, column: "Column") -> "Covariate":
    from ...roadrisk_qgis.models.design import Covariate, Transform

    chosen = [parameter for parameter in _TRANSFORMS if name in job.fields(parameter)]
    if len(chosen) > 1:
        raise InputError(f"{name} is listed in {' and '.join(chosen)}. Choose one transform.")
    if not chosen:
        return Covariate.automatic(name, column.numbers_or_labels())
    if chosen == ["CATEGORICAL"]:
        return Covariate(name, column.labels())
    if chosen == ["LOG_COVARIATES"]:
        return Covariate(name, column.numbers(), log=True)
    transform = dict(zip(_TRANSFORMS, Transform, strict=False))[chosen[0]]
    return Covariate(name, column.numbers(), transform=transform)


def _share_of_full_period(job: "Job", table: "InputTable", progress: "Progress") -> "Column | None":
    """Without DURATION, half a week from aggregatecrashes would look like a safe week."""
    from dataclasses import replace

    import numpy as np

    from ...roadrisk_qgis.models.periods import parse_spans

    if any(table.source.fields().lookupField(name) < 0 for name in _AGGREGATED):
        return None
    columns = job.read_table("INPUT", progress, ["period", "days"]).columns
    days = columns["days"].amounts()
    try:
        spans = parse_spans(columns["period"])
    except InputError:  # The whole time, which is one period.
        return None
    covered = (days > 0) & spans.known
    shares = days / spans.unit.lengths(spans.first).clip(1)
    if not covered.any() or shares[covered].max() > 1 or np.ptp(shares[covered]) < 0.01:
        return None
    # Against the fullest period, so that winters are not scaled up to years.
    shares = np.where(covered, shares / shares[covered].max(), 1.0)
    return replace(columns["days"], values=shares.tolist())


def _polygons(job: "Job", rows: "AreaRows", progress: "Progress") -> "Geometries | None":
    from ...roadrisk_qgis.models.rates.fitting import Spatial

    unplaced = not rows.areas and not rows.table.source.sourceCrs().isValid()
    if unplaced and job.choice("SPATIAL", list(Spatial)) is Spatial.NONE:
        return None  # Without area effects, the polygons would only have served a check.
    return read_polygons(job, rows, progress)
