"""Variogram models, the empirical variogram, and the least-squares fit between them."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..progress import Progress, in_chunks
from . import local

BINS = 15
_MAX_PAIRS = 10_000_000


class VariogramModel(Enum):
    SPHERICAL = local.SPHERICAL
    EXPONENTIAL = local.EXPONENTIAL
    GAUSSIAN = local.GAUSSIAN

    @property
    def label(self) -> str:
        return "Gaussian" if self is VariogramModel.GAUSSIAN else self.name.lower()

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

    def covariance(self, distances: Floats) -> Floats:
        return self.partial_sill * self.model.correlation(distances / self.range)

    def semivariance(self, distances: Floats) -> Floats:
        return self.nugget + self.partial_sill - self.covariance(distances)

    def noise(self, inverse_sizes: Floats) -> Floats:
        # The floor keeps coincident points, and the Gaussian model with no nugget, solvable.
        return np.maximum(self.nugget + self.sampling * inverse_sizes, 1e-9 * self.partial_sill)


@dataclass(frozen=True)
class FixedParameters:
    """What the user has set; the rest is fitted."""

    nugget: float | None = None
    partial_sill: float | None = None
    range: float | None = None

    def given(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class EmpiricalVariogram:
    distances: Floats
    semivariances: Floats
    pairs: Floats


def empirical_variogram(
    points: Floats,
    residuals: Floats,
    cutoff: float,
    progress: Progress,
    weights: Floats | None = None,
    sampling_noise: Floats | None = None,
) -> EmpiricalVariogram:
    """Half the mean squared difference by distance, less the part that is sampling noise.

    Past `_MAX_PAIRS` only some points start pairs, so the points should come in random order.
    """
    count = len(points)
    order = np.argsort(points[:, 0], kind="stable")
    weights = np.ones(count) if weights is None else weights
    sampling_noise = np.zeros(count) if sampling_noise is None else sampling_noise
    table = np.column_stack([points, residuals, weights, sampling_noise])
    by_x = table[order]
    first = np.searchsorted(by_x[:, 0], points[:, 0] - cutoff)
    last = np.searchsorted(by_x[:, 0], points[:, 0] + cutoff, side="right")
    anchors = min(count, max(300, int(np.searchsorted(np.cumsum(last - first), _MAX_PAIRS))))
    spans = np.column_stack([first, last, np.argsort(order)])
    parts = in_chunks(
        lambda rows: _bin_pairs(by_x, spans[rows], cutoff), anchors, anchors // 16 + 1, progress
    )
    totals = np.sum(parts, axis=0)
    pairs, weight, distance, semivariance = totals[totals[:, 0] > 0].T
    return EmpiricalVariogram(
        distance / weight, semivariance / weight, pairs / 2 if anchors == count else pairs
    )


@kernel
def _bin_pairs(table: Floats, spans: Ints, cutoff: float) -> Floats:
    totals = np.zeros((BINS, 4))
    for anchor in range(len(spans)):
        i = spans[anchor, 2]
        for j in range(spans[anchor, 0], spans[anchor, 1]):
            square = (table[i, 0] - table[j, 0]) ** 2 + (table[i, 1] - table[j, 1]) ** 2
            if square <= cutoff * cutoff and i != j:
                distance, weight = np.sqrt(square), table[i, 3] * table[j, 3]
                excess = (table[i, 2] - table[j, 2]) ** 2 - table[i, 4] - table[j, 4]
                lag = min(int(distance / cutoff * BINS), BINS - 1)
                totals[lag, 0] += 1.0
                totals[lag, 1] += weight
                totals[lag, 2] += weight * distance
                totals[lag, 3] += weight * excess / 2
    return totals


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
