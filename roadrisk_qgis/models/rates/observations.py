"""The user's rows, checked, and as the arrays of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints
from ..design import Covariate, describe_left_out, usable_rows
from ..errors import InputError
from ..ids import alone_if_unknown, group_shapes
from ..limits import MAX_RATE_AREAS, MAX_RATE_ROWS
from ..parsing import Column
from ..periods import Periods
from ..progress import Progress
from ..whole_counts import whole_counts
from .adjacency import AreaGraph, touching_pairs

_FEWEST_ROWS = 3


@dataclass(frozen=True)
class RateObservations:
    """The input's columns, in its own order and not yet checked."""

    count: Column
    exposures: dict[str, Column] = field(default_factory=dict)
    """By name; their product is the exposure."""
    covariates: Sequence[Covariate] = ()
    extra_covariates: Sequence[Covariate] = ()
    periods: Periods | None = None
    area: Ints | None = None
    """A number for each row's area, or -1. Without it, rows with the same polygon share an area."""
    area_ids: Column | None = None
    polygons: Geometries | None = None
    """Of each row, in metres."""
    remarks: Sequence[str] = ()
    """What the reader should know about how the input was taken."""


@dataclass(frozen=True)
class RateRows:
    """The usable rows, counted ones first, in an order that does not depend on the input's."""

    source: Ints
    """Each one's row in the input."""
    counts: Floats
    exposure: Floats
    time: Floats | None
    area: Ints | None
    left_out: dict[str, int]

    @property
    def counted(self) -> Ints:
        """Rows of the input."""
        return self.source[np.isfinite(self.counts)]

    @property
    def overall_rate(self) -> float:
        """All counts over the exposure of the rows that have one."""
        return float(np.nansum(self.counts) / self.exposure[np.isfinite(self.counts)].sum())

    @property
    def repeated_periods(self) -> int:
        """How many periods have more than one count."""
        if self.time is None:
            return 0
        return int((np.unique(self.time[: len(self.counted)], return_counts=True)[1] > 1).sum())

    @property
    def is_panel(self) -> bool:
        """Whether areas mostly have several counts."""
        if self.area is None:
            return False
        return bool(np.mean(np.bincount(self.area)[self.area[: len(self.counted)]] > 1) > 0.5)


def select_rows(data: RateObservations) -> RateRows:
    """Check counts and exposures, leave out the rows with gaps, and sort the rest by content."""
    counts = whole_counts(data.count)
    if len(counts) > MAX_RATE_ROWS:
        raise InputError(
            f"There are {len(counts):,} rows, and the limit is {MAX_RATE_ROWS:,}. Use longer "
            "periods."
        )
    exposure, gaps = np.ones(len(counts)), []
    for name, column in data.exposures.items():
        values = column.amounts()
        if (impossible := (values == 0) & (counts > 0)).any():
            row = int(impossible.argmax())
            raise column.refuse(
                row,
                f"but a count of {counts[row]:,.0f}. With zero exposure there can be no crashes. "
                "Correct the exposure, or empty it to leave the row out",
            )
        gaps.append({f"no value for {name}": np.isnan(values), f"zero {name}": values == 0})
        exposure = exposure * values
    covariates = [*data.covariates, *data.extra_covariates]
    gaps += [covariate.gaps() for covariate in covariates]
    if data.periods:
        gaps.append({"no period": np.isnan(data.periods.time)})
    counted = usable_rows(gaps, len(counts))[0] & np.isfinite(counts)
    for covariate in covariates:
        if covariate.categorical:
            seen = set(covariate.values[counted])
            unseen = np.array([value not in seen for value in covariate.values]) & np.isnan(counts)
            gaps.append({f"a class of {covariate.name} that no counted row has": unseen})
    usable, left_out = usable_rows(gaps, len(counts))
    if counted.sum() < _FEWEST_ROWS:
        reasons = describe_left_out(left_out | {"no count": int((usable & ~counted).sum())})
        raise InputError(
            f"Only {counted.sum()} rows can be fitted, and at least {_FEWEST_ROWS} are needed. "
            f"Left out: {reasons}."
        )
    if not counts[counted].any():
        raise InputError(f"{data.count.title} is zero in every row, so there is no rate to model.")

    area = _areas(data)
    time = data.periods.time if data.periods else None
    if data.area is not None and data.area_ids:
        _refuse_duplicates(data.area_ids, data.area, time, np.flatnonzero(np.isfinite(counts)))
    numbers = [covariate.numbers() for covariate in covariates if not covariate.categorical]
    order = np.lexsort([*numbers, exposure, *([] if time is None else [time]), counts])
    source = order[usable[order]]
    if area is not None:
        _, first, area = np.unique(area[source], return_index=True, return_inverse=True)
        area = np.argsort(np.argsort(first))[area]
    time = None if time is None else time[source]
    return RateRows(source, counts[source], exposure[source], time, area, left_out)


def area_graph(rows: RateRows, polygons: Geometries | None, progress: Progress) -> AreaGraph | None:
    """Without polygons, every area is an island."""
    if rows.area is None or rows.area.max() < 1:
        return None
    if rows.area.max() >= MAX_RATE_AREAS:
        raise InputError(
            f"There are {rows.area.max() + 1:,} areas, and the limit is {MAX_RATE_AREAS:,}. "
            "Use larger areas, or a part of the region."
        )
    if polygons is None:
        return AreaGraph.of(rows.area, np.empty((2, 0), dtype=np.int64))
    shapes, drawn = np.full(rows.area.max() + 1, None), ~shapely.is_missing(polygons[rows.source])
    shapes[rows.area[drawn]] = polygons[rows.source[drawn]]
    pairs = touching_pairs(shapes, progress.part(0, 0.9))
    return AreaGraph.of(rows.area, pairs, progress.part(0.9, 1))


def _areas(data: RateObservations) -> Ints | None:
    if data.area is not None:
        return alone_if_unknown(data.area)
    return None if data.polygons is None else group_shapes(data.polygons)


def _refuse_duplicates(ids: Column, area: Ints, time: Floats | None, counted: Ints) -> None:
    when = np.zeros(len(area)) if time is None else time
    order = counted[np.lexsort((when[counted], area[counted]))]
    same = (np.diff(area[order]) == 0) & (np.diff(when[order]) == 0) & (area[order[1:]] >= 0)
    if same.any():
        earlier, later = order[same.argmax() :][:2].tolist()
        cure = (
            ". If the rows are different periods, set PERIOD; otherwise add them up"
            if time is None
            else " in the same period. Add such rows up, or remove the repeated one"
        )
        raise ids.refuse(later, f"a duplicate of the area id of {ids.name_row(earlier)}{cure}")
