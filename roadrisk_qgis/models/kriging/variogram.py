"""Variogram models, and their least-squares fit to an empirical variogram."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..arrays import Floats
from . import local
from .empirical import EmpiricalVariogram


class VariogramModel(Enum):
    """The shape in which correlation fades with distance."""

    SPHERICAL = local.SPHERICAL
    EXPONENTIAL = local.EXPONENTIAL
    GAUSSIAN = local.GAUSSIAN

    @property
    def label(self) -> str:
        """Its name within a sentence."""
        return "Gaussian" if self is VariogramModel.GAUSSIAN else self.name.lower()

    @property
    def pykrige_range(self) -> float:
        """PyKrige's range at a practical range of 1. Its Gaussian model is exp(-(7 h / 4)^2)."""
        return 7 / 4 / 3**0.5 if self is VariogramModel.GAUSSIAN else 1.0

    def correlation(self, ranges_apart: Floats) -> Floats:
        """1 - 1.5 h + 0.5 h^3 up to h = 1; exp(-3 h); or exp(-3 h^2)."""
        squares = np.square(ranges_apart, dtype=float, order="C")
        local.correlate(self.value, squares.reshape(-1))
        return squares


@dataclass(frozen=True)
class Variogram:
    """A value is the underlying field plus noise of variance nugget + sampling / sample size."""

    model: VariogramModel
    nugget: float
    partial_sill: float
    range: float
    """The practical range in metres, where the correlation is down to 5% (spherical: to 0)."""
    sampling: float = 0.0

    @property
    def sill(self) -> float:
        """nugget + partial sill: the semivariance beyond the range."""
        return self.nugget + self.partial_sill

    def covariance(self, distances: Floats) -> Floats:
        """Of the field: partial sill * correlation(distance / range)."""
        return self.partial_sill * self.model.correlation(distances / self.range)

    def semivariance(self, distances: Floats) -> Floats:
        """nugget + partial sill - covariance, which leaves out the noise of small samples."""
        return self.sill - self.covariance(distances)

    def noise(self, inverse_sizes: Floats) -> Floats:
        """Each observation's noise variance: nugget + sampling / sample size."""
        # The floor keeps coincident points, and the Gaussian model with no nugget, solvable.
        return np.maximum(self.nugget + self.sampling * inverse_sizes, 1e-9 * self.partial_sill)


@dataclass(frozen=True)
class FixedParameters:
    """What the user has set; the rest is fitted."""

    nugget: float | None = None
    partial_sill: float | None = None
    range: float | None = None

    def given(self) -> dict[str, float]:
        """The parameters that are set, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}


def fit_least_squares(
    empirical: EmpiricalVariogram, model: VariogramModel, fixed: FixedParameters
) -> Variogram | None:
    """The classical fit, with weights pairs / distance^2. None if there are too few lags.

    Nugget and partial sill are linear given the range, so every range on a fine grid is tried.
    """
    apart = empirical.distances > 0
    lags, observed = empirical.distances[apart], empirical.semivariances[apart]
    if len(lags) < 4:
        return None
    weights = empirical.pairs[apart] / lags**2
    weights /= weights.sum()
    ranges = np.geomspace(lags[0], 10 * lags[-1], 4000) if fixed.range is None else [fixed.range]
    rise = 1 - model.correlation(lags / np.array(ranges)[:, None])
    mean_rise, mean_square = rise @ weights, rise**2 @ weights

    sill = np.full(len(ranges), fixed.partial_sill or 0.0)
    if fixed.partial_sill is None:
        together = rise @ (weights * observed) - mean_rise * (observed @ weights)
        sill = np.maximum(together, 0) / np.maximum(mean_square - mean_rise**2, 1e-12)
    nugget = np.maximum(observed @ weights - sill * mean_rise, 0)
    if fixed.nugget is not None:
        nugget[:] = fixed.nugget
    if fixed.partial_sill is None:
        sill = np.maximum((rise * (observed - nugget[:, None])) @ weights / mean_square, 0)
    best = np.argmin((nugget[:, None] + sill[:, None] * rise - observed) ** 2 @ weights)
    return Variogram(model, float(nugget[best]), float(sill[best]), float(ranges[best]))
