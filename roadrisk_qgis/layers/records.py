"""Where a layer's lineage is kept: in its file, beside it, in its database or on the layer."""

from contextlib import suppress
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsMapLayer

from ..models.lineage import Lineage
from .containers import strictly
from .datasets import closed_afterwards
from .destinations import FileDestination
from .formats import RECORD_ENDING

_PROPERTY = "roadrisk/lineage"
_ITEM = "ROADRISK_LINEAGE"
_LARGEST = 2**22
COMMENT_START = "RoadRisk lineage: "


def store_on_layer(layer: QgsMapLayer, lineage: Lineage) -> None:
    layer.setCustomProperty(_PROPERTY, lineage.to_json())


def store_with_file(path: Path, layer: str, lineage: Lineage) -> None:
    """Not in the style, which users copy from one layer to another."""
    suffix = path.suffix.lower()
    if suffix in (".gpkg", ".tif", ".tiff"):
        try:
            with strictly(), closed_afterwards(gdal.OpenEx(str(path), gdal.OF_UPDATE)) as file:
                holder = file.GetLayerByName(layer) if suffix == ".gpkg" else file
                holder.SetMetadataItem(_ITEM, lineage.to_json())
        except RuntimeError as error:
            raise OSError(f"{path.name}: {error}") from error
    elif not FileDestination(path, layer).is_container:
        Path(f"{path}{RECORD_ENDING}").write_text(lineage.to_json(), encoding="utf-8")


def stored_record(layer: QgsMapLayer) -> str:
    """Empty if the layer has none."""
    if layer.providerType() == "memory":
        return str(layer.customProperty(_PROPERTY) or "")
    if layer.providerType() == "postgres":
        return str(layer.dataComment().partition(COMMENT_START)[2])
    if (file := FileDestination.of_layer(layer)) is None:
        return ""
    if file.path.suffix.lower() == ".gpkg":
        with suppress(RuntimeError), strictly():
            dataset = gdal.OpenEx(str(file.path), gdal.OF_VECTOR)
            table = dataset.GetLayerByName(file.layer)
            return "" if table is None else str(table.GetMetadataItem(_ITEM) or "")
    beside = Path(f"{file.path}{RECORD_ENDING}")
    if beside.is_file() and beside.stat().st_size < _LARGEST:
        return beside.read_text(encoding="utf-8", errors="replace")
    return ""
