"""From crashes to their explanation: with a stored model, a training layer, or by cross-fitting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..limits import MAX_SHAP_VALUES
from ..progress import SILENT, Progress, in_background
from .classes import Classes
from .factors import Coded, Factor, Kind, Values, level_codes
from .identity import FOLDS, Keys, crash_keys, spatial_folds, training_order
from .model import NEW, TRAINED_ON, Explanation, Recipe, SeverityModel
from .quality import Quality

LEAST_CRASHES = 100
MOST_UNSEEN = 0.2
"""The share of a field's values that may be new to the model."""


@dataclass(frozen=True)
class CrashesToExplain:
    """Crashes' severities, factor fields and places, as they were read."""

    severity: Coded
    fields: Mapping[str, Coded]
    """By factor name."""
    degrees: Floats
    """Longitude and latitude; NaN if unknown."""

    def values(self, factors: Sequence[Factor], progress: Progress) -> Values:
        """A row per crash and a column per factor, as `Factor.encode` gives them."""
        values = np.empty((len(self.degrees), len(factors)), dtype=np.float32)
        for index, factor in enumerate(factors):
            progress(index / len(factors))
            values[:, index] = factor.encode(self.fields[factor.name].column)
        return values

    def keys(self, values: Values, progress: Progress) -> Keys:
        """The hash by which a model knows each crash again."""
        return in_background(lambda: crash_keys(values, self.degrees), progress)

    def observed(self, classes: Classes) -> Ints:
        """Each crash's place among the classes; -1 if its severity is missing or none of them."""
        return level_codes(self.severity.column.labels(), classes.values)


@dataclass(frozen=True)
class SeveritySettings:
    """How to train, and what to count as severe."""

    recipe: Recipe = Recipe.CALIBRATED
    tune: bool = False
    compare: bool = False
    """Also train a neural network."""
    shift_base: bool = False
    """Move the base values to the class shares of the explained crashes."""
    severe: str = ""
    seed: int = 0


@dataclass(frozen=True)
class Analysis:
    """A model, and its explanation of crashes that it did not train on."""

    model: SeverityModel
    origin: str
    """How the model was kept apart from the crashes that it explains."""
    values: Values
    observed: Ints
    """-1 if unknown."""
    explanation: Explanation
    counts: Mapping[str, int]
    """Crashes and values that were treated specially, by reason."""
    perceptron: Quality | None = None
    trained_on: Bools | None = None
    """Which crashes of a separate training layer were used."""

    @cached_property
    def judged(self) -> Bools:
        """The crashes that have both a score and a known severity."""
        return np.asarray(self.explanation.scored & (self.observed >= 0))

    @cached_property
    def quality(self) -> Quality:
        """The measures of fit over all judged crashes."""
        return self.quality_of(np.flatnonzero(self.judged))

    def quality_of(self, rows: Ints) -> Quality:
        """The measures of fit over some of the judged crashes."""
        e = self.explanation
        return Quality.of(
            self.observed[rows], e.predicted[rows], e.probabilities[rows], e.frequencies[rows]
        )

    @cached_property
    def severity_effects(self) -> Values:
        """By crash and factor: the effect on the log-odds of a severe outcome."""
        return self.explanation.severity_effects(self.model.classes.severe)


def analyse_with_model(
    crashes: CrashesToExplain,
    model: SeverityModel,
    settings: SeveritySettings,
    progress: Progress = SILENT,
) -> Analysis:
    """Explain the crashes with stored trees, leaving unscored those that they trained on."""
    model = replace(
        model,
        classes=model.classes.worded(crashes.severity).with_severe(settings.severe),
        factors=[factor.worded(crashes.fields[factor.name]) for factor in model.factors],
    )
    _check_size(crashes, model.classes, model.factors)
    values = crashes.values(model.factors, progress.part(0, 0.2))
    observed = crashes.observed(model.classes)
    counts = _strangers(crashes, model.factors, model.classes, values, observed, progress)
    folds = model.folds_of(crashes.keys(values, progress.held(0.2)))
    if (folds == TRAINED_ON).all():
        raise InputError(
            "The saved model was trained on every crash to explain, so it would flatter itself. "
            "Give it other crashes, or leave it out to explain these by cross-fitting."
        )
    counts["Not scored, because the model trained on them"] = int((folds == TRAINED_ON).sum())
    origin = "The model came from a file, and scored only crashes that it did not train on."
    explanation = _explained(model, values, observed, folds, settings, progress.part(0.2, 1))
    return Analysis(model, origin, values, observed, explanation, _occurring(counts))


def analyse(
    crashes: CrashesToExplain,
    factors: Sequence[Factor],
    training: CrashesToExplain | None,
    settings: SeveritySettings,
    progress: Progress = SILENT,
) -> Analysis:
    """Train on `training`, or without it on the other spatial folds of `crashes`."""
    from .leaks import refuse_leaks
    from .training import TrainingSample, train

    source, reading, counts = training or crashes, progress.held(), dict[str, int]()
    usable = source.severity.column.labels().astype(bool)
    if training:
        counts["Training crashes left out, with no severity"] = int((~usable).sum())
    learnt = _learn(source, factors, usable, reading)
    classes = Classes.learn(source.severity, usable)
    _check_size(crashes, classes, learnt)
    known, values = _encode_both(source, crashes, learnt, reading)
    if training:
        shared = usable & np.isin(training.keys(known, reading), crashes.keys(values, reading))
        counts["Training crashes left out, because INPUT has them too"] = int(shared.sum())
        if shared.any():
            usable &= ~shared
            learnt = _learn(training, factors, usable, reading, int(shared.sum()))
            classes = Classes.learn(source.severity, usable)
            known, values = _encode_both(source, crashes, learnt, reading)
    classes = classes.worded(crashes.severity).with_severe(settings.severe)
    learnt = [factor.worded(crashes.fields[factor.name]) for factor in learnt]
    observed = crashes.observed(classes)
    counts |= _strangers(crashes, learnt, classes, values, observed, reading)

    severity, keys = source.observed(classes), source.keys(known, reading)
    rows = np.flatnonzero(usable)
    rows = rows[in_background(lambda: training_order(known[rows], severity[rows]), reading)]
    sample = TrainingSample(learnt, known[rows], severity[rows], len(classes))
    refuse_leaks(sample, classes, settings.seed, progress.part(0, 0.05))

    if training:
        origin = f"The model trained on {len(sample):,} other crashes."
        folds, source_folds = np.full(len(values), NEW), np.full(len(known), TRAINED_ON)
        parts = [(np.ones(len(sample), dtype=bool), np.ones(len(values), dtype=bool))]
    else:
        origin = f"Each crash was scored by one of {FOLDS} models that never saw its map block."
        folds = source_folds = in_background(
            lambda: spatial_folds(keys, crashes.degrees, settings.seed), reading
        )
        parts = [(folds[rows] != fold, folds == fold) for fold in range(FOLDS)]
    members, second_opinion = [], np.zeros((len(values) if settings.compare else 0, len(classes)))
    for done, (taught, tested) in enumerate(parts):
        step = progress.part(0.05, 0.8).part(done / len(parts), (done + 1) / len(parts))
        own, recipe, seed = sample.take(taught), settings.recipe, settings.seed
        trees = step.part(0, 0.3 if settings.compare else 1)
        members.append(train(own, recipe, settings.tune, seed, trees))
        if settings.compare:
            from .perceptron import perceptron_probabilities

            rest = step.part(0.3, 1)
            second_opinion[tested] = perceptron_probabilities(
                own, recipe, values[tested], seed, rest
            )

    trained_keys, first = np.unique(keys[rows], return_index=True)
    trained = trained_keys, source_folds[rows][first]
    model = SeverityModel(settings.recipe, classes, learnt, members, *trained)
    explanation = _explained(model, values, observed, folds, settings, progress.part(0.8, 1))
    trained_on = usable if training else None
    analysis = Analysis(
        model, origin, values, observed, explanation, _occurring(counts), trained_on=trained_on
    )
    return _compared(analysis, second_opinion) if settings.compare else analysis


def _learn(
    source: CrashesToExplain,
    factors: Sequence[Factor],
    rows: Bools,
    progress: Progress,
    shared: int = 0,
) -> list[Factor]:
    if rows.sum() < LEAST_CRASHES:
        overlap = (
            f" Another {shared:,} are also in INPUT, and so cannot be trained on. Leave TRAINING "
            "empty to explain all crashes by cross-fitting."
        )
        raise InputError(
            f"{source.severity.column.title} gives {rows.sum()} crashes to train on, and at least "
            f"{LEAST_CRASHES} are needed.{overlap if shared else ''}"
        )
    learnt = []
    for factor in factors:
        progress.check_cancel()
        learnt.append(factor.learn(source.fields[factor.name], rows))
    return learnt


def _encode_both(
    source: CrashesToExplain,
    crashes: CrashesToExplain,
    factors: Sequence[Factor],
    progress: Progress,
) -> tuple[Values, Values]:
    known = source.values(factors, progress)
    return known, known if source is crashes else crashes.values(factors, progress)


def _check_size(crashes: CrashesToExplain, classes: Classes, factors: Sequence[Factor]) -> None:
    if (size := len(crashes.degrees) * len(classes) * len(factors)) > MAX_SHAP_VALUES:
        raise InputError(
            f"Crashes times classes times factors make {size:,} SHAP values, and the limit is "
            f"{MAX_SHAP_VALUES:,}. Explain a part of the crashes at a time."
        )


def _strangers(
    crashes: CrashesToExplain,
    factors: Sequence[Factor],
    classes: Classes,
    values: Values,
    observed: Ints,
    progress: Progress,
) -> dict[str, int]:
    """Count what is missing or new to the model, and refuse if too much of a field is."""
    unseen = _unseen(crashes.severity, observed < 0, classes.values)
    counts = {
        "Scored but not judged, with no severity": int((observed < 0).sum()) - unseen,
        "Scored but not judged, with a severity unseen in training": unseen,
    }
    # Crashes far from every road are counted once, and not for each of the road's fields.
    roadless = np.isnan(values[:, [factor.of_road for factor in factors]]).all(axis=1)
    for factor, column in zip(factors, values.T, strict=True):
        progress.check_cancel()
        coded, gaps = crashes.fields[factor.name], np.isnan(column)
        unseen = _unseen(coded, gaps, factor.levels) if factor.kind is Kind.CATEGORY else 0
        if gaps.all():
            raise InputError(f"{coded.column.title} is empty for every crash to explain.")
        missing = (gaps & ~roadless if factor.of_road else gaps).sum() - unseen
        counts[f"Scored with no value for {factor.title}"] = max(int(missing), 0)
        counts[f"Scored as unknown, with a value of {factor.title} unseen in training"] = unseen
    return counts


def _unseen(coded: Coded, unmatched: Bools, levels: Sequence[str]) -> int:
    if not unmatched.any():
        return 0
    labels = coded.column.labels()
    given = labels.astype(bool)
    new = labels[given & unmatched]
    if len(new) > MOST_UNSEEN * given.sum():
        raise InputError(
            f"{coded.column.title}: {len(new) / given.sum():.0%} of its values were never seen in "
            f"training, such as '{min(new)}', where the model knows values such as "
            f"'{levels[0]}'. The limit is {MOST_UNSEEN:.0%}. If the coding has changed, recode "
            "the field or train on crashes that are coded like these."
        )
    return len(new)


def _explained(
    model: SeverityModel,
    values: Values,
    observed: Ints,
    folds: Ints,
    settings: SeveritySettings,
    progress: Progress,
) -> Explanation:
    if settings.shift_base:
        if (observed < 0).all():
            raise InputError(
                "The base rates cannot be set to these crashes' class shares, because none has a "
                "known severity."
            )
        counts = np.maximum(np.bincount(observed[observed >= 0], None, len(model.classes)), 0.5)
        offset = np.log(counts / counts.sum())
        model = replace(model, members=[replace(m, offset=offset) for m in model.members])
    return model.explain(values, folds, progress)


def _compared(analysis: Analysis, probabilities: Floats) -> Analysis:
    rows = analysis.judged
    p, frequencies = probabilities[rows], analysis.explanation.frequencies[rows]
    raised = p if analysis.model.recipe is Recipe.RESAMPLED else p / frequencies
    quality = Quality.of(analysis.observed[rows], raised.argmax(axis=1), p, frequencies)
    return replace(analysis, perceptron=quality)


def _occurring(counts: Mapping[str, int]) -> dict[str, int]:
    return {reason: count for reason, count in counts.items() if count}
