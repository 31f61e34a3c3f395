"""Negative binomial regression: log mu = offset + X b, and Var(y) = mu + k mu^2."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats, Ints
from ..errors import InputError
from ..latent.counts import CountLikelihood
from ..progress import SILENT, Progress

LEAST_DISPERSION, MOST_DISPERSION = 1e-4, 1e3
_MAX_STEPS = 200


class NegativeBinomial:
    """The likelihood of counts, as a function of log mu less the offset."""

    def __init__(self, counts: Floats, offset: Floats, dispersion: float | Floats) -> None:
        self.counts, self.offset = CountLikelihood(counts, 1 / dispersion), offset
        self.dispersion = dispersion

    def __call__(self, predictor: Floats) -> tuple[float, Floats, Floats]:
        """The log likelihood, its slope by row, and minus its second derivative."""
        return self.counts.newton_terms(self.offset + predictor)


@dataclass(frozen=True)
class CountFit:
    """The posterior mode of b and k, and the inverse of the information about b."""

    coefficients: Floats
    covariance: Floats
    dispersion: float
    slopes: Floats
    """Of the log likelihood, by row."""
    log_likelihood: float
    log_marginal: float
    """With the coefficients integrated out, by Laplace's method."""


def fit_counts(
    counts: Floats,
    matrix: Floats,
    offset: Floats,
    prior_precision: Floats,
    dispersion: float | None = None,
    progress: Progress = SILENT,
    pattern: Floats | float = 1.0,
) -> CountFit:
    """Newton steps for b, which has independent normal priors, in turn with the best k.

    A row's own dispersion is k times its `pattern`.
    """
    coefficients, k = np.zeros(matrix.shape[1]), dispersion or 1.0
    for _ in range(_MAX_STEPS):
        progress.check_cancel()
        likelihood = NegativeBinomial(counts, offset, k * pattern)
        log_likelihood, slopes, curvatures = likelihood(matrix @ coefficients)
        information = matrix.T @ (curvatures[:, None] * matrix) + np.diag(prior_precision)
        gradient = matrix.T @ slopes - prior_precision * coefficients
        step = np.linalg.solve(information, gradient)
        density = log_likelihood - prior_precision @ coefficients**2 / 2
        gain, before = step @ gradient, k
        step /= max(1, np.abs(matrix @ step).max() / 3)
        for _ in range(30):
            trial = coefficients + step
            reached = likelihood(matrix @ trial)[0] - prior_precision @ trial**2 / 2
            if reached >= density - 1e-9 * abs(density):
                break
            step /= 2
        coefficients = trial
        k = dispersion or _best_dispersion(counts, np.exp(offset + matrix @ coefficients), pattern)
        if gain < 1e-8 and abs(np.log(k / before)) < 1e-4:
            volume = np.log(prior_precision).sum() - np.linalg.slogdet(information)[1]
            covariance = np.linalg.inv(information).astype(np.float64)
            marginal = float(density + volume / 2)
            return CountFit(coefficients, covariance, k, slopes, log_likelihood, marginal)
    raise InputError(
        "The safety performance function did not converge. Look for extreme counts, traffic or "
        "covariate values, or use fewer covariates."
    )


def _best_dispersion(counts: Floats, means: Floats, pattern: Floats | float) -> float:
    """Bisection on the likelihood's slope in 1 / k."""
    distinct_counts, their_pattern, repeats = _distinct(counts, pattern)
    low, high = LEAST_DISPERSION, MOST_DISPERSION
    for _ in range(24):
        middle = np.sqrt(low * high)
        size = 1 / (middle * their_pattern)
        slope = repeats @ (size * (special.digamma(distinct_counts + size) - special.digamma(size)))
        size = 1 / (middle * pattern)
        slope += (size * ((means - counts) / (size + means) - np.log1p(means / size))).sum()
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(low)


def _distinct(counts: Floats, pattern: Floats | float) -> tuple[Floats, Floats, Ints]:
    """Each pair of a count and a pattern once, and how often it occurs: digamma is slow."""
    pattern = np.broadcast_to(pattern, counts.shape)
    order = np.lexsort((pattern, counts))
    counts, pattern = counts[order], pattern[order]
    starts = np.flatnonzero(np.append(True, (np.diff(counts) != 0) | (np.diff(pattern) != 0)))
    return counts[starts], pattern[starts], np.diff(starts, append=len(counts))
