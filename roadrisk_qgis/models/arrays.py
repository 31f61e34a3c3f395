"""Array type names, and the index arithmetic that ragged data needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Labels = NDArray[np.object_]
"""Strings, with None for a missing one."""
Geometries = NDArray[np.object_]
"""Shapely geometries in metres, with None for a missing one."""


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes laid end to end: each item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def best_of_each(group: Ints, *costs: Floats | Ints | Bools) -> Ints:
    """The position of each group's cheapest item. Later costs break ties."""
    order = np.lexsort((*reversed(costs), group))
    return order[np.diff(group[order], prepend=-1) != 0]


def scatter(values: Floats, where: Bools | Ints, size: int) -> Floats:
    """`values` at the positions `where`, and NaN at the others."""
    full = np.full(size, np.nan)
    full[where] = values
    return full


def evenly(count: int, most: int) -> Ints:
    """At most `most` of the positions 0 to `count` - 1, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def map_blocks(x: Floats | Ints, y: Floats | Ints, across: int) -> Ints:
    """Each point's block, of `across` squared that hold equally many."""
    rank, strip, block = np.arange(len(x)), *np.empty((2, len(x)), dtype=np.int64)
    strip[np.lexsort((y, x))] = rank * across // len(x)
    block[np.lexsort((x, y, strip))] = rank * across**2 // len(x)
    return np.asarray(block)


def round_number(value: float) -> float:
    """The nearest of 1, 2, 2.5 and 5 times a power of ten."""
    steps = np.array([1, 2, 2.5, 5, 10]) * 10.0 ** np.floor(np.log10(value))
    return float(steps[np.argmin(np.abs(np.log(steps / value)))])
