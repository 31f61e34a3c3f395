"""Segments, junctions and gaps as styled layers."""

import numpy as np
from qgis.core import Qgis

from ...roadrisk_qgis.layers.features import Features, NewField, created, extended, in_crs_of
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Symbology
from ...roadrisk_qgis.models.roads.gaps import Gaps
from ...roadrisk_qgis.models.roads.junctions import Junctions
from ...roadrisk_qgis.models.roads.segmentation import Segments
from ...roadrisk_qgis.palette import BLUE, CATEGORIES, ORANGE, RED
from .cutting import stretches

_NAMED_COMPONENTS = 4


def segment_layer(roads: InputLayer, segments: Segments) -> tuple[Features, Symbology]:
    fields = [
        NewField("seg_id", "Segment", np.arange(1, len(segments.parent) + 1)),
        NewField("parent_id", "Feature id of its road", roads.ids[segments.parent]),
        NewField("len_share", "Share of its road's length", segments.share),
        NewField("length_m", "Length (m)", segments.length),
        NewField("component", "Part of the network", segments.component, whole=True),
    ]
    cut = stretches(roads, segments.from_vertex, segments.to_vertex)
    count = int(np.nanmax(segments.component))
    categories = [Category(1, "Main network", BLUE, 0.1)] + [
        Category(number, f"Separate part {number}", CATEGORIES[number - 1], 0.9)
        for number in range(2, min(count, _NAMED_COMPONENTS) + 1)
    ]
    if count > _NAMED_COMPONENTS:
        categories.append(Category(None, "Smaller separate parts", RED, 0.9))
    features = extended(roads, fields, segments.parent, reshape=cut)
    return features, Categorised("component", categories)


def junction_layer(roads: InputLayer, junctions: Junctions) -> tuple[Features, Symbology]:
    fields = [
        NewField("junc_id", "Junction", np.arange(1, len(junctions.legs) + 1)),
        NewField("legs", "Legs", junctions.legs),
        NewField("entering", "Entering vehicles per day", junctions.entering),
        NewField("major", "Vehicles per day on the major road", junctions.major),
        NewField("minor", "Vehicles per day on the minor road", junctions.minor),
    ]
    categories = [
        Category(3, "3 legs", BLUE, 0.1),
        Category(4, "4 legs", ORANGE, 0.4),
        Category(None, "5 or more legs", RED, 0.7),
    ]
    features = created(in_crs_of(roads, junctions.geometry), Qgis.WkbType.Point, roads.crs, fields)
    return features, Categorised("legs", categories)


def gap_layer(roads: InputLayer, segments: Segments, gaps: Gaps) -> tuple[Features, Symbology]:
    fields = [
        NewField("gap_m", "Gap (m)", gaps.length),
        NewField("from_seg", "Segment that ends", segments.row_at(gaps.from_position) + 1),
        NewField("to_seg", "Segment that it misses", segments.row_at(gaps.to_position) + 1),
        NewField("separates", "Keeps two parts apart", gaps.separates.astype(np.int64)),
    ]
    # Far wider than a road, because a gap is only metres long.
    categories = [
        Category(1, "Gap between separate parts", RED, 5.0),
        Category(0, "Gap within one part", ORANGE, 3.0),
    ]
    lines = in_crs_of(roads, gaps.geometry)
    features = created(lines, Qgis.WkbType.LineString, roads.crs, fields)
    return features, Categorised("separates", categories)
