"""A severity analysis by district: the district layer, and the table of factor values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...roadrisk_qgis.layers.features import Features, extended
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Symbology
from ...roadrisk_qgis.models.arrays import Ints, Labels
from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.departures import VERDICTS
from ...roadrisk_qgis.models.severity.districts import DistrictResults
from .layers import FieldList, pick, plain_table, run_mark
from .styles import Explorable, verdict_map

MOST_VALUES = 300
"""The commonest factor values get fields; a GeoPackage holds 2,000."""
_NAMED_FINDINGS = 3
_MEASURES = {
    "accuracy": ("accuracy", "Share predicted right"),
    "recall": ("macro_recall", "Macro recall"),
    "precision": ("macro_precision", "Macro precision"),
    "f1": ("macro_f1", "Macro F1"),
    "log_loss": ("log_loss", "Log loss"),
    "base_loss": ("base_log_loss", "Log loss of the class frequencies"),
}


def district_layer(
    layer: InputLayer, analysis: Analysis, results: DistrictResults
) -> tuple[Features, Symbology]:
    districts, severe, new = results.districts, analysis.model.classes.severe_words, FieldList()

    def add(name: str, alias: str, values: NDArray[Any], tip: bool = False) -> str:
        return new.add(name, alias, values[districts.of_feature], tip, whole=name == "severe")

    add("district", "District", np.array(districts.names, dtype=object), tip=True)
    measures = [add("crashes", "Crashes", results.crashes, tip=True)]
    for name, (attribute, alias) in _MEASURES.items():
        values = [getattr(quality, attribute) if quality else np.nan for quality in results.quality]
        measures.append(add(name, alias, np.array(values), tip=name == "recall"))
    unjudged = np.where((results.tally.crashes == 0) & (results.crashes > 0), np.nan, 1)
    add("severe", f"Crashes that were {severe}", results.tally.severe * unjudged, tip=True)
    add("expected", "Expected by the model", results.tally.expected * unjudged, tip=True)
    odds, low, high = results.departure.odds_ratios()
    add("odds_ratio", "Odds ratio, observed to expected", odds, tip=True)
    add("or_lo", "Odds ratio, lower 95% limit", low, tip=True)
    add("or_hi", "Odds ratio, upper 95% limit", high, tip=True)
    add("verdict", "Against the model's expectation", _words(results.verdict), tip=True)
    findings = [_findings(results, district) for district in range(len(districts.names))]
    add("stands_out", "Unlike in other districts", np.array(findings, dtype=object), tip=True)

    commonest = np.argsort(-results.value_crashes.sum(axis=0), kind="stable")[:MOST_VALUES]
    effects, verdicts, words = [], [], []
    for column in np.sort(commonest):
        value = results.factor_values[column]
        stem = f"{analysis.model.factors[value.factor].name}_{value.label}"[:55]
        alias = f"Mean effect of {value.words} on the log-odds of {severe}"
        effects.append(add(f"fx_{stem}", alias, results.mean_effect[:, column]))
        alias = f"{value.words}, against other districts"
        verdicts.append(add(f"vs_{stem}", alias, _words(results.local_verdict[:, column])))
        words.append(value.words)
    notes = {"role": "districts", "run": run_mark(analysis, districts), "values": words}
    roles = {
        "district": ["district"],
        "summary": ["verdict", "severe", "expected", "stands_out"],
        "measures": measures,
        "effects": effects,
        "local": verdicts,
    }
    return extended(layer, new), Explorable(verdict_map("verdict", severe), notes, roles)


def effect_table(analysis: Analysis, results: DistrictResults) -> tuple[Features, Symbology]:
    """A row for each factor value that occurs in a district."""
    district, column = cells = np.nonzero(results.value_crashes)
    severe, values, new = analysis.model.classes.severe_words, results.factor_values, FieldList()
    factors = [analysis.model.factors[value.factor].name for value in values]
    tally = results.value_tally
    unjudged = np.where(tally.crashes[cells] > 0, 1, np.nan)
    new.add("district", "District", pick(results.districts.names, district))
    new.add("factor", "Factor", pick(factors, column))
    new.add("value", "Value", pick([value.label for value in values], column))
    new.add("crashes", "Crashes", results.value_crashes[cells])
    new.add("effect", f"Mean effect on the log-odds of {severe}", results.mean_effect[cells])
    new.add("severe", f"Crashes that were {severe}", tally.severe[cells] * unjudged, whole=True)
    new.add("expected", "Expected by the model", tally.expected[cells] * unjudged)
    odds, low, high = results.local.odds_ratios()
    new.add("odds_ratio", "Its effect here over that in other districts", odds[cells])
    new.add("or_lo", "Odds ratio, lower 95% limit", low[cells])
    new.add("or_hi", "Odds ratio, upper 95% limit", high[cells])
    new.add("verdict", "Against other districts", _words(results.local_verdict[cells]))
    return plain_table(new)


def _words(verdicts: Ints) -> Labels:
    return pick(VERDICTS, verdicts)


def _findings(results: DistrictResults, district: int) -> str | None:
    texts = [
        f"{results.factor_values[column].words} "
        f"({VERDICTS[results.local_verdict[district, column]]})"
        for column in results.findings(district)[:_NAMED_FINDINGS]
    ]
    return "; ".join(texts) or None
