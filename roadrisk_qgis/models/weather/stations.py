"""Rows of readings as stations, and as a table of each station's mean in each period."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, Labels
from ..dates import Days, Period
from ..errors import InputError
from ..ids import plain_id
from ..limits import MAX_STATION_DAYS, MAX_STATIONS
from ..parsing import Column

FEWEST_STATIONS = 5
MOST_MISSING = 0.3
_MOST_MOVED = 1000.0
_QUORUM = 0.25
"""Of the best day's stations. Otherwise one long record would make all others look incomplete."""
_PLACEHOLDERS = (-99999, -9999, -9999.9, -999, -999.9, -99, -99.9, 999.9, 9999, 9999.9, 99999)
_PRECIPITATION = re.compile(r"precip|prcp|(?<![a-z])rain|snow", re.IGNORECASE)
_TEMPERATURE = re.compile(r"temp|dew|(?<![a-z])(t|t_?(min|max|avg|mean|air)|rst)(?![a-z])", re.I)


@dataclass(frozen=True)
class Stations:
    """The distinct stations, and which of them each row of readings is from."""

    names: Labels
    points: Floats
    elevations: Floats
    """NaN where unknown."""
    of_row: Ints
    """Each reading's station, or -1."""

    @classmethod
    def group(cls, points: Floats, ids: Column | None, feature_ids: Ints) -> "Stations":
        """Rows with one id are one station, and so are rows with no id at one place."""
        placed = ~np.isnan(points).any(axis=1)
        labels = [None] * len(points) if ids is None else ids.labels().tolist()
        east, north = points.round(2).T.tolist()
        keys = [key or (x, y) for key, x, y in zip(_keys(labels), east, north, strict=True)]
        first: dict[object, int] = {}
        # By place, so that the order of the rows does not matter.
        for row in np.flatnonzero(placed)[np.lexsort(points[placed].T)].tolist():
            first.setdefault(keys[row], row)
        if len(first) < FEWEST_STATIONS:
            raise InputError(
                f"Too few stations: there are {len(first)} at different places or with different "
                f"ids, and kriging needs at least {FEWEST_STATIONS}."
            )
        if len(first) > MAX_STATIONS:
            raise InputError(
                f"There are {len(first):,} stations, and the limit is {MAX_STATIONS:,}. Select "
                "those around the study area, or use Regression kriging hotspots."
            )
        number = {key: index for index, key in enumerate(first)}
        of_row = np.array([number.get(key, -1) for key in keys], dtype=np.int64)
        rows = list(first.values())
        moved = np.hypot(*(points - points[rows][of_row]).T)
        if ids is not None and (moved > _MOST_MOVED).any():
            row = int(np.nanargmax(moved))
            problem = f"an id that is also used {moved[row]:,.0f} m away. Give each site its own"
            raise ids.refuse(row, problem)
        called = np.array([labels[row] or f"feature {feature_ids[row]}" for row in rows], object)
        return cls(called, points[rows], np.full(len(rows), np.nan), of_row)

    def joined(self, ids: Column) -> "Stations":
        """The same stations, for the rows of another table."""
        number = {key: index for index, key in enumerate(_keys(self.names.tolist()))}
        of_row = np.array([number.get(key, -1) for key in _keys(ids.labels().tolist())])
        if (of_row < 0).all():
            raise ids.refuse(0, f"and no id matches a location, such as '{self.names[0]}'")
        return replace(self, of_row=of_row)

    def with_elevations(self, column: Column) -> "Stations":
        """Each station gets the mean elevation of its rows."""
        return replace(self, elevations=_means(self.of_row, readings_of(column), len(self.names)))

    def with_terrain(self, heights: Floats) -> "Stations":
        """Fill unknown elevations from a terrain model's `heights` at the stations."""
        both = ~np.isnan(heights) & ~np.isnan(self.elevations)
        if both.any():
            stated, terrain = np.median(self.elevations[both]), np.median(heights[both])
            if abs(stated - terrain) > max(50, 0.4 * max(abs(stated), abs(terrain))):
                raise InputError(
                    f"The stations' median elevation is {stated:,.0f}, but the DEM has "
                    f"{terrain:,.0f} there. Give both in one unit, or leave ELEVATION empty."
                )
        known = ~np.isnan(self.elevations)
        return replace(self, elevations=np.where(known, self.elevations, heights))


@dataclass(frozen=True)
class ReadingCalendar:
    """The days that have rows, and their periods. Undated rows all fall on one unknown day."""

    period: Period
    days: Days
    of_row: Ints
    """Each reading's day, or -1."""
    starts: Days
    period_of_day: Ints

    @classmethod
    def undated(cls, rows: int) -> "ReadingCalendar":
        """One period that holds every row."""
        day = np.array(["NaT"], "M8[D]")
        return cls(Period.WHOLE, day, np.zeros(rows, np.int64), day, np.zeros(1, np.int64))

    @classmethod
    def of(cls, dates: Days, period: Period) -> "ReadingCalendar":
        """The distinct days among the rows' dates, grouped into periods."""
        days = np.unique(dates[~np.isnat(dates)])
        if not len(days):
            raise InputError("The date of the readings is empty in every row.")
        starts, period_of_day = np.unique(period.starts(days), return_inverse=True)
        return cls(period, days, _positions(days, dates), starts, period_of_day)

    @property
    def dated(self) -> bool:
        """Whether the readings have dates."""
        return not np.isnat(self.days[0])

    @property
    def years(self) -> list[int]:
        """The calendar years that have readings; none without dates."""
        starts = np.unique(self.days.astype("M8[Y]")).tolist()
        return [start.year for start in starts] if self.dated else []

    @property
    def labels(self) -> Labels:
        """Each period's name."""
        return self.period.labels(self.days)[np.searchsorted(self.days, self.starts)]

    def periods_of(self, dates: Days) -> Ints:
        """-1 for a date whose period has no readings."""
        return _positions(self.starts, self.period.starts(dates))


@dataclass(frozen=True)
class Series:
    """One variable at the stations that are complete enough."""

    name: str
    names: Labels
    points: Floats
    elevations: Floats | None
    table: Floats
    """A row per period and a column per station; NaN where a station missed too much of it."""
    floor: float
    dropped: dict[str, str]
    """Each other station's name, and why it is not used."""

    @classmethod
    def collect(
        cls, name: str, column: Column, stations: Stations, calendar: ReadingCalendar, drift: bool
    ) -> "Series":
        """Average by day and then by period, without stations that miss over 30%."""
        values = readings_of(column)
        known = values[~np.isnan(values)]
        if _PRECIPITATION.search(name) and 0 < (known < 0).sum() < 0.2 * len(known):
            problem = "but precipitation cannot be negative. Empty it if it is unknown"
            raise column.refuse(int(np.argmax(values < 0)), problem)
        daily, present = _by_day(values, stations, calendar)
        missing = _missing_share(present)
        reasons = np.array([f"{share:.1%} of its readings are missing" for share in missing])
        kept = missing <= MOST_MISSING + 1e-9
        if drift:
            reasons[kept] = "it has no elevation"
            kept &= ~np.isnan(stations.elevations)
        dropped = dict(sorted(zip(stations.names[~kept], reasons[~kept].tolist(), strict=True)))
        if kept.sum() < FEWEST_STATIONS:
            why = "".join(f" Left out {n}: {why}." for n, why in list(dropped.items())[:3])
            raise InputError(
                f"Too few stations for {name}: {kept.sum()} of {len(kept)} can be used, and "
                f"kriging needs at least {FEWEST_STATIONS}.{why}"
            )
        cuts = np.flatnonzero(np.diff(calendar.period_of_day)) + 1
        periods = zip(np.split(daily[:, kept], cuts), np.split(present[:, kept], cuts), strict=True)
        table = np.array([_period_means(*period) for period in periods])
        floor = -np.inf if known.min() < 0 or _TEMPERATURE.search(name) else 0.0
        elevations = stations.elevations[kept] if drift else None
        points = stations.points[kept]
        return cls(name, stations.names[kept], points, elevations, table, floor, dropped)


def readings_of(column: Column) -> Floats:
    """The numbers. A code for a missing value would be kriged as weather, so it stops the run."""
    values = column.numbers()
    coded = np.isin(values.round(2), _PLACEHOLDERS)
    others = values[~coded & ~np.isnan(values)]
    if coded.any() and len(others):
        coded &= np.abs(values - np.median(others)) > 2 * np.ptp(others)
        if coded.any():
            problem = "which looks like a code for a missing value. Empty such values"
            raise column.refuse(int(np.argmax(coded)), problem)
    return values


def _keys(labels: list[str | None]) -> list[str | None]:
    key = {label: plain_id(label) for label in set(labels) if label}
    return [key[label] if label else None for label in labels]


def _positions(ordered: Days, wanted: Days) -> Ints:
    found = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[found] == wanted, found, -1)


def _means(group: Ints, values: Floats, count: int) -> Floats:
    known = (group >= 0) & ~np.isnan(values)
    sizes = np.bincount(group[known], minlength=count)
    return np.bincount(group[known], values[known], count) / np.where(sizes, sizes, np.nan)


def _by_day(values: Floats, stations: Stations, calendar: ReadingCalendar) -> tuple[Floats, Floats]:
    """By day and station: the mean reading, and the part of the day's readings that is there."""
    shape = len(calendar.days), len(stations.names)
    size = shape[0] * shape[1]
    if size > MAX_STATION_DAYS:
        raise InputError(
            f"{shape[1]:,} stations on {shape[0]:,} days are past the limit of "
            f"{MAX_STATION_DAYS:,} station-days. Filter the readings to fewer years."
        )
    placed = (stations.of_row >= 0) & (calendar.of_row >= 0)
    cell = np.where(placed, calendar.of_row * shape[1] + stations.of_row, -1)
    rows = np.bincount(cell[placed], minlength=size).reshape(shape)
    valid = np.bincount(cell[placed & ~np.isnan(values)], minlength=size).reshape(shape)
    # Without dates, only the other stations show how many rows there should be.
    expected = rows if calendar.dated else np.maximum(rows, np.median(rows[rows > 0]))
    present = valid / np.maximum(expected, 1)
    present /= np.maximum(present.max(axis=1, keepdims=True), 1e-9)
    reporting = (valid > 0).sum(axis=1)
    present[reporting < _QUORUM * reporting.max()] = 0
    return _means(cell, values, size).reshape(shape), present


def _missing_share(present: Floats) -> Floats:
    return np.asarray(1 - present.sum(axis=0) / max(present.any(axis=1).sum(), 1))


def _period_means(daily: Floats, present: Floats) -> Floats:
    """Fits reading = station + day, so that a station that was off in a cold spell is not warm."""
    complete: Bools = _missing_share(present) <= MOST_MISSING + 1e-9
    means = np.full(len(complete), np.nan)
    seen = present[:, complete] > 0
    days = seen.any(axis=1)
    if not days.any():
        return means
    seen = seen[days]
    values = np.where(seen, daily[days][:, complete], 0)
    day = np.zeros(len(values))
    for _ in range(1 if seen.all() else 30):
        station = (values.sum(axis=0) - day @ seen) / seen.sum(axis=0)
        day = (values.sum(axis=1) - seen @ station) / seen.sum(axis=1)
    means[complete] = np.where(seen, values, station + day[:, None]).mean(axis=0)
    return means
