"""The regions with their own models' figures and their verdicts."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, extended
from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Symbology
from ...roadrisk_qgis.models.stationarity.regions import RegionResult, RegionVerdict, Stationarity
from ...roadrisk_qgis.palette import DIVERGING, GREY, ORANGE, RED
from . import fields as f

_COLOURS = dict(zip(RegionVerdict, (DIVERGING[1], ORANGE, RED, GREY), strict=True))


def region_layer(polygons: InputLayer, found: Stationarity) -> tuple[Features, Symbology]:
    rows = found.regions.of_polygon
    # The last, empty one is for polygons without a name, whose row is -1.
    records = [*map(_record, found.results), {}]
    fields = []
    for field in f.ALL:
        kind = object if field in (f.DIFFERS_IN, f.VERDICT) else float
        fields.append(field.of(np.array([record.get(field) for record in records], kind)[rows]))
    categories = [Category(v.value, v.value.capitalize(), c) for v, c in _COLOURS.items()]
    if (rows < 0).any():
        categories.append(Category(None, "No region name", "#eeeeee"))
    return extended(polygons, fields), Categorised(f.VERDICT.name, categories)


def _record(result: RegionResult) -> dict[Field, float | str | None]:
    """The values that a region has. Its other fields are NULL."""
    record: dict[Field, float | str | None] = {
        f.FEATURES: result.features,
        f.OWN_HOTSPOTS: result.hotspots_own,
        f.OVERALL_HOTSPOTS: result.hotspots_overall,
        f.GAIN: result.gain,
        f.P_VALUE: result.p_value,
        f.DIFFERS_IN: ", ".join(aspect.value for aspect in result.differs_in) or None,
        f.VERDICT: result.verdict.value,
    }
    if result.fit:
        variogram = result.fit.variogram
        record |= {
            f.NUGGET: variogram.nugget,
            f.PARTIAL_SILL: variogram.partial_sill,
            f.SILL: variogram.sill,
            f.RANGE: variogram.range,
            f.SAMPLING: variogram.sampling,
        }
    for measures, fields in (result.own, f.OWN_MEASURES), (result.overall, f.OVERALL_MEASURES):
        if measures:
            record |= {field: getattr(measures, name) for name, field in fields.items()}
    return record
