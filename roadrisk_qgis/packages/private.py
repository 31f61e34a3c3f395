"""The private folder of packages.

Each install adds a numbered folder in one rename and never touches an earlier one, whose
libraries a running QGIS may hold open.
"""

import os
import shutil
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path


def root() -> Path:
    """Outside the profile, which on Windows may be copied over the network at every log-in."""
    if chosen := os.environ.get("ROADRISK_PACKAGES"):
        return Path(chosen).absolute()
    base = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_DATA_HOME")
    return Path(base or Path.home() / ".local" / "share") / "roadrisk" / "packages"


def folder() -> Path:
    return root() / _key()


def installs() -> list[Path]:
    if not os.path.isdir(root()):  # Spares QGIS's start the search for numpy's version.
        return []
    return sorted(folder().glob("[0-9][0-9][0-9]"))


def activate() -> None:
    """Put the private packages last on the path, so that QGIS's own always win."""
    for install in installs():
        site.addsitedir(str(install))


@contextmanager
def on_trial(parent: Path, prefix: str) -> Iterator[Path]:
    """A new folder in `parent`. After an error it is gone, with any parents made for it."""
    made = [path for path in (parent, *parent.parents) if not path.exists()]
    trial = parent / f"{prefix}{os.urandom(3).hex()}"
    trial.mkdir(parents=True)
    try:
        yield trial
    except BaseException:
        shutil.rmtree(trial, ignore_errors=True)
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise


@cache
def _key() -> str:
    """Packages are chosen to suit Python and numpy, and a QGIS update can change either."""
    from importlib import metadata

    numpy = next((found.version for found in metadata.distributions(name="numpy")), "0")
    return f"python{sys.version_info[0]}.{sys.version_info[1]}-numpy{numpy.rsplit('.', 1)[0]}"
