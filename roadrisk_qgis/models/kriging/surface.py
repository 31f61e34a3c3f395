"""A fitted model as a raster: which cells get a value, and where their covariates come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Geometries, Ints, round_number
from ..errors import InputError
from ..grid import Bounds, Grid, default_cell_size
from ..neighbours import PointTree
from ..places import outline_points
from ..progress import SILENT, Progress, in_background, in_chunks
from .predictor import Prediction
from .regression_kriging import KrigingFit

_STRIP = 1 << 18
_CHUNK = 1 << 14
_OVERVIEW_COLUMNS = 600

Sampler = Callable[[Floats], Floats]
"""A covariate raster's values at points, NaN where it has none."""


@dataclass(frozen=True)
class SurfaceSettings:
    """Which cells a raster has, and which of them get a value."""

    cell_size: float | None = None
    extent: Bounds | None = None
    mask: Geometries | None = None
    max_distance: float | None = None
    """How far from the data a cell still gets a value. None: from their spacing. 0: no limit."""
    rasters: Mapping[str, Sampler] = field(default_factory=dict)
    """By covariate name. Other covariates come from the nearest feature."""

    def grid(self, geometries: Geometries, margin: float = 0.0) -> Grid:
        """The cells to compute. Call it before a fit, to refuse a vast raster at once."""
        bounds = self.extent or _bounds(geometries if self.mask is None else self.mask)
        if bounds[0] == bounds[2] and bounds[1] == bounds[3]:
            raise InputError("All features lie at the same place, so there is nothing to map.")
        cell_size = self.cell_size or default_cell_size(bounds)
        if self.extent is None and self.mask is None:
            bounds = bounds[0] - margin, bounds[1] - margin, bounds[2] + margin, bounds[3] + margin
        return Grid.covering(bounds, cell_size, snap=self.extent is None)

    def road_grid(self, geometries: Geometries) -> Grid:
        """With a margin of one cell."""
        return self.grid(geometries, self.grid(geometries).cell_size)


@dataclass(frozen=True)
class Surface:
    """A prediction for the cells of a grid."""

    grid: Grid
    bands: NDArray[np.float32]
    """Prediction, standard error and probability above the threshold; NaN where there is none."""
    max_distance: float

    @property
    def cells_with_value(self) -> int:
        """How many cells are not empty."""
        return int(np.isfinite(self.bands[0]).sum())


def predict_surface(
    fit: KrigingFit, geometries: Geometries, settings: SurfaceSettings, progress: Progress = SILENT
) -> Surface:
    """Krige every cell that is inside the mask, near the data and has its covariates."""
    grid = settings.grid(geometries)
    reach = settings.max_distance
    if reach is None:
        median, wide = np.percentile(fit.sample.spacings, [50, 95])
        reach = round_number(max(3 * median, 1.5 * wide, 2 * grid.cell_size))
    grid = settings.grid(geometries, margin=min(reach, fit.sample.diagonal / 20))
    cells = _Cells(fit, geometries, settings, reach, grid.cell_size)

    bands = np.full((3, grid.size), np.nan, dtype=np.float32)
    for start in range(0, grid.size, _STRIP):
        strip = slice(start, min(start + _STRIP, grid.size))
        step = progress.part(strip.start / grid.size, strip.stop / grid.size)
        centres = grid.centres(strip)
        wanted, matrix = cells.choose(centres, step.part(0, 0.2))
        found = fit.predict(centres[wanted], matrix, step.part(0.2, 1))
        bands[:, start + wanted] = found.value, found.standard_error, found.p_exceed
    if np.isnan(bands[0]).all():
        raise InputError(
            "No cell of the raster gets a value. Check that the extent, the mask and the covariate "
            "rasters overlap the features, and that the maximum distance is not too small."
        )
    return Surface(grid, bands.reshape(3, grid.rows, grid.columns), reach)


def along_roads(
    prediction: Prediction, geometries: Geometries, grid: Grid, progress: Progress = SILENT
) -> Surface:
    """Cells within one cell's width of a road take the values of the nearest, and no others."""
    rows = np.flatnonzero(~np.isnan(prediction.value))
    roads = in_background(lambda: _Outlines(geometries, rows, grid.cell_size / 2), progress.held())
    values = np.array([prediction.value, prediction.standard_error, prediction.p_exceed])
    bands = np.full((3, grid.size), np.nan, dtype=np.float32)

    def paint(cells: slice) -> None:
        nearest, distances = roads.nearest(grid.centres(cells))
        near = np.flatnonzero(distances <= grid.cell_size)
        bands[:, cells.start + near] = values[:, nearest[near]]

    in_chunks(paint, grid.size, _CHUNK, progress)
    return Surface(grid, bands.reshape(3, grid.rows, grid.columns), grid.cell_size)


def overview(prediction: Prediction, geometries: Geometries, progress: Progress) -> Surface:
    """`along_roads` at the size of a report's picture."""
    west, south, east, north = _bounds(geometries)
    cell_size = max(east - west, (north - south) / 0.75) / _OVERVIEW_COLUMNS
    grid = SurfaceSettings(cell_size).road_grid(geometries)
    return along_roads(prediction, geometries, grid, progress)


class _Outlines:
    """Finds the nearest of some features, measured to their whole line."""

    def __init__(self, geometries: Geometries, rows: Ints, spacing: float) -> None:
        self._points, owners = outline_points(geometries[rows], spacing)
        self._rows, self._tree = rows[owners], PointTree(self._points)

    def nearest(self, targets: Floats) -> tuple[Ints, Floats]:
        found = self._tree.nearest(targets, 1)[:, 0]
        return self._rows[found], np.hypot(*(self._points[found] - targets).T)


class _Cells:
    def __init__(
        self,
        fit: KrigingFit,
        geometries: Geometries,
        settings: SurfaceSettings,
        reach: float,
        cell_size: float,
    ) -> None:
        self._design, self._rasters, self._reach = fit.sample.design, settings.rasters, reach
        self._mask = None if settings.mask is None else shapely.union_all(settings.mask)
        shapely.prepare(self._mask)
        self._matrix = self._design.matrix()
        borrowed = [t for t in self._design.terms if t.covariate.name not in settings.rasters]
        needed = np.hstack(
            [fit.observations.points, self._matrix[:, self._design.positions(borrowed)]]
        )
        # Features with no value lend their covariates too. The fit's come first, in its order.
        lenders = np.flatnonzero(~np.isnan(needed).any(axis=1))
        lenders = np.concatenate([fit.sample.rows, np.setdiff1d(lenders, fit.sample.rows)])
        spacing = min(cell_size, reach or np.inf) / 2
        self._data = _Outlines(geometries, fit.sample.rows, spacing) if reach else None
        self._lenders = _Outlines(geometries, lenders, spacing) if borrowed else None

    def choose(self, centres: Floats, progress: Progress) -> tuple[Ints, Floats]:
        """The positions of the centres that get a value, and their trend columns."""
        inside = np.arange(len(centres))
        if self._mask is not None:
            inside = inside[shapely.intersects_xy(self._mask, *centres.T)]

        def near_data(part: slice) -> tuple[Ints, Floats]:
            wanted = inside[part]
            if self._data:
                wanted = wanted[self._data.nearest(centres[wanted])[1] <= self._reach]
            if self._lenders:
                return wanted, self._matrix[self._lenders.nearest(centres[wanted])[0]]
            return wanted, np.ones((len(wanted), self._matrix.shape[1]))

        parts = in_chunks(near_data, len(inside), _CHUNK, progress)
        wanted, matrix = map(np.concatenate, zip(*parts, strict=True))
        for term in self._design.terms:
            if sampler := self._rasters.get(term.covariate.name):
                matrix[:, self._design.positions([term])] = term.columns(sampler(centres[wanted]))
        complete: Bools = ~np.isnan(matrix).any(axis=1)
        return wanted[complete], matrix[complete]


def _bounds(geometries: Geometries) -> Bounds:
    west, south, east, north = shapely.total_bounds(geometries).tolist()
    return west, south, east, north
