"""Where an output goes: a file, a layer in one or a table on a server, and what it would harm."""

import os
import re
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TypeAlias

from qgis.core import QgsDataSourceUri, QgsMapLayer, QgsProviderRegistry, QgsVectorFileWriter

from ..models.errors import InputError
from .containers import damage_of, layer_names
from .formats import files_of, format_of

_LAYER_FILES = (".shp", ".geojson", ".fgb", ".tab", ".mif", ".tif", ".tiff", ".vrt", ".asc", ".csv")


@dataclass(frozen=True)
class FileDestination:
    path: Path
    layer: str

    @classmethod
    def of_file(cls, path: str) -> "FileDestination":
        return cls(Path(os.path.abspath(path)), Path(path).stem)

    @classmethod
    def of_vector(cls, destination: str) -> "FileDestination | None":
        """None for a memory layer or a database."""
        if re.match(r"(ogr|spatialite):(//)?dbname=", destination):
            uri = QgsDataSourceUri(destination[destination.index("dbname=") :])
            path, layer = uri.database(), uri.table()
        elif re.match(r"(?!ogr:)[a-zA-Z_]{3,}:", destination):
            return None
        else:
            path, _, layer = re.sub("^ogr:(//)?", "", destination).partition("|layername=")
        if path.startswith(("PG:", "/vsi")):
            raise InputError(
                "An output cannot go to one of GDAL's connections. Choose a file, or a table as "
                """in postgres://dbname='gis' table="public"."result" (geom)."""
            )
        if not format_of(Path(path)) and not QgsVectorFileWriter.driverForExtension(
            Path(path).suffix
        ):
            path += ".gpkg"
        return cls(Path(os.path.abspath(path)), layer or Path(path).stem)

    @classmethod
    def of_layer(cls, layer: QgsMapLayer) -> "FileDestination | None":
        """The file that a layer shows, and its table there."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if not parts.get("path") or not os.path.exists(parts["path"]):
            return None
        file, name = cls.of_file(parts["path"]), parts.get("layerName")
        if not name and (file.is_container or file.path.is_dir()):
            names = layer_names(file.path) or [file.layer]
            name = names[min(parts.get("layerId") or 0, len(names) - 1)]
        if file.path.is_dir() and not format_of(file.path):  # A folder of shapefiles.
            return cls(file.path / f"{name}.shp", name)
        return cls(file.path, name or file.layer)

    @property
    def is_container(self) -> bool:
        found = format_of(self.path)
        return bool(found and found.takes_more_layers)

    @property
    def joins_others(self) -> bool:
        return self.is_container and self.path.is_file() and self.path.stat().st_size > 0

    @property
    def uri(self) -> str:
        """What opens this very layer, also among others."""
        named = self.joins_others and layer_names(self.path) != [self.layer]
        return f"{self.path}|layername={self.layer}" if named else str(self.path)

    def collides_with(self, other: object) -> bool:
        if not isinstance(other, FileDestination):
            return False
        if self.is_container:
            return _same_file(self.path, other.path) and self.layer.lower() == other.layer.lower()
        theirs = [*files_of(other.path), *other.path.parents]
        return any(_same_file(self.path, one) for one in theirs) or any(
            _same_file(one, other.path) for one in files_of(self.path)
        )

    def check(self, name: str) -> None:
        """Refuse before the work what would fail, or lose data, after it."""
        path, found = self.path, format_of(self.path)
        if not path.parent.is_dir():
            raise InputError(f"{name} cannot be written: there is no folder {path.parent}.")
        if path.is_dir() and not (path.suffix.lower() == ".gdb" and (path / "gdb").is_file()):
            raise InputError(f"{name} cannot be written: {path} is a folder.")
        escape = re.search("%[0-9a-fA-F]{2}", str(path))
        if escape and path.suffix.lower() == ".gpkg":
            raise InputError(
                f"{name} cannot be {path}: QGIS cannot open a GeoPackage with "
                f"'{escape[0]}' in its path. Choose another folder or name."
            )
        for file in filter(Path.exists, files_of(path)):
            if not os.access(file, os.W_OK):
                raise InputError(f"{name} cannot be written: {file} is read-only.")
            if file.suffix.lower() == ".shp" and path.suffix.lower() == ".dbf":
                raise InputError(f"{name} would replace the table of {file}. Choose another name.")
            if not self.joins_others:
                _require_not_held(name, file)
        if self.joins_others and (damage := damage_of(path)):
            raise InputError(f"{name} cannot be added to {path}: it is damaged. {damage}")
        if found and found.may_hold_layers and len(layer_names(path) or []) > 1:
            raise InputError(
                f"{name} would replace {path}, which holds several layers or sheets. "
                "Choose a new file or a GeoPackage."
            )

    @property
    def style_is_taken(self) -> bool:
        """Whether the style file that this would get belongs to another layer of the same name.

        roads.tif and roads.shp would share roads.qml.
        """
        style = self.path.with_suffix(".qml")
        if not style.is_file() or style_mark(self.path).encode() in style.read_bytes():
            return False
        others = (self.path.with_suffix(suffix) for suffix in (".gpkg", *_LAYER_FILES))
        return any(other.exists() and other != self.path for other in others)


@dataclass(frozen=True)
class ServerTable:
    """A table in a database such as PostgreSQL. A part that is not known is empty."""

    database: str
    schema: str
    table: str

    @classmethod
    def of(cls, source: str) -> "ServerTable | None":
        uri = QgsDataSourceUri(re.sub(r"^\w+:(//)?", "", source))
        return cls(uri.database(), uri.schema(), uri.table()) if uri.table() else None

    def collides_with(self, other: object) -> bool:
        """Whether it may be the same table: a server has many names, and a part may be left out."""
        return isinstance(other, ServerTable) and all(
            not mine or not theirs or mine.lower() == theirs.lower()
            for mine, theirs in zip(astuple(self), astuple(other), strict=True)
        )


Destination: TypeAlias = FileDestination | ServerTable


def style_mark(path: Path) -> str:
    """Stored in a style file, to tell later which layer it was written for."""
    return f"roadrisk-style-for{path.suffix.lower()}"


def _same_file(one: Path, other: Path) -> bool:
    both_exist = os.path.exists(one) and os.path.exists(other)
    return one.samefile(other) if both_exist else os.path.realpath(one) == os.path.realpath(other)


def _require_not_held(name: str, file: Path) -> None:
    """Windows refuses to rename a file that is open, even to its own name."""
    try:
        os.rename(file, file)
    except PermissionError:
        raise InputError(
            f"{name} cannot replace {file}, because it is open in QGIS or another program. Remove "
            "its layer from the project or close the program, or choose another name."
        ) from None
