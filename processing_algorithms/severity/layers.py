"""A severity analysis as layers: the crashes, the confusion cells and the roads."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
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
from ...roadrisk_qgis.layers.fields import Field, field_name
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Plain, Symbology
from ...roadrisk_qgis.models.arrays import Ints, Labels
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.districts import Districts
from ...roadrisk_qgis.models.severity.factors import Kind
from ...roadrisk_qgis.models.severity.model_file import factor_to_plain
from ...roadrisk_qgis.models.severity.summaries import confusion_cells, leading, road_effects
from ...roadrisk_qgis.palette import GREY
from . import fields as f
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
        self, field: Field, values: NDArray[Any], account: Account | None = None, /, **words: str
    ) -> str:
        """The name that the field gets."""
        new = field.of(values, account, **words)
        self.append(replace(new, name=unused_name(new.name, [other.name for other in self])))
        return self[-1].name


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
    layer: InputLayer,
    severity: str,
    analysis: Analysis,
    districts: Districts | None,
    roads: InputLayer | None,
) -> tuple[Features, Symbology]:
    classes, factors, result = analysis.model.classes, analysis.model.factors, analysis.explanation
    named = [
        {"severity": value, "label": label}
        for value, label in zip(classes.values, classes.labels, strict=True)
    ]
    categories, lift, new = lift_categories(classes), result.lift, FieldList()
    step = result.predicted * (len(LIFT_EDGES) + 1) + np.digitize(lift, LIFT_EDGES)
    step[~result.scored] = len(categories)
    categories.append(Category(NOT_SCORED, NOT_SCORED, GREY, 0.0))
    right = np.where(analysis.judged, result.predicted == analysis.observed, np.nan)

    new.add(f.PREDICTED, pick(classes.values, result.predicted))
    new.add(f.RAISED_FOR, pick([c.label for c in categories], step))
    new.add(f.LIFT, lift)
    roles = {
        "predicted": [f.PREDICTED.name],
        "p": [
            new.add(f.PROBABILITY, result.probabilities[:, k], **of) for k, of in enumerate(named)
        ],
        "measures": [f.LIFT.name, f.UNCERTAINTY.name],
    }
    new.add(f.CORRECT, right)
    new.add(f.UNCERTAINTY, result.uncertainty)
    new.add(f.TOP_FACTOR, leading(result.shap_of_predicted, analysis)[0])
    if districts:
        roles["district"] = [new.add(f.DISTRICT, pick(districts.names, districts.of_crash))]
    borrowed = {}
    for factor, values in zip(factors, analysis.values.T, strict=True):
        if factor.of_road and roads:
            if factor.kind is Kind.CATEGORY:
                values = pick(factor.levels, np.nan_to_num(values, nan=-1).astype(np.int64))
            # A stored model may use an outcome, whose copy must not pass for a safe factor.
            role = roads.note(factor.field).role
            field = replace(f.OF_ROAD, name=field_name(factor.name), role=role)
            borrowed[factor.name] = new.add(field, values, title=factor.title)
    roles["base"] = [new.add(f.BASE, result.base[:, k], **of) for k, of in enumerate(named)]
    roles["shap"] = [
        new.add(f.SHAP, result.shap[:, k, j], factor=factor.name, title=factor.title, **of)
        for k, of in enumerate(named)
        for j, factor in enumerate(factors)
    ]
    features = extended(layer, new, account=layer.lineage.rows)

    def kept_as(name: str) -> str:
        return str(features.fields.at(layer.source.fields().lookupField(name)).name())

    roles["observed"] = [kept_as(severity)]
    roles["values"] = [borrowed.get(one.name) or kept_as(one.field) for one in factors]
    notes = {
        "role": "crashes",
        "run": run_mark(analysis, districts),
        "classes": asdict(classes),
        "factors": [factor_to_plain(factor) for factor in factors],
        "beats_frequencies": analysis.quality.beats_frequencies or not analysis.quality.crashes,
    }
    shown = Categorised(
        f.RAISED_FOR.name, [categories[at] for at in _legend_order(step, categories)]
    )
    words = {f.PREDICTED.name: dict(zip(classes.labels, classes.values, strict=True))}
    return features, Explorable(shown, notes, roles, words)


def cell_table(analysis: Analysis, districts: Districts | None) -> tuple[Features, Symbology]:
    names = districts.names if districts else []
    of_crash = districts.of_crash if districts else np.full(len(analysis.observed), -1)
    cells, new = confusion_cells(analysis, of_crash, len(names)), FieldList()
    values = analysis.model.classes.values
    new.add(f.DISTRICT, pick(names, cells.district))
    new.add(f.OBSERVED, pick(values, cells.observed))
    new.add(f.PREDICTED, pick(values, cells.predicted))
    new.add(f.CELL_CRASHES, cells.crashes)
    new.add(f.CELL_FACTOR, leading(cells.mean_size, analysis)[0])
    for j, factor in enumerate(analysis.model.factors):
        new.add(f.CELL_SIZE, cells.mean_size[:, j], factor=factor.name, title=factor.title)
        new.add(f.CELL_MEAN, cells.mean[:, j], factor=factor.name, title=factor.title)
    return plain_table(new)


def plain_table(fields: Sequence[NewField]) -> tuple[Features, Symbology]:
    nowhere = QgsCoordinateReferenceSystem()
    untipped = [replace(new, in_tip=False) for new in fields]
    return created(None, Qgis.WkbType.NoGeometry, nowhere, untipped), Plain(GREY)


def road_layer(
    roads: InputLayer, road_of_crash: Ints, analysis: Analysis, account: Account
) -> tuple[Features, Symbology]:
    crashes, effects = road_effects(analysis, road_of_crash, len(roads))
    (top, effect), new = leading(effects, analysis), FieldList()
    severe = analysis.model.classes.severe_words
    new.add(f.ROAD_CRASHES, crashes, account)
    new.add(f.ROAD_FACTOR, top)
    new.add(f.ROAD_TOP_EFFECT, effect, severe=severe)
    titles = {factor.name: factor.title for factor in analysis.model.factors}
    pairs = zip(top, effect > 0, strict=True)
    words = [name and leading_words(titles[name], raises) for name, raises in pairs]
    new.add(f.LEADING, np.array(words, dtype=object))
    for j, (name, title) in enumerate(titles.items()):
        new.add(f.ROAD_EFFECT, effects[:, j], factor=name, title=title, severe=severe)
    leads = Counter(top.tolist())
    ranked = sorted(filter(leads.get, titles), key=lambda name: -leads[name])
    symbology = leading_factor_map(f.LEADING.name, [titles[name] for name in ranked], set(words))
    return extended(roads, new), symbology


def _legend_order(step: Ints, categories: Sequence[Category]) -> list[int]:
    """The categories that occur: the gravest first, and the unscored last."""
    return sorted(np.unique(step).tolist(), key=lambda at: (at == len(categories) - 1, -at))
