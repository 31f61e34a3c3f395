"""Field values as numbers or labels, however the file spells them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Bools, Floats, Ints, Labels
from .decimals import both_readings, is_number, plain_numbers, votes
from .errors import InputError
from .folding import caseless, with_plain_minus

if TYPE_CHECKING:
    import pandas

LARGEST = 1e20
"""Rasters and climate files mark no data with numbers from here up."""
_NINES = [10.0**digits - 1 for digits in range(3, 16)]
_NO_DATA_CODES = [*_NINES, *np.negative([99, 99.9, 999.9, *_NINES]), -(2**15), -(2**31), 2**31 - 1]
_FAR = 10
_MISSING = {"", "null", "nan"}
_TRUTHS = {"": np.nan, "0": 0.0, "false": 0.0, "1": 1.0, "true": 1.0}


class SeriesValues(Sequence[object]):
    """A pandas column as plain values, None where missing. They are boxed only when asked for."""

    def __init__(self, series: "pandas.Series[Any]") -> None:
        self.series = series

    @cached_property
    def factorised(self) -> tuple[list[object], Ints]:
        """The different values in the order in which they first come, and each row's among them."""
        codes, found = self.series.factorize(use_na_sentinel=False)
        values = found.to_numpy(dtype=object, copy=True)
        values[found.isna()] = None
        return values.tolist(), np.asarray(codes, dtype=np.int64)

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(SeriesValues(self.series.iloc[index]))
        values, codes = self.factorised
        return values[codes[index]]

    def __iter__(self) -> Iterator[object]:
        values, codes = self.factorised
        return map(values.__getitem__, codes.tolist())


@dataclass(frozen=True)
class Column:
    """One field's raw values (None where NULL), and how to name them in a message."""

    title: str
    values: Sequence[object]
    name_row: Callable[[int], str] = lambda row: f"row {row + 1}"
    siblings: Sequence[Sequence[object]] = ()
    """The table's other columns, whose decimal mark settles what this one leaves open."""

    def factorised(self) -> tuple[list[object], Ints]:
        """The different values in the order in which they first come, and each row's among them.

        There are few, so work on them and spread the results with the second.
        """
        if isinstance(self.values, SeriesValues):
            return self.values.factorised
        places = {value: place for place, value in enumerate(dict.fromkeys(self.values))}
        return list(places), np.fromiter(map(places.get, self.values), np.int64, len(self.values))

    def distinct(self, key: Callable[[object], Hashable] | None = None) -> tuple["Column", Ints]:
        """`factorised`, as a column whose messages name the first row that has each value.

        Of the values that have the same `key`, the first stands for all.
        """
        values, codes = self.factorised()
        if key:
            _, group = Column("", list(map(key, values))).factorised()
            values = [values[first] for first in np.unique(group, return_index=True)[1]]
            codes = group[codes]

        def name_row(place: int) -> str:
            return self.name_row(int(np.argmax(codes == place)))

        return Column(self.title, values, name_row, self.siblings), codes

    def is_blank(self) -> bool:
        """Whether no row has a value."""
        return all(value in (None, "") for value in self.factorised()[0])

    def numbers(self) -> Floats:
        """The values as numbers, NaN where missing. Anything else stops the run."""
        if isinstance(self.values, SeriesValues) and self.values.series.dtype.kind in "iufb":
            numbers = self.values.series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        else:
            distinct, codes = self.distinct()
            if set(map(type, distinct.values)) <= {int, float, bool, type(None)}:
                numbers = np.array(distinct.values, dtype=float)[codes]
            else:
                numbers = distinct._parse()[codes]
        if np.isinf(numbers).any():
            raise self.refuse(int(np.argmax(np.isinf(numbers))), "which is not a finite number")
        if (vast := np.abs(numbers) >= LARGEST).any():
            problem = "which is too large to be real. If it stands for no data, make it NULL"
            raise self.refuse(int(np.argmax(vast)), problem)
        if (coded := _is_no_data_code(numbers)).any():
            problem = "which looks like a code for no data, as no other value is anything like it"
            raise self.refuse(int(np.argmax(coded)), f"{problem}. Make it NULL")
        return numbers

    def amounts(self) -> Floats:
        """Numbers that cannot be negative, such as counts and traffic."""
        numbers = self.numbers()
        if (numbers < 0).any():
            raise self.refuse(int(np.argmax(numbers < 0)), "but it cannot be negative")
        return numbers

    def labels(self) -> Labels:
        """The values as text, None where missing.

        3, 3.0 and ' 3' are one label, and so are Wet and WET, in their commonest spelling.
        """
        values, codes = self.factorised()
        texts, counts = list(map(_as_text, values)), Counter[str]()
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            counts[text] += count
        folded = {text: caseless(text) for text in counts}
        commonest: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            commonest.setdefault(folded[text], text)
        return np.array([commonest[folded[text]] or None for text in texts], dtype=object)[codes]

    def truths(self) -> Floats:
        """1 for true, 0 for false and NaN for missing. Text that is neither stops the run."""
        values, codes = self.factorised()
        for place, value in enumerate(values):
            if _as_text(value).lower() not in _TRUTHS and not isinstance(value, int | float):
                problem = "which is not true or false. Write a comparison, such as field = 'value'"
                raise self.refuse(int(np.argmax(codes == place)), problem)
        return np.array([_TRUTHS.get(_as_text(value).lower(), 1.0) for value in values])[codes]

    def numbers_or_labels(self) -> Floats | Labels:
        """Numbers if most values are numbers, so that a typing slip does not make categories."""
        values, codes = self.factorised()
        if not any(isinstance(value, str) for value in values):
            return self.numbers()
        texts = list(map(_as_text, values))
        numeric = list(map(is_number, texts))
        if 2 * np.array(numeric)[codes].sum() <= np.array(list(map(bool, texts)))[codes].sum():
            return self.labels()
        try:
            return self.numbers()
        except InputError as error:
            hint = "If the field holds classes, choose it as a categorical covariate."
            raise InputError(f"{error} {hint}") from None

    def refuse(self, row: int, problem: str) -> InputError:
        """The error that names this row and its value, and goes on with `problem`."""
        return InputError(
            f"{self.title}: {self.name_row(row)} has '{self.values[row]}', {problem}."
        )

    def _parse(self) -> Floats:
        """A column has one spelling, so one clear value (0,5) settles the unclear ones (1,234)."""
        texts = list(map(_as_text, self.values))
        if (numbers := plain_numbers(texts)) is not None:
            return numbers
        point, comma = both_readings(texts)
        filled = np.array(list(map(bool, texts)), dtype=bool)
        not_point, not_comma = filled & np.isnan(point), filled & np.isnan(comma)
        if (neither := not_point & not_comma).any():
            problem = "which is not a number. Correct it, or empty it if it is unknown"
            raise self.refuse(int(neither.argmax()), problem)
        if not_point.any() and not_comma.any():
            other = texts[not_comma.argmax()]
            problem = f"but another has '{other}'. Use one decimal mark throughout"
            raise self.refuse(int(not_point.argmax()), problem)
        if not_point.any() or (not not_comma.any() and self._guess_comma(texts)):
            return comma
        return point

    def _guess_comma(self, texts: list[str]) -> bool:
        """Whether the comma is the decimal mark, where every value can be read both ways."""
        distinct = [text for text in dict.fromkeys(texts) if text]
        unclear = [text for text in distinct if "," in text or "." in text]
        if not unclear:
            return False
        others = {
            v.strip() for column in self.siblings for v in column[:1000] if isinstance(v, str)
        }
        point, comma = map(bool, votes(list(others)))
        if point != comma:
            return comma
        # 812 beside 1.844 and 2.050 is how thousands look; decimals would not all have 3 places.
        if any("," in text for text in unclear) or 3 <= len(unclear) < len(distinct):
            problem = "where the mark may be for decimals or thousands. Save it without grouping"
            raise self.refuse(texts.index(unclear[0]), problem)
        return False


def read_numbers(texts: Sequence[str], comma: bool = False) -> tuple[Floats, bool]:
    """NaN for what is no number, and whether the decimal mark of some number was left open.

    The mark that most values need settles those that read both ways (1,234), and else `comma`.
    """
    numbers, unclear = plain_numbers(texts), False
    if numbers is None:
        point, other = both_readings(list(map(with_plain_minus, texts)))
        lead = int(np.isnan(point).sum() - np.isnan(other).sum())
        first, second = (other, point) if lead > 0 or (comma and not lead) else (point, other)
        numbers = np.where(np.isnan(first), second, first)
        differ = (point != other) & np.isfinite(point) & np.isfinite(other)
        unclear = not lead and bool(differ.any())
    return np.where(np.isinf(numbers), np.nan, numbers), unclear


def _is_no_data_code(numbers: Floats) -> Bools:
    """Values such as -9999 and 999999, if the rest of the column is nothing like them."""
    suspect = np.isin(numbers, _NO_DATA_CODES)
    rest = numbers[~suspect & np.isfinite(numbers)]
    if not suspect.any() or not len(rest):
        return np.zeros(len(numbers), bool)
    far = np.abs(numbers) > _FAR * max(np.abs(rest).max(), 1)
    return np.asarray(suspect & (far | ((numbers < 0) & (rest.min() >= 0))))


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else with_plain_minus(str(value).strip())
    return "" if text.lower() in _MISSING else text
