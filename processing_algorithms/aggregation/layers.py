"""Counts by area and period as a styled layer or a table, and the crashes that were left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...roadrisk_qgis.layers.features import (
    WITHOUT_SHAPES,
    Features,
    NewField,
    created,
    extended,
    unused_name,
)
from ...roadrisk_qgis.layers.fields import field_name
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop
from ...roadrisk_qgis.layers.reading import InputLayer, InputTable
from ...roadrisk_qgis.layers.styles import Categorised, Graduated, Symbology
from ...roadrisk_qgis.models.aggregation.counting import Totals
from ...roadrisk_qgis.models.arrays import Floats, Labels
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.limits import MAX_AREA_VERTICES


@dataclass(frozen=True)
class Codes:
    """Areas that are known only by the codes in the crashes' field `name`."""

    name: str
    labels: Labels


def totals_layer(
    areas: InputLayer | Codes | None,
    totals: Totals,
    covariates: Mapping[str, Floats],
    summed: Sequence[str],
    with_shapes: bool,
) -> tuple[Features, Symbology]:
    area_count, period_count = totals.crashes.shape
    fields: list[NewField] = []

    def add(name: str, alias: str, values: NDArray[Any], counts: bool = False) -> None:
        values = np.broadcast_to(values, totals.crashes.shape).ravel()
        whole = counts and not (values % 1 > 0).any()
        name = unused_name(field_name(name), ["fid", *(field.name for field in fields)])
        fields.append(NewField(name, alias, values, whole))

    if calendar := totals.calendar:
        add("period", "Period", calendar.labels)
        add("start", "First day of the period", calendar.starts)
        add("days", "Days that the data cover", calendar.days, counts=True)
        add("partial", "Only partly covered", calendar.partial)
    else:
        add("period", "Period", np.array(["whole"], dtype=object))
        add("start", "First day of the period", np.array(["NaT"], dtype="M8[D]"))
        add("days", "Days that the data cover", np.array([np.nan]), counts=True)
    add("crashes", "Crashes", totals.crashes, counts=True)
    for name, values in totals.classes.items():
        add(f"n_{name}", f"Crashes: {name}", values, counts=True)
    for name, values in totals.sums.items():
        add(name, f"Sum of {name}", values, counts=True)
    for name, values in covariates.items():
        add(name, f"{'Sum' if name in summed else 'Mean'} of {name}", values)
    if isinstance(areas, Codes):
        add(areas.name, areas.name, areas.labels[:, None])
        fields.insert(0, fields.pop())

    classes = Graduated.of("crashes", totals.crashes.ravel(), "crashes", "No data")
    if not isinstance(areas, InputLayer):
        nowhere = Qgis.WkbType.NoGeometry, QgsCoordinateReferenceSystem()
        return created(None, *nowhere, fields), classes
    rows = np.repeat(np.arange(area_count), period_count)
    if not with_shapes:
        return extended(areas, fields, rows, reshape=WITHOUT_SHAPES), classes
    if period_count == 1:
        return extended(areas, fields), classes
    if shapely.get_num_coordinates(areas.geometry).sum() * period_count > MAX_AREA_VERTICES:
        raise InputError(
            f"The shapes of {areas.title}, once for each of {period_count:,} periods, would fill "
            "over 4 GB. Turn off SHAPES, and give the polygons to the next tool as its AREAS."
        )
    return extended(areas, fields, rows), LatestOnTop(classes, "start", ("partial", "NOT {}"))


def uncounted_layer(crashes: InputTable, totals: Totals) -> tuple[Features, Symbology]:
    rows = np.flatnonzero(totals.reasons.astype(bool))
    field = NewField("reason", "Why it was not counted", totals.reasons[rows])
    return extended(crashes, [field], rows), Categorised.of("reason", list(totals.left_out))
