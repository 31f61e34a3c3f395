"""The sheets of a workbook as rows of text, read by GDAL."""

import io
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator

from osgeo import gdal, ogr

from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.importing.files import File
from ...roadrisk_qgis.models.importing.tables import HEADER_LINES, Reading, Row, too_large
from ...roadrisk_qgis.models.limits import MAX_IMPORT_CELLS
from ...roadrisk_qgis.models.progress import Progress

_DRIVERS = ["XLSX", "XLS", "ODS"]
_NO_HEADERS = {f"OGR_{driver}_HEADERS": "DISABLE" for driver in _DRIVERS}
_AS_TEXT = {f"OGR_{driver}_FIELD_TYPES": "STRING" for driver in _DRIVERS}


def sheet_readings(file: File, data: bytes) -> list[Reading]:
    if _counts_from_1904(data):
        raise InputError(
            f"{file.name} uses the 1904 date system, whose dates would be read four years early. "
            "Save it as CSV."
        )
    path = f"/vsimem/{uuid.uuid4().hex}{file.suffix}"
    gdal.FileFromMemBuffer(path, data)
    try:
        with gdal.ExceptionMgr(useExceptions=True), gdal.config_options(_NO_HEADERS | _AS_TEXT):
            book = gdal.OpenEx(path, gdal.OF_VECTOR, _DRIVERS)
            sheets = [book.GetLayer(index) for index in range(book.GetLayerCount())]
            return [_reading(file, sheet, len(sheets) > 1) for sheet in sheets]
    except RuntimeError:
        raise InputError(
            f"{file.name} is damaged, has a password, or is not a {file.suffix} file. "
            "Save it again, or as CSV."
        ) from None
    finally:
        gdal.Unlink(path)


def _counts_from_1904(data: bytes) -> bool:
    """GDAL ignores this setting of a workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book, book.open("xl/workbook.xml") as settings:
            return bool(re.search(rb"date1904=.(1|true)", settings.read(2**20)))
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        return False


def _reading(file: File, sheet: ogr.Layer, one_of_several: bool) -> Reading:
    name = f"{file.name}, sheet {sheet.GetName()}" if one_of_several else file.name
    columns = range(sheet.GetLayerDefn().GetFieldCount())
    if len(columns) * sheet.GetFeatureCount() > MAX_IMPORT_CELLS:
        raise too_large(name)
    rows = [
        (line, [feature.GetFieldAsString(column) for column in columns])
        for line, feature in enumerate(sheet, 1)
    ]

    def rows_after(line: int, width: int, progress: Progress) -> Iterator[Row]:
        return (row for row in rows if row[0] > line)

    return Reading(name, rows[:HEADER_LINES], rows_after, len(rows))
