"""The installpackages tool. It has no `Job`, which needs packages that may be missing."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis import utils
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
)
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ...roadrisk_qgis.models.errors import Cancelled, InputError
from ..framework import lifetime
from ..framework import parameters as p
from ..framework.base import Definition, Tool

if TYPE_CHECKING:
    from ...roadrisk_qgis.packages.requirements import Requirement


class InstallPackages(Tool):
    tool_id = "installpackages"
    title = "Check or install packages"
    group_id = "prepare"
    keywords = "install, setup, dependencies, requirements, missing, python, pip, cmdstan"
    explanation = (
        "Checks the Python packages that the tools need and, if you ask, installs or repairs them.",
        "They go into a folder of RoadRisk's own, and need no administrator, compiler or restart. "
        "No package of QGIS is changed. If one cannot be installed, the others still are.",
        "CmdStan is only for the Stan engine. The built-in engine fits the same models without it.",
    )
    example = "tick 'Install the missing packages' and run, once after installing the plugin."

    def define(self) -> Iterator[Definition]:
        yield p.flag(
            "INSTALL",
            "Install the missing packages",
            "Downloads them with pip, and replaces those of RoadRisk's own that do not work. "
            "Without this, they are only checked.",
        )
        folder = QgsProcessingParameterFile(
            "CMDSTAN_FOLDER",
            "Use the CmdStan in this folder",
            Qgis.ProcessingFileParameterBehavior.Folder,
            optional=True,
        )
        folder.setHelp("A CmdStan that is already built. The choice is remembered.")
        yield from p.advanced(
            p.text("PACKAGES", "Only these packages", "Names with commas between. By default all."),
            p.flag(
                "INSTALL_CMDSTAN",
                "Download and build CmdStan, if none is found",
                "Needs make and a C++ compiler. On Windows, these are downloaded too.",
            ),
            folder,
        )
        yield p.number_output("MISSING_COUNT", "Packages still missing, too old or broken")
        yield QgsProcessingOutputString("MISSING", "Their names")
        yield QgsProcessingOutputString("INSTALLED", "Packages installed by this run")
        yield QgsProcessingOutputString("FOLDER", "RoadRisk's folder of packages")
        yield QgsProcessingOutputString("CMDSTAN", "CmdStan's folder, if there is one")

    def prepareAlgorithm(self, parameters: Any, context: Any, feedback: Any) -> bool:
        return True  # It reads no layer.

    def _run(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        try:
            installed = self._install(parameters, context, feedback)
            return _report(feedback) | {"INSTALLED": _names(installed)}
        except Cancelled:
            raise InputError("Cancelled. The unfinished install was removed.") from None
        except OSError as error:
            raise InputError(
                f"The install could not be written: {error}. ROADRISK_PACKAGES can name another "
                "folder for it."
            ) from None

    def _install(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> list["Requirement"]:
        from ...roadrisk_qgis.packages import cmdstan
        from ...roadrisk_qgis.packages.installing import install
        from ...roadrisk_qgis.packages.interpreter import Watcher
        from ...roadrisk_qgis.packages.status import requirements_named, status_of, tried

        names = self.parameterAsString(parameters, "PACKAGES", context).replace(",", " ").split()
        named = requirements_named(names)
        if not self.parameterAsBoolean(parameters, "INSTALL", context):
            named = []
        chosen = self.parameterAsFile(parameters, "CMDSTAN_FOLDER", context)
        asked = self.parameterAsBoolean(parameters, "INSTALL_CMDSTAN", context)
        build = asked and not chosen and not cmdstan.find_cmdstan()
        if chosen:
            cmdstan.check_cmdstan(Path(chosen))
        if build:
            cmdstan.check_compiler()
            named += requirements_named(["cmdstanpy"])
        wanted = [one for one in dict.fromkeys(named) if tried(one).can_be_installed]
        repairs = any(status_of(one).is_private for one in wanted)

        watcher = Watcher(feedback.pushConsoleInfo, lambda: _poll(feedback))
        if wanted:
            feedback.setProgressText(f"Installing {_names(wanted)}")
            if left := install(wanted, watcher):
                raise InputError(_what_is_left([one for one in wanted if one not in left], left))
            restart = " Restart QGIS, so that the repaired ones are used." if repairs else ""
            feedback.pushInfo(f"The packages are installed.{restart}")
        if build:
            feedback.setProgressText("Downloading and building CmdStan")
            cmdstan.install_cmdstan(watcher)
        if chosen:
            cmdstan.use_cmdstan(Path(chosen))
        return wanted


def _names(requirements: Iterable["Requirement"]) -> str:
    return ", ".join(one.name for one in requirements)


def _what_is_left(installed: list["Requirement"], left: Mapping["Requirement", str]) -> str:
    done = f"Installed: {_names(installed)}." if installed else "Nothing was installed."
    first_cause = next(iter(left.values())).partition("\n")[0]
    details = (f"{one.name}, needed by {needed_by(one)}: {cause}" for one, cause in left.items())
    return "\n".join([f"{done} Still lacking: {_names(left)}. {first_cause}", *details])


def needed_by(requirement: "Requirement") -> str:
    """The tools by their titles."""
    registry = QgsApplication.processingRegistry()
    tools = (registry.algorithmById(f"roadrisk:{tool}") for tool in requirement.tools)
    titles = "; ".join(tool.displayName() for tool in tools if tool) or "Nearly all tools"
    return f"{titles} (only for {requirement.only_for})" if requirement.only_for else titles


def _report(feedback: QgsProcessingFeedback) -> dict[str, object]:
    from ...roadrisk_qgis.packages import private
    from ...roadrisk_qgis.packages.cmdstan import find_cmdstan
    from ...roadrisk_qgis.packages.status import requirements_named, tried

    lacking = []
    for requirement in requirements_named([]):
        _poll(feedback)
        if (status := tried(requirement)).works:
            feedback.pushInfo(f"{requirement.name}: {status.summary}")
        else:
            lacking.append(requirement.name)
            feedback.pushWarning(f"{status.problem} Needed by: {needed_by(requirement)}")
    found = find_cmdstan()
    feedback.pushInfo(f"CmdStan: {found or 'not found. Only the Stan engine needs it.'}")
    return {
        "MISSING_COUNT": len(lacking),
        "MISSING": ", ".join(lacking),
        "FOLDER": str(private.folder()),
        "CMDSTAN": str(found or ""),
    }


def _poll(feedback: QgsProcessingFeedback) -> None:
    application = QCoreApplication.instance()
    if utils.iface is None and application and QThread.currentThread() == application.thread():
        application.processEvents()  # qgis_process sees Ctrl-C only as an event.
    if feedback.isCanceled() or lifetime.is_unloaded():
        raise Cancelled
