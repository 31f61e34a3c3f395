"""The choice of one variogram shape for all periods of a weather variable.

Each model is fitted twice: by PyKrige's weighted least squares, and by restricted likelihood.
Of the fits that the likelihood finds plausible, the best in leave-one-out is used.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from pykrige import OrdinaryKriging
from scipy import optimize, special
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..blas import one_blas_thread
from ..errors import InputError
from ..kriging.prior import VariogramPrior, handicap
from ..kriging.variogram import Variogram, VariogramModel
from ..progress import Progress
from ..regression import least_squares
from .system import PeriodReadings, System

_MOST_PERIODS, _MOST_READINGS, _MOST_IN_A_TILE = 24, 4000, 250
_NUGGET_SHARES = (0.003, 0.03, 0.15, 0.5, 0.9)
_LEAST_NUGGET = 1e-4
"""Keeps coincident stations, and the Gaussian model, solvable."""
_RANGES, _MOST_TO_BIN = 6, 800
_PLAUSIBLE, _PEAK_DISCOUNT = 1.0, 2.0


@dataclass(frozen=True)
class WeatherCandidate:
    """A variogram with a sill of 1, how it was fitted, and its leave-one-out RMSE."""

    shape: Variogram
    fitted_by: str
    evidence: float
    """Log likelihood above that of no spatial pattern."""
    rmse: float


@dataclass(frozen=True)
class ShapeFit:
    """The shapes that were fitted, and the one that is used."""

    chosen: WeatherCandidate
    candidates: list[WeatherCandidate]
    inflation: float = 1.0
    """Multiplies every variance, for the shape's own uncertainty."""


NO_FIELD = Variogram(VariogramModel.SPHERICAL, 1.0, 0.0, 1.0)


def station_spacing(points: Floats) -> float:
    """The median distance from a station's place to the next."""
    places = np.unique(points.round(2), axis=0)
    if len(places) < 3:
        raise InputError("The stations lie at fewer than 3 different places. Check the geometry.")
    return float(np.median(KDTree(places).query(places, 2)[0][:, 1]))


@one_blas_thread()
def fit_shape(
    points: Floats, trend: Floats, table: Floats, seed: int, progress: Progress
) -> ShapeFit:
    """Of the fits within 1 of the best log posterior, the one with the least RMSE."""
    search = _Search(points, trend, table, seed, progress.held())
    if not search.tiles:
        flat = WeatherCandidate(NO_FIELD, "", 0.0, 0.0)
        return ShapeFit(flat, [flat])
    ranges = np.geomspace(2 * search.spacing, 3 * search.diagonal, _RANGES).tolist()
    scores: dict[Variogram, float] = {}
    fits: dict[Variogram, str] = {}
    for done, model in enumerate(VariogramModel):
        progress(done / len(VariogramModel))
        grid = [_shape(model, *pair) for pair in product(_NUGGET_SHARES, ranges)]
        scores |= {shape: search.score(shape) for shape in grid}
        fits[search.climb(max(grid, key=scores.__getitem__))] = "likelihood"
        if classical := search.classical(model):
            fits[classical] = "PyKrige least squares"
    peaks = {shape: search.score(shape) for shape in fits}
    # A peak stands for less of the space than a grid point, and matters when the data are many.
    scores |= {shape: score - _PEAK_DISCOUNT for shape, score in peaks.items()}

    baseline = search.log_likelihood(NO_FIELD)
    candidates = [
        WeatherCandidate(shape, method, search.log_likelihood(shape) - baseline, search.rmse(shape))
        for shape, method in fits.items()
    ]
    least = max(peaks.values()) - _PLAUSIBLE
    chosen = min((c for c in candidates if peaks[c.shape] >= least), key=lambda c: c.rmse)
    return ShapeFit(chosen, candidates, search.inflation(chosen.shape, scores))


def _shape(model: VariogramModel, nugget: float, reach: float) -> Variogram:
    nugget = float(np.clip(nugget, _LEAST_NUGGET, 1 - _LEAST_NUGGET))
    return Variogram(model, nugget, 1 - nugget, float(reach))


class _Search:
    """Scores shapes on some of the periods, with a large network cut into independent tiles."""

    def __init__(
        self, points: Floats, trend: Floats, table: Floats, seed: int, progress: Progress
    ) -> None:
        self._progress = progress
        self.spacing = station_spacing(points)
        self.diagonal = 2 * float(np.hypot(*(points - points.mean(axis=0)).T).max())
        # Firmer against calling local weather noise, which would make standard errors too small.
        self._prior = VariogramPrior(1.0, 0.2, short=self.spacing, long=2 * self.diagonal)
        periods = PeriodReadings.of(table, trend)
        spreads = np.where(periods.anomalies.any(axis=1), np.nanstd(table[periods.rows], axis=1), 0)
        count = min((spreads > 0).sum(), _MOST_PERIODS, max(2, _MOST_READINGS // len(points)))
        self.tiles: list[tuple[Floats, Floats, PeriodReadings]] = []
        if not count:
            return
        # Drawn by spread: a wet day says more about rain than a dry one.
        rng = np.random.default_rng(seed)
        table = table[rng.choice(periods.rows, count, replace=False, p=spreads / spreads.sum())]
        for tile in _tiles(points, np.arange(len(points))):
            varied = PeriodReadings.of(table[:, tile], trend[tile])
            varied = PeriodReadings.of(
                table[varied.rows[varied.anomalies.any(axis=1)]][:, tile], trend[tile]
            )
            if len(varied.rows):
                self.tiles.append((points[tile], trend[tile], varied))
        # Twelve months with one pattern are not twelve pieces of evidence.
        patterns = np.nan_to_num(table - np.nanmean(table, axis=1, keepdims=True))
        self._weight = count / float(np.square(np.corrcoef(patterns)).sum())
        widest = table[np.argmax(np.nanvar(table, axis=1))]
        known = np.flatnonzero(~np.isnan(widest))[:: len(points) // _MOST_TO_BIN + 1]
        self._example = points[known], least_squares(trend[known], widest[known]).residuals

    def _systems(self, shape: Variogram) -> list[System]:
        self._progress.check_cancel()
        return [System(points, trend, shape, periods) for points, trend, periods in self.tiles]

    def log_likelihood(self, shape: Variogram) -> float:
        return self._weight * sum(system.log_likelihood for system in self._systems(shape))

    def score(self, shape: Variogram) -> float:
        prior = self._prior.log_density(shape.partial_sill, shape.range)
        return self.log_likelihood(shape) + prior - handicap(shape.model)

    def climb(self, start: Variogram) -> Variogram:
        def shape(at: Floats) -> Variogram:
            return _shape(start.model, special.expit(at[0]), start.range * np.exp(at[1]))

        simplex = np.array([[0, 0], [-1, 0], [0, 0.3]]) + np.array([special.logit(start.nugget), 0])
        options = {"initial_simplex": simplex, "xatol": 0.1, "fatol": 0.02, "maxfev": 400}
        found = optimize.minimize(
            lambda at: -self.score(shape(at)), simplex[0], method="Nelder-Mead", options=options
        )
        if not found.success:
            raise InputError(
                f"The fit of the {start.model.label} variogram did not converge. Look for "
                "extreme readings."
            )
        return shape(found.x)

    def classical(self, model: VariogramModel) -> Variogram | None:
        """None if the stations are too few, or too alike, for PyKrige to bin."""
        points, residuals = self._example
        if len(np.unique(points, axis=0)) < 20 or residuals.std() < 1e-9:
            return None
        x, y = ((points - points.mean(axis=0)) / self.diagonal).T
        values, name = residuals / residuals.std(), model.name.lower()
        fitted = OrdinaryKriging(x, y, values, name, nlags=15, weight=True)
        sill, reach, nugget = fitted.variogram_model_parameters
        reach /= model.pykrige_range
        return _shape(model, nugget / (nugget + sill), max(reach * self.diagonal, self.spacing))

    def _left_out(self, shape: Variogram) -> Floats:
        """Two rows: the errors, and the variances of the underlying values."""
        parts = []
        for system in self._systems(shape):
            errors, variances = system.leave_one_out()
            variances = (variances - shape.nugget) * system.sills[:, None]
            parts.append([errors.ravel(), variances.ravel()])
        return np.hstack(parts)

    def rmse(self, shape: Variogram) -> float:
        return float(np.sqrt(np.nanmean(self._left_out(shape)[0] ** 2)))

    def inflation(self, chosen: Variogram, scores: dict[Variogram, float]) -> float:
        """The chosen shape's squared error averaged over the shapes tried, by their odds, as a
        multiple of what it claims. Another shape has its own variance and shifts the value."""
        best = max(scores.values())
        odds = {shape: np.exp(s - best) for shape, s in scores.items() if s > best - 5}
        errors, claimed = self._left_out(chosen)
        expected = [
            np.nanmean(variances + (others - errors) ** 2)
            for others, variances in map(self._left_out, odds)
        ]
        total = np.average(expected, weights=list(odds.values()))
        return float(max(1.0, total / max(np.nanmean(claimed), 1e-300)))


def _tiles(points: Floats, members: Ints) -> list[Ints]:
    if len(members) <= _MOST_IN_A_TILE:
        return [members]
    centred = points[members] - points[members].mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    halves = np.array_split(members[np.argsort(along, kind="stable")], 2)
    return [tile for half in halves for tile in _tiles(points, half)]
