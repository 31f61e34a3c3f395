"""A raster's cells, in metres."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, round_number
from .errors import InputError
from .limits import MAX_RASTER_CELLS

_DEFAULT_CELLS = 400_000

Bounds = tuple[float, float, float, float]
"""West, south, east, north."""


@dataclass(frozen=True)
class Grid:
    """Square cells in rows that run from north to south."""

    west: float
    north: float
    cell_size: float
    columns: int
    rows: int

    @classmethod
    def covering(cls, bounds: Bounds, cell_size: float, snap: bool = False) -> "Grid":
        """Start at the north-west corner, or with `snap` at whole multiples of the cell size."""
        west, south, east, north = bounds
        if snap:
            west, north = west - west % cell_size, north + -north % cell_size
        columns = max(1, math.ceil((east - west) / cell_size - 1e-6))
        rows = max(1, math.ceil((north - south) / cell_size - 1e-6))
        if columns * rows > MAX_RASTER_CELLS:
            raise InputError(
                f"The raster would be too large: {columns:,} by {rows:,} cells of {cell_size:g} m, "
                f"and the limit is {MAX_RASTER_CELLS:,} cells. The cell size is in metres "
                f"whatever the CRS; try {default_cell_size(bounds):g}, or a smaller extent."
            )
        return cls(west, north, cell_size, columns, rows)

    @property
    def size(self) -> int:
        """The number of cells."""
        return self.columns * self.rows

    @property
    def bounds(self) -> Bounds:
        """The outer edges of the cells."""
        width, height = self.columns * self.cell_size, self.rows * self.cell_size
        return self.west, self.north - height, self.west + width, self.north

    def centres(self, cells: slice) -> Floats:
        """The centres of a run of cells, which are numbered row by row from the north-west."""
        row, column = np.divmod(np.arange(cells.start, cells.stop), self.columns)
        x = self.west + (column + 0.5) * self.cell_size
        return np.column_stack([x, self.north - (row + 0.5) * self.cell_size])


def default_cell_size(bounds: Bounds) -> float:
    """A round size that gives about 400,000 cells, and at most about 2,000 along a side."""
    west, south, east, north = bounds
    width, height = east - west, north - south
    return round_number(max(math.sqrt(width * height / _DEFAULT_CELLS), max(width, height) / 2000))
