"""A raster layer's values at points."""

import numpy as np
from qgis.core import Qgis, QgsRasterLayer, QgsRectangle

from ..models.arrays import Floats, Ints
from ..models.errors import InputError
from ..models.parsing import LARGEST
from ..models.progress import SILENT, Progress
from .metric import MetricFrame

_WINDOW = 1024


class RasterSampler:
    """The first band's pixel under each point; NaN for nodata. Reads only the windows it needs."""

    def __init__(
        self, layer: QgsRasterLayer, frame: MetricFrame, progress: Progress = SILENT
    ) -> None:
        self.name: str = layer.name()
        if not layer.crs().isValid():
            raise InputError(f"The raster '{self.name}' has no CRS. Set the CRS that it is in.")
        if not layer.width() or not layer.height():
            raise InputError(f"The raster '{self.name}' is a picture service, and holds no values.")
        # A clone, because the desktop may be drawing with the layer's own provider.
        self._provider = layer.dataProvider().clone()
        self._crs, self._frame, self._progress = layer.crs(), frame, progress
        extent = layer.extent()
        self._corner = np.array([extent.xMinimum(), extent.yMaximum()])
        self._shape = np.array([layer.width(), layer.height()])
        self._pixel = np.array([extent.width(), -extent.height()]) / self._shape

    def __call__(self, points: Floats) -> Floats:
        pixels = np.floor((self._frame.from_metres(points, self._crs) - self._corner) / self._pixel)
        inside = np.flatnonzero(((pixels >= 0) & (pixels < self._shape)).all(axis=1))
        cells = pixels[inside].astype(np.int64)
        window = (cells // _WINDOW) @ [1, self._shape[0]]
        order = np.argsort(window, kind="stable")
        values = np.full(len(points), np.nan)
        for group in np.split(order, np.flatnonzero(np.diff(window[order])) + 1):
            self._progress.check_cancel()
            if len(group):
                values[inside[group]] = self._read(cells[group])
        return values

    def _read(self, cells: Ints) -> Floats:
        first, beyond = cells.min(axis=0), cells.max(axis=0) + 1
        corners = self._corner + np.array([first, beyond]) * self._pixel
        width, height = (beyond - first).tolist()
        block = self._provider.block(1, QgsRectangle(*corners.ravel().tolist()), width, height)
        if not block.isValid() or not block.convert(Qgis.DataType.Float64):
            raise InputError(f"The raster '{self.name}' could not be read.")
        index = (cells - first) @ [1, width]
        values = np.frombuffer(block.data().data(), dtype=float)[index]
        if block.hasNoDataValue():
            values[np.isclose(values, block.noDataValue(), rtol=1e-7, atol=0)] = np.nan
        elif block.hasNoData():
            values[[block.isNoData(i) for i in index.tolist()]] = np.nan
        return np.where(np.abs(values) < LARGEST, values, np.nan)
