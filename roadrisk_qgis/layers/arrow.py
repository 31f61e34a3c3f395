"""Typed batches into a new GeoPackage, through GDAL's Arrow interface."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nanoarrow
import numpy as np
import pandas
from osgeo import gdal, ogr

from .batches import Array, Batch, boxed
from .containers import strictly
from .datasets import closed_afterwards

_BYTES_AT_ONCE = 2**26
_SHORT_TEXT = 64


def write_batches(path: Path, template: str, has_key: bool, batches: Iterable[Batch]) -> None:
    """Fill a copy of the empty GeoPackage `template`. With `has_key`, the first column is its key.

    A copy, because GDAL builds the spatial index in one go only for a layer that it has just made.
    """
    try:
        with strictly():
            created = gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown)
        with closed_afterwards(created) as file:
            with strictly():
                layer = _layer_like(gdal.OpenEx(template, gdal.OF_VECTOR), file)
                file.StartTransaction()
            key, geometry = layer.GetFIDColumn(), layer.GetGeometryColumn()
            names = [key] * has_key + [field.GetName() for field in layer.schema]
            options = [f"FID={key}", *([f"GEOMETRY_NAME={geometry}"] if geometry else [])]

            def write(table: Any) -> None:
                with strictly():
                    layer.WriteArrow(table, createFieldsFromSchema=False, options=options)

            # GDAL writes one batch while the next is made.
            with ThreadPoolExecutor(1) as writer:
                writing = writer.submit(lambda: None)
                for table in _tables(batches, names, geometry):
                    writing.result()
                    writing = writer.submit(write, table)
                writing.result()
            with strictly():
                file.CommitTransaction()
    except RuntimeError as error:
        raise OSError(f"{path.name}: {error}") from error


def _layer_like(template: gdal.Dataset, file: gdal.Dataset) -> ogr.Layer:
    model = template.GetLayer(0)
    options = [
        f"FID={model.GetFIDColumn()}",
        f"GEOMETRY_NAME={model.GetGeometryColumn() or 'geom'}",
    ]
    layer = file.CreateLayer(model.GetName(), model.GetSpatialRef(), model.GetGeomType(), options)
    layer.CreateFields(model.schema)
    return layer


def _tables(batches: Iterable[Batch], names: Sequence[str], geometry: str) -> Iterator[Any]:
    for batch in batches:
        for part in _parts(batch.shapes):
            columns = {n: _column(c[part]) for n, c in zip(names, batch.columns, strict=True)}
            if geometry:
                columns[geometry] = _variable(batch.shapes[part], nanoarrow.binary())
            yield _table(columns)


def _parts(shapes: Array) -> Iterator[slice]:
    """An area that is repeated for each period could make one batch take gigabytes."""
    ends = np.cumsum([len(shape or b"") for shape in shapes.tolist()]) // _BYTES_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(shapes)]
    return map(slice, edges, edges[1:])


def _table(columns: dict[str, Any]) -> Any:
    schema = nanoarrow.struct({name: column.schema for name, column in columns.items()})
    length = len(next(iter(columns.values())))
    return nanoarrow.c_array_from_buffers(schema, length, [None], children=columns.values())


def _column(column: Any) -> Any:
    if isinstance(column, pandas.Categorical):
        return _texts(column.codes, column.categories.tolist())
    known, values = ~np.ma.getmaskarray(column), np.ascontiguousarray(np.ma.getdata(column))
    if values.dtype.kind == "O":
        codes, found = pandas.factorize(values)
        return _texts(np.where(known, codes, -1), found.tolist())
    if values.dtype.kind == "S":
        return _padded(values, known)
    data: Array
    if values.dtype.kind == "M":
        kind, data = nanoarrow.date32(), values.astype("M8[D]").astype(np.int64).astype(np.int32)
        known &= ~np.isnat(values)
    elif values.dtype.kind == "b":
        kind, data = nanoarrow.bool_(), np.packbits(values, bitorder="little")
    elif values.dtype.kind == "f":
        kind, data = nanoarrow.float64(), values.astype(float)
    elif values.dtype.itemsize < 8:
        kind, data = nanoarrow.int32(), values.astype(np.int32)
    else:
        kind, data = nanoarrow.int64(), values
    return _array(kind, known, data)


def _texts(codes: Array, texts: list[str | bytes]) -> Any:
    """Each different text is encoded once. A code of -1 is NULL."""
    chosen: Sequence[str | bytes | None] = texts
    if len(texts) > len(codes):
        used, codes = np.unique(codes, return_inverse=True)
        chosen = [texts[code] if code >= 0 else None for code in used.tolist()]
    encoded = [text.encode(errors="replace") if isinstance(text, str) else text for text in chosen]
    if max(map(len, filter(None, encoded)), default=0) > _SHORT_TEXT:
        return _variable(boxed([*encoded, None])[codes], nanoarrow.string())
    known = np.array([*(text is not None for text in encoded), False])
    return _padded(np.array([*(text or b"" for text in encoded), b""], "S")[codes], known[codes])


def _padded(texts: Array, known: Array) -> Any:
    lengths = np.char.str_len(texts)
    letters = texts.view(np.uint8).reshape(len(texts), -1)
    data = letters[np.arange(letters.shape[1]) < lengths[:, None]]
    try:
        data.tobytes().decode()
    except UnicodeDecodeError:  # A shapefile in another encoding than it is read with.
        return _padded(np.char.encode(np.char.decode(texts, "utf-8", "replace"), "utf-8"), known)
    return _array(nanoarrow.string(), known, _offsets(lengths), data)


def _variable(values: Array, kind: Any) -> Any:
    blobs = [value or b"" for value in values.tolist()]
    lengths = np.fromiter(map(len, blobs), np.int64, len(blobs))
    return _array(kind, pandas.notna(values), _offsets(lengths), b"".join(blobs))


def _offsets(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def _array(kind: Any, known: Array, *buffers: Any) -> Any:
    validity = None if known.all() else np.packbits(known, bitorder="little")
    return nanoarrow.c_array_from_buffers(kind, len(known), [validity, *buffers])
