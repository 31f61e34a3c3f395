"""Closing a GDAL dataset that was written to."""

from collections.abc import Iterator
from contextlib import contextmanager

from osgeo import gdal


@contextmanager
def closed_afterwards(dataset: gdal.Dataset) -> Iterator[gdal.Dataset]:
    """Use this, not the dataset's own `with`. If GDAL 3.10 raises while closing, as on a full
    disk, it frees the dataset a second time and QGIS crashes.
    """
    try:
        yield dataset
    finally:
        with gdal.ExceptionMgr(useExceptions=False):
            gdal.ErrorReset()
            failed = dataset.Close() or gdal.GetLastErrorType() >= gdal.CE_Failure
            problem = gdal.GetLastErrorMsg()
    if failed:
        raise RuntimeError(problem)
