"""High-injury corridors as a styled layer."""

from dataclasses import replace

import numpy as np
from qgis.core import Qgis

from ...roadrisk_qgis.layers.features import Features, NewField, created, in_crs_of
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.high_injury.corridors import HighInjuryNetwork
from ...roadrisk_qgis.palette import SEQUENTIAL


def corridor_layer(roads: InputLayer, network: HighInjuryNetwork) -> tuple[Features, Symbology]:
    corridors = network.corridors
    harm = "weighted crashes" if network.weighted else "crashes"
    fields = [
        NewField("rank", "Rank (1 is worst)", np.arange(1, len(corridors.name) + 1)),
        NewField("name", "Corridor", corridors.name),
        NewField("route", "Route", corridors.route, in_tip=False),
        NewField("length_m", "Length (m)", corridors.length),
        NewField("crashes", "Crashes", corridors.crashes, whole=True),
        NewField("weighted", "Weighted crashes", corridors.harm, in_tip=network.weighted),
        NewField("per_km", f"{harm.capitalize()} per km", corridors.per_km),
        NewField("harm_share", f"Share of all {harm}", corridors.harm / network.total_harm),
    ]
    lines = in_crs_of(roads, corridors.geometry)
    symbology = Graduated.of("per_km", corridors.per_km, f"{harm} per km")
    features = created(lines, Qgis.WkbType.MultiLineString, roads.crs, fields)
    return features, replace(symbology, colours=SEQUENTIAL[1:])
