"""Which areas touch, and the scaled graph that BYM2 needs."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Geometries, Ints
from ..errors import InputError
from ..latent.sparse_ldl import Pattern
from ..progress import SILENT, Progress, in_chunks

MAX_COMPONENTS = 100
"""Each costs a constraint. The areas of further, smaller groups count as islands."""
_MAX_MEAN_NEIGHBOURS = 50
_GAP_METRES = 1.0


def touching_pairs(polygons: Geometries, progress: Progress = SILENT) -> Ints:
    """Queen neighbours, as two rows. Gaps of a metre, left by rounding, do not part them."""
    sizes = np.sqrt(shapely.area(polygons))
    gap = min(_GAP_METRES, float(np.nanmedian(sizes)) / 1000)
    # Part by part, because scattered areas would compare every part of one with all of another.
    # The more detailed of two comes first, since that is the one that gets prepared.
    parts, area = shapely.get_parts(polygons, return_index=True)
    if not len(parts):
        return np.empty((2, 0), dtype=np.int64)
    order = np.argsort(-shapely.get_num_coordinates(parts), kind="stable")
    parts, area = parts[order], area[order]
    tree = shapely.STRtree(parts)

    def of_chunk(chunk: slice) -> Ints:
        boxes = shapely.box(*(shapely.bounds(parts[chunk]) + np.array([-1, -1, 1, 1]) * gap).T)
        one, other = tree.query(boxes)
        wanted = (one + chunk.start < other) & (area[one + chunk.start] != area[other])
        one, other = one[wanted], other[wanted]
        if len(one) > 20 * _MAX_MEAN_NEIGHBOURS * len(boxes):
            raise _overlapping()
        # Copies, because a prepared geometry must stay on one thread.
        own = shapely.from_wkb(shapely.to_wkb(parts[chunk]))
        shapely.prepare(own)
        near = shapely.intersects(own[one], parts[other])
        near[~near] = shapely.dwithin(own[one[~near]], parts[other[~near]], gap)
        return np.array([area[one[near] + chunk.start], area[other[near]]], dtype=np.int64)

    low, high = np.sort(np.hstack(in_chunks(of_chunk, len(parts), 500, progress)), axis=0)
    shape = (len(polygons), len(polygons))
    distinct = np.unique(np.ravel_multi_index((low, high), shape))
    pairs = np.array(np.unravel_index(distinct, shape), dtype=np.int64)
    if 2 * pairs.shape[1] > _MAX_MEAN_NEIGHBOURS * len(polygons):
        raise _overlapping()
    return pairs


def _overlapping() -> InputError:
    return InputError(
        f"The polygons overlap: each touches more than {_MAX_MEAN_NEIGHBOURS} others. Use areas "
        "that divide the region, set AREA_ID if rows share an area, or set SPATIAL to none."
    )


@dataclass(frozen=True)
class AreaGraph:
    """Which areas are neighbours. They are numbered by component, with the islands last."""

    area: Ints
    """Of each row."""
    count: int
    component_sizes: Ints
    """Without the islands."""
    pairs: Ints
    scaling: Floats
    """For each area with neighbours: its component's geometric mean ICAR variance."""

    @classmethod
    def of(cls, area: Ints, pairs: Ints, progress: Progress = SILENT) -> "AreaGraph":
        """Renumber the areas by component, the largest first, and scale each component's field."""
        count = int(area.max()) + 1
        links = sparse.coo_matrix((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
        component = connected_components(links, directed=False)[1]
        sizes = np.bincount(component)
        by_size = np.argsort(-sizes, kind="stable")
        kept = sizes[by_size[:MAX_COMPONENTS]]
        kept = kept[kept > 1]
        number = np.argsort(np.argsort(np.argsort(by_size)[component], kind="stable"))
        pairs = np.sort(number[pairs], axis=0)
        pairs = pairs[:, pairs[1] < kept.sum()]
        pairs = pairs[:, np.lexsort(pairs)]
        return cls(number[area], count, kept, pairs, _scaling(pairs, kept, progress))

    @property
    def linked(self) -> int:
        """How many areas have neighbours."""
        return len(self.scaling)

    @property
    def degrees(self) -> Ints:
        """How many neighbours each linked area has."""
        return np.bincount(self.pairs.ravel(), minlength=self.linked)

    @property
    def component(self) -> Ints:
        """The connected group that each linked area is in, from 0."""
        return np.repeat(np.arange(len(self.component_sizes)), self.component_sizes)


def _scaling(pairs: Ints, sizes: Ints, progress: Progress) -> Floats:
    """Pin one area of each component, invert, and centre: that is the generalised inverse."""
    if not len(sizes):
        return np.empty(0)
    count, component = int(sizes.sum()), np.repeat(np.arange(len(sizes)), sizes)
    pattern = Pattern(count, pairs[0], pairs[1])
    values = np.full(len(pattern), -1.0)
    values[pattern.diagonal] = np.bincount(pairs.ravel(), minlength=count)
    values[pattern.diagonal[np.cumsum(sizes) - sizes]] += 1
    factor = pattern.factorise(values, progress.held())
    row_means = factor.solve(np.ones(count)) / sizes[component]
    grand_means = np.bincount(component, row_means) / sizes
    own = factor.selected_inverse(progress)[pattern.diagonal]
    variances = own - 2 * row_means + grand_means[component]
    return np.exp(np.bincount(component, np.log(variances)) / sizes)[component]
