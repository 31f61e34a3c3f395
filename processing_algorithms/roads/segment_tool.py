"""The segmentroads tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework import road_parameters
from ..framework.base import Definition, Tool
from . import segment_fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class SegmentRoads(Tool):
    tool_id = "segmentroads"
    title = "Segment roads"
    group_id = "prepare"
    keywords = "split, lines, junctions, network, topology, components, gaps, dangles"
    explanation = (
        "Splits roads at junctions, and then into equal pieces no longer than a limit.",
        "Roads join where they share a vertex, or where one ends within the tolerance of another. "
        "Roads that only cross, as at a bridge, do not. No line is moved.",
        "Each segment keeps its road's fields. Multiply a road's totals, such as a crash count, "
        "by len_share to divide them among its segments. The map shows which parts of the network "
        "hang together, and the gaps layer shows dead ends that nearly reach another road.",
        "The junctions layer has a point wherever three or more legs meet, to count crashes at "
        "and to screen as sites of their own.",
    )
    example = "split a state's highways at 5,000 m, mend the gaps, then run Count crashes on roads."
    fields = {"OUTPUT": f.OF_SEGMENTS, "JUNCTIONS": f.OF_JUNCTIONS, "GAPS": f.OF_GAPS}

    def define(self) -> Iterator[Definition]:
        yield p.layer("INPUT", "Roads", "Road centre lines.", p.LINES)
        yield p.metres(
            "MAX_LENGTH",
            "Longest segment",
            "Longer stretches between junctions are cut into equal pieces.",
            default=5000,
            least=1,
        )
        yield p.tolerance()
        yield road_parameters.level()
        yield p.field(
            "AADT",
            "Traffic",
            "Vehicles per day on each line. Gives the junctions their entering traffic.",
            optional=True,
        )
        yield from p.advanced(
            p.metres(
                "JUNCTION_SPAN",
                "One junction within",
                "Forks linked by no more road than this, as on a divided road, are one junction.",
                default=30,
            ),
            p.metres(
                "MAX_GAP",
                "Report gaps up to",
                "A dead end this close to another road goes into the gaps layer.",
                default=25,
            ),
        )
        yield p.features_output(
            "OUTPUT",
            "Segments",
            "The pieces, each with the fields of its road.",
            p.LINES,
        )
        yield p.features_output(
            "JUNCTIONS",
            "Junctions",
            "A point for each junction.",
            p.POINTS,
            optional=True,
            by_default=False,
        )
        yield p.features_output(
            "GAPS", "Gaps", "A short line across each near miss.", p.LINES, optional=True
        )
        yield p.number_output("SEGMENT_COUNT", "Segments")
        yield p.number_output("COMPONENT_COUNT", "Separate parts of the network")
        yield p.number_output("GAP_COUNT", "Gaps")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.roads.gaps import find_gaps
        from ...roadrisk_qgis.models.roads.graph import build_graph
        from ...roadrisk_qgis.models.roads.junctions import find_junctions
        from ...roadrisk_qgis.models.roads.segmentation import split_edges
        from .segment_layers import gap_layer, junction_layer, segment_layer

        level, aadt = job.text("LEVEL"), job.text("AADT")
        roads = job.read("INPUT", job.step("Reading the roads", 0, 0.2), [level, aadt])
        traffic = roads.columns[aadt].amounts() if aadt else None
        levels = roads.columns[level].labels() if level else None
        joining = job.step("Finding the junctions", 0.2, 0.4)
        graph = build_graph(roads.geometry, job.number("TOLERANCE"), levels, joining)
        segments = split_edges(graph, roads.geometry, job.number("MAX_LENGTH"))
        gaps = find_gaps(graph, job.number("MAX_GAP"), job.step("Looking for gaps", 0.4, 0.5))

        writing = job.step("Writing", 0.5, 1)
        job.outputs.features("OUTPUT", *segment_layer(roads, segments), writing)
        job.outputs.features("GAPS", *gap_layer(roads, segments, gaps), writing.held(1))
        if job.outputs.wanted("JUNCTIONS"):
            junctions = find_junctions(graph, job.number("JUNCTION_SPAN"), traffic)
            job.outputs.features("JUNCTIONS", *junction_layer(roads, junctions), writing.held(1))
            job.note(f"Junctions: {len(junctions.legs):,}.")
            if aadt and junctions.without_traffic:
                job.warn(
                    f"{junctions.without_traffic:,} junctions have a leg with no {aadt}, so their "
                    "traffic is NULL."
                )

        components = graph.component.max()
        connected = graph.length[graph.component == 1].sum() / graph.length.sum()
        job.note(
            f"{len(roads):,} roads became {len(segments.parent):,} segments. Separate parts: "
            f"{components:,}, the largest with {connected:.1%} of the length. "
            f"Gaps: {len(gaps.length):,}, of which {gaps.separates.sum():,} keep parts apart."
        )
        if segments.without_length:
            job.warn(
                f"{segments.without_length:,} roads have no geometry or no length. "
                "They are kept, with no component."
            )
        return {
            "SEGMENT_COUNT": len(segments.parent),
            "COMPONENT_COUNT": components,
            "GAP_COUNT": len(gaps.length),
        }
