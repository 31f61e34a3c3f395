"""A saved layer of explained crashes, read back into arrays for the explorer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsVectorLayer, QgsVectorLayerFeatureSource

from ...roadrisk_qgis.layers.values import plain_values
from ...roadrisk_qgis.models.arrays import Floats, Ints
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.parsing import Column
from ...roadrisk_qgis.models.progress import Progress
from ...roadrisk_qgis.models.severity.classes import Classes
from ...roadrisk_qgis.models.severity.factors import Factor, Values, level_codes
from ...roadrisk_qgis.models.severity.model_file import (
    DAMAGE,
    classes_from_plain,
    factor_from_plain,
)
from .styles import NOTES_VERSION, notes_of

_BATCH = 2048
_NUMBERS = ("p", "base", "measures", "shap")
_TEXTS = ("observed", "predicted", "values", "district")


@dataclass(frozen=True)
class SavedCrashes:
    """A row per feature."""

    classes: Classes
    factors: Sequence[Factor]
    ids: Ints
    observed: Ints
    predicted: Ints
    values: Values
    district_codes: Mapping[str | None, int]
    district: Ints
    probabilities: Values
    base: Values
    lift: Values
    uncertainty: Values
    shap: Values

    def judged_in(self, district: str | None) -> Ints:
        """The rows that have both classes; None stands for everywhere."""
        rows = (self.observed >= 0) & (self.predicted >= 0)
        if district is not None:
            rows &= self.district == self.district_codes.get(district, -1)
        return np.flatnonzero(rows)


def crash_reader(layer: QgsVectorLayer) -> Callable[[Progress], SavedCrashes]:
    """Call this on the main thread, and what it returns on any."""
    notes = notes_of(layer)
    if notes.get("version") != NOTES_VERSION:
        raise InputError("This layer was made by a newer RoadRisk. Update the plugin.")
    try:
        classes = classes_from_plain(notes["classes"])
        factors = [factor_from_plain(plain) for plain in notes["factors"]]
        numbers = [name for role in _NUMBERS for name in notes["fields"][role]]
        texts = [name for role in _TEXTS for name in notes["fields"].get(role, [])]
    except DAMAGE:
        raise InputError("This layer's style is damaged. Run the tool again.") from None
    index = {name: layer.fields().lookupField(name) for name in (*numbers, *texts)}
    if gone := [name for name, at in index.items() if at < 0]:
        raise InputError(f"The field {gone[0]} was removed or renamed. Run the tool again.")
    source, total = QgsVectorLayerFeatureSource(layer), max(layer.featureCount(), 1)
    request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    request.setSubsetOfAttributes(list(index.values()))
    get_numbers, get_texts = (itemgetter(*map(index.get, names)) for names in (numbers, texts))

    def read(progress: Progress) -> SavedCrashes:
        ids, blocks, columns = list[int](), [], [list[Any]() for _ in texts]
        features = source.getFeatures(request)
        try:
            while batch := [(f.id(), f.attributes()) for f in islice(features, _BATCH)]:
                progress(min(len(ids) / total, 1))
                ids += [feature_id for feature_id, _ in batch]
                blocks.append(_as_numbers([get_numbers(row) for _, row in batch]))
                cells = zip(*(get_texts(row) for _, row in batch), strict=True)
                for column, more in zip(columns, cells, strict=True):
                    column += plain_values(list(more))
        finally:
            features.close()
        if not ids:
            raise InputError("This layer has no crashes, or its filter hides them all.")
        named = [Column(f"Field '{n}'", values) for n, values in zip(texts, columns, strict=True)]
        return _assembled(classes, factors, np.array(ids), np.vstack(blocks), named)

    return read


def _as_numbers(rows: list[Any]) -> Values:
    try:
        return np.array(rows, dtype=np.float32)
    except (TypeError, ValueError):  # NULLs, or a format that stores numbers as text.
        columns = (Column("A SHAP field", plain_values(list(c))) for c in zip(*rows, strict=True))
        numbers: list[Floats] = [column.numbers() for column in columns]
        return np.column_stack(numbers).astype(np.float32)


def _assembled(
    classes: Classes, factors: Sequence[Factor], ids: Ints, numbers: Values, texts: list[Column]
) -> SavedCrashes:
    k = len(classes)
    p, base, measures, shap = np.split(numbers, [k, 2 * k, 2 * k + 2], axis=1)
    observed, predicted = (level_codes(column.labels(), classes.values) for column in texts[:2])
    predicted[np.isnan(numbers).any(axis=1)] = -1
    values = [factor.encode(column) for factor, column in zip(factors, texts[2:], strict=False)]
    names = texts[-1].labels().tolist() if len(texts) > 2 + len(factors) else [None] * len(ids)
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return SavedCrashes(
        classes,
        factors,
        ids,
        observed,
        predicted,
        np.column_stack(values),
        codes,
        np.array([codes[name] for name in names]),
        p,
        base,
        measures[:, 0],
        measures[:, 1],
        shap.reshape(len(ids), k, len(factors)),
    )
