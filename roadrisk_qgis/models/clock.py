"""Hours and months, from numbers, times, dates or their text."""

import datetime
import re
from dataclasses import replace

import numpy as np

from .arrays import Floats
from .dates import day_key, parse_dates, parse_months, years_and_months
from .parsing import Column
from .time_of_day import hour_of

_DATE = re.compile(r"\d{4}|\d+\W\d+\W\d+")


def hours(column: Column) -> Floats:
    """The hour of the day with its fraction, from 0 up to 24; NaN where missing."""
    column, codes = column.distinct()
    numbers = replace(column, values=list(map(_hour, column.values))).numbers()
    if (wrong := (numbers < 0) | (numbers > 24)).any():
        problem = "which is not an hour from 0 to 24. Empty it if it stands for unknown"
        raise column.refuse(int(np.argmax(wrong)), problem)
    return (numbers % 24)[codes]


def months(column: Column) -> Floats:
    """1 to 12, from months or from dates; NaN where missing."""
    column, codes = column.distinct(day_key)
    if _DATE.search(next(filter(None, column.labels()), "")):
        return years_and_months(parse_dates(column))[1][codes]
    return parse_months(column)[codes]


def _hour(value: object) -> object:
    if isinstance(value, datetime.time | datetime.datetime):
        return value.hour + value.minute / 60
    if isinstance(value, str) and (hour := hour_of(value)) is not None:
        return hour
    return value
