"""Numbers in text, whose decimal mark may be a point or a comma: 1,234.5 or 1.234,5."""

import re
from collections.abc import Sequence

import numpy as np

from .arrays import Floats

_SPACERS = " \u00a0\u202f'\u2019"
_SURELY_DECIMAL = re.compile(r"[.,](?!\d{3}$)|\d{4}[.,]|^-?0[.,]", re.MULTILINE)


def _spelling(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
_FROM_POINT = str.maketrans("", "", "," + _SPACERS)
_FROM_COMMA = str.maketrans(",", ".", "." + _SPACERS)


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return bool(_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text))


def both_readings(texts: Sequence[str]) -> tuple[Floats, Floats]:
    """The numbers if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""
    point, comma = (
        np.array([float(t.translate(plain)) if fits.fullmatch(t) else np.nan for t in texts])
        for fits, plain in ((_WITH_POINT, _FROM_POINT), (_WITH_COMMA, _FROM_COMMA))
    )
    return point, comma


def votes(texts: Sequence[str]) -> tuple[int, int]:
    """How many texts are numbers only with a decimal point, and how many only with a comma."""
    point, comma = (~np.isnan(numbers) for numbers in both_readings(texts))
    return int((point & ~comma).sum()), int((comma & ~point).sum())


def plain_numbers(texts: Sequence[str]) -> Floats | None:
    """A long column, such as coordinates, read at once; NaN where a text is empty.

    None unless it holds only digits, minus signs and one mark, which is surely the decimal one.
    """
    joined = "\n".join(texts)
    rest = joined.encode(errors="replace").translate(None, b"0123456789-")
    marks = [mark for mark in (b".", b",") if mark in rest]
    if len(marks) > 1 or rest.translate(None, b".,") != b"\n" * (len(texts) - 1):
        return None
    if marks and not _SURELY_DECIMAL.search(joined):
        return None
    if marks == [b","]:
        texts = joined.replace(",", ".").split("\n")
    if "" in texts:
        texts = [text or "nan" for text in texts]
    try:
        return np.fromiter(map(float, texts), float, len(texts))
    except ValueError:  # Such as 1-2 or 1.234.567.
        return None
