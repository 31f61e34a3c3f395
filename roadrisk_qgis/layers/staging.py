"""Outputs wait in temporary folders beside their destinations until the whole run has worked."""

import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..models.errors import InputError
from .destinations import Destination, FileDestination, ServerTable, merge

_COMMITTING = threading.Lock()
"""Two tools that run at once may write their layers to the same GeoPackage."""
_SPARE_BYTES = 16_384


@dataclass(frozen=True)
class _Staged:
    destination: FileDestination
    folder: Path
    after_merge: Callable[[], None]

    @property
    def file(self) -> Path:
        return self.folder / self.destination.path.name


class Staging:
    def __init__(self, inputs: dict[str, list[Destination]]) -> None:
        self._inputs = inputs
        self._claimed: dict[str, Destination] = {}
        self._folders: list[Path] = []
        self._staged: list[_Staged] = []

    def claim(self, name: str, destination: FileDestination) -> None:
        """Check, before any work, that output `name` can go there and replaces no input."""
        destination.check(name)
        self.reserve(name, destination)
        self._new_folder(destination).rmdir()

    def reserve(self, name: str, destination: Destination) -> None:
        """Like `claim`, for an output that is written in place."""
        cure = (
            "Choose another table"
            if isinstance(destination, ServerTable)
            else "Choose another file"
        )
        if isinstance(destination, FileDestination) and destination.is_container:
            cure += f", or another layer of it: {destination.path.name}|layername=NAME"
        for other, files in self._inputs.items():
            if any(map(destination.collides_with, files)):
                raise InputError(f"{name} would overwrite the input {other}. {cure}.")
        for other, claimed in self._claimed.items():
            if destination.collides_with(claimed):
                raise InputError(f"{name} and {other} would overwrite each other. {cure}.")
        self._claimed[name] = destination

    def stage(
        self, destination: FileDestination, after_merge: Callable[[], None] = lambda: None
    ) -> Path:
        """The path to write to. `after_merge` runs if the layer joins an existing container."""
        folder = self._new_folder(destination)
        self._staged.append(_Staged(destination, folder, after_merge))
        return folder / destination.path.name

    def commit(self, warn: Callable[[str], None]) -> None:
        for staged in self._staged:
            _require_whole(staged.folder)
        with _COMMITTING:
            moved, merged, containers = [], [], {}
            for staged in self._staged:
                path = staged.destination.path
                if staged.destination.joins_others:
                    containers[path] = path
                if path in containers:
                    merged.append(staged)
                else:
                    containers[path] = staged.file  # A new file gathers its layers while staged.
                    moved.append(staged)
            # Merges first: they are the steps that can still fail, on a locked or full GeoPackage.
            merge([(s.file, s.destination.layer, containers[s.destination.path]) for s in merged])
            for staged in moved:
                if staged.destination.style_is_taken:
                    warn(
                        f"{staged.file.name} is saved without its style, because the .qml file of "
                        "that name belongs to another layer. Give it a name of its own."
                    )
                staged.destination.receive(staged.folder)
            for staged in merged:
                try:
                    staged.after_merge()
                except OSError as error:
                    warn(f"{staged.destination.layer} is saved without its style: {error}")

    def discard(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _new_folder(self, destination: FileDestination) -> Path:
        try:
            folder = Path(tempfile.mkdtemp(prefix=".roadrisk-", dir=destination.path.parent))
        except OSError as error:
            raise InputError(
                f"Nothing can be written in {destination.path.parent}: {error.strerror}."
            ) from error
        self._folders.append(folder)
        return folder


def _require_whole(folder: Path) -> None:
    """Several of GDAL's drivers cut a file short in silence. Such a file cannot grow any more."""
    for path in filter(Path.is_file, folder.iterdir()):
        size = path.stat().st_size
        with path.open("ab") as file:
            file.write(bytes(_SPARE_BYTES))
            file.flush()
            file.truncate(size)
