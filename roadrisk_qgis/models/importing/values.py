"""The source's own columns as numbers, where they plainly hold numbers, and else as text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..decimals import votes
from ..parsing import read_numbers
from ..progress import Progress
from .tables import TextCells, TextTable

_PADDED_OR_LONG = re.compile(r"\n(?:-?0\d|\+|-?\d{16,}\n)")
_LIKE_EXPONENT = re.compile(r"\n\d+[eE]\d+\n")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
_SAMPLE = 200


class TableNumbers:
    """Reads the columns of one file, whose decimal mark settles what a column leaves open."""

    def __init__(self, table: TextTable) -> None:
        self._read: dict[tuple[int, bool], tuple[TextCells, Floats, bool]] = {}
        samples = (text for column in table.columns.values() for text in column.texts[:_SAMPLE])
        points, commas = votes(list(filter(_DECIMAL.fullmatch, samples)))
        self._comma = None if points == commas else commas > points

    def of(self, column: TextCells, comma: bool | None = None) -> Floats:
        """A number or NaN for each distinct text. `comma` settles only what the column does not."""
        numbers, unclear = self._once(column, False)
        comma = bool(self._comma) if comma is None else comma
        return self._once(column, True)[0] if unclear and comma else numbers

    def is_unclear(self, column: TextCells) -> bool:
        """Whether the column's own numbers leave its decimal mark open, as 530,265 does."""
        return self._once(column, False)[1]

    def typed(self, column: TextCells) -> NDArray[Any]:
        """For each row: numbers if all are, and else the text."""
        sample = [text for text in column.texts[:_SAMPLE] if text]
        if not np.isnan(read_numbers(sample)[0]).any() and not _has_id(column.texts):
            numbers, unclear = self.of(column), self.is_unclear(column)
            guessed = unclear and self._comma is None and any("," in t for t in column.texts)
            if not guessed and not np.isnan(numbers[column.filled]).any():
                return column.spread(numbers)
        return as_text(column)

    def _once(self, column: TextCells, comma: bool) -> tuple[Floats, bool]:
        if (id(column), comma) not in self._read:
            self._read[id(column), comma] = column, *read_numbers(column.texts, comma)
        return self._read[id(column), comma][1:]


def as_text(column: TextCells) -> NDArray[Any]:
    """Each row's text, or None if it is empty."""
    return column.spread([text or None for text in column.texts])


def end_to_end(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Several files' values as one array. A single file's are not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def source_columns(
    tables: Sequence[TextTable], numbers: Sequence[TableNumbers], progress: Progress
) -> dict[str, NDArray[Any]]:
    """The tables' columns end to end, each under the name that it has in the first."""
    format = tables[0].format
    names = {key: c.name for table in reversed(tables) for key, c in table.columns.items()}
    keys = dict.fromkeys(key for table in tables for key in table.columns)
    merged, always_text = {}, set(map(format.key, format.text))
    for done, key in enumerate(keys):
        progress(done / len(keys))
        cells = [
            table.columns.get(key) or TextCells("", [""], np.zeros(len(table.lines), np.int32))
            for table in tables
        ]
        pairs = zip(numbers, cells, strict=True)
        parts = [] if key in always_text else [reader.typed(column) for reader, column in pairs]
        empty = not any(column.filled.any() for column in cells)
        if empty or not parts or any(part.dtype == object for part in parts):
            parts = [as_text(column) for column in cells]
        merged[names[key]] = end_to_end(parts)
    return merged


def _has_id(texts: list[str]) -> bool:
    """Leading zeros, a plus, 16 digits or 12E3 mark an id, which a number would change."""
    joined = "\n".join(["", *texts, ""])
    if ("e" in joined or "E" in joined) and _LIKE_EXPONENT.search(joined):
        return True
    return _PADDED_OR_LONG.search(joined) is not None
