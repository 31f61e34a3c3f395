"""The empirical variograms of all features and of the most unusual regions, to one cutoff."""

from dataclasses import dataclass

import numpy as np

from ..kriging.empirical import EmpiricalVariogram
from ..progress import SILENT, Progress
from .regions import Stationarity

_MOST_REGIONS = 19


@dataclass(frozen=True)
class RegionalVariograms:
    """Each is of the residuals of its own model, with the noise of small samples taken out."""

    cutoff: float
    overall: EmpiricalVariogram
    by_region: dict[str, EmpiricalVariogram]
    """Of the regions with a model, those with the smallest p-values."""

    @classmethod
    def of(cls, found: Stationarity, progress: Progress = SILENT) -> "RegionalVariograms":
        """To twice the overall range, within an eighth to a half of a typical region's diagonal."""
        overall = found.overall
        fits = {result.name: result.fit for result in found.results if result.fit}
        p_values = {result.name: result.p_value for result in found.results}
        unusual = sorted(fits, key=p_values.__getitem__)[:_MOST_REGIONS]
        across = np.median([fit.sample.diagonal for fit in fits.values() or [overall]])
        cutoff = float(np.clip(2 * overall.variogram.range, across / 8, across / 2))
        by_region = {name: fits[name].empirical_variogram(progress, cutoff) for name in unusual}
        return cls(cutoff, overall.empirical_variogram(progress, cutoff), by_region)
