"""What the reports of straight-line and network kriging both say."""

from collections.abc import Sequence

from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.kriging.predictor import Prediction
from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingFit
from ...roadrisk_qgis.models.kriging.validation import LeaveOneOut, Signal, rmse_gain
from ...roadrisk_qgis.models.kriging.variogram import Variogram
from ...roadrisk_qgis.models.regression import Coefficient
from ...roadrisk_qgis.models.wording import VERY_LIKELY
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Section
from ...roadrisk_qgis.reports.tables import coefficients_table, dropped_table

EVIDENCE = (
    "Evidence is the gain in log likelihood over a model with no spatial pattern; below 3 it "
    "may be chance."
)


def findings(
    fit: KrigingFit, signal: Signal, left_out: LeaveOneOut, prediction: Prediction, alike: str
) -> list[str]:
    """The headline, then its paragraphs. `fit` gives the data and the regression alone."""
    name, has_trend = fit.observations.name, bool(fit.sample.design.terms)
    gain = rmse_gain(left_out, fit.trend_alone)
    baseline = "the regression alone" if has_trend else "the overall mean"
    better = f"{gain:.1%} better than" if gain >= 0.0005 else "no better than"
    check = f"Kriging predicts a left-out feature {better} {baseline}."
    if signal is Signal.NONE:
        shown = " The map shows little but the covariates' effects." if has_trend else ""
        lines = [
            f"No spatial pattern was found in {name}.",
            f"{check}{shown} Do not choose sites by where they lie on this map.",
        ]
    elif signal is Signal.WEAK:
        lines = [
            f"The spatial pattern in {name} is weak.",
            f"{check} Most of the difference between features is chance or very local. Act on the "
            "probability of being above the threshold, and not on the prediction's colour alone.",
        ]
    else:
        lines = [f"There is a clear spatial pattern in {name}.", f"{check} {alike}"]

    hotspots, predicted = prediction.hotspots, prediction.predicted
    what = "the overall mean" if fit.settings.threshold is None else "the threshold"
    because = ", counting their covariates' effects" if has_trend else ""
    lines.append(
        f"{hotspots:,} of {predicted:,} features ({hotspots / predicted:.1%}) are very likely "
        f"(over {VERY_LIKELY:.0%}) above {what} of {number(fit.threshold)}{because}."
    )
    if not left_out.honest_errors:
        rmsse = left_out.measures().rmsse
        fault = "small, so the probabilities are too sure" if rmsse > 1 else "large"
        lines.append(f"The standard errors are too {fault}: RMSSE is {rmsse:.2f} and should be 1.")
    if fit.sample.left_out:
        lines.append(f"Left out of the fit: {describe_left_out(fit.sample.left_out)}.")
    if missing := len(prediction.value) - predicted:
        lines.append(
            f"Not predicted: {missing:,} with no geometry, no covariate, or a class without data."
        )
    return lines


def trend_section(fit: KrigingFit, coefficients: Sequence[Coefficient]) -> Section:
    method = "ordinary" if fit.settings.ordinary_trend else "generalised"
    text = f"The trend was fitted by {method} least squares."
    if fit.sample.design.terms:
        text += (
            f" Its covariates explain {max(fit.adjusted_r2, 0):.1%} of the variation between "
            "features (adjusted R²). An effect is an association, and need not be a cause."
        )
    else:
        text += " It has no covariates, and is one mean for the whole area."
    dropped = [dropped_table(fit.dropped)] if fit.dropped else []
    return Section("Covariates", [text, coefficients_table(coefficients), *dropped])


def noise_text(variogram: Variogram, weighted: bool) -> str:
    sampling = f" + {number(variogram.sampling)} / sample size" if weighted else ""
    noise = number(variogram.nugget) + sampling
    return f"A feature's own noise has the variance {noise}, and is not mapped."


def kriging_summary(
    fit: KrigingFit, signal: Signal, coefficients: Sequence[Coefficient], prediction: Prediction
) -> dict[str, object]:
    hotspots, predicted = prediction.hotspots, prediction.predicted
    return {
        "value": fit.observations.name,
        "spatial_signal": signal,
        "threshold": fit.threshold,
        "features": {
            "total": len(fit.observations.values),
            "used": len(fit.sample.rows),
            "left_out": fit.sample.left_out,
            "predicted": predicted,
            "very_likely_above": hotspots,
        },
        "coefficients": coefficients,
        "dropped": fit.dropped,
        "adjusted_r2": fit.adjusted_r2,
        "regression_alone": fit.trend_alone.measures(),
    }
