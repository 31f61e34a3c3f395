"""Which row of a file is its header, and which format that is."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..limits import MAX_IMPORT_COLUMNS
from .formats import Format
from .tables import Reading, Row

_NAMES_SHOWN = 40


@dataclass(frozen=True)
class Header:
    """A row that names the columns which a format needs, and the reading in which it does."""

    reading: Reading
    row: Row
    format: Format


def find_headers(readings: Sequence[Reading], formats: Sequence[Format]) -> list[Header]:
    """One for each sheet or text that has one. Titles above it are passed over."""
    found: dict[str, Header] = {}
    for reading in readings:
        for row in reading.first_rows:
            for format in formats:
                if reading.name not in found and not format.lacks(row[1][: MAX_IMPORT_COLUMNS + 1]):
                    found[reading.name] = Header(reading, row, format)
    return list(found.values())


def why_not_recognised(readings: Sequence[Reading], formats: Sequence[Format]) -> str:
    """The rest of a sentence that begins with the file's name."""
    rows = [cells[:MAX_IMPORT_COLUMNS] for reading in readings for _, cells in reading.first_rows]
    rows = [names for cells in rows if (names := [c.strip() for c in cells if c.strip()])]
    if not rows:
        return "is empty"
    pairs = ((format, row, format.lacks(row)) for row in rows for format in formats)
    format, row, lacking = min(pairs, key=lambda pair: len(pair[2]) - len(pair[0].recognise))
    if len(lacking) == len(format.recognise) + 2:
        widest = max(map(len, rows))
        row = next(row for row in rows if 2 * len(row) > widest)
    shown = ", ".join(name[:40] for name in row[:_NAMES_SHOWN])
    columns = f"Its columns are {shown}{' and more' if len(row) > _NAMES_SHOWN else ''}"
    if len(formats) > 1 and len(lacking) > 2:
        return f"is in none of the formats {', '.join(f.name for f in formats)}. {columns}"
    return f"lacks {', '.join(lacking)}, which {format.name} needs. {columns}"
