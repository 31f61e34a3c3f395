"""Data sets drawn from a fitted variogram, as sums of random waves (the spectral method)."""

import numpy as np

from ..arrays import Floats
from ..kriging.observations import Sample
from ..kriging.variogram import Variogram, VariogramModel
from ..progress import Progress, in_chunks

_WAVES = 64


def draw_replicas(
    sample: Sample, variogram: Variogram, count: int, rng: np.random.Generator, progress: Progress
) -> Floats:
    """`count` columns of field plus noise at the sample's places, with mean 0."""
    waves = (_frequencies(variogram.model, count * _WAVES, rng)[:2]).astype(np.float32)
    phases = rng.uniform(0, 2 * np.pi, count * _WAVES).astype(np.float32)
    places = ((sample.points - sample.points.mean(axis=0)) / variogram.range).astype(np.float32)

    def field(part: slice) -> Floats:
        angles = places[part, :1] * waves[0] + places[part, 1:] * waves[1] + phases
        return np.asarray(np.cos(angles).reshape(-1, count, _WAVES).sum(axis=2), dtype=float)

    fields = np.concatenate(in_chunks(field, len(places), 1024, progress))
    noise = np.sqrt(variogram.noise(sample.inverse_sizes))[:, None] * rng.normal(size=fields.shape)
    return np.asarray(np.sqrt(2 * variogram.partial_sill / _WAVES) * fields + noise)


def _frequencies(model: VariogramModel, count: int, rng: np.random.Generator) -> Floats:
    """Draws from the model's spectrum in three dimensions, at a range of 1."""
    normal = rng.normal(size=(3, count))
    if model is VariogramModel.GAUSSIAN:
        return np.asarray(np.sqrt(6) * normal)
    if model is VariogramModel.EXPONENTIAL:
        return np.asarray(3 * normal / np.abs(rng.normal(size=count)))
    half = np.geomspace(0.01, 1e4, 20_000)
    mass = np.cumsum((np.sin(half) - half * np.cos(half)) ** 2 / half**3)
    lengths = 2 * np.interp(rng.uniform(0, mass[-1], count), mass, half)
    return np.asarray(normal * lengths / np.linalg.norm(normal, axis=0))
