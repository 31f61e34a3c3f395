"""Running QGIS's own Python as a program. On Windows and macOS, the running program is QGIS."""

import os
import signal
import subprocess  # nosec B404
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..models.errors import InputError

_VERSION = f"{sys.version_info[0]}.{sys.version_info[1]}"
_SAME_VERSION = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"


class Failed(Exception):
    """The program ended with an error. The message is all that it wrote."""

    @property
    def ending(self) -> str:
        return "\n".join(str(self).strip().splitlines()[-8:])


@dataclass(frozen=True)
class Watcher:
    log: Callable[[str], None] = lambda line: None
    poll: Callable[[], None] = lambda: None
    """Called many times a second. It may raise `Cancelled`."""


def find_python(prefixes: Sequence[str] = (sys.prefix, sys.base_prefix)) -> Path:
    """Never from the PATH, whose Python may be another program's."""
    places = (
        "python.exe",  # Windows: OSGeo4W, the standalone installer and conda
        "Scripts/python.exe",
        f"bin/python{_VERSION}",  # Linux, conda and the older macOS bundles
        "bin/python3",
        f"../MacOS/python{_VERSION}",  # The newer macOS bundles, whose prefix is Frameworks
    )
    for candidate in (Path(prefix, place) for prefix in prefixes for place in places):
        with suppress(Failed, OSError):
            run([candidate, "-c", _SAME_VERSION], Watcher())
            return candidate
    raise InputError(f"The Python {_VERSION} program of this QGIS was not found in {prefixes[0]}.")


def run(
    command: Sequence[str | Path],
    watcher: Watcher,
    more_packages: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
) -> None:
    """The program sees the packages that QGIS sees, in the same order, then `more_packages`."""
    path = [*filter(os.path.isabs, sys.path), *map(str, more_packages)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(path),
        "PYTHONIOENCODING": "utf-8",
        "PYTHONUNBUFFERED": "1",
        **(variables or {}),
    }
    if sys.prefix == sys.base_prefix:  # A bundled Python cannot find its library by itself.
        environment["PYTHONHOME"] = sys.prefix
    with tempfile.TemporaryDirectory(prefix="roadrisk-", ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, "log")
        with log.open("wb") as writing, log.open(encoding="utf-8", errors="replace") as reading:
            process = subprocess.Popen(  # nosec B603
                command,
                cwd=scratch,
                # What a killed program leaves in its temporary folder then goes with ours.
                env=environment | {"TMPDIR": scratch},
                stdin=subprocess.DEVNULL,
                stdout=writing,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            try:
                running = True
                while running:
                    time.sleep(0.05)
                    watcher.poll()
                    running = process.poll() is None
                    for line in filter(str.strip, reading.readlines()):
                        watcher.log(line.rstrip())
            finally:
                _stop(process)
            if process.returncode:
                reading.seek(0)
                raise Failed(reading.read() or f"It ended with code {process.returncode}.")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """With its children: CmdStan's build starts compilers."""
    if process.poll() is None:
        if sys.platform == "win32":
            taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            command = [str(taskkill), "/F", "/T", "/PID", str(process.pid)]
            subprocess.call(command, creationflags=subprocess.CREATE_NO_WINDOW)  # nosec B603
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
