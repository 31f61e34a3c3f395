"""The report of a severity analysis."""

from collections.abc import Mapping

import numpy as np

from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.departures import VERDICTS, DistrictVerdict
from ...roadrisk_qgis.models.severity.districts import LEAST_FOR_QUALITY, DistrictResults
from ...roadrisk_qgis.models.severity.findings import SeverityFindings
from ...roadrisk_qgis.models.severity.model import Recipe
from ...roadrisk_qgis.models.severity.quality import Quality
from ...roadrisk_qgis.models.severity.summaries import CAVEAT
from ...roadrisk_qgis.models.wording import listed
from ...roadrisk_qgis.palette import number
from ...roadrisk_qgis.reports.document import Block, Report, Section, Table
from .figures import box_figure, calibration_figure, district_figure, factor_figure

_LISTED = 25
_DOUBT = (
    "The model's probabilities for this class are not clearly better than its frequency, so much "
    "of what these figures show may be noise."
)


def severity_report(
    analysis: Analysis,
    findings: SeverityFindings,
    districts: DistrictResults | None,
    counts: Mapping[str, int],
    shifted: bool,
) -> Report:
    model, quality = analysis.model, analysis.quality
    weights = findings.importance
    headline, finding, caution = _finding(analysis, findings, shifted)
    sections = []
    if quality.crashes:
        sections.append(_quality_section(analysis, findings))
    if districts and quality.crashes:
        finding.insert(1, _district_finding(districts, model.classes.severe_words))
        sections.append(_district_section(districts, model.classes.severe_words))
    for k, label in reversed(list(enumerate(model.classes.labels))):
        figures = [factor_figure(analysis, weights, k), box_figure(analysis, weights, k)]
        doubts = [_DOUBT] if findings.doubtful[k] else []
        sections.append(Section(f"Factors for {label}", [*doubts, *figures]))
    sections.append(_model_section(analysis, counts))
    names = [factor.name for factor in model.factors]
    summary = {
        "recipe": model.recipe.value,
        "classes": model.classes,
        "beats_frequencies": quality.beats_frequencies,
        "quality": quality,
        "perceptron": analysis.perceptron,
        "mean_absolute_shap": {
            value: dict(zip(names, row, strict=True))
            for value, row in zip(model.classes.values, weights.by_class, strict=True)
        },
        "settings": [member.settings for member in model.members],
        "crashes": {"total": len(analysis.values), **counts},
        "districts": _district_summary(districts) if districts else None,
    }
    packages = ["xgboost", "shap", "numba", "sklearn", "imblearn"]
    return Report("Crash severity factors", headline, finding, caution, sections, summary, packages)


def _finding(
    analysis: Analysis, findings: SeverityFindings, shifted: bool
) -> tuple[str, list[str], bool]:
    model, quality = analysis.model, analysis.quality
    severe = model.classes.severe_words
    leaders = ", ".join(model.factors[j].title for j in findings.strongest[:3])
    leads = f"Whether a crash is {severe} goes most with: {leaders}."
    if not quality.crashes:
        unchecked = "No crash has a known severity, so the model could not be checked here."
        return leads, [unchecked, CAVEAT], True
    scores = (
        f"On {quality.crashes:,} crashes that the model did not train on, its log loss is "
        f"{quality.log_loss:.3f}, against {quality.base_log_loss:.3f} for the class frequencies "
        f"alone (lower is better). Macro recall is {quality.macro_recall:.2f}, where guessing "
        f"gives {quality.guessed_recall:.2f}."
    )
    said, seen = findings.predicted_severe, findings.observed_severe
    level = f"It expects {said:.1%} of the crashes to be {severe}, and {seen:.1%} were."
    headline, finding = leads, [scores]
    if model.recipe is Recipe.RESAMPLED and not shifted:
        finding.append(f"{level} Resampling does that: do not read these probabilities as risks.")
    elif findings.off_level:
        finding.append(f"{level} So its probabilities are not at the right level here.")
    if quality.beats_frequencies:
        finding[0] += f" It removes {quality.explained:.1%} of the uncertainty."
    elif model.recipe is Recipe.RESAMPLED:
        headline = "The resampled model shows no gain over the class frequencies."
        finding.append("The calibrated recipe can tell whether the factors say anything at all.")
    else:
        headline = "The model shows no gain over the class frequencies: it found nothing."
        finding.append("Its predictions and SHAP values may be noise, so do not act on them.")
    if few := [f"{model.classes.labels[k]} ({count})" for k, count in findings.too_few.items()]:
        finding.append(f"There are too few crashes to judge it for: {', '.join(few)}.")
    return headline, [*finding, CAVEAT], not quality.beats_frequencies


def _quality_section(analysis: Analysis, findings: SeverityFindings) -> Section:
    quality, labels = analysis.quality, analysis.model.classes.labels

    def measures(name: str, q: Quality) -> list[str]:
        low, high = q.gain_interval
        gain = f"{q.gain:.4f} ({low:.4f} to {high:.4f})"
        shares = (q.accuracy, q.macro_precision, q.macro_recall, q.macro_f1)
        return [name, f"{q.log_loss:.4f}", gain, *map(_percent, shares)]

    rows = [measures("Boosted trees", quality)]
    if analysis.perceptron:
        rows.append(measures("Neural network (MLP)", analysis.perceptron))
    rows.append(["Class frequencies", f"{quality.base_log_loss:.4f}", *["–"] * 5])
    header = ["Model", "Log loss", "Gain (95% interval)", "Right", "Precision", "Recall", "F1"]
    confusion = [
        [label, *(f"{n:,}" for n in row)]
        for label, row in zip(labels, quality.confusion, strict=True)
    ]
    by_class = quality.precision, quality.recall, quality.observed_shares, quality.predicted_shares
    return Section(
        "How far to trust the model",
        [
            analysis.origin,
            Table(header, rows, marked_rows=[0]),
            "The predicted class is the one most raised above its base rate, not the likeliest. "
            "That finds more of the rare classes, at the price of many false alarms.",
            Table(["Observed", *(f"Raised for {label}" for label in labels)], confusion),
            Table(
                ["Class", "Precision", "Recall", "Observed share", "Mean probability"],
                [[name, *map(_percent, row)] for name, *row in zip(labels, *by_class, strict=True)],
            ),
            calibration_figure(labels, findings),
        ],
    )


def _district_finding(results: DistrictResults, severe: str) -> str:
    names, local = results.districts.names, results.local_findings
    if (results.verdict == DistrictVerdict.TOO_FEW).all():
        return "Every district has too few crashes to compare with the model."
    worse = [names[d] for d in results.by_clearness if results.verdict[d] == DistrictVerdict.WORSE]
    where = f"{listed(worse, 5)}, crashes are" if worse else "no district are crashes"
    text = f"In {where} clearly more often {severe} than the model expects. "
    if not local:
        return f"{text}No factor clearly acts differently in any one district."
    district, column = local[0]
    return (
        f"{text}The clearest local effect is in {names[district]}, where crashes with "
        f"{results.factor_values[column].words} are "
        f"{VERDICTS[results.local_verdict[district, column]]} than in other districts."
    )


def _district_section(results: DistrictResults, severe: str) -> Section:
    names, order, tally = results.districts.names, results.by_clearness, results.tally
    rows = [
        [
            names[d],
            VERDICTS[results.verdict[d]],
            f"{results.crashes[d]:,}",
            f"{tally.severe[d]:,.0f}",
            f"{tally.expected[d]:,.1f}",
            _percent(quality.macro_recall if (quality := results.quality[d]) else np.nan),
            f"{quality.gain:.3f}" if quality else "–",
        ]
        for d in order[:_LISTED]
    ]
    part = (
        f" These are the {_LISTED} of {len(names):,} that depart most."
        if len(names) > _LISTED
        else ""
    )
    blocks: list[Block] = [
        f"Severe means {severe}. Each district is compared with what the model expects from its "
        "mix of crashes, scaled to fit the districts that do not stand out. Recall and gain "
        f"need {LEAST_FOR_QUALITY} crashes.{part}",
        Table(["District", "Verdict", "Crashes", "Severe", "Expected", "Recall", "Gain"], rows, 2),
    ]
    if tested := [d for d in order[:_LISTED] if results.verdict[d] != DistrictVerdict.TOO_FEW]:
        blocks.append(district_figure(results, tested))
    odds, cells = results.local.odds_ratios(), results.value_tally
    local = [
        [
            names[d],
            results.factor_values[c].words,
            f"{results.value_crashes[d, c]:,}",
            f"{cells.severe[d, c]:,.0f}",
            f"{cells.expected[d, c]:,.1f}",
            "{}\u00a0({}–{})".format(*(number(end[d, c], 2) for end in odds)),
        ]
        for d, c in results.local_findings[:_LISTED]
    ]
    if local:
        header = ["District", "Factor", "Crashes", "Severe", "Expected", "Odds ratio (95%)"]
        blocks += [
            "Where a factor acts differently: its effect in the district over its effect in the "
            "others. How common it is there plays no part. At most about one finding in twenty is "
            "expected to be chance.",
            Table(header, local, text_columns=2),
        ]
    return Section("Districts", blocks)


def _model_section(analysis: Analysis, counts: Mapping[str, int]) -> Section:
    model = analysis.model
    factors = [
        [
            f.title,
            f.kind.value + (", of the nearest road" if f.of_road else ""),
            str(len(f.levels) or "–"),
        ]
        for f in model.factors
    ]
    keys = list(model.members[0].settings)
    settings = [[f"{m.settings.get(key, np.nan):g}" for key in keys] for m in model.members]
    rows = [[reason, f"{count:,}"] for reason, count in counts.items()]
    return Section(
        "Data and model",
        [
            Table(["Crashes", "Count"], [["In the input", f"{len(analysis.values):,}"], *rows]),
            Table(["Factor", "Kind", "Values"], factors, text_columns=2),
            f"XGBoost's settings in the {model.recipe.value} recipe, with a row for each model:",
            Table(keys, settings, text_columns=0),
        ],
    )


def _district_summary(results: DistrictResults) -> list[dict[str, object]]:
    odds = np.column_stack(results.departure.odds_ratios())
    return [
        {
            "name": name,
            "crashes": results.crashes[d],
            "severe": results.tally.severe[d],
            "expected": results.tally.expected[d],
            "odds_ratio": odds[d],
            "verdict": VERDICTS[results.verdict[d]],
            "stands_out": {
                results.factor_values[c].words: VERDICTS[results.local_verdict[d, c]]
                for c in results.findings(d)
            },
        }
        for d, name in enumerate(results.districts.names)
    ]


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.{2 if 0 < share < 0.01 else 1}%}"
