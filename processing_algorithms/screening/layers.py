"""Ranked sites as a styled layer."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, NewField, extended
from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.screening.screening import RISK_CLASSES, Screening
from ...roadrisk_qgis.palette import PROBABILITY

_MEANINGS = (
    "very likely fewer crashes than similar sites",
    "likely fewer",
    "no clear difference",
    "likely more",
    "very likely more, and in the top 5%",
)


def ranked_layer(table: InputTable, result: Screening) -> tuple[Features, Symbology]:
    by_row, shared_out = result.by_row, result.shared_out
    exposure = "entering vehicles" if result.rows.length is None else "vehicle-km"
    risk = by_row(result.risk_class)
    fields = [
        NewField("predicted", "Crashes at similar sites", result.functions.predicted),
        NewField("expected", "Expected crashes", shared_out(result.expected)),
        NewField("exp_lo", "Expected crashes, lower 95% limit", shared_out(result.low)),
        NewField("exp_hi", "Expected crashes, upper 95% limit", shared_out(result.high)),
        NewField("excess", "Excess crashes", shared_out(result.excess)),
        NewField("p_excess", "Probability of an excess", by_row(result.p_excess)),
        NewField("score", f"Excess crashes per {result.per}", by_row(result.score)),
        NewField("rank", "Rank (1 is worst)", by_row(result.rank), whole=True),
        NewField("risk_class", "Risk class (5 is worst)", risk, whole=True, in_tip=False),
        NewField("rate", f"Crashes per million {exposure}", by_row(result.rate), in_tip=False),
        NewField("crit_rate", "Critical rate (95%)", by_row(result.critical_rate), in_tip=False),
    ]
    labels = [f"{name}: {meaning}" for name, meaning in zip(RISK_CLASSES, _MEANINGS, strict=True)]
    missing = "Not ranked" if np.isnan(risk).any() else None
    edges = [0.5 + step for step in range(len(labels) + 1)]
    return extended(table, fields), Graduated("risk_class", edges, labels, PROBABILITY, missing)
