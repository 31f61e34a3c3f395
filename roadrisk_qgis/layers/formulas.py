"""Text that a spreadsheet would run as a formula, marked as text with an apostrophe."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qgis.core import QgsFields

from ..models.progress import Progress
from .batches import Batch, boxed
from .features import Features

_FORMULAS = {
    # A sign before digits and punctuation alone is a number or a dash, and can call nothing.
    "CSV": re.compile(r"\s*(?:[=@]|[+-](?![\d\s.,:'%/-]*(?:[eE][+-]?\d+)?\Z))"),
    "ODS": re.compile("of:="),
}
"""By driver. The cells of the other formats state that they are text."""


def as_text(text: str, driver: str = "CSV") -> str:
    return f"'{text}" if _FORMULAS[driver].match(text) else text


def without_formulas(features: Features, driver: str) -> Features:
    if driver not in _FORMULAS:
        return features
    fields = QgsFields()
    for field in features.fields.toList():
        field.setName(as_text(field.name(), driver))
        fields.append(field)
    texts = [index for index, field in enumerate(fields) if not field.isNumeric()]
    is_formula = _FORMULAS[driver].match

    def marked(value: object) -> object:
        return as_text(value, driver) if isinstance(value, str) and is_formula(value) else value

    def batches(typed: bool, progress: Progress) -> Iterator[Batch]:
        for batch in features.batches(typed, progress):
            for index in texts:
                batch.columns[index] = boxed(list(map(marked, batch.columns[index])))
            yield batch

    return replace(features, fields=fields, batches=batches, can_be_typed=False)
