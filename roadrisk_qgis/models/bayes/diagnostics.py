"""Every call to ArviZ. Its 0.23 and 1.x series share little but what works on plain arrays."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats


@cache
def _arviz() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # 0.23 announces 1.x once a day.
        import arviz
    return arviz


def r_hat(chains: Floats) -> float:
    """Rank-normalised split R-hat of one quantity, from an array of chains by draws."""
    return float(_arviz().rhat(chains))


def effective_draws(chains: Floats) -> float:
    """Bulk effective sample size of one quantity, from an array of chains by draws."""
    return float(_arviz().ess(chains, method="bulk"))


def smoothed_weights(log_ratios: Floats) -> tuple[Floats, Floats]:
    """Pareto-smoothed log weights that add up to 1 along each row, and each row's Pareto k."""
    weights = np.full(log_ratios.shape, -np.log(log_ratios.shape[1]))
    shapes = np.zeros(len(log_ratios))
    # Ratios whose top does not vary have no tail to fit, and need no smoothing.
    varied = log_ratios.max(axis=1) - np.quantile(log_ratios, 0.97, axis=1) > 1e-9
    if varied.any():
        with np.errstate(all="ignore"):
            weights[varied], shapes[varied] = _psislw()(np.ascontiguousarray(log_ratios[varied]))
    return weights, shapes


def _psislw() -> Callable[[Floats], tuple[Floats, Floats]]:
    if _arviz().__version__.startswith("0."):
        return _arviz().psislw
    from arviz_stats.base import array_stats

    return lambda log_ratios: array_stats.psislw(-log_ratios)  # 1.x takes log-likelihoods.
