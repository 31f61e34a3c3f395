"""A permutation score test of whether regions share one variogram and one trend.

Under the overall model, each feature's error given the features before it (in a random order),
divided by its standard deviation, is an independent z. With v that error's variance and e the
error, the feature's score for a parameter is

    s = -z de / sqrt(v) + (z^2 - 1) dlog(v) / 2

A region that needs other parameters has a large sum of scores. How large is judged by shuffling
the z among similar features, so the test does not assume normal errors: shares of small counts
are far from normal, and a likelihood-ratio test would raise false alarms on them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints, expand
from ..kriging.neighbourhoods import Conditioning
from ..kriging.observations import Sample
from ..kriging.variogram import Variogram
from ..progress import Progress, in_chunks
from ..regression import least_squares
from .replicas import draw_replicas

PERMUTATIONS = 999
_NEIGHBOURS = 60
_MOST_TERMS = 40_000
_FEWEST_IN_A_STRATUM = 40
_COLUMNS_AT_A_TIME = 16
_NUDGE = 1e-4
_REPLICA_BATCHES, _REPLICAS_AT_A_TIME = 4, 24
_NEARLY_EXACT = 1000
"""Up to this many features, the neighbours leave no correlation that matters."""


class Aspect(Enum):
    """What regions can differ in."""

    VARIOGRAM = "variogram"
    LEVEL = "mean level"
    EFFECTS = "covariates' effects"


@dataclass(frozen=True)
class Homogeneity:
    """Every p-value allows for the several aspects, and those of regions for the many regions."""

    p_value: float
    by_aspect: dict[Aspect, float]
    by_region: dict[Aspect, Floats]
    """Each region against the rest."""
    features: int


_Statistic = Callable[[Floats], Floats]
"""From a row of z per shuffle to a row of statistics: that of all regions, then each one's."""


def compare_regions(
    sample: Sample,
    variogram: Variogram,
    region: Ints,
    bounded: bool,
    seed: int,
    progress: Progress,
) -> Homogeneity:
    """`region` numbers the sample's rows from 0, with -1 for those outside the test.

    `bounded` values, such as shares and rates, may be noisier where they are higher.
    """
    rows = _terms(region)
    count = int(region.max()) + 1
    edges = np.searchsorted(region[rows], np.arange(count + 1)).tolist()
    spans = [slice(*ends) for ends in pairwise(edges)]
    early = progress.held()
    found = in_chunks(
        lambda part: sample.tree.nearest(sample.points[rows[part]], _NEIGHBOURS, rows[part]),
        len(rows),
        4096,
        early,
    )
    terms = Conditioning(sample, rows, np.concatenate(found))

    base = terms.innovations(variogram, np.column_stack([sample.values, sample.matrix]), early)
    deviation, whitened = np.sqrt(base.variance), base.whitened()
    trend = whitened[:, 1:]
    fit = least_squares(trend, whitened[:, 0])
    z, residuals = fit.residuals, (sample.values - sample.matrix @ fit.coefficients)[:, None]
    shifts, spreads = [], []
    for name in ("nugget", "partial_sill", "range", "sampling"):
        nudged = replace(variogram, **{name: getattr(variogram, name) * (1 + _NUDGE)})
        if nudged != variogram:
            near = terms.innovations(nudged, residuals, progress.held(0.2))
            shifts.append((z - near.columns[:, 0] / deviation) / _NUDGE)
            spreads.append(np.log(near.variance / base.variance) / (2 * _NUDGE))
    levels = []
    for start in range(0, count, _COLUMNS_AT_A_TIME):
        members = region[:, None] == np.arange(start, min(start + _COLUMNS_AT_A_TIME, count))
        level = terms.innovations(variogram, members.astype(float), progress.held(0.4))
        levels.append(level.whitened())

    likeness = [sample.inverse_sizes[rows], base.variance]
    if bounded:
        likeness.insert(1, sample.values[rows] - z * deviation)
    # In the sample's order, so that the shuffles do not depend on how the regions are numbered.
    strata = [stratum[np.argsort(rows[stratum])] for stratum in _strata(likeness)]
    squares = _centred(z**2, strata)
    z = _centred(z, strata)
    # Or a noisy region would seem to have another trend, too.
    even = np.concatenate([z[span] / max(z[span].std(), 0.3) for span in spans])
    by_shift, by_spread = np.transpose(shifts), np.transpose(spreads)
    slopes = np.stack([by_shift, by_spread * squares.std()])
    tests = {
        Aspect.VARIOGRAM: (np.stack([z, squares / squares.std()]), _score_test(slopes, spans)),
        Aspect.LEVEL: (even[None], _level_test(np.hstack(levels), trend)),
    }
    if trend.shape[1] > 1:
        effects = np.vstack([_beyond_first(trend[span]) for span in spans])
        tests[Aspect.EFFECTS] = even[None], _score_test(effects[None], spans)

    def shuffled(part: slice) -> Floats:
        orders = np.tile(np.arange(len(z)), (part.stop - part.start, 1))
        for order, number in zip(orders, range(part.start, part.stop), strict=True):
            rng = np.random.default_rng([seed, number])
            if number > 0:  # Number 0 is the data as they are.
                for stratum in strata:
                    order[stratum] = rng.permutation(stratum)
        return np.stack([test(values[:, orders]) for values, test in tests.values()], axis=1)

    parts = in_chunks(shuffled, PERMUTATIONS + 1, 25, progress.part(0.5, 1))
    statistics = np.concatenate(parts)
    if len(sample.rows) > _NEARLY_EXACT:
        # A wide, weak field leaves the z slightly correlated, which shuffling would not copy.
        # Data drawn from the overall model show by how much that raises the statistics.
        drawn = _replica_errors(terms, variogram, seed, progress.held(1))
        both = np.stack([drawn, (drawn**2 - 1) / np.sqrt(2)])
        for index, (values, test) in enumerate(tests.values()):
            typical = test(both[: len(values)])[:, 0].mean()
            statistics[0, index] /= max(typical / max(statistics[1:, index, 0].mean(), 1e-9), 1)
    overall = _adjusted(statistics[:, :, 0])
    by_region = _adjusted(statistics[:, :, 1:].reshape(len(statistics), -1)).reshape(-1, count)
    return Homogeneity(
        float(overall.min()),
        dict(zip(tests, overall.tolist(), strict=True)),
        dict(zip(tests, by_region, strict=True)),
        len(rows),
    )


def _replica_errors(
    terms: Conditioning, variogram: Variogram, seed: int, progress: Progress
) -> Floats:
    rng, batches = np.random.default_rng(seed), []
    for _ in range(_REPLICA_BATCHES):
        replicas = draw_replicas(terms.sample, variogram, _REPLICAS_AT_A_TIME, rng, progress)
        batches.append(terms.innovations(variogram, replicas, progress).whitened().T)
    return np.vstack(batches)


def _terms(region: Ints) -> Ints:
    """The rows of the test, by region. Past the limit, the largest regions are thinned evenly."""
    inside = np.flatnonzero(region >= 0)
    sizes = np.bincount(region[inside])
    most = int(sizes.max())
    while np.minimum(sizes, most).sum() > _MOST_TERMS:
        most = int(0.95 * most)
    kept = np.minimum(sizes, most)
    group, place = expand(kept)
    inside = inside[np.argsort(region[inside], kind="stable")]
    return inside[(np.cumsum(sizes) - sizes)[group] + place * sizes[group] // kept[group]]


def _strata(likeness: list[Floats]) -> list[Ints]:
    """Groups of features that are alike in each of these, as far as their number allows."""
    strata = [np.arange(len(likeness[0]))]
    for values in likeness:
        finer = []
        for stratum in strata:
            groups = int(np.clip(len(stratum) // (2 * _FEWEST_IN_A_STRATUM), 1, 6))
            among = values[stratum].astype(np.float32)
            cuts = np.quantile(among, np.arange(1, groups) / groups, method="lower")
            group = np.searchsorted(cuts, among)
            sizes = np.bincount(group)
            group[sizes[group] < _FEWEST_IN_A_STRATUM // 4] = np.argmax(sizes)
            finer += [stratum[group == number] for number in np.unique(group)]
        strata = finer
    return strata


def _centred(values: Floats, strata: list[Ints]) -> Floats:
    centred = values.copy()
    for stratum in strata:
        centred[stratum] -= values[stratum].mean()
    return centred


def _beyond_first(columns: Floats) -> Floats:
    """The covariates' columns, less what a shift of the region's level would explain."""
    first = columns[:, :1]
    return np.asarray(columns[:, 1:] - first * (first.T @ columns[:, 1:]) / (first.T @ first))


def _score_test(slopes: Floats, spans: list[slice]) -> _Statistic:
    """Rao's statistic for parameters by region. A feature's score is slopes times values.

    The overall estimates take up a part of each region's score, which is removed here.
    """
    slopes = slopes / np.maximum(np.sqrt(np.square(slopes).sum(axis=(0, 1))), 1e-12)
    own = np.array([np.einsum("kni,knj->ij", slopes[:, span], slopes[:, span]) for span in spans])
    taken = own @ _inverse(own.sum(axis=0))
    together, alone = _inverse(own), _inverse(own - taken @ own)

    def statistic(values: Floats) -> Floats:
        scores = np.array([(values[..., span] @ slopes[:, span]).sum(axis=0) for span in spans])
        scores -= scores.sum(axis=0) @ taken.transpose(0, 2, 1)
        total = ((scores @ together) * scores).sum(axis=(0, 2))
        return np.column_stack([total, ((scores @ alone) * scores).sum(axis=2).T])

    return statistic


def _level_test(levels: Floats, trend: Floats) -> _Statistic:
    """The generalised least-squares test of a mean for each region."""
    levels = levels / np.linalg.norm(levels, axis=0)
    levels -= trend @ np.linalg.lstsq(trend, levels, rcond=None)[0]
    gram = levels.T @ levels
    together, alone = _inverse(gram), _inverse(gram.diagonal()[:, None, None])[:, 0, 0]

    def statistic(values: Floats) -> Floats:
        scores = values[0] @ levels
        return np.column_stack([((scores @ together) * scores).sum(axis=1), scores**2 * alone])

    return statistic


def _inverse(information: Floats) -> Floats:
    """Directions of which the data say nothing count for nothing. The scale is about 1."""
    sizes, axes = np.linalg.eigh(information)
    weights = np.where(sizes > 1e-8, 1 / np.maximum(sizes, 1e-8), 0)
    return np.asarray((axes * weights[..., None, :]) @ np.swapaxes(axes, -1, -2))


def _adjusted(statistics: Floats) -> Floats:
    """The first row's p-values, against the largest of each row (Westfall and Young's max-T).

    Cube roots of chi-squared values are nearly normal, so the columns can be put on one scale.
    """
    roots = np.cbrt(statistics)
    sizes = (roots - roots[1:].mean(axis=0)) / np.maximum(roots[1:].std(axis=0), 1e-9)
    return np.asarray((sizes.max(axis=1)[:, None] >= sizes[0] - 1e-9).mean(axis=0))
