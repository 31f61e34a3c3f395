"""Segments, junctions and gaps as styled layers."""

import numpy as np
from qgis.core import Qgis

from ...roadrisk_qgis.layers.features import Features, created, extended, in_crs_of
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Symbology
from ...roadrisk_qgis.models.roads.gaps import Gaps
from ...roadrisk_qgis.models.roads.junctions import Junctions
from ...roadrisk_qgis.models.roads.segmentation import Segments
from ...roadrisk_qgis.palette import BLUE, CATEGORIES, ORANGE, RED
from . import segment_fields as f
from .cutting import stretches

_NAMED_COMPONENTS = 4


def segment_layer(roads: InputLayer, segments: Segments) -> tuple[Features, Symbology]:
    fields = [
        f.SEGMENT_ID.of(np.arange(1, len(segments.parent) + 1)),
        f.PARENT_ID.of(roads.ids[segments.parent]),
        f.LENGTH_SHARE.of(segments.share),
        f.LENGTH.of(segments.length),
        f.COMPONENT.of(segments.component),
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
    return features, Categorised(f.COMPONENT.name, categories)


def junction_layer(roads: InputLayer, junctions: Junctions) -> tuple[Features, Symbology]:
    fields = [
        f.JUNCTION_ID.of(np.arange(1, len(junctions.legs) + 1)),
        f.LEGS.of(junctions.legs),
        f.ENTERING.of(junctions.entering),
        f.MAJOR.of(junctions.major),
        f.MINOR.of(junctions.minor),
    ]
    categories = [
        Category(3, "3 legs", BLUE, 0.1),
        Category(4, "4 legs", ORANGE, 0.4),
        Category(None, "5 or more legs", RED, 0.7),
    ]
    features = created(in_crs_of(roads, junctions.geometry), Qgis.WkbType.Point, roads.crs, fields)
    return features, Categorised(f.LEGS.name, categories)


def gap_layer(roads: InputLayer, segments: Segments, gaps: Gaps) -> tuple[Features, Symbology]:
    fields = [
        f.GAP.of(gaps.length),
        f.FROM_SEGMENT.of(segments.row_at(gaps.from_position) + 1),
        f.TO_SEGMENT.of(segments.row_at(gaps.to_position) + 1),
        f.SEPARATES.of(gaps.separates.astype(np.int64)),
    ]
    # Far wider than a road, because a gap is only metres long.
    categories = [
        Category(1, "Gap between separate parts", RED, 5.0),
        Category(0, "Gap within one part", ORANGE, 3.0),
    ]
    lines = in_crs_of(roads, gaps.geometry)
    features = created(lines, Qgis.WkbType.LineString, roads.crs, fields)
    return features, Categorised(f.SEPARATES.name, categories)
