"""Whether groups of crashes turned out more severe than the model expected, beyond chance."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import expit, logit, ndtr

from ..arrays import Bools, Floats, Ints
from .quality import Z_95, ratio

LEAST_EXPECTED = 3.0
FALSE_DISCOVERIES = 0.05
_OUTLYING = 3.0


class Verdict(IntEnum):
    TOO_FEW = 0
    MILDER = 1
    AS_EXPECTED = 2
    WORSE = 3


VERDICTS = ("too few crashes", "less severe", "as expected", "more severe")
"""The words for each `Verdict`."""


@dataclass(frozen=True)
class Tally:
    """Per group: crashes, severe ones, and the mean and variance of that number under the model."""

    crashes: Floats
    severe: Floats
    expected: Floats
    variance: Floats

    @classmethod
    def of(cls, group: Ints, shape: tuple[int, ...], severe: Floats, p: Floats) -> "Tally":
        weights = np.ones(len(p)), severe, p, p * (1 - p)
        size = int(np.prod(shape))
        return cls(*(np.bincount(group, w, size).reshape(shape).astype(float) for w in weights))

    def rest(self) -> "Tally":
        """For each group, the other groups of its row together."""
        return Tally(*(sums.sum(axis=1, keepdims=True) - sums for sums in vars(self).values()))

    def departure(self) -> "Departure":
        """The log odds ratio of the observed to the expected; NaN if too few were expected."""
        enough = np.minimum(self.expected, self.crashes - self.expected) >= LEAST_EXPECTED
        size = np.where(enough, self.crashes + 1, np.nan)
        seen, due = (logit((count + 0.5) / size) for count in (self.severe, self.expected))
        # Unequal probabilities make the count vary less than a binomial one.
        evenness = ratio(self.variance * size, self.expected * (self.crashes - self.expected))
        # At two thirds of the way, Wald's test agrees with the likelihood ratio test.
        between = expit(due + (seen - due) * 2 / 3)
        variance = ratio(np.ones_like(size), evenness * size * between * (1 - between))
        return Departure(ratio(seen - due, evenness), variance)


@dataclass(frozen=True)
class Departure:
    log_odds: Floats
    variance: Floats

    def __sub__(self, other: "Departure") -> "Departure":
        return Departure(self.log_odds - other.log_odds, self.variance + other.variance)

    @property
    def z(self) -> Floats:
        return np.asarray(self.log_odds / np.sqrt(self.variance))

    def odds_ratios(self) -> tuple[Floats, Floats, Floats]:
        """The estimate, and the ends of its 95% interval."""
        reach = Z_95 * np.sqrt(self.variance)
        estimate, low, high = (
            np.exp(np.minimum(self.log_odds + r, 700)) for r in (0, -reach, reach)
        )
        return estimate, low, high

    def against_other_rows(self) -> "Departure":
        """Less the weighted mean of the column's other rows, outliers apart.

        One district with a strong effect of its own pulls the model, and would otherwise make
        all the others look mild.
        """
        known = np.isfinite(self.log_odds)
        values = np.where(known, self.log_odds, 0.0)
        weight = np.where(known, 1 / self.variance, 0.0)
        median = np.ma.median(np.ma.array(values, mask=~known), axis=0).filled(0.0)
        ordinary = np.abs(values - median) * np.sqrt(weight) <= _OUTLYING
        weight = weight * (ordinary | ((known & ordinary).sum(axis=0) < 2))
        others = weight.sum(axis=0) - weight
        others[others < 1e-9] = np.nan
        centre = ((weight * values).sum(axis=0) - weight * values) / others
        return self - Departure(centre, 1 / others)


def levelled(p: Floats, severe: Floats) -> Floats:
    """`p` with one shift of its log-odds, so that it adds up to the severe crashes."""
    from scipy.optimize import brentq

    odds = logit(np.clip(p, 1e-9, 1 - 1e-9))
    total = np.clip(severe.sum(), 0.25, len(p) - 0.25)
    return np.asarray(expit(odds + brentq(lambda by: expit(odds + by).sum() - total, -60, 60)))


def discoveries(z: Floats) -> Bools:
    """Benjamini and Hochberg's choice among all the finite two-sided tests."""
    # Both values of a yes-or-no factor are one test, as are fields that split the crashes alike.
    p = 2 * ndtr(-np.abs(z).round(6))
    ordered = np.unique(p[np.isfinite(p)])
    passed = ordered[ordered * len(ordered) <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1)]
    return np.asarray(p <= passed.max(initial=-1.0))


def verdicts(z: Floats, found: Bools) -> Ints:
    clear = np.where(z > 0, Verdict.WORSE, Verdict.MILDER)
    return np.where(np.isnan(z), Verdict.TOO_FEW, np.where(found, clear, Verdict.AS_EXPECTED))
