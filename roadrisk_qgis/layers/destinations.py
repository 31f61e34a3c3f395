"""Where an output goes, and how a finished file gets there without harming what is there."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TypeAlias

from osgeo import gdal, ogr
from qgis.core import QgsDataSourceUri, QgsMapLayer, QgsProviderRegistry, QgsVectorFileWriter

from ..models.errors import InputError
from .datasets import closed_afterwards

_CONTAINERS = {".gpkg", ".sqlite"}
_REPLACED_WHOLE = {".xlsx", ".ods", ".gdb", ".kml", ".gml"}
"""These can hold several layers too, but cannot safely take one more."""
_LAYER_FILES = (".shp", ".gpkg", ".geojson", ".fgb", ".csv", ".tif", ".tiff", ".vrt", ".asc")
_STALE_SIDECARS = {
    ".shp": (".qix", ".sbn", ".sbx", ".qpj", ".prj", ".cpg"),
    ".tif": (".tif.aux.xml", ".tif.ovr"),
    ".tiff": (".tiff.aux.xml", ".tiff.ovr"),
}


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
        elif re.match(r"(?!ogr:)[a-zA-Z_]{3,}:|/vsi", destination):
            return None
        else:
            path, _, layer = destination.removeprefix("ogr:").partition("|layername=")
        if not QgsVectorFileWriter.driverForExtension(Path(path).suffix):
            path += ".gpkg"
        return cls(Path(os.path.abspath(path)), layer or Path(path).stem)

    @classmethod
    def of_input(cls, layer: QgsMapLayer) -> "FileDestination | None":
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if not parts.get("path") or not os.path.isfile(parts["path"]):
            return None
        file = cls.of_file(parts["path"])
        if file.is_container and not parts.get("layerName"):
            names = layer_names(file.path) or [file.layer]
            return cls(file.path, names[parts.get("layerId") or 0])
        return cls(file.path, parts.get("layerName") or file.layer)

    @property
    def is_container(self) -> bool:
        return self.path.suffix.lower() in _CONTAINERS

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
        both_exist = os.path.exists(self.path) and os.path.exists(other.path)
        same = self.path.samefile(other.path) if both_exist else self.path == other.path
        return same and (not self.is_container or self.layer.lower() == other.layer.lower())

    def check(self, name: str) -> None:
        """Refuse before the work what would fail, or lose data, after it."""
        if not self.path.parent.is_dir():
            raise InputError(f"{name} cannot be written: there is no folder {self.path.parent}.")
        if self.path.is_dir():
            raise InputError(f"{name} cannot be written: {self.path} is a folder.")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise InputError(f"{name} cannot be written: {self.path} is read-only.")
        escape = re.search("%[0-9a-fA-F]{2}", str(self.path))
        if escape and self.path.suffix.lower() == ".gpkg":
            raise InputError(
                f"{name} cannot be {self.path}: QGIS cannot open a GeoPackage with "
                f"'{escape[0]}' in its path. Choose another folder or name."
            )
        if self.joins_others and layer_names(self.path) is None:
            raise InputError(f"{name} cannot be added to {self.path}: it is damaged or locked.")
        if self.path.suffix.lower() in _REPLACED_WHOLE and len(layer_names(self.path) or []) > 1:
            raise InputError(
                f"{name} would replace {self.path}, which holds several layers or sheets. "
                "Choose a new file or a GeoPackage."
            )

    @property
    def style_is_taken(self) -> bool:
        """Whether the style file that this would get belongs to another layer of the same name.

        roads.tif and roads.shp would share roads.qml.
        """
        style = self.path.with_suffix(".qml")
        if self.is_container or self.path.suffix in (".html", ".json") or not style.is_file():
            return False
        if style_mark(self.path).encode() in style.read_bytes():
            return False
        others = (self.path.with_suffix(suffix) for suffix in _LAYER_FILES)
        return any(other.exists() and other != self.path for other in others)

    def receive(self, folder: Path) -> None:
        """Take over the finished files in `folder`."""
        if self.style_is_taken:
            (folder / self.path.name).with_suffix(".qml").unlink(missing_ok=True)
        written = {file.name for file in folder.iterdir()}
        # The main file first: if another program holds it, nothing has changed yet.
        for name in sorted(written, key=lambda name: name != self.path.name):
            os.replace(folder / name, self.path.with_name(name))
        for suffix in _STALE_SIDECARS.get(self.path.suffix.lower(), ()):
            if (stale := self.path.with_suffix(suffix)).name not in written:
                stale.unlink(missing_ok=True)


@dataclass(frozen=True)
class ServerTable:
    """A table in a database such as PostgreSQL."""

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


def merge(layers: Sequence[tuple[Path, str, Path]]) -> None:
    """Copy each (file, layer) into its container. If one fails, every container stays as it was."""
    containers = {}
    try:
        with gdal.ExceptionMgr(useExceptions=True), ExitStack() as opened:
            for staged, layer, path in layers:
                if path not in containers:
                    container = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
                    containers[path] = opened.enter_context(closed_afterwards(container))
                    container.StartTransaction()
                    opened.callback(_roll_back, container)
                options = gdal.VectorTranslateOptions(["-overwrite", "-gt", "0"], layers=[layer])
                gdal.VectorTranslate(containers[path], str(staged), options=options)
            for path in containers:
                containers[path].CommitTransaction()
    except RuntimeError as error:
        if "is locked" in str(error):
            raise OSError(
                f"{path} is locked. Save or stop the edits to it, in any program."
            ) from error
        raise OSError(f"{path}: {error}") from error


def _roll_back(container: gdal.Dataset) -> None:
    with suppress(RuntimeError):  # There is nothing to roll back after a commit.
        container.RollbackTransaction()


def style_mark(path: Path) -> str:
    """Stored in a style file, to tell later which layer it was written for."""
    return f"roadrisk-style-for{path.suffix.lower()}"


def layer_names(path: Path) -> list[str] | None:
    """A file's vector layers; None if it cannot be opened."""
    try:
        with gdal.ExceptionMgr(useExceptions=True):
            dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_RASTER)
    except RuntimeError:
        return None
    with ogr.ExceptionMgr(useExceptions=True):
        names = [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
    return [name for name in names if name != "layer_styles"]
