"""Crash counts, and the matched and unmatched crashes, as styled layers."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, Joined, NewField, extended
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Graduated, Plain, Symbology
from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.roads.crash_counts import REASONS, Counts, Matches, Outcome
from ...roadrisk_qgis.palette import BLUE


def count_layer(roads: InputLayer, counts: Counts, prefix: str) -> tuple[Features, Symbology]:
    """Styled by count: a map of raw ratios would be led by the roads with a single crash."""

    def field(name: str, alias: str, whole: bool) -> NewField:
        values = getattr(counts, name)
        alias = f"{alias} ({prefix.strip('_')})" if prefix else alias
        return NewField(prefix + name, alias, values, whole, in_tip=not np.isnan(values).all())

    fields = [
        field("crashes", "Crashes", whole=True),
        field("subset", "Crashes in the subset", whole=True),
        field("ratio", "Subset's share of crashes", whole=False),
        field("weighted", "Weighted crashes", whole=False),
    ]
    return extended(roads, fields), Graduated.of(f"{prefix}crashes", counts.crashes, "crashes")


def matched_layer(
    crashes: InputLayer,
    roads: InputLayer,
    matches: Matches,
    prefix: str,
    junction_ids: Floats | None = None,
) -> tuple[Features, Symbology]:
    """`junction_ids` has a value per crash, NaN away from junctions."""
    rows = np.flatnonzero(matches.counted)
    road_ids = np.where(matches.matched, roads.ids[matches.road], np.nan)
    fields = [
        NewField(f"{prefix}match_fid", "Feature id of its road", road_ids[rows], whole=True),
        NewField(f"{prefix}match_m", "Distance from its road (m)", matches.distance[rows]),
    ]
    if junction_ids is not None:
        alias = "Feature id of its junction"
        fields.append(NewField(f"{prefix}junc_fid", alias, junction_ids[rows], whole=True))
    return extended(crashes, fields, rows, Joined(roads, matches.road[rows], "road_")), Plain(BLUE)


def unmatched_layer(
    crashes: InputLayer, matches: Matches, prefix: str
) -> tuple[Features, Symbology]:
    rows = np.flatnonzero(~matches.counted)
    reasons = np.array([REASONS.get(kind) for kind in Outcome], dtype=object)[matches.outcome[rows]]
    field = NewField(f"{prefix}reason", "Why it was not counted", reasons)
    symbology = Categorised.of(field.name, list(matches.unmatched_by_reason()), emphasis=0)
    return extended(crashes, [field], rows), symbology
