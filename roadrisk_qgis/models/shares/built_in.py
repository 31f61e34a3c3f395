"""The built-in engine.

Expectation propagation replaces each row's counts with the normal observation that gives the same
posterior mean and covariance. Unlike the mode's curvature, that has no bias for small counts. The
log-ratio models are normal already. The hyperparameters are then integrated by importance sampling.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ..arrays import Floats
from ..errors import InputError
from ..progress import Progress
from . import blocks
from .gaussian import Layout, Observed, Solution
from .multinomial import information, normal_points, rough_ratios, tilt
from .structure import Model

_MAX_ROUNDS, _MAX_SWEEPS = 25, 40
_SETTLED = 0.02
"""In posterior standard deviations."""
_LEAST_INFORMATION = 1e-6
_HYPER_LIMIT = 9.0
_LEAST_EFFECTIVE_SHARE = 0.25


@dataclass(frozen=True)
class Approximation:
    observed: Observed
    at_mode: Solution
    axes: Floats
    """Its columns are the principal axes of the hyperparameters, one standard deviation long."""
    rounds: int


@dataclass(frozen=True)
class HyperSample:
    points: Floats
    pairs: list[int]
    """How many pairs of draws each point gets."""
    effective: float
    tempering: float
    """The power to which the weights were raised; 1 unless they were too uneven."""


def approximate(layout: Layout, progress: Progress) -> Approximation:
    structure, rows, hyper = layout.structure, layout.rows, layout.structure.start()
    of_counts = structure.model is Model.COUNTS
    if of_counts:
        values = rough_ratios(rows.counts)
        noise = blocks.invert(information(rows.counts.sum(axis=0), values))[0]
        observed = _propagate(layout, Observed(values, noise), hyper, 2, progress.part(0, 0))[0]
    else:
        observed = Observed(rows.log_ratios(), np.zeros((structure.ratios,) * 2 + (len(rows),)))
    axes = 0.2 * np.eye(len(hyper))
    for done in range(1, _MAX_ROUNDS + 1):
        here = progress.part(1 - 0.6**done, 1 - 0.6**done)
        moved = _climb(layout, observed, hyper, axes, here)
        hyper, settled = hyper + axes @ moved, True
        if of_counts:
            observed, settled = _propagate(layout, observed, hyper, _MAX_SWEEPS, here)
        if done == 1 or np.abs(moved).max() > 0.5:
            axes = _axes(layout, observed, hyper, here)
        if settled and (not of_counts or (done > 1 and np.abs(moved).max() < 5 * _SETTLED)):
            return Approximation(observed, Solution(layout, observed, hyper), axes, done)
    raise InputError(
        "The count model did not converge. Merge very rare classes, use fewer covariates or longer "
        "periods, or choose the Stan engine."
    )


def left_out(solution: Solution, observed: Observed) -> tuple[Floats, Floats]:
    """The mean and covariance of each row's log-ratios, as predicted from the other rows."""
    spread = blocks.invert(solution.left_out_weight)[0]
    mean = observed.values - blocks.times(spread, solution.weighted_residuals)
    return mean, spread - observed.noise


def sample_hyper(
    found: Approximation, rng: np.random.Generator, points: int, pairs: int, progress: Progress
) -> HyperSample:
    """The proposal is normal along each axis, with a scale of its own to either side."""
    mode, axes = found.at_mode, found.axes

    def height(standard: Floats, done: float) -> float:
        progress(done)
        hyper = (mode.hyper + axes @ standard).clip(-_HYPER_LIMIT, _HYPER_LIMIT)
        return Solution(mode.layout, found.observed, hyper).log_posterior - mode.log_posterior

    probes = [[height(side * one, 0) for one in np.eye(len(axes))] for side in (-1.7, 1.7)]
    below, above = (1.7 / np.sqrt(-2 * np.minimum(probes, -1e-6))).clip(0.4, 2.5)[:, :, None]
    unit = normal_points(rng, len(axes), max(points // 2, 2 * len(axes)))
    scales = np.where(unit < 0, below, above)
    standard = (unit * scales).T
    logs = np.array([height(one, done / len(standard)) for done, one in enumerate(standard)])
    logs += (unit**2 / 2 + np.log(scales)).sum(axis=0)

    for tempering in np.arange(20, -1, -1) / 20:
        weights = np.exp(tempering * (logs - logs.max()))
        effective = weights.sum() ** 2 / (weights**2).sum()
        if effective >= _LEAST_EFFECTIVE_SHARE * len(weights):
            break
    shares = np.diff((pairs * weights.cumsum() / weights.sum()).round(), prepend=0).astype(int)
    hypers = (mode.hyper + standard @ axes.T).clip(-_HYPER_LIMIT, _HYPER_LIMIT)
    return HyperSample(hypers[shares > 0], shares[shares > 0].tolist(), effective, tempering)


def _propagate(
    layout: Layout, observed: Observed, hyper: Floats, sweeps: int, progress: Progress
) -> tuple[Observed, bool]:
    """Update all rows' normal stand-ins at once, until mu stops moving."""
    before, floor = None, _LEAST_INFORMATION * np.eye(len(observed.values))[:, :, None]
    for sweep in range(sweeps):
        progress(0)
        solution = Solution(layout, observed, hyper)
        sds = np.sqrt(np.einsum("jji->ji", solution.mu_covariance))
        if before is not None and np.abs((solution.mu - before) / sds).max() < _SETTLED:
            return observed, True
        before, (mean, covariance) = solution.mu, left_out(solution, observed)
        tilted = tilt(layout.rows.counts, mean, covariance)
        prior = blocks.invert(covariance)[0]
        gain = _positive(blocks.invert(tilted.covariance)[0] - prior) + floor
        pull = blocks.times(gain + prior, tilted.mean) - blocks.times(prior, mean)
        if sweep >= 3:  # Rows that share a weakly known effect would otherwise overshoot together.
            old = blocks.invert(observed.noise)[0]
            gain, pull = (gain + old) / 2, (pull + blocks.times(old, observed.values)) / 2
        noise = blocks.invert(gain)[0]
        observed = Observed(blocks.times(noise, pull), noise)
    return observed, False


def _positive(matrices: Floats) -> Floats:
    """Counts never take information away, but the quadrature's error can seem to."""
    wrong = (np.einsum("jji->ji", blocks.root(matrices)) <= 0).any(axis=0)
    sizes, axes = np.linalg.eigh(matrices[:, :, wrong].T)
    matrices[:, :, wrong] = ((axes * sizes.clip(0)[:, None]) @ axes.transpose(0, 2, 1)).T
    return matrices


def _climb(
    layout: Layout, observed: Observed, hyper: Floats, axes: Floats, progress: Progress
) -> Floats:
    """The way to the mode, along `axes`."""

    def loss(standard: Floats) -> tuple[float, Floats]:
        progress(0)
        wanted = hyper + axes @ standard
        allowed = wanted.clip(-_HYPER_LIMIT, _HYPER_LIMIT)
        solution, beyond = Solution(layout, observed, allowed), wanted - allowed
        slope = np.where(beyond == 0, -solution.gradient(), 2 * beyond)
        return beyond @ beyond - solution.log_posterior, slope @ axes

    options = {"gtol": _SETTLED, "ftol": 0, "maxfun": 300, "maxcor": 30}
    found = minimize(loss, np.zeros(len(hyper)), jac=True, method="L-BFGS-B", options=options)
    if not np.abs(found.jac).max() < 0.5:
        raise InputError("The search for the variances did not converge. Look for extreme counts.")
    return np.asarray(found.x)


def _axes(layout: Layout, observed: Observed, hyper: Floats, progress: Progress) -> Floats:
    slopes = []
    for nudge in np.vstack([np.zeros(len(hyper)), 0.01 * np.eye(len(hyper))]):
        progress(0)
        slopes.append(Solution(layout, observed, hyper + nudge).gradient())
    curvature = (slopes[0] - np.array(slopes[1:])) / 0.01
    sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
    # An eigenvector's sign is arbitrary, and would let rounding change the draws.
    signs = np.sign(np.sqrt(np.arange(2, len(axes) + 2)) @ axes)
    return np.asarray(axes * signs / np.sqrt(np.maximum(sizes, 0.3)))
