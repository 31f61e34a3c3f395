"""The graphical models in resources/models, as entries of the toolbox."""

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
)

from ...roadrisk_qgis.about import RESOURCES
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.translation import tr
from . import lifetime
from .base import replay_journals
from .wording import reword

GROUP_ID, GROUP = "models", "Ready-made models"


class Workflow(QgsProcessingModelAlgorithm):
    """Its id is its file's name. A plain model's is its title, which changes with the language."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        lifetime.track(self)
        self.fromFile(str(path))
        for definition in (*self.parameterDefinitions(), *self.outputDefinitions()):
            reword(definition, tr)
        for destination in self.destinationParameterDefinitions():
            destination.setCreateByDefault(True)  # The file has no place for this.

    def name(self) -> str:
        return self.path.stem

    def displayName(self) -> str:
        return tr(super().displayName())

    def groupId(self) -> str:
        return GROUP_ID

    def group(self) -> str:
        return tr(GROUP)

    def tags(self) -> list[str]:
        return ["model", "workflow", *self.childAlgorithms()]

    def shortDescription(self) -> str:
        return tr(super().shortDescription())

    def shortHelpString(self) -> str:
        return "\n\n".join(map(tr, self.helpContent()["ALG_DESC"].split("\n\n")))

    def createInstance(self) -> "Workflow":
        return Workflow(self.path)

    def checkParameterValues(
        self, parameters: Any, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        replay_journals(parameters)
        fine, problem = super().checkParameterValues(parameters, context)
        problem = self._bad_destination(parameters, context) if fine else problem
        return fine and not problem, problem

    def prepareAlgorithm(
        self, parameters: Any, context: QgsProcessingContext, feedback: Any
    ) -> bool:
        # The batch dialog does not ask for the check above.
        if problem := self._bad_destination(parameters, context):
            raise QgsProcessingException(problem)
        return True

    def _bad_destination(self, parameters: Any, context: QgsProcessingContext) -> str:
        """A step would refuse it too, but only after the work of the steps before."""
        if lifetime.is_unloaded():
            return lifetime.UNLOADED
        try:
            from .job import Job
            from .provenance import protected_places
        except Exception:
            return ""  # The first step names the package, before anything is written.
        try:
            protected = protected_places(self, parameters, context)
            with Job(self, parameters, context, QgsProcessingFeedback(), protected):
                return ""
        except InputError as error:
            return str(error)


def workflows() -> list[Workflow]:
    return [Workflow(path) for path in sorted((RESOURCES / "models").glob("*.model3"))]
