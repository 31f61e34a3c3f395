"""A text file's bytes as rows of cells, with each separator that it may have."""

import codecs
import csv
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from ..arrays import Bools
from ..errors import InputError
from ..limits import MAX_IMPORT_COLUMNS, MAX_IMPORT_ROWS
from ..progress import Progress, in_background, in_chunks
from .regular_lines import are_regular, read_regular
from .tables import HEADER_LINES, Reading, Row, RowBlock, too_large

BULK_LINES = 20_000
"""A shorter file is read line by line in less time than pandas takes to load."""
_SEPARATORS = ";,\t|"
_BYTES_AT_A_TIME = 2**22


def text_readings(name: str, data: bytes, encoding: str) -> list[Reading]:
    """A reading for each separator. Without an `encoding`, UTF-8, UTF-16 or Windows-1252."""
    data = _as_utf_8(name, data, encoding)
    if max(data.count(b"\n"), data.count(b"\r")) > 2 * MAX_IMPORT_ROWS:
        raise too_large(name)
    lines = data.splitlines(keepends=True)
    at_a_time = max(1, _BYTES_AT_A_TIME * len(lines) // max(len(data), 1))
    first = [
        line[: 200 * MAX_IMPORT_COLUMNS].decode(errors="ignore").encode()
        for line in lines[:HEADER_LINES]
    ]
    return [
        Reading(
            name,
            [(line, cells) for line, cells, _ in _records(first, 0, separator, None)],
            partial(_rows_after, lines, at_a_time, separator),
            len(lines),
        )
        for separator in _SEPARATORS
    ]


def _as_utf_8(name: str, data: bytes, encoding: str) -> bytes:
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    fits = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    if not fits:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is a table, give its ENCODING, such as cp1250."
        )
    # Not best(), which goes by language, and took a UTF-8 table of numbers for Windows-1252.
    encoding = min(fits, key=lambda fit: len(str(fit))).encoding
    del fits
    if encoding == "utf_8":
        return data.removeprefix(codecs.BOM_UTF8)
    return data.decode(encoding).encode(errors="replace")


def _rows_after(
    lines: list[bytes], at_a_time: int, separator: str, header: int, width: int, progress: Progress
) -> Iterator[Row | RowBlock]:
    """The rows that need care one by one, and then the regular ones in blocks."""
    in_bulk = np.zeros(len(lines), dtype=bool)
    if len(lines) >= BULK_LINES:

        def check(part: slice) -> Bools:
            return are_regular(lines[part], separator, width)

        in_bulk = np.concatenate(in_chunks(check, len(lines), at_a_time, progress.held()))
    in_bulk[:header] = False

    done = header - 1
    for start in np.flatnonzero(~in_bulk).tolist():
        if start < done:
            continue
        for line, cells, done in _records(lines, start, separator, width):
            if done > line:  # A cell of several lines, any of which may look like a row.
                in_bulk[line:done] = False
            if line > header:
                yield line, cells
            if done < len(lines) and in_bulk[done]:
                break

    for start in range(0, len(lines), at_a_time):
        chosen = in_bulk[start : start + at_a_time]
        if chosen.any():
            block = list(compress(lines[start : start + at_a_time], chosen.tolist()))
            waiting = progress.held(start / len(lines))
            columns = in_background(partial(read_regular, block, separator), waiting)
            yield RowBlock(start + 1 + np.flatnonzero(chosen), columns)


def _records(
    lines: Sequence[bytes], start: int, separator: str, width: int | None
) -> Iterator[tuple[int, list[str], int]]:
    """Each row's first line, cells and last line, counted from 1.

    A stray quote costs only its own line, which comes back as one cell.
    """
    while start < len(lines):
        rest = map(bytes.decode, map(lines.__getitem__, range(start, len(lines))))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        done = 0
        try:
            for cells in reader:
                if reader.line_num > done + 1 and width not in (None, len(cells)):
                    raise csv.Error
                yield start + done + 1, cells, start + reader.line_num
                done = reader.line_num
            return
        except csv.Error:
            start += done + 1
            yield start, [lines[start - 1].decode().strip()], start
