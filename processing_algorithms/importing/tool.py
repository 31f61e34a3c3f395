"""The importcrashes tool."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterCrs, QgsProcessingParameterFile

from ...roadrisk_qgis.models.importing.formats import shipped_names
from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class ImportCrashes(Tool):
    tool_id = "importcrashes"
    title = "Import crash files"
    group_id = "prepare"
    keywords = (
        "import, load, crashes, accidents, collisions, csv, excel, zip, unfallatlas, stats19, "
        "prf, datatran, fars"
    )
    explanation = (
        "Turns an agency's crash files into points, with severity, time and conditions in words.",
        "Unfallatlas, STATS19, PRF and FARS files are recognised as they were downloaded: plain, "
        "zipped, or a folder of several years. For any other table or spreadsheet, name its "
        "columns and its CRS under the advanced parameters.",
        "The source's columns are kept. A code for unknown becomes NULL. Every row is either "
        "imported, or rejected with its file, line and reason.",
    )
    example = (
        "choose datatran2024.zip and run. Severity factors (SHAP) then needs only the field "
        "severity, because the import marks the factors that are safe."
    )
    fields = {"OUTPUT": (*f.EVERY_IMPORT.values(), f.CONDITION), "REJECTED": f.REJECTED_ROW}

    def define(self) -> Iterator[Definition]:
        yield p.helped(
            _FileOrFolder("INPUT", "Crash file or folder"),
            "CSV, a spreadsheet, or a .zip or .gz of them. Or type the path of a folder. "
            "Up to 500 MB unpacked for each table, and 3 million rows in all.",
        )
        yield p.flag(
            "WHOLE_FOLDER",
            "Import all crash files in its folder",
            "For several years: choose one of the files and tick this. Subfolders are read too.",
        )
        yield p.choice(
            "FORMAT",
            "Format",
            "Choose one only to pick its files from a folder that holds several formats.",
            ["Recognise from the header", *shipped_names()],
        )
        yield from p.advanced(*_mapping())
        yield p.features_output(
            "OUTPUT",
            "Crashes",
            "A point for each crash, with the source's columns first.",
            p.POINTS,
        )
        yield p.features_output(
            "REJECTED",
            "Rejected rows",
            "The rows that were not imported.",
            p.ANY_TABLE,
            optional=True,
        )
        yield p.number_output("IMPORTED_COUNT", "Imported crashes")
        yield p.number_output("REJECTED_COUNT", "Rejected rows")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.importing.crashes import import_crashes
        from .inputs import read_input
        from .layers import crash_layer, geodesy_of, rejected_layer

        found = read_input(job, job.step("Reading the files", 0, 0.25))
        format = found.tables[0].format
        geodesy = geodesy_of(format, job.transform_context())
        crashes = import_crashes(
            found.tables, geodesy, job.step("Placing and labelling", 0.25, 0.4)
        )
        files = sorted({path.name for path in found.paths})
        job.outputs.sources += files
        writing = job.step("Writing", 0.4, 1)
        job.outputs.features(
            "OUTPUT", *crash_layer(crashes, crashes.account(files)), writing.part(0, 0.95)
        )
        job.outputs.features("REJECTED", *rejected_layer(crashes), writing.part(0.95, 1))

        job.note(f"Read as {format.name}.")
        for note in crashes.notes:
            job.note(note)
        for warning in [f"Not imported: {why}" for why in found.skipped] + crashes.warnings:
            job.warn(warning)
        for reason, count in crashes.rejected_by_reason.items():
            job.warn(f"Rejected, {reason}: {count:,}.")
        return {"IMPORTED_COUNT": len(crashes.points), "REJECTED_COUNT": len(crashes.rejected)}


def _mapping() -> Iterator[p.Parameter]:
    other = "Other table:"
    yield p.text("X", f"{other} x column", "The name of the column of longitudes or eastings.")
    yield p.text("Y", f"{other} y column", "The name of the column of latitudes or northings.")
    crs = QgsProcessingParameterCrs("CRS", f"{other} CRS of x and y", optional=True)
    yield p.helped(crs, "EPSG:4326 for longitude and latitude.")
    for name, what, example in (
        ("SEVERITY", "severity", "fatal=K; serious=A; slight=B,C; none=O; unknown=U"),
        ("SURFACE", "road surface", "dry=1; wet=2; wintry=3,4; unknown=9"),
        ("LIGHT", "light", "day=1; twilight=2,3; dark=4; unknown=9"),
    ):
        yield p.text(name, f"{other} {what} column", f"The name of the column with the {what}.")
        yield p.text(
            f"{name}_CODES",
            f"{other} {what} codes",
            f"Such as {example}. Not needed if the column holds these words.",
        )
    yield p.text("DATE", f"{other} date column", "It also gives the year, month and weekday.")
    yield p.text("TIME", f"{other} time column", "17:30, 1730 or 17. It may be the date column.")
    yield p.text("YEAR", f"{other} year column", "For a table without dates.")
    yield p.text("MONTH", f"{other} month column", "For a table without dates. Numbers or names.")
    yield p.choice(
        "DATE_ORDER",
        "Order of unclear dates",
        "Needed only if every date, like 01/06/2023, can be read both ways.",
        ["From the file", "Day first", "Month first"],
    )
    yield p.text(
        "ENCODING",
        "Text encoding",
        "Such as cp1250. Not needed for UTF-8, UTF-16, Latin-1 and Windows-1252.",
    )
    help = "Your own description of a format, in JSON. The manual specifies it."
    yield p.helped(QgsProcessingParameterFile("FORMAT_FILE", "Format file", optional=True), help)


class _FileOrFolder(QgsProcessingParameterFile):
    """QGIS's own parameter takes only one of the two."""

    def checkValueIsAcceptable(self, value: object, context: object = None) -> bool:
        is_folder = isinstance(value, str) and os.path.isdir(value)
        return is_folder or bool(super().checkValueIsAcceptable(value, context))

    def clone(self) -> "_FileOrFolder":
        return _FileOrFolder(self)
