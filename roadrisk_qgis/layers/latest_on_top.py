"""The style of a layer that has the same shape once for each period."""

from dataclasses import dataclass

from qgis.core import Qgis, QgsExpression, QgsFeatureRenderer, QgsFeatureRequest

from .styles import Graduated, Names


@dataclass(frozen=True)
class LatestOnTop:
    """Shows each area's latest known value. `Graduated` alone would show its highest ever."""

    classes: Graduated
    time_field: str
    last_resort: str = ""
    """A true-or-false field. Its true rows show only where an area has no other."""

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        def column(name: str) -> str:
            return str(QgsExpression.quotedColumnRef(names[name]))

        order = [f"{column(self.classes.field)} IS NOT NULL", column(self.time_field)]
        if self.last_resort:
            order.insert(1, f"NOT {column(self.last_resort)}")
        clauses = [QgsFeatureRequest.OrderByClause(text, True, True) for text in order]
        renderer = self.classes.renderer(kind, names)
        renderer.setUsingSymbolLevels(False)
        renderer.setOrderBy(QgsFeatureRequest.OrderBy(clauses))
        renderer.setOrderByEnabled(True)
        return renderer
