"""The private folder of packages.

Each install adds a numbered folder in one rename and never touches an earlier one, whose
libraries a running QGIS may hold open.
"""

import os
import shutil
import site
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ..models.folders import new_folder

_NUMBERED = "[0-9][0-9][0-9]"
SITES = "sites.pth"
"""Lists the folders of an install. One without it has been replaced by a repair."""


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
    return sorted(found.parent for found in folder().glob(f"{_NUMBERED}/{SITES}"))


def activate() -> None:
    """Put the private packages last on the path, so that QGIS's own always win."""
    for install in installs():
        site.addsitedir(str(install))


def accept(trial: Path, sites: Sequence[Path]) -> None:
    """Make a trial the next install."""
    (trial / SITES).write_text("".join(f"{one.relative_to(trial)}\n" for one in sites))
    last = max((int(earlier.name) for earlier in folder().glob(_NUMBERED)), default=0)
    accepted = trial.rename(trial.with_name(f"{last + 1:03}"))
    site.addsitedir(str(accepted))


@contextmanager
def replacing_all() -> Iterator[None]:
    """Hide the installs from the block, and for good if it works.

    Their files stay for now, because this QGIS may have loaded some of them.
    """
    earlier, path = installs(), list(sys.path)
    sys.path[:] = [entry for entry in path if not Path(entry).is_relative_to(folder())]
    try:
        yield
    except BaseException:
        sys.path[:] = path
        raise
    for install in earlier:
        (install / SITES).unlink()


def delete_replaced() -> None:
    loaded = [str(getattr(module, "__file__", "")) for module in list(sys.modules.values())]
    for replaced in set(folder().glob(_NUMBERED)) - set(installs()):
        if not any(file.startswith(str(replaced)) for file in loaded):
            shutil.rmtree(replaced, ignore_errors=True)


@contextmanager
def on_trial(parent: Path, prefix: str) -> Iterator[Path]:
    """A new folder in `parent`. After an error it is gone, with any parents made for it."""
    made = [path for path in (parent, *parent.parents) if not path.exists()]
    parent.mkdir(parents=True, exist_ok=True)
    trial = new_folder(parent, prefix)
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
