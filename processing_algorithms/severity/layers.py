"""A severity analysis as layers: the crashes, the confusion cells and the roads."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...roadrisk_qgis.layers.features import (
    Features,
    NewField,
    created,
    extended,
    unused_name,
)
from ...roadrisk_qgis.layers.fields import field_name
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Plain, Symbology
from ...roadrisk_qgis.models.arrays import Ints, Labels
from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.districts import Districts
from ...roadrisk_qgis.models.severity.factors import Kind
from ...roadrisk_qgis.models.severity.model_file import factor_to_plain
from ...roadrisk_qgis.models.severity.summaries import confusion_cells, leading, road_effects
from ...roadrisk_qgis.palette import GREY
from .styles import (
    LIFT_EDGES,
    NOT_SCORED,
    Explorable,
    leading_factor_map,
    leading_words,
    lift_categories,
)


class FieldList(list[NewField]):
    """New fields whose names come from users' text, and so could clash with each other."""

    def add(
        self, name: str, alias: str, values: NDArray[Any], tip: bool = False, whole: bool = False
    ) -> str:
        name = unused_name(field_name(name), [new.name for new in self])
        self.append(NewField(name, alias, values, whole, tip))
        return name


def pick(texts: Sequence[str], indexes: Ints) -> Labels:
    """-1 gives None."""
    return np.array([*texts, None], dtype=object)[indexes]


def run_mark(analysis: Analysis, districts: Districts | None) -> str:
    """Ties a run's crash layer to its district layer, however they are renamed or moved."""
    mark = hashlib.sha256(analysis.explanation.scores.tobytes())
    if districts:
        mark.update(districts.of_crash.tobytes() + "".join(districts.names).encode())
    return mark.hexdigest()[:16]


def crash_layer(
    layer: InputLayer, severity: str, analysis: Analysis, districts: Districts | None
) -> tuple[Features, Symbology]:
    classes, factors, result = analysis.model.classes, analysis.model.factors, analysis.explanation
    named = list(enumerate(zip(classes.values, classes.labels, strict=True)))
    categories, lift, new = lift_categories(classes), result.lift, FieldList()
    step = result.predicted * (len(LIFT_EDGES) + 1) + np.digitize(lift, LIFT_EDGES)
    step[~result.scored] = len(categories)
    categories.append(Category(NOT_SCORED, NOT_SCORED, GREY, 0.0))
    right = np.where(analysis.judged, result.predicted == analysis.observed, np.nan)

    predicted = pick(classes.values, result.predicted)
    new.add("predicted", "Class most raised above its base rate", predicted)
    new.add("raised_for", "Prediction", pick([c.label for c in categories], step), tip=True)
    new.add("lift", "Probability over base rate", lift, tip=True)
    roles = {
        "predicted": ["predicted"],
        "p": [
            new.add(f"p_{value}", f"Probability of {label}", result.probabilities[:, k], tip=True)
            for k, (value, label) in named
        ],
        "measures": ["lift", "uncertainty"],
    }
    new.add("correct", "Predicted class is the observed one (1 or 0)", right, whole=True)
    new.add("uncertainty", "Uncertainty (0 to 1)", result.uncertainty, tip=True)
    top, _ = leading(result.shap_of_predicted, analysis)
    new.add("top_factor", "Strongest factor in the model (not a cause)", top, tip=True)
    if districts:
        roles["district"] = [
            new.add("district", "District", pick(districts.names, districts.of_crash))
        ]
    borrowed = {}
    for factor, values in zip(factors, analysis.values.T, strict=True):
        if factor.of_road and factor.kind is Kind.CATEGORY:
            values = pick(factor.levels, np.nan_to_num(values, nan=-1).astype(np.int64))
        if factor.of_road:
            borrowed[factor.name] = new.add(factor.name, f"{factor.title} (of its road)", values)
    roles["base"] = [
        new.add(f"base_{value}", f"Base value for {label} (log-odds)", result.base[:, k])
        for k, (value, label) in named
    ]
    roles["shap"] = [
        new.add(f"shap_{f.name}_{value}", f"SHAP of {f.title} for {label}", result.shap[:, k, j])
        for k, (value, label) in named
        for j, f in enumerate(factors)
    ]
    features = extended(layer, new)

    def kept_as(name: str) -> str:
        return str(features.fields.at(layer.source.fields().lookupField(name)).name())

    roles["observed"] = [kept_as(severity)]
    roles["values"] = [borrowed.get(f.name) or kept_as(f.field) for f in factors]
    notes = {
        "role": "crashes",
        "run": run_mark(analysis, districts),
        "classes": asdict(classes),
        "factors": [factor_to_plain(factor) for factor in factors],
        "beats_frequencies": analysis.quality.beats_frequencies or not analysis.quality.crashes,
    }
    shown = Categorised("raised_for", [categories[at] for at in _legend_order(step, categories)])
    words = {"predicted": dict(zip(classes.labels, classes.values, strict=True))}
    return features, Explorable(shown, notes, roles, words)


def cell_table(analysis: Analysis, districts: Districts | None) -> tuple[Features, Symbology]:
    names = districts.names if districts else []
    of_crash = districts.of_crash if districts else np.full(len(analysis.observed), -1)
    cells, new = confusion_cells(analysis, of_crash, len(names)), FieldList()
    values = analysis.model.classes.values
    new.add("district", "District", pick(names, cells.district))
    new.add("observed", "Observed class", pick(values, cells.observed))
    new.add("predicted", "Class most raised above its base rate", pick(values, cells.predicted))
    new.add("crashes", "Crashes", cells.crashes)
    new.add("top_factor", "Strongest factor", leading(cells.mean_size, analysis)[0])
    for j, factor in enumerate(analysis.model.factors):
        of = f"SHAP of {factor.title} for the predicted class"
        new.add(f"abs_{factor.name}", f"Mean absolute {of}", cells.mean_size[:, j])
        new.add(f"mean_{factor.name}", f"Mean {of}", cells.mean[:, j])
    return plain_table(new)


def plain_table(fields: Sequence[NewField]) -> tuple[Features, Symbology]:
    nowhere = QgsCoordinateReferenceSystem()
    return created(None, Qgis.WkbType.NoGeometry, nowhere, fields), Plain(GREY)


def road_layer(
    roads: InputLayer, road_of_crash: Ints, analysis: Analysis
) -> tuple[Features, Symbology]:
    crashes, effects = road_effects(analysis, road_of_crash, len(roads))
    (top, effect), new = leading(effects, analysis), FieldList()
    on = f"on the log-odds of {analysis.model.classes.severe_words}"
    new.add("crashes", "Crashes", crashes, tip=True)
    new.add("top_factor", "Leading factor", top)
    new.add("top_effect", f"Its mean effect {on}", effect, tip=True)
    titles = {factor.name: factor.title for factor in analysis.model.factors}
    pairs = zip(top, effect > 0, strict=True)
    words = [name and leading_words(titles[name], raises) for name, raises in pairs]
    new.add("leading", "In the model (not a cause)", np.array(words, dtype=object), tip=True)
    for j, (name, title) in enumerate(titles.items()):
        new.add(f"fx_{name}", f"Mean effect of {title} {on}", effects[:, j])
    leads = Counter(top.tolist())
    ranked = sorted(filter(leads.get, titles), key=lambda name: -leads[name])
    symbology = leading_factor_map("leading", [titles[name] for name in ranked], set(words))
    return extended(roads, new), symbology


def _legend_order(step: Ints, categories: Sequence[Category]) -> list[int]:
    """The categories that occur: the gravest first, and the unscored last."""
    return sorted(np.unique(step).tolist(), key=lambda at: (at == len(categories) - 1, -at))
