"""The dots of a beeswarm, for the report's figures and the explorer."""

import numpy as np

from ...roadrisk_qgis.models.arrays import Floats, Ints, expand
from ...roadrisk_qgis.models.severity.factors import Factor, Kind, Values
from ...roadrisk_qgis.palette import CATEGORIES, GREY, SEQUENTIAL

_SWARM_BINS = 60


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
