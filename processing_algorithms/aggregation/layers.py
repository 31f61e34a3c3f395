"""Counts by area and period as a styled layer or a table, and the crashes that were left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...roadrisk_qgis.layers.features import (
    WITHOUT_SHAPES,
    Features,
    NewField,
    created,
    extended,
    unused_name,
)
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop
from ...roadrisk_qgis.layers.reading import InputLayer, InputTable
from ...roadrisk_qgis.layers.styles import Categorised, Graduated, Symbology
from ...roadrisk_qgis.models.aggregation.counting import Totals
from ...roadrisk_qgis.models.arrays import Floats, Labels
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.limits import MAX_AREA_VERTICES
from . import fields as f
from .accounts import TotalsNotes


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
    notes: TotalsNotes,
    with_shapes: bool,
) -> tuple[Features, Symbology]:
    area_count, period_count = totals.crashes.shape
    fields = _total_fields(totals, covariates, summed, notes)
    if isinstance(areas, Codes):
        fields.append(f.AREA_CODE.of(areas.labels[:, None], area=areas.name))
    fields = _row_by_row(fields, totals.crashes.shape)
    if isinstance(areas, Codes):  # It comes first, but gives way in a clash of names.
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


def _total_fields(
    totals: Totals, covariates: Mapping[str, Floats], summed: Sequence[str], notes: TotalsNotes
) -> list[NewField]:
    """Their values are by period, or by area and period."""
    if calendar := totals.calendar:
        fields = [
            f.PERIOD.of(calendar.labels),
            f.START.of(calendar.starts),
            f.DAYS.of(calendar.days),
            f.PARTIAL.of(calendar.partial),
        ]
    else:
        fields = [
            f.PERIOD.of(np.array(["whole"], dtype=object)),
            f.START.of(np.array(["NaT"], dtype="M8[D]")),
            f.DAYS.of(np.array([np.nan])),
        ]
    fields.append(f.CRASHES.of(totals.crashes, notes.crashes))
    for name, values in totals.classes.items():
        fields.append(f.CLASS_COUNT.of(values, notes.classes[name], kind=name))
    for name, values in totals.sums.items():
        fields.append(replace(f.SUM.of(values, sum=name), note=notes.sums[name]))
    for name, values in covariates.items():
        field = replace(f.COVARIATE, role=notes.covariates.get(name, f.COVARIATE.role))
        statistic = "Sum" if name in summed else "Mean"
        fields.append(field.of(values, covariate=name, statistic=statistic))
    return fields


def _row_by_row(fields: Sequence[NewField], shape: tuple[int, ...]) -> list[NewField]:
    """With a value for each area and period, and names that differ. A sum may have decimals."""
    placed: list[NewField] = []
    for field in fields:
        name = unused_name(field.name, ["fid", *(earlier.name for earlier in placed)])
        values = np.broadcast_to(field.values, shape).ravel()
        whole = field.whole and not (values % 1 > 0).any()
        placed.append(replace(field, name=name, values=values, whole=whole))
    return placed


def uncounted_layer(crashes: InputTable, totals: Totals) -> tuple[Features, Symbology]:
    rows, reason = np.flatnonzero(~totals.counted), f.REASON.of(totals.reasons)
    account = crashes.lineage.rows and crashes.lineage.rows.where("they were not counted by area")
    features = extended(crashes, [reason], rows, account=account)
    return features, Categorised.of(reason.name, list(totals.left_out))
