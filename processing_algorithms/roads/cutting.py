"""Stretches of an input's lines, in its own coordinates and with its Z and M values."""

import math
import struct
from bisect import bisect_right
from itertools import accumulate

import numpy as np
from qgis.core import Qgis, QgsGeometry, QgsWkbTypes

from ...roadrisk_qgis.layers.features import Reshape, geometry_from_wkb
from ...roadrisk_qgis.layers.reading import InputLayer, straightened
from ...roadrisk_qgis.models.arrays import Floats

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

    def cut(geometry: QgsGeometry, rows: range) -> list[QgsGeometry]:
        geometry = straightened(geometry)  # Kept in a name: its parts do not keep it alive.
        parts = [part.asWkb().data() for part in geometry.constParts()]
        if len(rows) == 1 and (len(parts) == 1 or math.isnan(from_vertex[rows.start])):
            return [geometry_from_wkb(parts[0] if parts else None)]
        firsts = [0, *accumulate(_HEADER.unpack_from(part)[2] for part in parts)]
        pieces = []
        for row in rows:
            index = bisect_right(firsts, from_vertex[row]) - 1
            start, stop = from_vertex[row] - firsts[index], to_vertex[row] - firsts[index]
            pieces.append(geometry_from_wkb(_stretch(parts[index], start, stop, wraps)))
        return pieces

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
