"""A weather variable fitted at its stations, checked, and predicted at features and cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import shapely
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Geometries, Ints
from ..errors import InputError
from ..grid import Grid
from ..kriging.prior import EVIDENCE_OF_FIELD
from ..kriging.validation import LeaveOneOut
from ..limits import MAX_BAND_CELLS, MAX_BANDS, MAX_WEATHER_ROWS
from ..progress import SILENT, Progress, in_background
from .blocks import Blocks
from .fitting import ShapeFit, fit_shape, station_spacing
from .stations import Series
from .system import PeriodReadings, System

_WEIGHTS_AT_A_TIME = 1 << 19
_POINTS_PER_SPACING = 6
_LEAST_GAIN = 0.02

Terrain = Callable[[Floats], Floats]
"""Elevations at points, NaN where unknown."""


@dataclass(frozen=True)
class Kriging:
    """Ordinary kriging, or universal kriging with a drift in elevation."""

    system: System
    fit: ShapeFit
    drift: tuple[float, float] | None
    """The centre and the scale of the elevations."""
    errors: Floats
    variances: Floats
    """Of leave-one-out, by period and station; NaN where there is none."""

    @classmethod
    def of(cls, series: Series, heights: Floats | None, seed: int, progress: Progress) -> "Kriging":
        """Fit the shape, solve the system and cross-validate; with a drift in any `heights`."""
        drift = None if heights is None else (float(heights.mean()), float(heights.std()))
        trend = _trend(np.zeros(len(series.points)) if heights is None else heights, drift)
        periods = PeriodReadings.of(series.table, trend)
        if not len(periods.rows):
            raise InputError(f"No period has readings of {series.name} from enough stations.")
        fit = fit_shape(series.points, trend, series.table, seed, progress.part(0, 0.8))
        system = in_background(
            lambda: System(series.points, trend, fit.chosen.shape, periods), progress.part(0.8, 0.9)
        )
        errors, variances = np.full((2, *series.table.shape), np.nan)
        errors[periods.rows], unit = system.leave_one_out(progress.part(0.9, 1))
        unit += (fit.inflation - 1) * (unit - system.shape.nugget)
        variances[periods.rows] = unit * system.sills[:, None]
        return cls(system, fit, drift, errors, variances)

    @property
    def rmse(self) -> float:
        """In the periods in which the stations differ: dry days would flatter it."""
        errors = self.errors[self.variances > 0]
        return float(np.sqrt(np.mean(errors**2))) if len(errors) else 0.0

    @property
    def slope(self) -> float:
        """The change per unit of elevation, averaged over the periods."""
        return (
            float(self.system.coefficients[:, 1].mean() / self.drift[1]) if self.drift else np.nan
        )

    @property
    def varies(self) -> bool:
        """Whether the trend leaves anything to krige in some period."""
        return bool((self.variances > 0).any())

    @property
    def mean_sill(self) -> float:
        """The total sill, averaged over the periods."""
        return float(self.system.sills.mean())

    def fill(self, out: Floats, blocks: Blocks, heights: Floats, periods: Ints | None) -> None:
        """Write value and error into the gaps of `out`, where this model has an answer."""
        trend = _trend(heights, self.drift)
        wanted = np.isnan(out[0]) & ~np.isnan(trend).any(axis=1, keepdims=True)
        if not wanted.any():
            return
        weights, variance = self.system.weights(blocks, np.nan_to_num(trend))
        usable = self.system.periods.rows
        among = (
            np.arange(len(usable)) if periods is None else np.flatnonzero(np.isin(usable, periods))
        )
        for index in among.tolist():
            column = usable[index] if periods is None else 0
            rows = (
                wanted[:, column] if periods is None else wanted[:, 0] & (periods == usable[index])
            )
            chosen = slice(None) if rows.all() else rows
            value, spread = self.system.predict(weights[chosen], variance[chosen], index)
            out[0, chosen, column] = value
            out[1, chosen, column] = np.sqrt(spread * self.fit.inflation)


@dataclass(frozen=True)
class Weather:
    """One variable's ordinary kriging and, with elevations, its universal kriging."""

    series: Series
    ordinary: Kriging
    universal: Kriging | None
    spacing: float

    @classmethod
    def fit(cls, series: Series, seed: int = 0, progress: Progress = SILENT) -> "Weather":
        """Fit each of the two models with a variogram of its own."""
        heights, spacing = series.elevations, station_spacing(series.points)
        if heights is not None and np.ptp(heights) == 0:
            raise InputError(
                f"Every station of {series.name} has the elevation {heights[0]:g}, so its effect "
                "cannot be fitted. Leave ELEVATION and DEM empty."
            )
        if heights is None:
            return cls(series, Kriging.of(series, None, seed, progress), None, spacing)
        ordinary = Kriging.of(series, None, seed, progress.part(0, 0.5))
        return cls(
            series, ordinary, Kriging.of(series, heights, seed, progress.part(0.5, 1)), spacing
        )

    @property
    def main(self) -> Kriging:
        """The model that is used wherever it can be."""
        return self.universal or self.ordinary

    @property
    def baseline_rmse(self) -> float:
        """Of predicting each reading by the mean of the other stations."""
        table = self.series.table[(self.ordinary.variances > 0).any(axis=1)]
        if not len(table):
            return 0.0
        count = (~np.isnan(table)).sum(axis=1, keepdims=True)
        errors = (table - np.nanmean(table, axis=1, keepdims=True)) * count / (count - 1)
        return float(np.sqrt(np.nanmean(errors**2)))

    @property
    def constant(self) -> bool:
        """Whether all stations agree in every period."""
        return not self.ordinary.system.sills.any()

    @property
    def gain(self) -> float:
        """1 - the leave-one-out RMSE of kriging / that of the other stations' mean."""
        return 0.0 if self.constant else 1 - self.main.rmse / self.baseline_rmse

    @property
    def has_pattern(self) -> bool:
        """Whether kriging gains over 2%, with evidence of a field or of a height effect."""
        by_elevation = self.main.rmse < 0.9 * self.ordinary.rmse
        by_place = self.ordinary.fit.chosen.evidence > EVIDENCE_OF_FIELD
        return self.gain > _LEAST_GAIN and (by_elevation or by_place)

    @property
    def height_helps(self) -> bool:
        """Whether the drift in elevation cuts the leave-one-out error by over 2%."""
        return self.main.rmse < (1 - _LEAST_GAIN) * self.ordinary.rmse

    def leave_one_out(self, kriging: Kriging) -> LeaveOneOut:
        """In the periods in which the stations differ."""
        varied = kriging.variances > 0
        observed = self.series.table[varied]
        predicted = (observed - kriging.errors[varied]).clip(min=self.series.floor)
        return LeaveOneOut(observed, predicted, np.sqrt(kriging.variances[varied]))

    def predict(self, blocks: Blocks, heights: Floats, periods: Ints | None = None) -> Floats:
        """Value and standard error, by block, for every period or for each block's own one.

        Ordinary kriging stands in where there is no elevation.
        """
        out = np.full((2, len(blocks), len(self.series.table) if periods is None else 1), np.nan)
        for kriging in filter(None, (self.universal, self.ordinary)):
            kriging.fill(out, blocks, heights, periods)
        np.maximum(out[0], self.series.floor, out=out[0])
        return out


@dataclass(frozen=True)
class Targets:
    """The features that get the weather."""

    geometries: Geometries
    elevations: Floats
    """NaN where unknown."""
    periods: Ints | None = None
    """Each one's own period, or -1. None: every period."""

    @property
    def placed(self) -> Bools:
        """Whether each has a geometry."""
        return np.asarray(~shapely.is_missing(self.geometries))

    def check_size(self, periods: int) -> None:
        """Refuse a row for each target and period if they would be too many."""
        if (
            self.periods is None
            and periods > 1
            and len(self.geometries) * periods > MAX_WEATHER_ROWS
        ):
            raise InputError(
                f"{len(self.geometries):,} targets in {periods:,} periods are past the limit of "
                f"{MAX_WEATHER_ROWS:,} rows. Choose a longer PERIOD, or set TARGET_DATE."
            )


@dataclass(frozen=True)
class TargetWeather:
    """The kriged weather of every target."""

    targets: Targets
    """With the elevations that were used."""
    values: Floats
    """By variable: value and standard error, by target and period."""


def predict_targets(
    weathers: Sequence[Weather],
    targets: Targets,
    terrain: Terrain | None = None,
    progress: Progress = SILENT,
) -> TargetWeather:
    """Block kriging: each feature's mean weather, and the standard error of that mean."""
    count, periods, heights = len(targets.geometries), targets.periods, targets.elevations.copy()
    columns = len(weathers[0].series.table) if periods is None else 1
    out = np.full((len(weathers), 2, count, columns), np.nan)
    rows = np.flatnonzero(targets.placed)
    if periods is not None:
        rows = rows[np.argsort(periods[rows], kind="stable")]
    spacing = min(weather.spacing for weather in weathers) / _POINTS_PER_SPACING
    areas = (shapely.get_dimensions(targets.geometries) == 2).any()
    for part, step in _runs(len(rows), weathers, progress, most=256 if areas else 8192):
        chunk = rows[part]
        unknown = chunk[np.isnan(heights[chunk])]
        if terrain and len(unknown):
            # Terrain is rougher than weather, so it gets more points.
            fine = in_background(partial(Blocks.of, targets.geometries[unknown], spacing, 8), step)
            heights[unknown] = fine.means(terrain(fine.points))
        blocks = in_background(partial(Blocks.of, targets.geometries[chunk], spacing), step)
        own = None if periods is None else periods[chunk]
        for found, weather in zip(out, weathers, strict=True):
            predict = partial(weather.predict, blocks, heights[chunk], own)
            found[:, chunk] = in_background(predict, step)
    return TargetWeather(replace(targets, elevations=heights), out)


def check_raster_size(grid: Grid, variables: int, periods: int) -> None:
    """Refuse a raster whose two bands for each variable and period would be too large."""
    bands = 2 * variables * periods
    if bands > MAX_BANDS or bands * grid.size > MAX_BAND_CELLS:
        raise InputError(
            f"The raster would have {bands:,} bands of {grid.size:,} cells, and the limits are "
            f"{MAX_BANDS} bands and {MAX_BAND_CELLS:,} values. Choose a longer PERIOD or a larger "
            "CELL_SIZE, or leave RASTER out."
        )


def predict_cells(
    weathers: Sequence[Weather], grid: Grid, terrain: Terrain | None, progress: Progress = SILENT
) -> NDArray[np.float32]:
    """Bands by variable, then period, then value and standard error, at the cells' centres."""
    out = np.empty((len(weathers), len(weathers[0].series.table), 2, grid.size), dtype=np.float32)
    for part, step in _runs(grid.size, weathers, progress, most=32768):
        centres = grid.centres(part)
        heights = terrain(centres) if terrain else np.full(len(centres), np.nan)
        for found, weather in zip(out, weathers, strict=True):
            predict = partial(weather.predict, Blocks.of_points(centres), heights)
            found[..., part] = in_background(predict, step).transpose(2, 0, 1)
    return out.reshape(-1, grid.rows, grid.columns)


def _runs(
    count: int, weathers: Sequence[Weather], progress: Progress, most: int
) -> Iterator[tuple[slice, Progress]]:
    size = min(most, _WEIGHTS_AT_A_TIME // max(len(w.series.points) for w in weathers))
    for start in range(0, count, size):
        yield slice(start, min(start + size, count)), progress.held(start / count)


def _trend(heights: Floats, drift: tuple[float, float] | None) -> Floats:
    ones = np.ones((len(heights), 1))
    return np.column_stack([ones, (heights - drift[0]) / drift[1]]) if drift else ones
