"""How the severity layers look, and the notes on them by which the explorer finds its way."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsEditorWidgetSetup, QgsFeatureRenderer, QgsVectorLayer

from ...roadrisk_qgis.layers.styles import (
    Categorised,
    Category,
    Graduated,
    Names,
    Symbology,
    first_on_top,
)
from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.severity.classes import Classes
from ...roadrisk_qgis.models.severity.departures import VERDICTS, DistrictVerdict
from ...roadrisk_qgis.palette import CATEGORIES, DIVERGING, GREY

NOTES, NOTES_VERSION = "roadrisk/severity", 1
"""A custom property, which is saved in styles and projects."""
LIFT_EDGES = (1.5, 3.0)
NOT_SCORED = "Not scored: the model trained on it"

_LIFT_WORDS = ("under 1.5 times", "1.5 to 3 times", "over 3 times")
_REDS, _ORANGES = ("#e08b94", "#c4303f", "#6d0a1c"), ("#f6c667", "#e69f00", "#a86400")
_BLUES, _GREENS = ("#a9cde4", "#4f9bcb", "#0b5c94"), ("#a5dcc9", "#3fb392", "#00694c")
_ODDS_EDGES = (0.33, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.2, 1.4, 1.7, 2.0, 3.0)


@dataclass(frozen=True)
class Explorable:
    """A symbology, with notes for the explorer. `fields` lists field names by their purpose."""

    symbology: Symbology
    notes: Mapping[str, object]
    fields: Mapping[str, Sequence[str]]
    value_maps: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Per field, each label's code."""

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        renderer = self.symbology.renderer(kind, names)
        return first_on_top(renderer) if kind == Qgis.GeometryType.Point else renderer

    def decorate(self, layer: QgsVectorLayer, names: Names) -> None:
        written = {key: [names[name] for name in group] for key, group in self.fields.items()}
        notes = {"version": NOTES_VERSION, **self.notes, "fields": written}
        layer.setCustomProperty(NOTES, json.dumps(notes))
        for name, codes in self.value_maps.items():
            setup = QgsEditorWidgetSetup("ValueMap", {"map": [{k: v} for k, v in codes.items()]})
            layer.setEditorWidgetSetup(layer.fields().lookupField(names[name]), setup)


def notes_of(layer: Any) -> dict[str, Any]:
    """Empty for a layer that is not a severity result."""
    try:
        notes = json.loads(layer.customProperty(NOTES) or "{}")
    except (AttributeError, TypeError, ValueError):
        return {}
    return notes if isinstance(notes, dict) and layer.isValid() else {}


def lift_categories(classes: Classes) -> list[Category]:
    """By class and then by step of LIFT_EDGES."""
    severe = [k for k, on in enumerate(classes.severe) if on]
    categories = []
    for k, label in enumerate(classes.labels):
        warm = _REDS if k == severe[-1] else _ORANGES
        shades = warm if k in severe else (_BLUES, _GREENS)[k % 2]
        for step, words in enumerate(_LIFT_WORDS):
            text = f"Raised for {label}: {words} its base rate"
            size = 0.2 * step if k in severe else 0.0
            categories.append(Category(text, text, shades[step], size))
    return categories


def verdict_map(name: str, severe: str) -> Categorised:
    worse, milder = (f"{way} often {severe} than the model expects" for way in ("More", "Less"))
    return _verdicts(name, worse, "As expected, within chance", milder, "Too few crashes to tell")


def local_map(name: str, value: str) -> Categorised:
    worse, milder = (f"{value}: {way} severe than in other districts" for way in ("more", "less"))
    return _verdicts(name, worse, "No clear difference", milder, "Too few such crashes to tell")


def effect_map(name: str, value: str) -> Graduated:
    """Fine, fixed classes, so that an effect that is alike everywhere also looks alike."""
    steps = [f"odds ×{low:.2g} – {high:.2g}" for low, high in pairwise(_ODDS_EDGES)]
    middle = len(steps) // 2
    labels = [
        f"{value} lowers: odds under ×{_ODDS_EDGES[0]:.2g}",
        *(f"Lowers: {step}" for step in steps[:middle]),
        "Hardly changes the prediction",
        *(f"Raises: {step}" for step in steps[middle + 1 :]),
        f"{value} raises: odds over ×{_ODDS_EDGES[-1]:.2g}",
    ]
    edges = [-100.0, *np.log(_ODDS_EDGES).tolist(), 100.0]
    return Graduated(name, edges, labels, DIVERGING, "Too few such crashes")


def measure_map(name: str, values: Floats) -> Graduated:
    return Graduated.of(name, values, missing="Too few crashes")


def leading_factor_map(name: str, titles: Sequence[str], occurring: Collection[str]) -> Categorised:
    """`titles` has the commonest factor first; the rare ones share a colour. Bold lines raise."""
    colours = [*CATEGORIES[:7], *["#555555"] * len(titles)]
    categories = [
        Category(text, text, colour, 0.9 if raises else 0.0)
        for raises in (True, False)
        for title, colour in zip(titles, colours, strict=False)
        if (text := leading_words(title, raises)) in occurring
    ]
    return Categorised(name, [*categories, Category(None, "No crash, or no effect", GREY, 0.0)])


def leading_words(title: str, raises: bool) -> str:
    return f"{title} {'raises' if raises else 'lowers'} predicted severity"


def _verdicts(name: str, *labels: str) -> Categorised:
    kinds = (
        DistrictVerdict.WORSE,
        DistrictVerdict.AS_EXPECTED,
        DistrictVerdict.MILDER,
        DistrictVerdict.TOO_FEW,
    )
    colours = "#d6604d", "#efe6cd", "#4393c3", GREY
    entries = zip(kinds, labels, colours, strict=True)
    return Categorised(name, [Category(VERDICTS[kind], a, b) for kind, a, b in entries])
