"""Where each row's crash is, or why that cannot be known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Labels
from ..errors import InputError
from ..progress import Progress
from .formats import Position
from .tables import TextTable
from .values import TableNumbers

MAX_DISAGREEMENT = 1000.0
"""In metres, between a row's two positions."""
_MISSING = "no coordinates"
_PLACEHOLDER = "placeholder coordinates"
_LEAST_REACH = 100_000.0


@dataclass(frozen=True)
class Geodesy:
    """What the import needs to know of coordinate systems."""

    to_output: Callable[[Floats, str], Floats]
    """From the CRS of this name to that of the format's first position."""
    metres_per_unit: Callable[[str], float]
    bounds: Callable[[str], tuple[float, float, float, float]]
    """Generously, where a CRS is of use."""


def place(
    table: TextTable, numbers: TableNumbers, geodesy: Geodesy, progress: Progress
) -> tuple[Floats, Labels]:
    """Each row's point, and its reason, which is empty if it is placed.

    A later position stands in where the earlier are missing, and checks them where they are not.
    """
    points = np.full((len(table.lines), 2), np.nan)
    reasons = np.full(len(table.lines), _MISSING, dtype=object)
    unit = geodesy.metres_per_unit(table.format.positions[0].crs)
    for position in table.format.positions:
        progress.check_cancel()
        if not (table.column(position.x) and table.column(position.y)):
            continue
        xy, own = _checked(table, position, numbers, geodesy)
        xy[own != ""] = np.nan
        progress.check_cancel()
        if (own == "").any():
            xy = geodesy.to_output(xy, position.crs)
        own[(own == "") & np.isnan(xy).any(axis=1)] = "outside the area"
        east, north = (xy - points).T
        if unit > _LEAST_REACH:  # Degrees.
            east = east * np.cos(np.radians(points[:, 1]))
        apart = (reasons == "") & (np.hypot(east, north) * unit > MAX_DISAGREEMENT)
        reasons[apart] = f"positions disagree: {position.x} and {position.y} are over 1 km away"
        open_rows = (reasons == _MISSING) | ((reasons == _PLACEHOLDER) & (own == ""))
        points[open_rows], reasons[open_rows] = xy[open_rows], own[open_rows]
    return points, reasons


def _checked(
    table: TextTable, position: Position, numbers: TableNumbers, geodesy: Geodesy
) -> tuple[Floats, Labels]:
    columns = [table.columns[table.format.key(name)] for name in (position.x, position.y)]
    box = np.reshape(position.bounds or geodesy.bounds(position.crs), (2, 2))
    readings = [
        np.column_stack([column.spread(numbers.of(column, comma)) for column in columns])
        for comma in (False, True)
    ]
    # 530,265 may have decimals or thousands. If both give places, the small one is a coincidence.
    xy = max(readings, key=lambda xy: (_within(xy, box).sum(), np.nansum(np.abs(xy))))
    unit = geodesy.metres_per_unit(position.crs)
    if position.bounds is None and unit < _LEAST_REACH:
        _refuse_degrees(table.name, position, xy)

    inside, x, y = _within(xy, box), *xy.T
    suspect = (x == y) | (x == 0) | (y == 0)
    usual = _usual_area(xy[inside & ~suspect], _LEAST_REACH / unit)
    far = ~inside | ~_within(xy, box if position.bounds or usual is None else usual)
    listed = np.isclose(np.abs(xy)[..., None], np.abs(position.placeholders), 0, 1e-3)
    reasons = np.full(len(xy), "", dtype=object)
    reasons[~inside] = "outside the area"
    turned = _within(xy[:, ::-1], box if position.bounds or usual is None else usual)
    reasons[far & turned] = "swapped coordinates"
    reasons[(far & suspect) | ~xy.any(axis=1) | listed.any(axis=2).all(axis=1)] = _PLACEHOLDER
    reasons[far & listed.any(axis=(1, 2))] = _PLACEHOLDER
    reasons[np.isnan(xy).any(axis=1)] = "coordinates are not numbers"
    for column in columns:
        reasons[column.spread(np.array([not text for text in column.texts], bool))] = _MISSING
    return xy, reasons


def _within(xy: Floats, box: Floats) -> Bools:
    return np.asarray(((xy >= box[0]) & (xy <= box[1])).all(axis=1))


def _usual_area(xy: Floats, least: float) -> Floats | None:
    """The box around most points, grown by its own size on every side."""
    if not len(xy):
        return None
    low, high = np.quantile(xy, [0.1, 0.9], axis=0, method="nearest")
    reach = np.maximum(high - low, least)
    return np.array([low - reach, high + reach])


def _refuse_degrees(file: str, position: Position, xy: Floats) -> None:
    known = xy[np.isfinite(xy).all(axis=1) & xy.any(axis=1)]
    if len(known) and (np.median(np.abs(known), axis=0) <= 180).all():
        raise InputError(
            f"{position.x} and {position.y} of {file} hold values such as {known[0, 0]:g} and "
            f"{known[0, 1]:g}, which look like degrees, but the CRS is a projected one. "
            "For longitude and latitude choose EPSG:4326."
        )
