"""The report of a high-injury network."""

from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.high_injury.corridors import HighInjuryNetwork
from ...roadrisk_qgis.palette import BLUE, GREY, RED, distance, number
from ...roadrisk_qgis.reports.document import Figure, Report, Section, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_LISTED = 25
_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


def high_injury_report(network: HighInjuryNetwork) -> Report:
    corridors, curve, matches = network.corridors, network.curve, network.matches
    harm = "weighted crashes" if network.weighted else "crashes"
    on_roads, unmatched = int(matches.matched.sum()), matches.unmatched_by_reason()
    headline = (
        f"{network.harm_share:.0%} of the {harm} happened on {network.road_share:.1%} of the "
        "road length."
    )
    weak = not network.is_concentrated
    if weak:
        headline = f"The {harm} show little lasting concentration, though {headline}"
    finding = [
        f"That is {distance(corridors.length.sum())} of {distance(network.total_length)}, in "
        f"{len(corridors.name):,} corridors.",
        "Part of any such share is chance. Corridors chosen with half of the crashes hold "
        f"{network.unseen_share:.0%} of the other half, which is nearer to what later years "
        "will show.",
        "Traffic is not allowed for, so busy roads lead. To find roads that are worse than "
        "similar ones, use the tool Screen the network.",
    ]
    if network.ran_out_of_crashes:
        finding[0] += " The other roads have no crashes to choose them by."
    if unmatched:
        finding[0] += f" The shares are of the {on_roads:,} crashes on roads."

    shares = Table(
        ["Share of the length", f"Share of the {harm}", "Of unseen ones"],
        [[f"{value:.0%}" for value in (share, *curve.at(share))] for share in _SHARES],
    )
    sections = [
        Section("Concentration", [_curve_figure(network, harm), shares]),
        Section("Worst corridors", [_corridor_table(network, harm)]),
    ]
    summary = {
        "crash_share": network.harm_share,
        "road_share": network.road_share,
        "unseen_share": network.unseen_share,
        "corridors": len(corridors.name),
        "length_m": corridors.length.sum(),
        "total_length_m": network.total_length,
        "total_harm": network.total_harm,
        "crashes": {"on_roads": on_roads, "left_out": unmatched},
        "curve": curve,
    }
    return Report("High-injury network", headline, finding, weak, sections, summary, ["numba"])


def _curve_figure(network: HighInjuryNetwork, harm: str) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, curve = canvas.subplots(), network.curve
        axes.plot(
            curve.length, curve.harm, color=RED, lw=2, label="The crashes that chose the roads"
        )
        axes.plot(curve.length, curve.unseen_harm, "--", color=BLUE, label="Unseen crashes")
        axes.plot([0, 1], [0, 1], color=GREY, label="An even spread")
        axes.plot(network.road_share, network.harm_share, "o", color=RED)
        axes.set(xlabel="Share of the road length, worst first", ylabel=f"Share of the {harm}")
        axes.set(xlim=(0, 1), ylim=(0, 1.02))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:.0%}")
        axes.legend(loc="lower right")
        canvas.subplots_adjust(right=0.96)

    caption = (
        "The dot is the chosen network. The gap between the two curves is what chance adds, and "
        "it grows with few crashes, short windows and very unequal weights."
    )
    return Figure(caption, draw, 3.4)


def _corridor_table(network: HighInjuryNetwork, harm: str) -> Table:
    corridors, shares = network.corridors, network.corridor_shares
    rows = [
        [
            f"{row + 1}",
            name,
            distance(corridors.length[row]),
            f"{corridors.crashes[row]:,.0f}",
            number(corridors.per_km[row]),
            f"{shares[row]:.1%}",
        ]
        for row, name in enumerate(corridors.name[:_LISTED])
    ]
    header = ["Rank", "Corridor", "Length", "Crashes", f"{harm.capitalize()} per km", "Share"]
    return Table(header, rows, text_columns=2)
