"""Bayesian rates as features, styled by rate and by the probability of a high one."""

from dataclasses import dataclass, replace

import numpy as np
from qgis.core import Qgis, QgsFeatureRenderer, QgsVectorLayer

from ...roadrisk_qgis.layers.features import NewField
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop, period_numbers
from ...roadrisk_qgis.layers.styles import Graduated, Names, Symbology
from ...roadrisk_qgis.models.rates.fitting import RateFit
from ...roadrisk_qgis.models.rates.units import RateUnit
from . import fields as f

_MISSING = "Not predicted"


@dataclass(frozen=True)
class OverTime:
    """A symbology whose features the temporal controller shows period by period."""

    symbology: Symbology

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        return self.symbology.renderer(kind, names)

    def decorate(self, layer: QgsVectorLayer, names: Names) -> None:
        time = layer.temporalProperties()
        time.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        time.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginExcludeEnd)
        time.setStartField(names[f.START.name])
        time.setEndField(names[f.END.name])
        time.setIsActive(True)


def rate_fields(fit: RateFit, unit: RateUnit) -> list[NewField]:
    expected, exposure, placed = fit.expected, fit.rows.exposure, fit.by_input_row
    fields = [
        f.FITTED.of(placed(expected.mean)),
        f.FIT_LOW.of(placed(expected.low)),
        f.FIT_HIGH.of(placed(expected.high)),
    ]
    if unit.is_rate:
        rates = {f.RATE: expected.mean, f.RATE_LOW: expected.low, f.RATE_HIGH: expected.high}
        fields += [
            field.of(placed(counts / exposure * unit.per), unit=unit.label)
            for field, counts in rates.items()
        ]
    fields += [
        f.RELATIVE_RISK.of(placed(fit.relative_risk), overall=_overall(unit)),
        f.P_EXCEED.of(placed(expected.p_above), overall=_overall(unit)),
    ]
    for field, values in zip((f.COUNT_LOW, f.COUNT_HIGH), fit.count_interval(), strict=True):
        fields.append(replace(field.of(placed(values)), in_tip=bool(np.isfinite(values).any())))
    periods = fit.data.periods
    if periods:
        fields.append(f.PERIOD_NUMBER.of(period_numbers(periods.time)))
    if periods and periods.starts is not None and (ends := periods.ends()) is not None:
        fields += [f.START.of(periods.starts), f.END.of(ends)]
    return fields


def rate_symbologies(fields: list[NewField], unit: RateUnit) -> tuple[Symbology, Symbology]:
    """By rate, or by count if there is none; and by probability."""
    values = {new.name: new.values for new in fields}
    shown = (f.RATE if unit.is_rate else f.FITTED).name
    label = unit.label if unit.is_rate else "(expected count, not a rate)"
    missing = _MISSING if np.isnan(values[shown]).any() else None
    by_value = Graduated.of(shown, values[shown], label, _MISSING)
    by_probability = Graduated.of_probability(f.P_EXCEED.name, _overall(unit), missing)

    def arranged(classes: Graduated) -> Symbology:
        if f.PERIOD_NUMBER.name not in values:
            return classes
        latest = LatestOnTop(classes, f.PERIOD_NUMBER.name, (f.COUNT_HIGH.name, "{} IS NULL"))
        return OverTime(latest) if f.START.name in values else latest

    return arranged(by_value), arranged(by_probability)


def _overall(unit: RateUnit) -> str:
    return "the overall rate" if unit.is_rate else "the mean count"
