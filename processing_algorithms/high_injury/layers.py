"""High-injury corridors as a styled layer."""

from dataclasses import replace

import numpy as np
from qgis.core import Qgis

from ...roadrisk_qgis.layers.features import Features, created, in_crs_of
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.high_injury.corridors import HighInjuryNetwork
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.palette import SEQUENTIAL
from . import fields as f


def corridor_layer(
    roads: InputLayer, network: HighInjuryNetwork, account: Account
) -> tuple[Features, Symbology]:
    corridors = network.corridors
    harm = "weighted crashes" if network.weighted else "crashes"
    fields = [
        f.RANK.of(np.arange(1, len(corridors.name) + 1)),
        f.NAME.of(corridors.name),
        f.ROUTE.of(corridors.route),
        f.LENGTH.of(corridors.length),
        f.CRASHES.of(corridors.crashes, replace(account, weight="")),
        replace(f.WEIGHTED, in_tip=network.weighted).of(corridors.harm, account),
        f.PER_KM.of(corridors.per_km, account, Harm=harm.capitalize()),
        f.HARM_SHARE.of(network.corridor_shares, account, harm=harm),
    ]
    lines = in_crs_of(roads, corridors.geometry)
    symbology = Graduated.of(f.PER_KM.name, corridors.per_km, f"{harm} per km")
    features = created(lines, Qgis.WkbType.MultiLineString, roads.crs, fields)
    return features, replace(symbology, colours=SEQUENTIAL[1:])
