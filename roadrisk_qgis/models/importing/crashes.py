"""The whole import. Every row below a header is either imported or rejected with its reason."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Labels
from ..errors import InputError
from ..limits import MAX_IMPORT_CELLS, MAX_IMPORT_ROWS
from ..lineage import Account
from ..progress import Progress
from ..years import years_covered
from .derived import derive, has_strange_code
from .files import File, Unpacker
from .formats import Format, folded
from .gathering import read_table
from .positions import Geodesy, place
from .recognition import find_headers, why_not_recognised
from .tables import Reading, Rejected, TextTable, too_large
from .values import TableNumbers, end_to_end, source_columns

_DUPLICATE = "duplicate"
_CURE = " For another table, name its X and Y columns and their CRS, or give a FORMAT_FILE."


@dataclass(frozen=True)
class Found:
    """The crash tables among some files, and the paths of the files that hold them."""

    tables: list[TextTable]
    paths: set[Path]
    skipped: list[str]
    """A sentence for each file that was passed over."""


@dataclass(frozen=True)
class ImportedCrashes:
    """A point for each crash, with the source's own columns and the fields derived from them."""

    format: Format
    points: Floats
    source: dict[str, NDArray[Any]]
    derived: dict[str, NDArray[Any]]
    rejected: list[Rejected]
    notes: list[str]
    warnings: list[str]

    @property
    def rejected_by_reason(self) -> dict[str, int]:
        """How many rows were rejected for each kind of reason, the commonest first."""
        return dict(Counter(row.reason.partition(":")[0] for row in self.rejected).most_common())

    def account(self, files: Sequence[str]) -> Account:
        """The crashes' years, and the rejected rows as losses. A duplicate is no loss."""
        year, month = self.derived["year"], self.derived["month"]
        years, duration = years_covered(year, month, np.ones(len(year), dtype=bool))
        lost = {f"rejected on import: {why}": n for why, n in self.rejected_by_reason.items()}
        lost.pop(f"rejected on import: {_DUPLICATE}", None)
        whole = Account(tuple(files), years=years, duration=duration)
        return whole.less(lost, len(self.points) + sum(lost.values()), "rows")


def read_tables(
    files: Sequence[File],
    formats: Sequence[Format],
    readings_of: Callable[[File, bytes, Progress], list[Reading]],
    progress: Progress,
) -> Found:
    """The files' crash tables, which must share one of `formats`."""
    found, unpacker = Found([], set(), []), Unpacker()
    for done, file in enumerate(files):
        step = progress.part(done / len(files), (done + 1) / len(files))
        readings = readings_of(file, unpacker.read(file, step), step.part(0, 0.1))
        headers = find_headers(readings, formats)
        for name in dict.fromkeys(reading.name for reading in readings):
            if all(header.reading.name != name for header in headers):
                own = [reading for reading in readings if reading.name == name]
                found.skipped.append(f"{name} {why_not_recognised(own, formats)}.")
        for header in headers:
            if found.tables and header.format is not (first := found.tables[0]).format:
                raise InputError(
                    f"{first.name} is {first.format.name}, but {header.reading.name} is "
                    f"{header.format.name}. Import one format at a time: choose it in FORMAT."
                )
            table = read_table(header.reading, header.row, header.format, step.part(0.1, 1))
            found.tables.append(table)
            found.paths.add(file.path)
            rows = sum(len(table.lines) + len(table.rejected) for table in found.tables)
            columns = {key for table in found.tables for key in table.columns}
            if rows > MAX_IMPORT_ROWS or rows * len(columns) > MAX_IMPORT_CELLS:
                raise too_large(table.name)
    if not found.tables:
        others = " No other file is a crash table either." if len(found.skipped) > 1 else ""
        first_problem = found.skipped[0] if found.skipped else f"{files[0].name} is empty."
        raise InputError(f"{first_problem}{others}{_CURE if len(formats) > 1 else ''}")
    return found


def import_crashes(
    tables: Sequence[TextTable], geodesy: Geodesy, progress: Progress
) -> ImportedCrashes:
    """Place each row, reject those that cannot be or that repeat, and join the tables."""
    kept, readers, points, fields = [], [], [], []
    rejected, notes, warnings = list[Rejected](), [], []
    seen: dict[int, str] = {}
    for done, table in enumerate(tables):
        step = progress.part(0.7 * done / len(tables), 0.7 * (done + 1) / len(tables))
        numbers = TableNumbers(table)
        xy, placed, reasons = place(table, numbers, geodesy, step)
        if not placed.all():
            shifted = ~placed & has_strange_code(table)
            reasons[shifted] = "shifted columns: neither the codes nor the coordinates fit"
        if len(tables) > 1:
            _mark_repeats(table, xy, placed, reasons, seen, step)
            placed = reasons == ""
        table = table.only(placed, reasons)
        rejected += sorted(table.rejected)
        notes.append(
            f"{table.name}: {len(table.lines):,} imported, {len(table.rejected):,} rejected."
        )
        if len(table.lines):
            derived = derive(table, numbers, step.part(0.5, 1))
            kept.append(table)
            readers.append(numbers)
            points.append(xy if placed.all() else xy[placed])
            fields.append(derived.values)
            warnings += derived.warnings
    if not kept:
        raise InputError(_nothing_placed(tables[0], rejected))
    source = source_columns(kept, readers, progress.part(0.7, 1))
    merged = {name: end_to_end([own[name] for own in fields]) for name in fields[0]}
    return ImportedCrashes(
        tables[0].format, end_to_end(points), source, merged, rejected, notes, warnings
    )


def _mark_repeats(
    table: TextTable,
    xy: Floats,
    placed: Bools,
    reasons: Labels,
    seen: dict[int, str],
    progress: Progress,
) -> None:
    """Reject the crashes that an earlier file had, as when a zip lies beside its contents.

    Rows that merely look alike are kept, unless the format says which columns identify a crash.
    """
    identity = [table.column(name) for name in table.format.identity]
    identified = bool(identity) and all(identity)
    parts = []
    for column in filter(None, identity if identified else table.columns.values()):
        progress.check_cancel()
        hashes = np.array([hash(folded(text)) for text in column.texts], dtype=np.int64)
        parts.append(column.spread(hashes)[placed].tolist())
    keys = list(map(hash, zip(*xy[placed].round(6).T.tolist(), *parts, strict=True)))
    earlier = list(map(seen.get, keys))
    if identified or 2 * earlier.count(None) < len(earlier):
        reasons[placed] = [f"{_DUPLICATE}: already in {name}" if name else "" for name in earlier]
    seen |= {key: table.name for key, name in zip(keys, earlier, strict=True) if not name}


def _nothing_placed(table: TextTable, rejected: Sequence[Rejected]) -> str:
    if not rejected:
        return f"{table.name} has a header, but no rows."
    commonest = Counter(row.reason for row in rejected).most_common(1)[0][0]
    first = next(row for row in rejected if row.reason == commonest)
    position = table.format.positions[0]
    return (
        f"None of the {len(rejected):,} rows can be placed. Line {first.line} of {first.file}: "
        f"{first.reason}. Check that {position.x} holds x (east), {position.y} holds y (north), "
        "and that the CRS is theirs."
    )
