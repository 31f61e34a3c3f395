"""The fitted shares of each row, area and period, from the posterior's draws."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..arrays import Floats, Ints, Labels
from ..progress import Progress
from . import blocks
from .engines import own_effect_roots, row_noise
from .posterior import SharePosterior
from .structure import ShareModel
from .victims import Prepared

_CELLS_AT_ONCE = 40_000
_MOST_PERIODS = 400


@dataclass(frozen=True)
class ShareEstimate:
    """Means and 95% intervals."""

    mean: Floats
    low: Floats
    high: Floats
    sd: Floats

    @classmethod
    def of(cls, draws: NDArray[np.floating[Any]]) -> "ShareEstimate":
        """Summaries over the last axis, which holds the draws."""
        ordered, tail = np.sort(draws), round(0.025 * (draws.shape[-1] - 1))
        mean, sd = draws.mean(axis=-1, dtype=float), draws.std(axis=-1)
        return cls(
            mean,
            *(part.astype(float) for part in (ordered[..., tail], ordered[..., -1 - tail], sd)),
        )


@dataclass(frozen=True)
class Grouped:
    """Shares among all the victims of each area or period; the last class is the severe share."""

    labels: Labels
    position: Floats
    victims: Floats
    observed: Floats
    fitted: ShareEstimate
    p_exceed: Floats


@dataclass(frozen=True)
class Shares:
    """The classes are in the user's order, and after them comes the severe classes' joint share."""

    overall: Floats
    observed: Floats
    rows: ShareEstimate
    """Classes by the table's rows, NaN where a row cannot be predicted."""
    p_exceed: Floats
    """The probability that the severe share is above the overall one."""
    by_area: Grouped
    """Of the severe share alone. Without area ids, each row is an area."""
    by_period: Grouped | None
    deviance: tuple[float, float]
    """The mean multinomial deviance, and that at the mean log-ratios, without their constant."""


def with_severe(prepared: Prepared, values: Floats) -> Floats:
    """From the models' order of classes to the user's, with the severe classes' sum appended."""
    ordered = values[np.argsort(prepared.victims.order)]
    return np.concatenate([ordered, ordered[list(prepared.victims.severe)].sum(axis=0)[None]])


def summarise(
    prepared: Prepared, posterior: SharePosterior, seed: int, progress: Progress
) -> Shares:
    """Turn draws of the log-ratios into shares, and pool them by victims for areas and periods."""
    rows, victims, structure = prepared.rows, prepared.victims, posterior.layout.structure
    draws, size, fitted = posterior.hyper.shape[1], victims.counts.shape[1], prepared.fitted
    counts, totals = with_severe(prepared, rows.counts), rows.counts.sum(axis=0)
    overall, roots = counts.sum(axis=1) / totals.sum(), own_effect_roots(structure, posterior.hyper)
    areas = _Pool(rows.area, totals, 1, draws) if 1 < rows.area.max() + 1 < len(rows) else None
    periods = None if victims.time is None else _period_pool(prepared, len(counts), draws)

    stats, p_exceed = np.full((4, len(counts), size), np.nan), np.full(size, np.nan)
    deviance, step = np.zeros(2), max(_CELLS_AT_ONCE // draws, 1)
    starts = [*range(0, fitted, step), *range(fitted, len(rows), step)]
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
        progress(start / len(rows))
        part = np.arange(start, stop)
        ratios = posterior.mu(rows.take(part))
        if start < fitted:
            ratios += posterior.own_effects(part, ratios)
        else:
            noise = row_noise(rows.key[part], structure.ratios, draws, seed)
            ratios += blocks.times(roots[:, :, None], noise)
        if structure.model is ShareModel.COUNTS and start < fitted:
            deviance += _deviances(posterior.layout.counts[:, part], ratios)
        shares = with_severe(prepared, blocks.to_shares(ratios.astype(np.float32)))
        stats[:, :, prepared.places[part]] = list(vars(ShareEstimate.of(shares)).values())
        p_exceed[prepared.places[part]] = (shares[-1] > overall[-1]).mean(axis=1)
        for pool in filter(None, (areas, periods)):
            pool.add(part, shares)
    stats[0] /= stats[0, :-1].sum(axis=0)  # Single precision leaves the sum a little off 1.

    used, observed = prepared.places[:fitted], np.full((len(counts), size), np.nan)
    observed[:, used] = counts[:, :fitted] / totals[:fitted]
    numbers = np.array([f"row {row + 1}" for row in range(size)], dtype=object)
    names = numbers if victims.area_labels is None else victims.area_labels
    if areas:
        by_area = areas.result(names[prepared.places], rows.area.astype(float), counts, overall[-1])
    else:
        own = ShareEstimate(*stats[:, -1:, used])
        single = rows.area.max() == 0 and victims.time_labels is not None
        labels = np.asarray(victims.time_labels if single else names)[used]
        by_area = Grouped(
            labels, used.astype(float), totals[:fitted], observed[-1:, used], own, p_exceed[used]
        )
    by_period = None
    if periods and victims.time is not None and victims.time_labels is not None:
        when = victims.time_labels[prepared.places], victims.time[prepared.places]
        by_period = periods.result(*when, counts, overall[-1])
    pair = float(deviance[0]), float(deviance[1])
    return Shares(overall, observed, ShareEstimate(*stats), p_exceed, by_area, by_period, pair)


def _deviances(counts: Floats, ratios: Floats) -> Floats:
    centre, totals = ratios.mean(axis=2), counts.sum(axis=0)
    normalisers = blocks.log_normaliser(ratios).mean(axis=1), blocks.log_normaliser(centre)
    return np.array([2 * (totals @ one - (counts[1:] * centre).sum()) for one in normalisers])


class _Pool:
    """The draws of groups' shares, as weighted means of their rows' last `classes` shares."""

    def __init__(self, group: Ints, weights: Floats, classes: int, draws: int) -> None:
        self._group, self._weights = group, np.bincount(group, weights)
        parts = weights / np.maximum(self._weights[group], 1e-300)
        self._means = sparse.csc_matrix((parts, (group, np.arange(len(group)))), dtype=np.float32)
        self._draws = np.zeros((classes, len(self._weights), draws), dtype=np.float32)

    def add(self, rows: Ints, shares: Floats) -> None:
        touched = np.unique(self._group[rows])
        means = self._means[:, rows][touched]
        for own, values in zip(self._draws, shares[-len(self._draws) :], strict=True):
            own[touched] += means @ values

    def result(self, labels: Labels, position: Floats, counts: Floats, threshold: float) -> Grouped:
        order, kept = np.lexsort((position, self._group)), self._weights > 0
        first = order[np.unique(self._group[order], return_index=True)[1]][kept]
        sums = np.array([np.bincount(self._group, own)[kept] for own in counts])
        victims, draws = sums[:-1].sum(axis=0), self._draws[:, kept]
        observed = sums[-len(draws) :] / np.where(victims > 0, victims, np.nan)
        above = (draws[-1] > threshold).mean(axis=1)
        return Grouped(
            labels[first], position[first], victims, observed, ShareEstimate.of(draws), above
        )


def _period_pool(prepared: Prepared, classes: int, draws: int) -> _Pool | None:
    rows = prepared.rows
    times, period = np.unique(
        np.asarray(prepared.victims.time)[prepared.places], return_inverse=True
    )
    if len(times) < 2:
        return None
    period //= ceil(len(times) / _MOST_PERIODS)
    # In a period without victims, each area weighs as it does in the others.
    totals = rows.counts.sum(axis=0)
    usual = np.bincount(rows.area, totals) / np.maximum(np.bincount(rows.area, totals > 0), 1)
    weights = np.where(np.bincount(period, totals)[period] > 0, totals, usual[rows.area])
    return _Pool(period, weights, classes, draws)
