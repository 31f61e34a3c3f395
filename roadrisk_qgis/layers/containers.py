"""GeoPackages and SQLite files, which take a new layer beside their others in one transaction."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from osgeo import gdal, ogr

from .datasets import closed_afterwards

PATIENCE_SECONDS = 60.0
_STYLES = "layer_styles"


def layer_names(path: Path | str) -> list[str] | None:
    """A file's vector layers; None if it cannot be opened."""
    try:
        with strictly():
            dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
            names = [dataset.GetLayer(i).GetName() for i in range(dataset.GetLayerCount())]
    except RuntimeError:
        return None
    return [name for name in names if name != _STYLES]


def tables_in(path: Path) -> dict[str, str]:
    """By name: the SQL of each view, and nothing for a table."""
    query = "SELECT name, CASE type WHEN 'view' THEN sql ELSE '' END FROM sqlite_master"
    try:
        with strictly():
            dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
            with dataset.ExecuteSQL(query) as rows:
                return {row.GetField(0): row.GetField(1) for row in rows}
    except RuntimeError:
        return {}


def damage_of(path: Path) -> str:
    """Why the file cannot take a layer, if it cannot. A lock may be gone when the work is done."""
    replay_journal(path)
    try:
        with strictly():
            gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_RASTER)
    except RuntimeError as error:
        return "" if _is_lock(error) else str(error)
    return ""


def replay_journal(path: Path) -> None:
    """Take back what a killed program half wrote. SQLite does so only if opened for writing."""
    if os.path.isfile(f"{path}-journal"):
        with suppress(RuntimeError), strictly():
            _open(path).Close()


@contextmanager
def transaction(path: Path, waiting: Callable[[], None]) -> Iterator[gdal.Dataset]:
    """The file to ourselves. What the block writes is kept only if it ends without an error."""
    try:
        with closed_afterwards(_locked(path, waiting)) as container:
            try:
                yield container
                with strictly():
                    container.CommitTransaction()
            except BaseException:
                with suppress(RuntimeError), strictly():
                    container.RollbackTransaction()
                raise
    except RuntimeError as error:
        raise OSError(f"{path}: {error}") from error


def copy_layer(staged: Path, name: str, container: gdal.Dataset) -> None:
    """Replace or add the layer, with its style."""
    with strictly():
        source = gdal.OpenEx(str(staged), gdal.OF_VECTOR)
        written = source.GetLayerByName(name)
        columns = {"FID": written.GetFIDColumn(), "GEOMETRY_NAME": written.GetGeometryColumn()}
        options = [text for key, c in columns.items() if c for text in ("-lco", f"{key}={c}")]
        if container.GetDriver().GetDescription() == "SQLite":
            options += ["-lco", "LAUNDER=NO"]
        _translate(source, name, container, "-overwrite", "-preserve_fid", *options)
        if container.GetLayerByName(_STYLES):
            mine = "lower(f_table_name) = lower('{}')".format(name.replace("'", "''"))
            # The name is quoted as SQL text, and GDAL has no bound parameters.
            for change in (
                f"DELETE FROM {_STYLES} WHERE {mine} AND description = 'RoadRisk'",  # nosec B608
                f"UPDATE {_STYLES} SET useAsDefault = 0 WHERE {mine}",  # nosec B608
            ):
                container.ExecuteSQL(change)
        if source.GetLayerByName(_STYLES):
            _translate(source, _STYLES, container, "-append", "-unsetFid")


def end_write_ahead_log(path: Path) -> None:
    """Saving a style leaves a database in this mode, in which even reading it writes beside it."""
    with suppress(RuntimeError), strictly(), closed_afterwards(_open(path)) as database:
        database.ReleaseResultSet(database.ExecuteSQL("PRAGMA journal_mode = DELETE"))


def _translate(source: gdal.Dataset, layer: str, container: gdal.Dataset, *options: str) -> None:
    chosen = gdal.VectorTranslateOptions([*options, "-gt", "0"], layers=[layer])
    with gdal.config_option("OGR2OGR_USE_ARROW_API", "NO"):  # It mistakes fields for the key.
        gdal.VectorTranslate(container, source, options=chosen)


def _locked(path: Path, waiting: Callable[[], None]) -> gdal.Dataset:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with strictly():
                container = _open(path)
                container.StartTransaction()
                # GDAL's own transaction asks for the lock only as it writes, too late to wait.
                container.ExecuteSQL("END")
                container.ExecuteSQL("BEGIN EXCLUSIVE")
                return container
        except RuntimeError as error:
            if not _is_lock(error):
                raise
        with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
            container = None
        if time.monotonic() > deadline:
            raise OSError(
                f"{path} is locked by another program or an open edit, and still was after "
                f"{PATIENCE_SECONDS:g} seconds. Save or stop the edits to it, and try again."
            )
        waiting()
        time.sleep(0.1)


def _open(path: Path) -> gdal.Dataset:
    return gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)


@contextmanager
def strictly(patient: bool = False) -> Iterator[None]:
    """GDAL's errors as exceptions. The wait for a lock is short by default, to see a cancel."""
    wait = round(1000 * PATIENCE_SECONDS) if patient else 500
    with (
        gdal.ExceptionMgr(useExceptions=True),
        ogr.ExceptionMgr(useExceptions=True),
        gdal.config_option("SQLITE_BUSY_TIMEOUT", str(wait)),
    ):
        yield


def _is_lock(error: RuntimeError) -> bool:
    return "is locked" in str(error)
