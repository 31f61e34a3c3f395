"""What all tools share: their identity, and the one place where a run succeeds or fails."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from qgis import utils
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..roadrisk_qgis.about import RESOURCES
from ..roadrisk_qgis.models.errors import Cancelled, InputError
from ..roadrisk_qgis.packages.requirements import missing_package
from ..roadrisk_qgis.translation import tr
from .wording import reword

if TYPE_CHECKING:
    from .job import Job

Definition: TypeAlias = QgsProcessingParameterDefinition | QgsProcessingOutputDefinition

GROUPS = {"prepare": "Prepare", "hotspots": "Hotspots", "rates": "Rates and severity"}


class Tool(QgsProcessingAlgorithm):
    """A tool declares its texts, `define`s its parameters and can `execute`.

    `execute` imports the models, so that the toolbox loads fast and with packages missing.
    """

    tool_id: ClassVar[str]
    title: ClassVar[str]
    group_id: ClassVar[str]
    keywords: ClassVar[str]
    """Separated by commas."""
    explanation: ClassVar[tuple[str, ...]]
    """Paragraphs. The first is one sentence, and also the toolbox's tooltip."""
    example: ClassVar[str]

    _report_path: str | None = None

    def define(self) -> Iterable[Definition]:
        raise NotImplementedError

    def execute(self, job: "Job") -> Mapping[str, object]:
        """Read, fit and write through `job`, and return the outputs that are plain values."""
        raise NotImplementedError

    def name(self) -> str:
        return self.tool_id

    def displayName(self) -> str:
        return tr(self.title)

    def groupId(self) -> str:
        return self.group_id

    def group(self) -> str:
        return tr(GROUPS[self.group_id])

    def tags(self) -> list[str]:
        return [keyword.strip() for keyword in tr(self.keywords).split(",")]

    def shortDescription(self) -> str:
        return tr(self.explanation[0])

    def shortHelpString(self) -> str:
        return "\n\n".join(map(tr, [*self.explanation, f"Example: {self.example}"]))

    def svgIconPath(self) -> str:
        return str(RESOURCES / "icons" / f"{self.group_id}.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def createInstance(self) -> "Tool":
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for definition in self.define():
            reword(definition, tr)
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                self.addParameter(definition)

    def processAlgorithm(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        outcome = self._attempt(parameters, context, feedback or QgsProcessingFeedback())
        if isinstance(outcome, str):
            # Only an exception from here makes qgis_process exit with an error. QGIS keeps it,
            # so it must not lead back to the run's frames, with their arrays and open layers.
            raise QgsProcessingException(outcome)
        self._report_path = outcome.get("REPORT")
        return outcome

    def _attempt(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any] | str:
        """The results, or why there are none."""
        try:
            from .job import Job

            with Job(self, parameters, context, feedback) as job:
                return job.finish(self.execute(job))
        except InputError as error:
            return str(error)
        except Cancelled:
            return "Cancelled. Nothing was written."
        except OSError as error:
            return f"The results could not be written: {error}"
        except MemoryError:
            return "There is not enough memory for this input."
        except ModuleNotFoundError as error:
            return missing_package(self.title, error.name)
        except (ImportError, AttributeError, TypeError) as error:
            from ..roadrisk_qgis.packages.status import survey

            # Only after a failure, because an old package may well do for this tool.
            if cures := [status.cure for status in survey() if status.too_old]:
                return " ".join([*cures, f"That is the likely cause of this error: {error}"])
            raise

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        # Batch runs, models and scripts have other kinds of feedback, and want no window.
        kind = feedback.metaObject().className() if feedback else ""
        if self._report_path and kind == "QgsProcessingAlgorithmDialogFeedback":
            from ..roadrisk_qgis.gui.report_dialog import show_report

            show_report(self._report_path, self.displayName())
        elif self._report_path and utils.iface:
            from ..roadrisk_qgis.gui.results_viewer import accept_batch_reports

            accept_batch_reports()
        return {}
