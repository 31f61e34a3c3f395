"""Severity shares as a copy of their input, styled by the severe share and its uncertainty."""

from dataclasses import dataclass, replace
from itertools import pairwise

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFeatureRenderer,
    QgsFillSymbol,
    QgsRuleBasedRenderer,
)

from ...roadrisk_qgis.layers.area_rows import AreaRows
from ...roadrisk_qgis.layers.features import Features, NewField, unused_name
from ...roadrisk_qgis.layers.fields import field_name
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop, period_numbers
from ...roadrisk_qgis.layers.styles import Graduated, Names, Symbology
from ...roadrisk_qgis.models.progress import Progress
from ...roadrisk_qgis.models.shares.fit import SharesFit
from ...roadrisk_qgis.models.wording import VERY_LIKELY
from ...roadrisk_qgis.palette import number

_HATCH = {"style": "b_diagonal", "color": "205,205,205", "outline_color": "150,150,150,90"}


@dataclass(frozen=True)
class _HatchedIfUnclear:
    colours: Symbology
    overall: str

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        plain = self.colours.renderer(kind, names)
        if kind != Qgis.GeometryType.Polygon:
            return plain
        renderer = QgsRuleBasedRenderer.convertFromRenderer(plain)
        root = renderer.rootRule()
        value, ranges = plain.classAttribute(), plain.ranges()  # Our field's name needs no quotes.
        for index, (rule, span) in enumerate(zip(root.children(), ranges, strict=True)):
            # QGIS 3.40 rounds the limits to six places, which hides the lowest or highest area.
            low, high = span.lowerValue(), span.upperValue()
            above = ">" if index and low < high else ">="
            rule.setFilterExpression(f"{value} {above} {low!r} AND {value} <= {high!r}")
            rule.symbol().symbolLayer(0).setRenderingPass(0)  # Or the hatching would lie beneath.
        chance = QgsExpression.quotedColumnRef(names["p_exceed"])
        hatching = QgsRuleBasedRenderer.Rule(QgsFillSymbol.createSimple(_HATCH))
        hatching.setFilterExpression(
            f"{chance} >= {1 - VERY_LIKELY:g} AND {chance} <= {VERY_LIKELY}"
        )
        hatching.setLabel(f"Hatched: not clearly different from the overall {self.overall}")
        root.appendChild(hatching)
        return renderer


def shares_layer(
    source: AreaRows, fit: SharesFit, progress: Progress
) -> tuple[Features, Symbology]:
    victims, rows = fit.prepared.victims, fit.shares.rows
    severe = " + ".join(victims.classes[k] for k in victims.severe)
    overall = f"{number(100 * fit.shares.overall[-1])}%"
    fields = [
        NewField("sev_share", f"Share of {severe}", rows.mean[-1]),
        NewField("sev_lo", f"Share of {severe}, lower 95% limit", rows.low[-1]),
        NewField("sev_hi", f"Share of {severe}, upper 95% limit", rows.high[-1]),
        NewField("p_exceed", f"Probability above the overall {overall}", fit.shares.p_exceed),
    ]
    parts = (
        ("p", "", rows.mean),
        ("lo", ", lower 95% limit", rows.low),
        ("hi", ", upper 95% limit", rows.high),
    )
    for k, label in enumerate(victims.classes):
        for prefix, suffix, values in parts:
            name = unused_name(f"{prefix}_{field_name(label)}", [field.name for field in fields])
            fields.append(NewField(name, f"Share of {label}{suffix}", values[k], in_tip=False))

    classes = Graduated.of("sev_share", rows.mean[-1], missing="Not predicted")
    labels = [f"{number(100 * a)} – {number(100 * b)}%" for a, b in pairwise(classes.edges)]
    labels[0] += f" {severe}"
    classes = replace(classes, labels=labels)
    colours: Symbology = classes
    if victims.time is not None:
        fields.append(period_numbers(victims.time))
        colours = LatestOnTop(classes, "period_no")
    return source.features(fields, progress), _HatchedIfUnclear(colours, overall)
