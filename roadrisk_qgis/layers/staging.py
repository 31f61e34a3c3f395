"""Outputs wait beside their destinations until the whole run has worked, then go in together."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..models.errors import InputError
from .containers import copy_layer, transaction
from .destinations import Destination, FileDestination, ServerTable
from .formats import files_of
from .workspace import Workspace, alone_in, clear_abandoned

_SPARE_BYTES = 16_384


@dataclass(frozen=True)
class _Staged:
    destination: FileDestination
    workspace: Workspace

    @property
    def file(self) -> Path:
        return self.workspace.new / self.destination.path.name


class Staging:
    def __init__(self, protected: Mapping[str, Collection[Destination]]) -> None:
        """`protected` holds what no output may replace, by the words that name it in a refusal."""
        self._protected = protected
        self._claimed: dict[str, Destination] = {}
        self._staged: list[_Staged] = []

    def claim(self, name: str, destination: FileDestination) -> None:
        """Check, before any work, that output `name` can go there and replaces no input."""
        clear_abandoned(destination.path.parent)
        self.reserve(name, destination)
        destination.check(name)
        Workspace(destination.path.parent).remove()

    def reserve(self, name: str, destination: Destination, exists: bool = True) -> None:
        """Like `claim`, for an output that is not staged here."""
        cure = f"Choose another {'table' if isinstance(destination, ServerTable) else 'file'}"
        if isinstance(destination, FileDestination) and destination.is_container:
            cure += f", or another layer of it: {destination.path.name}|layername=NAME"
        for title, places in self._protected.items():
            if exists and any(map(destination.collides_with, places)):
                raise InputError(f"{name} would overwrite {title}. {cure}.")
        for other, claimed in self._claimed.items():
            if destination.collides_with(claimed):
                raise InputError(f"{name} and {other} would overwrite each other. {cure}.")
        self._claimed[name] = destination

    def stage(self, destination: FileDestination) -> Path:
        """The path to write to."""
        self._staged.append(staged := _Staged(destination, Workspace(destination.path.parent)))
        staged.workspace.new.mkdir()
        return staged.file

    def commit(
        self,
        last_step: Callable[[], None],
        waiting: Callable[[], None],
        warn: Callable[[str], None],
    ) -> None:
        """All of it is taken back if a part fails, `last_step` included."""
        for staged in self._staged:
            _require_whole(staged.workspace.new)
        with ExitStack() as turns, ExitStack() as moves, ExitStack() as transactions:
            for parent in sorted({s.destination.path.parent.resolve() for s in self._staged}):
                turns.enter_context(alone_in(parent, waiting))
            by_file: dict[Path, list[_Staged]] = {}
            for staged in self._staged:
                by_file.setdefault(staged.destination.path.resolve(), []).append(staged)
            moved = []
            for path, group in by_file.items():
                if group[0].destination.joins_others:
                    _merge(group, transactions.enter_context(transaction(path, waiting)))
                    continue
                moved.append(group[0])
                if len(group) > 1:  # A new file gathers its layers while it is staged.
                    with transaction(group[0].file, waiting) as container:
                        _merge(group[1:], container)
            waiting()
            for staged in moved:
                _yield_style(staged, warn)
                moves.enter_context(staged.workspace.moved_in(files_of(staged.destination.path)))
            last_step()

    def discard(self) -> None:
        for staged in self._staged:
            staged.workspace.remove()
        self._staged.clear()


def _merge(group: list[_Staged], container: object) -> None:
    for staged in group:
        copy_layer(staged.file, staged.destination.layer, container)


def _yield_style(staged: _Staged, warn: Callable[[str], None]) -> None:
    style = staged.file.with_suffix(".qml")
    if style.is_file() and staged.destination.style_is_taken:
        style.unlink()
        warn(
            f"{staged.file.name} is saved without its style, because the .qml file of "
            "that name belongs to another layer. Give it a name of its own."
        )


def _require_whole(folder: Path) -> None:
    """Several of GDAL's drivers cut a file short in silence. Such a file cannot grow any more."""
    for path in filter(Path.is_file, folder.rglob("*")):
        size = path.stat().st_size
        with path.open("ab") as file:
            file.write(bytes(_SPARE_BYTES))
            file.flush()
            file.truncate(size)
