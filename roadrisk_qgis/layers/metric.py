"""One flat frame in metres for a run's layers, whatever their coordinate systems.

QGIS does the transforming. pyproj crashes the desktop when Qt reuses a task's thread.
"""

import struct
from dataclasses import dataclass

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsUnitTypes,
)

from ..models.arrays import Floats, Geometries
from ..models.errors import InputError
from ..models.progress import SILENT, Progress

_OWN_SCALE_ERROR, _UTM_SCALE_ERROR = 0.01, 0.002
_EQUATOR_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438
_GLOBE = "EPSG:4326"
_CHUNK = 20_000
_FARTHEST = 1e9
"""In metres. No place on Earth has such a coordinate; some files use one for no data."""


@dataclass(frozen=True)
class MetricFrame:
    crs: QgsCoordinateReferenceSystem
    """A projection that is true to scale around the data. Rasters are written in it."""
    home: QgsCoordinateReferenceSystem
    """The main layer's CRS. Other layers pass through it, by the project's datum shifts."""
    operations: QgsCoordinateTransformContext

    @classmethod
    def around(
        cls,
        xy: Floats,
        crs: QgsCoordinateReferenceSystem,
        operations: QgsCoordinateTransformContext,
    ) -> "MetricFrame":
        """The layer's own CRS if it is true to scale; else its UTM zone; else one made for it."""
        own, globe = cls(crs, crs, operations), QgsCoordinateReferenceSystem(_GLOBE)
        if not QgsCoordinateTransform(crs, globe, operations).isValid():  # A local grid.
            return own
        degrees = own._between(xy, crs, globe)
        degrees = degrees[np.isfinite(degrees).all(axis=1)]
        if not len(degrees) or (not crs.isGeographic() and own._error(degrees) <= _OWN_SCALE_ERROR):
            return own
        turn = np.radians(degrees[:, 0])
        east = np.degrees(np.arctan2(np.median(np.sin(turn)), np.median(np.cos(turn))))
        north = np.median(degrees[:, 1])
        zone = (32601 if north >= 0 else 32701) + int((east + 180) // 6) % 60
        utm = cls(QgsCoordinateReferenceSystem(f"EPSG:{zone}"), crs, operations)
        if utm._error(degrees) <= _UTM_SCALE_ERROR:
            return utm
        centred = f"+proj=laea +lat_0={north:.1f} +lon_0={east:.1f} +datum=WGS84 +units=m"
        return cls(QgsCoordinateReferenceSystem.fromProj(centred), crs, operations)

    @property
    def metres_per_unit(self) -> float:
        return QgsUnitTypes.fromUnitToUnitFactor(self.crs.mapUnits(), Qgis.DistanceUnit.Meters)

    def to_metres(self, xy: Floats, crs: QgsCoordinateReferenceSystem) -> Floats:
        """NaN where a point cannot be projected."""
        xy = self._between(self._between(xy, crs, self.home), self.home, self.crs)
        return xy * self.metres_per_unit

    def from_metres(self, xy: Floats, crs: QgsCoordinateReferenceSystem) -> Floats:
        xy = self._between(xy / self.metres_per_unit, self.crs, self.home)
        return self._between(xy, self.home, crs)

    def project(
        self, geometries: Geometries, crs: QgsCoordinateReferenceSystem, progress: Progress = SILENT
    ) -> Geometries:
        """Geometries in metres; None for those with a coordinate that is not a place."""
        unchanged = crs == self.crs and self.metres_per_unit == 1

        def project_part(part: slice) -> Geometries:
            projected = geometries[part].copy()
            xy, owner = shapely.get_coordinates(projected, return_index=True)
            xy = xy if unchanged else self.to_metres(xy, crs)
            lost = np.isin(owner, owner[~(np.abs(xy) < _FARTHEST).all(axis=1)])
            projected[owner[lost]] = None
            return projected if unchanged else shapely.set_coordinates(projected, xy[~lost])

        parts = []
        for start in range(0, len(geometries), _CHUNK):
            progress(start / len(geometries))
            parts.append(project_part(slice(start, start + _CHUNK)))
        return np.concatenate(parts)

    def _between(
        self, xy: Floats, source: QgsCoordinateReferenceSystem, target: QgsCoordinateReferenceSystem
    ) -> Floats:
        if source == target or not len(xy):
            return xy
        transform = QgsCoordinateTransform(source, target, self.operations)
        if not transform.isValid():
            raise InputError(
                f"There is no transformation from {describe_crs(source)} to "
                f"{describe_crs(target)}. Give the layers the same CRS."
            )
        known = np.isfinite(xy).all(axis=1)
        moved = np.full(xy.shape, np.nan)
        moved[known] = _transformed(xy[known], transform)
        return np.where(np.isfinite(moved), moved, np.nan)

    def _error(self, degrees: Floats) -> float:
        """How far this frame's distances are from true, at all but the most outlying places."""
        globe, latitude = QgsCoordinateReferenceSystem(_GLOBE), np.radians(degrees[:, 1])
        flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
        eastward = _EQUATOR_RADIUS * np.cos(latitude) / flattening**0.5
        northward = _EQUATOR_RADIUS * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
        here, errors = self._between(degrees, globe, self.crs), []
        for step, radius in zip(np.eye(2) * 1e-4, (eastward, northward), strict=True):
            on_map = np.hypot(*(self._between(degrees + step, globe, self.crs) - here).T)
            errors.append(np.abs(on_map * self.metres_per_unit / (radius * np.radians(1e-4)) - 1))
        return float(np.quantile(np.nan_to_num(np.max(errors, axis=0), nan=1.0), 0.98))


def describe_crs(crs: QgsCoordinateReferenceSystem) -> str:
    return str(crs.authid() or crs.description() or "an unnamed CRS")


def _transformed(xy: Floats, transform: QgsCoordinateTransform) -> Floats:
    """All points in one call, as the vertices of a line. A failure is halved down to its points."""
    header = struct.pack("<BII", 1, 2, len(xy))
    line = QgsGeometry()
    line.fromWkb(header + xy.astype("<f8").tobytes())
    try:
        line.transform(transform)
    except QgsCsException:
        if len(xy) == 1:
            return np.full((1, 2), np.nan)
        return np.vstack([_transformed(half, transform) for half in np.array_split(xy, 2)])
    return np.frombuffer(line.asWkb().data(), offset=len(header)).reshape(-1, 2)
