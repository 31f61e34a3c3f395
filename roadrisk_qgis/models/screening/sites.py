"""What is known about each row of the input, and which rows make up a site."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
import shapely

from ..arrays import Bools, Floats, Geometries, Ints, Labels
from ..design import Covariate, usable_rows
from ..errors import InputError
from ..parsing import Column

_PLAUSIBLE, _CONVINCING = 1.5, 1.15
"""The factors by which a stated length may be off its line: to accept a unit, and to advise one."""


class Unit(Enum):
    """In metres."""

    METRES = 1.0
    KILOMETRES = 1000.0
    MILES = 1609.344
    FEET = 0.3048

    @property
    def in_formulas(self) -> "Unit":
        """Published functions take kilometres or miles."""
        return Unit.MILES if self in (Unit.MILES, Unit.FEET) else Unit.KILOMETRES


@dataclass(frozen=True)
class Rows:
    """The input's rows, of which a site has one or more. NaN and None are unknown."""

    counts: Floats
    stated_years: float | None = None
    """What each row's count covers."""
    traffic: Floats | None = None
    """Vehicles a day. Zero is taken as not counted."""
    length: Floats | None = None
    """Metres; None for junctions and other spots."""
    covariates: tuple[Covariate, ...] = ()
    groups: Labels | None = None
    site_ids: Labels | None = None
    lines: Geometries | None = None

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def years(self) -> float:
        """If they are unknown, the period of the counts is the unit of time."""
        return self.stated_years or 1.0

    @cached_property
    def predictable(self) -> Bools:
        """The rows that a function can predict: spots, and segments with a length."""
        return np.ones(len(self), dtype=bool) if self.length is None else self.length > 0

    @cached_property
    def usable(self) -> tuple[Bools, dict[str, int]]:
        """The rows of the fit, and how many others there are for each reason."""
        gaps = {"no length": ~self.predictable, "no crash count": np.isnan(self.counts)}
        return usable_rows([gaps], len(self))

    @cached_property
    def counted_traffic(self) -> Floats:
        """Vehicles a day, with NaN in place of zero."""
        if self.traffic is None:
            return np.full(len(self), np.nan)
        return np.where(self.traffic > 0, self.traffic, np.nan)

    @cached_property
    def site(self) -> Ints:
        """The site of each usable row, from 0. A row without an id is a site of its own."""
        used = self.usable[0]
        if self.site_ids is None:
            return np.arange(used.sum())
        codes: dict[object, int] = {}
        keys = (row if name is None else name for row, name in enumerate(self.site_ids[used]))
        return np.array([codes.setdefault(key, len(codes)) for key in keys], dtype=np.int64)

    def total(self, values: Floats) -> Floats:
        """The sum for each site of a value for each row."""
        return np.bincount(self.site, values[self.usable[0]]).astype(np.float64)

    def mean(self, values: Floats) -> Floats:
        """The mean for each site of a value for each row."""
        return self.total(values) / np.bincount(self.site)


def stated_lengths(column: Column, unit: Unit, lines: Geometries | None) -> Floats:
    """In metres. A unit that the geometry, or common sense, contradicts is refused."""
    stated = column.amounts()
    drawn = np.full(len(stated), np.nan) if lines is None else shapely.length(lines)
    both = (stated > 0) & (drawn > 0)
    if both.any():
        _require_unit(column.title, drawn[both] / stated[both], unit)
    elif (stated > 0).any():
        typical = np.median(stated[stated > 0])
        if not 15 <= typical * unit.value <= 200_000:
            raise InputError(
                f"{column.title} makes a typical segment {typical:.3g} {unit.name.lower()} long. "
                "Set LENGTH_UNIT to the unit that the field is in."
            )
    return stated * unit.value


def _require_unit(title: str, metres_per_unit: Floats, unit: Unit) -> None:
    """`metres_per_unit` is each line's length over its stated one."""

    def fits(candidate: Unit, factor: float) -> bool:
        return bool(np.median(np.abs(np.log(metres_per_unit / candidate.value))) <= np.log(factor))

    for other in Unit:
        if other is not unit and fits(other, _CONVINCING):
            raise InputError(
                f"{title} is not in {unit.name.lower()}: beside the lines themselves it looks "
                f"like {other.name.lower()}. Set LENGTH_UNIT, or leave LENGTH empty."
            )
    if not fits(unit, _PLAUSIBLE):
        raise InputError(
            f"{title} does not follow the lengths of the lines, in {unit.name.lower()} or in any "
            "other unit. It may be the length of whole roads, copied onto their pieces when they "
            "were cut. Leave LENGTH empty to measure the lines, and check that the count is each "
            "piece's own."
        )
