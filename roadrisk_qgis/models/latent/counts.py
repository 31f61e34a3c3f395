"""Poisson and negative binomial counts, and integrals of them over a normal log mean."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Floats

_CLAMP_ROUNDING = 0.01


@dataclass(frozen=True)
class TiltedCounts:
    """A normal density times a count's likelihood, as weights at nodes along the first axis."""

    log_integral: Floats
    nodes: Floats
    weights: Floats

    def average(self, values: Floats) -> Floats:
        """The expectation of a function, from its values at the nodes."""
        return np.einsum("i...,i...->...", self.weights, values)

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and variance of the log mean."""
        mean = self.average(self.nodes)
        return mean, self.average(np.square(self.nodes - mean))


@dataclass(frozen=True)
class CountLikelihood:
    """Counts with the mean m = exp(min(log mean, cap)), and the variance m + m^2 / shape."""

    values: Floats
    shape: Any = None
    """The negative binomial's, as a number or as a column of draws. None for Poisson."""
    cap: float = np.inf

    @cached_property
    def _constant(self) -> Floats:
        constant = -special.gammaln(self.values + 1)
        if self.shape is None:
            return constant
        rising = special.gammaln(self.values + self.shape) - special.gammaln(self.shape)
        return constant + rising - self.values * np.log(self.shape)

    def log_density(self, log_mean: Floats) -> Floats:
        """ln p(count | log mean), for each count."""
        return self._constant + self._kernel(log_mean)

    def newton_terms(self, log_mean: Floats) -> tuple[float, Floats, Floats]:
        """The log likelihood, slopes and curvatures. Newton's method needs the clamp rounded."""
        if self.cap == np.inf:
            return float(self.log_density(log_mean).sum()), *self._derivatives(log_mean)
        room = (self.cap - log_mean) / _CLAMP_ROUNDING
        clamped, free = self.cap - _CLAMP_ROUNDING * np.logaddexp(0, room), special.expit(room)
        slope, curvature = self._derivatives(clamped)
        bend = curvature * free**2 + slope * free * (1 - free) / _CLAMP_ROUNDING
        return float(self.log_density(clamped).sum()), slope * free, bend.clip(0)

    def rough_normal(self) -> tuple[Floats, Floats]:
        """Each count as a normal observation of its log mean: the value and its precision."""
        padded = self.values + 0.5
        return np.log(padded), padded if self.shape is None else padded / (1 + padded / self.shape)

    def tilt(self, mean: Floats, variance: Floats) -> TiltedCounts:
        """By Gauss-Hermite quadrature around each product's own mode."""
        guess, weight = self.rough_normal()
        mode = (mean + variance * weight * guess) / (1 + variance * weight)
        for _ in range(60):
            slope, curvature = self._derivatives(np.minimum(mode, self.cap))
            free = mode < self.cap
            precision = np.where(free, curvature, 0) + 1 / variance
            step = (np.where(free, slope, 0) - (mode - mean) / variance) / precision
            mode = mode + step.clip(-1, 1)
            if (step * step * precision).max(initial=0) < 1e-3:
                break
        spread = precision**-0.5
        # A narrow product is all but normal, unless the clamp cuts it.
        narrow = self.cap == np.inf and spread.max(initial=0) < 0.25
        scores, weights = normal_nodes(5 if narrow else 13)
        scores, weights = (column.reshape(-1, *[1] * mode.ndim) for column in (scores, weights))
        nodes = mode + spread * scores
        terms = self._kernel(nodes) - np.square(nodes - mean) * (0.5 / variance)
        terms += scores**2 / 2 + np.log(weights)
        top = terms.max(axis=0)
        terms = np.exp(terms - top)
        total = terms.sum(axis=0)
        log_integral = self._constant + top + np.log(total * spread / np.sqrt(variance))
        return TiltedCounts(log_integral, nodes, terms / total)

    def _kernel(self, log_mean: Floats) -> Floats:
        log_mean = np.minimum(log_mean, min(self.cap, 300.0))
        if self.shape is None:
            return self.values * log_mean - np.exp(log_mean)
        crowding = np.log1p(np.exp(log_mean) / self.shape)
        return self.values * log_mean - (self.values + self.shape) * crowding

    def _derivatives(self, log_mean: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(log_mean)
        if self.shape is None:
            return self.values - mean, mean
        damping = 1 / (1 + mean / self.shape)
        return (self.values - mean) * damping, mean * (1 + self.values / self.shape) * damping**2


@cache
def normal_nodes(count: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite nodes and weights for the standard normal distribution."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
