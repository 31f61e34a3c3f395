"""Multinomial counts whose log-ratios are normal: their probability, and the posterior's moments.

Each row's integral is a quadrature around its own mode, so that it holds for 1 victim or a million.
"""

from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
from scipy import special

from ..arrays import Floats
from ..latent.counts import normal_nodes
from . import blocks

_NODES = {1: 15, 2: 7, 3: 4, 4: 4}
_SCATTERED_PAIRS = 192
_CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class TiltedShares:
    """Each row's marginal log probability, and the posterior moments of its log-ratios."""

    log_probability: Floats
    mean: Floats
    covariance: Floats


def log_arrangements(counts: Floats) -> Floats:
    """The logarithm of the multinomial coefficient."""
    return special.gammaln(counts.sum(axis=0) + 1) - special.gammaln(counts + 1).sum(axis=0)


def log_kernel(counts: Floats, ratios: Floats) -> Floats:
    """The multinomial log probability, without `log_arrangements`."""
    return (counts[1:] * ratios).sum(axis=0) - counts.sum(axis=0) * blocks.log_normaliser(ratios)


def effective(counts: Floats, dispersion: float) -> Floats:
    """The independent victims that would tell as much. A row's only victim counts in full."""
    totals = np.maximum(counts.sum(axis=0), 1)
    return np.asarray(counts * (totals + dispersion - 1) / (totals * dispersion))


def _clustered_kernel(counts: Floats, ratios: Floats, dispersion: float) -> Floats:
    """`log_kernel` of the Dirichlet-multinomial that has the variance of the `effective` counts."""
    totals = counts.sum(axis=0)
    concentration = totals / (dispersion - 1)
    parts = concentration * blocks.to_shares(ratios)
    rising = (special.gammaln(parts + counts) - special.gammaln(parts)).sum(axis=0)
    return rising - special.gammaln(concentration + totals) + special.gammaln(concentration)


def information(total: Floats, ratios: Floats) -> Floats:
    """n (diag(p) - p p'): the Fisher information of n victims about the log-ratios."""
    shares = blocks.to_shares(ratios)[1:]
    return np.asarray(total * shares * (np.eye(len(shares))[:, :, None] - shares[:, None]))


def rough_ratios(counts: Floats) -> Floats:
    """Log-ratios after adding two victims in the overall proportions, so that none is infinite."""
    overall = counts.sum(axis=1, keepdims=True) + 0.5
    logs = np.log(counts + 2 * overall / overall.sum())
    return np.asarray(logs[1:] - logs[0])


def tilt(counts: Floats, mean: Floats, covariance: Floats, dispersion: float = 1.0) -> TiltedShares:
    """The counts' probability under this normal prior, and the log-ratios' posterior."""
    precision, log_determinant = blocks.invert(covariance)
    mode, spread = _mode(effective(counts, dispersion), mean, precision)
    root, (nodes, log_weights) = blocks.root(spread), _rule(len(mean))
    ratios, size = mean.shape
    pairs = (nodes[:, None] * nodes).reshape(ratios**2, -1)

    # The prior's exponent at mode + root z is a quadratic in z.
    pull = blocks.times(precision, mode - mean)
    turned = root.transpose(1, 0, 2)
    linear = blocks.times(turned, pull)
    quadratic = blocks.product(turned, blocks.product(precision, root)).reshape(ratios**2, size)
    log_sum, first, second = np.empty(size), np.empty(mean.shape), np.empty((ratios**2, size))
    kernel = partial(_clustered_kernel, dispersion=dispersion) if dispersion > 1 else log_kernel
    step = _CELLS_AT_ONCE // len(log_weights)
    for start in range(0, size, step):
        part = slice(start, start + step)
        places = mode[:, part, None] + root[:, :, part].transpose(0, 2, 1) @ nodes
        logs = kernel(counts[:, part, None], places) + log_weights
        logs -= linear[:, part].T @ nodes + quadratic[:, part].T @ pairs / 2
        top = logs.max(axis=1)
        weights = np.exp(logs - top[:, None])
        totals = weights.sum(axis=1)
        log_sum[part] = top + np.log(totals)
        first[:, part], second[:, part] = nodes @ weights.T / totals, pairs @ weights.T / totals

    scatter = second.reshape(covariance.shape) - first[:, None] * first
    log_sum += np.log(np.einsum("jji->ji", root)).sum(axis=0) + log_arrangements(counts)
    return TiltedShares(
        log_sum - (log_determinant + ((mode - mean) * pull).sum(axis=0)) / 2,
        mode + blocks.times(root, first),
        blocks.product(root, blocks.product(scatter, turned)),
    )


def _mode(counts: Floats, mean: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """With the inverse of the curvature there. It need not be exact: the quadrature mends that."""
    total, mode = counts.sum(axis=0), rough_ratios(counts)
    for attempt in range(60):
        spread = blocks.invert(precision + information(total, mode))[0]
        slope = counts[1:] - total * blocks.to_shares(mode)[1:]
        slope -= blocks.times(precision, mode - mean)
        step = blocks.times(spread, slope)
        # After the first, short steps keep Newton's method from swinging on a flat likelihood.
        mode = mode + (step / np.maximum(np.abs(step).max(axis=0), 1) if attempt else step)
        if attempt and (step * slope).sum(axis=0).max() < 1e-2:
            break
    return mode, spread


@cache
def _rule(ratios: int) -> tuple[Floats, Floats]:
    """Nodes for a standard normal, and their log weights over its density's exponential."""
    if ratios in _NODES:
        points, weights = normal_nodes(_NODES[ratios])
        picks = np.array(list(product(range(len(points)), repeat=ratios))).T
        nodes, log_weights = points[picks], np.log(weights)[picks].sum(axis=0)
    else:
        nodes = normal_points(np.random.default_rng(0), ratios, _SCATTERED_PAIRS)
        log_weights = np.full(nodes.shape[1], -np.log(nodes.shape[1]))
    return nodes, log_weights + (nodes**2).sum(axis=0) / 2


def normal_points(rng: np.random.Generator, dimensions: int, pairs: int) -> Floats:
    """Mirrored normal draws, adjusted to have exactly the unit covariance."""
    half = rng.standard_normal((dimensions, pairs))
    half = np.linalg.solve(np.linalg.cholesky(half @ half.T / pairs), half)
    return np.hstack([half, -half])
