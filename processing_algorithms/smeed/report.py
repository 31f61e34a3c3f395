"""The report of a Smeed fit."""

import numpy as np

from ...roadrisk_qgis.models.arrays import Floats, Ints
from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.smeed.checks import ForecastVerdict
from ...roadrisk_qgis.models.smeed.forecast import GroupFit, SmeedFit
from ...roadrisk_qgis.models.smeed.law import MIN_ROWS
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Figure, Report, Section, Table
from ...roadrisk_qgis.reports.tables import features_table, interval, p_value
from .figures import scatter_figure, series_figure

_MOST_ROWS = 200
_VERDICTS = {
    ForecastVerdict.BETTER: "Better",
    ForecastVerdict.UNCLEAR: "Unclear",
    ForecastVerdict.NO_BETTER: "No better",
}
_SLOPE_WARNING = (
    "The slope does not show that more vehicles save lives, or cost them. Roads, cars, laws and "
    "medical care change along with the number of vehicles, and the slope takes credit for all."
)


def smeed_report(fit: SmeedFit) -> Report:
    figures: list[Figure] = [series_figure(fit)] if fit.is_series else []
    sections = [Section("Deaths", [*figures, scatter_figure(fit)])]
    if len(fit.forecast_rows):
        sections.append(_forecast_section(fit))
    if fit.is_series and fit.check:
        sections.append(_back_test_section(fit))
    sections += [_law_section(fit), _error_section(fit)]
    sections.append(Section("Data", [features_table(len(fit.used_rows), fit.left_out)]))
    summary = {
        "check": fit.check,
        "fitted_error": fit.fitted_error,
        "classic_error": fit.classic_error,
        "rows": {
            "total": len(fit.fitted),
            "used": len(fit.used_rows),
            "forecast": len(fit.forecast_rows),
            "left_out": fit.left_out,
        },
        "fits": [
            {
                "group": group.name or None,
                "rows": len(group.rows),
                "per_vehicle": group.per_vehicle,
                "per_person": group.per_person,
                "check": group.check,
            }
            for group in fit.groups
        ],
    }
    headline, *finding = [*_verdict(fit), *_remarks(fit)]
    caution = fit.check is None or fit.check.verdict is not ForecastVerdict.BETTER
    return Report("Road deaths by Smeed's law", headline, finding, caution, sections, summary)


def _verdict(fit: SmeedFit) -> list[str]:
    check = fit.check
    if check is None:
        return [
            "The forecast could not be tested, so do not rely on it.",
            f"A back-test needs a year that directly follows {MIN_ROWS} or more earlier ones.",
        ]
    rule = "'same as last year'" if check.by_year else "one death rate per person for all rows"
    verb = "forecasts" if check.by_year else "predicts"
    headline = {
        ForecastVerdict.BETTER: f"The fitted law {verb} deaths better than {rule}.",
        ForecastVerdict.UNCLEAR: f"The fitted law does not clearly beat {rule}.",
        ForecastVerdict.NO_BETTER: f"The fitted law {verb} deaths no better than {rule}.",
    }[check.verdict]
    errors = f"it missed by {check.law_error:.1%}, and that rule by {check.rule_error:.1%}."
    if not check.by_year:
        needs = "YEAR" if fit.records.year is None else "one row a year in each GROUP"
        return [
            headline,
            f"Predicting each row from the others, {errors} That is no test of a forecast in "
            f"time, which needs {needs}.",
        ]
    held = f"Its 95% intervals held {check.coverage_95:.0%} of those years' deaths"
    return [
        headline,
        f"In {check.trials:,} forecasts of a past year from the years before it, {errors} "
        f"{held}{', so they are too narrow' if check.too_narrow else ''}.",
    ]


def _remarks(fit: SmeedFit) -> list[str]:
    lines, deaths, used = [], fit.records.deaths, fit.used_rows
    if len(fit.forecast_rows) and len(fit.groups) == 1:
        row = fit.forecast_rows[-1]
        lines.append(
            f"The forecast for {_row_name(fit, row)} is {number(fit.fitted[row])} deaths, and "
            f"with 95% probability {number(fit.low[row])} to {number(fit.high[row])}."
        )
    if np.isnan(fit.classic).all():
        lines.append(
            "The classic law is left out: vehicles per person are implausible, so the two fields "
            "may be swapped, or one is in thousands or is not a head count. Check them."
        )
    else:
        times = fit.classic_ratio
        lines.append(f"Smeed's classic law of 1949 gives {times:.2f} times the observed deaths.")
    lines.append(_SLOPE_WARNING)
    if zeros := int((deaths[used] == 0).sum()):
        lines.append(f"Rows with 0 deaths count as half a death, for the logarithm: {zeros:,}.")
    if fit.left_out:
        lines.append(f"Left out of the fit: {describe_left_out(fit.left_out)}.")
    return lines


def _forecast_section(fit: SmeedFit) -> Section:
    rows = [
        [_row_name(fit, row), number(fit.fitted[row]), interval(fit.low[row], fit.high[row])]
        for row in fit.forecast_rows[:_MOST_ROWS]
    ]
    text = (
        "The forecast takes the given vehicles and population as certain, and assumes that the "
        "past relation goes on. It grows less reliable with each year ahead."
    )
    if beyond := int(fit.extrapolated[fit.forecast_rows].sum()):
        text += f" Rows whose vehicles per person lie outside the fitted range: {beyond:,}."
    table = Table(["Row", "Forecast deaths", "95% prediction interval"], rows)
    return Section("Forecast", [text + _cut(fit.forecast_rows), table])


def _back_test_section(fit: SmeedFit) -> Section:
    text = (
        "Each year was forecast from the earlier years alone, with its real vehicles and "
        "population. An error is the sum of the misses, as a share of the deaths."
    )
    if len(fit.groups) == 1:
        trials = fit.groups[0].trials
        header = ["Year", "Observed", "Fitted law", "Same as last year"]
        rows = [
            [_row_name(fit, row), *map(number, (fit.records.deaths[row], law, rule))]
            for row, law, rule in zip(trials.rows, trials.law, trials.rule, strict=True)
        ]
        return Section("Back-test", [text, Table(header, rows)])
    header = ["Group", "The law is", "Years", "Error of the law", "Same as last year"]
    rows = [
        [g.name, _VERDICTS[c.verdict], f"{c.trials}", f"{c.law_error:.1%}", f"{c.rule_error:.1%}"]
        for g in fit.groups[:_MOST_ROWS]
        if (c := g.check)
    ]
    return Section("Back-test", [text, Table(header, rows, text_columns=2)])


def _law_section(fit: SmeedFit) -> Section:
    text = (
        "With deaths F, vehicles V and population P, the per-vehicle form is F/V = alpha "
        "(V/P)^beta, and the per-person form is F/P = alpha (V/P)^beta. Both give the same "
        "deaths. The first has vehicles on both sides, which flatters its R² and F: they can be "
        "high when deaths have nothing to do with vehicles. The classic law has alpha 0.0003 and "
        "a per-vehicle beta of -2/3."
    )
    header = ["Form", "ln alpha", "SE", "beta", "SE", "R²", "F", "p"]
    rows = [
        [
            f"{group.name}: {label.lower()}" if group.name else label,
            *(f"{x:.4f}" for x in (form.ln_alpha, form.ln_alpha_se, form.beta, form.beta_se)),
            f"{form.r2:.3f}",
            _statistic(form.f_statistic),
            p_value(form.p_value),
        ]
        for group in fit.groups[:_MOST_ROWS]
        for label, form in (("Per vehicle", group.per_vehicle), ("Per person", group.per_person))
    ]
    if len(fit.groups) == 1:
        return Section("The fitted law", [text, Table(header, rows), _anova(fit.groups[0])])
    text += f" The summary file has every group's analysis of variance, also beyond {_MOST_ROWS}."
    return Section("The fitted law", [text, Table(header, rows)])


def _anova(group: GroupFit) -> Table:
    rows = []
    for label, form in (("Per vehicle", group.per_vehicle), ("Per person", group.per_person)):
        explained, left, df = form.regression_ss, form.residual_ss, form.residual_df
        test = [_statistic(form.f_statistic), p_value(form.p_value)]
        rows += [
            [label, "Regression", "1", f"{explained:.5f}", f"{explained:.5f}", *test],
            ["", "Residual", f"{df:,}", f"{left:.5f}", f"{left / df:.5f}", "", ""],
            ["", "Total", f"{df + 1:,}", f"{explained + left:.5f}", "", "", ""],
        ]
    header = ["Analysis of variance", "Source", "df", "Sum of squares", "Mean square", "F", "p"]
    return Table(header, rows, text_columns=2)


def _error_section(fit: SmeedFit) -> Section:
    def cells(row: int, expected: Floats) -> list[str]:
        observed = fit.records.deaths[row]
        known = observed > 0 and np.isfinite(expected[row])
        return [number(expected[row]), f"{expected[row] / observed - 1:+.1%}" if known else "–"]

    rows = [
        [
            _row_name(fit, row),
            number(fit.records.deaths[row]),
            *cells(row, fit.fitted),
            *cells(row, fit.classic),
        ]
        for row in fit.used_rows[:_MOST_ROWS]
    ]
    text = (
        f"The fitted law misses the rows that it was fitted to by {fit.fitted_error:.1%}. "
        f"A positive error means that the law gives too many deaths.{_cut(fit.used_rows)}"
    )
    header = ["Row", "Observed", "Fitted law", "Error", "Classic law", "Error"]
    return Section("Error in each row", [text, Table(header, rows)])


def _statistic(value: float) -> str:
    return f"{value:,.2f}" if value < 1e6 else "> 1,000,000"


def _row_name(fit: SmeedFit, row: int) -> str:
    year, group = fit.records.year, fit.records.group
    when = f"row {row + 1}" if year is None or np.isnan(year[row]) else f"{year[row]:g}"
    return when if group is None else f"{group[row]}, {when}"


def _cut(rows: Ints) -> str:
    return (
        f" The first {_MOST_ROWS} are shown; the layer has all." if len(rows) > _MOST_ROWS else ""
    )
