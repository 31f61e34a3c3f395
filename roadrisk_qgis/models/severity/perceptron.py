"""A neural network on the same crashes, as a second opinion on how well severity can be told."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from ..arrays import Floats
from ..errors import InputError
from ..progress import Progress, in_background
from .factors import Encoding, Values
from .model import Recipe
from .training import TrainingSample, filled, held_back, resampled

_LAYERS = (64, 32)
_MOST_CRASHES, _MOST_EPOCHS, _PATIENCE, _LEAST_GAIN = 100_000, 500, 5, 1e-4
_CHUNK = 20_000


def perceptron_probabilities(
    sample: TrainingSample, recipe: Recipe, values: Values, seed: int, progress: Progress
) -> Floats:
    """Train until the loss on crashes held back stops falling, and score `values`."""
    rng, encoding = np.random.default_rng(seed), Encoding(sample.factors, one_hot=True)
    sample = sample.at_most(_MOST_CRASHES, rng)
    back = held_back(sample, rng)
    learning, check = sample.take(~back), sample.take(back)
    weights = np.ones(len(check))
    if recipe is Recipe.RESAMPLED:
        matrix, severity = in_background(lambda: resampled(learning, rng), progress.held())
        weights = 1 / sample.frequencies[check.severity]
    else:
        matrix, severity = encoding.matrix(learning.values), learning.severity
    matrix = filled(matrix, matrix)
    centre = matrix.mean(axis=0, dtype=float, keepdims=True)
    spread = np.maximum(matrix.std(axis=0, dtype=float), 0.5)  # Rare categories stay small.

    def inputs(rows: Values) -> Floats:
        return np.nan_to_num((encoding.matrix(rows) - centre) / spread)

    network = MLPClassifier(_LAYERS, alpha=0.01, random_state=np.random.RandomState(seed))
    scaled, checked = (matrix - centre) / spread, inputs(check.values)
    least, waited, best = np.inf, 0, (list[Floats](), list[Floats]())
    for epoch in range(_MOST_EPOCHS):
        for rows in np.array_split(rng.permutation(len(scaled)), len(scaled) // _CHUNK + 1):
            progress(1 - 0.9**epoch)
            network.partial_fit(scaled[rows], severity[rows], classes=range(sample.class_count))
        p = network.predict_proba(checked)[np.arange(len(check)), check.severity]
        loss = -np.average(np.log(np.maximum(p, 1e-15)), weights=weights)
        waited += 1
        if loss < least - _LEAST_GAIN:
            least, waited = loss, 0
            best = [w.copy() for w in network.coefs_], [b.copy() for b in network.intercepts_]
        if waited == _PATIENCE:
            break
    else:
        raise InputError("The neural network did not converge. Run without the comparison.")
    network.coefs_, network.intercepts_ = best
    parts = []
    for start in range(0, len(values), _CHUNK):
        progress(1)
        parts.append(network.predict_proba(inputs(values[start : start + _CHUNK])))
    return np.vstack(parts)
