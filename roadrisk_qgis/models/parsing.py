"""Field values as numbers or labels, however the file spells them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Bools, Floats, Ints, Labels
from .errors import InputError

if TYPE_CHECKING:
    import pandas

LARGEST = 1e20
"""Rasters and climate files mark no data with numbers from here up."""
_NINES = [10.0**digits - 1 for digits in range(3, 16)]
_NO_DATA_CODES = [*_NINES, *np.negative([99, 99.9, 999.9, *_NINES]), -(2**15), -(2**31), 2**31 - 1]
_FAR = 10
_MISSING = {"", "null", "nan"}
_TRUTHS = {"": np.nan, "0": 0.0, "false": 0.0, "1": 1.0, "true": 1.0}
_SPACERS = " \u00a0\u202f'\u2019"


def _spelling(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
_FROM_POINT = str.maketrans("", "", "," + _SPACERS)
_FROM_COMMA = str.maketrans(",", ".", "." + _SPACERS)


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

    def is_blank(self) -> bool:
        """Whether no row has a value."""
        return all(value in (None, "") for value in self.factorised()[0])

    def numbers(self) -> Floats:
        """The values as numbers, NaN where missing. Anything else stops the run."""
        if isinstance(self.values, SeriesValues) and self.values.series.dtype.kind in "iufb":
            numbers = self.values.series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        else:
            values, codes = self.factorised()
            if not set(map(type, values)) <= {int, float, bool, type(None)}:
                texts = list(map(_as_text, values))
                parsed = self._parse(texts, lambda text: int(np.argmax(codes == texts.index(text))))
                values = [parsed.get(text) for text in texts]
            numbers = np.array(values, dtype=float)[codes]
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
        folded = {text: unicodedata.normalize("NFKC", text).casefold() for text in counts}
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
        numeric = [bool(_WITH_POINT.fullmatch(t) or _WITH_COMMA.fullmatch(t)) for t in texts]
        if 2 * np.array(numeric)[codes].sum() <= np.array(list(map(bool, texts)))[codes].sum():
            return self.labels()
        try:
            return self.numbers()
        except InputError as error:
            hint = "If the field holds classes, choose it as a categorical covariate."
            raise InputError(f"{error} {hint}") from None

    def refuse(self, row: int, problem: str) -> InputError:
        return InputError(
            f"{self.title}: {self.name_row(row)} has '{self.values[row]}', {problem}."
        )

    def _parse(self, texts: list[str], row_of: Callable[[str], int]) -> dict[str, float]:
        """A column has one spelling, so one clear value (0,5) settles the unclear ones (1,234)."""
        distinct = [text for text in dict.fromkeys(texts) if text]
        not_point = [text for text in distinct if not _WITH_POINT.fullmatch(text)]
        not_comma = [text for text in distinct if not _WITH_COMMA.fullmatch(text)]
        if not_point and not_comma:
            neither = next((text for text in not_point if not _WITH_COMMA.fullmatch(text)), None)
            if neither:
                problem = "which is not a number. Correct it, or empty it if it is unknown"
                raise self.refuse(row_of(neither), problem)
            problem = f"but another has '{not_comma[0]}'. Use one decimal mark throughout"
            raise self.refuse(row_of(not_point[0]), problem)
        comma = bool(not_point) or (not not_comma and self._guess_comma(distinct, row_of))
        spelling = _FROM_COMMA if comma else _FROM_POINT
        return {text: float(text.translate(spelling)) for text in distinct}

    def _guess_comma(self, distinct: list[str], row_of: Callable[[str], int]) -> bool:
        """Whether the comma is the decimal mark, where every value can be read both ways."""
        unclear = [text for text in distinct if "," in text or "." in text]
        if not unclear:
            return False
        others = {
            v.strip() for column in self.siblings for v in column[:1000] if isinstance(v, str)
        }
        readings = {
            (bool(_WITH_POINT.fullmatch(t)), bool(_WITH_COMMA.fullmatch(t))) for t in others
        }
        point, comma = (True, False) in readings, (False, True) in readings
        if point != comma:
            return comma
        # 812 beside 1.844 and 2.050 is how thousands look; decimals would not all have 3 places.
        if any("," in text for text in unclear) or 3 <= len(unclear) < len(distinct):
            problem = "where the mark may be for decimals or thousands. Save it without grouping"
            raise self.refuse(row_of(unclear[0]), problem)
        return False


def read_numbers(texts: Sequence[str], comma: bool = False) -> tuple[Floats, bool]:
    """NaN for what is no number, and whether the decimal mark of some number was left open.

    The mark that most values need settles those that read both ways (1,234), and else `comma`.
    """
    spellings = [(_WITH_POINT, _FROM_POINT), (_WITH_COMMA, _FROM_COMMA)]
    point, other = (
        np.array([float(t.translate(plain)) if fits.fullmatch(t) else np.nan for t in texts])
        for fits, plain in spellings
    )
    lead = int(np.isnan(point).sum() - np.isnan(other).sum())
    first, second = (other, point) if lead > 0 or (comma and not lead) else (point, other)
    numbers = np.where(np.isnan(first), second, first)
    unclear = not lead and bool((point != other)[np.isfinite(point) & np.isfinite(other)].any())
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
    text = "" if value is None else str(value).strip().replace("\u2212", "-")
    return "" if text.lower() in _MISSING else text
