"""The countcrashes tool."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...roadrisk_qgis.models.errors import InputError
from ..framework import parameters as p
from ..framework import road_parameters
from ..framework.base import Definition, Tool
from . import count_fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class CountCrashes(Tool):
    tool_id = "countcrashes"
    title = "Count crashes on roads"
    group_id = "prepare"
    keywords = "count, crashes, accidents, collisions, nearest, join, snap, ratio, share"
    explanation = (
        "Gives each crash to its nearest road, and counts the crashes of each road.",
        "A crash counts once, also where several roads are equally near. Every crash is either "
        "matched, or unmatched with its reason.",
        "With a subset, each road also gets the share of its crashes that are of that kind. "
        "That ratio, with crashes as the sample size, is the input to the kriging hotspot tools.",
        "With junctions, a crash near one is counted there, and not on any road.",
    )
    example = (
        "for the share of October to March crashes on snow or ice, set the filter to "
        "month IN (10, 11, 12, 1, 2, 3) and the subset to surface = 'wintry'."
    )
    fields = {
        "OUTPUT": f.COUNTS,
        "JUNCTION_OUTPUT": f.COUNTS,
        "MATCHED": (f.ROAD_ID, f.DISTANCE, f.JUNCTION_ID),
        "UNMATCHED": (f.REASON,),
    }

    def define(self) -> Iterator[Definition]:
        yield p.layer("ROADS", "Roads", "Road lines, usually from Segment roads.", p.LINES)
        yield p.layer("CRASHES", "Crashes", "A point for each crash.", p.POINTS)
        yield road_parameters.reach("is unmatched")
        yield road_parameters.crash_filter()
        yield p.expression(
            "SUBSET",
            "Subset: the kind of crash to map",
            "Counted crashes for which this is true make up subset, and ratio is their share of "
            "those for which it is not NULL.",
            of="CRASHES",
        )
        yield road_parameters.crash_weight("Its sum goes into weighted.")
        yield p.layer(
            "JUNCTIONS",
            "Junctions",
            "Points, usually from Segment roads. They take the crashes around them from the roads.",
            p.POINTS,
            optional=True,
        )
        yield p.metres(
            "JUNCTION_RADIUS",
            "Radius of a junction",
            "A crash this close to a junction is counted at the nearest one.",
            default=30,
        )
        yield from p.advanced(
            p.text("PREFIX", "Prefix for the new fields", "Keeps two counts apart on one layer.")
        )
        yield p.features_output(
            "OUTPUT",
            "Roads with counts",
            "The roads, with their fields and counts.",
            p.LINES,
        )
        yield p.features_output(
            "JUNCTION_OUTPUT",
            "Junctions with counts",
            "The junctions' fields, then the same counts. Written if there are junctions.",
            p.POINTS,
            optional=True,
        )
        yield p.features_output(
            "MATCHED",
            "Matched crashes",
            "The counted crashes, each with its road's fields and its distance from it. One at "
            "a junction has junc_fid in place of match_fid, and its nearest road's fields.",
            p.POINTS,
            optional=True,
            by_default=False,
        )
        yield p.features_output(
            "UNMATCHED",
            "Unmatched crashes",
            "The crashes that were not counted, each with its reason.",
            p.POINTS,
            optional=True,
        )
        yield p.number_output("MATCHED_COUNT", "Matched crashes")
        yield p.number_output("UNMATCHED_COUNT", "Unmatched crashes")
        yield p.number_output("AT_JUNCTION_COUNT", "Matched crashes that are at junctions")

    def execute(self, job: "Job") -> Mapping[str, object]:
        import numpy as np

        from ...roadrisk_qgis.layers.overlap import require_overlap
        from ...roadrisk_qgis.models.roads.crash_counts import (
            count_crashes,
            match_beside_junctions,
            match_crashes,
        )
        from .count_accounts import CountAccounts
        from .count_layers import count_layer, matched_layer, unmatched_layer

        prefix, reach = job.text("PREFIX"), job.number("MAX_DISTANCE")
        if not re.fullmatch(r"\w*", prefix):
            raise InputError(
                f"PREFIX may hold only letters, digits and _, and '{prefix}' does not."
            )
        roads = job.read("ROADS", job.step("Reading the roads", 0, 0.1))
        reading = job.step("Reading the crashes", 0.1, 0.45)
        crashes = job.read(
            "CRASHES", reading, [], ["FILTER", "SUBSET", "WEIGHT"], roads.frame, dated=True
        )
        require_overlap(roads, crashes, reach)
        computed = crashes.computed
        wanted = computed["FILTER"].truths() == 1 if "FILTER" in computed else None
        subset = computed["SUBSET"].truths() if "SUBSET" in computed else None
        weights = computed["WEIGHT"].numbers() if "WEIGHT" in computed else None

        matching, write = job.step("Matching", 0.45, 0.6), job.outputs.features
        junction_ids, warnings = None, list[str]()
        if job.given("JUNCTIONS"):
            radius, waiting = job.number("JUNCTION_RADIUS"), matching.held()
            junctions = job.read("JUNCTIONS", waiting, frame=roads.frame)
            require_overlap(roads, junctions, radius + reach)
            near = match_crashes(junctions.geometry, crashes.geometry, radius, wanted, waiting)
            junction_ids = np.where(near.matched, junctions.ids[near.road], np.nan)
            matches = match_beside_junctions(
                roads.geometry, crashes.geometry, reach, near.matched, wanted, matching
            )
        else:
            matches = match_crashes(roads.geometry, crashes.geometry, reach, wanted, matching)
        counts = count_crashes(roads.geometry, matches, subset, weights)

        accounts = on_road = CountAccounts.of(job, crashes, matches, subset)

        writing = job.step("Writing", 0.6, 1)
        if junction_ids is not None:
            there = count_crashes(junctions.geometry, near, subset, weights)
            near_one = accounts.where(
                f"they are among the {{}} within {radius:g} m of a junction", there
            )
            write(
                "JUNCTION_OUTPUT", *count_layer(junctions, there, prefix, near_one), writing.held()
            )
            warnings = [f"At junctions: {warning}" for warning in there.warnings]
            on_road = accounts.where("they are not among the {} at junctions", there)
        write("OUTPUT", *count_layer(roads, counts, prefix, on_road), writing.part(0, 0.2))
        counted = matched_layer(crashes, roads, matches, prefix, accounts.crashes, junction_ids)
        write("MATCHED", *counted, writing.part(0.2, 0.8))
        write("UNMATCHED", *unmatched_layer(crashes, matches, prefix), writing.part(0.8, 1))

        on_roads, matched = matches.matched.sum(), matches.counted.sum()
        rest = "" if junction_ids is None else f", and {matched - on_roads:,} to a junction"
        job.note(f"{on_roads:,} of {len(crashes):,} crashes were matched to a road{rest}.")
        for reason, count in matches.unmatched_by_reason().items():
            job.note(f"Unmatched, {reason}: {count:,}.")
        if not matched:
            job.warn("No crash was matched. Check the filter, the distance and the layers' CRS.")
        for warning in counts.warnings + warnings:
            job.warn(warning)
        return {
            "MATCHED_COUNT": matched,
            "UNMATCHED_COUNT": len(crashes) - matched,
            "AT_JUNCTION_COUNT": matched - on_roads,
        }
