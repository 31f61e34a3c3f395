"""Finding or building CmdStan, which the Stan engine needs."""

import os
import re
import shutil
import sys
from pathlib import Path

from ..models.errors import InputError
from ..models.progress import THREADS
from . import private
from .interpreter import Failed, Watcher, find_python, run


def find_cmdstan() -> Path | None:
    """The one chosen or built here, else the one in CMDSTAN, else the newest in ~/.cmdstan."""
    candidates = [Path(_note().read_text(encoding="utf-8"))] if _note().is_file() else []
    if named := os.environ.get("CMDSTAN"):
        candidates.append(Path(named))
    else:
        candidates += _releases(Path.home() / ".cmdstan")
    return next(filter(_is_cmdstan, candidates), None)


def use_cmdstan(folder: Path) -> None:
    check_cmdstan(folder)
    private.root().mkdir(parents=True, exist_ok=True)
    _note().write_text(str(folder.absolute()), encoding="utf-8")


def check_cmdstan(folder: Path) -> None:
    if not _is_cmdstan(folder):
        raise InputError(f"{folder} is not a built CmdStan, which has a makefile and bin/stanc.")


def check_compiler() -> None:
    """On Windows, cmdstanpy fetches one."""
    compilers = (os.environ.get("CXX", "c++"), "g++", "clang++")
    if sys.platform != "win32" and not (shutil.which("make") and any(map(shutil.which, compilers))):
        raise InputError(
            "Building CmdStan needs make and a C++ compiler. On macOS, run xcode-select "
            "--install; on Linux, install g++ and make. The built-in engine needs neither."
        )


def install_cmdstan(watcher: Watcher) -> None:
    """Built where it stays, because a build holds its own path. It counts once it is noted."""
    with private.on_trial(private.root(), "stan-") as folder:
        command: list[str | Path] = [find_python(), "-m", "cmdstanpy.install_cmdstan", "--dir"]
        command += [folder, "--cores", str(min(THREADS, 4))]  # Each compiler takes over 1 GB.
        try:
            run(command + ["--compiler"] * (sys.platform == "win32"), watcher)
        except Failed as failure:
            problem = "CmdStan could not be downloaded or built, and was not installed."
            raise InputError(f"{problem}\n{failure.ending}") from None
        use_cmdstan(next(iter(_releases(folder)), folder))


def _note() -> Path:
    return private.root() / "cmdstan.txt"


def _releases(parent: Path) -> list[Path]:
    """The newest first."""
    found = parent.glob("cmdstan-*")
    return sorted(found, key=lambda path: [-int(n) for n in re.findall(r"\d+", path.name)])


def _is_cmdstan(folder: Path) -> bool:
    return (folder / "makefile").is_file() and any(folder.glob("bin/stanc*"))
