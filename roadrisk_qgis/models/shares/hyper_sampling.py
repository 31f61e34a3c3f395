"""The hyperparameters' posterior: importance sampling around the mode, or a Metropolis chain.

A small table often cannot tell which class a variation belongs to. The posterior is then L-shaped,
and no proposal around the mode reaches its arms. There, a chain is both needed and affordable.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..progress import Progress
from .built_in import HYPER_LIMIT, Approximation, left_out, normal_log_density
from .gaussian import Solution
from .multinomial import normal_points, tilt
from .structure import ShareModel

_WELL_SAMPLED, _LEAST_EFFECTIVE_SHARE = 0.6, 0.15
_MOST_CELLS_FOR_A_CHAIN = 3000
_PROBE = 1.7
_NEGLIGIBLE = 0.3


@dataclass(frozen=True)
class HyperSample:
    """Points of the hyperparameters, with draws allotted in proportion to their weights."""

    points: Floats
    pairs: list[int]
    """How many pairs of draws each point gets."""
    diagnostics: dict[str, float]

    @classmethod
    def of(cls, points: Floats, weights: Floats, pairs: int, **diagnostics: float) -> "HyperSample":
        """Share out `pairs` by systematic rounding, and drop the points that get none."""
        shares = np.diff((pairs * weights.cumsum() / weights.sum()).round(), prepend=0).astype(int)
        return cls(points[shares > 0], shares[shares > 0].tolist(), diagnostics)


def sample_hyper(
    found: Approximation, rng: np.random.Generator, points: int, pairs: int, progress: Progress
) -> HyperSample:
    """The proposal is normal along each axis, with a scale of its own to either side."""
    mode, axes, layout = found.at_mode, found.axes, found.at_mode.layout
    of_counts, cells = layout.structure.model is ShareModel.COUNTS, found.observed.values.size
    small = of_counts and cells <= _MOST_CELLS_FOR_A_CHAIN

    def hypers(standard: Floats) -> Floats:
        return np.asarray((mode.hyper + standard @ axes.T).clip(-HYPER_LIMIT, HYPER_LIMIT))

    def heights(standard: Floats, corrected: bool, progress: Progress) -> Floats:
        results = []
        for done, hyper in enumerate(hypers(standard)):
            progress(done / len(standard))
            results.append(_height(found, hyper, corrected))
        return np.array(results).T

    steps = _PROBE * np.vstack([np.zeros(len(axes)), -np.eye(len(axes)), np.eye(len(axes))])
    probes = heights(steps, of_counts, progress.part(0, 0.1))
    probes = probes[:, 1:] - probes[:, :1]
    drops = np.maximum(-probes.sum(axis=0), 1e-6).reshape(2, -1, 1)
    below, above = (_PROBE / np.sqrt(2 * drops)).clip(0.4, 3)
    unit = normal_points(rng, len(axes), max(points // 2, 2 * len(axes)))
    scales = np.where(unit < 0, below, above)
    standard, corrected = (unit * scales).T, bool(np.abs(probes[1]).max() > _NEGLIGIBLE)
    logs = heights(standard, corrected, progress.part(0.1, 0.3 if small else 1)).sum(axis=0)
    logs += (unit**2 / 2 + np.log(scales)).sum(axis=0)

    for tempering in np.arange(20, -1, -1) / 20:
        weights = np.exp(tempering * (logs - logs.max()))
        effective = float(weights.sum() ** 2 / (weights**2).sum())
        if small and effective < _WELL_SAMPLED * len(weights):
            length = int(np.clip(3e6 / (cells + mode.core.size**2 / 20), 2000, 5000))
            chain = _metropolis(found, corrected, rng, length, progress.part(0.3, 1))
            kept = chain[length // 20 :: length // 400]
            return HyperSample.of(kept, np.ones(len(kept)), pairs, metropolis_steps=length)
        if effective >= _LEAST_EFFECTIVE_SHARE * len(weights):
            break
    checks = {"effective_points": effective, "weight_tempering": float(tempering)}
    return HyperSample.of(hypers(standard), weights, pairs, **checks)


def _metropolis(
    found: Approximation, corrected: bool, rng: np.random.Generator, length: int, progress: Progress
) -> Floats:
    """Each step moves one hyperparameter, or exchanges two standard deviations of one level."""
    structure, hyper = found.at_mode.layout.structure, found.at_mode.hyper
    per_level = structure.sds_per_level
    exchanges = len(structure.levels) if per_level > 1 else 0
    reach = 2.5 * np.linalg.norm(found.axes, axis=1).clip(0, 1)
    height, chain = sum(_height(found, hyper, corrected)), np.empty((length, len(hyper)))
    for step in range(length):
        progress(step / length)
        trial, which = hyper.copy(), step % (len(hyper) + exchanges)
        if which < len(hyper):
            trial[which] += reach[which] * rng.standard_normal()
        else:
            pair = (which - len(hyper)) * per_level + rng.permutation(per_level)[:2]
            trial[pair] = trial[pair[::-1]]
        reached = (
            -np.inf if np.abs(trial).max() > HYPER_LIMIT else sum(_height(found, trial, corrected))
        )
        if reached > height - rng.exponential():
            hyper, height = trial, reached
        chain[step] = hyper
    return chain


def _height(found: Approximation, hyper: Floats, corrected: bool) -> tuple[float, float]:
    """The log posterior with the counts' stand-ins, and what the counts themselves add to it.

    The stand-ins were made for the mode. With few victims a row, they alone would make the
    variances seem too well known.
    """
    layout, observed = found.at_mode.layout, found.observed
    solution = Solution(layout, observed, hyper)
    if not corrected:
        return solution.log_posterior, 0.0
    mean, covariance = left_out(solution, observed)
    stand_ins = normal_log_density(observed.values, mean, covariance + observed.noise)
    counts = tilt(layout.counts, mean, covariance).log_probability
    return solution.log_posterior, float((counts - stand_ins).sum())
