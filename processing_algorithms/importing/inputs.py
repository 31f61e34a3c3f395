"""Reading the parameters and files of importcrashes. Imported only when the tool runs."""

import codecs
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.importing.crashes import Found, read_tables
from ...roadrisk_qgis.models.importing.files import SPREADSHEETS, File, find_files
from ...roadrisk_qgis.models.importing.formats import (
    Format,
    parse_format,
    read_format,
    shipped_formats,
)
from ...roadrisk_qgis.models.importing.tables import Reading
from ...roadrisk_qgis.models.importing.text_files import text_readings
from ...roadrisk_qgis.models.progress import Progress, in_background
from ..framework.job import Job
from .spreadsheets import sheet_readings

_CODED = ("SEVERITY", "SURFACE", "LIGHT")
_FIELDS = {name: name.lower() for name in (*_CODED, "DATE", "YEAR", "MONTH")} | {"TIME": "hour"}
_MAPPING = ("X", "Y", *_FIELDS, *(f"{name}_CODES" for name in _CODED))


def read_input(job: Job, progress: Progress) -> Found:
    if not job.text("INPUT"):
        raise InputError("Choose a crash file or a folder in INPUT.")
    path, encoding = Path(job.text("INPUT")), _encoding(job)
    if job.flag("WHOLE_FOLDER") and path.is_file():
        path = path.parent
    formats = _formats(job)
    if (order := job.choice("DATE_ORDER", [None, True, False])) is not None:
        formats = [replace(format, day_comes_first=order) for format in formats]

    def readings_of(file: File, data: bytes, step: Progress) -> list[Reading]:
        if file.suffix in SPREADSHEETS:
            return in_background(lambda: sheet_readings(file, data), step)
        return in_background(lambda: text_readings(file.name, data, encoding), step)

    files = in_background(lambda: find_files(path), progress.held())
    found = read_tables(files, formats, readings_of, progress)
    for name in ("OUTPUT", "REJECTED"):
        destination = None
        with suppress(InputError, KeyError):  # It is no file, or not wanted.
            destination = job.outputs.path(name)
        if destination and destination.exists() and any(map(destination.samefile, found.paths)):
            raise InputError(
                f"{name} would overwrite {destination.name}, which is among the files to import. "
                "Choose a file outside that folder."
            )
    return found


def _formats(job: Job) -> list[Format]:
    shipped = shipped_formats()
    chosen = job.choice("FORMAT", [None, *shipped])
    mapped = [name for name in _MAPPING if job.text(name).strip()]
    given = {"FORMAT": bool(chosen), "FORMAT_FILE": job.given("FORMAT_FILE")}
    ways = [name for name in given if given[name]] + mapped[:1]
    if len(ways) > 1:
        raise InputError(f"{ways[0]} and {ways[1]} both describe the table. Leave one of them out.")
    if mapped:
        return [_mapped_format(job)]
    if job.given("FORMAT_FILE"):
        return [read_format(Path(job.text("FORMAT_FILE")))]
    return [chosen] if chosen else shipped


def _mapped_format(job: Job) -> Format:
    x, y, crs = job.text("X").strip(), job.text("Y").strip(), job.crs("CRS")
    if not (x and y and crs.isValid()):
        raise InputError(
            "A column mapping needs X, Y and their CRS, such as EPSG:4326 for degrees."
        )
    if x.lower() == y.lower() or (x.lower().startswith("lat") and y.lower().startswith("lon")):
        raise InputError(
            f"X is '{x}' and Y is '{y}'. X must be the longitude or easting, and Y the latitude "
            "or northing."
        )
    fields = {}
    for parameter, name in _FIELDS.items():
        codes = _codes(job, f"{parameter}_CODES") if parameter in _CODED else {}
        if column := job.text(parameter).strip():
            fields[name] = {"column": column, **codes}
        elif codes:
            raise InputError(f"{parameter}_CODES needs the name of its column in {parameter}.")
    document = {
        "name": "the column mapping",
        "positions": [{"x": x, "y": y, "crs": crs.authid() or f"WKT:{crs.toWkt()}"}],
        "recognise": list(dict.fromkeys(field["column"] for field in fields.values())),
        "fields": fields,
        "missing": ["NA", "N/A", "#N/A"],
        "outcomes": [job.text("SEVERITY")] if "severity" in fields else [],
    }
    try:
        return parse_format(document)
    except ValueError as error:
        raise InputError(f"The column mapping cannot be used: {error}.") from None


def _codes(job: Job, parameter: str) -> dict[str, object]:
    """`fatal=K; slight=B,C` as the entries of a format's field."""
    labels: dict[str, list[str]] = {}
    for entry in filter(str.strip, job.text(parameter).split(";")):
        label, equals, codes = entry.partition("=")
        if not equals:
            raise InputError(
                f"{parameter} has '{entry.strip()}'. Write each label, = and its codes, with "
                "semicolons between labels, such as fatal=K; slight=B,C."
            )
        labels.setdefault(label.strip().lower(), []).extend(filter(str.strip, codes.split(",")))
    return {"unknown": labels.pop("unknown", []), "labels": labels} if labels else {}


def _encoding(job: Job) -> str:
    name = job.text("ENCODING").strip()
    try:
        return name and codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise InputError(f"ENCODING '{name}' is unknown. Write one such as cp1250.") from None
