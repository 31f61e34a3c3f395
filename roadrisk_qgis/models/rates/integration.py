"""Integration over the hyperparameters, on the scale where their prior is standard normal."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from ..arrays import Floats
from ..errors import InputError
from ..latent.search import Optimum, maximise
from ..progress import Progress
from .likelihood import normal_nodes
from .propagation import Conditional, Propagation, Sites

_START = {"extra_sd": -0.8, "sigma": -0.3, "rho": 0.0, "time_sd": -0.7, "persistence": 0.5}
_MAX_ROUNDS = 6
_MANY_ROWS = 1000


@dataclass(frozen=True)
class Mixture:
    points: Floats
    weights: Floats
    conditionals: list[Conditional]
    centre: Floats
    root: Floats
    """With `centre`, the normal distribution that has the points' weighted moments."""
    efficiency: float
    """1 if the points were laid out for exactly this posterior, and near 0 if they missed it."""


def find_mode(propagation: Propagation, progress: Progress) -> Optimum:
    model = propagation.model
    start = np.array([_START[name] for name in model.hyperparameters])
    if not len(start):
        return Optimum(start, 0.0, np.empty((0, 0)))

    def log_posterior(point: Floats) -> float:
        evidence, _ = propagation.laplace(model.from_normal(point), progress.part(0, 0))
        return evidence - float(point @ point) / 2

    limit = np.full(len(start), 3.5)
    subject = f"The model {model.name}"
    return maximise(log_posterior, start, -limit, limit, subject, progress, enough_gain=0.1)


def integrate(propagation: Propagation, progress: Progress) -> Mixture:
    """Lay points around the mode, and again around their weighted mean until the two agree."""
    model, mode = propagation.model, find_mode(propagation, progress.part(0, 0.4))
    # Data seldom leave a hyperparameter vaguer than its prior, whatever the mode's curvature.
    sizes, axes = np.linalg.eigh(mode.covariance)
    centre, root = mode.point, axes * np.sqrt(sizes.clip(max=1))
    scores, base_weights = _layout(len(centre), model.counted.stop)
    for attempt in range(_MAX_ROUNDS):
        step = progress.part(1 - 0.6 / 2**attempt, 1 - 0.3 / 2**attempt)
        points = centre + scores @ root.T
        conditionals = _refine_at(propagation, centre, points, scores, step)
        log_ratios = np.array([one.log_evidence for one in conditionals])
        log_ratios += (np.square(scores).sum(axis=1) - np.square(points).sum(axis=1)) / 2
        weights = special.softmax(log_ratios + np.log(base_weights))
        efficiency = float(1 / (weights**2 / base_weights).sum())
        shift = weights @ scores
        sizes, axes = np.linalg.eigh((scores - shift).T * weights @ (scores - shift))
        centre, root = centre + root @ shift, root @ axes * np.sqrt(sizes.clip(0.3))
        if efficiency > (0.6, 0.5, 0.3, 0.2, 0.15, 0.1)[attempt] and sizes.max(initial=1) < 1.6:
            return Mixture(points, weights, conditionals, centre, root, efficiency)
    raise InputError(
        f"The built-in engine did not converge for the model {model.name}: the data cannot tell "
        "its sources of variation apart. Choose a simpler FAMILY or SPATIAL, or the Stan engine."
    )


def _refine_at(
    propagation: Propagation, centre: Floats, points: Floats, scores: Floats, progress: Progress
) -> list[Conditional]:
    """From the middle outwards, each starting from the sites of the nearest point done."""
    at = propagation.model.from_normal
    done: dict[int, Conditional] = {}
    sites: list[Sites] = []
    for index in np.argsort(np.square(scores).sum(axis=1), kind="stable").tolist():
        here = progress.part(len(done) / len(points), len(done) / len(points))
        if done:
            start = sites[np.square(scores[list(done)] - scores[index]).sum(axis=1).argmin()]
        else:
            start = propagation.laplace(at(centre), here)[1]
        done[index], refined = propagation.refine(at(points[index]), start, here)
        sites.append(refined)
    return [done[index] for index in range(len(points))]


def _layout(dimensions: int, rows: int) -> tuple[Floats, Floats]:
    """Points and weights for a standard normal. With few rows the posterior is far from one."""
    many = rows > _MANY_ROWS
    if dimensions <= 2:
        nodes, weights = normal_nodes((1, 5, 3)[dimensions] if many else (1, 11, 7)[dimensions])
        grid = np.array(list(product(range(len(nodes)), repeat=dimensions)), dtype=np.int64)
        return nodes[grid], weights[grid].prod(axis=1)
    # An evenly spread (Kronecker) sequence and its mirror image, made exactly uncorrelated.
    steps = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0][:dimensions])
    half = special.ndtri((np.arange(1, (16 if many else 64) + 1)[:, None] * steps + 0.5) % 1)
    half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
    return np.vstack([half, -half]), np.full(2 * len(half), 0.5 / len(half))
