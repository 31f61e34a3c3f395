"""Leave-one-out predictions and the measures of their quality."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..arrays import Bools, Floats, Ints, scatter

_WEAK_GAIN = 0.01
_FEWEST_IN_A_GROUP = 15


class Signal(Enum):
    """The strength of a spatial pattern."""

    NONE = auto()
    WEAK = auto()
    CLEAR = auto()

    @classmethod
    def of(cls, has_field: bool, gain: float) -> "Signal":
        """None without evidence of a field, and weak if kriging cuts the RMSE by under 1%."""
        if not has_field:
            return cls.NONE
        return cls.WEAK if gain < _WEAK_GAIN else cls.CLEAR


@dataclass(frozen=True)
class Measures:
    """The paper's five measures, standardised by the standard error, and two more."""

    mse: float
    mean_standardised_error: float
    rmse: float
    ase: float
    rmsse: float
    log_score: float
    coverage_95: float


@dataclass(frozen=True)
class LeaveOneOut:
    """Each observation predicted from the others; NaN where the others say nothing of it."""

    observed: Floats
    predicted: Floats
    standard_error: Floats
    """Of the observation, its own noise included."""

    @property
    def standardised_errors(self) -> Floats:
        """z = (predicted - observed) / standard error."""
        return (self.predicted - self.observed) / self.standard_error

    @property
    def log_densities(self) -> Floats:
        """Each observation's normal log density: -(ln(2 pi se^2) + z^2) / 2."""
        spread = np.log(2 * np.pi * self.standard_error**2)
        return np.asarray(-0.5 * (spread + self.standardised_errors**2))

    @property
    def honest_errors(self) -> bool:
        """Whether RMSSE is within 0.1 of 1, plus twice its own standard error of 1 / sqrt(2 n)."""
        return bool(abs(self.measures().rmsse - 1) <= 0.1 + 2 / np.sqrt(2 * len(self.observed)))

    def of_rows(self, rows: Ints | Bools) -> "LeaveOneOut":
        """Only these observations."""
        return LeaveOneOut(self.observed[rows], self.predicted[rows], self.standard_error[rows])

    def known(self) -> "LeaveOneOut":
        """Only the observations that have a prediction."""
        return self.of_rows(~np.isnan(self.predicted))

    def group_means(self) -> tuple[Floats, Floats]:
        """The mean prediction and observation in up to ten equal groups, by rising prediction."""
        known = self.known()
        count = int(np.clip(len(known.observed) // _FEWEST_IN_A_GROUP, 1, 10))
        groups = np.array_split(np.argsort(known.predicted), count)
        predicted = np.array([known.predicted[group].mean() for group in groups])
        return predicted, np.array([known.observed[group].mean() for group in groups])

    def scattered(self, rows: Ints, size: int) -> "LeaveOneOut":
        """At the positions `rows` among `size` observations, with NaN at the others."""
        return LeaveOneOut(*(scatter(column, rows, size) for column in vars(self).values()))

    def measures(self) -> Measures:
        """MSE = mean e^2, ASE = sqrt(mean se^2), RMSSE = sqrt(mean z^2), and the rest."""
        known = ~np.isnan(self.predicted)
        standardised = self.standardised_errors[known]
        mse = float(np.mean((self.predicted - self.observed)[known] ** 2))
        return Measures(
            mse=mse,
            mean_standardised_error=float(standardised.mean()),
            rmse=mse**0.5,
            ase=float(np.sqrt(np.mean(self.standard_error[known] ** 2))),
            rmsse=float(np.sqrt(np.mean(standardised**2))),
            log_score=float(self.log_densities[known].mean()),
            coverage_95=float(np.mean(np.abs(standardised) < 1.96)),
        )


@dataclass(frozen=True)
class Lead:
    """How far one model's log score is above another's, paired by observation."""

    log_score: float
    standard_error: float

    @classmethod
    def of(cls, one: LeaveOneOut, other: LeaveOneOut) -> "Lead":
        """The mean difference in log density, and its standard error sd / sqrt(n)."""
        differences = one.log_densities - other.log_densities
        differences = differences[~np.isnan(differences)]
        error = differences.std(ddof=1) / np.sqrt(len(differences))
        return cls(float(differences.mean()), float(error))

    @property
    def beyond_noise(self) -> bool:
        """Whether the lead is over two standard errors from zero."""
        return abs(self.log_score) > 2 * self.standard_error


def rmse_gain(kriging: LeaveOneOut, baseline: LeaveOneOut) -> float:
    """The part of the baseline's leave-one-out error that kriging removes."""
    return 1 - kriging.measures().rmse / baseline.measures().rmse
