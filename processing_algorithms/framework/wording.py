"""The texts of a parameter or an output that a user reads, and so that are translated."""

from collections.abc import Callable
from typing import Any

from qgis.core import QgsProcessingParameterDefinition, QgsProcessingParameterEnum

_ENGLISH = "english_options"


def reword(definition: Any, translate: Callable[[str], str]) -> None:
    """Names, defaults and options that are stored as text stay, because scripts hold them."""
    definition.setDescription(translate(definition.description()))
    if isinstance(definition, QgsProcessingParameterDefinition):
        definition.setHelp(translate(definition.help()))
    if isinstance(definition, QgsProcessingParameterEnum) and not definition.usesStaticStrings():
        definition.setMetadata(definition.metadata() | {_ENGLISH: definition.options()})
        definition.setOptions([translate(option) for option in definition.options()])


def english_options(definition: QgsProcessingParameterEnum) -> list[str]:
    """For reports and summaries, which read the same in every language."""
    return list(definition.metadata().get(_ENGLISH, definition.options()))
