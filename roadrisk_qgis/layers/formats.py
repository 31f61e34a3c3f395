"""The vector formats that an output can have, and what each does to fields and to other files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

RECORD_ENDING = ".roadrisk.json"
"""Of the file that holds the lineage, beside a format that has no place for it."""


@dataclass(frozen=True)
class VectorFormat:
    driver: str
    key: str = ""
    """The column that the driver adds to number the features. It would take over such a field."""
    geometry: str = ""
    """Likewise for the column of geometries."""
    reserved: tuple[str, ...] = ()
    """Field names, in lower case, that the format always takes for its own purposes."""
    options: Mapping[str, str] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    """The endings of the files that belong to such a layer, and go when it is replaced."""
    takes_more_layers: bool = False
    may_hold_layers: bool = False
    """Several layers, but it cannot safely take one more."""
    has_null: bool = True
    fixed_width: bool = False
    """Whether it cuts a number to its field's width, and text to 254 bytes."""
    has_time: bool = True
    largest_whole: int = 2**63


_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")
_KML_ELEMENTS = "id name description timestamp begin end altitudemode tessellate extrude visibility"
_KML = VectorFormat(
    "LIBKML",
    reserved=(*_KML_ELEMENTS.split(), "draworder", "icon", "snippet"),
    may_hold_layers=True,
)
_SQLITE = VectorFormat(
    "SQLite", "ogc_fid", "GEOMETRY", options={"LAUNDER": "NO"}, takes_more_layers=True
)
_GEOJSON, _GEOJSON_LINES = VectorFormat("GeoJSON"), VectorFormat("GeoJSONSeq")
_ARROW = VectorFormat("Arrow", geometry="geometry")

FORMATS = {
    ".gpkg": VectorFormat("GPKG", "fid", "geom", takes_more_layers=True),
    ".shp": VectorFormat(
        "ESRI Shapefile", parts=_SHAPEFILE, fixed_width=True, largest_whole=10**18 - 1
    ),
    ".dbf": VectorFormat("DBF file", parts=_SHAPEFILE, fixed_width=True, largest_whole=10**18 - 1),
    ".csv": VectorFormat("CSV", parts=(".csv", ".csvt")),
    ".xlsx": VectorFormat("XLSX", may_hold_layers=True),
    ".ods": VectorFormat("ODS", may_hold_layers=True),
    ".geojson": _GEOJSON,
    ".json": _GEOJSON,
    ".geojsonl": _GEOJSON_LINES,
    ".geojsons": _GEOJSON_LINES,
    # Its spatial index would sort the features, and refuse those without a geometry.
    ".fgb": VectorFormat("FlatGeobuf", options={"SPATIAL_INDEX": "NO"}),
    ".gdb": VectorFormat(
        "OpenFileGDB",
        "OBJECTID",
        "SHAPE",
        may_hold_layers=True,
        has_time=False,
        largest_whole=2**53,
    ),
    ".sqlite": _SQLITE,
    ".db": _SQLITE,
    ".gml": VectorFormat(
        "GML",
        reserved=("gml_id", "geometryproperty", "boundedby"),
        parts=(".gml", ".xsd", ".gfs"),
        may_hold_layers=True,
    ),
    ".kml": _KML,
    ".kmz": _KML,
    ".tab": VectorFormat(
        "MapInfo File",
        parts=(".tab", ".dat", ".map", ".id", ".ind"),
        has_null=False,
        fixed_width=True,
    ),
    ".mif": VectorFormat("MapInfo MIF", parts=(".mif", ".mid"), has_null=False, fixed_width=True),
    ".parquet": VectorFormat("Parquet", geometry="geometry", reserved=("geometry_bbox",)),
    ".arrow": _ARROW,
    ".arrows": _ARROW,
    ".feather": _ARROW,
    ".ipc": _ARROW,
}
"""The others that QGIS writes, such as DXF and GPX, have no place for a result's fields."""


def format_of(path: Path) -> VectorFormat | None:
    return FORMATS.get(path.suffix.lower())


def files_of(path: Path) -> list[Path]:
    """The file, and those that would spoil a new one of that name if they stayed."""
    found = format_of(path)
    endings = [e for part in (found.parts if found else ()) for e in (part, part.upper())]
    added = (".aux.xml", ".ovr", "-journal", "-wal", "-shm", RECORD_ENDING)
    files = [path, *map(path.with_suffix, endings), *(Path(f"{path}{ending}") for ending in added)]
    return list(dict.fromkeys(files))
