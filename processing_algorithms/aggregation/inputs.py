"""The inputs of aggregatecrashes, as its model takes them. Imported only when the tool runs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas
import shapely

from ...roadrisk_qgis.layers.overlap import require_overlap
from ...roadrisk_qgis.layers.reading import KEY, InputLayer, InputTable
from ...roadrisk_qgis.models.aggregation.counting import CrashesToCount, Timing
from ...roadrisk_qgis.models.aggregation.covariates import CovariateTable
from ...roadrisk_qgis.models.areas import area_of_points
from ...roadrisk_qgis.models.arrays import Bools, Floats, Ints
from ...roadrisk_qgis.models.dates import Period
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.ids import group_areas, match_areas
from ...roadrisk_qgis.models.parsing import Column
from ...roadrisk_qgis.models.periods import Spans, parse_spans, spans_of_years
from ...roadrisk_qgis.models.progress import Progress, in_background
from ..framework.job import Job
from .layers import Codes

_CRASH_FIELDS = "CRASH_AREA_ID", "DATE", "YEAR", "MONTH", "CLASS", "COUNT"
_DATES_THAT_SHOW_A_UNIT = 12
"""A handful of single crashes can all fall on a Monday, or on the first of a month."""


def read_timing(job: Job) -> Timing:
    def limit(name: str) -> Spans | None:
        text = job.text(name).strip()
        return parse_spans(Column(name, [text], lambda _: "it")) if text else None

    if job.text("MONTH") and not (job.text("YEAR") or job.text("DATE")):
        raise InputError("MONTH needs YEAR too.")
    start, end = limit("START"), limit("END")
    return Timing(
        period=job.choice("PERIOD", list(Period)),
        start=start.first[0] if start else None,
        end=end.stop[0] - 1 if end else None,
        complete=job.flag("COMPLETE"),
        whole_only=job.flag("WHOLE_PERIODS"),
    )


def read_crashes(
    job: Job, progress: Progress
) -> tuple[InputTable, InputLayer | Codes | None, CrashesToCount]:
    table, areas, area, no_area = _read_with_areas(job, progress.part(0, 0.9))
    _, date, year, month, kind, count = (table.columns.get(job.text(n)) for n in _CRASH_FIELDS)
    if count:
        job.require_own_count(table, job.text("COUNT"), "COUNT")

    def spans() -> Spans | None:
        if date:
            return parse_spans(date, 2 if count else _DATES_THAT_SHOW_A_UNIT)
        return spans_of_years(year, month) if year else None

    crashes = CrashesToCount(
        area=area,
        area_count=len(areas.labels if isinstance(areas, Codes) else areas or [None]),
        no_area=no_area,
        spans=in_background(spans, progress.part(0.9, 1)),
        counts=count.amounts() if count else None,
        classes=kind.labels() if kind else None,
        amounts={name: table.columns[name].amounts() for name in job.fields("SUM_FIELDS")},
    )
    return table, areas, crashes


def _read_with_areas(
    job: Job, progress: Progress
) -> tuple[InputTable, InputLayer | Codes | None, Ints, dict[str, Bools]]:
    fields = [*map(job.text, _CRASH_FIELDS), *job.fields("SUM_FIELDS")]
    code = job.text("CRASH_AREA_ID")
    dated = not (job.text("DATE") or job.text("YEAR"))  # Then other fields may tell the years.
    if not job.given("AREAS"):
        table = job.read_table("CRASHES", progress, fields, dated)
        if not code:
            return table, None, np.zeros(len(table), dtype=np.int64), {}
        area, labels = group_areas(table.columns[code]), table.columns[code].labels()
        spellings = pandas.DataFrame({"area": area, "label": labels})[area >= 0].drop_duplicates()
        first = spellings.sort_values(["area", "label"]).drop_duplicates("area")
        codes = Codes(code, first["label"].to_numpy(dtype=object))
        return table, codes, area, {"no area id": area < 0}

    area_id = _area_id(job)
    areas = job.read("AREAS", progress.part(0, 0.1), [area_id])
    ids = areas.columns.get(area_id)
    if ids:
        match_areas(ids, ids)  # Refuses duplicates, which the next tool would take for one area.
    if code and ids:
        table = job.read_table("CRASHES", progress.part(0.1, 1), fields, dated)
        area, labels = match_areas(table.columns[code], ids), table.columns[code].labels()
        blank = pandas.isna(labels)
        unknown = sorted(set(labels[(area < 0) & ~blank]))
        if unknown and (area < 0).all():
            raise InputError(
                f"No id in {table.columns[code].title}, such as '{unknown[0]}', is in "
                f"{ids.title}, which has such as '{ids.values[0]}'."
            )
        if unknown:
            job.warn(f"Area ids that AREAS lacks: {', '.join(unknown[:10])}.")
        return table, areas, area, {"no area id": blank, "an area id that AREAS lacks": area < 0}

    points = job.read("CRASHES", progress.part(0.1, 0.8), fields, frame=areas.frame, dated=dated)
    require_overlap(areas, points)
    names = ids.labels() if ids else None
    area = area_of_points(areas.geometry, points.geometry, progress.part(0.8, 1), names=names)
    nowhere = shapely.is_missing(points.geometry)
    return points, areas, area, {"no location": nowhere, "a location outside the areas": area < 0}


def _area_id(job: Job) -> str:
    return job.text("AREA_ID") or job.text("CRASH_AREA_ID")


def read_covariate_table(
    job: Job, areas: InputLayer | Codes | None, progress: Progress
) -> CovariateTable:
    names = job.read_table("COVARIATE_TABLE", progress.part(0, 0.3)).source.fields().names()
    summed, chosen = job.fields("COVARIATE_SUMS"), job.fields("COVARIATE_MEANS")
    year, month = (_first_of(names, [job.text(key), key]) for key in ("YEAR", "MONTH"))
    date = job.text("COVARIATE_DATE") or _first_of(names, [job.text("DATE"), "date", "period"])
    date = date or year or _first_of(names, ["week", "month", "day"])
    place = job.text("COVARIATE_AREA_ID")
    if areas is not None:
        place = place or _first_of(names, [job.text("AREA_ID"), job.text("CRASH_AREA_ID")])
    keys = {name.lower() for name in (KEY, date, year, month, place, *summed)}
    averaged = chosen or [name for name in names if name.lower() not in keys]
    fields = [date, month, place, *averaged, *summed]
    columns = job.read_table("COVARIATE_TABLE", progress.part(0.3, 1), fields).columns

    values = {name: columns[name].numbers() for name in (*chosen, *summed)}
    values = (_numeric(columns, averaged) if not chosen else {}) | values
    if not values:
        raise InputError("COVARIATE_TABLE has no field of numbers besides its date and area id.")
    spans = parse_spans(columns[date]) if date else None
    if spans and spans.unit is Period.YEAR and month and month != date:
        spans = spans_of_years(columns[date], columns[month])
    area = match_areas(columns[place], _ids_of(job, areas)) if place else None
    by = [f"{spans.unit.value} ('{date}')"] if spans else []
    by += [f"area ('{place}')"] if place else []
    job.note(f"Covariates {', '.join(values)} are joined by {' and '.join(by) or 'nothing'}.")
    return CovariateTable(values, summed, spans, area, columns[next(iter(values))].name_row)


def _first_of(names: Sequence[str], wanted: Sequence[str]) -> str:
    spelling = {name.strip().lower(): name for name in names}
    return next((spelling[name.lower()] for name in wanted if name.lower() in spelling), "")


def _numeric(columns: Mapping[str, Column], names: Sequence[str]) -> dict[str, Floats]:
    parsed = {name: columns[name].numbers_or_labels() for name in names}
    return {name: values.astype(float) for name, values in parsed.items() if values.dtype != object}


def _ids_of(job: Job, areas: InputLayer | Codes | None) -> Column:
    if isinstance(areas, Codes):
        return Column(areas.name, areas.labels.tolist())
    if areas is None or not _area_id(job):
        raise InputError("To join covariates by area, set AREAS and AREA_ID.")
    return areas.columns[_area_id(job)]
