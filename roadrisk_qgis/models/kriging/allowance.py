"""The variance that a prediction gains because its variogram is itself an estimate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from .likelihood import Evaluation
from .neighbourhoods import krige_locally
from .observations import Sample
from .variogram import Variogram

_PROBES, _NEIGHBOURS = 512, 32


def variogram_allowance(
    sample: Sample,
    residuals: Floats,
    chosen: Evaluation,
    models: Sequence[Evaluation],
    odds: Floats,
) -> float:
    """The law of total variance, averaged over some of the sample's places.

    Another variogram changes the variance and shifts the prediction. Those tried are one standard
    error either way along each axis of the chosen fit's uncertainty, and the other `models`, which
    count by their `odds`. The result falls to zero as the sample grows.
    """
    if not chosen.variogram.partial_sill:
        return 0.0
    probes = sample.points[:_PROBES]
    neighbours = sample.tree.nearest(probes, _NEIGHBOURS)

    def krige(variogram: Variogram) -> tuple[Floats, Floats]:
        return krige_locally(sample, variogram, residuals[:, None], probes, neighbours)

    value, variance = krige(chosen.variogram)

    def excess(variogram: Variogram) -> float:
        other_value, other_variance = krige(variogram)
        return float(np.mean(other_variance - variance) + np.mean((other_value - value) ** 2))

    total = np.average([excess(model.variogram) for model in models], weights=odds)
    for axis in chosen.uncertainty:
        for sign in (-1, 1):
            moved = {n: getattr(chosen.variogram, n) * np.exp(sign * s) for n, s in axis.items()}
            total += excess(replace(chosen.variogram, **moved)) / 2
    return max(float(total), 0.0)
