"""SHAP values summed up: by factor and its values, by cell of the confusion matrix and by road."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Labels, evenly
from ..progress import Progress
from .analysis import Analysis
from .factors import Values
from .quality import ratio

CAVEAT = "SHAP values describe the model, not causes."
_SPREAD_CRASHES = 200_000


@dataclass(frozen=True)
class ConfusionCells:
    """A row per district, observed class and predicted class, with the predicted class's SHAP."""

    district: Ints
    """-1 for the crashes in no district."""
    observed: Ints
    predicted: Ints
    crashes: Ints
    mean: Floats
    mean_size: Floats


@dataclass(frozen=True)
class Importance:
    """Mean absolute SHAP values, with a column per factor."""

    by_class: Floats
    when_right: Floats
    """Over the crashes of each class that were predicted right; NaN if there are none."""
    on_severity: Floats


def importance(analysis: Analysis, progress: Progress) -> Importance:
    """Each factor's mean |SHAP| over the scored crashes."""
    result, k = analysis.explanation, len(analysis.model.classes)
    by_class = []
    for own in range(k):
        progress(own / k)
        by_class.append(np.abs(result.shap[result.scored, own]).mean(axis=0, dtype=float))
    right = analysis.judged & (analysis.observed == result.predicted)
    return Importance(
        np.array(by_class),
        group_means(result.predicted[right], np.abs(result.shap_of_predicted[right]), k),
        np.abs(analysis.severity_effects[result.scored]).mean(axis=0, dtype=float),
    )


def some_scored(analysis: Analysis, most: int) -> Ints:
    """Up to `most` of the scored crashes, evenly spaced among the rows."""
    rows = np.flatnonzero(analysis.explanation.scored)
    return rows[evenly(len(rows), most)]


def shap_spread(analysis: Analysis, k: int, factor: int, most: int) -> tuple[Ints, Floats]:
    """A factor's `most` commonest groups, and the quantiles of their SHAP values for class k.

    The quantiles are in rows: 5%, 25%, 50%, 75% and 95%.
    """
    rows = some_scored(analysis, _SPREAD_CRASHES)
    groups = analysis.model.factors[factor].groups(analysis.values[rows, factor])
    counts, shap = np.bincount(groups), analysis.explanation.shap[rows, k, factor]
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(most, (counts > 0).sum())])
    quantiles = [np.quantile(shap[groups == g], [0.05, 0.25, 0.5, 0.75, 0.95]) for g in shown]
    return shown, np.transpose(quantiles)


def confusion_cells(analysis: Analysis, district_of_crash: Ints, districts: int) -> ConfusionCells:
    """The mean and mean absolute SHAP values in each cell of each district's confusion matrix."""
    rows, k = analysis.judged, len(analysis.model.classes)
    shape, explanation = (districts + 1, k, k), analysis.explanation
    parts = district_of_crash[rows] + 1, analysis.observed[rows], explanation.predicted[rows]
    cell, count = np.ravel_multi_index(parts, shape), (districts + 1) * k * k
    shap, crashes = explanation.shap_of_predicted[rows], np.bincount(cell, minlength=count)
    kept = slice(0 if crashes[: k * k].any() or not districts else k * k, None)
    district, observed, predicted = np.unravel_index(np.arange(count)[kept], shape)
    means = (group_means(cell, values, count)[kept] for values in (shap, np.abs(shap)))
    return ConfusionCells(district - 1, observed, predicted, crashes[kept], *means)


def road_effects(analysis: Analysis, road_of_crash: Ints, roads: int) -> tuple[Ints, Floats]:
    """Each road's scored crashes, and each factor's mean effect on their severity."""
    rows = analysis.explanation.scored & (road_of_crash >= 0)
    road = road_of_crash[rows]
    return np.bincount(road, None, roads), group_means(road, analysis.severity_effects[rows], roads)


def group_means(group: Ints, values: Values, count: int) -> Floats:
    """The mean of each column in each of `count` groups; NaN for an empty one."""
    sums = np.column_stack([np.bincount(group, column, count) for column in values.T])
    return ratio(sums, np.bincount(group, minlength=count)[:, None])


def leading(effects: Floats | Values, analysis: Analysis) -> tuple[Labels, Floats]:
    """In each row, the factor of the largest effect in either direction, and that effect."""
    top = np.abs(effects).argmax(axis=1)
    effect = effects[np.arange(len(top)), top].astype(float)
    names = np.array([*(factor.name for factor in analysis.model.factors), None], dtype=object)
    return names[np.where(np.abs(effect) > 0, top, -1)], effect
