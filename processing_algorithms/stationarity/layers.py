"""The regions with their own models' figures and their verdicts."""

from operator import attrgetter

import numpy as np

from ...roadrisk_qgis.layers.features import Features, NewField, extended
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Categorised, Category, Symbology
from ...roadrisk_qgis.models.stationarity.regions import RegionVerdict, Stationarity
from ...roadrisk_qgis.palette import DIVERGING, GREY, ORANGE, RED

_COLOURS = dict(zip(RegionVerdict, (DIVERGING[1], ORANGE, RED, GREY), strict=True))
_MEASURES = {
    "mse": ("mse", "Mean squared error"),
    "mean_std": ("mean_standardised_error", "Mean standardised error"),
    "rmse": ("rmse", "RMSE"),
    "ase": ("ase", "Average standard error"),
    "rmsse": ("rmsse", "RMSSE"),
    "log_score": ("log_score", "Log score"),
}


def region_layer(polygons: InputLayer, found: Stationarity) -> tuple[Features, Symbology]:
    results, rows = found.results, found.regions.of_polygon

    def field(name: str, alias: str, path: str, whole: bool = False, tip: bool = False) -> NewField:
        """NULL where the region lacks the first part of `path`, and for unnamed polygons."""
        part, value = attrgetter(path.partition(".")[0]), attrgetter(path)
        values = [np.nan if part(result) is None else value(result) for result in results]
        return NewField(name, alias, np.array([*values, np.nan])[rows], whole, tip)

    nugget = field("nugget", "Nugget", "fit.variogram.nugget", tip=True)
    partial = field("part_sill", "Partial sill", "fit.variogram.partial_sill")
    fields = [
        field("features", "Features in the fit", "features", whole=True, tip=True),
        nugget,
        partial,
        NewField("sill", "Sill (nugget + partial sill)", nugget.values + partial.values),
        field("range_m", "Range (m)", "fit.variogram.range", tip=True),
        field("sampling", "Noise variance at sample size 1", "fit.variogram.sampling"),
    ]
    for name, (measure, label) in _MEASURES.items():
        fields.append(field(name, f"{label}, own model", f"own.{measure}"))
    for name, (measure, label) in _MEASURES.items():
        fields.append(field(f"all_{name}", f"{label}, overall model", f"overall.{measure}"))
    aspects = [", ".join(aspect.value for aspect in r.differs_in) or None for r in results]
    verdicts = np.array([*(r.verdict.value for r in results), None], dtype=object)[rows]
    fields += [
        field("hot_own", "Hotspots, own model", "hotspots_own", whole=True),
        field("hot_all", "Hotspots, overall model", "hotspots_overall", whole=True),
        field("gain", "Gain in log score from its own model", "gain"),
        field("p_value", "p, against the other regions", "p_value", tip=True),
        NewField("differs_in", "Differs in", np.array([*aspects, None], dtype=object)[rows]),
        NewField("verdict", "Verdict", verdicts),
    ]
    categories = [Category(v.value, v.value.capitalize(), c) for v, c in _COLOURS.items()]
    if (rows < 0).any():
        categories.append(Category(None, "No region name", "#eeeeee"))
    return extended(polygons, fields), Categorised("verdict", categories)
