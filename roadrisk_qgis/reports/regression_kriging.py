"""The report of a regression kriging."""

import numpy as np

from ..models.design import describe_left_out
from ..models.kriging.predictor import Prediction
from ..models.kriging.regression_kriging import KrigingFit, Signal
from ..models.kriging.surface import Surface
from ..models.progress import Progress
from ..palette import distance, number
from .document import Report, Section, Table
from .kriging_figures import leave_one_out_figure, surface_figure, variogram_figure
from .tables import coefficients_table, dropped_table, features_table, measures_table

_VERY_LIKELY = 0.95


def regression_kriging_report(
    fit: KrigingFit, prediction: Prediction, surface: Surface, progress: Progress
) -> Report:
    name, sample, grid = fit.observations.name, fit.sample, surface.grid
    models = {c.predictor.variogram.model.label: c for c in fit.candidates}
    measures = {label: c.leave_one_out.measures() for label, c in models.items()}
    empirical = fit.empirical_variogram(progress)
    cells = int(np.isfinite(surface.bands[0]).sum())
    hotspots = int((prediction.p_exceed > _VERY_LIKELY).sum())
    predicted = int(np.isfinite(prediction.value).sum())

    reach = (
        f", up to {distance(surface.max_distance)} from the data" if surface.max_distance else ""
    )
    variograms = {label: c.predictor.variogram for label, c in models.items()}
    columns = {label.capitalize(): values for label, values in measures.items()}
    sections = [
        Section(
            "Map",
            [
                surface_figure(surface, name, fit.threshold),
                f"{cells:,} cells of {distance(grid.cell_size)} have a value{reach}.",
            ],
        ),
        _trend_section(fit),
        Section(
            "Spatial pattern",
            [
                variogram_figure(empirical, variograms, fit.variogram.model.label, sample.weighted),
                _variogram_table(fit),
                _noise_text(fit),
            ],
        ),
        Section(
            "Leave-one-out check",
            [
                "Each feature was predicted from the others, and compared with its own value.",
                measures_table(columns | {"Regression alone": fit.trend_alone.measures()}),
                leave_one_out_figure(fit.chosen.leave_one_out),
            ],
        ),
        Section("Data", [features_table(len(sample.rows), sample.left_out)]),
    ]
    summary = {
        "value": name,
        "spatial_signal": fit.signal,
        "threshold": fit.threshold,
        "features": {
            "total": len(fit.observations.values),
            "used": len(sample.rows),
            "left_out": sample.left_out,
            "predicted": predicted,
            "very_likely_above": hotspots,
        },
        "coefficients": fit.coefficients,
        "dropped": fit.dropped,
        "adjusted_r2": fit.adjusted_r2,
        "variogram": fit.variogram,
        "empirical_variogram": empirical,
        "leave_one_out": measures[fit.variogram.model.label],
        "regression_alone": fit.trend_alone.measures(),
        "candidates": [
            {
                "variogram": c.predictor.variogram,
                "fitted_by": c.fitted_by,
                "likelihood_gain": c.likelihood_gain,
                "leave_one_out": measures[label],
            }
            for label, c in models.items()
        ],
        "raster": {
            "columns": grid.columns,
            "rows": grid.rows,
            "cell_size": grid.cell_size,
            "cells_with_value": cells,
            "max_distance": surface.max_distance,
        },
    }
    headline, *finding = _finding(fit, hotspots, predicted)
    caution = fit.signal is not Signal.CLEAR
    return Report(f"Hotspots of {name}", headline, finding, caution, sections, summary, ["numba"])


def _finding(fit: KrigingFit, hotspots: int, predicted: int) -> list[str]:
    name, gain, has_trend = fit.observations.name, fit.rmse_gain, bool(fit.sample.design.terms)
    baseline = "the regression alone" if has_trend else "the overall mean"
    better = f"{gain:.1%} better than" if gain >= 0.0005 else "no better than"
    check = f"Kriging predicts a left-out feature {better} {baseline}."
    alike = f"Features up to about {distance(fit.variogram.range)} apart are alike."
    if fit.signal is Signal.NONE:
        shown = "The map shows little but the covariates' effects." if has_trend else ""
        lines = [
            f"No spatial pattern was found in {name}.",
            f"{check} {shown} Do not choose sites by where they lie on this map.",
        ]
    elif fit.signal is Signal.WEAK:
        lines = [
            f"The spatial pattern in {name} is weak.",
            f"{check} Most of the difference between features is chance or very local. Act on the "
            "probability of being above the threshold, and not on the prediction's colour alone.",
        ]
    else:
        lines = [f"There is a clear spatial pattern in {name}.", f"{check} {alike}"]

    what = "the overall mean" if fit.settings.threshold is None else "the threshold"
    because = ", counting their covariates' effects" if has_trend else ""
    lines.append(
        f"{hotspots:,} of {predicted:,} features ({hotspots / predicted:.1%}) are very likely "
        f"(over {_VERY_LIKELY:.0%}) above {what} of {number(fit.threshold)}{because}."
    )
    rmsse = fit.chosen.leave_one_out.measures().rmsse
    if abs(rmsse - 1) > 0.1 + 2 / np.sqrt(2 * len(fit.sample.rows)):
        fault = "small, so the probabilities are too sure" if rmsse > 1 else "large"
        lines.append(f"The standard errors are too {fault}: RMSSE is {rmsse:.2f} and should be 1.")
    if fit.sample.left_out:
        lines.append(f"Left out of the fit: {describe_left_out(fit.sample.left_out)}.")
    return lines


def _trend_section(fit: KrigingFit) -> Section:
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
    return Section("Covariates", [text, coefficients_table(fit.coefficients), *dropped])


def _variogram_table(fit: KrigingFit) -> Table:
    rows = []
    for candidate in fit.candidates:
        variogram = candidate.predictor.variogram
        rows.append(
            [
                variogram.model.label.capitalize(),
                candidate.fitted_by,
                number(variogram.nugget),
                number(variogram.partial_sill),
                distance(variogram.range),
                f"{candidate.likelihood_gain:,.1f}",
            ]
        )
    header = ["Model", "Fitted by", "Nugget", "Partial sill", "Range", "Evidence"]
    chosen = [i for i, candidate in enumerate(fit.candidates) if candidate is fit.chosen]
    return Table(header, rows, text_columns=2, marked_rows=chosen)


def _noise_text(fit: KrigingFit) -> str:
    noise = f"{number(fit.variogram.nugget)}"
    if fit.sample.weighted:
        noise += f" + {number(fit.variogram.sampling)} / sample size"
    return (
        "Evidence is the gain in log likelihood over a model with no spatial pattern; below 3 it "
        f"may be chance. A feature's own noise has the variance {noise}, and is not mapped."
    )
