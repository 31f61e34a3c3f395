"""Which of the requirements this QGIS has, and whether they work."""

import importlib
import re
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import metadata, util
from pathlib import Path

from ..models.errors import InputError
from . import private
from .requirements import INSTALLER, REQUIREMENTS, Requirement

UNSIGNED = "different Team IDs"
"""In macOS's refusal to load a wheel into any program of QGIS's but the desktop."""


@dataclass(frozen=True)
class Status:
    requirement: Requirement
    folder: Path | None
    """None if it is missing."""
    version: str = ""
    """Empty if the package does not say."""
    failure: str = ""
    """Why it does not load, if that was tried."""

    @property
    def missing(self) -> bool:
        return self.folder is None

    @property
    def is_private(self) -> bool:
        return self.folder is not None and self.folder.is_relative_to(private.root())

    @property
    def too_old(self) -> bool:
        return bool(self.version) and _numbers(self.version) < _numbers(self.requirement.minimum)

    @property
    def works(self) -> bool:
        return not (self.missing or self.too_old or self.failure)

    @property
    def can_be_installed(self) -> bool:
        """Whether the installer can add or repair it."""
        ours_to_mend = self.is_private and not self.works and UNSIGNED not in self.failure
        return self.missing or ours_to_mend

    @property
    def summary(self) -> str:
        if self.missing:
            return "Missing"
        if self.too_old:
            return f"{self.version} is too old: needs {self.requirement.minimum}"
        if self.failure:
            return "Does not load"
        return f"{self.version or 'Present'}, from {'RoadRisk' if self.is_private else 'QGIS'}"

    @property
    def problem(self) -> str:
        """What is wrong with a package that does not work, and the cure."""
        name = self.requirement.name
        if self.missing:
            return f"{name} is missing."
        fault = f"{name} {self.summary}. It is in {self.folder}."
        if not self.too_old:
            fault = f"{name} is in {self.folder}, but does not load: {self.failure.rstrip('.')}."
        if UNSIGNED in self.failure:
            return f"{fault} macOS lets only the QGIS desktop load it. Run the tool there."
        if self.is_private:
            return f"{fault} To repair it, use {INSTALLER}."
        return (
            f"{fault} RoadRisk never replaces a package that it did not install. Update or repair "
            f"QGIS or, if you added {name} yourself, uninstall it and use {INSTALLER}."
        )


def survey() -> list[Status]:
    """Found without importing them, which takes seconds."""
    return [status_of(requirement) for requirement in REQUIREMENTS]


def requirements_named(names: Sequence[str]) -> list[Requirement]:
    """All of them, if no names are given."""
    known = {requirement.name: requirement for requirement in REQUIREMENTS}
    chosen = dict.fromkeys(name.lower() for name in names or known)
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"RoadRisk does not use '{unknown[0]}'. It uses {', '.join(known)}.")
    return [known[name] for name in chosen]


def status_of(requirement: Requirement) -> Status:
    found = util.find_spec(requirement.module)
    if found is None or found.origin is None:  # A folder left by an uninstall has no origin.
        return Status(requirement, None)
    names = filter(None, [requirement.name, requirement.smaller_build])
    versions = (one.version for name in names for one in metadata.distributions(name=name))
    return Status(requirement, Path(found.origin).parent, next(versions, ""))


def tried(requirement: Requirement) -> Status:
    """Its status after an import into this process, which is where the tools need it."""
    status = status_of(requirement)
    if status.works:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                importlib.import_module(requirement.module)
        except Exception as error:
            # Its parts would be taken for those of a repaired copy.
            for part in [name for name in sys.modules if name.startswith(f"{requirement.module}.")]:
                del sys.modules[part]
            return replace(status, failure=describe_error(error))
    return status


def describe_error(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:600]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
