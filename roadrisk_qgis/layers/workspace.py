"""A run's hidden folder beside a destination, and clearing away those of killed runs."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qgis.PyQt.QtCore import QLockFile

from ..models.errors import InputError
from ..models.folders import new_folder

_PREFIX = ".roadrisk-"
_DAY_IN_MILLISECONDS = 86_400_000
"""After this, a lock counts as abandoned even if it was taken on another computer."""


class Workspace:
    """`new` holds an output's files until they are moved into `parent`."""

    def __init__(self, parent: Path) -> None:
        try:
            self._folder = new_folder(parent, _PREFIX)
        except OSError as error:
            raise InputError(f"Nothing can be written in {parent}: {error.strerror}.") from error
        self._lock = _lock_file(self._folder / "running")
        self._lock.tryLock(0)
        self.new = self._folder / "new"

    @contextmanager
    def moved_in(self, outdated: Iterable[Path]) -> Iterator[None]:
        """Put the new files in place of `outdated`. An error in the block takes that back."""
        parent, old = self._folder.parent, self._folder / "old"
        old.mkdir()
        names = sorted(file.name for file in self.new.iterdir())
        placed = []
        try:
            for file in [*outdated, *(parent / name for name in names)]:
                if os.path.lexists(file):
                    os.replace(file, old / file.name)
            for name in names:
                os.replace(self.new / name, parent / name)
                placed.append(name)
            yield
        except BaseException:
            for name in placed:
                os.replace(parent / name, self.new / name)
            _restore(self._folder)
            raise
        with suppress(OSError):
            old.rename(self._folder / "replaced")

    def remove(self) -> None:
        self._lock.unlock()
        _clear(self._folder)


def clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # One without `new` may be about to take its lock.
            aged = 1000 * (time.time() - folder.stat().st_mtime) > _DAY_IN_MILLISECONDS
            lock = _lock_file(folder / "running")
            if folder.is_dir() and (aged or (folder / "new").exists()) and lock.tryLock(0):
                lock.unlock()
                _clear(folder)


@contextmanager
def alone_in(parent: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Runs take turns to put their results into a folder, in this QGIS and in any other."""
    lock = _lock_file(parent / f"{_PREFIX}lock")
    while not lock.tryLock(200):
        if lock.error() != QLockFile.LockError.LockFailedError:
            raise OSError(f"no file can be added to {parent}")
        waiting()
    try:
        yield
    finally:
        lock.unlock()


def _lock_file(path: Path) -> QLockFile:
    lock = QLockFile(str(path))
    lock.setStaleLockTime(_DAY_IN_MILLISECONDS)
    return lock


def _restore(folder: Path) -> None:
    for file in folder.glob("old/*"):
        if not os.path.lexists(folder.parent / file.name):
            os.replace(file, folder.parent / file.name)


def _clear(folder: Path) -> None:
    """It stays if it holds the only copy of an earlier result."""
    with suppress(OSError):
        _restore(folder)
        shutil.rmtree(folder, ignore_errors=True)
