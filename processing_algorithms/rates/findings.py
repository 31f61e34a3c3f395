"""What a fit of Bayesian rates found, in plain words."""

from collections.abc import Iterator

import numpy as np

from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.rates.effects import RateEffect
from ...roadrisk_qgis.models.rates.fitting import WITH_EXTRA, RateFit
from ...roadrisk_qgis.models.rates.units import RateUnit
from ...roadrisk_qgis.palette import number

_EFFECTS_IN_WORDS = 4


def headline(fit: RateFit, unit: RateUnit) -> str:
    what = "rate" if unit.is_rate else "count"
    level = "the overall rate" if unit.is_rate else "the mean"
    overall = f"{level} of {number(fit.rows.overall_rate * unit.per)} {unit.label}"
    rows, high = f"{len(fit.rows.counted):,} {_noun(fit)}", fit.verdicts.above
    if not high:
        return f"None of the {rows} has a {what} that is clearly above {overall}."
    verb = "has" if high == 1 else "have"
    return f"{high:,} of {rows} very likely {verb} an underlying {what} above {overall}."


def findings(fit: RateFit, unit: RateUnit) -> Iterator[str]:
    counted, model = len(fit.rows.counted), fit.chosen.posterior.model
    verdicts = fit.verdicts
    if verdicts.above or verdicts.below:
        wrong, low, unclear = verdicts.false_alarms, verdicts.below, verdicts.unclear
        doubt = f" About {wrong:,.0f} of the high ones will not really be." if wrong >= 0.5 else ""
        rest = f", and for {unclear:,} the data cannot tell" if unclear else ""
        below = f"{low:,} {'is' if low == 1 else 'are'} very likely below"
        yield f"Very likely means a probability over 95%. {below}{rest}.{doubt}"
    else:
        yield "The model found no differences that chance cannot explain, so do not rank by them."
    if not unit.is_rate:
        yield "There is no exposure, so these are counts, not rates: they rise with traffic."
    others = len(fit.candidates) - 1
    yield f"Model: {model.name}{f', chosen from the {others + 1} below' if others else ''}."
    yield from _effects(fit)
    if predicted := len(fit.rows.source) - counted:
        yield f"Rows predicted, because they have no count: {predicted:,}."
    if fit.rows.left_out:
        yield f"Rows left out, and without an estimate: {describe_left_out(fit.rows.left_out)}."
    if fit.rows.area is None and (repeated := fit.rows.repeated_periods):
        yield (
            f"Periods with more than one count: {repeated:,}. If those rows are different "
            "areas, set AREA_ID; otherwise check their dates."
        )
    yield from fit.data.remarks


def warnings(fit: RateFit) -> Iterator[str]:
    """Signs that the intervals are not to be trusted."""
    model, checks = fit.chosen.posterior.model, fit.checks
    if checks.too_narrow:
        cure = "Set FAMILY and SPATIAL to best." if len(fit.candidates) < 2 else ""
        yield (
            f"The model's intervals are too narrow: only {checks.coverage:.0%} of the counts lie "
            f"in their 95% predictive interval. {cure}"
        ).strip()
    if checks.in_space and checks.in_space.matters:
        yield (
            f"Neighbouring areas still err alike (Moran's I {checks.in_space.value:.2f}), so the "
            "covariates' effects are less sure than they look."
        )
    if checks.in_time and checks.in_time.matters:
        yield (
            f"Consecutive periods still err alike (correlation {checks.in_time.value:.2f}), so "
            "the covariates' effects and any forecasts are less sure than they look."
        )
    if conflict := fit.chosen.prior_conflict:
        name, strain = conflict
        yield (
            f"The priors conflict with the data: the estimate for {name} ends {strain:.0f} "
            "prior SDs from its prior mean."
        )
    if capped := model.counts_above_clamp:
        limit = np.exp(model.max_log_count)
        yield f"The clamp allows no mean above {limit:,.0f}, and {capped:,} counts are above that."


def percent(ratio: float) -> str:
    change = 100 * (ratio - 1)
    return f"{'+' if change >= 0 else '-'}{number(abs(change), 2)}%"


def _effects(fit: RateFit) -> Iterator[str]:
    if fit.variants:
        best, other = fit.ranked_variants("loo")
        gap = f"{other.difference:,.1f} in log score, standard error {other.dse:,.1f}"
        if best.model != WITH_EXTRA:
            yield (
                f"The extra covariates do not improve the predictions (worse by {gap}), so the "
                "output and its forecasts leave them out."
            )
        else:
            how = "clearly improve" if other.clearly_behind else "improve, but not clearly,"
            yield f"The extra covariates {how} the predictions (by {gap}); the output uses them."
    effects = fit.chosen.effects
    clear_ones = [effect for effect in effects if effect.clear]
    clear_ones.sort(key=lambda effect: -abs(effect.coefficient.mean) / effect.coefficient.sd)
    if clear_ones:
        listed = "; ".join(map(_in_words, clear_ones[:_EFFECTS_IN_WORDS]))
        yield f"Clearest effects on the rate: {listed}. These are associations, not proven causes."
    elif effects:
        yield "No covariate has a clear effect."


def _in_words(effect: RateEffect) -> str:
    ratio = effect.rate_ratio
    change = "" if effect.transform == "classes" else f", {effect.change}"
    ends = f"{percent(ratio.low)} to {percent(ratio.high)}"
    return f"{effect.term}{change}: {percent(ratio.mean)} ({ends})"


def _noun(fit: RateFit) -> str:
    rows = fit.rows
    areas = rows.area is not None and rows.area.max() > 0
    periods = len(np.unique(rows.time)) if rows.time is not None else 0
    if areas:
        return "area-periods" if periods > 1 else "rows" if rows.is_panel else "areas"
    return "periods" if periods >= 0.9 * len(rows.counted) else "rows"
