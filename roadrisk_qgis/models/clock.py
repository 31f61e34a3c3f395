"""Hours and months, from numbers, times, dates or their text."""

import datetime
import re
from dataclasses import replace

import numpy as np

from .arrays import Floats
from .dates import parse_dates, parse_months
from .parsing import Column

_TIME = re.compile(r"(?:.*[\sT])?(\d{1,2}):([0-5]\d)(?::[\d.]+)?\s*(?:([AP])M|Z|[+-][\d:]+)?")
_DATE = re.compile(r"\d{4}|\d+\W\d+\W\d+")


def hours(column: Column) -> Floats:
    """From 0 up to 24."""
    converted = {value: _hour(value) for value in set(column.values)}
    numbers = replace(column, values=[converted[value] for value in column.values]).numbers()
    if (wrong := (numbers < 0) | (numbers > 24)).any():
        problem = "which is not an hour from 0 to 24. Empty it if it stands for unknown"
        raise column.refuse(int(np.argmax(wrong)), problem)
    return numbers % 24


def months(column: Column) -> Floats:
    if not _DATE.search(next(filter(None, column.labels()), "")):
        return parse_months(column)
    days = parse_dates(column)
    return np.where(np.isnat(days), np.nan, days.astype("M8[M]").astype(np.int64) % 12 + 1)


def _hour(value: object) -> object:
    if isinstance(value, datetime.time | datetime.datetime):
        return value.hour + value.minute / 60
    if isinstance(value, str) and (time := _TIME.fullmatch(value.strip().upper())):
        hour = int(time[1]) % 12 + 12 * (time[3] == "P") if time[3] else int(time[1])
        return hour + int(time[2]) / 60
    return value
