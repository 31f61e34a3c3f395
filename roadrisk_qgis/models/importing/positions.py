"""Where each row's crash is, or why that cannot be known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Labels
from ..errors import InputError
from ..progress import Progress
from .formats import Position
from .tables import TextTable
from .values import TableNumbers

MAX_DISAGREEMENT = 1000.0
"""In metres, between a row's two positions."""
_REASONS = (
    "",
    "no coordinates",
    "coordinates are not numbers",
    "placeholder coordinates",
    "swapped coordinates",
    "outside the area",
)
_PLACED, _MISSING, _NOT_NUMBERS, _PLACEHOLDER, _SWAPPED, _OUTSIDE = range(len(_REASONS))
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
) -> tuple[Floats, Bools, Labels]:
    """Each row's point, whether it is placed, and if not, the reason.

    A later position stands in where the earlier are missing, and checks them where they are not.
    """
    points = np.full((len(table.lines), 2), np.nan)
    outcome, reasons = np.full(len(table.lines), _MISSING), list(_REASONS)
    unit = geodesy.metres_per_unit(table.format.positions[0].crs)
    for position in table.format.positions:
        progress.check_cancel()
        if not (table.column(position.x) and table.column(position.y)):
            continue
        xy, own = _checked(table, position, numbers, geodesy)
        xy[own != _PLACED] = np.nan
        progress.check_cancel()
        if (own == _PLACED).any():
            xy = geodesy.to_output(xy, position.crs)
        own[(own == _PLACED) & _either(np.isnan(xy))] = _OUTSIDE
        if (earlier := outcome == _PLACED).any():
            east, north = (xy - points).T
            if unit > _LEAST_REACH:  # Degrees.
                east = east * np.cos(np.radians(points[:, 1]))
            outcome[earlier & (np.hypot(east, north) * unit > MAX_DISAGREEMENT)] = len(reasons)
            reasons.append(f"positions disagree: {position.x} and {position.y} are over 1 km away")
        open_rows = (outcome == _MISSING) | ((outcome == _PLACEHOLDER) & (own == _PLACED))
        points, outcome = (
            np.where(open_rows[:, None], xy, points),
            np.where(open_rows, own, outcome),
        )
    return points, outcome == _PLACED, np.array(reasons, dtype=object)[outcome]


def _checked(
    table: TextTable, position: Position, numbers: TableNumbers, geodesy: Geodesy
) -> tuple[Floats, Ints]:
    columns = [table.columns[table.format.key(name)] for name in (position.x, position.y)]
    box = np.reshape(position.bounds or geodesy.bounds(position.crs), (2, 2))
    xy = np.column_stack([column.spread(numbers.of(column, False)) for column in columns])
    if any(map(numbers.is_unclear, columns)):
        other = np.column_stack([column.spread(numbers.of(column, True)) for column in columns])
        # 530,265 may have decimals or thousands. If both give places, the small one is by chance.
        xy = max(xy, other, key=lambda xy: (_within(xy, box).sum(), np.nansum(np.abs(xy))))
    unit = geodesy.metres_per_unit(position.crs)
    if position.bounds is None and unit < _LEAST_REACH:
        _refuse_degrees(table.name, position, xy)

    inside, x, y = _within(xy, box), *xy.T
    suspect = (x == y) | (x == 0) | (y == 0)
    usual = None if position.bounds else _usual_area(xy[inside & ~suspect], _LEAST_REACH / unit)
    near = box if usual is None else usual
    far = ~inside | ~_within(xy, near)
    listed = np.zeros(xy.shape, dtype=bool)
    for placeholder in position.placeholders:
        listed |= np.abs(np.abs(xy) - abs(placeholder)) <= 1e-3
    outcome = np.where(inside, _PLACED, _OUTSIDE)
    outcome[far & _within(xy[:, ::-1], near)] = _SWAPPED
    outcome[far & (suspect | _either(listed))] = _PLACEHOLDER
    outcome[((x == 0) & (y == 0)) | (listed[:, 0] & listed[:, 1])] = _PLACEHOLDER
    outcome[_either(np.isnan(xy))] = _NOT_NUMBERS
    for column in columns:
        outcome[column.spread(~column.filled)] = _MISSING
    return xy, outcome


def _either(flags: Bools) -> Bools:
    """Whether x or y has the flag. `any(axis=1)` takes ten times as long."""
    return flags[:, 0] | flags[:, 1]


def _within(xy: Floats, box: Floats) -> Bools:
    (x, y), ((west, south), (east, north)) = xy.T, box
    return np.asarray((x >= west) & (x <= east) & (y >= south) & (y <= north))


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
