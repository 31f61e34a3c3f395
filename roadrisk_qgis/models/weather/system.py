"""Universal kriging from all stations, with one factorisation for every target and period.

With station covariance K and trend columns X, let G = (X'K^-1 X)^-1, M = K^-1 X G and
Q = K^-1 - M X'K^-1. A target with covariances c, trend row x and variance s has

    weights w = Q c + M x        variance = s - c'Qc - 2 x'M'c + x'Gx

If the stations m have no reading in a period, filling them in with their own kriged values,
z_m = -Q_mm^-1 Q_mo z_o, gives exactly the prediction from the others. The variance grows by
w_m' Q_mm^-1 w_m. PyKrige would factorise again for each day, and has no means over blocks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints
from ..kriging.variogram import Variogram
from ..progress import SILENT, Progress
from ..regression import quadratic_form
from .blocks import Blocks

FEWEST_SPARE = 3
"""Stations beyond one per trend column. With fewer, a prediction's variance is infinite."""


@dataclass(frozen=True)
class PeriodReadings:
    """The periods that can be kriged, from a table with a row per period and NaN for gaps."""

    rows: Ints
    levels: Floats
    anomalies: Floats
    """Each reading less its period's level, and 0 in gaps."""
    gaps: list[Ints]
    freedom: Floats

    @classmethod
    def of(cls, table: Floats, trend: Floats) -> "PeriodReadings":
        """Keep the periods with enough stations, among which every drift column varies."""
        known = ~np.isnan(table)
        freedom = known.sum(axis=1) - trend.shape[1]
        usable = freedom >= FEWEST_SPARE
        for column in trend.T[1:]:
            lowest = np.where(known, column, np.inf).min(axis=1)
            usable &= np.where(known, column, -np.inf).max(axis=1) > lowest + 1e-3
        rows = np.flatnonzero(usable)
        levels = np.nanmax(table[rows], axis=1)
        anomalies = np.nan_to_num(table[rows] - levels[:, None])
        anomalies[np.abs(anomalies) < 1e-12 * np.abs(levels[:, None])] = 0
        gaps = [np.flatnonzero(~row) for row in known[rows]]
        return cls(rows, levels, anomalies, gaps, freedom[rows].astype(float))


class System:
    """`shape` has a total sill of 1. Each period has its own mean, slope and sill."""

    def __init__(
        self,
        points: Floats,
        trend: Floats,
        shape: Variogram,
        periods: PeriodReadings,
        progress: Progress = SILENT,
    ) -> None:
        self.points, self.shape, self.periods = points, shape, periods
        covariance = shape.covariance(cdist(points, points))
        covariance[np.diag_indices_from(covariance)] += shape.nugget
        inverse, determinant = _invert(covariance)
        self._g, trend_determinant = _invert(trend.T @ inverse @ trend)
        self._m = inverse @ trend @ self._g
        self._q = inverse - self._m @ (trend.T @ inverse)

        self.filled = periods.anomalies.copy()
        self._determinants = np.full(len(self.filled), determinant + trend_determinant)
        pull = self.filled @ self._q
        for period, gaps in enumerate(periods.gaps):
            if len(gaps):
                progress(period / len(periods.gaps))
                within, determinant = _invert(self._q[gaps[:, None], gaps])
                self.filled[period, gaps] = -within @ pull[period, gaps]
                self._determinants[period] += determinant
        self._pull = self.filled @ self._q
        self._squares = np.einsum("ij,ij->i", self._pull, self.filled).clip(min=0)

    @property
    def log_likelihood(self) -> float:
        """Restricted, with each period's sill profiled out. No period may be constant."""
        floor = 1e-12 * np.square(self.periods.anomalies).sum(axis=1)
        spread = self.periods.freedom * np.log(np.maximum(self._squares, floor))
        return -0.5 * float((self._determinants + spread).sum())

    @cached_property
    def sills(self) -> Floats:
        """Each period's total sill. Dividing by freedom - 2 allows for its being an estimate."""
        return np.asarray(self._squares / (self.periods.freedom - 2))

    @property
    def coefficients(self) -> Floats:
        """A row per period, for its anomalies."""
        return np.asarray(self.filled @ self._m)

    def weights(self, blocks: Blocks, trend: Floats) -> tuple[Floats, Floats]:
        """A row of station weights per block, and its variance at unit sill with no gaps."""
        model, reach, sill = self.shape.model, self.shape.range, self.shape.partial_sill
        covariance = sill * blocks.correlation_with(self.points, model, reach)
        weights = covariance @ self._q
        variance = (
            sill * blocks.correlation_within(model, reach)
            - np.einsum("ij,ij->i", weights, covariance)
            - 2 * np.einsum("ij,ij->i", trend, covariance @ self._m)
            + quadratic_form(trend, self._g)
        )
        weights += trend @ self._m.T
        return weights, variance.clip(min=0)

    def surface(self, values: Floats, points: Floats) -> Floats:
        """A value per station kriged at `points`, where only the trend's constant is used."""
        covariance = self.shape.covariance(cdist(points, self.points))
        return np.asarray(covariance @ (self._q @ values) + values @ self._m[:, 0])

    def predict(self, weights: Floats, variance: Floats, period: int) -> tuple[Floats, Floats]:
        """The value and its variance in one of `periods`."""
        if len(gaps := self.periods.gaps[period]):
            lost = weights[:, gaps]
            within = _invert(self._q[gaps[:, None], gaps])[0]
            variance = variance + np.einsum("ij,ij->i", lost @ within, lost)
        value = self.periods.levels[period] + weights @ self.filled[period]
        return value, variance * self.sills[period]

    def leave_one_out(self, progress: Progress = SILENT) -> tuple[Floats, Floats]:
        """By period and station: the reading less its prediction from the other stations, and
        that error's variance at unit sill. NaN in gaps, and where the others say nothing."""
        precision = np.tile(self._q.diagonal(), (len(self.filled), 1))
        for period, gaps in enumerate(self.periods.gaps):
            if len(gaps):
                progress(period / len(self.filled))
                link = self._q[gaps]
                precision[period] -= np.einsum("ij,ij->j", _invert(link[:, gaps])[0] @ link, link)
                precision[period, gaps] = np.nan
        precision[precision < 1e-8] = np.nan
        return self._pull / precision, 1 / precision


def _invert(matrix: Floats) -> tuple[Floats, float]:
    """The inverse and the log determinant of a positive definite matrix."""
    factor = np.linalg.cholesky(matrix)
    half = lapack.dtrtri(factor, lower=True)[0]
    return half.T @ half, 2 * float(np.log(factor.diagonal()).sum())
