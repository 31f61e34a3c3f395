"""The report of a comparison of regions."""

from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingFit
from ...roadrisk_qgis.models.kriging.validation import Measures, Signal
from ...roadrisk_qgis.models.stationarity.homogeneity import PERMUTATIONS, Aspect
from ...roadrisk_qgis.models.stationarity.regions import RegionResult, RegionVerdict, Stationarity
from ...roadrisk_qgis.models.stationarity.variograms import RegionalVariograms
from ...roadrisk_qgis.models.wording import listed
from ...roadrisk_qgis.palette import distance, number
from ...roadrisk_qgis.reports.document import Figure, Report, Section, Table
from ...roadrisk_qgis.reports.tables import features_table, p_value
from .figures import Panel, regional_variograms

_MOST_NAMED = 10
_ALL = "All features"

_Named = list[tuple[str, KrigingFit]]


def stationarity_report(found: Stationarity, variograms: RegionalVariograms) -> Report:
    overall, results = found.overall, found.results
    fits = [(_ALL, overall), *((result.name, result.fit) for result in results if result.fit)]
    unfitted = [[result.name, result.problem] for result in results if result.problem]
    data = [features_table(len(overall.sample.rows), overall.sample.left_out)]
    if unfitted:
        data.append(Table(["Region without a model of its own", "Why"], unfitted, text_columns=2))
    sections = [
        Section("Verdicts", _verdicts(found)),
        Section("Variograms", [_figure(found, variograms), *_variograms(fits)]),
        Section("Leave-one-out check", _scores(found)),
        Section("Covariates", _trends(fits)),
        Section("Data", data),
    ]
    summary = {
        "value": overall.observations.name,
        "verdict": found.verdict,
        "p_value": found.test.p_value,
        "p_by_aspect": {aspect.name.lower(): p for aspect, p in found.test.by_aspect.items()},
        "permutations": PERMUTATIONS,
        "features": {
            "used": len(overall.sample.rows),
            "left_out": overall.sample.left_out,
            "in_the_test": found.test.features,
            "in_no_region": found.outside,
            "in_several_regions": found.regions.overlapping,
        },
        "overall": {**_model(overall), "leave_one_out": overall.chosen.leave_one_out.measures()},
        "regions": [vars(r) | {"fit": r.fit and _model(r.fit)} for r in results],
    }
    headline, *finding = _finding(found)
    caution = found.verdict is RegionVerdict.DIFFERENT or not overall.has_field
    title = f"One model or regional ones for {overall.observations.name}"
    return Report(title, headline, finding, caution, sections, summary, ["numba"])


def _model(fit: KrigingFit) -> dict[str, object]:
    return {
        "variogram": fit.variogram,
        "spatial_signal": fit.signal,
        "coefficients": fit.coefficients,
        "dropped": fit.dropped,
    }


def _finding(found: Stationarity) -> list[str]:
    name, test, tested = found.overall.observations.name, found.test, found.tested
    aspects = " and ".join(aspect.value for aspect in found.differs_in)
    differ = f"The {len(tested)} regions differ in their {aspects} (p = {test.p_value:.3f})"
    if found.verdict is RegionVerdict.SAME:
        lines = [
            f"One model will do for {name}.",
            f"The {len(tested)} regions differ no more than by chance (p = {test.p_value:.3f}).",
        ]
        if found.has_little_power:
            lines.append("The regions have few features, so only a large difference would show.")
    elif found.verdict is RegionVerdict.SLIGHT:
        lines = [
            f"One model will do for {name}, though the regions are not quite alike.",
            f"{differ}, but no region that stands out is predicted better by its own model.",
        ]
    else:
        apart = [result.name for result in tested if result.verdict is RegionVerdict.DIFFERENT]
        advice = f"Map these regions one at a time: {listed(apart, _MOST_NAMED)}."
        shared = "No single region stands out, but together they are better mapped one at a time."
        lines = [f"One model will not do for {name}.", f"{differ}. {advice if apart else shared}"]
    if not found.overall.has_field:
        lines.append(
            f"No spatial pattern was found in {name} overall, so the comparison is mostly one of "
            "noise and trend, and the ranges mean little."
        )
    elif found.overall.signal is Signal.WEAK:
        lines.append(f"The spatial pattern in {name} is weak, so regional variograms are unsure.")
    if small := len(found.results) - len(tested):
        lines.append(f"Regions with too few features to be tested: {small:,}.")
    if found.outside:
        lines.append(f"Features in no region, used in the overall model only: {found.outside:,}.")
    if overlapping := found.regions.overlapping:
        lines.append(f"Features in several regions, each counted in one of them: {overlapping:,}.")
    if left_out := found.overall.sample.left_out:
        lines.append(f"Left out of the fit: {describe_left_out(left_out)}.")
    return lines


def _verdicts(found: Stationarity) -> list[str | Table]:
    def row(result: RegionResult) -> list[str]:
        tested = result.verdict is not RegionVerdict.UNTESTED
        return [
            result.name,
            result.verdict.value.capitalize(),
            ", ".join(aspect.value for aspect in result.differs_in),
            f"{result.features:,}",
            p_value(result.p_value) if tested else "–",
            f"{result.gain:+.3f}" if result.fit else "–",
            f"{result.hotspots_own:,.0f} / {result.hotspots_overall:,.0f}" if result.fit else "–",
        ]

    header = ["Region", "Verdict", "Differs in", "Features", "p", "Gain", "Hotspots"]
    marked = [i for i, r in enumerate(found.results) if r.verdict is RegionVerdict.DIFFERENT]
    aspects = [[a.value.capitalize(), p_value(p)] for a, p in found.test.by_aspect.items()]
    return [
        Table(header, [row(result) for result in found.results], 3, marked),
        "p tests a region against the rest. Gain is how much its own model raises the log score. "
        "Hotspots counts the features that are very likely (over 95%) above "
        f"{number(found.overall.threshold)}, by its own model and by the overall one.",
        Table(["Do the regions differ in their", "p"], aspects),
        f"The overall model's errors were shuffled {PERMUTATIONS} times among similar features. "
        "Each p allows for the number of things tested; 0.05 or less means a real difference.",
    ]


def _figure(found: Stationarity, variograms: RegionalVariograms) -> Figure:
    panels: list[Panel] = [(_ALL, found.overall, variograms.overall, False)]
    for result in found.results:
        if result.fit and (empirical := variograms.by_region.get(result.name)):
            differs = Aspect.VARIOGRAM in result.differs_in
            panels.append((result.name, result.fit, empirical, differs))
    figure = regional_variograms(panels, found.overall.variogram, variograms.cutoff)
    caption, shown = figure.caption, len(variograms.by_region)
    if shown < len([result for result in found.results if result.fit]):
        caption += f" Only the {shown} most unusual regions are shown."
    return Figure(caption, figure.draw, figure.height)


def _variograms(fits: _Named) -> list[str | Table]:
    overall = fits[0][1]
    rows = []
    for name, fit in fits:
        v = fit.variogram
        sampling = [number(v.sampling)] if overall.sample.weighted else []
        numbers = [number(v.nugget), number(v.sill), distance(v.range)]
        rows.append([name, fit.signal.name.capitalize(), *numbers, *sampling])
    header = ["Region", "Spatial pattern", "Nugget", "Sill", "Range", "Noise of a sample of 1"]
    text = f"Every variogram is {overall.variogram.model.label}, and fitted by likelihood."
    return [Table(header[: len(rows[0])], rows, 2, [0]), text]


def _scores(found: Stationarity) -> list[str | Table]:
    def row(name: str, model: str, m: Measures) -> list[str]:
        errors = number(m.mse), number(m.rmse), number(m.ase)
        ratios = m.mean_standardised_error, m.rmsse, m.log_score
        return [name, model, *errors, *(f"{value:.3f}" for value in ratios)]

    rows = [row(_ALL, "Overall", found.overall.chosen.leave_one_out.measures())]
    for result in found.results:
        if result.own:
            rows.append(row(result.name, "Own", result.own))
        if result.overall:
            rows.append(row("" if result.own else result.name, "Overall", result.overall))
    header = ["Region", "Model", "MSE", "RMSE", "ASE", "Mean std. error", "RMSSE", "Log score"]
    return [
        "Each feature was predicted from the others: by its region's model from that region alone, "
        "and by the overall model from all. The errors (MSE, RMSE) should be small, the average "
        "standard error (ASE) near the RMSE, the mean standardised error near 0, its root mean "
        "square (RMSSE) near 1, and the log score high.",
        Table(header, rows, 2, [0]),
    ]


def _trends(fits: _Named) -> list[str | Table]:
    rows = [
        ["" if index else name, c.term, number(c.estimate), number(c.standard_error)]
        for name, fit in fits
        for index, c in enumerate(fit.coefficients)
    ]
    text = (
        "Each model has its own trend, and shows only the covariates that it kept. A small region "
        "often drops one for lack of data, which is no sign that the effect differs there."
    )
    return [text, Table(["Region", "Term", "Effect per unit", "Standard error"], rows, 2)]
