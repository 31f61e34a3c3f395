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
from ...roadrisk_qgis.layers.features import Features, unused_name
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop, period_numbers
from ...roadrisk_qgis.layers.styles import Graduated, Names, Symbology
from ...roadrisk_qgis.models.lineage import Account
from ...roadrisk_qgis.models.progress import Progress
from ...roadrisk_qgis.models.shares.fit import SharesFit
from ...roadrisk_qgis.models.wording import VERY_LIKELY
from ...roadrisk_qgis.palette import number
from . import fields as f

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
        chance = QgsExpression.quotedColumnRef(names[f.P_EXCEED.name])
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
    account = _of_all([source.table.note(name).account for name in victims.classes])
    fields = [
        f.SEVERE_SHARE.of(rows.mean[-1], account, severe=severe),
        f.SEVERE_LOW.of(rows.low[-1], account, severe=severe),
        f.SEVERE_HIGH.of(rows.high[-1], account, severe=severe),
        f.P_EXCEED.of(fit.shares.p_exceed, account, overall=overall),
    ]
    for k, label in enumerate(victims.classes):
        for field, values in ((f.SHARE, rows.mean), (f.LOW, rows.low), (f.HIGH, rows.high)):
            new = field.of(values[k], account, **{"class": label})
            fields.append(replace(new, name=unused_name(new.name, [one.name for one in fields])))

    classes = Graduated.of(f.SEVERE_SHARE.name, rows.mean[-1], missing="Not predicted")
    labels = [f"{number(100 * a)} – {number(100 * b)}%" for a, b in pairwise(classes.edges)]
    labels[0] += f" {severe}"
    classes = replace(classes, labels=labels)
    colours: Symbology = classes
    if victims.time is not None:
        fields.append(f.PERIOD_NUMBER.of(period_numbers(victims.time)))
        colours = LatestOnTop(classes, f.PERIOD_NUMBER.name)
    return source.features(fields, progress), _HatchedIfUnclear(colours, overall)


def _of_all(accounts: list[Account | None]) -> Account | None:
    """A share rests on every class, so its account keeps only the conditions that all have."""
    known = [account for account in accounts if account]
    if not known:
        return None
    common = (one for one in known[0].filters if all(one in other.filters for other in known))
    losses = dict.fromkeys(loss for account in known for loss in account.losses)
    return replace(known[0], filters=tuple(common), losses=tuple(losses), weight="")
