"""A table's rows with the geometry of their areas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..models.arrays import Ints
from ..models.progress import Progress
from .features import Features, NewField, Reshape, extended
from .reading import InputLayer, InputTable


@dataclass(frozen=True)
class AreaRows:
    table: InputTable
    areas: InputLayer | None = None
    """A separate layer of polygons, if the user gave one."""
    area_of_row: Ints | None = None
    """The row of `areas`, or without them a number for each id; -1 where there is no id."""
    id_field: str = ""
    """The field of `table` that names the area."""

    def features(self, new_fields: Sequence[NewField], progress: Progress) -> Features:
        """The rows with `new_fields`, in the shapes and CRS of `areas` if there are any."""
        areas, area_of_row = self.areas, self.area_of_row
        if areas is None or area_of_row is None:
            return extended(self.table, new_fields)
        shapes = np.full(len(areas) + 1, None)  # The last is for rows without an area.
        for rows, batch in areas.batches(True, progress):
            shapes[rows] = batch.shapes
        reshape = Reshape(areas.source.wkbType(), lambda _, rows: shapes[area_of_row[rows]])
        return replace(extended(self.table, new_fields, reshape=reshape), crs=areas.crs)
