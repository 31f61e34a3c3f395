"""Stretches of an input's lines, in its own coordinates and with its Z and M values."""

import math
import struct
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

import numpy as np
from qgis.core import Qgis, QgsWkbTypes

from ...roadrisk_qgis.layers.batches import Array, boxed
from ...roadrisk_qgis.layers.features import Reshape, geometry_from_wkb
from ...roadrisk_qgis.layers.reading import InputLayer, straightened
from ...roadrisk_qgis.models.arrays import Floats, Ints

_HEADER = struct.Struct("=BII")
"""A WKB line's byte order, type and number of vertices."""


def stretches(layer: InputLayer, from_vertex: Floats, to_vertex: Floats) -> Reshape:
    """One single line for each pair of vertex numbers; 2.5 is halfway from vertex 2 to 3."""
    source_type = layer.source.wkbType()
    line_type = Qgis.WkbType.LineString
    if QgsWkbTypes.hasZ(source_type):
        line_type = QgsWkbTypes.addZ(line_type)
    if QgsWkbTypes.hasM(source_type):
        line_type = QgsWkbTypes.addM(line_type)
    wraps = layer.crs.isGeographic()

    plain_start = _HEADER.pack(1, int(line_type), 0)[:5]

    @lru_cache(maxsize=1)  # A road's pieces come one after the other.
    def parts_of(shape: bytes) -> tuple[list[bytes], list[int]]:
        """Its single lines, and the number of the first vertex of each."""
        parts = [shape]
        if not shape.startswith(plain_start):
            geometry = straightened(geometry_from_wkb(shape))  # Its parts do not keep it alive.
            parts = [part.asWkb().data() for part in geometry.constParts()]
        return parts, [0, *accumulate(_HEADER.unpack_from(part)[2] for part in parts)]

    def piece(shape: bytes | None, start: float, stop: float) -> bytes | None:
        parts, firsts = parts_of(shape) if shape else ([], [0])
        if math.isnan(start) or not parts:
            return parts[0] if parts else None
        index = bisect_right(firsts, start) - 1
        if start == firsts[index] and stop == firsts[index + 1] - 1:
            return parts[index]
        return _stretch(parts[index], start - firsts[index], stop - firsts[index], wraps)

    def cut(shapes: Array, rows: Ints) -> Array:
        return boxed(list(map(piece, shapes, from_vertex[rows].tolist(), to_vertex[rows].tolist())))

    return Reshape(line_type, cut)


def _stretch(line: bytes, start: float, stop: float, wraps: bool) -> bytes:
    byte_order, kind, count = _HEADER.unpack_from(line)
    vertices = np.frombuffer(line, dtype=float, offset=_HEADER.size).reshape(count, -1)
    before, after = math.floor(start), math.ceil(stop)
    piece = vertices[before : after + 1].copy()
    if start > before:
        piece[0] = _between(vertices[before], vertices[before + 1], start - before, wraps)
    if stop < after:
        piece[-1] = _between(vertices[after - 1], vertices[after], stop - (after - 1), wraps)
    return _HEADER.pack(byte_order, kind, len(piece)) + piece.tobytes()


def _between(one: Floats, other: Floats, fraction: float, wraps: bool) -> Floats:
    point = one + fraction * (other - one)
    if wraps and abs(other[0] - one[0]) > 180:  # The short way, across the 180th meridian.
        point[0] = math.remainder(one[0] + fraction * math.remainder(other[0] - one[0], 360), 360)
    return point
