"""Each row's own expected count, from its moments at each point of the hyperparameters."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats
from ..latent.counts import CountLikelihood, normal_nodes
from ..progress import Progress, in_chunks
from .posterior import Expected
from .propagation import Conditional

_GROUPS = 12
_ALIKE = 0.15
"""Points whose log variances have a smaller SD than this need no mixture."""


def own_moments(counts: CountLikelihood, part: Conditional) -> Floats:
    """Three cumulants of each row's log own expected count, then two moments of that count."""
    counted = len(counts.values)
    tilted = counts.tilt(part.mean[:counted], part.variance[:counted])
    scores, weights = normal_nodes(13)
    free = part.mean[counted:] + np.sqrt(part.variance[counted:]) * scores[:, None]
    seen = _moments(tilted.nodes, tilted.weights, counts, seen=True)
    return np.hstack([seen, _moments(free, weights[:, None], counts, seen=False)])


def summarise(moments: Floats, weights: Floats, threshold: Floats, progress: Progress) -> Expected:
    """`moments` holds `own_moments` point by point.

    Points of like variance are pooled, and each pool becomes a log-gamma distribution. One pool
    would not do where the data leave it open whether rows differ at all.
    """
    log_variances = np.log(moments[:, 1].clip(1e-18))
    spread = np.square(log_variances - weights @ log_variances)
    order = np.argsort(log_variances.mean(axis=1))
    count = _GROUPS if (weights @ spread).max() > _ALIKE**2 else 1
    pool = ((np.cumsum(weights[order]) - weights[order] / 2) * count).astype(int)
    pools = [order[pool == number] for number in np.unique(pool)]
    shares = np.array([weights[points].sum() for points in pools])

    def of_rows(rows: slice) -> Floats:
        pooled = [_pooled(moments[points, :3, rows], weights[points]) for points in pools]
        parts = _LogGamma.matching(*np.stack(pooled, axis=1))
        low, high = (np.exp(parts.mixed_quantile(shares, level)) for level in (0.025, 0.975))
        return np.array([low, high, 1 - shares @ parts.below(np.log(threshold[rows]))])

    low, high, above = np.hstack(in_chunks(of_rows, len(threshold), 2000, progress))
    mean, square = weights @ moments[:, 3], weights @ moments[:, 4]
    return Expected(mean, np.sqrt((square - mean**2).clip(0)), low, high, above.clip(0, 1))


@dataclass(frozen=True)
class _LogGamma:
    """location + scale ln(Gamma(shape)), by pool and row. A negative scale skews to the right."""

    location: Floats
    scale: Floats
    shape: Floats

    @classmethod
    def matching(cls, mean: Floats, variance: Floats, third: Floats) -> "_LogGamma":
        shapes = np.geomspace(1e6, 0.05, 200)
        skewnesses = 2 * special.zeta(3, shapes) / _trigamma(shapes) ** 1.5
        shape = np.exp(np.interp(np.abs(third) / variance**1.5, skewnesses, np.log(shapes)))
        scale = np.where(third > 0, -1, 1) * np.sqrt(variance / _trigamma(shape))
        return cls(mean - scale * special.digamma(shape), scale, shape)

    def below(self, value: Floats) -> Floats:
        gamma = np.exp(((value - self.location) / self.scale).clip(max=50))
        share = special.gammainc(self.shape, gamma)
        return np.where(self.scale > 0, share, 1 - share)

    def mixed_quantile(self, shares: Floats, level: float) -> Floats:
        """By bisection between the pools' own quantiles."""
        gamma = special.gammaincinv(self.shape, np.where(self.scale > 0, level, 1 - level))
        own = self.location + self.scale * np.log(gamma)
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(10 if len(shares) > 1 else 0):
            middle = (low + high) / 2
            enough = shares @ self.below(middle) >= level
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return (low + high) / 2


def _pooled(cumulants: Floats, weights: Floats) -> Floats:
    """The first three cumulants of a mixture."""
    weights = weights / weights.sum()
    means, variances, thirds = cumulants.transpose(1, 0, 2)
    away = means - weights @ means
    variance = (weights @ (variances + away**2)).clip(1e-18)
    return np.array(
        [weights @ means, variance, weights @ (thirds + away * (3 * variances + away**2))]
    )


def _moments(log_mean: Floats, weights: Floats, counts: CountLikelihood, seen: bool) -> Floats:
    """Given mu and the count, mu G is mu / (shape + mu) times a Gamma(shape + count) variable."""
    logs = np.minimum(log_mean, counts.cap)
    if counts.shape is not None:
        logs = logs - np.log(counts.shape + np.exp(logs) if seen else counts.shape)
    mean, values = (weights * logs).sum(axis=0), np.exp(logs)
    away = logs - mean
    terms = (away * away, away * away * away, values, values * values)
    moments = np.array([mean, *((weights * term).sum(axis=0) for term in terms)])
    if counts.shape is not None:
        shape = counts.shape + (counts.values if seen else np.zeros(len(mean)))
        moments[:3] += special.digamma(shape), _trigamma(shape), -2 * special.zeta(3, shape)
        moments[3:] *= shape, shape * (shape + 1)
    return moments


def _trigamma(values: Floats) -> Floats:
    return special.zeta(2, values)
