"""The fields that importcrashes adds. A format says which of them are safe severity factors."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.importing.formats import STANDARD
from ...roadrisk_qgis.models.lineage import Role

_MEANINGS = {
    "severity": "fatal, serious, slight or none: the worst injury, as the agency defines it",
    "year": "Four digits",
    "month": "1 to 12",
    "weekday": "monday to sunday",
    "hour": "0 to 23",
    "date": "The day of the crash",
    "surface": "dry, wet or wintry",
    "light": "day, twilight or dark",
}
EVERY_IMPORT = {
    name: Field(
        name, alias, _MEANINGS[name], Role.CRASH_OUTCOME if name == "severity" else Role.OTHER
    )
    for name, alias in STANDARD.items()
}
CONDITION = Field(
    "{condition}",
    "{title}",
    "Each of the format's other conditions, such as collision, weather, junction or bicycle",
    Role.OTHER,
)

REJECTED_ROW = (
    Field("file", "File", "The file, or the sheet, that holds the row", Role.OTHER),
    Field("line", "Line", "The row's line in it, from 1", Role.OTHER),
    Field("reason", "Reason", "Why the row was not imported", Role.OTHER),
    Field("content", "The row's cells", "Its cells, with a bar before each", Role.OTHER),
)
