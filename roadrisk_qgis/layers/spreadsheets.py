"""The sheets of a workbook as rows of text, read by GDAL."""

import uuid
from collections.abc import Iterator

from osgeo import gdal

from ..models.errors import InputError
from ..models.importing.files import File
from ..models.importing.tables import HEADER_LINES, MAX_CELLS, Reading, Row, too_large

_DRIVERS = ["XLSX", "XLS", "ODS", "ESRI Shapefile"]
_NO_HEADERS = {f"OGR_{driver}_HEADERS": "DISABLE" for driver in _DRIVERS[:3]}
_AS_TEXT = {f"OGR_{driver}_FIELD_TYPES": "STRING" for driver in _DRIVERS[:3]}


def sheet_readings(file: File, data: bytes) -> list[Reading]:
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


def _reading(file: File, sheet: gdal.Dataset, one_of_several: bool) -> Reading:
    name = f"{file.name}, sheet {sheet.GetName()}" if one_of_several else file.name
    columns = range(sheet.GetLayerDefn().GetFieldCount())
    if len(columns) * sheet.GetFeatureCount() > MAX_CELLS:
        raise too_large(name)
    rows: list[Row] = []
    if file.suffix == ".dbf":
        rows.append((1, [field.GetName() for field in sheet.schema]))
    for line, feature in enumerate(sheet, len(rows) + 1):
        rows.append((line, [feature.GetFieldAsString(column) for column in columns]))

    def rows_after(line: int, width: int) -> Iterator[Row]:
        return (row for row in rows if row[0] > line)

    return Reading(name, rows[:HEADER_LINES], rows_after, len(rows))
