"""Integration over the hyperparameters, on the scale where their prior is standard normal."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats
from ..errors import InputError
from ..latent.search import Optimum, maximise
from ..progress import Progress
from .propagation import Conditional, Propagation, SiteApproximations

_START = {"extra_sd": -0.8, "sigma": -0.3, "rho": 0.0, "time_sd": -0.7, "persistence": 0.5}
_MANY_ROWS = 1000
"""With more, the posterior is close to normal and each point is dear, so there are fewer."""
_MOST_GRID_POINTS = 1500
_NEEDED_EFFICIENCY = (0.5, 0.4, 0.3, 0.2, 0.15, 0.1)
"""Of importance sampling, round by round."""


@dataclass(frozen=True)
class Mixture:
    """Weighted points of the hyperparameters, and the posterior given each."""

    points: Floats
    weights: Floats
    conditionals: list[Conditional]

    def moments(self) -> tuple[Floats, Floats]:
        """The points' mean, and a square root of their covariance."""
        centre = self.weights @ self.points
        away = self.points - centre
        sizes, axes = np.linalg.eigh(away.T * self.weights @ away)
        return centre, axes * np.sqrt(sizes.clip(0))


def find_mode(propagation: Propagation, progress: Progress) -> Optimum:
    """The point z that maximises Laplace's log evidence - z'z / 2."""
    model = propagation.model
    start = np.array([_START[name] for name in model.hyperparameters])
    if not len(start):
        return Optimum(start, 0.0, np.empty((0, 0)))

    def log_posterior(point: Floats) -> float:
        evidence, _ = propagation.laplace(model.from_normal(point), progress.held())
        return evidence - float(point @ point) / 2

    limit = np.full(len(start), 3.5)
    subject = f"The model {model.name}"
    return maximise(log_posterior, start, -limit, limit, subject, progress, enough_gain=0.1)


def integrate(propagation: Propagation, progress: Progress) -> Mixture:
    """A grid around the mode for up to three hyperparameters, or else importance sampling."""
    model, mode = propagation.model, find_mode(propagation, progress.part(0, 0.4))
    # Data seldom leave a hyperparameter vaguer than its prior, whatever the mode's curvature.
    sizes, axes = np.linalg.eigh(mode.covariance)
    root, many = axes * np.sqrt(sizes.clip(max=1)), model.counted.stop > _MANY_ROWS
    method = _on_grid if len(mode.point) <= (2 if many else 3) else _by_importance
    if mixture := method(propagation, mode.point, root, many, progress.part(0.4, 1)):
        return mixture
    raise InputError(
        f"The built-in engine did not converge for the model {model.name}: the data cannot tell "
        "its sources of variation apart. Choose a simpler FAMILY or SPATIAL, or the Stan engine."
    )


def _on_grid(
    propagation: Propagation, centre: Floats, root: Floats, many: bool, progress: Progress
) -> Mixture | None:
    """Spread over a regular grid until the density has faded on every side, whatever its shape."""
    at, dimensions = propagation.model.from_normal, len(centre)
    spacing, fade = (1.6, 4.0) if many else ((1.0, 0.7, 1.0, 1.5)[dimensions], 5.5)
    moves = np.vstack([np.eye(dimensions, dtype=int), -np.eye(dimensions, dtype=int)])
    origin = (0,) * dimensions
    waiting = deque([(origin, propagation.laplace(at(centre), progress.held())[1])])
    points: list[Floats] = []
    seen, parts, heights = {origin}, [], []
    while waiting:
        if len(points) >= _MOST_GRID_POINTS:
            return None
        cell, sites = waiting.popleft()
        point, done = centre + spacing * root @ np.array(cell), len(points) / (len(points) + 20)
        part, sites = propagation.refine(at(point), sites, progress.held(done))
        points.append(point)
        parts.append(part)
        heights.append(part.log_evidence - point @ point / 2)
        if heights[-1] > max(heights) - fade:
            fresh = [near for near in map(tuple, (moves + cell).tolist()) if near not in seen]
            seen.update(fresh)
            waiting.extend((near, sites) for near in fresh)
    return Mixture(np.array(points), special.softmax(heights), parts)


def _by_importance(
    propagation: Propagation, centre: Floats, root: Floats, many: bool, progress: Progress
) -> Mixture | None:
    """Lay points around the mode, and again around their weighted mean until the two agree."""
    scores = _even_scores(len(centre), 16 if many else 96)
    widening = 1.1 if many else 1.25  # The tails are longer than a normal's.
    for attempt, needed in enumerate(_NEEDED_EFFICIENCY):
        step = progress.part(1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1))
        root = widening * root
        points = centre + scores @ root.T
        parts = _refine_at(propagation, centre, points, scores, step)
        priors = (np.square(scores).sum(axis=1) - np.square(points).sum(axis=1)) / 2
        weights = special.softmax(priors + [part.log_evidence for part in parts])
        if 1 / (weights @ weights) > needed * len(weights):
            return Mixture(points, weights, parts)
        shift = weights @ scores
        sizes, axes = np.linalg.eigh((scores - shift).T * weights @ (scores - shift))
        centre, root = centre + root @ shift, root @ axes * np.sqrt(sizes.clip(0.3))
    return None


def _refine_at(
    propagation: Propagation, centre: Floats, points: Floats, scores: Floats, progress: Progress
) -> list[Conditional]:
    """From the middle outwards, each starting from the sites of the nearest point done."""
    at = propagation.model.from_normal
    done: dict[int, Conditional] = {}
    sites: list[SiteApproximations] = []
    for index in np.argsort(np.square(scores).sum(axis=1), kind="stable").tolist():
        here = progress.held(len(done) / len(points))
        if done:
            start = sites[np.square(scores[list(done)] - scores[index]).sum(axis=1).argmin()]
        else:
            start = propagation.laplace(at(centre), here)[1]
        done[index], refined = propagation.refine(at(points[index]), start, here)
        sites.append(refined)
    return [done[index] for index in range(len(points))]


def _even_scores(dimensions: int, pairs: int) -> Floats:
    """Standard normal points: a Kronecker sequence and its mirror image, made uncorrelated."""
    steps = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0][:dimensions])
    half = special.ndtri((np.arange(1, pairs + 1)[:, None] * steps + 0.5) % 1)
    half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / pairs)).T
    return np.vstack([half, -half])
