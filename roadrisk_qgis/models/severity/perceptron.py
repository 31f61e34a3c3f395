"""A neural network on the same crashes, as a second opinion on how well severity can be told."""

from threading import Event
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from ..arrays import Floats, Ints
from ..errors import Cancelled, InputError
from ..progress import Progress, in_background
from .factors import Encoding, Values
from .model import Recipe
from .training import HELD_BACK, TrainingSample, filled, resampled

_LAYERS = (64, 32)
_MOST_CRASHES, _MOST_EPOCHS, _PATIENCE, _LEAST_GAIN = 100_000, 500, 5, 1e-4
_CHUNK = 20_000


class _LogLossNetwork(MLPClassifier):
    """scikit-learn stops early by accuracy, which calling every crash slight already attains."""

    abandoned: Event

    def _score(self, rows: Floats, severity: Ints, sample_weight: Any = None) -> float:
        if self.abandoned.is_set():
            raise Cancelled
        p = self.predict_proba(rows)[np.arange(len(rows)), np.searchsorted(self.classes_, severity)]
        return float(np.log(np.maximum(p, 1e-15)).mean())


def perceptron_probabilities(
    sample: TrainingSample, recipe: Recipe, values: Values, seed: int, progress: Progress
) -> Floats:
    """Train until the log loss on crashes held back stops falling, and score `values`."""
    encoding, sample = Encoding(sample.factors, one_hot=True), sample.at_most(_MOST_CRASHES, seed)
    if recipe is Recipe.RESAMPLED:
        matrix, severity = in_background(lambda: resampled(sample, seed), progress.held())
    else:
        matrix, severity = encoding.matrix(sample.values), sample.severity
    matrix = filled(matrix)
    centre = matrix.mean(axis=0, dtype=float, keepdims=True)
    spread = np.maximum(matrix.std(axis=0, dtype=float), 0.5)  # Rare categories stay small.
    network = _trained((matrix - centre) / spread, severity, seed, progress)
    p = np.zeros((len(values), sample.class_count))
    for start in range(0, len(values), _CHUNK):
        progress(1)
        rows = slice(start, start + _CHUNK)
        inputs = np.nan_to_num((encoding.matrix(values[rows]) - centre) / spread)
        p[rows, network.classes_] = network.predict_proba(inputs)
    return p


def _trained(inputs: Floats, severity: Ints, seed: int, progress: Progress) -> Any:
    if np.sort(np.bincount(severity, minlength=2))[-2] < 2 or len(severity) < 2 * HELD_BACK:
        raise InputError(
            "There are too few crashes outside the commonest class to train a neural network. Run "
            "without the comparison."
        )
    network = _LogLossNetwork(
        _LAYERS,
        alpha=0.01,
        max_iter=_MOST_EPOCHS,
        early_stopping=True,
        validation_fraction=1 / HELD_BACK,
        n_iter_no_change=_PATIENCE - 1,  # It stops at one more than this.
        tol=_LEAST_GAIN,
        random_state=seed,
    )
    network.abandoned = Event()
    try:
        in_background(lambda: network.fit(inputs, severity), progress.held())
    finally:
        network.abandoned.set()  # After a cancel, the thread ends with its epoch.
    if network.n_iter_ == _MOST_EPOCHS:
        raise InputError("The neural network did not converge. Run without the comparison.")
    return network
