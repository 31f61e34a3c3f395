"""Lines and areas as weighted points, over which kriging takes their mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse
from scipy.spatial.distance import cdist

from ..arrays import Floats, Geometries, Ints, expand
from ..kriging.variogram import VariogramModel
from ..roads.lines import Lines

_ON_A_LINE = 3, 256
_IN_AN_AREA = 49, 1024
_MOST_POINTS = 2048
_MOST_TRIED = 64
"""Grid points tried for each one wanted, where a thin area fills little of its box."""
_PAIRS_AT_A_TIME = 1 << 20

_Spread = tuple[Floats, Ints, Floats]
"""Points, their features, and the length or area that each stands for."""


@dataclass(frozen=True)
class Blocks:
    """A set of weighted points for each feature."""

    points: Floats
    owner: Ints
    """Ascending. Every block has a point."""
    weights: Floats
    """A block's weights add up to 1."""

    @classmethod
    def of_points(cls, points: Floats) -> "Blocks":
        """Each point as a block of its own."""
        return cls(points, np.arange(len(points)), np.ones(len(points)))

    @classmethod
    def of(cls, geometries: Geometries, spacing: float, fineness: int = 1) -> "Blocks":
        """Points about `spacing` apart, or `fineness` times as many. No geometry may be None."""
        # Twice, because repairing a polygon can give a collection of multipolygons.
        parts, outer = shapely.get_parts(geometries, return_index=True)
        parts, inner = shapely.get_parts(parts, return_index=True)
        feature = outer[inner]
        kind = np.select([shapely.area(parts) > 1e-6, shapely.length(parts) > 1e-6], [2, 1], 0)
        highest = np.zeros(len(geometries), dtype=np.int64)
        np.maximum.at(highest, feature, kind)
        areas, lines, dots = ((kind == k) & (highest[feature] == k) for k in (2, 1, 0))
        slivers = lines & (shapely.get_dimensions(parts) == 2)
        parts[slivers] = shapely.get_exterior_ring(parts[slivers])
        xy, part = shapely.get_coordinates(parts[dots], return_index=True)
        spreads = [(xy, feature[dots][part], np.ones(len(xy)))]
        if lines.any():
            spreads.append(_along_lines(parts[lines], feature[lines], spacing, fineness))
        if areas.any():
            spreads.append(_within_areas(parts[areas], feature[areas], spacing, fineness))
        points, owner, sizes = map(np.concatenate, zip(*spreads, strict=True))
        order = np.argsort(owner, kind="stable")
        sizes = _thinned(owner[order], sizes[order], _MOST_POINTS * fineness)
        order, sizes = order[sizes > 0], sizes[sizes > 0]
        points, owner = points[order], owner[order]
        return cls(points, owner, sizes / np.bincount(owner, sizes)[owner])

    @cached_property
    def _first(self) -> Ints:
        return np.searchsorted(self.owner, np.arange(self.owner[-1] + 2))

    def __len__(self) -> int:
        return len(self._first) - 1

    def means(self, values: Floats) -> Floats:
        """Of a value per point, over the points that have one; NaN if under half of them do."""
        known = ~np.isnan(values)
        covered = np.bincount(self.owner, np.where(known, self.weights, 0))
        total = np.bincount(self.owner, self.weights * np.where(known, values, 0))
        return np.asarray(total / np.where(covered >= 0.5, covered, np.nan))

    def correlation_with(self, places: Floats, model: VariogramModel, reach: float) -> Floats:
        """Each block's mean correlation with each of `places`."""
        averaging = sparse.csc_matrix((self.weights, self.owner, np.arange(len(self.owner) + 1)))
        total = np.zeros((len(self), len(places)))
        step = max(1, _PAIRS_AT_A_TIME // 8 // len(places))
        for start in range(0, len(self.points), step):
            part = slice(start, start + step)
            blocks = slice(self.owner[start], self.owner[part][-1] + 1)
            correlation = model.correlation(cdist(self.points[part] / reach, places / reach))
            total[blocks] += averaging[blocks, part] @ correlation
        return total

    def correlation_within(self, model: VariogramModel, reach: float) -> Floats:
        """The mean correlation between two points of a block: the variance of its mean."""
        within, counts = np.ones(len(self)), np.diff(self._first)
        for count in np.unique(counts[counts > 1]).tolist():
            alike = np.flatnonzero(counts == count)
            step = max(1, _PAIRS_AT_A_TIME // count**2)
            for blocks in np.split(alike, range(step, len(alike), step)):
                members = self._first[blocks, None] + np.arange(count)
                x, y = np.moveaxis(self.points[members] / reach, 2, 0)
                squares = (x[:, None] - x[..., None]) ** 2 + (y[:, None] - y[..., None]) ** 2
                correlation, weights = model.correlation(np.sqrt(squares)), self.weights[members]
                within[blocks] = np.einsum("bi,bij,bj->b", weights, correlation, weights)
        return within


def _along_lines(parts: Geometries, feature: Ints, spacing: float, fineness: int) -> _Spread:
    lines = Lines.of(parts)
    feature = feature[lines.feature]
    total = np.bincount(feature, lines.lengths)[feature]
    wanted = np.clip(total / spacing, *_ON_A_LINE) * fineness
    counts = np.ceil(wanted * lines.lengths / total - 1e-6).astype(np.int64).clip(min=1)
    part, step = expand(counts)
    piece = (lines.lengths / counts)[part]
    return lines.points_at(lines.starts[part] + piece * (step + 0.5)), feature[part], piece


def _within_areas(parts: Geometries, feature: Ints, spacing: float, fineness: int) -> _Spread:
    area, box = shapely.area(parts), shapely.bounds(parts)
    total = np.bincount(feature, area)[feature]
    wanted = np.clip(total / spacing**2, *_IN_AN_AREA) * fineness * area / total
    sides = box[:, 2:] - box[:, :2]
    tried = wanted * np.minimum(sides.prod(axis=1) / area, _MOST_TRIED)
    cells = np.round(sides * np.sqrt(tried / sides.prod(axis=1))[:, None])
    cells = cells.clip(1, np.ceil(tried)[:, None]).astype(np.int64)
    part, step = expand(cells.prod(axis=1))
    place = np.column_stack(np.divmod(step, cells[part, 1])) + 0.5
    points = box[part, :2] + place * (sides / cells)[part]
    shapely.prepare(parts)
    inside = shapely.contains_xy(parts[part], *points.T)
    missed = np.setdiff1d(np.arange(len(parts)), part[inside])
    centres = shapely.get_coordinates(shapely.centroid(parts))
    points, part = np.vstack([points[inside], centres[missed]]), np.append(part[inside], missed)
    # Shifted onto the true centroid, the points give the exact mean of any even slope.
    counts = np.bincount(part)
    middles = np.column_stack([np.bincount(part, axis) / counts for axis in points.T])
    return points + (centres - middles)[part], feature[part], (area / counts)[part]


def _thinned(owner: Ints, sizes: Floats, most: int) -> Floats:
    """New sizes, 0 for points that go: a feature of very many parts is sampled by size."""
    for crowded in np.flatnonzero(np.bincount(owner) > most).tolist():
        members = slice(*np.searchsorted(owner, [crowded, crowded + 1]))
        running = np.cumsum(sizes[members])
        drawn = np.searchsorted(running, (np.arange(most) + 0.5) * running[-1] / most)
        sizes[members] = np.bincount(drawn, minlength=len(running))
    return sizes
