"""Which of a road layer's fields make sense as factors, when the user has chosen none."""

import re
from collections.abc import Mapping

import numpy as np

from ..arrays import Floats, Ints, Labels, map_blocks
from ..errors import InputError
from ..progress import Progress
from .factors import Coded, Factor, Kind

_MOST_TEXTS = 30
_IDENTIFIER = re.compile(r"(^|[\W_])(f?id|uid|objectid|component)(_?\d+)?$", re.IGNORECASE)
_OF_THE_CUT = ("len_share", "length_m")
_OUTCOME = re.compile(
    r"crash|accid|collis|unf[aä]ll|fatal|injur|kill|death|sever|ksi|^top_|^fx_"
    r"|(^|_)(subset|ratio|weighted|expected|exp_lo|exp_hi|excess|rank|risk_class|rate)$"
    r"|^(predicted|score|leading)$",
    re.IGNORECASE,
)
"""For layers that have no lineage to say so: other people's, and those of earlier releases."""
_ROADS_PER_BLOCK, _MOST_BLOCKS_ACROSS, _MOST_REGIONAL = 25, 10, 0.7


def usable_road_fields(
    fields: Mapping[str, Coded], places: Floats, progress: Progress
) -> tuple[dict[str, Kind], dict[str, str]]:
    """The fields that describe a road, and why each other one does not."""
    across = int(np.clip(np.sqrt(len(places) / _ROADS_PER_BLOCK), 1, _MOST_BLOCKS_ACROSS))
    blocks, everywhere = (
        map_blocks(places[:, 0], places[:, 1], across),
        np.ones(len(places), dtype=bool),
    )
    usable, passed_over = {}, {}
    for done, (name, coded) in enumerate(fields.items()):
        progress(done / len(fields))
        labels, kind = coded.column.labels(), _kind(coded)
        reason = _unfit(name, labels, kind)
        if not reason:
            factor = Factor(name, name, kind).learn(coded, everywhere)
            # Such a field would soak up the very differences that the districts should show.
            if _regional(factor.groups(factor.encode(coded.column)), blocks) > _MOST_REGIONAL:
                reason = "mostly tells the part of the map"
        if reason:
            passed_over[name] = reason
        else:
            usable[name] = kind
    return usable, passed_over


def _kind(coded: Coded) -> Kind:
    try:
        numeric = coded.column.numbers_or_labels().dtype != object
    except InputError:  # A mix of numbers and words.
        numeric = False
    return Kind.NUMBER if numeric and not coded.words else Kind.CATEGORY


def _unfit(name: str, labels: Labels, kind: Kind) -> str:
    distinct = set(labels.tolist()) - {None}
    all_differ = len(distinct) == len(labels) > _MOST_TEXTS
    if len(distinct) < 2:
        return "the same everywhere"
    if _IDENTIFIER.search(name) or (all_differ and all(text.isdigit() for text in distinct)):
        return "an id"
    if name.lower() in _OF_THE_CUT:
        return "tells only how the road was cut"
    if _OUTCOME.search(name):
        return "seems to be made from the crashes"
    if kind is Kind.CATEGORY and len(distinct) > _MOST_TEXTS:
        return f"over {_MOST_TEXTS} different texts"
    return ""


def _regional(groups: Ints, blocks: Ints) -> float:
    """How much less often two roads differ within a block than anywhere: Goodman-Kruskal tau."""
    table = np.zeros((blocks.max() + 1, groups.max() + 1))
    np.add.at(table, (blocks, groups), 1)
    within = 1 - (table**2 / table.sum(axis=1, keepdims=True)).sum() / len(groups)
    anywhere = 1 - ((table.sum(axis=0) / len(groups)) ** 2).sum()
    return float(1 - within / anywhere) if anywhere else 0.0
