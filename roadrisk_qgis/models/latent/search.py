"""The search for a model's few hyperparameters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import SILENT, Progress, on_threads

_MAX_STEPS = 60
_NUDGE = 0.01
_LONGEST_STEP = 1.5
_FLATTEST = 0.01


@dataclass(frozen=True)
class Optimum:
    """The mode of a log density, and its height there."""

    point: Floats
    value: float
    covariance: Floats
    """The inverse of the curvature, for integrating. No standard deviation in it is above 10."""


def maximise(
    objective: Callable[[Floats], float],
    start: Floats,
    lower: Floats,
    upper: Floats,
    subject: str,
    progress: Progress = SILENT,
    enough_gain: float = 0.01,
    nearby: Callable[[Floats], float] | None = None,
) -> Optimum:
    """The mode of a log density within bounds, by Newton's method on finite differences.

    Use scales on which 1 is a large step, such as logarithms and logits. The objective is also
    called 0.01 beyond the bounds. The search ends when a step promises less than `enough_gain`,
    and otherwise raises an `InputError` that starts with `subject`, such as "The network field".

    `nearby` is the objective in a form that several threads can call at once. It gets only
    points next to the last one that `objective` got.
    """

    def evaluate(points: list[Floats]) -> list[float]:
        waiting = progress.held()
        return on_threads(nearby, points, waiting) if nearby else list(map(objective, points))

    point = np.clip(np.asarray(start, dtype=np.float64), lower, upper)
    value = objective(point)
    for count in range(_MAX_STEPS):
        progress(1 - 0.7**count)
        gradient, curvature = _derivatives(evaluate, point, value)
        if not np.isfinite(curvature).all():
            break
        held = ((point <= lower) & (gradient < 0)) | ((point >= upper) & (gradient > 0))
        free = np.flatnonzero(~held)
        step = np.zeros(len(point))
        step[free] = _bounded_step(gradient[free], curvature[np.ix_(free, free)])
        promised = float(gradient @ step) / 2
        sizes, axes = np.linalg.eigh(curvature)
        covariance = (axes / np.maximum(np.abs(sizes), _FLATTEST)) @ axes.T
        before = value
        for shrink in range(1 if promised < enough_gain else 8):
            trial = np.clip(point + step / 3**shrink, lower, upper)
            if (reached := objective(trial)) > value:
                point, value = trial, reached
                break
        stuck = value == before
        if promised < enough_gain or (stuck and promised < 10 * enough_gain):
            return Optimum(point, value, covariance)
        if stuck:
            break
    raise InputError(f"{subject} did not converge. Look for extreme values in the data.")


def _derivatives(
    evaluate: Callable[[list[Floats]], list[float]], point: Floats, value: float
) -> tuple[Floats, Floats]:
    """The gradient, and minus the second derivatives."""
    nudges = _NUDGE * np.eye(len(point))
    one, other = np.triu_indices(len(point), 1)
    around = point + np.vstack([nudges, -nudges, nudges[one] + nudges[other]])
    up, down, both = np.split(np.array(evaluate(list(around))), [len(point), 2 * len(point)])
    with np.errstate(invalid="ignore"):
        second = np.diag(up + down - 2 * value)
        second[one, other] = second[other, one] = both - up[one] - up[other] + value
        return (up - down) / (2 * _NUDGE), -second / _NUDGE**2


def _bounded_step(gradient: Floats, curvature: Floats) -> Floats:
    """Newton's step, made to go uphill, and shortened along each flat axis on its own."""
    sizes, axes = np.linalg.eigh(curvature)
    along = (axes.T @ gradient) / np.maximum(np.abs(sizes), _FLATTEST)
    return axes @ along.clip(-_LONGEST_STEP, _LONGEST_STEP)
