"""Finding fields that give the severity away, such as counts of victims."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..progress import Progress, in_background
from .classes import Classes
from .factors import Factor, Kind, Values
from .model import Recipe
from .shap_values import ForestExplainer
from .training import TrainingSample, boost

_MOST_EXPLAINED = 0.7
"""Of a class's uncertainty. The circumstances of real crashes explain far less than half."""
_LEAST_CASES, _LEAST_EVIDENCE = 5, 20
_PROBE = {"max_depth": 6, "eta": 0.5, "lambda": 1, "min_child_weight": 0.5, "max_delta_step": 2}
_PROBE_CRASHES, _PROBE_ROUNDS, _BINS = 20_000, 60, 20
_CURE = (
    "Such a field records the outcome, as a count of victims does, and the model would learn "
    "nothing else. Choose only what describes the circumstances."
)


def refuse_leaks(sample: TrainingSample, classes: Classes, seed: int, progress: Progress) -> None:
    """Stops the run if one factor, or several together, all but tell the severity."""
    alone = []
    for index, factor in enumerate(sample.factors):
        progress(0.3 * index / len(sample.factors))
        if (given := _given_away(_bins(factor, sample.values[:, index]), sample)).any():
            alone.append(f"'{factor.field}' tells whether it is {classes.labels[given.argmax()]}")
    if alone:
        raise InputError(f"A factor gives the severity away: {'; '.join(alone)}. {_CURE}")
    if len(sample.factors) > 1:
        _refuse_joint_leak(sample, classes, seed, progress.part(0.3, 1))


def _bins(factor: Factor, values: Values) -> Ints:
    """Numbers by quantile, with the least value apart: a count of deaths is nearly always 0."""
    known = values[~np.isnan(values)]
    if factor.kind is not Kind.NUMBER or factor.levels:
        return factor.groups(values)
    raised = known[known > known.min()]
    cuts = np.unique(np.quantile(raised, np.arange(_BINS) / _BINS, method="lower"))
    return np.where(np.isnan(values), len(cuts) + 1, np.digitize(values, cuts))


def _given_away(bins: Ints, sample: TrainingSample) -> Bools:
    """The classes that the bins nearly settle, often rule out, or often make certain."""
    shape, shares, totals = (bins.max() + 1, sample.class_count), sample.frequencies, sample.counts
    cases = np.bincount(bins * shape[1] + sample.severity, minlength=shape[0] * shape[1])
    cases = cases.reshape(shape)
    size = cases.sum(axis=1, keepdims=True)
    # Each crash is predicted from the others of its bin, so that tiny bins prove nothing.
    others = np.maximum(size, 1)
    loss = -cases * np.log((np.maximum(cases - 1, 0) + shares) / others)
    loss -= (size - cases) * np.log((np.maximum(size - cases - 1, 0) + 1 - shares) / others)
    settled = _explained(loss.sum(axis=0) / len(sample), shares) > _MOST_EXPLAINED

    expected = size * shares
    never = (expected >= _LEAST_EVIDENCE) & (cases <= 0.005 * expected)
    ruled_out = (np.where(never, size, 0).sum(axis=0) >= 0.3 * len(sample)) & (shares >= 0.05)
    always = (size >= _LEAST_EVIDENCE) & (cases >= 0.99 * size)
    certain = (np.where(always, cases, 0).sum(axis=0) >= 0.25 * totals) & (shares < 1 / 3)
    return np.asarray((settled | ruled_out | certain) & (totals >= _LEAST_CASES))


def _refuse_joint_leak(
    sample: TrainingSample, classes: Classes, seed: int, progress: Progress
) -> None:
    """Deep, quick trees find what only several fields tell, such as people less the unharmed."""
    rest, test = sample.at_most(_PROBE_CRASHES, seed).held_back(4, seed)
    probe = boost(rest, Recipe.CALIBRATED, _PROBE, seed, progress, _PROBE_ROUNDS)
    p = np.clip(probe.probabilities(test), 1e-9, 1 - 1e-9)
    happened = test.severity[:, None] == np.arange(sample.class_count)
    explained = _explained(-np.log(np.where(happened, p, 1 - p)).mean(axis=0), test.frequencies)
    explained[test.counts < _LEAST_CASES] = 0
    if explained.max() > _MOST_EXPLAINED:
        k = int(explained.argmax())
        explainer = ForestExplainer.of(probe.as_member(rest, _PROBE).forest, progress.held(1))
        matrix = probe.encoding.matrix(test.values)
        shap, _ = in_background(lambda: explainer.explain(matrix), progress.held(1))
        weight = np.abs(shap[:, k]).mean(axis=0)
        leading = np.flatnonzero(weight >= 0.2 * weight.max()).tolist()
        names = ", ".join(f"'{sample.factors[index].field}'" for index in leading)
        raise InputError(
            f"Factors give the severity away: {names} together tell almost without fail whether "
            f"it is {classes.labels[k]}. {_CURE}"
        )


def _explained(loss: Floats, shares: Floats) -> Floats:
    """The share of each class's entropy, against the rest, that a prediction removes."""
    return np.asarray(1 + loss / (shares * np.log(shares) + (1 - shares) * np.log1p(-shares)))
