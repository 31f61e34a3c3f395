"""Simple kriging of a sample's columns, from the nearest points or from all of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from ..arrays import Floats, Ints
from ..errors import InputError
from ..limits import MAX_NEIGHBOURS, MAX_POINTS_FOR_ALL
from ..progress import THREADS, Progress, in_background, in_chunks
from . import local
from .observations import Sample
from .variogram import Variogram

_PREDECESSORS = 24
_CHUNK = 16384

Targets = NDArray[Any]
"""Places as a neighbourhood names them: coordinates, or rows of a road layer."""


@dataclass(frozen=True)
class Innovations:
    """What is left of each row's columns after kriging them from other rows, and its variance."""

    columns: Floats
    variance: Floats

    def whitened(self) -> Floats:
        """Each row divided by its standard deviation."""
        return np.asarray(self.columns / np.sqrt(self.variance)[:, None])


class Neighbourhood(Protocol):
    """A rule for which of a sample's rows a place is kriged from."""

    chunk: int
    """How many targets to krige at a time."""

    def whiten(self, variogram: Variogram, columns: Floats, progress: Progress) -> Floats:
        """Columns in which the errors are independent and have unit variance."""

    def leave_one_out(
        self, variogram: Variogram, columns: Floats, progress: Progress
    ) -> Innovations:
        """Each row less its kriged value from the other rows."""

    def krige(
        self, variogram: Variogram, columns: Floats, targets: Targets
    ) -> tuple[Floats, Floats]:
        """The kriged columns and the field's variance. Safe to call from several threads."""


class Conditioning:
    """Some of a sample's rows, each with the neighbours that it is kriged from."""

    def __init__(self, sample: Sample, rows: Ints, neighbours: Ints) -> None:
        self.sample, self.rows, self.neighbours = sample, rows, neighbours
        self._targets = sample.points[rows]

    @classmethod
    def on_predecessors(cls, sample: Sample, most: int, progress: Progress) -> "Conditioning":
        """Vecchia's approximation: up to `most` rows, each given its nearest earlier rows.

        The sample is shuffled, so early rows see long distances and late rows short ones.
        """
        rows = sample.tree.order
        if len(rows) > most:
            # The first rows are few and carry all that is known of long ranges: keep them all.
            later = np.linspace(most // 4, len(rows) - 1, most - most // 4).astype(int)
            rows = rows[(rows < most // 4) | np.isin(rows, later)]
        found = in_chunks(
            lambda part: sample.tree.nearest(sample.points[rows[part]], _PREDECESSORS, rows[part]),
            len(rows),
            _chunk(len(rows)),
            progress,
        )
        return cls(sample, rows, np.concatenate(found))

    @classmethod
    def on_others(cls, sample: Sample, count: int, progress: Progress) -> "Conditioning":
        """Every row, given its `count` nearest other rows."""
        rows = sample.tree.order

        def others(part: slice) -> Ints:
            found = sample.tree.nearest(sample.points[rows[part]], count + 1)
            # Among many coincident points the row itself may be missing; then any one goes.
            itself = np.argmax(found == rows[part, None], axis=1)
            found[np.arange(len(found)), itself] = found[:, -1]
            return found[:, :-1]

        found = in_chunks(others, len(rows), _chunk(len(rows)), progress)
        return cls(sample, rows, np.concatenate(found))

    def innovations(self, variogram: Variogram, columns: Floats, progress: Progress) -> Innovations:
        """Each row less its kriged value; the variance is the field's plus the row's noise."""
        noise = variogram.noise(self.sample.inverse_sizes)
        if not variogram.partial_sill:
            return Innovations(columns[self.rows], noise[self.rows])

        def krige(part: slice) -> tuple[Floats, Floats]:
            targets, neighbours = self._targets[part], self.neighbours[part]
            return krige_locally(self.sample, variogram, columns, targets, neighbours, noise)

        parts = in_chunks(krige, len(self.rows), _chunk(len(self.rows)), progress)
        kriged, variance = map(np.concatenate, zip(*parts, strict=True))
        return Innovations(columns[self.rows] - kriged, variance + noise[self.rows])


class NearestPoints:
    """A `Neighbourhood` of a fixed number of the nearest points, by straight lines."""

    def __init__(self, sample: Sample, count: int, progress: Progress) -> None:
        self.chunk = max(64, _CHUNK * 32**2 // max(count, 32) ** 2)
        self._sample, self._count = sample, count
        self._earlier = Conditioning.on_predecessors(sample, len(sample.rows), progress)
        self._others = Conditioning.on_others(sample, count, progress)

    def whiten(self, variogram: Variogram, columns: Floats, progress: Progress) -> Floats:
        """Each row's standardised error given its nearest predecessors."""
        return self._earlier.innovations(variogram, columns, progress).whitened()

    def leave_one_out(
        self, variogram: Variogram, columns: Floats, progress: Progress
    ) -> Innovations:
        """Each row less its kriged value from its nearest others, in the sample's order."""
        found = self._others.innovations(variogram, columns, progress)
        back = np.argsort(self._others.rows)
        return Innovations(found.columns[back], found.variance[back])

    def krige(
        self, variogram: Variogram, columns: Floats, targets: Floats
    ) -> tuple[Floats, Floats]:
        """w'columns and sill - w'c, with w = K^-1 c among each target's nearest points."""
        if not variogram.partial_sill:
            return np.zeros((len(targets), columns.shape[1])), np.zeros(len(targets))
        neighbours = self._sample.tree.nearest(targets, self._count)
        return krige_locally(self._sample, variogram, columns, targets, neighbours)


class AllPoints:
    """Exact kriging with one dense factorisation, for small samples."""

    chunk = 512

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._latest: tuple[Variogram, Floats] | None = None

    def whiten(self, variogram: Variogram, columns: Floats, progress: Progress) -> Floats:
        """L^-1 columns, where L L' is the covariance K of the observations."""
        return in_background(lambda: self._inverse_factor(variogram) @ columns, progress)

    def leave_one_out(
        self, variogram: Variogram, columns: Floats, progress: Progress
    ) -> Innovations:
        """With Q the inverse covariance, row i's innovation is (Q z)_i / Q_ii (Dubrule, 1983)."""
        whitened = self.whiten(variogram, columns, progress)
        inverse = self._inverse_factor(variogram)
        variance = 1 / np.square(inverse).sum(axis=0)
        return Innovations(inverse.T @ whitened * variance[:, None], variance)

    def krige(
        self, variogram: Variogram, columns: Floats, targets: Floats
    ) -> tuple[Floats, Floats]:
        """c'K^-1 columns and sill - c'K^-1 c, for each target's covariances c."""
        inverse = self._inverse_factor(variogram)
        reach = inverse @ variogram.covariance(self._distances_to(targets))
        variance = variogram.partial_sill - np.square(reach).sum(axis=0)
        return reach.T @ (inverse @ columns), np.maximum(variance, 0)

    @cached_property
    def _distances(self) -> Floats:
        return self._distances_to(self._sample.points)

    def _distances_to(self, targets: Floats) -> Floats:
        x, y = self._sample.points.T
        return np.asarray(np.hypot(x[:, None] - targets[:, 0], y[:, None] - targets[:, 1]))

    def _inverse_factor(self, variogram: Variogram) -> Floats:
        if self._latest is None or self._latest[0] != variogram:
            covariance = variogram.covariance(self._distances)
            noise = variogram.noise(self._sample.inverse_sizes)
            covariance[np.diag_indices_from(covariance)] += noise
            factor = np.linalg.cholesky(covariance)
            self._latest = variogram, linalg.lapack.dtrtri(factor, lower=True)[0]
        return self._latest[1]


def check_neighbours(count: int, points: int) -> bool:
    """Whether `count` means all points. Refuses what would take hours or gigabytes."""
    everything = count == 0 or count >= points - 1
    if (everything and points > MAX_POINTS_FOR_ALL) or (not everything and count > MAX_NEIGHBOURS):
        raise InputError(
            f"Kriging {points:,} features with {count or 'all'} neighbours is past the limit: "
            f"at most {MAX_NEIGHBOURS} neighbours, or all of at most {MAX_POINTS_FOR_ALL:,} "
            "features. The default of 32 neighbours gives nearly the same map."
        )
    return everything


def neighbourhood_of(sample: Sample, count: int, progress: Progress) -> Neighbourhood:
    """The `count` nearest points, or all points if it is 0 or leaves none out."""
    if check_neighbours(count, len(sample.rows)):
        return AllPoints(sample)
    return NearestPoints(sample, count, progress)


def _chunk(count: int) -> int:
    return min(max(256, math.ceil(count / THREADS)), _CHUNK)


def krige_locally(
    sample: Sample,
    variogram: Variogram,
    columns: Floats,
    targets: Floats,
    neighbours: Ints,
    noise: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Simple kriging of the columns at each target from its neighbours, and its variance."""
    # One memory layout and plain floats, or numba compiles the kernel again for each variant.
    return local.condition(
        sample.points,
        variogram.noise(sample.inverse_sizes) if noise is None else noise,
        np.ascontiguousarray(columns),
        np.ascontiguousarray(targets),
        np.ascontiguousarray(neighbours),
        variogram.model.value,
        float(variogram.partial_sill),
        float(variogram.range),
    )
