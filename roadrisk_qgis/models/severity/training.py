"""Growing the trees with XGBoost, by either recipe, and tuning them by cross-validation."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xgboost

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..limits import MAX_ONE_HOT_CELLS
from ..progress import THREADS, Progress, in_background
from .factors import Encoding, Factor, Values
from .forest import Booster, Forest, trees_of
from .model import Member, Recipe

Settings = Mapping[str, float]

_ROUNDS = 500
_SETTINGS: dict[Recipe, Settings] = {
    Recipe.CALIBRATED: {"max_depth": 4, "eta": 0.2, "lambda": 10, "min_child_weight": 3},
    Recipe.RESAMPLED: {"max_depth": 4, "eta": 0.015, "lambda": 1, "alpha": 0.1}
    | {"subsample": 0.8, "colsample_bytree": 0.6},
}
_CANDIDATES = [{"max_depth": depth, "lambda": l2} for depth in (2, 4, 6) for l2 in (1, 10, 50)]
_TUNING_FOLDS, _TUNING_CRASHES = 3, 100_000
_HELD_BACK = 6
"""One crash in so many is kept from the trees, to tell when to stop."""
_PATIENCE, _LEAST_GAIN = 8, 5e-5
_CRASHES_FOR_THREADS, _MANY_CRASHES = 20_000, 200_000
_SMOTE_GROWTH, _SMOTE_NEIGHBOURS = 10, 5


@dataclass(frozen=True)
class TrainingSample:
    """Crashes to learn from."""

    factors: Sequence[Factor]
    values: Values
    severity: Ints
    class_count: int

    def __len__(self) -> int:
        return len(self.severity)

    def take(self, rows: Ints | Bools) -> "TrainingSample":
        return replace(self, values=self.values[rows], severity=self.severity[rows])

    def at_most(self, count: int, rng: np.random.Generator) -> "TrainingSample":
        return self.take(rng.permutation(len(self))[:count]) if len(self) > count else self

    @property
    def counts(self) -> Ints:
        return np.bincount(self.severity, minlength=self.class_count)

    @property
    def frequencies(self) -> Floats:
        """Never zero, though a fold may lack a rare class."""
        counts = np.maximum(self.counts, 0.5)
        return np.asarray(counts / counts.sum())

    def deal(self, hands: int, rng: np.random.Generator) -> Ints:
        """Each crash's hand, with every class spread evenly."""
        shuffled = rng.permutation(len(self))
        hand = np.empty(len(self), dtype=np.int64)
        hand[shuffled[np.argsort(self.severity[shuffled], kind="stable")]] = (
            np.arange(len(self)) % hands
        )
        return hand


def train(
    sample: TrainingSample, recipe: Recipe, tune: bool, seed: int, progress: Progress
) -> Member:
    settings = dict(_SETTINGS[recipe])
    if recipe is Recipe.CALIBRATED and len(sample) > _MANY_CRASHES:
        settings["eta"] = 0.4  # Small steps guard against noise, of which so many have little.
    if tune:
        settings |= _tuned(sample, recipe, settings, seed, progress.part(0, 0.9))
        progress = progress.part(0.9, 1)
    return grow(sample, recipe, settings, seed, progress)


def grow(
    sample: TrainingSample,
    recipe: Recipe,
    settings: Settings,
    seed: int,
    progress: Progress,
    rounds: int = _ROUNDS,
) -> Member:
    encoding = recipe.encoding(sample.factors)
    model, offset = _boost(sample, recipe, settings, seed, progress, rounds)
    booster = json.loads(bytes(model.save_raw("json")))
    _send_unknowns_with_the_crowd(
        booster, np.take(np.isnan(sample.values).any(axis=0), encoding.owners)
    )
    forest = Forest.of(booster, encoding, sample.class_count)
    used = {**settings, "rounds": model.num_boosted_rounds()}
    return Member(booster, forest, offset, sample.frequencies, used)


def resampled(sample: TrainingSample, rng: np.random.Generator) -> tuple[Values, Ints]:
    """One-hot rows with equal classes: SMOTE grows the rarest tenfold, and the rest are thinned."""
    from sklearn.neighbors import NearestNeighbors

    counts, encoding = sample.counts, Encoding(sample.factors, one_hot=True)
    if counts.min() < 2:
        raise InputError(
            "SMOTE needs at least 2 crashes of each class in every training set, and the rarest "
            f"has {counts.min()}. Merge it with another class, or use the calibrated recipe."
        )
    rarest = int(counts.argmin())
    size = int(min(_SMOTE_GROWTH * counts[rarest], np.sort(counts)[1]))
    if size * len(counts) * len(encoding.owners) > MAX_ONE_HOT_CELLS:
        raise InputError(
            f"One-hot coding would give {len(encoding.owners):,} columns for "
            f"{size * len(counts):,} crashes, over the limit of {MAX_ONE_HOT_CELLS:,} cells. "
            "Group the categories, or use the calibrated recipe."
        )
    by_class = (np.flatnonzero(sample.severity == k) for k in range(len(counts)))
    kept = sample.take(np.concatenate([rng.permutation(rows)[:size] for rows in by_class]))
    matrix = encoding.matrix(kept.values)
    neighbours = int(min(_SMOTE_NEIGHBOURS, counts[rarest] - 1))
    rare = filled(matrix[kept.severity == rarest], matrix)
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(rare).kneighbors(return_distance=False)
    # Each new crash lies somewhere between a rare one and one of its nearest.
    start = rng.integers(len(rare), size=size - len(rare))
    stop = nearest[start, rng.integers(neighbours, size=len(start))]
    along = rng.random((len(start), 1), dtype=np.float32)
    made = rare[start] + along * (rare[stop] - rare[start])
    return np.vstack([matrix, made]), np.append(kept.severity, np.full(len(made), rarest))


def filled(matrix: Values, like: Values) -> Values:
    """Gaps as the column means of `like`, for methods that cannot take missing values."""
    means = np.nansum(like, axis=0, dtype=float) / np.maximum((~np.isnan(like)).sum(axis=0), 1)
    return np.where(np.isnan(matrix), means.astype(np.float32), matrix)


def held_back(sample: TrainingSample, rng: np.random.Generator) -> Bools:
    return np.asarray(sample.deal(_HELD_BACK, rng) == _HELD_BACK - 1)


def _boost(
    sample: TrainingSample,
    recipe: Recipe,
    settings: Settings,
    seed: int,
    progress: Progress,
    rounds: int,
) -> tuple[Any, Floats]:
    """XGBoost's booster, and the offset that its trees start from."""
    rng, encoding = np.random.default_rng(seed), recipe.encoding(sample.factors)
    calibrated = recipe is Recipe.CALIBRATED
    even = np.full(sample.class_count, 1 / sample.class_count)
    offset = np.log(sample.frequencies if calibrated else even)

    def prepare() -> list[Any]:
        if not calibrated:
            return [_table(*resampled(sample, rng), encoding, offset)]
        back = held_back(sample, rng)
        parts = sample.take(~back), sample.take(back)
        return [_table(encoding.matrix(p.values), p.severity, encoding, offset) for p in parts]

    tables = in_background(prepare, progress.held())
    fixed = {"objective": "multi:softprob", "num_class": sample.class_count, "base_score": 0}
    fixed["nthread"] = _threads(len(sample))
    model = xgboost.Booster(
        {**settings, **fixed, "tree_method": "hist", "seed": seed, "verbosity": 0}, tables
    )
    losses = []
    for done in range(rounds):
        progress(1 - 0.97**done if calibrated else done / rounds)
        model.update(tables[0], done)
        if calibrated:
            losses.append(float(model.eval(tables[1]).rpartition(":")[2]))
            if done >= _PATIENCE and min(losses) > min(losses[:-_PATIENCE]) - _LEAST_GAIN:
                break
    return model[: int(np.argmin(losses)) + 1] if calibrated else model, offset


def _table(matrix: Values, severity: Ints, encoding: Encoding, offset: Floats) -> Any:
    return xgboost.DMatrix(
        matrix,
        severity,
        base_margin=np.tile(offset.astype(np.float32), (len(matrix), 1)),
        feature_types=encoding.types,
        enable_categorical=True,
        nthread=_threads(len(matrix)),
    )


def _threads(crashes: int) -> int:
    """On little data, threads only wait for each other, which is slow on a busy computer."""
    return 1 if crashes < _CRASHES_FOR_THREADS else THREADS


def _tuned(
    sample: TrainingSample, recipe: Recipe, settings: Settings, seed: int, progress: Progress
) -> Settings:
    """The candidate with the least log loss. For resampling, the classes count equally."""
    rng, encoding = np.random.default_rng(seed), recipe.encoding(sample.factors)
    sample = sample.at_most(_TUNING_CRASHES, rng)
    hand, losses = sample.deal(_TUNING_FOLDS, rng), np.zeros(len(_CANDIDATES))
    weights = sample.frequencies ** -float(recipe is Recipe.RESAMPLED)
    fits = len(_CANDIDATES) * _TUNING_FOLDS
    for done in range(fits):
        candidate, fold = divmod(done, _TUNING_FOLDS)
        step, tried = progress.part(done / fits, (done + 1) / fits), _CANDIDATES[candidate]
        rest, test = sample.take(hand != fold), sample.take(hand == fold)
        model, offset = _boost(rest, recipe, {**settings, **tried}, seed, step, _ROUNDS)
        p = model.predict(_table(encoding.matrix(test.values), test.severity, encoding, offset))
        of_observed = np.maximum(p[np.arange(len(test)), test.severity], 1e-15)
        losses[candidate] -= weights[test.severity] @ np.log(of_observed)
    return _CANDIDATES[int(losses.argmin())]


def _send_unknowns_with_the_crowd(booster: Booster, had_gaps: Bools) -> None:
    """Where training saw no gap, XGBoost sends one to an arbitrary side, however odd that is."""
    for tree in trees_of(booster):
        weight, children = tree["sum_hessian"], (tree["left_children"], tree["right_children"])
        for node, (left, right) in enumerate(zip(*children, strict=True)):
            if left >= 0 and not had_gaps[tree["split_indices"][node]]:
                tree["default_left"][node] = int(weight[left] >= weight[right])
