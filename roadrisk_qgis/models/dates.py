"""Field values as dates or months, however the file spells them, and the periods they fall in."""

import datetime
import re
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Labels
from .parsing import Column
from .time_of_day import is_time, split_at_time

Days = NDArray[np.datetime64]
"""Whole days, with NaT for a missing one."""

FIRST_YEAR, LAST_YEAR = 1850, 2200
# Not the calendar module's names, which follow the desktop's language.
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}", f"{number}.0")
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+")
_DAY, _NAME = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})"
_GAP, _YEAR = r"[-/.,\s]+", r"(?P<year>\d{4}|\d\d)"
_CLEAR = [
    re.compile(r"(?P<year>\d{4})[-/.] ?(?P<month>\d{1,2}|[a-z]{3,9})[-/.] ?(?P<day>\d{1,2})\.?"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:t?\d{4}|t?\d{6}|\.0)?z?"),
    re.compile(rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}"),
    re.compile(rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}"),
]
# 19-01-31 is left out: its year may be at either end.
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|(?<!-)\d\d)\.?")
_ADVICE = "Write dates as year-month-day, such as 2019-01-31"


def parse_dates(column: Column, day_comes_first: bool | None = None) -> Days:
    """The dates as written: times and time zones are ignored. Anything else stops the run.

    A column has one order, so one clear value (31/01/2019) settles the unclear ones (01/02/2019).
    Where there is none, `day_comes_first` does.
    """
    column, codes = column.distinct(day_key)
    labels = column.labels().tolist()
    rows = range(len(labels) - 1, -1, -1)
    first_row = dict(zip(reversed(labels), rows, strict=True))
    spelling = {label: _without_time(label) for label in dict.fromkeys(labels) if label}
    readings: dict[str, tuple[datetime.date | None, datetime.date | None]] = {}
    row_of: dict[str, int] = {}
    for label, text in spelling.items():
        if text not in readings:
            readings[text], row_of[text] = _readings(text), first_row[label]
            if not any(readings[text]):
                problem = f"which is not a date. {_ADVICE}, or leave them empty if unknown"
                raise column.refuse(row_of[text], problem)

    not_day_first = next((text for text, both in readings.items() if not both[0]), None)
    not_month_first = next((text for text, both in readings.items() if not both[1]), None)
    if not_day_first and not_month_first:
        problem = f"with the month first, but another has '{not_month_first}'. {_ADVICE}"
        raise column.refuse(row_of[not_day_first], problem)
    unsettled = not not_day_first and not not_month_first
    if unsettled and day_comes_first is None:
        for text, (day_first, month_first) in readings.items():
            if day_first != month_first and "." not in text:
                problem = f"where the day or the month may come first. {_ADVICE}"
                raise column.refuse(row_of[text], problem)

    month_leads = day_comes_first is False if unsettled else bool(not_day_first)
    days = np.array([None, *(both[1 if month_leads else 0] for both in readings.values())], "M8[D]")
    place = {text: index for index, text in enumerate(readings, 1)}
    index_of = {None: 0} | {label: place[text] for label, text in spelling.items()}
    return days[np.array([index_of[label] for label in labels], dtype=np.int64)][codes]


def parse_months(column: Column) -> Floats:
    """1 to 12, from numbers or English names and their abbreviations; NaN where missing."""
    column, codes = column.distinct()
    labels = column.labels().tolist()
    number_of: dict[str | None, float] = {None: np.nan}
    for label in filter(None, dict.fromkeys(labels)):
        number_of[label] = _MONTHS.get(label.lower().rstrip("."), 0)
        if not number_of[label]:
            problem = "which is not a month. Use 1 to 12, or English names"
            raise column.refuse(labels.index(label), problem)
    return np.array([number_of[label] for label in labels], dtype=float)[codes]


def day_key(value: object) -> object:
    """What the values of one day have in common, so that each day is read once."""
    if isinstance(value, datetime.datetime):
        return value.date()
    return _without_time(value.strip()) if isinstance(value, str) else value


def years_and_months(days: Days) -> tuple[Floats, Floats]:
    """Each date's year, and its month from 1 to 12; NaN for a missing date."""
    known = ~np.isnat(days)
    years, months = np.divmod(days.astype("M8[M]").astype(np.int64), 12)
    return np.where(known, 1970 + years, np.nan), np.where(known, months + 1, np.nan)


def weekdays(days: Days) -> Ints:
    """0 for Monday to 6 for Sunday. The number of a missing date means nothing."""
    # Day 0, 1 January 1970, was a Thursday.
    return (days.astype(np.int64) % 7 + 3) % 7


def later(dates: Any, steps: Any) -> Any:
    """By that many of the dates' own unit. NumPy 2.5 deprecates adding bare numbers."""
    return dates + np.asarray(steps).astype(f"m8[{np.datetime_data(dates.dtype)[0]}]")


def is_date(text: str) -> bool:
    """Whether the text is a date with the day first, or with the month first."""
    return any(_readings(_without_time(text)))


def _without_time(label: str) -> str:
    day, time = split_at_time(label.lower())
    return _WEEKDAY.sub("", day if day and is_time(time) else label.lower())


def _readings(text: str) -> tuple[datetime.date | None, datetime.date | None]:
    """The date if the day comes before the month, and the date if it comes after."""
    for pattern in _CLEAR:
        if parts := pattern.fullmatch(text):
            date = _date(parts["year"], parts["month"], parts["day"])
            return date, date
    if parts := _YEAR_LAST.fullmatch(text):
        first, _, second, year = parts.groups()
        return _date(year, second, first), _date(year, first, second)
    return None, None


def _date(year: str, month: str, day: str) -> datetime.date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= 69 else 2000
        # Records do not lie in the future, so such a number is not the year.
        if number > datetime.date.today().year + 1:
            return None
    if not FIRST_YEAR <= number <= LAST_YEAR:
        return None
    try:
        return datetime.date(number, _MONTHS.get(month, 0), int(day))
    except ValueError:
        return None


class Period(Enum):
    """A way to divide time. The order is that of the tools' options. Weeks are ISO weeks."""

    WHOLE = "whole"
    YEAR = "year"
    MONTH = "month"
    WEEK = "week"
    DAY = "day"

    def starts(self, days: Days) -> Days:
        """The first day of each date's period. The whole period starts on the earliest date."""
        known = ~np.isnat(days)
        if self is Period.WHOLE:
            return np.where(known, days[known].min(), days) if known.any() else days
        if self is Period.WEEK:
            return later(days, -weekdays(days))
        return days.astype(_UNITS[self]).astype("M8[D]")

    def lengths(self, days: Days) -> Ints:
        """The number of days in each date's period, and 0 for a missing date."""
        known = ~np.isnat(days)
        if self is Period.WHOLE:
            span = int(np.ptp(days[known].astype(np.int64))) + 1 if known.any() else 0
            return np.where(known, span, 0)
        if self is Period.WEEK:
            return np.where(known, 7, 0)
        following = later(days.astype(_UNITS[self]), 1).astype("M8[D]")
        return np.where(known, (following - self.starts(days)).astype(np.int64), 0)

    def labels(self, days: Days) -> Labels:
        """Each date's period in ISO 8601: 2019, 2019-01, 2019-W05, 2019-01-31, or first/last."""
        known = ~np.isnat(days)
        starts, which = np.unique(self.starts(days[known]), return_inverse=True)
        if self is Period.WHOLE:
            names = [f"{start}/{days[known].max()}" for start in starts]
        elif self is Period.WEEK:
            names = ["{}-W{:02}".format(*start.isocalendar()) for start in starts.tolist()]
        else:
            names = [str(start) for start in starts.astype(_UNITS[self])]
        labels = np.full(len(days), None, dtype=object)
        labels[known] = np.array(names, dtype=object)[which]
        return labels


_UNITS = {Period.YEAR: "M8[Y]", Period.MONTH: "M8[M]", Period.DAY: "M8[D]"}
