"""The classical (empirical) variogram, for straight lines or for any other distance.

With residuals r, weights w and known noise variances v, a lag's semivariance is

    sum of w_i w_j ((r_i - r_j)^2 - v_i - v_j) / 2    over    sum of w_i w_j

for the pairs i, j whose distance falls in it. With w = 1 and v = 0 this is Matheron's estimator.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..progress import Progress, in_chunks

LAGS = 15
_MAX_PAIRS, _FEWEST_ANCHORS = 10_000_000, 300


@dataclass(frozen=True)
class EmpiricalVariogram:
    """For each lag that has pairs: their mean distance, their semivariance and their number."""

    distances: Floats
    semivariances: Floats
    pairs: Floats

    @classmethod
    def of_totals(cls, totals: Floats) -> "EmpiricalVariogram":
        """From `lag_totals`, which can be added up over several sets of pairs."""
        pairs, weight, distance, semivariance = totals[totals[:, 0] > 0].T
        return cls(distance / weight, semivariance / weight, pairs)


def residual_table(
    residuals: Floats, weights: Floats | float = 1.0, known_noise: Floats | float = 0.0
) -> Floats:
    """A row of r, w and v for each place."""
    return np.column_stack(np.broadcast_arrays(residuals, weights, known_noise))


def empirical_variogram(
    points: Floats, table: Floats, cutoff: float, progress: Progress
) -> EmpiricalVariogram:
    """Of a `residual_table`, by straight lines up to `cutoff`.

    Past `_MAX_PAIRS` only some points start pairs, so the points should come in random order.
    """
    count = len(points)
    order = np.argsort(points[:, 0], kind="stable")
    by_x, table = points[order], table[order]
    first = np.searchsorted(by_x[:, 0], points[:, 0] - cutoff)
    last = np.searchsorted(by_x[:, 0], points[:, 0] + cutoff, side="right")
    affordable = int(np.searchsorted(np.cumsum(last - first), _MAX_PAIRS))
    anchors = min(count, max(_FEWEST_ANCHORS, affordable))
    spans = np.column_stack([first, last, np.argsort(order)])
    parts = in_chunks(
        lambda rows: _totals_in_strips(by_x, table, spans[rows], cutoff),
        anchors,
        anchors // 16 + 1,
        progress,
    )
    totals = np.sum(parts, axis=0)
    if anchors == count:
        totals /= 2  # Each pair was met from both of its ends.
    return EmpiricalVariogram.of_totals(totals)


@kernel
def lag_totals(
    table: Floats, one: Ints, other: Ints, distances: Floats, cutoff: float, lags: int
) -> Floats:
    """By lag, the sums over these pairs of a `residual_table`'s rows. None may be past `cutoff`."""
    totals = np.zeros((lags, 4))
    for pair in range(len(distances)):
        _add_pair(totals, table, one[pair], other[pair], distances[pair], cutoff)
    return totals


@kernel
def _totals_in_strips(points: Floats, table: Floats, spans: Ints, cutoff: float) -> Floats:
    """`lag_totals` without a list of pairs. A span is a first row, a stop, and their anchor."""
    totals = np.zeros((LAGS, 4))
    for anchor in range(len(spans)):
        i = spans[anchor, 2]
        for j in range(spans[anchor, 0], spans[anchor, 1]):
            square = (points[i, 0] - points[j, 0]) ** 2 + (points[i, 1] - points[j, 1]) ** 2
            if square <= cutoff * cutoff and i != j:
                _add_pair(totals, table, i, j, np.sqrt(square), cutoff)
    return totals


@kernel
def _add_pair(
    totals: Floats, table: Floats, i: int, j: int, distance: float, cutoff: float
) -> None:
    weight = table[i, 1] * table[j, 1]
    excess = (table[i, 0] - table[j, 0]) ** 2 - table[i, 2] - table[j, 2]
    lag = min(int(distance / cutoff * len(totals)), len(totals) - 1)
    totals[lag, 0] += 1.0
    totals[lag, 1] += weight
    totals[lag, 2] += weight * distance
    totals[lag, 3] += weight * excess / 2
