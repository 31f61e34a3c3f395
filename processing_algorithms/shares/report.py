"""The report of severity shares."""

from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.shares.fit import SharesFit
from ...roadrisk_qgis.models.shares.structure import ShareModel
from ...roadrisk_qgis.models.wording import VERY_LIKELY
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Report, Section, Table
from ...roadrisk_qgis.reports.tables import dropped_table, features_table
from . import tables
from .figures import areas_figure, extreme_areas, fit_figure, time_figure

_DIAGNOSTICS = {
    "draws": "Posterior draws",
    "rounds": "Rounds until the approximation settled",
    "metropolis_steps": "Steps of the chain for the variances",
    "effective_points": "Effective points for the variances",
    "weight_tempering": "Tempering of their weights (1 is none; less makes them approximate)",
    "divergences": "Divergent steps",
    "max_r_hat": "Largest R-hat",
    "min_effective_draws": "Fewest effective draws",
}


def shares_report(fit: SharesFit) -> Report:
    prepared, shares, victims = fit.prepared, fit.shares, fit.prepared.victims
    severe = " + ".join(victims.classes[k] for k in victims.severe)
    figure = areas_figure(shares.by_area, shares.overall[-1], severe)
    sections = [Section(f"Shares by {_unit(fit)}", [figure])]
    if shares.by_period:
        sections.append(
            Section("Shares over time", [time_figure(shares.by_period, victims.classes)])
        )
    if fit.effects or prepared.dropped:
        sections.append(_effects_section(fit))
    checks = [
        [_DIAGNOSTICS[name], f"{value:,.0f}" if value > 10 else f"{value:.4g}"]
        for name, value in fit.posterior.diagnostics.items()
    ]
    engine = "Stan" if fit.settings.sampling else "Built-in engine"
    sections += [
        Section("Observed against fitted", [fit_figure(shares, victims.classes)]),
        _posterior_section(fit),
        _comparison_section(fit),
        Section(
            "Data and diagnostics",
            [features_table(prepared.fitted, prepared.left_out), Table([engine, ""], checks)],
        ),
    ]
    summary = {
        "model": fit.settings.model,
        "classes": victims.classes,
        "reference": victims.classes[victims.reference],
        "severe_classes": [victims.classes[k] for k in victims.severe],
        "overall_shares": shares.overall[:-1],
        "rows": {
            "total": victims.counts.shape[1],
            "used": prepared.fitted,
            "predicted": len(prepared.rows),
            "left_out": prepared.left_out,
            "with_a_zero": prepared.rows_with_zeros,
        },
        "coefficients": [vars(one) | {"clear": one.clear} for one in fit.named_coefficients],
        "variation": fit.variation,
        "effects": fit.effects,
        "dropped": prepared.dropped,
        "dispersion": fit.posterior.layout.structure.dispersion,
        "dic": fit.dic,
        "elpd_loo": fit.compared[0].elpd_loo,
        "comparison": [
            vars(standing) | {"elpd_loo": one.elpd_loo, "dic_by_ratio": one.dic_by_ratio}
            for standing, one in zip(fit.standings, fit.compared, strict=True)
        ],
        "by_area": shares.by_area,
        "by_period": shares.by_period,
        "diagnostics": fit.posterior.diagnostics,
    }
    found, (headline, *finding) = _finding(fit, severe)
    remarks, faulty = _remarks(fit)
    title, caution = f"Share of {severe}", faulty or not found
    return Report(title, headline, finding + remarks, caution, sections, summary, ["cmdstanpy"])


def _unit(fit: SharesFit) -> str:
    """What the entries of `by_area` are."""
    return "area" if fit.prepared.rows.area.max() > 0 else "row"


def _finding(fit: SharesFit, severe: str) -> tuple[bool, list[str]]:
    """Whether anything was found, and that in words."""
    areas, overall, unit = (
        fit.shares.by_area,
        f"{number(100 * fit.shares.overall[-1])}%",
        _unit(fit),
    )
    above, below = areas.p_exceed > VERY_LIKELY, areas.p_exceed < 1 - VERY_LIKELY
    if above.any():
        lines = [
            f"The share of {severe} is very likely above the overall {overall} in {above.sum():,} "
            f"of {len(above):,} {unit}s, and below it in {below.sum():,}."
        ]
    elif below.any():
        lines = [
            f"No {unit} is clearly above the overall share of {severe}, {overall}.",
            f"It is very likely lower in {below.sum():,} of {len(below):,}.",
        ]
    else:
        lines = [
            f"No {unit} clearly differs from the overall share of {severe}, {overall}.",
            "Do not choose places by their colour on this map.",
        ]
    if highest := [at for at in extreme_areas(areas) if above[at]][:3]:
        named = [
            f"{areas.labels[at]} ({number(100 * areas.fitted.mean[-1, at])}%)" for at in highest
        ]
        more = ", and more" if above.sum() > 3 else ""
        lines.append(f"Clearly high: {', '.join(named)}{more}.")
    clear = [effect for effect in fit.effects if effect.is_clear()]
    clear.sort(key=lambda effect: -abs(effect.points.mean[-1]))
    if clear:
        named = [f"{effect.change}, {tables.points(effect)}" for effect in clear[:3]]
        lines.append(f"The largest clear effects, in percentage points: {'; '.join(named)}.")
    elif fit.effects:
        lines.append("No covariate has a clear effect on that share.")
    lines.append(
        "A share is not a risk. It is also high where slight injuries are less often reported."
    )
    return bool(above.any() or clear), lines


def _remarks(fit: SharesFit) -> tuple[list[str], bool]:
    """What the reader must know about the method, and whether it puts the result in doubt."""
    doubts, notes, prepared = [], [], fit.prepared
    own, *others = fit.standings
    if own.clearly_behind:
        best = min(others, key=lambda standing: standing.behind)
        doubts.append(f"The model '{best.model.value}' predicts these data clearly better.")
    if fit.prior_pull > 2:
        doubts.append(
            "The published N(0, 1) priors pull some coefficients far from what the data say. "
            "Centre covariates such as the year, rescale them, or use the count model."
        )
    if fit.settings.model is not ShareModel.COUNTS:
        notes.append(
            "This model weighs a row of few victims like one of many, and tells areas and periods "
            "apart mainly by their covariates."
        )
        if zeros := prepared.rows_with_zeros:
            notes.append(f"In {zeros:,} rows a count of 0, which has no logarithm, was set to 0.5.")
    elif fit.shares.by_period and prepared.victims.area is None and prepared.repeats_periods:
        doubts.append("Periods have several rows. If they are of different areas, set AREA_ID.")
    if prepared.left_out:
        notes.append(f"Left out of the fit: {describe_left_out(prepared.left_out)}.")
    return doubts + notes, bool(doubts)


def _effects_section(fit: SharesFit) -> Section:
    text = (
        "How each share changes, in percentage points, at the overall shares and with the other "
        "covariates held fixed. A star marks a clear effect: its 95% interval excludes zero. About "
        "1 in 20 covariates with no effect gets one by chance, and an effect need not be a cause."
    )
    blocks: list[str | Table] = [text, tables.effects_table(fit)] if fit.effects else []
    if fit.prepared.dropped:
        blocks.append(dropped_table(fit.prepared.dropped))
    return Section("Effects of the covariates", blocks)


def _posterior_section(fit: SharesFit) -> Section:
    text = (
        f"The model is '{fit.settings.model.value}'. Coefficients are on the scale of the "
        "log-ratios, per unit of each covariate. Clear ones are marked."
    )
    if (dispersion := fit.posterior.layout.structure.dispersion) > 1:
        text += (
            f" The counts vary {dispersion:.2f} times as much as those of independent people, as "
            "when victims share crashes. The intervals allow for that."
        )
    first = "Class" if fit.settings.model is ShareModel.COUNTS else "Log-ratio"
    return Section(
        "Posterior",
        [
            text,
            tables.parameters_table(fit.named_coefficients, "Log-ratio", mark=True),
            tables.parameters_table(fit.variation, first, mark=False),
        ],
    )


def _comparison_section(fit: SharesFit) -> Section:
    blocks: list[str | Table] = []
    if fit.prepared.are_counts:
        blocks += [
            "Each row's counts were predicted from the other rows; a higher score is better. For "
            "this, the log-ratio models' predictions serve as the shares of a multinomial.",
            tables.scores_table(fit),
        ]
    blocks += [
        "The next scores are of the log-ratios, and cannot be compared with scores of counts. DIC "
        "takes the shared effects as known, which favours that model; trust leave-one-out more.",
        tables.dic_table(fit),
    ]
    return Section("Comparison of the models", blocks)
