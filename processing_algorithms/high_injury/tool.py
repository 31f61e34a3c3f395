"""The highinjurynetwork tool."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework import road_parameters
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class FindHighInjuryNetwork(Tool):
    tool_id = "highinjurynetwork"
    title = "High-injury network"
    group_id = "hotspots"
    keywords = "HIN, corridors, sliding window, Vision Zero, severity, KSI, cost, routes"
    explanation = (
        "Finds the corridors that hold the most harm on a small share of the road length.",
        "A window slides along each route and adds up the crashes, weighted by severity or cost. "
        "The worst windows are merged into corridors until they make up the chosen share of the "
        "roads. The roads need not be segmented first.",
        "The report gives the curve of harm against length, and how much of it holds for crashes "
        "that took no part in the choice.",
    )
    example = (
        "choose the street name as the route, and the weight CASE WHEN severity = 'fatal' THEN 10 "
        "WHEN severity = 'serious' THEN 3 ELSE 1 END."
    )
    fields = {"OUTPUT": f.CORRIDOR}

    def define(self) -> Iterator[Definition]:
        yield p.layer("ROADS", "Roads", "Road centre lines.", p.LINES)
        yield p.layer("CRASHES", "Crashes", "A point for each crash.", p.POINTS)
        yield p.field(
            "ROUTE",
            "Route",
            "The street name or route number, which windows follow and corridors are named by. "
            "Without one, a route goes straight on at each junction.",
            of="ROADS",
            optional=True,
        )
        yield road_parameters.crash_weight("By default each crash counts as 1.")
        yield road_parameters.crash_filter()
        yield p.number(
            "LENGTH_SHARE",
            "Share of the road length",
            "How much of the network to choose: 0.1 is 10%.",
            default=0.1,
            least=0,
        )
        yield p.metres(
            "WINDOW",
            "Window",
            "The shortest corridor. Long windows suit open country and few crashes.",
            default=1000,
            least=10,
        )
        yield from p.advanced(
            p.metres(
                "STEP", "Step", "How far the window moves. By default a tenth of it.", least=1
            ),
            road_parameters.reach("is left out"),
            p.tolerance(),
            p.seed(),
        )
        yield p.features_output("OUTPUT", "Corridors", "The worst first.", p.LINES)
        yield from p.report_outputs()
        yield p.number_output("CRASH_SHARE", "Share of the weighted crashes on the corridors")
        yield p.number_output("ROAD_SHARE", "Share of the road length in the corridors")

    def execute(self, job: "Job") -> Mapping[str, object]:
        import numpy as np

        from ...roadrisk_qgis.layers.overlap import require_overlap
        from ...roadrisk_qgis.models.high_injury.corridors import (
            CorridorSettings,
            find_high_injury_network,
        )
        from .layers import corridor_layer
        from .report import high_injury_report

        window, route = job.number("WINDOW"), job.text("ROUTE")
        settings = CorridorSettings(
            window=window,
            step=job.optional_number("STEP") or window / 10,
            length_share=job.number("LENGTH_SHARE"),
            max_distance=job.number("MAX_DISTANCE"),
            tolerance=job.number("TOLERANCE"),
            seed=job.integer("SEED"),
        )
        roads = job.read("ROADS", job.step("Reading the roads", 0, 0.1), [route])
        reading = job.step("Reading the crashes", 0.1, 0.4)
        crashes = job.read("CRASHES", reading, [], ["FILTER", "WEIGHT"], roads.frame, dated=True)
        require_overlap(roads, crashes, settings.max_distance)
        computed, weights = crashes.computed, None
        wanted = (
            computed["FILTER"].truths() == 1
            if "FILTER" in computed
            else np.ones(len(crashes), bool)
        )
        if "WEIGHT" in computed:
            weights = computed["WEIGHT"].amounts()
            if (unknown := np.isnan(weights) & wanted).any():
                problem = (
                    "so its weight is unknown. Give one with ELSE or coalesce(), or filter it out"
                )
                raise computed["WEIGHT"].refuse(int(np.argmax(unknown)), problem)

        names = roads.columns[route].labels() if route else None
        sliding = job.step("Sliding the window", 0.4, 0.85)
        network = find_high_injury_network(
            roads.geometry, crashes.geometry, settings, names, weights, wanted, sliding
        )

        account = job.account(crashes, wanted, "FILTER").less(*network.matches.lost())
        account = replace(
            account, weight=job.condition("WEIGHT"), match_distance=settings.max_distance
        )
        job.outputs.accounts[f.CRASHES.name] = account

        writing = job.step("Writing", 0.85, 1)
        layer = corridor_layer(roads, network, account)
        job.outputs.features("OUTPUT", *layer, writing.part(0, 0.5))
        job.outputs.report(high_injury_report(network), writing.part(0.5, 1))
        return {"CRASH_SHARE": network.harm_share, "ROAD_SHARE": network.road_share}
