"""What all tools share: their identity, and the one place where a run succeeds or fails."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtCore import QCoreApplication, QThread
from qgis.PyQt.QtGui import QIcon

from ...roadrisk_qgis.about import RESOURCES
from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.errors import Cancelled, InputError
from ...roadrisk_qgis.translation import tr
from . import lifetime
from .wording import reword

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.destinations import Destination
    from .delivery import Delivery
    from .job import Job

Definition: TypeAlias = QgsProcessingParameterDefinition | QgsProcessingOutputDefinition

NEW_FIELDS = "New fields:"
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
    fields: ClassVar[Mapping[str, Sequence[Field]]] = {}
    """By output: the fields that the tool adds to it."""

    def __init__(self) -> None:
        super().__init__()
        self._protected: Mapping[str, set[Destination]] = {}
        self._delivery: Delivery | None = None
        lifetime.track(self)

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
            if added := self.fields.get(definition.name()):
                names = ", ".join(
                    field.shown_name.replace("<", "[").replace(">", "]") for field in added
                )
                definition.setHelp(f"{definition.help()} {NEW_FIELDS} {names}.")
            reword(definition, tr)
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                self.addParameter(definition)

    def checkParameterValues(
        self, parameters: Any, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        replay_journals(parameters)
        return super().checkParameterValues(parameters, context)

    def prepareAlgorithm(
        self, parameters: Any, context: QgsProcessingContext, feedback: Any
    ) -> bool:
        from .provenance import protected_places

        self._protected = protected_places(self, parameters, context)
        return True

    def processAlgorithm(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        with lifetime.running():
            outcome = self._attempt(parameters, context, feedback or QgsProcessingFeedback())
        _forget_crs_of_this_thread()
        if isinstance(outcome, str):
            # Only an exception from here makes qgis_process exit with an error. QGIS keeps it,
            # so it must not lead back to the run's frames, with their arrays and open layers.
            raise QgsProcessingException(outcome)
        return outcome

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        if self._delivery and not lifetime.is_unloaded():
            self._delivery.hand_over(self.displayName(), context, feedback)
        return {}

    def _run(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from ...roadrisk_qgis.packages.blame import too_old_for
        from .job import Job

        if problem := too_old_for(self.tool_id):
            raise InputError(problem)
        with Job(self, parameters, context, feedback, self._protected) as job:
            results = job.finish(self.execute(job))
            self._delivery = job.outputs.delivery
            return results

    def _attempt(
        self, parameters: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any] | str:
        """The results, or why there are none."""
        if lifetime.is_unloaded():
            return lifetime.UNLOADED
        try:
            return self._run(parameters, context, feedback)
        except Exception as error:
            if explanation := self._explain(error):
                return explanation
            raise

    def _explain(self, error: Exception) -> str:
        """Empty for a fault of our own, whose traceback is the best that can be said."""
        if lifetime.is_unloaded():
            return lifetime.UNLOADED
        if isinstance(error, InputError):
            return str(error)
        if isinstance(error, Cancelled):
            return "Cancelled. Nothing was written."
        if isinstance(error, MemoryError):
            return "There is not enough memory for this input."
        from ...roadrisk_qgis.packages.blame import package_fault

        unwritten = f"The results could not be written: {error}"
        return package_fault(self.title, error) or (unwritten if isinstance(error, OSError) else "")


def replay_journals(parameters: Mapping[str, object]) -> None:
    """Mend the GeoPackages that a killed run was writing to, or QGIS would not open them."""
    paths = (value.partition("|")[0] for value in parameters.values() if isinstance(value, str))
    for path in paths:
        if os.path.isfile(f"{path}-journal"):
            from ...roadrisk_qgis.layers.containers import replay_journal

            replay_journal(Path(path))


def _forget_crs_of_this_thread() -> None:
    """QGIS caches each CRS for all threads, but it stops working when the one that made it ends."""
    if QThread.currentThread() != QCoreApplication.instance().thread():
        QgsCoordinateReferenceSystem.invalidateCache()
        QgsCoordinateTransform.invalidateCache()
