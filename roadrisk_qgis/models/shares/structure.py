"""The three models of shares, and their priors. Row i has J log-ratios against the reference.

    mu[i] = x[i] beta + area[a(i)] + time[t(i)]

- Counts: multinomial, with the log-ratios mu[i] + row[i]. At each level (row, area, time) every
  class has an effect of its own, so the log-ratios have the covariance diag(s_j^2) + s_0^2, and the
  choice of the reference class changes nothing. The time effect is autoregressive. Victims come
  several to a crash, so the counts are divided by their dispersion (a quasi-likelihood).
- Independent: the observed log-ratios are x[i] beta + error, with the covariance diag(s_j^2).
- Shared: the same, plus one effect per row that all its ratios share, with the variance s_0^2.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..arrays import Floats, Ints

LOG_SD_PRIOR = -2.0, 1.0
"""Normal. It puts 95% on standard deviations of 0.02 to 1."""
PERSISTENCE_PRIOR = 1.0, 1.5
"""Normal, on the logit of the correlation between neighbouring time steps."""
_INTERCEPT_SD, _SLOPE_SD = 5.0, 1.5
ZERO_COUNT = 0.5


class ShareModel(Enum):
    """The three models, by the names that a reader sees."""

    COUNTS = "Counts"
    INDEPENDENT = "Independent log-ratios"
    SHARED = "Log-ratios with a shared effect"


@dataclass(frozen=True)
class ShareRows:
    """Each row's counts, covariates, area and time step."""

    counts: Floats
    """Classes by rows, the reference class first."""
    matrix: Floats
    """Rows by standardised columns."""
    area: Ints
    step: Ints
    key: Ints
    """A number that only rows with the same content have in common. It picks their random draws."""

    def __len__(self) -> int:
        return len(self.area)

    def take(self, rows: Ints | slice) -> "ShareRows":
        """These rows alone."""
        numbers = self.area[rows], self.step[rows], self.key[rows]
        return ShareRows(self.counts[:, rows], self.matrix[rows], *numbers)

    def log_ratios(self) -> Floats:
        """ln(count / reference count), with half a victim in place of none."""
        logs = np.log(np.where(self.counts > 0, self.counts, ZERO_COUNT))
        return np.asarray(logs[1:] - logs[0])


@dataclass(frozen=True)
class Structure:
    """The hyperparameters are each level's log standard deviations, and last the persistence."""

    model: ShareModel
    ratios: int
    to_user_units: Floats
    areas: int
    """0 for no area effect."""
    times: Floats
    """When each time step is, in typical steps. Empty for no time effect."""
    dispersion: float = 1.0
    """How many times more the counts vary than a multinomial's."""

    @property
    def levels(self) -> list[str]:
        """Those that have effects, in the order of the hyperparameters."""
        present = {"row": True, "area": self.areas > 0, "time": len(self.times) > 0}
        return [level for level, has_effects in present.items() if has_effects]

    @property
    def sds_per_level(self) -> int:
        """With two classes, the count model's two effects are one."""
        shared = self.model is ShareModel.SHARED or (
            self.model is ShareModel.COUNTS and self.ratios > 1
        )
        return self.ratios + 1 if shared else self.ratios

    def coefficient_precisions(self) -> tuple[Floats, Floats]:
        """The prior precision of beta is the Kronecker product of these, by column and by ratio."""
        if self.model is not ShareModel.COUNTS:  # N(0, 1) on each coefficient in the user's units.
            return self.to_user_units.T @ self.to_user_units, np.eye(self.ratios)
        sds = np.array([_INTERCEPT_SD] + [_SLOPE_SD] * (len(self.to_user_units) - 1))
        return np.diag(sds**-2), 2 * (np.eye(self.ratios) - 1 / (self.ratios + 1))

    def variances(self, hyper: Floats, level: str) -> Floats:
        """A level's s_j^2 for each ratio, then the shared s_0^2 if there is one."""
        first = self.levels.index(level) * self.sds_per_level
        return np.exp(2 * hyper[first : first + self.sds_per_level])

    def covariance(self, hyper: Floats, level: str) -> Floats:
        """diag(s_j^2) + s_0^2: that of a level's effects on the log-ratios."""
        variances = self.variances(hyper, level)
        return np.asarray(np.diag(variances[: self.ratios]) + variances[self.ratios :].sum())

    def own_effect_covariance(self, hyper: Floats) -> Floats:
        """The part of a row's departure from mu that belongs to its shares, and is not error."""
        if self.model is ShareModel.COUNTS:
            return self.covariance(hyper, "row")
        return np.full((self.ratios,) * 2, self.variances(hyper, "row")[self.ratios :].sum())

    def time_correlation(self, hyper: Floats) -> tuple[Floats, Floats]:
        """The correlation of the time steps, and its derivative by the persistence."""
        apart, kept = np.abs(self.times[:, None] - self.times), 1 / (1 + np.exp(-hyper[-1]))
        correlation = np.exp(apart * np.log(kept))
        return correlation, correlation * apart * (1 - kept)

    def time_precision(self, hyper: Floats) -> tuple[Floats, float]:
        """The correlation's tridiagonal inverse, and the correlation's log determinant."""
        kept = (1 + np.exp(-hyper[-1])) ** -np.diff(self.times)
        fresh = 1 - kept**2
        precision = np.diag(np.append(1, 1 / fresh) + np.append(kept**2 / fresh, 0))
        beside = np.diag(kept / fresh, 1)
        return precision - beside - beside.T, float(np.log(fresh).sum())

    def start(self) -> Floats:
        """The hyperparameters at the count model's prior means."""
        log_sds = [LOG_SD_PRIOR[0]] * (len(self.levels) * self.sds_per_level)
        return np.array([*log_sds, PERSISTENCE_PRIOR[0]] if "time" in self.levels else log_sds)

    def log_prior(self, hyper: Floats) -> tuple[float, Floats]:
        """The hyperparameters' log density, without its constant, and its gradient."""
        if self.model is not ShareModel.COUNTS:  # Gamma(1, 1) on each precision.
            precisions = np.exp(-2 * hyper)
            return float((-2 * hyper - precisions).sum()), 2 * precisions - 2
        sds = np.full(len(hyper), LOG_SD_PRIOR[1])
        sds[len(self.levels) * self.sds_per_level :] = PERSISTENCE_PRIOR[1]
        standard = (hyper - self.start()) / sds
        return float(-standard @ standard / 2), -standard / sds
