"""Whether groups of crashes turned out more severe than the model expected, beyond chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr

from ..arrays import Bools, Floats, Ints
from ..progress import Progress
from .quality import Z_95, ratio

LEAST_EXPECTED = 3.0
FALSE_DISCOVERIES = 0.05
Groups = NDArray[np.uint8]
_OUTLYING, _PRIOR_CASES = 3.0, 3.0


class DistrictVerdict(IntEnum):
    """How a group's severe crashes compare with the number that the model expects."""

    TOO_FEW = 0
    MILDER = 1
    AS_EXPECTED = 2
    WORSE = 3


VERDICTS = ("too few crashes", "less severe", "as expected", "more severe")
"""The words for each `DistrictVerdict`."""


@dataclass(frozen=True)
class Tally:
    """Per group: crashes, severe ones, and the mean and variance of that number under the model."""

    crashes: Floats
    severe: Floats
    expected: Floats
    variance: Floats

    @classmethod
    def of(cls, group: Ints | Groups, shape: tuple[int, ...], severe: Floats, p: Floats) -> "Tally":
        """Sums of 1, `severe`, p and p (1 - p) over the crashes of each group."""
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
        # Wald's variance is too small for a rise from few cases. Taken at two thirds of the way,
        # it agrees with the likelihood ratio test.
        shares = expit([seen, due + (seen - due) * 2 / 3])
        spread = (shares * (1 - shares)).min(axis=0)
        variance = ratio(np.ones_like(size), evenness * size * spread)
        return Departure(ratio(seen - due, evenness), variance)


@dataclass(frozen=True)
class Departure:
    """A log odds ratio with its variance. Those that are subtracted count as independent."""

    log_odds: Floats
    variance: Floats

    def __sub__(self, other: "Departure") -> "Departure":
        return Departure(self.log_odds - other.log_odds, self.variance + other.variance)

    @property
    def z(self) -> Floats:
        """The log odds ratio over its standard error."""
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
        weight = np.where(ordinary | ((known & ordinary).sum(axis=0) < 2), weight, 0.0)
        others = weight.sum(axis=0) - weight
        others[others < 1e-9] = np.nan
        centre = ((weight * values).sum(axis=0) - weight * values) / others
        return self - Departure(centre, 1 / others)


def expectation(
    p: Floats, severe: Floats, groups: Sequence[Groups], reference: Bools, progress: Progress
) -> Floats:
    """`p` with its log-odds shifted, overall and by factor value, to fit the `reference` crashes.

    Else a model that overrates bicycles would make a district with many of them look mild.
    """
    odds = logit(np.clip(p, 1e-9, 1 - 1e-9))
    overall = [np.zeros(len(p), dtype=np.uint8)] * 3
    for group in (*overall, *groups, *groups, *overall):
        progress.check_cancel()
        shape = (int(group.max(initial=0)) + 1,)
        tally = Tally.of(group[reference], shape, severe[reference], expit(odds[reference]))
        # A rare value is left nearly as the model has it.
        prior = 0.5 if shape == (1,) else _PRIOR_CASES
        size = tally.crashes + 2 * prior
        seen, due = (logit((count + prior) / size) for count in (tally.severe, tally.expected))
        odds += (seen - due)[group]
    return np.asarray(expit(odds))


def discoveries(z: Floats) -> Bools:
    """Benjamini and Hochberg's choice among all the finite two-sided tests."""
    from scipy.stats import false_discovery_control  # Too slow an import for the explorer.

    p = 2 * ndtr(-np.abs(z).round(6))
    # Both values of a yes-or-no factor are one test, as are fields that split the crashes alike.
    tests = np.unique(p[np.isfinite(p)])
    return np.isin(p, tests[false_discovery_control(tests) <= FALSE_DISCOVERIES])


def verdicts(z: Floats, found: Bools) -> Ints:
    """The `DistrictVerdict` of each test: by the sign of z where `found`, and too few where NaN."""
    clear = np.where(z > 0, DistrictVerdict.WORSE, DistrictVerdict.MILDER)
    return np.where(
        np.isnan(z), DistrictVerdict.TOO_FEW, np.where(found, clear, DistrictVerdict.AS_EXPECTED)
    )
