"""A table of daily, weekly, monthly, yearly or fixed values, brought to the counts' periods."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, expand
from ..errors import InputError
from ..periods import Spans
from ..progress import SILENT, Progress
from .counting import Calendar

LEAST_KNOWN = 0.7
"""A mean needs values for this share of a period's days. A sum needs them all."""


@dataclass(frozen=True)
class CovariateTable:
    """Rows of values that each hold for a stretch of time, for an area, or for both."""

    values: Mapping[str, Floats]
    summed: Sequence[str]
    spans: Spans | None
    area: Ints | None
    """-1 for a row of no area; None if each row holds for all areas."""
    name_row: Callable[[int], str]


def per_period(
    table: CovariateTable,
    calendar: Calendar | None,
    shape: tuple[int, int],
    progress: Progress = SILENT,
) -> dict[str, Floats]:
    """Arrays of areas by periods: means weighted by days, or sums shared out by days.

    Only the days that the crash data cover count, so that both describe the same time. A period
    with no crash data takes all its days, and can then be predicted from its covariates.
    """
    size = len(next(iter(table.values.values())))
    area = np.zeros(size, dtype=np.int64) if table.area is None else table.area
    own_shape = (1, shape[1]) if table.area is None else shape
    usable = (area >= 0) & np.isfinite(list(table.values.values())).any(axis=0)
    if table.spans is not None:
        usable &= table.spans.known
    usable[_repeats(table, np.flatnonzero(usable), area)] = False
    rows = np.flatnonzero(usable)

    if table.spans is None:
        source, period = expand(np.full(len(rows), shape[1]))
        days, lengths, needed = np.ones(len(source)), np.ones(len(rows)), np.ones(shape[1])
    elif calendar is None:
        raise InputError("COVARIATE_TABLE has dates, so the crashes need DATE or YEAR too.")
    else:
        first, stop = table.spans.numbers(usable)
        source, period, days, needed = _overlaps(first, stop, calendar)
        lengths = (stop - first).astype(float)
    if not days.any():
        raise InputError("No row of COVARIATE_TABLE has values for the crashes' areas and dates.")
    cell = area[rows][source] * shape[1] + period

    def total(values: Floats) -> Floats:
        sums = np.bincount(cell, values, own_shape[0] * own_shape[1])
        return sums.astype(float).reshape(own_shape)

    results = {}
    for done, (name, column) in enumerate(table.values.items()):
        progress(done / len(table.values))
        values = column[rows][source]
        known, weighted = total(np.where(np.isnan(values), 0, days)), days * np.nan_to_num(values)
        if name in table.summed:
            result = np.where(known >= needed, total(weighted / lengths[source]), np.nan)
        else:
            result = total(weighted) / np.where(known >= LEAST_KNOWN * needed, known, np.nan)
        results[name] = np.broadcast_to(result, shape)
    return results


def _overlaps(first: Ints, stop: Ints, calendar: Calendar) -> tuple[Ints, Ints, Floats, Floats]:
    """Each pair of a row and a period that meet, with their days; and each period's days."""
    of_day = calendar.period_of_day
    counts = calendar.coverage.covered | (calendar.days == 0)[of_day]
    before = np.concatenate([[0.0], counts.cumsum()])
    edges = np.searchsorted(of_day, np.arange(len(calendar.starts) + 1))
    origin = calendar.coverage.origin.astype(np.int64)
    first, stop = ((day - origin).clip(0, len(of_day)) for day in (first, stop))
    opens, closes = of_day[np.minimum(first, len(of_day) - 1)], of_day[stop - 1]
    source, step = expand(np.where(stop > first, closes - opens + 1, 0))
    period = opens[source] + step
    days = before[np.minimum(stop[source], edges[period + 1])]
    days -= before[np.maximum(first[source], edges[period])]
    return source, period, days, np.diff(before[edges])


def _repeats(table: CovariateTable, rows: Ints, area: Ints) -> Ints:
    """The rows that say again what another says. Two that disagree stop the run."""
    time = np.zeros(len(area)) if table.spans is None else table.spans.first.astype(np.int64)
    rows = rows[np.lexsort((time[rows], area[rows]))]
    same = (np.diff(area[rows]) == 0) & (np.diff(time[rows]) == 0)
    ones, others = rows[:-1][same], rows[1:][same]
    for name, values in table.values.items():
        differ = ~np.isclose(values[ones], values[others], equal_nan=True)
        if differ.any():
            one, other = (table.name_row(int(pair[differ][0])) for pair in (ones, others))
            raise InputError(
                f"In COVARIATE_TABLE, {one} and {other} are for the same area and time, but differ "
                f"in {name}. Set COVARIATE_DATE and COVARIATE_AREA_ID to the fields that tell them "
                "apart, or remove one."
            )
    return others
