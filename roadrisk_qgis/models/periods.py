"""Fields that name a stretch of time: years, quarters, months, weeks, dates or plain numbers."""

import datetime
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Bools, Floats, Ints
from .dates import FIRST_YEAR, LAST_YEAR, Days, Period, day_key, later, parse_dates, parse_months
from .errors import InputError
from .parsing import Column

_NUMBER = re.compile(r"[+-]?\d{1,7}(?:[.,]\d+)?")
_YEAR = re.compile(r"(\d{4})(?:\.0)?")
_SEASON = re.compile(r"(\d{4})[-/](?:\d\d)?(\d\d)")
_MONTHS = (
    re.compile(r"(?P<year>\d{4})[-/ m]?(?P<month>0[1-9]|1[0-2])"),
    re.compile(r"(?P<year>\d{4})[-/ m](?P<month>[1-9]|[a-z]{3,9})"),
    re.compile(r"(?P<month>\d\d?|[a-z]{3,9})[-/. ](?P<year>\d{4})"),
)
_QUARTER = re.compile(r"(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4})")
_WEEK = re.compile(r"(\d{4})[- ]?w(\d\d?)")
_SPAN = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")
_Longer = tuple[str, Period | None]
"""A period's first day, as `parse_dates` reads it, and its kind if crashes can be counted by it."""


@dataclass(frozen=True)
class Periods:
    """The period of each row of a table: its place in time, its label and its first day."""

    time: Floats
    """In days if the periods have dates. NaN where missing."""
    labels: Sequence[str | None]
    starts: Days | None = None

    def ends(self) -> Days | None:
        """The day after each period. Its length is the usual step between periods."""
        if self.starts is None:
            return None
        distinct = np.unique(self.starts[~np.isnat(self.starts)])
        unit = next(unit for unit in "YMD" if (distinct.astype(f"M8[{unit}]") == distinct).all())
        steps = np.diff(distinct.astype(f"M8[{unit}]").astype(np.int64))
        step = int(np.quantile(steps, 0.5, method="lower")) if len(steps) else 1
        return later(self.starts.astype(f"M8[{unit}]"), step).astype("M8[D]")


@dataclass(frozen=True)
class Spans:
    """The stretch of time that each row stands for: one `unit` from its first day."""

    first: Days
    """NaT where the row has no date."""
    unit: Period

    @property
    def known(self) -> Bools:
        """Which rows have a date."""
        return ~np.isnat(self.first)

    @property
    def stop(self) -> Days:
        """The day after the last."""
        return later(self.first, self.unit.lengths(self.first))

    def numbers(self, rows: Bools) -> tuple[Ints, Ints]:
        """These rows' first days and stops, as days since 1970."""
        return self.first[rows].astype(np.int64), self.stop[rows].astype(np.int64)


def parse_periods(column: Column) -> Periods:
    """Periods of any kind that can be put in order, plain numbers among them."""
    labels = column.labels().tolist()
    values, codes = column.distinct()
    distinct = [label for label in dict.fromkeys(values.labels()) if label]
    longer = {label: _longer_period(label) for label in distinct}
    if all(map(_NUMBER.fullmatch, distinct)) and not all(longer.values()):
        return Periods(column.numbers(), labels)
    seasons = [_SEASON.fullmatch(label) for label in distinct]
    if all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in seasons):  # Winters, as 2019/20.
        longer = {label: (f"{label[:4]}-07-01", None) for label in distinct}
    starts = _first_days(values, longer, "a number, or 2019, 2019-Q1, 2019-01 or 2019-W05")[codes]
    return Periods(np.where(np.isnat(starts), np.nan, starts.astype(np.int64)), labels, starts)


def parse_spans(column: Column, evidence: int = 2) -> Spans:
    """Years, months such as 2019-01, ISO weeks, or dates; all of one kind.

    Spreadsheets turn a month into its first day. So `evidence` or more different dates that all
    start a year or a month, or all fall on one weekday, stand for those periods.
    """
    column, codes = column.distinct(day_key)
    labels = column.labels().tolist()
    distinct = [label for label in dict.fromkeys(labels) if label]
    # Dates and times are many, and the first label tells whether these are any.
    if distinct and (first := _longer_period(distinct[0])) and (unit := first[1]):
        longer = {label: _longer_period(label) for label in distinct}
        for label, found in longer.items():
            if not found or found[1] is not unit:
                problem = f"which is not a {unit.value}, as '{distinct[0]}' is"
                raise column.refuse(labels.index(label), problem)
        return Spans(_first_days(column, longer)[codes], unit)
    days = _first_days(column, {})
    seen = np.unique(days[~np.isnat(days)])
    if len(seen) >= evidence:
        for unit in (Period.YEAR, Period.MONTH):
            if (unit.starts(seen) == seen).all():
                return Spans(days[codes], unit)
        if not (np.diff(seen).astype(np.int64) % 7).any():
            return Spans(days[codes], Period.WEEK)
    return Spans(days[codes], Period.DAY)


def spans_of_years(year: Column, month: Column | None = None) -> Spans:
    """Each row's year, or the month of that year if there is a column of months."""
    years = year.numbers()
    wrong = (years < FIRST_YEAR) | (years > LAST_YEAR) | (years % 1 > 0)
    if wrong.any():
        raise year.refuse(int(wrong.argmax()), "which is not a year of four digits")
    months = (years - 1970) * 12 + (parse_months(month) - 1 if month else 0)
    first = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]")
    first[np.isnan(months)] = np.datetime64("NaT", "D")
    return Spans(first, Period.MONTH if month else Period.YEAR)


def _first_days(
    column: Column,
    longer: Mapping[str, _Longer | None],
    others: str = "2019, 2019-01 or 2019-W05",
) -> Days:
    first_day: dict[str | None, str] = {label: one[0] for label, one in longer.items() if one}
    days = [first_day.get(label, label) for label in column.labels()]
    try:
        return parse_dates(replace(column, values=days))
    except InputError as error:
        raise InputError(f"{error} A period may also be written as {others}.") from None


def _longer_period(label: str) -> _Longer | None:
    """None unless the label names a period longer than a day."""
    label = label.lower()
    if year := _YEAR.fullmatch(label):
        return (
            (f"{year[1]}-01-01", Period.YEAR) if FIRST_YEAR <= int(year[1]) <= LAST_YEAR else None
        )
    for pattern in _MONTHS:
        if (month := pattern.fullmatch(label)) and FIRST_YEAR <= int(month["year"]) <= LAST_YEAR:
            return f"{month['year']}-{month['month']}-01", Period.MONTH
    if quarter := _QUARTER.fullmatch(label):
        return f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2}-01", None
    if week := _WEEK.fullmatch(label):
        with suppress(ValueError):
            return str(datetime.date.fromisocalendar(int(week[1]), int(week[2]), 1)), Period.WEEK
    return (span[1], None) if (span := _SPAN.fullmatch(label)) else None
