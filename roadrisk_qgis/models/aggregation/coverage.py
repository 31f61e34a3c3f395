"""Which days the crash data cover. No file says so, and so it is judged from where they are empty.

A stretch without a crash in any area is a true zero if so few were due that chance explains it.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..dates import Days, Period, later
from ..periods import Spans

# Crashes due in an empty stretch, above which it is a gap. By chance alone, a stretch is empty
# with probability exp(-due). There are many months to try, and files most often lack whole years.
_DUE_AT_AN_END, _DUE_IN_A_YEAR, _DUE_IN_MONTHS, _DUE_IN_A_DAY = 7.0, 3.0, 12.0, 12.0
_YEAR = 365.25
_ABRUPT = 0.5
"""Of the usual rate, in the months beside those that are empty in every year."""


@dataclass(frozen=True)
class Coverage:
    """The days for which a count of zero means that there was no crash."""

    origin: np.datetime64
    covered: Bools
    """For each day from `origin`."""
    never_months: tuple[int, ...] = ()
    """Months of the year in which a seasonal kind of crash never happens."""

    @property
    def days(self) -> Days:
        """The date of each entry of `covered`."""
        return later(self.origin, np.arange(len(self.covered)))

    def gaps(self) -> list[tuple[np.datetime64, np.datetime64]]:
        """The first and last day of each stretch that is not covered."""
        return [(later(self.origin, a), later(self.origin, b - 1)) for a, b in _runs(~self.covered)]


def find_coverage(
    spans: Spans,
    weights: Floats,
    period: Period,
    start: np.datetime64 | None,
    end: np.datetime64 | None,
    complete: bool,
) -> Coverage:
    """From `start` to `end`, or as far as the data reach. `complete` data have no gaps."""
    first, stop = spans.numbers(spans.known)
    earliest, latest = np.array([first.min(), stop.max() - 1]).astype("M8[D]")
    ends = np.array([earliest, latest, *(day for day in (start, end) if day is not None)])
    years = Period.YEAR
    days = np.arange(years.starts(ends).min(), later(years.starts(ends), years.lengths(ends)).max())
    origin = days[0].astype(np.int64)
    first, stop = first - origin, stop - origin

    def spread(values: Floats) -> Floats:
        steps = np.bincount(first, values, len(days) + 1) - np.bincount(stop, values, len(days) + 1)
        return steps.cumsum()[:-1]

    listed = spread(np.ones(len(first))) > 0.5
    daily = np.where(listed, spread(weights[spans.known] / (stop - first)), 0)
    covered = np.ones(len(days), dtype=bool) if complete else ~_inner_gaps(days, daily, listed)
    within = slice(int(first.min()), int(stop.max()))
    rate = daily.sum() / covered[within].sum()

    # How far the data may reach beyond their first and last crash, the widest guess first.
    units = [years if period is Period.WHOLE else period, Period.MONTH]
    opening = [unit.starts(ends[:1])[0] for unit in units]
    closing = [later(unit.starts(ends[1:2]), unit.lengths(ends[1:2]) - 1)[0] for unit in units]
    if period in (Period.WEEK, Period.DAY):
        opening, closing = [max(opening)], [min(closing)]
    due = 0.0 if complete else rate
    if start is not None and start < earliest:
        opening.insert(0, start)
    if end is not None and end > latest:
        closing.insert(0, end)
    opens, closes = _reach(earliest, opening, due), _reach(latest, closing, due)
    covered &= (days >= opens) & (days <= closes)

    wanted = days >= (opens if start is None else start)
    wanted &= days <= (closes if end is None else end)
    months = days.astype("M8[M]").astype(np.int64) % 12
    never = np.bincount(months, listed, 12) == 0
    never &= rate * np.bincount(months, covered & wanted, 12) > _DUE_IN_MONTHS
    if not complete and _cut_off(never, months, daily, covered):
        covered &= ~never[months]
        never[:] = False
    return Coverage(
        days[wanted.argmax()], covered[wanted], tuple((np.flatnonzero(never) + 1).tolist())
    )


def _cut_off(never: Bools, months: Ints, daily: Floats, covered: Bools) -> bool:
    """Whether crashes stop at once at the empty months, as a filter makes them. Seasons fade."""
    sums, days = (
        np.bincount(months, np.where(covered, daily, 0), 12),
        np.bincount(months, covered, 12),
    )
    beside = (np.roll(never, 1) | np.roll(never, -1)) & ~never & (days > 0)
    if not beside.any():
        return False
    usual = sums.sum() / days[~never].sum()
    return bool((sums[beside] > _ABRUPT * usual * days[beside]).all())


def _reach(crash: np.datetime64, guesses: list[np.datetime64], rate: float) -> np.datetime64:
    for guess in guesses:
        if rate * abs((guess - crash).astype(np.int64)) < _DUE_AT_AN_END:
            return guess
    return crash


def _inner_gaps(days: Days, daily: Floats, listed: Bools) -> Bools:
    """Empty years, then empty months, and in busy data empty days."""
    gaps = np.zeros(len(days), dtype=bool)
    inner = np.maximum.accumulate(listed) & np.maximum.accumulate(listed[::-1])[::-1]
    year, month = _numbered(days, "M8[Y]"), _numbered(days, "M8[M]")
    years_listed = np.bincount(year, listed) > 0
    if np.bincount(year, daily)[years_listed].mean() >= _DUE_IN_A_YEAR:
        gaps |= inner & ~years_listed[year]

    totals = np.concatenate([[0], daily.cumsum()])
    unusable = np.concatenate([[0], (gaps | ~inner).cumsum()])
    rate = daily.sum() / (inner & ~gaps).sum()
    shifts = (_YEAR * np.arange(-10, 11)).round().astype(np.int64)
    shifts = shifts[shifts != 0]
    for a, b in _runs(inner & ~gaps & (np.bincount(month, listed) == 0)[month]):
        # The same season of other years, less its edges, which leap days move.
        moves = shifts[(a + shifts >= 0) & (b + shifts <= len(days))]
        moves = moves[unusable[b + moves] == unusable[a + moves]]
        others = totals[b - 1 + moves] - totals[a + 1 + moves]
        due = np.quantile(others, 0.25) if len(moves) else rate * (b - a)
        gaps[a:b] = due >= _DUE_IN_MONTHS

    if np.quantile(daily[inner & ~gaps], 0.1) >= _DUE_IN_A_DAY:
        gaps |= inner & ~listed
    return gaps


def _numbered(days: Days, unit: str) -> Ints:
    numbers = days.astype(unit).astype(np.int64)
    return numbers - numbers[0]


def _runs(flags: Bools) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(pairwise(edges))[::2]
