"""A severity analysis by district: the district layer, and the table of factor values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...roadrisk_qgis.layers.features import Features, extended
from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Symbology
from ...roadrisk_qgis.models.arrays import Ints, Labels
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.departures import VERDICTS
from ...roadrisk_qgis.models.severity.districts import DistrictResults
from . import fields as f
from .layers import FieldList, pick, plain_table, run_mark
from .styles import Explorable, verdict_map

MOST_VALUES = 300
"""The commonest factor values get fields; a GeoPackage holds 2,000."""
_NAMED_FINDINGS = 3


def district_layer(
    layer: InputLayer, analysis: Analysis, results: DistrictResults, every: Account, scored: Account
) -> tuple[Features, Symbology]:
    """`every` is the account of all the crashes, and `scored` of those that the model scored."""
    districts, severe, new = results.districts, analysis.model.classes.severe_words, FieldList()

    def add(field: Field, values: NDArray[Any], of: Account | None = None, /, **words: str) -> str:
        return new.add(field, values[districts.of_feature], of, severe=severe, **words)

    add(f.DISTRICT_NAME, np.array(districts.names, dtype=object))
    measures = [add(f.CRASHES, results.crashes, every)]
    for attribute, field in f.MEASURES.items():
        values = [getattr(quality, attribute) if quality else np.nan for quality in results.quality]
        measures.append(add(field, np.array(values)))
    unjudged = (results.tally.crashes == 0) & (results.crashes > 0)
    add(f.SEVERE, np.where(unjudged, np.nan, results.tally.severe), _severe(scored, analysis))
    add(f.EXPECTED, np.where(unjudged, np.nan, results.tally.expected))
    odds, low, high = results.departure.odds_ratios()
    add(f.ODDS_RATIO, odds)
    add(f.ODDS_LOW, low)
    add(f.ODDS_HIGH, high)
    add(f.VERDICT, _words(results.verdict))
    findings = [_findings(results, district) for district in range(len(districts.names))]
    add(f.STANDS_OUT, np.array(findings, dtype=object))

    commonest = np.argsort(-results.value_crashes.sum(axis=0), kind="stable")[:MOST_VALUES]
    effects, verdicts, words = [], [], []
    for column in np.sort(commonest):
        value = results.factor_values[column]
        stem = f"{analysis.model.factors[value.factor].name}_{value.label}"[:55]
        named = {"factor_value": stem, "words": value.words}
        effects.append(add(f.VALUE_EFFECT, results.mean_effect[:, column], **named))
        verdicts.append(add(f.VALUE_VERDICT, _words(results.local_verdict[:, column]), **named))
        words.append(value.words)
    notes = {"role": "districts", "run": run_mark(analysis, districts), "values": words}
    roles = {
        "district": [f.DISTRICT_NAME.name],
        "summary": [field.name for field in (f.VERDICT, f.SEVERE, f.EXPECTED, f.STANDS_OUT)],
        "measures": measures,
        "effects": effects,
        "local": verdicts,
    }
    return extended(layer, new), Explorable(verdict_map(f.VERDICT.name, severe), notes, roles)


def effect_table(
    analysis: Analysis, results: DistrictResults, scored: Account
) -> tuple[Features, Symbology]:
    """A row for each factor value that occurs in a district."""
    district, column = cells = np.nonzero(results.value_crashes)
    severe, values, new = analysis.model.classes.severe_words, results.factor_values, FieldList()
    factors = [analysis.model.factors[value.factor].name for value in values]
    tally = results.value_tally
    judged, observed = tally.crashes[cells] > 0, _severe(scored, analysis)
    new.add(f.DISTRICT_NAME, pick(results.districts.names, district))
    new.add(f.FACTOR, pick(factors, column))
    new.add(f.VALUE, pick([value.label for value in values], column))
    new.add(f.VALUE_CRASHES, results.value_crashes[cells], scored)
    new.add(f.EFFECT, results.mean_effect[cells], severe=severe)
    new.add(f.SEVERE, np.where(judged, tally.severe[cells], np.nan), observed, severe=severe)
    new.add(f.EXPECTED, np.where(judged, tally.expected[cells], np.nan))
    odds, low, high = results.local.odds_ratios()
    new.add(f.LOCAL_ODDS_RATIO, odds[cells])
    new.add(f.ODDS_LOW, low[cells])
    new.add(f.ODDS_HIGH, high[cells])
    new.add(f.LOCAL_VERDICT, _words(results.local_verdict[cells]))
    return plain_table(new)


def _severe(account: Account, analysis: Analysis) -> Account:
    return account.where(f"they were {analysis.model.classes.severe_words}")


def _words(verdicts: Ints) -> Labels:
    return pick(VERDICTS, verdicts)


def _findings(results: DistrictResults, district: int) -> str | None:
    texts = [
        f"{results.factor_values[column].words} "
        f"({VERDICTS[results.local_verdict[district, column]]})"
        for column in results.findings(district)[:_NAMED_FINDINGS]
    ]
    return "; ".join(texts) or None
