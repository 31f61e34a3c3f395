"""The rows below a header, gathered into columns."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..arrays import Ints
from ..decimals import is_number
from ..limits import MAX_IMPORT_CELLS, MAX_IMPORT_COLUMNS, MAX_IMPORT_ROWS
from ..progress import Progress
from .formats import Format
from .tables import Reading, Rejected, Row, RowBlock, TextCells, TextTable, rejected_row, too_large

_CELLS_AT_A_TIME = 50_000
_MANY_TEXTS, _SAMPLE = 50_000, 2000


def read_table(reading: Reading, header: Row, format: Format, progress: Progress) -> TextTable:
    """The rows below `header`. Empty rows are skipped, and those of another width rejected."""
    if len(header[1]) > MAX_IMPORT_COLUMNS:
        raise too_large(reading.name)
    blocks, rejected = _read_blocks(reading, header, progress)
    lines = np.concatenate([block.lines for block in blocks])
    order = np.argsort(lines, kind="stable")

    columns: dict[str, TextCells] = {}
    blank = {s for t in (*format.missing, "Null", "NaN") for s in (t, t.lower(), t.upper())}
    for number, name in enumerate(header[1], 1):
        progress(1)
        column = _joined([block.columns[number - 1] for block in blocks], order)
        texts = list(map(str.strip, column.texts))
        if not blank.isdisjoint(texts):
            texts = ["" if text in blank else text for text in texts]
        if name.strip() or any(texts):
            name = " ".join(name.split()) or f"column_{number}"
            while format.key(name) in columns:
                name += f"_{number}"
            columns[format.key(name)] = TextCells(name, texts, column.index)
    return TextTable(reading.name, format, columns, lines[order], rejected)


def _read_blocks(
    reading: Reading, header: Row, progress: Progress
) -> tuple[list[RowBlock], list[Rejected]]:
    header_line, names = header
    # Separators at the end of the header make no columns that a row must have.
    width, named = len(names), max(place for place, name in enumerate(names, 1) if name.strip())
    blocks, rejected, waiting = list[RowBlock](), list[Rejected](), dict[int, list[str]]()

    def keep(block: RowBlock) -> None:
        blocks.append(block)
        rows = sum(len(block.lines) for block in blocks)
        if rows + len(rejected) > MAX_IMPORT_ROWS or rows * width > MAX_IMPORT_CELLS:
            raise too_large(reading.name)

    def keep_waiting() -> None:
        columns = list(zip(*waiting.values(), strict=True)) or [()] * width
        keep(RowBlock(np.fromiter(waiting, np.int64), list(map(TextCells.of, columns))))
        waiting.clear()

    at_a_time = _CELLS_AT_A_TIME // width
    for seen, row in enumerate(reading.rows_after(header_line, width, progress), 1):
        if isinstance(row, RowBlock):
            keep(row)
            continue
        line, cells = row
        if seen % at_a_time == 0:
            progress(min(seen / reading.length, 1))
            keep_waiting()
        if not any(map(str.strip, cells)):
            continue
        if len(cells) == width:
            waiting[line] = cells
        elif len(cells) >= named and not any(map(str.strip, cells[width:])):
            waiting[line] = (cells + [""] * width)[:width]
        else:
            reason = f"shifted columns: {len(cells)} cells, and the header has {named}"
            if len(cells) == 1 and '"' in cells[0]:
                reason = "broken quotes: a cell's quotation marks do not pair up"
            rejected.append(rejected_row(reading.name, line, reason, cells))
    keep_waiting()
    return blocks, rejected


def _joined(parts: Sequence[TextCells], order: Ints) -> TextCells:
    """The blocks' rows in `order`, with each text once and in the order in which it first comes."""
    texts = list(chain.from_iterable(part.texts for part in parts))
    starts = np.cumsum([0, *(len(part.texts) for part in parts[:-1])], dtype=np.int32)
    shifted = [part.index + start for part, start in zip(parts, starts, strict=True)]
    index = np.concatenate(shifted)[order]
    if _are_measurements(texts):
        return TextCells("", texts, index)
    distinct = TextCells.of(texts)
    index = distinct.index[index]
    first_row = np.full(len(distinct.texts), len(index))
    np.minimum.at(first_row, index, np.arange(len(index)))
    by_first_row = np.argsort(first_row, kind="stable")
    texts = np.array(distinct.texts, dtype=object)[by_first_row].tolist()
    return TextCells("", texts, np.argsort(by_first_row, kind="stable").astype(np.int32)[index])


def _are_measurements(texts: list[str]) -> bool:
    """Numbers that nearly all differ. Finding the few repeats takes longer than reading them."""
    if len(texts) < _MANY_TEXTS:
        return False
    sample = texts[:: len(texts) // _SAMPLE]
    return sum(map(is_number, set(sample))) > 0.99 * len(sample)
