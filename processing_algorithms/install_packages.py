"""The installpackages tool. It has no `Job`, which needs packages that may be missing."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis import utils
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
)
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ..roadrisk_qgis.models.errors import Cancelled, InputError
from . import parameters as p
from .base import Definition, Tool

if TYPE_CHECKING:
    from ..roadrisk_qgis.packages.requirements import Requirement


class InstallPackages(Tool):
    tool_id = "installpackages"
    title = "Check or install packages"
    group_id = "prepare"
    keywords = "install, setup, dependencies, requirements, missing, python, pip, cmdstan"
    explanation = (
        "Lists the Python packages that the tools need and, if you ask, installs the missing ones.",
        "They go into a folder of RoadRisk's own, and need no administrator, compiler or restart. "
        "No package of QGIS is changed. An install that fails or is cancelled leaves nothing.",
        "CmdStan is only for the Stan engine. The built-in engine fits the same models without it.",
    )
    example = "tick 'Install the missing packages' and run, once after installing the plugin."

    def define(self) -> Iterator[Definition]:
        yield p.flag(
            "INSTALL",
            "Install the missing packages",
            "Downloads them with pip. Without this, they are only listed.",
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
        yield p.number_output("MISSING_COUNT", "Packages still missing or too old")
        yield QgsProcessingOutputString("MISSING", "Their names")
        yield QgsProcessingOutputString("INSTALLED", "Packages installed by this run")
        yield QgsProcessingOutputString("FOLDER", "RoadRisk's folder of packages")
        yield QgsProcessingOutputString("CMDSTAN", "CmdStan's folder, if there is one")

    def processAlgorithm(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        feedback = feedback or QgsProcessingFeedback()
        try:
            installed = self._install(parameters, context, feedback)
            return _report(feedback) | {"INSTALLED": ", ".join(one.name for one in installed)}
        except InputError as error:
            raise QgsProcessingException(str(error)) from None
        except Cancelled:
            raise QgsProcessingException("Cancelled. The unfinished install was removed.") from None
        except OSError as error:
            raise QgsProcessingException(
                f"The install could not be written: {error}. ROADRISK_PACKAGES can name another "
                "folder for it."
            ) from None

    def _install(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> list["Requirement"]:
        from ..roadrisk_qgis.packages import cmdstan
        from ..roadrisk_qgis.packages.installing import install
        from ..roadrisk_qgis.packages.interpreter import Watcher
        from ..roadrisk_qgis.packages.status import missing_among

        names = self.parameterAsString(parameters, "PACKAGES", context).replace(",", " ").split()
        wanted = missing_among(names)
        if not self.parameterAsBoolean(parameters, "INSTALL", context):
            wanted = []
        chosen = self.parameterAsFile(parameters, "CMDSTAN_FOLDER", context)
        asked = self.parameterAsBoolean(parameters, "INSTALL_CMDSTAN", context)
        build = asked and not chosen and not cmdstan.find_cmdstan()
        if chosen:
            cmdstan.check_cmdstan(Path(chosen))
        if build:
            cmdstan.check_compiler()
            wanted += [one for one in missing_among(["cmdstanpy"]) if one not in wanted]

        watcher = Watcher(feedback.pushConsoleInfo, lambda: _poll(feedback))
        if wanted:
            feedback.setProgressText(f"Installing {', '.join(one.name for one in wanted)}")
            install(wanted, watcher)
            feedback.pushInfo("The packages are installed.")
        if build:
            feedback.setProgressText("Downloading and building CmdStan")
            cmdstan.install_cmdstan(watcher)
        if chosen:
            cmdstan.use_cmdstan(Path(chosen))
        return wanted


def needed_by(requirement: "Requirement") -> str:
    """The tools by their titles."""
    registry = QgsApplication.processingRegistry()
    tools = (registry.algorithmById(f"roadrisk:{tool}") for tool in requirement.tools)
    titles = "; ".join(tool.displayName() for tool in tools if tool) or "Nearly all tools"
    return f"{titles} (only for {requirement.only_for})" if requirement.only_for else titles


def _report(feedback: QgsProcessingFeedback) -> dict[str, object]:
    from ..roadrisk_qgis.packages import private
    from ..roadrisk_qgis.packages.cmdstan import find_cmdstan
    from ..roadrisk_qgis.packages.status import survey

    lacking = []
    for status in survey():
        name = status.requirement.name
        if status.missing or status.too_old:
            lacking.append(name)
            problem = status.cure if status.too_old else f"{name} is missing."
            feedback.pushWarning(f"{problem} Needed by: {needed_by(status.requirement)}")
        else:
            feedback.pushInfo(f"{name}: {status.summary}")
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
    if feedback.isCanceled():
        raise Cancelled
