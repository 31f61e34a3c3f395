"""The report of a network screening."""

import numpy as np

from ...roadrisk_qgis.models.arrays import Ints, Labels
from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.screening.checks import Holdout, ScreeningChecks
from ...roadrisk_qgis.models.screening.functions import ALL_SITES, SMALLEST_GROUP, Function
from ...roadrisk_qgis.models.screening.screening import (
    FEWEST_NETWORK_SITES,
    LEAST_EVIDENCE,
    RISK_CLASSES,
    TOP_SHARE,
    Screening,
    first_rows,
)
from ...roadrisk_qgis.models.wording import VERY_LIKELY
from ...roadrisk_qgis.palette import distance, number
from ...roadrisk_qgis.reports.document import Block, Report, Section, Table
from ...roadrisk_qgis.reports.tables import (
    coefficients_table,
    dropped_table,
    features_table,
    interval,
    probability,
)
from .figures import cure_figure, function_figure, top_sites_figure

_LISTED = 20


def screening_report(
    result: Screening,
    checks: ScreeningChecks,
    ids: Ints,
    names: Labels | None,
    unrecorded_count: str,
) -> Report:
    """`ids` and `names` have a value per row.

    `unrecorded_count` is the count's field, if no record says what was counted in it.
    """
    rows, curves, holdout = result.rows, checks.curves, checks.holdout
    top = np.argsort(result.rank, kind="stable")[:_LISTED]
    labels = [_label(result, row, ids, names) for row in first_rows(rows)[top]]
    used, left_out = int(rows.usable[0].sum()), rows.usable[1]
    classes = [total.sites for total in result.class_totals]

    key = (
        "Predicted is what similar sites have, and expected what this one has in the long run. "
        f"The score is their difference, the excess, per {result.per}. # is a feature's id."
    )
    sections = [
        Section("Top sites", [key, _top_table(result, top, labels), top_sites_figure(result, top)]),
        Section("Risk classes", _class_blocks(result)),
        *([_holdout_section(result, holdout)] if holdout else []),
        _function_section(result, checks),
        *_network_sections(result),
        Section("Data", [features_table(used, left_out)]),
    ]
    listed = ("rank", "counts", "predicted", "expected", "low", "high", "score", "p_excess")
    columns = {name: getattr(result, name)[top] for name in listed}
    summary = {
        "method": "network" if result.uses_network else "empirical_bayes",
        "features": {"total": len(rows), "used": used, "left_out": left_out},
        "sites": len(result.rank),
        "sites_without_traffic": result.sites_without_traffic,
        "years": rows.stated_years,
        "length_unit": result.settings.function.unit.in_formulas,
        "dispersion": result.dispersion,
        "functions": result.functions.functions,
        "small_groups": result.functions.small_groups,
        "cure_share_outside": {name: cure.share_outside for name, cure in curves.items()},
        "network": result.network,
        "risk_classes": dict(zip(RISK_CLASSES, classes, strict=True)),
        "top_sites": [
            {"site": label} | {name: values[place] for name, values in columns.items()}
            for place, label in enumerate(labels)
        ],
        "holdout": holdout,
    }
    headline, *finding = _finding(result, checks, unrecorded_count)
    return Report(
        "Network screening", headline, finding, not classes[-1], sections, summary, ["numba"]
    )


def _label(result: Screening, row: int, ids: Ints, names: Labels | None) -> str:
    site_ids = result.rows.site_ids
    own = site_ids[row] if site_ids is not None and site_ids[row] else f"#{ids[row]}"
    return f"{names[row]} {own}" if names is not None and names[row] else str(own)


def _finding(result: Screening, checks: ScreeningChecks, unrecorded_count: str) -> list[str]:
    rows, worst, sites = result.rows, result.class_totals[-1], len(result.rank)
    holdout, curves = checks.holdout, checks.curves
    when = "a year" if rows.stated_years else "in the period"
    if worst.sites:
        excess = number(float(f"{worst.yearly_excess:.2g}"), 2)
        lines = [
            f"Look first at {worst.sites:,} of {sites:,} sites: together they have about "
            f"{excess} more crashes {when} than similar sites.",
            f"They are in the top {TOP_SHARE:.0%} by excess crashes per {result.per}, and each "
            f"very likely (over {VERY_LIKELY:.0%}) has an excess.",
        ]
    else:
        lines = [
            "No site clearly has more crashes than similar sites.",
            f"The differences among the {sites:,} sites may be chance, so do not spend by this "
            "ranking alone. More years of crashes would tell more.",
        ]
    if unrecorded_count:
        lines.append(f"The crashes are those in the field '{unrecorded_count}'.")
    lines.append(_method_text(result))
    if holdout and result.uses_network and holdout.network_gain is not None:
        gain, margin = holdout.network_gain, holdout.network_gain_margin
        lines[-1] += (
            f" It predicts the later years {abs(gain):.1%} (± {margin:.1%}) "
            f"{'better' if gain > 0 else 'worse'} than empirical Bayes, by deviance."
        )
    if rows.traffic is None or result.sites_without_traffic == sites:
        lines.append("No traffic is known, so a site may rank high only because it is busy.")
    elif missing := result.sites_without_traffic:
        lines.append(
            f"{missing:,} sites have no traffic count. They are compared with each other, and a "
            "busy one among them may rank too high."
        )
    if "traffic" in curves and curves["traffic"].share_outside > 0.5:
        lines.append(
            "The function misses in parts of the range of traffic (see its CURE plot), which "
            "shifts the excess of those sites. A reference group or more covariates may help."
        )
    if rows.traffic is not None and not rows.stated_years:
        lines.append("YEARS is not set, so there are no crash rates. The ranks do not need it.")
    if rows.length is None:
        lines.append("The sites have no length, and were screened as spots such as junctions.")
    if rows.usable[1]:
        lines.append(f"Features that are not ranked: {describe_left_out(rows.usable[1])}.")
    return lines


def _method_text(result: Screening) -> str:
    if result.uses_network:
        return "Neighbouring roads are alike in risk, so the ranking uses the network model."
    if result.network:
        text = "No spatial pattern was found, so the ranking is that of empirical Bayes."
        if result.network.joined_share < 0.8:
            text += (
                f" Only {result.network.joined_share:.0%} of the segments touch another: if they "
                "should, raise TOLERANCE."
            )
        return text
    if result.settings.network and result.rows.lines is not None:
        return (
            f"The network model needs {FEWEST_NETWORK_SITES} lines, so the ranking is that of "
            "empirical Bayes."
        )
    return "The ranking is that of empirical Bayes."


def _top_table(result: Screening, top: Ints, labels: list[str]) -> Table:
    rows = [
        [
            f"{result.rank[site]}",
            label,
            f"{result.counts[site]:,.0f}",
            f"{result.predicted[site]:,.1f}",
            f"{result.expected[site]:,.1f}",
            interval(result.low[site], result.high[site], 2),
            number(score),
            probability(result.p_excess[site]),
        ]
        for site, label, score in zip(top, labels, result.score[top], strict=True)
    ]
    header = [
        "Rank",
        "Site",
        "Crashes",
        "Predicted",
        "Expected",
        "95% interval",
        "Score",
        "P(excess)",
    ]
    return Table(header, rows, text_columns=2)


def _class_blocks(result: Screening) -> list[str | Table]:
    rows = [
        [f"{level}: {name}", f"{own.sites:,}", f"{own.crashes:,.0f}", f"{round(own.excess):,}"]
        for level, (name, own) in enumerate(zip(RISK_CLASSES, result.class_totals, strict=True), 1)
    ][::-1]
    text = "An excess says where to look, and not why, nor what a treatment would save."
    if result.rows.length is not None and result.settings.min_length:
        text += (
            f" Segments under {distance(result.settings.min_length)} are ranked as if that long."
        )
    if np.isfinite(result.rate).any():
        text += f" {result.above_critical_rate:,} sites exceed their critical rate."
    return [Table(["Class", "Sites", "Crashes", "Excess crashes"], rows), text]


def _holdout_section(result: Screening, holdout: Holdout) -> Section:
    scores = holdout.scores
    rows = [
        [name, number(score.deviance, 4), number(score.rmse, 4), f"{score.top_share:.1%}"]
        for name, score in scores.items()
    ]
    best = int(np.argmin([score.deviance for score in scores.values()]))
    header = ["Method", "Deviance", "RMSE", f"Crashes on its worst {TOP_SHARE:.0%}"]
    text = (
        f"Each method predicted {holdout.crashes:,} later crashes at {holdout.sites:,} sites, "
        "scaled to that total. Low deviance and RMSE are good. The last column is the share of "
        f"those crashes on the {TOP_SHARE:.0%} of the "
        f"{'sites' if result.rows.length is None else 'length'} where it expected most. Raw counts "
        "have no deviance if a site without crashes has one later."
    )
    return Section("Later years", [text, Table(header, rows, marked_rows=[best])])


def _function_section(result: Screening, checks: ScreeningChecks) -> Section:
    unit = result.settings.function.unit.in_formulas.name.lower()
    when = "a year" if result.rows.stated_years else "in the period"
    text = f"The logarithm of a site's crashes {when} is the sum of these terms"
    text += "." if result.rows.length is None else f", with length in {unit}."
    blocks: list[Block] = [f"{text} A count's variance is mean + k × mean²."]
    for function in result.functions.functions:
        blocks += _function_blocks(function)
    if small := result.functions.small_groups:
        blocks.append(
            f"These groups have under {SMALLEST_GROUP} sites or crashes, and use the function of "
            f"{ALL_SITES.lower()}: {', '.join(small)}."
        )
    if checks.bands:
        blocks.append(function_figure(checks.bands, result.per))
    if checks.curves:
        blocks.append(cure_figure(checks.curves))
    return Section("Safety performance function", blocks)


def _function_blocks(function: Function) -> list[str | Table]:
    text = (
        f"{function.group}: {function.sites:,} sites, {function.crashes:,} crashes, "
        f"k = {function.dispersion:.4f}, log likelihood {function.log_likelihood:,.1f}."
    )
    if function.calibration:
        text += f" Your own function, times a calibration factor of {number(function.calibration)}."
    dropped = [dropped_table(function.dropped)] if function.dropped else []
    return [text, coefficients_table(function.coefficients, 5), *dropped]


def _network_sections(result: Screening) -> list[Section]:
    if not result.network:
        return []
    fields = result.network
    rows = [
        ["Evidence for a spatial pattern", f"{fields.evidence:,.1f}"],
        ["Segments that touch another", f"{result.network.joined_share:.1%}"],
    ]
    if result.uses_network:
        rows += [
            [
                "Share of k that neighbours and junctions do not explain",
                f"{fields.dispersion_share:.0%}",
            ],
            [
                "Variance of the network field along a single road",
                number(fields.network_variance, 2),
            ],
            ["Variance of the route field", number(fields.route_variance, 2)],
            ["Range of the route field, in links", f"{fields.route_range:.0f}"],
        ]
    text = (
        "The network field is the risk that a district's roads share, and the route field what "
        "one road carries through its junctions. Evidence is their gain in log likelihood; up to "
        f"{LEAST_EVIDENCE:g} it may be chance, and they are not used. Excess is always measured "
        "against the function alone."
    )
    return [Section("Network model", [text, Table(["Measure", "Value"], rows)])]
