"""The graphical models in resources/models, as entries of the toolbox."""

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm

from ..roadrisk_qgis.about import RESOURCES
from ..roadrisk_qgis.translation import tr
from .wording import reword

GROUP_ID, GROUP = "models", "Ready-made models"


class Workflow(QgsProcessingModelAlgorithm):
    """Its id is its file's name. A plain model's is its title, which changes with the language."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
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


def workflows() -> list[Workflow]:
    return [Workflow(path) for path in sorted((RESOURCES / "models").glob("*.model3"))]
