"""Matching ids as people write them: 01001 and 1001, Łódzkie and LODZKIE."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
import shapely

from .arrays import Geometries, Ints
from .errors import InputError
from .folding import caseless, unaccented, unpadded
from .parsing import Column
from .wording import listed


def plain_id(label: str) -> str:
    """Without letter case, repeated spaces, a number's leading zeros or a spreadsheet's '.0'."""
    return unpadded(" ".join(caseless(label).split()))


def _unaccented(label: str) -> str:
    return unaccented(plain_id(label))


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, plain_id, _unaccented)


def match_areas(rows: Column, areas: Column) -> Ints:
    """Each row's area, or -1. An id is loosened only as far as it takes to find it."""
    area_labels = _as_written(areas)
    indexes: list[dict[str, list[int]]] = [defaultdict(list) for _ in _SPELLINGS]
    for area, label in enumerate(area_labels):
        for spell, index in zip(_SPELLINGS, indexes, strict=True):
            if label:
                index[spell(label)].append(area)

    def find(label: str) -> int:
        tries = (index.get(spell(label)) for spell, index in zip(_SPELLINGS, indexes, strict=True))
        found = next(filter(None, tries), [-1])
        if len(found) > 1:
            raise areas.refuse(
                found[1],
                f"a duplicate of the id of {areas.name_row(found[0])}. Each area needs an id of "
                "its own; if they are parts of one area, dissolve them",
            )
        return found[0]

    distinct, codes = rows.distinct()
    found = [find(label) if label else -1 for label in _as_written(distinct)]
    return np.array(found, dtype=np.int64)[codes]


def join_areas(rows: Column, areas: Column) -> Ints:
    """Each row's area, or -1 where the row has no id. An id that no area has stops the run."""
    found, labels = match_areas(rows, areas), rows.labels()
    unmatched = list(dict.fromkeys(filter(None, labels[found < 0])))
    if unmatched:
        known = list(filter(None, areas.labels()))
        raise InputError(
            f"{rows.title} has {len(unmatched):,} unmatched area id(s): {_some(unmatched)}. They "
            f"are not in {areas.title}, which has {_some(known) or 'no values'}. Correct the ids, "
            "or filter out their rows."
        )
    if (found < 0).all():
        raise InputError(f"{rows.title} is empty, so no row can be joined to an area.")
    return found


def group_areas(rows: Column) -> Ints:
    """Numbers for the areas that the rows name, in the order of their ids; -1 for no id."""
    distinct, codes = rows.distinct()
    labels = distinct.labels()
    plain = {label: plain_id(label) for label in set(labels) if label}
    number = {key: area for area, key in enumerate(sorted(set(plain.values())))}
    areas = [number[plain[label]] if label else -1 for label in labels]
    return np.array(areas, dtype=np.int64)[codes]


def group_shapes(polygons: Geometries) -> Ints:
    """Numbers that rows with the same polygon share. A row with none is alone."""
    number: dict[int, int] = {}
    area = np.full(len(polygons), -1)
    for row in np.lexsort(shapely.bounds(polygons).round().T):
        if blob := shapely.to_wkb(polygons[row]):
            area[row] = number.setdefault(hash(blob), len(number))
    return alone_if_unknown(area)


def alone_if_unknown(area: Ints) -> Ints:
    """Each -1 becomes an area of its own."""
    return np.where(area < 0, area.max() + 1 + np.arange(len(area)), area)


def matching_field(ids: Column, candidates: Mapping[str, Column], of_areas: bool) -> str | None:
    """The candidate that joins with `ids`, if there is no doubt. `of_areas`: whose they are."""
    joins = {}
    for name, column in candidates.items():
        try:
            joins[name] = join_areas(ids, column) if of_areas else join_areas(column, ids)
        except InputError:
            continue
    return next(iter(joins)) if len({join.tobytes() for join in joins.values()}) == 1 else None


def _as_written(column: Column) -> list[str]:
    """Empty where missing. The labels alone would make one id of 'a' and 'A'."""
    pairs = zip(column.values, column.labels(), strict=True)
    return [
        value.strip() if label and isinstance(value, str) else label or "" for value, label in pairs
    ]


def _some(labels: list[str]) -> str:
    return listed([f"'{label}'" for label in labels], 5)
