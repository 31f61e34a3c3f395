"""The years that some crashes cover."""

import numpy as np

from .arrays import Bools, Floats

_SURELY_MISSING = 7.0
"""A stretch in which this many crashes were expected has none by chance once in 1,100 times."""


def years_covered(
    years: Floats, months: Floats | None, counted: Bools
) -> tuple[tuple[int, ...], float | None]:
    """The calendar years of the counted crashes, and how many years' worth they are.

    A season that is counted every year, such as winter, makes each a whole year. A first or last
    year that lacks months which the others have is part of one. The worth is None where the
    crashes leave it open: too few to show a missing year, or a year far thinner than the rest.
    """
    dated = counted & np.isfinite(years)
    found, counts = np.unique(years[dated].astype(int), return_counts=True)
    listed = tuple(found.tolist())
    if dated.sum() < 0.9 * counted.sum() or not len(found) or counts.mean() < _SURELY_MISSING:
        return listed, None
    if months is None or np.isfinite(months[dated]).mean() < 0.9:
        return listed, float(len(found)) if counts.min() >= 0.6 * np.median(counts) else None

    dated &= np.isfinite(months)
    table = np.zeros((len(found), 12))
    np.add.at(table, (np.searchsorted(found, years[dated]), months[dated].astype(int) - 1), 1)
    in_season = table.any(axis=0)
    had = (table[:, in_season] > 0).ravel()
    per_month = table.sum() / len(had)
    before, after = int(had.argmax()), int(had[::-1].argmax())
    lacking = sum(gap for gap in (before, after) if gap * per_month >= _SURELY_MISSING)
    if len(found) == 1 and (12 - in_season.sum()) * per_month >= _SURELY_MISSING:
        return listed, None  # One year's season, or part of a year.
    return listed, round(float((len(had) - lacking) / in_season.sum()), 2)
