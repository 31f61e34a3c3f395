"""The lines of a text table that every CSV reader reads alike, read in bulk by pandas.

pandas cannot say which lines it dropped or mended, so it gets only those that need neither.
"""

import csv
import io
from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Ints
from .tables import TextCells

_QUOTE = ord('"')
_SAMPLE_LINES = 2000


def are_regular(lines: Sequence[bytes], separator: str, width: int) -> Bools:
    """Which lines of UTF-8 are one row of `width` cells, with quotes only around whole cells."""
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    edges = np.append(0, lengths.cumsum())
    # The added line end follows a quote at the very end, and at index -1 precedes one at the start.
    text = np.frombuffer(b"".join([*lines, b"\n"]), np.uint8)

    def line_of(places: Ints) -> Ints:
        return np.searchsorted(edges, places, side="right") - 1

    quotes = np.flatnonzero(text == _QUOTE)
    quote_line = line_of(quotes)
    paired = np.bincount(quote_line, minlength=len(lines)) % 2 == 0
    quotes, quote_line = quotes[paired[quote_line]], quote_line[paired[quote_line]]
    opening, closing, pair_line = quotes[::2], quotes[1::2], quote_line[::2]
    # A doubled quote within a cell looks like one pair that closes, and another that opens.
    may_touch = np.frombuffer(f'{separator}"\r\n'.encode(), np.uint8)
    stray = ~np.isin(text[opening - 1], may_touch) | ~np.isin(text[closing + 1], may_touch)

    separators = np.flatnonzero(text == ord(separator))
    quoted = np.searchsorted(separators, closing) - np.searchsorted(separators, opening)
    cells = 1 + np.diff(np.searchsorted(separators, edges))
    cells -= np.bincount(pair_line, quoted, len(lines)).astype(np.int64)

    # A row without a digit may be an empty one, and is no crash in any case.
    has_digit = np.logical_or.reduceat((text >= ord("0")) & (text <= ord("9")), edges[:-1])
    regular = paired & has_digit & (cells == width) & (lengths < csv.field_size_limit())
    regular[pair_line[stray]] = False
    regular[line_of(np.flatnonzero(text == 0))] = False  # pandas ends a cell at a NUL.
    regular[text[edges[:-1]] == 0xEF] = False  # It drops a byte-order mark that comes first.
    return np.asarray(regular)


def read_regular(lines: Sequence[bytes], separator: str) -> list[TextCells]:
    """The columns of regular lines. Each text is as it stands, but for its quotes."""
    import pandas

    def read(some: Sequence[bytes], kinds: object) -> "pandas.DataFrame":
        text = b"".join(some)
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return pandas.read_csv(
            io.BytesIO(text),
            sep=separator,
            header=None,
            dtype=kinds,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )

    # Categories are far faster for codes, but they are sorted, which is slow for coordinates.
    sample = read(lines[:_SAMPLE_LINES], object).to_numpy()
    coded = [2 * len(set(cells)) < len(cells) for cells in sample.T]
    table = read(lines, {n: "category" if few else object for n, few in enumerate(coded)})
    each_row = np.arange(len(table), dtype=np.int32)
    return [
        TextCells("", cells.cat.categories.tolist(), cells.cat.codes.to_numpy(np.int32))
        if few
        else TextCells("", cells.tolist(), each_row)
        for few, (_, cells) in zip(coded, table.items(), strict=True)
    ]
