"""The report of a kriging along roads."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.kriging.comparison import Contest, Rival
from ...roadrisk_qgis.models.kriging.field_kriging import FieldEstimate
from ...roadrisk_qgis.models.kriging.network_kriging import Connectivity, NetworkFit
from ...roadrisk_qgis.models.kriging.path_kriging import PathKriging
from ...roadrisk_qgis.models.kriging.surface import Surface
from ...roadrisk_qgis.models.kriging.validation import Lead, Signal
from ...roadrisk_qgis.palette import BLUE, GREY, INK, distance, number
from ...roadrisk_qgis.reports.document import Block, Figure, Report, Section, Table
from ...roadrisk_qgis.reports.tables import features_table, measures_table
from .figures import leave_one_out_figure, surface_figure, variogram_figure
from .report_text import EVIDENCE, findings, kriging_summary, noise_text, trend_section

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_PAIRS = [
    (Rival.NETWORK, Rival.STRAIGHT),
    (Rival.NETWORK, Rival.ALONE),
    (Rival.STRAIGHT, Rival.ALONE),
]
_WELL_CONNECTED = 0.9


def network_kriging_report(fit: NetworkFit, overview: Surface | None) -> Report:
    """`overview` is the map, if the report will be drawn."""
    straight, sample, name = fit.straight, fit.straight.sample, fit.straight.observations.name
    contest, network = fit.contest, fit.connectivity

    if isinstance(fit.details, PathKriging):
        pattern, details = _path_section(fit, fit.details)
    else:
        pattern, details = _field_section(fit, fit.details)
    maps = [surface_figure(overview, name, straight.threshold, roads=True)] if overview else []
    sections = [
        Section("Map", maps),
        Section(
            "Which model predicts best",
            [
                "Each feature was predicted from the others, and compared with its own value. The "
                "three models have the same features, covariates and kind of noise.",
                measures_table({rival.value: one for rival, one in contest.measures.items()}),
                _leads_figure({pair: contest.leads[pair] for pair in _PAIRS}),
                leave_one_out_figure(fit.leave_one_out),
            ],
        ),
        trend_section(straight, fit.coefficients),
        pattern,
        Section(
            "Data",
            [
                features_table(len(sample.rows), sample.left_out),
                f"Separate parts of the network: {network.components:,}. The largest holds "
                f"{network.share_in_largest:.1%} of the features.",
            ],
        ),
    ]
    summary = kriging_summary(straight, fit.signal, fit.coefficients, fit.prediction) | {
        "method": fit.method,
        "variogram": fit.variogram,
        "leave_one_out": contest.measures[Rival.NETWORK],
        "straight_line": contest.measures[Rival.STRAIGHT],
        "winner": contest.winner.value,
        "winner_is_clear": not contest.close_behind,
        "lead_over_straight_line": contest.leads[Rival.NETWORK, Rival.STRAIGHT],
        "lead_over_regression": contest.leads[Rival.NETWORK, Rival.ALONE],
        "network": network,
        **details,
    }

    alike = f"Features up to about {distance(fit.variogram.range)} apart along one road are alike."
    headline, check, *rest = findings(
        straight, fit.signal, fit.leave_one_out, fit.prediction, alike
    )
    beaten = contest.network_is_beaten
    if beaten and straight.signal is Signal.CLEAR:
        headline = f"The pattern in {name} is mapped better by straight lines than along the roads."
    finding = [check, _verdict(contest), *rest, *_network_warnings(network)]
    if isinstance(fit.details, PathKriging):
        finding.append(
            "The shortest-path method tends to be too sure of itself. Confirm its hotspots with "
            "the network field."
        )
    caution = beaten or fit.signal is not Signal.CLEAR
    title = f"Hotspots of {name} along the roads"
    return Report(title, headline, finding, caution, sections, summary, ["numba"])


def _verdict(contest: Contest) -> str:
    winner, gain = contest.winner.value, contest.gain_over_straight
    close = " and ".join(rival.value.lower() for rival in contest.close_behind)
    if close:
        text = f"{winner} scores best, but its lead over {close} is no more than noise."
    else:
        text = f"{winner} scores best, and its lead is more than noise."
    if abs(gain) >= 0.0005:
        size = f"{abs(gain):.1%} {'smaller' if gain > 0 else 'larger'}"
        text += f" Errors along the roads are {size} than by straight lines."
    if contest.winner is Rival.STRAIGHT and contest.network_is_beaten:
        text += " Use Regression kriging hotspots for this value."
    return text


def _network_warnings(network: Connectivity) -> list[str]:
    lines = []
    if network.share_in_largest < _WELL_CONNECTED:
        lines.append(
            f"The roads fall into {network.components:,} separate parts, the largest with "
            f"{network.share_in_largest:.0%} of the features, and nothing is carried across a "
            "gap. If they should meet, raise TOLERANCE; Segment roads shows the gaps."
        )
    if count := network.features_cut_off_from_data:
        lines.append(
            f"Features with no road to any value: {count:,}. They get the trend alone, with its "
            "wider error."
        )
    if count := network.features_without_length:
        lines.append(f"Features with no length, which join no road: {count:,}.")
    return lines


def _field_section(fit: NetworkFit, estimate: FieldEstimate) -> tuple[Section, dict[str, object]]:
    variogram, sample = fit.variogram, fit.straight.sample
    row = [
        "Network field",
        number(variogram.nugget),
        number(variogram.partial_sill),
        distance(variogram.range),
        f"{estimate.likelihood_gain:,.1f}",
    ]
    text = (
        "The field was fitted by likelihood. Its sill and range are those of a road without "
        "junctions: each junction makes likeness fade sooner, and lowers the variance. "
        f"{EVIDENCE} {noise_text(variogram, sample.weighted)}"
    )
    if estimate.values_used < len(sample.rows):
        text += (
            f" The range and the evidence come from sub-regions with {estimate.values_used:,} "
            "values. The predictions and the checks use all."
        )
    table = Table(["Model", "Nugget", "Partial sill", "Range", "Evidence"], [row])
    details = {"likelihood_gain": estimate.likelihood_gain, "values_fitted": estimate.values_used}
    return Section("Spatial pattern", [table, text]), dict(details)


def _path_section(fit: NetworkFit, paths: PathKriging) -> tuple[Section, dict[str, object]]:
    sample = fit.straight.sample
    models = {c.predictor.variogram.model.label: c for c in paths.candidates}
    variograms = {label: c.predictor.variogram for label, c in models.items()}
    measures = {label: c.leave_one_out.measures() for label, c in models.items()}
    rows = [
        [
            label.capitalize(),
            number(variogram.nugget),
            number(variogram.partial_sill),
            distance(variogram.range),
            f"{models[label].repaired / len(sample.rows):.1%}",
        ]
        for label, variogram in variograms.items()
    ]
    chosen = fit.variogram.model.label
    header = ["Model", "Nugget", "Partial sill", "Range", "Systems repaired"]
    blocks: list[Block] = [
        variogram_figure(paths.empirical, variograms, chosen, sample.weighted, "Distance by road"),
        Table(header, rows, marked_rows=[list(models).index(chosen)]),
        "Each model was fitted by least squares, and chosen by its log score; the Gaussian "
        "only with a clear lead, since it claims the narrowest intervals. Around loops, "
        "shortest paths can imply impossible correlations; such a system was repaired by leaving "
        "out the neighbours at fault. The network field needs no repair. "
        + noise_text(fit.variogram, sample.weighted),
        measures_table({label.capitalize(): values for label, values in measures.items()}),
    ]
    candidates = [
        {"variogram": variograms[label], "repaired": c.repaired, "leave_one_out": measures[label]}
        for label, c in models.items()
    ]
    details = {"empirical_variogram": paths.empirical, "candidates": candidates}
    return Section("Spatial pattern", blocks), details


def _leads_figure(pairs: Mapping[tuple[Rival, Rival], Lead]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        axes.axvline(0, color=GREY)
        for place, lead in enumerate(pairs.values()):
            colour = BLUE if lead.beyond_noise else INK
            axes.errorbar(lead.log_score, place, xerr=2 * lead.standard_error, fmt="o", c=colour)
        labels = [f"{one.value} over {other.value.lower()}" for one, other in pairs]
        axes.set_yticks(range(len(pairs)), labels)
        axes.set(xlabel="Lead in log score", ylim=(len(pairs) - 0.5, -0.5))
        axes.locator_params("x", nbins=5)
        canvas.subplots_adjust(left=0.38, top=0.97)

    caption = (
        "The log score rewards small errors and honest standard errors. A lead is more than "
        "noise if its bar, two standard errors each way, stays clear of zero."
    )
    return Figure(caption, draw, 1.6)
