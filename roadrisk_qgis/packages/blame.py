"""Whether a package is the cause of an error, and what to tell the user if so."""

import traceback
from dataclasses import replace

from .requirements import REQUIREMENTS, missing_package
from .status import describe_error, status_of, survey


def package_fault(who: str, error: Exception) -> str:
    """Empty if no package is to blame, so that an error of our own is not explained away."""
    frames = [
        (str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_name)
        for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    statuses = {status.requirement.module: status for status in survey()}
    loading = [module for module, code in frames if code == "<module>" and module in statuses]
    named = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if named in statuses and statuses[named].missing:
        return missing_package(who, named)
    if named in statuses and statuses[named].too_old:  # Rather than the one that imports it.
        return statuses[named].problem
    if broken := next(reversed(loading), named if named in statuses else ""):
        return replace(statuses[broken], failure=describe_error(error)).problem
    if isinstance(error, ModuleNotFoundError):
        return missing_package(who, error.name)

    owner = getattr(error, "obj", None)  # What an AttributeError was raised for.
    homes = (getattr(owner, "__name__", ""), type(owner).__module__)
    involved = {module for module, _ in frames} | {str(home).partition(".")[0] for home in homes}
    old = [statuses[module] for module in involved & statuses.keys() if statuses[module].too_old]
    return f"{old[0].problem} The error was: {describe_error(error)}" if old else ""


def too_old_for(tool_id: str) -> str:
    """The problem with a package whose older releases are known to fail the tool."""
    strict = (status_of(one) for one in REQUIREMENTS if one.strict and tool_id in one.tools)
    return " ".join(status.problem for status in strict if status.too_old)
