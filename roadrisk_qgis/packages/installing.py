"""Installing packages with pip, beside those that QGIS has."""

import importlib
import re
from collections.abc import Sequence
from importlib import metadata, util
from pathlib import Path

from ..models.errors import InputError
from . import private
from .interpreter import Failed, Watcher, find_python, run
from .requirements import Requirement
from .status import UNSIGNED, status_of, survey

# One line that pip cannot read spoils the whole file, and Linux has versions like 1.1build1.
_PIN = re.compile(r"[a-z0-9][a-z0-9-]*==(\d+!)?\d+(\.\d+)*((a|b|rc|\.post|\.dev)\d+)*(\+[\w.]+)?")
# A user's pip settings could otherwise make it uninstall QGIS's packages, or write elsewhere.
_OVERRULED = ("FORCE_REINSTALL", "UPGRADE", "IGNORE_INSTALLED", "USER", "NO_DEPS", "DRY_RUN")
_GENERAL_CAUSES = {
    "No space left|not enough space": "The disk is full.",
    "CERTIFICATE_VERIFY_FAILED": (
        "The package index's certificate is not trusted. If your network inspects traffic, set "
        "PIP_CERT to its certificate file."
    ),
    r"Retrying \(|ProxyError|ConnectionError|timed out": (
        "The package index could not be reached. Check the connection; behind a proxy, set "
        "HTTPS_PROXY."
    ),
}
_OWN_CAUSES = {
    "ResolutionImpossible": "No release fits the packages that QGIS has, which are never changed.",
    "No matching distribution": (
        "pip found no ready-built release for this Python. The computer may be offline."
    ),
}


class _Unfit(InputError):
    """The fault lies with one of the packages, and the others may still be installed."""


def install(requirements: Sequence[Requirement], watcher: Watcher) -> dict[Requirement, str]:
    """Add or repair those that can be, and return why each of the rest could not."""
    if util.find_spec("pip") is None:
        raise InputError(
            "This QGIS has no pip. Add the package python3-pip with your system's package manager "
            "(on Windows, OSGeo4W Setup)."
        )
    python = find_python()
    private.delete_replaced()
    faulty = [one for one in requirements if status_of(one).is_private]
    left = _install_each(python, [one for one in requirements if one not in faulty], watcher)
    if faulty:
        # An install's packages were chosen to suit each other, so all of them are chosen anew.
        ours = [status.requirement for status in survey() if status.is_private]
        try:
            with private.replacing_all():
                _install_together(python, ours, watcher)
        except _Unfit as unfit:
            left |= dict.fromkeys(faulty, str(unfit))
    return left


def _install_each(
    python: Path, requirements: Sequence[Requirement], watcher: Watcher
) -> dict[Requirement, str]:
    """Together if they can be, because pip then finds releases that suit all of them."""
    try:
        if requirements:
            _install_together(python, requirements, watcher)
        return {}
    except _Unfit as unfit:
        if len(requirements) == 1:
            return {requirements[0]: str(unfit)}
    watcher.log("They cannot all be installed, so each is tried by itself.")
    left: dict[Requirement, str] = {}
    for one in requirements:
        left |= _install_each(python, [one] if status_of(one).missing else [], watcher)
    return left


def _install_together(python: Path, requirements: Sequence[Requirement], watcher: Watcher) -> None:
    """All or none. Afterwards they can be imported, without a restart."""
    with private.on_trial(private.folder(), "new-") as trial:
        _pip_install(python, requirements, trial, watcher)
        # Where pip puts packages under a prefix differs between systems.
        sites = sorted({found.parent for found in trial.glob("**/*-packages/*.dist-info")})
        for requirement in requirements:
            _check_import(python, requirement, sites, watcher)
        private.accept(trial, sites)
    importlib.invalidate_caches()


def _pip_install(
    python: Path, requirements: Sequence[Requirement], prefix: Path, watcher: Watcher
) -> None:
    pins = prefix / "pinned.txt"
    pins.write_text("\n".join(_present_versions()), encoding="utf-8")
    command: list[str | Path] = [python, "-m", "pip", "install", "--prefix", prefix]
    command += ["--constraint", pins, "--only-binary", ":all:", "--retries", "2", "--no-input"]
    command += ["--progress-bar", "off", "--no-warn-script-location", "--disable-pip-version-check"]
    command += [requirement.to_install for requirement in requirements]

    def log(line: str) -> None:
        if not line.startswith("Requirement already satisfied"):
            watcher.log(line)

    settings = {f"PIP_{name}": "0" for name in _OVERRULED} | {"PIP_ROOT_USER_ACTION": "ignore"}
    try:
        run(command, Watcher(log, watcher.poll), variables=settings)
    except Failed as failure:
        for kind, causes in ((InputError, _GENERAL_CAUSES), (_Unfit, _OWN_CAUSES)):
            for sign, cause in causes.items():
                if re.search(sign, str(failure)):
                    raise kind(f"{cause}\n{failure.ending}") from None
        raise InputError(f"pip failed.\n{failure.ending}") from None


def _present_versions() -> list[str]:
    """Pinned, every package stays as it is, and pip picks releases that suit it."""
    versions: dict[str, str] = {}
    for found in metadata.distributions():
        name = re.sub(r"[-_.]+", "-", found.metadata["Name"] or "").lower()
        versions.setdefault(name, found.version)
    pins = (f"{name}=={version}" for name, version in versions.items())
    return sorted(filter(_PIN.fullmatch, pins))


def _check_import(
    python: Path, requirement: Requirement, sites: Sequence[Path], watcher: Watcher
) -> None:
    watcher.log(f"Checking that {requirement.name} loads")
    code = f"import sys; sys.tracebacklimit = 0; import {requirement.module}"
    try:
        run([python, "-Wignore", "-c", code], watcher, sites)
    except Failed as failure:
        # That says nothing about the desktop, which may load what its helper programs may not.
        if UNSIGNED not in str(failure):
            cause = f"{requirement.name} does not load on this computer."
            raise _Unfit(f"{cause}\n{failure.ending}") from None
