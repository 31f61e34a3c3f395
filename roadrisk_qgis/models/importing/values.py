"""The source's own columns as numbers, where they plainly hold numbers, and else as text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..parsing import read_numbers
from ..progress import Progress
from .tables import TextCells, TextTable

# Leading zeros, a plus, 16 digits or 12E3 mark an id, which a number would change.
_ID = re.compile(r"^(?:-?0\d|\+|-?\d{16,}$|\d+[eE]\d+$)", re.MULTILINE)
_PLAIN = {mark: re.compile(rf"^(?!(?:-?\d+(?:[{mark}]\d+)?)?$)", re.MULTILINE) for mark in ".,"}
_CLEAR = re.compile(r"[.,](?!\d{3}$)|\d{4}[.,]|^-?0[.,]", re.MULTILINE)
_SAMPLE = 200


class TableNumbers:
    """Reads the columns of one file, whose decimal mark settles what a column leaves open."""

    def __init__(self, table: TextTable) -> None:
        self._read: dict[tuple[int, bool], tuple[TextCells, Floats, bool]] = {}
        samples = [column.texts[:_SAMPLE] for column in table.columns.values()]
        points, commas = (
            sum(
                bool(_CLEAR.search(text))
                for texts in samples
                for text in texts
                if re.fullmatch(rf"-?\d+[{mark}]\d+", text)
            )
            for mark in ".,"
        )
        self._comma = None if points == commas else commas > points

    def of(self, column: TextCells, comma: bool | None = None) -> Floats:
        """A number or NaN for each distinct text. `comma` settles only what the column does not."""
        numbers, unclear = self._once(column, False)
        comma = bool(self._comma) if comma is None else comma
        return self._once(column, True)[0] if unclear and comma else numbers

    def typed(self, column: TextCells) -> NDArray[Any]:
        """For each row: numbers if all are, and else the text."""
        sample = [text for text in column.texts[:_SAMPLE] if text]
        if not np.isnan(_numbers(sample, False)[0]).any() and not _ID.search(
            "\n".join(column.texts)
        ):
            numbers, (_, unclear) = self.of(column), self._once(column, False)
            filled = np.fromiter(map(bool, column.texts), bool, len(column.texts))
            guessed = unclear and self._comma is None and any("," in t for t in column.texts)
            if not guessed and not np.isnan(numbers[filled]).any():
                return column.spread(numbers)
        return as_text(column)

    def _once(self, column: TextCells, comma: bool) -> tuple[Floats, bool]:
        if (id(column), comma) not in self._read:
            self._read[id(column), comma] = column, *_numbers(column.texts, comma)
        return self._read[id(column), comma][1:]


def as_text(column: TextCells) -> NDArray[Any]:
    return column.spread([text or None for text in column.texts])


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
        empty = not any(text for column in cells for text in column.texts)
        if empty or not parts or any(part.dtype == object for part in parts):
            parts = [as_text(column) for column in cells]
        merged[names[key]] = np.concatenate(parts)
    return merged


def _numbers(texts: list[str], comma: bool) -> tuple[Floats, bool]:
    """As `read_numbers`, but at once for a long column of plain numbers, such as coordinates."""
    joined = "\n".join(texts)
    marked = "." in joined or "," in joined
    if joined.count("\n") == len(texts) - 1 and (not marked or _CLEAR.search(joined)):
        for plain in _PLAIN.values():
            if not plain.search(joined):
                parts = joined.replace(",", ".").split("\n")
                numbers = np.array([float(part or "nan") for part in parts])
                return np.where(np.isinf(numbers), np.nan, numbers), False
    return read_numbers([text.replace("\u2212", "-") for text in texts], comma)
