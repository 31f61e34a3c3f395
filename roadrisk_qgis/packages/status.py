"""Which of the requirements this QGIS has, found without importing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path

from ..models.errors import InputError
from . import private
from .requirements import REQUIREMENTS, Requirement


@dataclass(frozen=True)
class Status:
    requirement: Requirement
    missing: bool
    version: str = ""
    """Empty if the package does not say."""
    is_private: bool = False

    @property
    def too_old(self) -> bool:
        return bool(self.version) and _numbers(self.version) < _numbers(self.requirement.minimum)

    @property
    def summary(self) -> str:
        if self.missing:
            return "Missing"
        if self.too_old:
            return f"{self.version} is too old: needs {self.requirement.minimum}"
        return f"{self.version or 'Present'}, from {'RoadRisk' if self.is_private else 'QGIS'}"

    @property
    def cure(self) -> str:
        """For a package that is too old."""
        start = f"{self.requirement.name} {self.summary}."
        if self.is_private:
            return f"{start} Close QGIS, delete {private.folder()} and install again."
        return f"{start} RoadRisk never replaces a package that QGIS has. Update QGIS."


def survey() -> list[Status]:
    return [_status(requirement) for requirement in REQUIREMENTS]


def missing_among(names: Sequence[str]) -> list[Requirement]:
    """Among all, if no names are given."""
    known = {requirement.name: requirement for requirement in REQUIREMENTS}
    chosen = dict.fromkeys(name.lower() for name in names or known)
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"RoadRisk does not use '{unknown[0]}'. It uses {', '.join(known)}.")
    return [known[name] for name in chosen if _status(known[name]).missing]


def _status(requirement: Requirement) -> Status:
    found = util.find_spec(requirement.module)
    if found is None or found.origin is None:  # A folder left by an uninstall has no origin.
        return Status(requirement, missing=True)
    names = filter(None, [requirement.name, requirement.smaller_build])
    versions = (one.version for name in names for one in metadata.distributions(name=name))
    is_private = Path(found.origin).is_relative_to(private.root())
    return Status(requirement, False, next(versions, ""), is_private)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
