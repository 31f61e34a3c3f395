"""A period field as times: years, quarters, months, weeks, dates or plain numbers."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..dates import FIRST_YEAR, LAST_YEAR, Days, parse_dates
from ..errors import InputError
from ..parsing import Column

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


@dataclass(frozen=True)
class Periods:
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
        return (self.starts.astype(f"M8[{unit}]") + step).astype("M8[D]")


def parse_periods(column: Column) -> Periods:
    labels = column.labels().tolist()
    distinct = [label for label in dict.fromkeys(labels) if label]
    first_day = {label: _first_day(label.lower()) for label in distinct}
    if all(map(_NUMBER.fullmatch, distinct)) and not all(first_day.values()):
        return Periods(column.numbers(), labels)
    seasons = [_SEASON.fullmatch(label) for label in distinct]
    if all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in seasons):  # Winters, as 2019/20.
        first_day = {label: f"{label[:4]}-07-01" for label in distinct}
    days = [first_day.get(label) or label for label in labels]
    try:
        starts = parse_dates(replace(column, values=days))
    except InputError as error:
        others = "A period may also be a number, or written as 2019, 2019-Q1, 2019-01 or 2019-W05."
        raise InputError(f"{error} {others}") from None
    return Periods(np.where(np.isnat(starts), np.nan, starts.astype(np.int64)), labels, starts)


def _first_day(label: str) -> str | None:
    """As a date that `parse_dates` reads, if the label is a period longer than a day."""
    if year := _YEAR.fullmatch(label):
        return f"{year[1]}-01-01" if FIRST_YEAR <= int(year[1]) <= LAST_YEAR else None
    for pattern in _MONTHS:
        if (month := pattern.fullmatch(label)) and FIRST_YEAR <= int(month["year"]) <= LAST_YEAR:
            return f"{month['year']}-{month['month']}-01"
    if quarter := _QUARTER.fullmatch(label):
        return f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2}-01"
    if week := _WEEK.fullmatch(label):
        try:
            return datetime.date.fromisocalendar(int(week[1]), int(week[2]), 1).isoformat()
        except ValueError:
            return None
    return span[1] if (span := _SPAN.fullmatch(label)) else None
