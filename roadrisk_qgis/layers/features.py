"""What a vector output holds: an input's features with new fields, or new features."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas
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

from ..models.arrays import Geometries, Ints, expand
from ..models.lineage import Account, FieldNote
from ..models.progress import Progress
from .batches import Array, Batch, boxed, concatenated
from .reading import KEY, InputLayer, InputTable

_BOXED_AT_ONCE, _TYPED_AT_ONCE = 4096, 65_536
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
    values: NDArray[Any] | pandas.Categorical
    whole: bool = False
    """Store floats as integers. They are floats only so that they can be NaN."""
    in_tip: bool = True
    note: FieldNote = field(default_factory=FieldNote)

    def __post_init__(self) -> None:
        # In a map tip, other characters could become code.
        if self.in_tip and not re.fullmatch(r"\w+", self.name):
            raise ValueError(f"Pass {self.name!r} through field_name() first.")

    def definition(self) -> QgsField:
        definition = QgsField(
            self.name, _FIELD_TYPES["i" if self.whole else self.values.dtype.kind]
        )
        definition.setAlias(self.alias)
        definition.setComment(self.note.in_comment(""))
        return definition

    def note_with_total(self) -> FieldNote:
        if not self.note.account or self.values.dtype.kind not in "if":
            return self.note
        numbers = np.asarray(self.values, dtype=float)
        return replace(self.note, total=float(numbers[np.isfinite(numbers)].sum()))

    def column(self, rows: Ints, typed: bool) -> Array:
        """Its values at `rows`, for a `Batch`."""
        values = self.values[rows]
        if isinstance(values, pandas.Categorical):
            return values if typed else boxed([*values.categories, None])[values.codes]
        if values.dtype.kind == "f":
            unknown = ~np.isfinite(values)
            known = np.where(unknown, 0, values).astype(np.int64 if self.whole else float)
            values = np.ma.masked_array(known, unknown)
        if typed:
            return values
        if values.dtype.kind == "M":
            return boxed([day and QDate(day) for day in values.astype("datetime64[D]").tolist()])
        return boxed(values.tolist())


@dataclass(frozen=True)
class Features:
    fields: QgsFields
    new_fields: Sequence[NewField]
    """The last of `fields`."""
    geometry_type: Qgis.WkbType
    crs: QgsCoordinateReferenceSystem
    count: int
    batches: Callable[[bool, Progress], Iterator[Batch]]
    """Typed if asked, which only those that `can_be_typed` may be."""
    can_be_typed: bool = True
    has_key: bool = False
    renamed: dict[str, str] = field(default_factory=dict)
    """The new names of the input fields that clashed."""
    notes: Sequence[FieldNote] = ()
    """One for each of `fields`, if their comments do not say it all."""
    account: Account | None = None
    """If each feature is a crash: which crashes these are."""

    def produce(self, progress: Progress) -> Iterator[QgsFeature]:
        """One by one. It is the same object each time."""
        feature = QgsFeature()
        for batch in self.batches(False, progress):
            rows = zip(*(column.tolist() for column in batch.columns), strict=True)
            for values, shape in zip(rows, batch.shapes.tolist(), strict=True):
                feature.setGeometry(geometry_from_wkb(shape))
                feature.setAttributes(list(values))
                yield feature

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
    """`shape` gives the geometry of some output rows, from the input's for each. Both are WKB."""

    geometry_type: Qgis.WkbType
    shape: Callable[[Array, Ints], Array]


WITHOUT_SHAPES = Reshape(Qgis.WkbType.NoGeometry, lambda own, rows: np.full(len(rows), None))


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

    If `reshape` cuts a feature into several, the values that they copy are marked as its.
    """
    rows = np.arange(len(table)) if rows is None else rows
    first = np.searchsorted(rows, np.arange(len(table) + 1))
    repeats = bool((np.diff(rows) == 0).any())
    fields, notes, renamed = _merge_fields(
        table, joined, new_fields, repeats and reshape not in (None, WITHOUT_SHAPES)
    )
    if joined or repeats or len(rows) != len(table):
        notes = [replace(note, total=None) for note in notes]
    notes += [new.note_with_total() for new in new_fields]

    def batches(typed: bool, progress: Progress) -> Iterator[Batch]:
        borrowed = (
            _whole_columns(joined.table, typed, progress.held()) if joined and len(rows) else []
        )
        for own_rows, batch in table.batches(typed, progress) if len(rows) else ():
            parents, places = expand(first[own_rows + 1] - first[own_rows])
            for part in _slices(len(parents), typed):
                own, output = parents[part], first[own_rows[parents[part]]] + places[part]
                columns = [column[own] for column in batch.columns]
                if repeats and table.has_key:
                    columns[0] = output + 1
                if joined:
                    columns += [column[joined.rows[output]] for column in borrowed]
                columns += [new.column(output, typed) for new in new_fields]
                shapes = batch.shapes[own]
                yield Batch(output, columns, reshape.shape(shapes, output) if reshape else shapes)
                progress.check_cancel()

    return Features(
        fields,
        new_fields,
        reshape.geometry_type if reshape else table.source.wkbType(),
        table.source.sourceCrs(),
        len(rows),
        batches,
        can_be_typed=bool(table.file and (not joined or joined.table.file)),
        has_key=table.has_key,
        renamed=renamed,
        notes=notes,
        account=account,
    )


def created(
    geometries: Geometries | None,
    geometry_type: Qgis.WkbType,
    crs: QgsCoordinateReferenceSystem,
    new_fields: Sequence[NewField],
) -> Features:
    """New features from geometries that are already in `crs`, or from none: a plain table."""
    count = len(new_fields[0].values)

    def batches(typed: bool, progress: Progress) -> Iterator[Batch]:
        for part in _slices(count, typed):
            progress(part.start / count)
            rows = np.arange(*part.indices(count))
            shapes = np.full(len(rows), None) if geometries is None else _as_wkb(geometries[part])
            yield Batch(rows, [new.column(rows, typed) for new in new_fields], shapes)

    fields = _as_fields([new.definition() for new in new_fields])
    notes = [new.note_with_total() for new in new_fields]
    return Features(fields, new_fields, geometry_type, crs, count, batches, notes=notes)


def in_crs_of(layer: InputLayer, geometries: Geometries) -> Geometries:
    """Geometries in metres, back in the layer's own CRS."""
    moved = shapely.transform(geometries, lambda xy: layer.frame.from_metres(xy, layer.crs))
    return np.asarray(moved)


def geometry_from_wkb(blob: bytes | None) -> QgsGeometry:
    geometry = QgsGeometry()
    if blob:
        geometry.fromWkb(blob)
    return geometry


def _as_wkb(geometries: Geometries) -> Array:
    """Flat points by themselves, because GEOS takes several times as long over them."""
    if (
        (shapely.get_type_id(geometries) != shapely.GeometryType.POINT).any()
        or shapely.has_z(geometries).any()
        or shapely.is_empty(geometries).any()
    ):
        return np.asarray(shapely.to_wkb(geometries))
    points = np.zeros(len(geometries), [("order", "u1"), ("kind", "<u4"), ("xy", "<f8", 2)])
    points["order"], points["kind"], points["xy"] = 1, 1, shapely.get_coordinates(geometries)
    return points.view(f"V{points.itemsize}").astype(object)


def _slices(count: int, typed: bool) -> Iterator[slice]:
    size = _TYPED_AT_ONCE if typed else _BOXED_AT_ONCE
    return (slice(start, start + size) for start in range(0, count, size))


def _whole_columns(table: InputTable, typed: bool, progress: Progress) -> list[Array]:
    rows, batches = zip(*table.batches(typed, progress, with_shapes=False), strict=True)
    order = np.argsort(np.concatenate(rows))
    return [concatenated(parts)[order] for parts in zip(*(b.columns for b in batches), strict=True)]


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
            if cut and name.lower() != KEY:  # Text too, since a CSV file's numbers are text.
                note = replace(note, copied=True)
            shown = note if original.isNumeric() else replace(note, copied=False)
            definition.setComment(shown.in_comment(original.comment()))
            notes.append(note)
            if name.lower() in placed or (prefix and name.lower() == KEY):
                definition.setName(unused_name(f"{prefix}{name}{suffix}", reserved))
                definition.setAlias("")
                reserved.append(definition.name())
                renamed[f"'{name}' of {group.title}"] = definition.name()
            placed.add(definition.name().lower())
            definitions.append(definition)
    fields = _as_fields(definitions + [new.definition() for new in new_fields])
    return fields, notes, renamed


def _as_fields(definitions: list[QgsField]) -> QgsFields:
    fields = QgsFields()
    for definition in definitions:
        fields.append(definition)
    return fields
