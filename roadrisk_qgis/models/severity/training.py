"""Growing the trees with XGBoost, by either recipe, and tuning them by cross-validation."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import xgboost
from sklearn.model_selection import StratifiedKFold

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
HELD_BACK = 6
"""One crash in so many is kept from the trees, to tell when to stop."""
_PATIENCE, _LEAST_GAIN = 8, 5e-5
_CRASHES_FOR_THREADS, _MANY_CRASHES = 20_000, 200_000
_SMOTE_GROWTH, _SMOTE_NEIGHBOURS = 10, 5


@dataclass(frozen=True)
class TrainingSample:
    """Crashes to learn from. Put them in `training_order`, or the draws depend on row order."""

    factors: Sequence[Factor]
    values: Values
    severity: Ints
    class_count: int

    def __len__(self) -> int:
        return len(self.severity)

    def take(self, rows: Ints | Bools) -> "TrainingSample":
        """Some of the crashes."""
        return replace(self, values=self.values[rows], severity=self.severity[rows])

    def at_most(self, count: int, seed: int) -> "TrainingSample":
        """All of the crashes, or `count` of them at random."""
        if len(self) <= count:
            return self
        return self.take(np.random.default_rng(seed).permutation(len(self))[:count])

    @property
    def counts(self) -> Ints:
        """The number of crashes in each class."""
        return np.bincount(self.severity, minlength=self.class_count)

    @property
    def frequencies(self) -> Floats:
        """Each class's share. One that a fold lacks counts as half a crash."""
        counts = np.maximum(self.counts, 0.5)
        return np.asarray(counts / counts.sum())

    def folds(self, count: int, seed: int) -> list[tuple["TrainingSample", "TrainingSample"]]:
        """For each of `count` folds with even class shares: the other crashes, and its own."""
        return [(self.take(rest), self.take(own)) for rest, own in self._splits(count, seed)]

    def held_back(self, one_in: int, seed: int) -> tuple["TrainingSample", "TrainingSample"]:
        """The first of `one_in` such folds."""
        rest, own = next(self._splits(one_in, seed))
        return self.take(rest), self.take(own)

    def _splits(self, count: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
        counts = self.counts
        if counts.max() < count:
            raise InputError(
                f"One of the models would have only {len(self)} crashes to train on. Give crashes "
                "of known severity from all over the map, or a layer of training crashes."
            )
        # A class that is too small to be in every fold is spread along with the commonest.
        strata = np.where(counts[self.severity] < count, counts.argmax(), self.severity)
        yield from StratifiedKFold(count, shuffle=True, random_state=seed).split(strata, strata)


@dataclass(frozen=True)
class BoostedTrees:
    """XGBoost's booster, and the log-odds that its trees start from."""

    booster: Any
    offset: Floats
    encoding: Encoding

    def probabilities(self, sample: TrainingSample) -> Floats:
        """A row per crash and a column per class."""
        matrix = self.encoding.matrix(sample.values)
        table = _table(matrix, sample.severity, self.encoding, self.offset)
        return np.asarray(self.booster.predict(table), dtype=float)

    def as_member(self, sample: TrainingSample, settings: Settings) -> Member:
        """The trees as checked arrays, with what they were trained on and with."""
        booster = json.loads(bytes(self.booster.save_raw("json")))
        had_gaps = np.take(np.isnan(sample.values).any(axis=0), self.encoding.owners)
        _send_unknowns_with_the_crowd(booster, had_gaps)
        forest = Forest.of(booster, self.encoding, sample.class_count)
        used = {**settings, "rounds": self.booster.num_boosted_rounds()}
        return Member(booster, forest, self.offset, sample.frequencies, used)


class _Watcher(xgboost.callback.TrainingCallback):
    """Calls `on_round` before each round, which is how a cancel gets in."""

    def __init__(self, on_round: Callable[[int], None]) -> None:
        super().__init__()
        self._on_round = on_round

    def before_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        self._on_round(epoch)
        return False


def train(
    sample: TrainingSample, recipe: Recipe, tune: bool, seed: int, progress: Progress
) -> Member:
    """Trees with the recipe's settings, of which `tune` chooses the depth and the L2 penalty."""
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
    """The trees of `boost`, in the form in which a model keeps them."""
    trees = boost(sample, recipe, settings, seed, progress, rounds)
    return in_background(lambda: trees.as_member(sample, settings), progress.held(1))


def resampled(sample: TrainingSample, seed: int) -> tuple[Values, Ints]:
    """One-hot rows with equal classes: SMOTE grows the rarest tenfold, and the rest are thinned."""
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import RandomUnderSampler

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
    thinned = {k: min(int(count), size) for k, count in enumerate(counts)}
    thinning = RandomUnderSampler(sampling_strategy=thinned, random_state=seed)
    rows, _ = thinning.fit_resample(np.arange(len(sample))[:, None], sample.severity)
    kept = sample.take(rows.ravel())
    matrix, neighbours = encoding.matrix(kept.values), min(_SMOTE_NEIGHBOURS, counts[rarest] - 1)
    smote = SMOTE(sampling_strategy={rarest: size}, k_neighbors=int(neighbours), random_state=seed)
    grown, severity = smote.fit_resample(filled(matrix), kept.severity)
    grown[: len(matrix)] = matrix  # The real crashes come first, and keep their gaps.
    return grown, severity


def filled(matrix: Values) -> Values:
    """Gaps as their column's mean, for methods that cannot take missing values."""
    known = np.maximum((~np.isnan(matrix)).sum(axis=0), 1)
    means = np.nansum(matrix, axis=0, dtype=float) / known
    return np.where(np.isnan(matrix), means.astype(np.float32), matrix)


def boost(
    sample: TrainingSample,
    recipe: Recipe,
    settings: Settings,
    seed: int,
    progress: Progress,
    rounds: int,
) -> BoostedTrees:
    """Gradient boosting of the multinomial log loss, starting from the log of the class shares.

    The calibrated recipe stops when the loss on crashes held back no longer falls.
    """
    encoding, calibrated = recipe.encoding(sample.factors), recipe is Recipe.CALIBRATED
    even = np.full(sample.class_count, 1 / sample.class_count)
    offset = np.log(sample.frequencies if calibrated else even)

    def prepare() -> list[Any]:
        if not calibrated:
            return [_table(*resampled(sample, seed), encoding, offset)]
        parts = sample.held_back(HELD_BACK, seed)
        return [_table(encoding.matrix(p.values), p.severity, encoding, offset) for p in parts]

    tables = in_background(prepare, progress.held())
    fixed = {"objective": "multi:softprob", "num_class": sample.class_count, "base_score": 0}
    fixed["nthread"] = _threads(len(sample))
    watcher = _Watcher(lambda done: progress(1 - 0.97**done if calibrated else done / rounds))
    stopping = xgboost.callback.EarlyStopping(
        rounds=_PATIENCE, min_delta=_LEAST_GAIN, save_best=True
    )
    booster = xgboost.train(
        {**settings, **fixed, "tree_method": "hist", "seed": seed, "verbosity": 0},
        tables[0],
        rounds,
        evals=[(table, "held_back") for table in tables[1:]],
        callbacks=[watcher, stopping] if calibrated else [watcher],
        verbose_eval=False,
    )
    return BoostedTrees(booster, offset, encoding)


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
    sample = sample.at_most(_TUNING_CRASHES, seed)
    balanced = recipe is Recipe.RESAMPLED
    weights = 1 / sample.frequencies if balanced else np.ones(sample.class_count)
    fits = list(product(range(len(_CANDIDATES)), sample.folds(_TUNING_FOLDS, seed)))
    losses = np.zeros(len(_CANDIDATES))
    for done, (candidate, (rest, test)) in enumerate(fits):
        step = progress.part(done / len(fits), (done + 1) / len(fits))
        trees = boost(rest, recipe, {**settings, **_CANDIDATES[candidate]}, seed, step, _ROUNDS)
        of_observed = trees.probabilities(test)[np.arange(len(test)), test.severity]
        losses[candidate] -= weights[test.severity] @ np.log(np.maximum(of_observed, 1e-15))
    return _CANDIDATES[int(losses.argmin())]


def _send_unknowns_with_the_crowd(booster: Booster, had_gaps: Bools) -> None:
    """Where training saw no gap, XGBoost sends one to an arbitrary side, however odd that is."""
    for tree in trees_of(booster):
        weight, children = tree["sum_hessian"], (tree["left_children"], tree["right_children"])
        for node, (left, right) in enumerate(zip(*children, strict=True)):
            if left >= 0 and not had_gaps[tree["split_indices"][node]]:
                tree["default_left"][node] = int(weight[left] >= weight[right])
