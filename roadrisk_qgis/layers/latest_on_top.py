"""The style of a layer that has the same shape once for each period."""

from dataclasses import dataclass, replace

import numpy as np
from qgis.core import Qgis, QgsExpression, QgsFeatureRenderer, QgsFeatureRequest

from ..models.arrays import Floats, scatter
from .styles import Graduated, Names


@dataclass(frozen=True)
class LatestOnTop:
    """Shows each area's latest known value. `Graduated` alone would show its highest ever."""

    classes: Graduated
    time_field: str
    preferred: tuple[str, str] | None = None
    """A field, and a test with {} for it. Rows that fail show only where an area has no other."""

    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        order = [(self.classes.field, "{} IS NOT NULL"), self.preferred, (self.time_field, "{}")]
        texts = [
            test.format(QgsExpression.quotedColumnRef(names[field]))
            for field, test in filter(None, order)
        ]
        first, *others = self.classes.labels
        classes = replace(self.classes, labels=[f"{first}, latest period shown", *others])
        renderer = classes.renderer(kind, names)
        renderer.setUsingSymbolLevels(False)
        clauses = [QgsFeatureRequest.OrderByClause(text, True, True) for text in texts]
        renderer.setOrderBy(QgsFeatureRequest.OrderBy(clauses))
        renderer.setOrderByEnabled(True)
        return renderer


def period_numbers(time: Floats) -> Floats:
    """Each row's rank in time, since labels such as 'Apr 2020' do not sort."""
    known = np.isfinite(time)
    order = np.unique(time[known], return_inverse=True)[1].astype(float)
    return scatter(order + 1, known, len(time))
