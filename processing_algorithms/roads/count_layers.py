"""Crash counts, and the matched and unmatched crashes, as styled layers."""

from dataclasses import replace

import numpy as np

from ...roadrisk_qgis.layers.features import Features, Joined, NewField, extended
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Graduated, Plain, Symbology
from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.roads.crash_counts import REASONS, Counts, Matches, Outcome
from ...roadrisk_qgis.palette import BLUE
from . import count_fields as f
from .count_accounts import CountAccounts


def count_layer(
    roads: InputLayer, counts: Counts, prefix: str, accounts: CountAccounts
) -> tuple[Features, Symbology]:
    """Styled by count: a map of raw ratios would be led by the roads with a single crash."""
    made = [
        f.CRASHES.of(counts.crashes, accounts.crashes),
        f.SUBSET.of(counts.subset, accounts.subset),
        f.RATIO.of(counts.ratio, accounts.ratio),
        f.WEIGHTED.of(counts.weighted, accounts.weighted),
    ]
    note = f" ({prefix.strip('_')})" if prefix else ""
    fields = [
        replace(new, alias=new.alias + note, in_tip=not np.isnan(new.values).all())
        for new in _prefixed(prefix, made)
    ]
    return extended(roads, fields), Graduated.of(fields[0].name, counts.crashes, "crashes")


def matched_layer(
    crashes: InputLayer,
    roads: InputLayer,
    matches: Matches,
    prefix: str,
    account: Account,
    junction_ids: Floats | None = None,
) -> tuple[Features, Symbology]:
    """`junction_ids` has a value per crash, NaN away from junctions."""
    rows = np.flatnonzero(matches.counted)
    road_ids = np.where(matches.matched, roads.ids[matches.road], np.nan)
    fields = [f.ROAD_ID.of(road_ids[rows]), f.DISTANCE.of(matches.distance[rows])]
    if junction_ids is not None:
        fields.append(f.JUNCTION_ID.of(junction_ids[rows]))
    joined = Joined(roads, matches.road[rows], "road_")
    return extended(crashes, _prefixed(prefix, fields), rows, joined, account=account), Plain(BLUE)


def unmatched_layer(
    crashes: InputLayer, matches: Matches, prefix: str
) -> tuple[Features, Symbology]:
    rows = np.flatnonzero(~matches.counted)
    reasons = np.array([REASONS.get(kind) for kind in Outcome], dtype=object)[matches.outcome[rows]]
    (field,) = _prefixed(prefix, [f.REASON.of(reasons)])
    symbology = Categorised.of(field.name, list(matches.unmatched_by_reason()), emphasis=0)
    account = crashes.lineage.rows and crashes.lineage.rows.where("they were not counted on a road")
    return extended(crashes, [field], rows, account=account), symbology


def _prefixed(prefix: str, fields: list[NewField]) -> list[NewField]:
    return [replace(new, name=prefix + new.name) for new in fields]
