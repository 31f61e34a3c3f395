"""The rows' estimates taken together: how many are clearly high, and their course in time."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..wording import VERY_LIKELY
from .observations import RateRows
from .posterior import Expected


@dataclass(frozen=True)
class RateVerdicts:
    """How many rows are very likely above the overall rate, very likely below it, or neither."""

    above: int
    below: int
    unclear: int
    false_alarms: float
    """How many of those above are expected not to be: the sum of their 1 - p."""

    @classmethod
    def of(cls, p_above: Floats) -> "RateVerdicts":
        """From each counted row's probability of being above the overall rate."""
        high, below = p_above[p_above > VERY_LIKELY], int((p_above < 1 - VERY_LIKELY).sum())
        return cls(len(high), below, len(p_above) - len(high) - below, float((1 - high).sum()))


@dataclass(frozen=True)
class RateSeries:
    """The rate of all areas together in each period, per unit of exposure."""

    times: Floats
    observed: Floats
    expected: Floats
    interval: tuple[Floats, Floats] | None
    """Only if each period is one row, since intervals cannot be added."""

    @classmethod
    def of(cls, rows: RateRows, expected: Expected) -> "RateSeries | None":
        """Each period's counts over its exposure; None without two periods."""
        if rows.time is None or not np.ptp(rows.time):
            return None
        times, period = np.unique(rows.time, return_inverse=True)
        counted = np.isfinite(rows.counts)
        # A period with counts is made of those rows; its other rows are scenarios.
        taken = counted | (np.bincount(period, counted)[period] == 0)
        exposure = np.bincount(period[taken], rows.exposure[taken])

        def pooled(counts: Floats) -> Floats:
            return np.bincount(period[taken], counts[taken]) / exposure

        single = taken.sum() == len(times)
        interval = (pooled(expected.low), pooled(expected.high)) if single else None
        return cls(times, pooled(rows.counts), pooled(expected.mean), interval)
