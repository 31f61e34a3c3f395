"""The stretch of time that a row is known to lie in: a day, a week, a month or a year."""

import datetime
import re
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Ints
from ..dates import FIRST_YEAR, LAST_YEAR, Days, Period, parse_dates, parse_months
from ..parsing import Column

_MONTH = r"(?P<month>\d\d?|[a-z]{3,9})"
_MONTH_SPELLINGS = (
    re.compile(rf"(?P<year>\d{{4}})(?:[-/ m]|(?=\d\d$)){_MONTH}"),
    re.compile(rf"{_MONTH}[-/ ](?P<year>\d{{4}})"),
)
_WEEK = re.compile(r"(\d{4})-?w(\d\d?)")


@dataclass(frozen=True)
class Spans:
    first: Days
    """NaT where the row has no date."""
    unit: Period

    @property
    def known(self) -> Bools:
        return ~np.isnat(self.first)

    @property
    def stop(self) -> Days:
        """The day after the last."""
        return self.first + self.unit.lengths(self.first)

    def numbers(self, rows: Bools) -> tuple[Ints, Ints]:
        """These rows' first days and stops, as days since 1970."""
        return self.first[rows].astype(np.int64), self.stop[rows].astype(np.int64)


def parse_spans(column: Column, evidence: int = 2) -> Spans:
    """Years, months such as 2019-01, ISO weeks, or dates.

    Spreadsheets turn a month into its first day. So `evidence` or more different dates that all
    start a year or a month, or all fall on one weekday, stand for those periods.
    """
    labels = [label and label.lower() for label in column.labels()]
    distinct = set(filter(None, labels))
    if distinct and all(re.fullmatch(r"\d{4}(\.0)?", label) for label in distinct):
        return spans_of_years(column)
    for spelling in _MONTH_SPELLINGS:
        if distinct and all(map(spelling.fullmatch, distinct)):
            found = {match[0]: match for match in map(spelling.fullmatch, distinct) if match}
            years, months = (
                replace(column, values=[label and found[label][part] for label in labels])
                for part in ("year", "month")
            )
            return spans_of_years(years, months)
    if distinct and all(map(_WEEK.fullmatch, distinct)):
        monday = {label: _monday(label) for label in distinct}
        if wrong := [label for label in distinct if not monday[label]]:
            raise column.refuse(min(map(labels.index, wrong)), "which is not a week of that year")
        return Spans(np.array([label and monday[label] for label in labels], "M8[D]"), Period.WEEK)

    days = parse_dates(column)
    seen = np.unique(days[~np.isnat(days)])
    if len(seen) >= evidence:
        for unit in (Period.YEAR, Period.MONTH):
            if (unit.starts(seen) == seen).all():
                return Spans(days, unit)
        if not (np.diff(seen).astype(np.int64) % 7).any():
            return Spans(days, Period.WEEK)
    return Spans(days, Period.DAY)


def spans_of_years(year: Column, month: Column | None = None) -> Spans:
    years = year.numbers()
    wrong = (years < FIRST_YEAR) | (years > LAST_YEAR) | (years % 1 > 0)
    if wrong.any():
        raise year.refuse(int(wrong.argmax()), "which is not a year of four digits")
    months = (years - 1970) * 12 + (parse_months(month) - 1 if month else 0)
    first = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]")
    first[np.isnan(months)] = np.datetime64("NaT")
    return Spans(first, Period.MONTH if month else Period.YEAR)


def _monday(label: str) -> datetime.date | None:
    try:
        return datetime.date.fromisocalendar(int(label[:4]), int(label.partition("w")[2]), 1)
    except ValueError:
        return None
