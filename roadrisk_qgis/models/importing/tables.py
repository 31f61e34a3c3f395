"""A file's rows below its header, column by column. Each distinct cell is kept and read once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints, Labels
from ..errors import InputError
from ..limits import MAX_IMPORT_CELLS, MAX_IMPORT_COLUMNS, MAX_IMPORT_ROWS
from ..progress import Progress
from .formats import Format

HEADER_LINES = 50
"""How far down the header may be."""
Row = tuple[int, list[str]]
"""A line's number and its cells."""
_SHOWN = 2_000


class Rejected(NamedTuple):
    """A row that was not imported: where it stands, why, and its cells as one text."""

    file: str
    line: int
    reason: str
    content: str


@dataclass(frozen=True)
class TextCells:
    """A column: its distinct texts, and each row's place among them.

    Where nearly all differ, as coordinates do, a text may stand twice.
    """

    name: str
    texts: list[str]
    index: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "TextCells":
        """A nameless column of these cells, with its texts in the order in which they come."""
        places = defaultdict[str, int](count().__next__)
        index = np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))
        return cls("", list(places), index)

    @cached_property
    def filled(self) -> Bools:
        """Which texts are not empty."""
        if "" not in self.texts:
            return np.ones(len(self.texts), dtype=bool)
        return np.fromiter(map(bool, self.texts), bool, len(self.texts))

    def spread(self, values: Any) -> NDArray[Any]:
        """A value for each text as a value for each row."""
        return np.asarray(values, dtype=object if isinstance(values, list) else None)[self.index]

    def only(self, rows: Bools) -> "TextCells":
        """These rows, without the texts that only other rows have."""
        used = np.bincount(self.index[rows], minlength=len(self.texts)) > 0
        texts = self.texts if used.all() else list(compress(self.texts, used.tolist()))
        return TextCells(self.name, texts, (np.cumsum(used, dtype=np.int32) - 1)[self.index[rows]])


@dataclass(frozen=True)
class TextTable:
    """One file's or sheet's rows as text, each with the number of its line."""

    name: str
    format: Format
    columns: dict[str, TextCells]
    """By `Format.key`."""
    lines: Ints
    rejected: list[Rejected]

    def column(self, name: str) -> TextCells | None:
        """The column of this name, under any of its names and spellings."""
        return self.columns.get(self.format.key(name))

    def only(self, kept: Bools, reasons: Labels) -> "TextTable":
        """These rows. The others join `rejected`, each with its reason."""
        if kept.all():
            return self
        cells = [[c.texts[i] for i in c.index[~kept].tolist()] for c in self.columns.values()]
        rows = zip(self.lines[~kept].tolist(), reasons[~kept], *cells, strict=True)
        rejected = [rejected_row(self.name, line, reason, row) for line, reason, *row in rows]
        columns = {key: column.only(kept) for key, column in self.columns.items()}
        return TextTable(
            self.name, self.format, columns, self.lines[kept], self.rejected + rejected
        )


@dataclass(frozen=True)
class RowBlock:
    """Rows that each have as many cells as the header, column by column."""

    lines: Ints
    columns: Sequence[TextCells]


@dataclass(frozen=True)
class Reading:
    """One way to see a file as rows: with a separator, or as one of its sheets."""

    name: str
    first_rows: list[Row]
    rows_after: Callable[[int, int, Progress], Iterator[Row | RowBlock]]
    """From the header's line and width. Blocks may come in any order."""
    length: int


def too_large(name: str) -> InputError:
    """The error for a table that takes the import past a size limit."""
    return InputError(
        f"With {name} the import passes its limit of {MAX_IMPORT_ROWS:,} rows, "
        f"{MAX_IMPORT_COLUMNS:,} columns or {MAX_IMPORT_CELLS:,} cells. Import it in parts, such "
        "as a few years at a time."
    )


def rejected_row(file: str, line: int, reason: str, cells: Sequence[str]) -> Rejected:
    """The record of a row that is not imported, with the start of its content."""
    # The bar in front keeps a spreadsheet from taking the text for a formula.
    return Rejected(file, line, reason, ("| " + " | ".join(cells))[:_SHOWN])
