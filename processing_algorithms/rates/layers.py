"""Bayesian rates as features, styled by rate and by the probability of a high one."""

from dataclasses import dataclass

import numpy as np
from qgis.core import Qgis, QgsFeatureRenderer, QgsVectorLayer

from ...roadrisk_qgis.layers.features import NewField
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop, period_numbers
from ...roadrisk_qgis.layers.styles import Graduated, Names, Symbology
from ...roadrisk_qgis.models.rates.fitting import RateFit
from ...roadrisk_qgis.models.rates.units import RateUnit

_START, _END = "time_from", "time_to"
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
        time.setStartField(names[_START])
        time.setEndField(names[_END])
        time.setIsActive(True)


def rate_fields(fit: RateFit, unit: RateUnit) -> list[NewField]:
    expected, exposure, placed = fit.expected, fit.rows.exposure, fit.by_input_row
    fields = [
        NewField("fitted", "Expected count", placed(expected.mean)),
        NewField("fit_lo", "Expected count, lower 95% limit", placed(expected.low)),
        NewField("fit_hi", "Expected count, upper 95% limit", placed(expected.high)),
    ]
    if unit.is_rate:
        fields += [
            NewField(name, alias, placed(values / exposure * unit.per))
            for name, alias, values in (
                ("rate", f"Rate ({unit.label})", expected.mean),
                ("rate_lo", "Rate, lower 95% limit", expected.low),
                ("rate_hi", "Rate, upper 95% limit", expected.high),
            )
        ]
    overall, relative = _overall(unit), expected.mean / exposure / fit.rows.overall_rate
    fields += [
        NewField("rel_risk", f"Multiple of {overall}", placed(relative)),
        NewField("p_exceed", f"Probability of being above {overall}", placed(expected.p_above)),
    ]
    for name, end, values in zip(
        ("lo", "hi"), ("lower", "upper"), fit.count_interval(), strict=True
    ):
        alias = f"Forecast count, {end} 95% limit"
        forecasts = bool(np.isfinite(values).any())
        fields.append(NewField(f"count_{name}", alias, placed(values), True, in_tip=forecasts))
    periods = fit.data.periods
    if periods:
        fields.append(period_numbers(periods.time))
    if periods and periods.starts is not None and (ends := periods.ends()) is not None:
        fields.append(NewField(_START, "Period from", periods.starts))
        fields.append(NewField(_END, "Period until (excluded)", ends, in_tip=False))
    return fields


def rate_symbologies(fields: list[NewField], unit: RateUnit) -> tuple[Symbology, Symbology]:
    """By rate, or by count if there is none; and by probability."""
    values = {new.name: new.values for new in fields}
    shown = "rate" if unit.is_rate else "fitted"
    label = unit.label if unit.is_rate else "(expected count, not a rate)"
    missing = _MISSING if np.isnan(values[shown]).any() else None
    by_value = Graduated.of(shown, values[shown], label, _MISSING)
    by_probability = Graduated.of_probability("p_exceed", _overall(unit), missing)

    def arranged(classes: Graduated) -> Symbology:
        if "period_no" not in values:
            return classes
        latest = LatestOnTop(classes, "period_no", ("count_hi", "{} IS NULL"))
        return OverTime(latest) if _START in values else latest

    return arranged(by_value), arranged(by_probability)


def _overall(unit: RateUnit) -> str:
    return "the overall rate" if unit.is_rate else "the mean count"
