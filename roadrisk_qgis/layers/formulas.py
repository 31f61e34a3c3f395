"""Text that a spreadsheet would run as a formula, marked as text with an apostrophe."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qgis.core import QgsFeature, QgsFields

from ..models.progress import Progress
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

    def produce(progress: Progress) -> Iterator[QgsFeature]:
        for feature in features.produce(progress):
            for index in texts:
                if isinstance(value := feature[index], str) and is_formula(value):
                    feature.setAttribute(index, as_text(value, driver))
            yield feature

    return replace(features, fields=fields, produce=produce)
