"""A trained severity model, and what it says about crashes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from ..arrays import Bools, Floats, Ints
from ..progress import Progress, in_chunks
from .classes import Classes
from .factors import Encoding, Factor, Values
from .forest import Booster, Forest
from .identity import Keys

NEW, TRAINED_ON = -1, -2
"""In place of a fold: a crash that no member trained on, and one that all did."""
_CHUNK = 4096


class Recipe(Enum):
    """How the trees are trained: on the crashes as they are, or on classes made equally large."""

    CALIBRATED = "calibrated"
    RESAMPLED = "smote"

    def encoding(self, factors: Sequence[Factor]) -> Encoding:
        """The columns that the trees see. SMOTE needs categories one-hot, to interpolate."""
        return Encoding(factors, one_hot=self is Recipe.RESAMPLED)


@dataclass(frozen=True)
class Member:
    """One set of trees. A class's score is its offset plus the output of its trees."""

    booster: Booster
    forest: Forest
    offset: Floats
    """The logarithm of each class's base rate."""
    frequencies: Floats
    """The classes' shares of the training crashes, before any resampling."""
    settings: Mapping[str, float]


@dataclass(frozen=True)
class Explanation:
    """A row per crash and a column per class; NaN for a crash that could not be scored."""

    scores: Floats
    """In log-odds: `base` plus the sum of `shap` over the factors."""
    base: Floats
    shap: Values
    """By crash, class and factor."""
    base_rates: Floats
    frequencies: Floats

    @cached_property
    def scored(self) -> Bools:
        """Whether some member had not trained on the crash."""
        return np.asarray(~np.isnan(self.scores[:, 0]))

    @cached_property
    def probabilities(self) -> Floats:
        """p_k = exp(score_k) / sum_j exp(score_j)."""
        return np.asarray(softmax(self.scores, axis=1))

    @cached_property
    def predicted(self) -> Ints:
        """The class most raised above its base rate; -1 if not scored."""
        return np.where(self.scored, (self.probabilities / self.base_rates).argmax(axis=1), -1)

    @property
    def lift(self) -> Floats:
        """The predicted class's probability over its base rate."""
        return np.asarray((self.probabilities / self.base_rates).max(axis=1))

    @property
    def uncertainty(self) -> Floats:
        """The entropy -sum_k p_k log p_k / log K: 0 is certain, and 1 is all K equally likely."""
        p = self.probabilities
        return np.asarray(-(p * np.log(np.maximum(p, 1e-300))).sum(axis=1) / np.log(p.shape[1]))

    @cached_property
    def shap_of_predicted(self) -> Values:
        """By crash and factor: the SHAP values for the crash's predicted class."""
        return self.shap[np.arange(len(self.shap)), self.predicted]

    def severity_effects(self, severe: Sequence[bool]) -> Values:
        """By crash and factor: the severe classes' SHAP values less the others', in log-odds.

        One class's value alone can mislead: a factor that lifts all scores changes nothing.
        Within each side the classes are weighted by how common they are.
        """
        shares, on = self.frequencies[self.scored].mean(axis=0), np.array(severe)
        weights = np.where(on, shares / shares[on].sum(), -shares / shares[~on].sum())
        return np.asarray(np.einsum("nkf,k->nf", self.shap, weights.astype(np.float32)))


@dataclass(frozen=True)
class SeverityModel:
    """Boosted trees for the log-odds of each class, and the crashes that they trained on."""

    recipe: Recipe
    classes: Classes
    factors: Sequence[Factor]
    members: Sequence[Member]
    """One, or with cross-fitting one for each fold that it did not train on."""
    trained_keys: Keys
    """Ascending."""
    trained_folds: Ints

    def folds_of(self, keys: Keys) -> Ints:
        """The member that may score each crash, or NEW, or TRAINED_ON."""
        at = np.minimum(np.searchsorted(self.trained_keys, keys), len(self.trained_keys) - 1)
        return np.where(self.trained_keys[at] == keys, self.trained_folds[at], NEW)

    def explain(self, values: Values, folds: Ints, progress: Progress) -> Explanation:
        """A crash is scored by the member that left it out; a new one by the mean of them all."""
        from .shap_values import ForestExplainer  # The explorer has no need of numba.

        shape, encoding = (len(values), len(self.classes)), self.recipe.encoding(self.factors)
        shap = np.zeros((*shape, len(self.factors)), dtype=np.float32)
        scores, base, offset, frequencies = np.zeros((4, *shape))
        weight = np.where(folds == NEW, 1 / len(self.members), 1.0)[:, None]

        def add(member: Member, explainer: ForestExplainer, its_rows: Ints, chunk: slice) -> None:
            rows = its_rows[chunk]
            parts, output = explainer.explain(encoding.matrix(values[rows]))
            shap[rows] += weight[rows, None] * parts
            scores[rows] += weight[rows] * (member.offset + output)
            base[rows] += weight[rows] * (member.offset + explainer.base)
            offset[rows] += weight[rows] * member.offset
            frequencies[rows] += weight[rows] * member.frequencies

        for fold, member in enumerate(self.members):
            rows = np.flatnonzero((folds == fold) | (folds == NEW))
            step = progress.part(fold / len(self.members), (fold + 1) / len(self.members))
            if len(rows):
                explainer = ForestExplainer.of(member.forest, step)
                in_chunks(partial(add, member, explainer, rows), len(rows), _CHUNK, step)
        for unknown in (shap, scores, base, offset, frequencies):
            unknown[folds == TRAINED_ON] = np.nan
        return Explanation(scores, base, shap, softmax(offset, axis=1), frequencies)
