"""The built-in engine.

Expectation propagation replaces each row's counts with the normal observation that gives the same
posterior mean and covariance. Unlike the mode's curvature, that has no bias for small counts. The
log-ratio models are normal already.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from ..arrays import Floats
from ..errors import InputError
from ..progress import Progress
from . import blocks
from .gaussian import Layout, Observed, Solution
from .multinomial import information, rough_ratios, tilt
from .structure import ShareModel

_MAX_ROUNDS, _MAX_SWEEPS = 25, 40
_SETTLED = 0.02
"""In posterior standard deviations."""
_LEAST_INFORMATION = 1e-6
HYPER_LIMIT = 9.0
_DISPERSION_STEP, _MOST_DISPERSIONS = 1.35, 10
_LEAST_GAIN = 2.0


@dataclass(frozen=True)
class Approximation:
    """The counts' normal stand-ins, and the posterior at the hyperparameters' mode."""

    observed: Observed
    at_mode: Solution
    axes: Floats
    """Its columns are the principal axes of the hyperparameters, one standard deviation long."""
    rounds: int


def approximate(
    layout: Layout, progress: Progress, near: Approximation | None = None
) -> Approximation:
    """Climb to the hyperparameters' mode and update the stand-ins in turn, until both settle.

    `near` is the approximation of a similar model, to start from.
    """
    structure, rows = layout.structure, layout.rows
    hyper = near.at_mode.hyper if near else structure.start()
    axes = near.axes if near else 0.2 * np.eye(len(hyper))
    of_counts = structure.model is ShareModel.COUNTS
    if of_counts:
        values = rough_ratios(layout.counts)
        noise = blocks.invert(information(layout.counts.sum(axis=0), values))[0]
        first = near.observed if near else Observed(values, noise)
        observed = _propagate(layout, first, hyper, 2, progress.held())[0]
    else:
        observed = Observed(rows.log_ratios(), np.zeros((structure.ratios,) * 2 + (len(rows),)))
    for done in range(1, _MAX_ROUNDS + 1):
        here = progress.held(1 - 0.6**done)
        moved = _climb(layout, observed, hyper, axes, here)
        hyper, settled = hyper + axes @ moved, True
        if of_counts:
            observed, settled = _propagate(layout, observed, hyper, _MAX_SWEEPS, here)
        if (done == 1 and not near) or np.abs(moved).max() > 0.5:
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


def normal_log_density(values: Floats, mean: Floats, covariance: Floats) -> Floats:
    """-(ln det S + (x - m)' S^-1 (x - m) + J ln 2 pi) / 2 for each row's J values."""
    precision, log_determinant = blocks.invert(covariance)
    distance = ((values - mean) * blocks.times(precision, values - mean)).sum(axis=0)
    return -(log_determinant + distance + len(values) * np.log(2 * np.pi)) / 2


def find_dispersion(layout: Layout, progress: Progress) -> Approximation:
    """The count model with the dispersion that best predicts left-out rows; 1 unless that loses."""
    fits: list[Approximation] = []
    scores: list[float] = []

    def fit(steps: float) -> Approximation:
        structure = replace(layout.structure, dispersion=float(_DISPERSION_STEP**steps))
        step = progress.part(1 - 0.7 ** len(fits), 1 - 0.7 ** (len(fits) + 1))
        return approximate(Layout(structure, layout.rows), step, fits[-1] if fits else None)

    while len(fits) < _MOST_DISPERSIONS and (len(fits) < 2 or scores[-1] > scores[-2]):
        fits.append(found := fit(len(fits)))
        predicted = left_out(found.at_mode, found.observed)
        dispersion = found.at_mode.layout.structure.dispersion
        scores.append(tilt(layout.rows.counts, *predicted, dispersion).log_probability.sum())
    best = int(np.argmax(scores))
    if scores[best] - scores[0] < _LEAST_GAIN:
        return fits[0]
    if best == len(fits) - 1:
        return fits[best]
    below, top, above = scores[best - 1 : best + 2]
    return fit(best + (above - below) / (4 * top - 2 * above - 2 * below))


def _propagate(
    layout: Layout, observed: Observed, hyper: Floats, sweeps: int, progress: Progress
) -> tuple[Observed, bool]:
    """Update all rows' normal stand-ins at once, until mu stops moving."""
    before, floor = None, _LEAST_INFORMATION * np.eye(len(observed.values))[:, :, None]
    for sweep in range(sweeps):
        progress.check_cancel()
        solution = Solution(layout, observed, hyper)
        sds = np.sqrt(np.einsum("jji->ji", solution.mu_covariance))
        if before is not None and np.abs((solution.mu - before) / sds).max() < _SETTLED:
            return observed, True
        before, (mean, covariance) = solution.mu, left_out(solution, observed)
        tilted = tilt(layout.counts, mean, covariance)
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
        progress.check_cancel()
        wanted = hyper + axes @ standard
        allowed = wanted.clip(-HYPER_LIMIT, HYPER_LIMIT)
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
        progress.check_cancel()
        slopes.append(Solution(layout, observed, hyper + nudge).gradient())
    curvature = (slopes[0] - np.array(slopes[1:])) / 0.01
    sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
    # An eigenvector's sign is arbitrary, and would let rounding change the draws.
    signs = np.sign(np.sqrt(np.arange(2, len(axes) + 2)) @ axes)
    return np.asarray(axes * signs / np.sqrt(np.maximum(sizes, 0.3)))
