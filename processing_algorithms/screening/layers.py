"""Ranked sites as a styled layer."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, extended
from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.screening.screening import RISK_CLASSES, Screening
from ...roadrisk_qgis.palette import PROBABILITY
from . import fields as f

_MEANINGS = (
    "very likely fewer crashes than similar sites",
    "likely fewer",
    "no clear difference",
    "likely more",
    "very likely more, and in the top 5%",
)


def ranked_layer(
    table: InputTable, result: Screening, account: Account | None
) -> tuple[Features, Symbology]:
    """`account` is that of the screened count."""
    by_row, shared_out = result.by_row, result.shared_out
    exposure = "entering vehicles" if result.rows.length is None else "vehicle-km"
    risk = by_row(result.risk_class)
    fields = [
        f.PREDICTED.of(result.functions.predicted),
        f.EXPECTED.of(shared_out(result.expected)),
        f.LOW.of(shared_out(result.low)),
        f.HIGH.of(shared_out(result.high)),
        f.EXCESS.of(shared_out(result.excess)),
        f.P_EXCESS.of(by_row(result.p_excess)),
        f.SCORE.of(by_row(result.score), per=result.per),
        f.RANK.of(by_row(result.rank)),
        f.RISK_CLASS.of(risk),
        f.RATE.of(by_row(result.rate), account, exposure=exposure),
        f.CRITICAL_RATE.of(by_row(result.critical_rate), account, exposure=exposure),
    ]
    labels = [f"{name}: {meaning}" for name, meaning in zip(RISK_CLASSES, _MEANINGS, strict=True)]
    missing = "Not ranked" if np.isnan(risk).any() else None
    edges = [0.5 + step for step in range(len(labels) + 1)]
    return extended(table, fields), Graduated(
        f.RISK_CLASS.name, edges, labels, PROBABILITY, missing
    )
