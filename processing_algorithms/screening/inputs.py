"""The input of screennetwork as sites, checked against the record of how it was made."""

import math

import shapely
from qgis.core import Qgis

from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.models.arrays import Floats, Geometries
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.progress import Progress
from ...roadrisk_qgis.models.screening.sites import Rows, Unit, stated_lengths
from ...roadrisk_qgis.models.whole_counts import whole_counts
from ...roadrisk_qgis.models.wording import joined
from ..framework import covariate_parameters as covariates
from ..framework.job import Job

_FIELDS = ("COUNT", "AADT", "LENGTH", "SITE_ID", "GROUP", "HOLDOUT")


def length_unit(job: Job) -> Unit:
    return job.choice("LENGTH_UNIT", list(Unit))


def read_sites(job: Job, progress: Progress) -> tuple[InputTable, Rows]:
    count, aadt, length, site, group, later = names = [job.text(name) for name in _FIELDS]
    explaining = {name.lower() for name in (aadt, length, group, *covariates.fields(job)) if name}
    if leaks := explaining & {count.lower(), later.lower()}:
        raise InputError(f"'{min(leaks)}' holds the crashes, so it cannot also explain them.")
    wanted = [*names, job.text("LABEL"), *covariates.fields(job)]
    table, lines = _read_with_lines(job, progress, wanted)
    job.require_own_count(table, count, "COUNT")
    columns = table.columns
    rows = Rows(
        counts=whole_counts(columns[count]),
        traffic=columns[aadt].amounts() if aadt else None,
        length=_lengths(job, table, lines),
        stated_years=_years(job, table),
        covariates=tuple(covariates.read(job, table)),
        groups=columns[group].labels() if group else None,
        site_ids=columns[site].labels() if site else None,
        lines=lines,
    )
    return table, rows


def later_counts(job: Job, table: InputTable) -> Floats | None:
    """The counts of HOLDOUT, if it is set."""
    if not (later := job.text("HOLDOUT")):
        return None
    job.require_own_count(table, later, "HOLDOUT")
    if years := _recorded_years(table, later):
        job.note(f"HOLDOUT covers {_in_years(years)}, by the record of how '{later}' was counted.")
    fitted, held = table.note(job.text("COUNT")).account, table.note(later).account
    if fitted and held and (shared := sorted(set(fitted.years) & set(held.years))):
        job.warn(
            f"COUNT and HOLDOUT both have crashes of {joined([str(year) for year in shared])}. If "
            "they share crashes, the methods will seem to predict better than they do."
        )
    return whole_counts(table.columns[later])


def _read_with_lines(
    job: Job, progress: Progress, fields: list[str]
) -> tuple[InputTable, Geometries | None]:
    """Each feature's line is None if it has another shape; and so is the whole, if none has one."""
    if job.geometry_type("INPUT") not in (Qgis.GeometryType.Line, Qgis.GeometryType.Unknown):
        return job.read_table("INPUT", progress, fields), None
    layer = job.read("INPUT", progress, fields)
    is_line = shapely.get_dimensions(layer.geometry) == 1
    lines = layer.geometry.copy()
    lines[~is_line] = None
    return layer, lines if is_line.any() else None


def _lengths(job: Job, table: InputTable, lines: Geometries | None) -> Floats | None:
    if not (field := job.text("LENGTH")):
        return None if lines is None else shapely.length(lines)
    if table.note(field).copied:
        cure = "Choose length_m" if lines is None else "Leave LENGTH empty to measure the pieces"
        raise InputError(
            f"LENGTH needs each feature's own length, but '{field}' was copied whole onto each "
            "piece when the roads were cut, so every piece would be as long as its whole road. "
            f"{cure}; or use the roads as they were before they were cut."
        )
    return stated_lengths(table.columns[field], length_unit(job), lines)


def _years(job: Job, table: InputTable) -> float | None:
    """What the user states, or else the record; without either, a site's rows are its years."""
    count, stated = job.text("COUNT"), job.optional_number("YEARS")
    recorded = _recorded_years(table, count)
    if not recorded:
        return stated or (1.0 if job.text("SITE_ID") else None)
    if not stated:
        job.note(f"YEARS is {recorded:g}, by the record of how '{count}' was counted.")
    elif not math.isclose(stated, recorded, rel_tol=0.02):  # The record is in whole months.
        job.warn(
            f"YEARS is {stated:g}, but by its record '{count}' covers {_in_years(recorded)}. "
            f"The rates and yearly figures use {stated:g}; leave YEARS empty to use the record."
        )
    return stated or recorded


def _recorded_years(table: InputTable, field: str) -> float | None:
    account = table.note(field).account
    return account.duration if account else None


def _in_years(years: float) -> str:
    return "1 year" if years == 1 else f"{years:g} years"
