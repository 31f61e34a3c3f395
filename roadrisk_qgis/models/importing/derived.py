"""The fields that a format derives: labels for codes, and the calendar."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Labels
from ..clock import hours
from ..dates import (
    FIRST_YEAR,
    LAST_YEAR,
    Days,
    is_date,
    later,
    parse_dates,
    parse_months,
    weekdays,
    years_and_months,
)
from ..errors import InputError
from ..parsing import Column
from ..progress import Progress
from ..time_of_day import split_at_time
from .formats import CALENDAR, STANDARD, WEEKDAYS, Rule, folded
from .tables import TextCells, TextTable
from .values import TableNumbers

_EXAMPLES = 8
_MAX_MISREAD = 1000


@dataclass(frozen=True)
class Derived:
    """Each derived field's value for every row, and warnings of values that gave none."""

    values: dict[str, NDArray[Any]]
    warnings: list[str]


def has_strange_code(table: TextTable) -> Bools:
    """The rows with something else where one of the format's codes belongs."""
    strange = np.zeros(len(table.lines), dtype=bool)
    for rule in table.format.rules.values():
        if rule.labels and (column := table.column(rule.column)):
            label_of = _labeller(rule)
            odd = column.spread(np.array([label_of(text) == "" for text in column.texts], bool))
            # A code that many rows have is a new one, and no sign of damage.
            rare = np.bincount(column.index, minlength=len(column.texts)) <= 1 + len(odd) // 1000
            strange |= odd & column.spread(rare)
    return strange


def derive(table: TextTable, numbers: TableNumbers, progress: Progress) -> Derived:
    """The fields that every import has, and then the format's own."""
    reader = _Reader(table, numbers)
    values: dict[str, NDArray[Any]] = {}
    for name in dict.fromkeys([*STANDARD, *table.format.rules]):
        progress.check_cancel()
        if name not in CALENDAR:
            values[name] = reader.condition(name)
    values |= reader.calendar(values["weekday"])
    return Derived({name: values[name] for name in (*STANDARD, *values)}, reader.warnings)


class _Reader:
    def __init__(self, table: TextTable, numbers: TableNumbers) -> None:
        self._table, self._numbers, self._size = table, numbers, len(table.lines)
        self.warnings: list[str] = []

    def condition(self, name: str) -> NDArray[Any]:
        rule, column = self._source(name)
        if rule.counts:
            return self._worst(rule)
        if name not in STANDARD and not rule.labels:
            return self._number(name, self._numbers.of)
        label_of = _labeller(rule)
        labels = [label_of(text) for text in column.texts]
        self._account(name, column, np.array([label == "" for label in labels], bool))
        return column.spread([label or None for label in labels])

    def calendar(self, weekday: Labels) -> dict[str, NDArray[Any]]:
        """A date gives the year, month and weekday, and a year, month and day give the date."""
        year = self._number("year", lambda c: _whole(self._numbers.of(c), FIRST_YEAR, LAST_YEAR))
        month = self._number("month", lambda column: _each(column, parse_months))
        day = self._number("day", lambda column: _whole(self._numbers.of(column), 1, 31))
        date = self._dates(weekday)
        parted = np.isnat(date) & np.isfinite(year + month + day)
        months = ((year - 1970) * 12 + month - 1)[parted].astype(np.int64).astype("M8[M]")
        days = later(months.astype("M8[D]"), (day[parted] - 1).astype(np.int64))
        date[parted] = np.where(days.astype("M8[M]") == months, days, np.datetime64("NaT", "D"))
        if (known := ~np.isnat(date)).any():
            year[known], month[known] = years_and_months(date[known])
            weekday = np.where(known, _weekday_names(date), weekday)
        hour = self._number("hour", self._hours)
        return {"year": year, "month": month, "weekday": weekday, "hour": hour, "date": date}

    def _source(self, name: str) -> tuple[Rule, TextCells]:
        """The field's column, empty where it says "unknown" or if the file lacks it."""
        rule = self._table.format.rules.get(name, Rule(name))
        column = self._table.column(rule.column) if rule.column else None
        if column is None:
            if rule.column and name in STANDARD:
                self.warnings.append(
                    f"{self._table.name} has no column {rule.column}, so {name} is NULL there."
                )
            return rule, TextCells("", [""], np.zeros(self._size, np.int32))
        unknown = set(map(folded, rule.unknown))
        if not unknown:
            return rule, column
        texts = ["" if folded(text) in unknown else text for text in column.texts]
        return rule, TextCells(column.name, texts, column.index)

    def _number(self, name: str, read: Callable[[TextCells], Floats]) -> Floats:
        _, column = self._source(name)
        numbers = read(column)
        self._account(name, column, np.isnan(numbers))
        return column.spread(numbers)

    def _hours(self, column: TextCells) -> Floats:
        numbers = self._numbers.of(column)
        whole, rows = _whole(numbers, 0, 2400), np.bincount(column.index, minlength=len(numbers))
        if 2 * rows[whole > 99].sum() > rows[np.isfinite(whole)].sum():
            return np.where(whole % 100 < 60, whole // 100 % 24, np.nan)  # 1730 is half past five.
        clocks = [split_at_time(text)[1] for text in column.texts]
        if len(clocks) > 1 and set(clocks) <= {"", "00:00", "00:00:00"}:
            clocks = [""] * len(clocks)  # Dates without times, as spreadsheets show them.
        timed = np.floor(_each(TextCells(column.name, clocks, column.index), hours))
        return np.where(np.isnan(numbers), timed, _whole(numbers, 0, 24) % 24)

    def _dates(self, weekday: Labels) -> Days:
        _, column = self._source("date")
        days_only = [split_at_time(text)[0] for text in column.texts]
        readable = {text: text if is_date(text) else _from_serial(text) for text in set(days_only)}
        texts = [readable[text] for text in days_only]
        self._account("date", column, np.array([text is None for text in texts], bool))

        def name_row(place: int) -> str:
            return f"line {self._table.lines[np.argmax(column.index == place)]}"

        dates = Column(f"{column.name} of {self._table.name}", texts, name_row)
        day_first, month_first = (parse_dates(dates, first) for first in (True, False))
        if not np.array_equal(day_first, month_first, equal_nan=True):
            # Where 01/06 may be June or January, a column of weekdays tells which.
            day_fits, month_fits = (
                (column.spread(np.where(np.isnat(days), "", _weekday_names(days))) == weekday).sum()
                for days in (day_first, month_first)
            )
            if day_fits != month_fits:
                return column.spread(day_first if day_fits > month_fits else month_first)
        try:
            return column.spread(parse_dates(dates, self._table.format.day_comes_first))
        except InputError as error:
            raise InputError(f"{error} Or set DATE_ORDER.") from None

    def _worst(self, rule: Rule) -> Labels:
        """NULL where a count that could be the worst is unknown."""
        labels = np.full(self._size, "none", dtype=object)
        for label, name in reversed(list(rule.counts.items())):
            column = self._table.column(name)
            if column is None:
                raise InputError(f"{self._table.name} lacks {name}, which gives the severity.")
            unknown = [folded(text) in map(folded, rule.unknown) for text in column.texts]
            counts = column.spread(np.where(unknown, np.nan, self._numbers.of(column)))
            labels[counts > 0], labels[~(counts >= 0)] = label, None
        return labels

    def _account(self, name: str, column: TextCells, unread: Bools) -> None:
        """Warn of values that became NULL. Where most of a standard field's do, stop."""
        filled = column.filled
        lost = int(column.spread(unread & filled).sum()) if (unread & filled).any() else 0
        if not lost:
            return
        places = np.flatnonzero(unread & filled)[:_EXAMPLES]
        examples = ", ".join(f"'{column.texts[place][:40]}'" for place in places)
        line = self._table.lines[np.argmax(column.spread(unread & filled))]
        found = (
            f"{column.name} of {self._table.name} has values that give no {name}: {examples} "
            f"({lost:,} in all, the first on line {line})."
        )
        if name in STANDARD and lost > 1 and 2 * lost > column.spread(filled).sum():
            labels = self._table.format.rules[name].labels
            cure = f"Say which of {', '.join(labels)} each code means" if labels else "Check it"
            raise InputError(f"{found} {cure}, or choose another column.")
        self.warnings.append(f"{found} They are NULL.")


def _labeller(rule: Rule) -> Callable[[str], str | None]:
    """Gives a code's label, None for an unknown and "" for what the format does not list."""
    label_of: dict[str, str | None] = {folded(label): label for label in rule.labels}
    label_of |= {folded(code): label for label, codes in rule.labels.items() for code in codes}
    label_of |= dict.fromkeys(["", *map(folded, rule.unknown)])

    def label(text: str) -> str | None:
        if not rule.several:
            return label_of.get(folded(text), "")
        found = {label_of.get(folded(part), "") for part in re.split(r"[;,|\t]", text)}
        return next((label for label in rule.labels if label in found), "" if "" in found else None)

    return label


def _whole(numbers: Floats, least: int, most: int) -> Floats:
    return np.where((numbers >= least) & (numbers <= most) & (numbers % 1 == 0), numbers, np.nan)


def _each(column: TextCells, parse: Callable[[Column], Floats]) -> Floats:
    """NaN for each text at which `parse` would stop."""
    parsed, misread = dict.fromkeys(column.texts, np.nan), 0
    with suppress(InputError):
        parsed = dict(zip(parsed, parse(Column("", list(parsed))), strict=True))
        return np.array([parsed[text] for text in column.texts], dtype=float)
    for text in parsed:
        try:
            parsed[text] = parse(Column("", [text]))[0]
        except InputError:
            if (misread := misread + 1) > _MAX_MISREAD:
                break
    return np.array([parsed[text] for text in column.texts], dtype=float)


def _from_serial(text: str) -> str | None:
    """A spreadsheet's number of a day, from 1954 to 2064."""
    serial = re.fullmatch(r"([2-5]\d{4})(?:[.,]\d+)?", text)
    return str(later(np.datetime64("1899-12-30"), int(serial[1]))) if serial else None


def _weekday_names(days: Days) -> Labels:
    return np.array(WEEKDAYS, dtype=object)[weekdays(days)]
