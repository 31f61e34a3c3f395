"""What a vector output holds: an input's features with new fields, or new features."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFieldConstraints,
    QgsFields,
    QgsGeometry,
)
from qgis.PyQt.QtCore import QDate, QMetaType

from ..models.arrays import Geometries, Ints
from ..models.lineage import Account, FieldNote
from ..models.progress import Progress
from .reading import KEY, InputLayer, InputTable

_BATCH = 4096
_FIELD_TYPES = {
    "f": QMetaType.Type.Double,
    "i": QMetaType.Type.LongLong,
    "b": QMetaType.Type.Bool,
    "M": QMetaType.Type.QDate,
    "O": QMetaType.Type.QString,
}


@dataclass(frozen=True)
class NewField:
    """A value per output feature: numbers, booleans, days or text. NaN and None become NULL."""

    name: str
    alias: str
    values: NDArray[Any]
    whole: bool = False
    """Store floats as integers. They are floats only so that they can be NaN."""
    in_tip: bool = True
    note: FieldNote = field(default_factory=FieldNote)
    comment: str = ""

    def __post_init__(self) -> None:
        # Our names go into map tips and expressions, where other characters could become code.
        if not re.fullmatch(r"\w+", self.name):
            raise ValueError(f"Pass {self.name!r} through field_name() first.")

    def definition(self) -> QgsField:
        definition = QgsField(
            self.name, _FIELD_TYPES["i" if self.whole else self.values.dtype.kind]
        )
        definition.setAlias(self.alias)
        definition.setComment(self.note.in_comment(self.comment) or self.comment)
        return definition

    def attributes(self, rows: slice) -> list[Any]:
        values = self.values[rows]
        if values.dtype.kind == "M":
            return [day and QDate(day) for day in values.astype("datetime64[D]").tolist()]
        if values.dtype.kind != "f":
            return list(values.tolist())
        known = np.isfinite(values)
        boxed = np.where(known, values, 0).astype(np.int64 if self.whole else float).astype(object)
        boxed[~known] = None
        return list(boxed.tolist())


@dataclass(frozen=True)
class Features:
    fields: QgsFields
    new_fields: Sequence[NewField]
    """The last of `fields`."""
    geometry_type: Qgis.WkbType
    crs: QgsCoordinateReferenceSystem
    count: int
    produce: Callable[[Progress], Iterator[QgsFeature]]
    has_key: bool = False
    renamed: dict[str, str] = field(default_factory=dict)
    """The new names of the input fields that clashed."""
    notes: Sequence[FieldNote] = ()
    """One for each of `fields`, if their comments do not say it all."""
    account: Account | None = None
    """If each feature is a crash: which crashes these are."""

    def notes_by_name(self) -> Mapping[str, FieldNote]:
        notes = self.notes or [FieldNote.of_comment(one.comment()) for one in self.fields]
        return dict(zip(self.fields.names(), notes, strict=True))

    def avoiding(self, reserved: Sequence[str], longest: int = 255) -> "Features":
        """With other names for the fields that a format reserves, or whose names are too long."""
        definitions, renamed = self.fields.toList(), dict(self.renamed)
        taken = [*self.fields.names(), *reserved]
        for definition in definitions:
            name = definition.name()
            if name.lower() in reserved or len(name.encode()) > longest:
                start = name.encode()[: longest - 8].decode(errors="ignore")
                renamed[f"'{name}'"] = unused_name(f"{start}_src", taken)
                definition.setName(renamed[f"'{name}'"])
                taken.append(definition.name())
        return replace(self, fields=_as_fields(definitions), renamed=renamed)


@dataclass(frozen=True)
class Joined:
    """Another layer's fields: its row for each output feature, and a prefix for clashing names."""

    table: InputTable
    rows: Ints
    prefix: str


@dataclass(frozen=True)
class Reshape:
    """`shape` gives the geometry of each in a run of output rows, from their input's geometry."""

    geometry_type: Qgis.WkbType
    shape: Callable[[QgsGeometry, range], list[QgsGeometry]]


def unused_name(wanted: str, taken: Sequence[str]) -> str:
    lowered = {name.lower() for name in taken}
    candidates = (f"{wanted}{number or ''}" for number in range(len(taken) + 1))
    return next(name for name in candidates if name.lower() not in lowered)


def extended(
    table: InputTable,
    new_fields: Sequence[NewField],
    rows: Ints | None = None,
    joined: Joined | None = None,
    reshape: Reshape | None = None,
    account: Account | None = None,
) -> Features:
    """The table's features with `new_fields` appended. `rows`, ascending, picks or repeats some.

    If `reshape` cuts a feature into several, the numbers that they copy are marked as its.
    """
    rows = np.arange(len(table)) if rows is None else rows
    first = np.searchsorted(rows, np.arange(len(table) + 1)).tolist()
    repeats = bool((np.diff(rows) == 0).any())
    fields, notes, renamed = _merge_fields(table, joined, new_fields, repeats and bool(reshape))
    renumbered = table.source.fields().lookupField(KEY) if repeats and table.has_key else -1

    def produce(progress: Progress) -> Iterator[QgsFeature]:
        additions = _Additions(new_fields)
        if joined:
            needed = set(joined.rows.tolist())
            features = joined.table.features(progress.held())
            borrowed = {row: feature.attributes() for row, feature in features if row in needed}
        for row, feature in table.features(progress):
            outputs = range(first[row], first[row + 1])
            if not outputs:
                continue
            own = feature.attributes()
            shapes = reshape.shape(feature.geometry(), outputs) if reshape else None
            for output in outputs:
                if renumbered >= 0:
                    own[renumbered] = output + 1
                between = borrowed[joined.rows[output]] if joined else ()
                feature.setAttributes([*own, *between, *additions.at(output)])
                if shapes:
                    feature.setGeometry(shapes[output - outputs.start])
                yield feature

    kind = reshape.geometry_type if reshape else table.source.wkbType()
    crs = table.source.sourceCrs()
    return Features(
        fields, new_fields, kind, crs, len(rows), produce, table.has_key, renamed, notes, account
    )


def created(
    geometries: Geometries | None,
    geometry_type: Qgis.WkbType,
    crs: QgsCoordinateReferenceSystem,
    new_fields: Sequence[NewField],
) -> Features:
    """New features from geometries that are already in `crs`, or from none: a plain table."""
    count = len(new_fields[0].values)

    def produce(progress: Progress) -> Iterator[QgsFeature]:
        additions, feature = _Additions(new_fields), QgsFeature()
        for start in range(0, count, _BATCH):
            progress(start / count)
            rows = range(start, min(start + _BATCH, count))
            blobs = [None] * len(rows) if geometries is None else shapely.to_wkb(geometries[rows])
            for row, blob in zip(rows, blobs, strict=True):
                feature.setGeometry(geometry_from_wkb(blob))
                feature.setAttributes(list(additions.at(row)))
                yield feature

    fields = _as_fields([new.definition() for new in new_fields])
    notes = [new.note for new in new_fields]
    return Features(fields, new_fields, geometry_type, crs, count, produce, notes=notes)


def in_crs_of(layer: InputLayer, geometries: Geometries) -> Geometries:
    """Geometries in metres, back in the layer's own CRS."""
    moved = shapely.transform(geometries, lambda xy: layer.frame.from_metres(xy, layer.crs))
    return np.asarray(moved)


def geometry_from_wkb(blob: bytes | None) -> QgsGeometry:
    geometry = QgsGeometry()
    if blob:
        geometry.fromWkb(blob)
    return geometry


class _Additions:
    """The new fields' values row by row, turned into Python objects a batch at a time."""

    def __init__(self, new_fields: Sequence[NewField]) -> None:
        self._fields = new_fields
        self._start, self._batch = 0, list[tuple[Any, ...]]()

    def at(self, row: int) -> tuple[Any, ...]:
        if not 0 <= row - self._start < len(self._batch):
            # A provider that returns rows in a new order gets them one by one.
            size = _BATCH if 0 <= row - self._start <= len(self._batch) else 1
            columns = (new.attributes(slice(row, row + size)) for new in self._fields)
            self._start, self._batch = row, list(zip(*columns, strict=True))
        return self._batch[row - self._start]


def _merge_fields(
    table: InputTable, joined: Joined | None, new_fields: Sequence[NewField], cut: bool
) -> tuple[QgsFields, list[FieldNote], dict[str, str]]:
    """Our names win a clash, so that a saved model never reads an input's field for one of ours."""
    groups = [(table, "", "_src")] + ([(joined.table, joined.prefix, "")] if joined else [])
    ours = [new.name for new in new_fields]
    reserved = ours + [name for group, *_ in groups for name in group.source.fields().names()]
    placed = {name.lower() for name in ours}
    definitions, notes, renamed = [], [], {}
    for group, prefix, suffix in groups:
        for original in group.source.fields():
            definition = QgsField(original)
            definition.setConstraints(QgsFieldConstraints())
            name = original.name()
            note = group.note(name)
            if cut and original.isNumeric() and name.lower() != KEY:
                note = replace(note, copied=True)
            definition.setComment(note.in_comment(original.comment()))
            notes.append(note)
            if name.lower() in placed or (prefix and name.lower() == KEY):
                definition.setName(unused_name(f"{prefix}{name}{suffix}", reserved))
                definition.setAlias("")
                reserved.append(definition.name())
                renamed[f"'{name}' of {group.title}"] = definition.name()
            placed.add(definition.name().lower())
            definitions.append(definition)
    fields = _as_fields(definitions + [new.definition() for new in new_fields])
    return fields, notes + [new.note for new in new_fields], renamed


def _as_fields(definitions: list[QgsField]) -> QgsFields:
    fields = QgsFields()
    for definition in definitions:
        fields.append(definition)
    return fields
