"""The report on Bayesian rates, and the file of draws."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...roadrisk_qgis.models.bayes.scores import HIGH_PARETO_K, Criterion, Ranked
from ...roadrisk_qgis.models.rates.built_in import PARETO_ROWS
from ...roadrisk_qgis.models.rates.checks import Correlation
from ...roadrisk_qgis.models.rates.fitting import HARMLESS_EXTRA_SD, WITH_EXTRA, Fitted, RateFit
from ...roadrisk_qgis.models.rates.propagation import TOLERANCE
from ...roadrisk_qgis.models.rates.units import RateUnit
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Block, Report, Section, Table
from ...roadrisk_qgis.reports.tables import interval, probability
from . import figures
from . import findings as words

_LISTED_ROWS = 10
_CRITERIA: dict[Criterion, str] = {"loo": "LOO", "waic": "WAIC"}
_MEANINGS = {
    "intercept": "Log rate with transformed covariates at 0",
    "extra_sd": "Extra variation of a row, relative to its mean",
    "sigma": "SD of the areas' log rates",
    "rho": "Share of that which neighbours have in common",
    "time_sd": "SD of the periods' log rates",
    "persistence": "Correlation of one period with the next",
}


def bayesian_rates_report(fit: RateFit, unit: RateUnit) -> Report:
    warnings, checks = list(words.warnings(fit)), fit.checks
    verdicts = fit.verdicts
    kinds = {criterion: fit.ranked_candidates(criterion) for criterion in _CRITERIA}
    extras = {criterion: fit.ranked_variants(criterion) for criterion in _CRITERIA if fit.variants}
    sections = [
        Section("Rates" if unit.is_rate else "Expected counts", _rates(fit, unit)),
        Section("What explains them", _effects(fit)),
        Section("Model comparison", _comparison(fit, kinds, extras)),
        Section("Does the model fit?", _checks(fit)),
        Section("Data and computation", _computation(fit)),
    ]
    summary = {
        "model": fit.chosen.posterior.model.name,
        "engine": "stan" if fit.settings.sampling else "built in",
        "rows": {
            "total": len(fit.data.count.values),
            "used": len(fit.rows.counted),
            "predicted": len(fit.rows.source),
            "left_out": fit.rows.left_out,
        },
        "overall_rate": fit.rows.overall_rate * unit.per,
        "rate_per": unit.per,
        "unit": unit.label,
        "very_likely_above": verdicts.above,
        "very_likely_below": verdicts.below,
        **_estimates(fit.chosen),
        "with_and_without_extra": {name: _estimates(one) for name, one in fit.variants.items()},
        "elpd_loo": fit.chosen.score.elpd_loo,
        "elpd_waic": fit.chosen.score.elpd_waic,
        "comparison": kinds,
        "extra_comparison": extras,
        "r2": checks.r2,
        "r2_loo": checks.held_out_r2,
        "r2_loo_of_logs": checks.held_out_r2_of_logs,
        "dispersion": checks.dispersion,
        "predictive_coverage": checks.coverage,
        "residual_moran": checks.in_space,
        "residual_autocorrelation": checks.in_time,
        "diagnostics": fit.chosen.posterior.diagnostics,
        "warnings": warnings,
    }
    return Report(
        "Bayesian crash rates",
        words.headline(fit, unit),
        [*warnings, *words.findings(fit, unit)],
        bool(warnings) or not verdicts.above,
        sections,
        summary,
        ["arviz", "cmdstanpy"],
    )


def write_draws(path: Path, fit: RateFit) -> None:
    posterior, regressors = fit.chosen.posterior, fit.chosen.regressors
    terms = [f"beta[{effect.term}]" for effect in fit.chosen.effects]
    columns = [regressors.uncentred(posterior.coefficients), *posterior.hyperparameters.values()]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(
            ["intercept", *terms, *posterior.hyperparameters]
        )
        np.savetxt(file, np.column_stack(columns), "%.7g", ",")


def _estimates(fitted: Fitted) -> dict[str, object]:
    return {**fitted.parameters, "effects": fitted.effects}


def _rates(fit: RateFit, unit: RateUnit) -> list[Block]:
    rows, expected, data = fit.rows, fit.expected, fit.data
    scale, counted = unit.per / rows.exposure, len(rows.counted)

    def name(row: int) -> str:
        area = data.area_ids.values[row] if data.area_ids else None
        period = data.periods.labels[row] if data.periods else None
        if area is None and (period is None or rows.area is not None):
            area = data.count.name_row(row)
        return ", ".join(str(part) for part in (area, period) if part is not None)

    lines = [
        [
            name(int(rows.source[row])),
            f"{rows.counts[row]:,.0f}",
            number(rows.counts[row] * scale[row]),
            number(expected.mean[row] * scale[row]),
            interval(expected.low[row] * scale[row], expected.high[row] * scale[row]),
            probability(expected.p_above[row]),
        ]
        for row in np.argsort(-(expected.low * scale)[:counted], kind="stable")[:_LISTED_ROWS]
    ]
    header = ["Row", "Count", "Raw", "Estimate", "95% interval", "Above overall"]
    blocks: list[Block] = [
        figures.ranked_rates(fit, unit),
        f"The highest, by the lower end of their interval, in {unit.label}:",
        Table(header, lines),
    ]
    if series := fit.series:
        dated = data.periods is not None and data.periods.starts is not None
        blocks.append(figures.over_time(series, dated, unit))
    return blocks


def _effects(fit: RateFit) -> list[Block]:
    blocks: list[Block] = []
    fullest = fit.variants.get(WITH_EXTRA, fit.chosen)
    if fullest.effects:
        blocks += [
            "A rate ratio multiplies the rate when its covariate changes and the others do not. "
            "Marked effects are clear: their interval leaves out 1.",
            figures.rate_ratios(fullest.effects),
        ]
    for title, fitted in (fit.variants or {"": fit.chosen}).items():
        if effects := fitted.effects:
            lines = [
                [
                    effect.term,
                    effect.change,
                    effect.transform,
                    number(effect.rate_ratio.mean, 4),
                    interval(effect.rate_ratio.low, effect.rate_ratio.high, 4),
                    f"{number(effect.coefficient.mean)} ± {number(effect.coefficient.sd, 2)}",
                ]
                for effect in effects
            ]
            header = [
                "Covariate",
                "Change",
                "Transform",
                "Rate ratio",
                "95% interval",
                "Coefficient",
            ]
            if title:
                blocks.append(f"{title}:")
            blocks.append(Table(header, lines, 3, [i for i, e in enumerate(effects) if e.clear]))
    blocks += fullest.regressors.remarks(len(fit.rows.counted))
    lines = [
        [name, _MEANINGS[name], number(one.mean), number(one.sd, 2), interval(one.low, one.high)]
        for name, one in fit.chosen.parameters.items()
    ]
    return [*blocks, Table(["Parameter", "Meaning", "Mean", "SD", "95% interval"], lines, 2)]


def _comparison(
    fit: RateFit, kinds: Mapping[Criterion, list[Ranked]], extras: Mapping[Criterion, list[Ranked]]
) -> list[Block]:
    name = fit.chosen.posterior.model.name
    blocks: list[Block] = [
        "ELPD is how well a model predicts rows that it has not seen; higher is better. p is its "
        "effective number of parameters, without the rows' own effects, which are integrated out. "
        "A gap of less than twice dSE may be chance. The weights mix the models best (stacking). "
        f"The last column counts rows with a Pareto k above {HIGH_PARETO_K}, which sway the fit "
        "so much that their score is rough. The marked model is the one in the output."
    ]
    if len(fit.candidates) > 1 or not extras:
        blocks += [_ranking(criterion, ranked, name) for criterion, ranked in kinds.items()]
    if kinds["loo"][0].model != name:
        blocks.append(
            f"{kinds['loo'][0].model} scores best, but the data cannot rule out extra variation "
            f"of {HARMLESS_EXTRA_SD:.0%} or more, and its intervals would then be far too narrow."
        )
    for used in (title for title, one in fit.variants.items() if one is fit.chosen):
        blocks += [_ranking(criterion, ranked, used) for criterion, ranked in extras.items()]
    return blocks


def _ranking(criterion: Criterion, ranked: Sequence[Ranked], used: str) -> Table:
    lines = [
        [
            line.model,
            *(f"{v:,.1f}" for v in (line.elpd, line.se, line.p, line.difference, line.dse)),
            f"{line.weight:.2f}",
            f"{line.high_pareto_k:,} (max {line.max_pareto_k:.2f})",
        ]
        for line in ranked
    ]
    header = [f"By {_CRITERIA[criterion]}", "ELPD", "SE", "p", "Gap", "dSE", "Weight", "High k"]
    return Table(header, lines, marked_rows=[[line.model for line in ranked].index(used)])


def _checks(fit: RateFit) -> list[Block]:
    checks = fit.checks

    def correlation(title: str, found: Correlation | None) -> list[list[str]]:
        if found is None:
            return []
        chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}"
        return [[title, "0 or less", f"{found.value:.3f} ({chance})"]]

    zeros = checks.simulated_zero_shares
    lines = [
        ["Counts inside their 95% predictive interval", "95%", f"{checks.coverage:.1%}"],
        [
            "Rows with a count of zero",
            f"{zeros[0]:.1%} to {zeros[1]:.1%}",
            f"{checks.zero_share:.1%}",
        ],
        [
            "Overdispersion around the covariates' prediction",
            "1 if Poisson",
            number(checks.dispersion),
        ],
        *correlation("Leftover spatial correlation (Moran's I)", checks.in_space),
        *correlation("Leftover correlation of consecutive periods", checks.in_time),
        [
            "R² of the counts, each predicted from the other rows",
            "high",
            number(checks.held_out_r2),
        ],
        ["The same for ln(1 + count)", "high", number(checks.held_out_r2_of_logs)],
        ["R² against the fitted counts, which have seen the row", "high", number(checks.r2)],
    ]
    return [
        Table(["Check", "Should be", "Found"], lines, text_columns=2),
        figures.predictive_checks(checks),
        figures.observed_against_predicted(fit),
    ]


def _computation(fit: RateFit) -> list[Block]:
    rows, graph, found = fit.rows, fit.graph, fit.chosen.posterior.diagnostics
    lines = [
        ["Used in the fit", len(rows.counted)],
        ["Predicted, for lack of a count", len(rows.source) - len(rows.counted)],
        *([f"Left out of the fit: {reason}", count] for reason, count in rows.left_out.items()),
    ]
    if graph and fit.data.polygons is not None:
        lines += [
            ["Areas", graph.count],
            ["Pairs of neighbours", graph.pairs.shape[1]],
            ["Connected groups of areas", len(graph.component_sizes)],
            ["Islands, which share nothing with other areas", graph.count - graph.linked],
        ]
    if sampling := fit.settings.sampling:
        engine = (
            f"Stan ran {sampling.chains} chains of {sampling.warmup:,} warm-up steps and "
            f"{sampling.draws:,} draws. The largest R-hat is {found['max_r_hat']:.3f}, the fewest "
            f"effective draws are {found['min_effective_draws']:,.0f}, and "
            f"{found['divergences']:,} steps diverged."
        )
        if len(fit.candidates) > 1:
            engine += " The built-in engine compared the kinds of model."
    else:
        engine = (
            "The built-in engine passed its accuracy check: no row is more than "
            f"{found['largest_mismatch']:.3f} posterior SDs from what its exact likelihood implies "
            f"(limit {TOLERANCE}). Points for integrating over the variance parameters: "
            f"{found['integration_points']}, worth "
            f"{found['effective_points']:.1f} of equal weight. "
            f"It finds LOO by quadrature, and Pareto k for "
            f"the {PARETO_ROWS} most influential rows."
        )
    return [Table(["Data", "Count"], [[str(text), f"{n:,}"] for text, n in lines]), engine]
