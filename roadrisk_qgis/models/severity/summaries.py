"""SHAP values summed up: by cell of the confusion matrix, by road, and as a beeswarm."""

from dataclasses import dataclass

import numpy as np

from ...palette import CATEGORIES, GREY, SEQUENTIAL
from ..arrays import Floats, Ints, Labels, expand
from ..progress import Progress
from .analysis import Analysis
from .factors import Factor, Kind, Values
from .quality import ratio

CAVEAT = "SHAP values describe the model, not causes."
_SWARM_BINS = 60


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


def confusion_cells(analysis: Analysis, district_of_crash: Ints, districts: int) -> ConfusionCells:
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
    sums = np.column_stack([np.bincount(group, column, count) for column in values.T])
    return ratio(sums, np.bincount(group, minlength=count)[:, None])


def leading(effects: Floats | Values, analysis: Analysis) -> tuple[Labels, Floats]:
    """In each row, the factor of the largest effect in either direction, and that effect."""
    top = np.abs(effects).argmax(axis=1)
    effect = effects[np.arange(len(top)), top].astype(float)
    names = np.array([*(factor.name for factor in analysis.model.factors), None], dtype=object)
    return names[np.where(np.abs(effect) > 0, top, -1)], effect


def swarm_offsets(shap: Floats | Values, reach: float) -> Floats:
    """Heights from -1 to 1 that stack the dots of like values, which lie within +-`reach`."""
    bins = np.round((shap / (reach or 1.0) + 1) * _SWARM_BINS / 2).astype(np.int64)
    counts = np.bincount(bins)
    group, place = expand(counts)
    offsets = np.empty(len(shap))
    offsets[np.argsort(bins, kind="stable")] = place - (counts[group] - 1) / 2
    return offsets / np.maximum(counts[bins] / 2, 4) * np.sqrt(counts[bins] / counts.max())


def dot_colours(factor: Factor, values: Values) -> tuple[list[tuple[str, str]], Ints]:
    """A legend of labels and colours, and each value's place in it. Rare values share grey."""
    groups, labels = factor.groups(values), factor.group_labels
    counts = np.bincount(groups, minlength=len(labels))[:-1]
    ordered = factor.kind is Kind.NUMBER and len(counts) > 2
    colours = SEQUENTIAL if ordered else CATEGORIES[:6]
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(len(colours), (counts > 0).sum())])
    by_rank = len(counts) > len(colours)  # Else a value keeps its colour from plot to plot.
    legend = [(labels[g], colours[rank if by_rank else g]) for rank, g in enumerate(shown)]
    place = np.full(len(labels), len(shown))
    place[shown] = np.arange(len(shown))
    if (place[groups] == len(shown)).any():
        legend.append(("other" if (counts > 0).sum() > len(shown) else labels[-1], GREY))
    return legend, place[groups]
