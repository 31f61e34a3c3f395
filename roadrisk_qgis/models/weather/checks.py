"""What a user should know of kriged weather: odd stations, gaps, and features that are far off."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..arrays import Bools
from ..design import usable_rows
from ..kriging.validation import Measures
from .interpolation import Kriging, Targets, TargetWeather, Weather
from .stations import ReadingCalendar, Stations

_FAR_SPACINGS = 5
_SUSPECT = 4.0
"""A station's typical leave-one-out error, in standard errors, that chance hardly ever gives."""


@dataclass(frozen=True)
class VariableCheck:
    """One variable's model, with its leave-one-out measures and the faults of its data."""

    weather: Weather
    with_elevation: Measures | None
    ordinary: Measures | None
    """None where there is no such model, or it leaves nothing unexplained."""
    suspects: list[str]
    """The stations whose readings are far from those of their neighbours."""
    gaps: dict[str, int]
    """How many targets have no value, by reason."""
    without_elevation: int
    held_at_zero: int


@dataclass(frozen=True)
class WeatherCheck:
    """The checks of every variable, and of the readings and targets that they share."""

    variables: list[VariableCheck]
    unused_rows: dict[str, int]
    targets_with_value: int
    far_targets: int
    """Those farther from a station than five spacings, and than any station is from the next."""


def check_weather(
    weathers: Sequence[Weather], stations: Stations, calendar: ReadingCalendar, found: TargetWeather
) -> WeatherCheck:
    """Check each variable at its stations and at the targets."""
    targets = found.targets
    lacking = int((np.isnan(targets.elevations) & targets.placed).sum())
    variables = [
        VariableCheck(
            weather,
            with_elevation=_measures(weather, weather.universal),
            ordinary=_measures(weather, weather.ordinary),
            suspects=_suspects(weather),
            gaps=_gaps(targets, np.isnan(value).any(axis=1)),
            without_elevation=lacking if weather.universal else 0,
            held_at_zero=int(((value == weather.series.floor) & (error > 0)).sum()),
        )
        for weather, (value, error) in zip(weathers, found.values, strict=True)
    ]
    unusable = {"no known station place": stations.of_row < 0, "no date": calendar.of_row < 0}
    return WeatherCheck(
        variables,
        unused_rows=usable_rows([unusable], len(stations.of_row))[1],
        targets_with_value=int(np.isfinite(found.values).any(axis=(0, 1, 3)).sum()),
        far_targets=_far_targets(stations, max(weather.spacing for weather in weathers), targets),
    )


def _measures(weather: Weather, kriging: Kriging | None) -> Measures | None:
    return weather.leave_one_out(kriging).measures() if kriging and kriging.varies else None


def _suspects(weather: Weather) -> list[str]:
    errors, variances = weather.main.errors, weather.main.variances
    varied = variances > 0
    squares = np.divide(errors**2, variances, out=np.zeros_like(errors), where=varied)
    typical = np.sqrt(squares.sum(axis=0) / np.maximum(varied.sum(axis=0), 1))
    return sorted(weather.series.names[typical > _SUSPECT])


def _gaps(targets: Targets, incomplete: Bools) -> dict[str, int]:
    reasons = {"no geometry": ~targets.placed}
    if targets.periods is not None:
        reasons["no date, or one without readings"] = targets.periods < 0
    reasons["too few stations in a period"] = incomplete
    return usable_rows([reasons], len(targets.geometries))[1]


def _far_targets(stations: Stations, spacing: float, targets: Targets) -> int:
    boxes = shapely.bounds(targets.geometries[targets.placed])
    tree = KDTree(stations.points)
    reach = max(tree.query(stations.points, 2)[0].max(), _FAR_SPACINGS * spacing)
    return int((tree.query((boxes[:, :2] + boxes[:, 2:]) / 2)[0] > reach).sum())
