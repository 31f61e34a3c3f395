"""Crashes, their classes and their victims, summed for each area and period."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas

from ..arrays import Bools, Floats, Ints, Labels
from ..dates import Days, Period, years_and_months
from ..design import usable_rows
from ..errors import InputError
from ..limits import MAX_AREA_PERIODS, MAX_COVARIATE_CLASSES
from ..periods import Spans
from ..progress import SILENT, Progress
from ..wording import listed
from ..years import years_covered
from .coverage import Coverage, find_coverage

_NAMED = 6
UNKNOWN_CLASS = "unknown"
_SEVERITIES = ["none", "slight", "serious", "fatal"]


@dataclass(frozen=True)
class CrashesToCount:
    """Each crash's area, time, class and amounts, such as its victims."""

    area: Ints
    """-1 for none."""
    area_count: int
    no_area: dict[str, Bools]
    """The crashes that have no area, by reason."""
    spans: Spans | None = None
    counts: Floats | None = None
    """Where a row stands for several crashes."""
    classes: Labels | None = None
    amounts: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Timing:
    """The periods to count by, and the first and last day to count."""

    period: Period = Period.WHOLE
    start: np.datetime64 | None = None
    end: np.datetime64 | None = None
    complete: bool = False
    """The user vouches that the data have no gaps."""
    whole_only: bool = False
    """A period that is only partly covered gets no counts."""


@dataclass(frozen=True)
class Calendar:
    """The periods that are counted: each one's label, first day and length in days."""

    labels: Labels
    starts: Days
    lengths: Ints
    coverage: Coverage
    period_of_day: Ints
    """For each day of `coverage`."""

    @property
    def days(self) -> Floats:
        """How many of each period's days the data cover."""
        return np.bincount(self.period_of_day, self.coverage.covered).astype(float)

    @property
    def partial(self) -> Bools:
        """The periods of which the data cover some days, but not all."""
        return (self.days > 0) & (self.days < self.lengths)


@dataclass(frozen=True)
class Totals:
    """Arrays of areas by periods, with NaN where the data do not tell."""

    calendar: Calendar | None
    crashes: Floats
    classes: dict[str, Floats]
    sums: dict[str, Floats]
    counted: Bools
    reasons: Labels
    """Why each crash that was not counted was not."""
    left_out: dict[str, int]
    lost: tuple[dict[str, int], int]
    """Of the crashes not dated outside the time asked for: `left_out`, and their number."""
    lost_by_class: dict[str, tuple[dict[str, int], int]]
    warnings: list[str]


def aggregate(crashes: CrashesToCount, timing: Timing, progress: Progress = SILENT) -> Totals:
    """Sum the crashes, each class and each amount by area and period.

    A period that the data do not cover is NaN, and one that they cover without a crash is 0.
    """
    size, spans, gaps = len(crashes.area), crashes.spans, dict(crashes.no_area)
    weights = np.ones(size) if crashes.counts is None else crashes.counts
    calendar, period, wanted = None, np.zeros(size, dtype=np.int64), np.ones(size, dtype=bool)
    if spans is not None:
        calendar = _calendar(spans, np.nan_to_num(weights), timing)
        period = _periods(spans, calendar, timing.period)
        gaps |= {"no date": ~spans.known, "a date outside START to END": period < 0}
        wanted = ~spans.known | (period >= 0)
    elif timing.period is not Period.WHOLE or timing.start or timing.end:
        raise InputError("To count by period, or from START to END, set DATE or YEAR.")
    shape = crashes.area_count, len(calendar.starts) if calendar else 1
    _require_room(shape, calendar)

    counted, left_out = usable_rows([gaps], size)
    if not counted.any():
        reasons = "; ".join(f"{count:,} have {reason}" for reason, count in left_out.items())
        raise InputError(f"No crash could be counted: {reasons}.")
    cell = (crashes.area * shape[1] + period)[counted]
    blank = np.zeros(shape[1], dtype=bool)
    if calendar:
        blank = (calendar.days == 0) | (calendar.partial & timing.whole_only)

    def total(values: Floats | Bools) -> Floats:
        progress(0.5)
        sums = np.bincount(cell, values[counted], shape[0] * shape[1]).reshape(shape)
        return np.where(blank, np.nan, sums)

    def known_total(values: Floats) -> Floats:
        unknown = (total(np.isnan(values)) > 0) & (total(np.isfinite(values)) == 0)
        return np.where(unknown, np.nan, total(np.nan_to_num(values)))

    numbers = total(weights)
    members = {} if crashes.classes is None else _class_members(crashes.classes, counted)
    why = np.full(size - int(counted.sum()), None, dtype=object)
    for reason, rows in reversed(gaps.items()):
        why[rows[~counted]] = reason

    def lost(among: Bools) -> tuple[dict[str, int], int]:
        reasons = why[among[~counted]]
        return {r: n for r in left_out if (n := int((reasons == r).sum()))}, int(among.sum())

    return Totals(
        calendar=calendar,
        crashes=numbers,
        classes={name: total(np.where(rows, weights, 0)) for name, rows in members.items()},
        sums={name: known_total(values) for name, values in crashes.amounts.items()},
        counted=counted,
        reasons=why,
        left_out=left_out,
        lost=lost(wanted),
        lost_by_class={name: lost(wanted & rows) for name, rows in members.items()},
        warnings=_warnings(crashes, counted, calendar, timing),
    )


def years_of(spans: Spans, counted: Bools) -> tuple[tuple[int, ...], float | None]:
    """The calendar years of the counted crashes, and how many years' worth they are, if certain."""
    years, months = years_and_months(spans.first)
    return years_covered(years, None if spans.unit is Period.YEAR else months, counted)


def _calendar(spans: Spans, weights: Floats, timing: Timing) -> Calendar:
    start, end, period = timing.start, timing.end, timing.period
    if not spans.known.any():
        raise InputError("No crash has a date.")
    if start is not None and end is not None and start > end:
        raise InputError(f"START, {start}, is after END, {end}.")
    coverage = find_coverage(spans, weights, period, start, end, timing.complete)
    if not coverage.covered.any():
        dates = spans.first[spans.known]
        raise InputError(
            f"No crash lies within START to END. The dates run from {dates.min()} to {dates.max()}."
        )
    days = coverage.days
    starts, first, of_day = np.unique(period.starts(days), return_index=True, return_inverse=True)
    labels, lengths = period.labels(days)[first], period.lengths(days)[first]
    return Calendar(labels, starts, lengths, coverage, of_day)


def _periods(spans: Spans, calendar: Calendar, period: Period) -> Ints:
    """Each crash's period, or -1. A month's crashes cannot be shared out among its weeks."""
    first, stop = spans.numbers(spans.known)
    table = np.concatenate([[-1], calendar.period_of_day, [-2]])
    offset = calendar.coverage.origin.astype(np.int64) - 1
    opens, closes = (table[(day - offset).clip(0, len(table) - 1)] for day in (first, stop - 1))
    if (opens != closes).any():
        cuts = (np.minimum(opens, closes) < 0)[opens != closes].all()
        limit = "START or END cannot lie inside one" if cuts else f"not by {period.value}"
        more = " Set MONTH or DATE as well." if spans.unit is Period.YEAR else ""
        raise InputError(f"The crashes are dated only by {spans.unit.value}: {limit}.{more}")
    periods = np.full(len(spans.first), -1)
    periods[spans.known] = np.maximum(opens, -1)
    return periods


def _require_room(shape: tuple[int, int], calendar: Calendar | None) -> None:
    if calendar and shape[0] * shape[1] > MAX_AREA_PERIODS:
        raise InputError(
            f"{shape[0]:,} areas by {shape[1]:,} periods, from {calendar.labels[0]} to "
            f"{calendar.labels[-1]}, is more than the limit of {MAX_AREA_PERIODS:,} rows. Choose "
            "a longer PERIOD, or set START and END."
        )


def _class_members(labels: Labels, counted: Bools) -> dict[str, Bools]:
    """Severities from mild to fatal, and other classes by name. Letter case does not matter."""
    codes, found = pandas.factorize(labels)  # None has the code -1, and so the last key.
    key_of = np.array([*(label.lower() for label in found), UNKNOWN_CLASS], dtype=object)
    keys = set(key_of[pandas.unique(codes[counted])])
    if len(keys) > MAX_COVARIATE_CLASSES:
        raise InputError(
            f"CLASS has {len(keys):,} different values, and the limit is "
            f"{MAX_COVARIATE_CLASSES}. Choose a field such as severity."
        )
    order = [key for key in _SEVERITIES if key in keys] + sorted(keys - set(_SEVERITIES))
    return {key: (key_of == key)[codes] for key in order}


def _warnings(
    crashes: CrashesToCount, counted: Bools, calendar: Calendar | None, timing: Timing
) -> list[str]:
    lines = []
    if calendar and (gaps := calendar.coverage.gaps()):
        stretches = listed([f"{first} to {last}" for first, last in gaps], _NAMED)
        lines.append(
            f"The data seem not to cover {stretches}: no area has a crash then. Periods within "
            "that are NULL and not 0. If there really was no crash, set COMPLETE."
        )
    if calendar and calendar.partial.any():
        parts = zip(calendar.labels, calendar.days, calendar.lengths, calendar.partial, strict=True)
        named = [f"{label} ({days:.0f} of {full} days)" for label, days, full, cut in parts if cut]
        advice = "Give days as the duration in a model, or set WHOLE_PERIODS."
        lines.append(
            f"Partial periods: {listed(named, _NAMED)}. "
            f"{'Their counts are NULL.' if timing.whole_only else advice}"
        )
    if calendar and (months := calendar.coverage.never_months):
        lines.append(
            f"No year has a crash in month {', '.join(map(str, months))}. Crashes grow rare "
            "towards then, as a seasonal kind does, so that counts as 0."
        )
    for name, values in crashes.amounts.items():
        if unknown := int(np.isnan(values[counted]).sum()):
            lines.append(f"{name} is empty in {unknown:,} crashes, so its sums may be too low.")
    empty = crashes.area_count - np.count_nonzero(np.bincount(crashes.area[counted]))
    if empty and counted.sum() > 20 * crashes.area_count:
        lines.append(
            f"{empty:,} of {crashes.area_count:,} areas have no crash at all, and count as 0. If "
            "the data do not reach them, filter them out."
        )
    return lines
