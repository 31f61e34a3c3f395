"""A file's rows below its header, column by column. Each distinct cell is kept and read once."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints
from ..errors import InputError
from ..limits import MAX_IMPORT_CELLS, MAX_IMPORT_COLUMNS, MAX_IMPORT_ROWS
from ..progress import Progress
from .formats import Format

HEADER_LINES = 50
"""How far down the header may be."""
Row = tuple[int, list[str]]
"""A line's number and its cells."""
_SEPARATORS = ";,\t|"
_CELLS_AT_A_TIME = 50_000
_SHOWN = 2_000


class Rejected(NamedTuple):
    file: str
    line: int
    reason: str
    content: str


@dataclass(frozen=True)
class TextCells:
    """A column: its distinct texts, and each row's place among them."""

    name: str
    texts: list[str]
    index: NDArray[np.int32]

    def spread(self, values: Any) -> NDArray[Any]:
        """A value for each text as a value for each row."""
        return np.asarray(values, dtype=object if isinstance(values, list) else None)[self.index]

    def only(self, rows: Bools) -> "TextCells":
        used = np.bincount(self.index[rows], minlength=len(self.texts)) > 0
        texts = np.array(self.texts, dtype=object)[used].tolist()
        return TextCells(self.name, texts, (np.cumsum(used, dtype=np.int32) - 1)[self.index[rows]])


@dataclass(frozen=True)
class TextTable:
    name: str
    format: Format
    columns: dict[str, TextCells]
    """By `Format.key`."""
    lines: Ints
    rejected: list[Rejected]

    def column(self, name: str) -> TextCells | None:
        return self.columns.get(self.format.key(name))

    def without(self, reasons: NDArray[np.object_]) -> "TextTable":
        """The rows whose reason is empty. The others join `rejected`."""
        kept = reasons == ""
        if kept.all():
            return self
        cells = [np.array(c.texts, dtype=object)[c.index[~kept]] for c in self.columns.values()]
        rows = zip(self.lines[~kept].tolist(), reasons[~kept], *cells, strict=True)
        rejected = [_rejected(self.name, line, reason, row) for line, reason, *row in rows]
        columns = {key: column.only(kept) for key, column in self.columns.items()}
        return TextTable(
            self.name, self.format, columns, self.lines[kept], self.rejected + rejected
        )


@dataclass(frozen=True)
class Reading:
    """One way to see a file as rows: with a separator, or as one of its sheets."""

    name: str
    first_rows: list[Row]
    rows_after: Callable[[int, int], Iterator[Row]]
    """From the header's line and width."""
    length: int


def text_readings(name: str, data: bytes, encoding: str) -> list[Reading]:
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    fits = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    if not fits:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is a table, give its ENCODING, such as cp1250."
        )
    if max(data.count(b"\n"), data.count(b"\r")) > 2 * MAX_IMPORT_ROWS:
        raise too_large(name)
    # Not best(), which goes by language, and took a UTF-8 table of numbers for Windows-1252.
    encoding = min(fits, key=lambda fit: len(str(fit))).encoding.replace("utf_8", "utf_8_sig")
    del fits
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, newline="").readlines()

    def reading(separator: str) -> Reading:
        def rows_after(line: int, width: int) -> Iterator[Row]:
            return islice(_split(lines, line - 1, separator, width), 1, None)

        first = [line[: 200 * MAX_IMPORT_COLUMNS] for line in lines[:HEADER_LINES]]
        return Reading(name, list(_split(first, 0, separator, None)), rows_after, len(lines))

    return [reading(separator) for separator in _SEPARATORS]


def read_table(reading: Reading, header: Row, format: Format, progress: Progress) -> TextTable:
    line, names = header
    width, rejected, lines = len(names), [], list[int]()
    if width > MAX_IMPORT_COLUMNS:
        raise too_large(reading.name)
    # Separators at the end of the header make no columns that a row must have.
    named = max(place for place, name in enumerate(names, 1) if name.strip())
    places: list[defaultdict[str, int]] = [defaultdict(count().__next__) for _ in names]
    indexes: list[list[NDArray[np.int32]]] = [[np.empty(0, np.int32)] for _ in names]
    rows = reading.rows_after(line, width)
    while batch := list(islice(rows, _CELLS_AT_A_TIME // width)):
        progress(batch[0][0] / max(reading.length, batch[0][0]))
        whole = []
        for line, cells in batch:
            if not any(map(str.strip, cells)):
                continue
            if len(cells) != width:
                if len(cells) < named or any(map(str.strip, cells[width:])):
                    reason = f"shifted columns: {len(cells)} cells, and the header has {named}"
                    if len(cells) == 1 and '"' in cells[0]:
                        reason = "broken quotes: a cell's quotation marks do not pair up"
                    rejected.append(_rejected(reading.name, line, reason, cells))
                    continue
                cells = (cells + [""] * width)[:width]
            lines.append(line)
            whole.append(cells)
        for place, index, column in zip(places, indexes, zip(*whole, strict=True), strict=False):
            index.append(np.fromiter(map(place.__getitem__, column), np.int32, len(whole)))
        if len(lines) + len(rejected) > MAX_IMPORT_ROWS or len(lines) * width > MAX_IMPORT_CELLS:
            raise too_large(reading.name)

    columns: dict[str, TextCells] = {}
    blank = dict.fromkeys(
        chain.from_iterable((t, t.lower(), t.upper()) for t in (*format.missing, "Null", "NaN")), ""
    )
    for number, (name, place, index) in enumerate(zip(names, places, indexes, strict=True), 1):
        progress(1)
        texts = [blank.get(text, text) for text in map(str.strip, place)]
        if name.strip() or any(texts):
            name = " ".join(name.split()) or f"column_{number}"
            while format.key(name) in columns:
                name += f"_{number}"
            columns[format.key(name)] = TextCells(name, texts, np.concatenate(index))
    return TextTable(reading.name, format, columns, np.array(lines, dtype=np.int64), rejected)


def too_large(name: str) -> InputError:
    return InputError(
        f"With {name} the import passes its limit of {MAX_IMPORT_ROWS:,} rows, "
        f"{MAX_IMPORT_COLUMNS:,} columns "
        f"or {MAX_IMPORT_CELLS:,} cells. Import it in parts, such as a few years at a time."
    )


def _split(lines: list[str], start: int, separator: str, width: int | None) -> Iterator[Row]:
    """A stray quote costs only its own line, which comes back as one cell."""
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        done = 0
        try:
            for cells in reader:
                if reader.line_num > done + 1 and width not in (None, len(cells)):
                    raise csv.Error
                yield start + done + 1, cells
                done = reader.line_num
            return
        except csv.Error:
            start += done + 1
            yield start, [lines[start - 1].strip()]


def _rejected(file: str, line: int, reason: str, cells: Sequence[str]) -> Rejected:
    # The bar in front keeps a spreadsheet from taking the text for a formula.
    return Rejected(file, line, reason, ("| " + " | ".join(cells))[:_SHOWN])
