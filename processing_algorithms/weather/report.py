"""The report of kriged weather."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...roadrisk_qgis.models.dates import Period
from ...roadrisk_qgis.models.design import describe_left_out, usable_rows
from ...roadrisk_qgis.models.kriging.validation import Measures
from ...roadrisk_qgis.models.weather.interpolation import TargetWeather, Weather
from ...roadrisk_qgis.models.weather.stations import ReadingCalendar, Stations
from ...roadrisk_qgis.models.wording import listed
from ...roadrisk_qgis.palette import distance, number
from ...roadrisk_qgis.reports.document import Block, Report, Section, Table
from ...roadrisk_qgis.reports.tables import measures_table
from .figures import weather_figure

_NAMED = 12
_FAR_SPACINGS = 5
_SUSPECT = 4.0
"""A station's typical leave-one-out error, in standard errors, that chance hardly ever gives."""
_FEW_STATIONS = 15


def weather_report(
    weathers: Sequence[Weather], stations: Stations, calendar: ReadingCalendar, found: TargetWeather
) -> Report:
    unused_rows = usable_rows(
        [{"no known station place": stations.of_row < 0, "no date": calendar.of_row < 0}],
        len(stations.of_row),
    )[1]
    variables = [_numbers(weather, found, index) for index, weather in enumerate(weathers)]
    flat = [w.series.name for w in weathers if not w.has_pattern]
    names = ", ".join(weather.series.name for weather in weathers)
    count = len(found.targets.geometries)
    filled = int(np.isfinite(found.values).any(axis=(0, 1, 3)).sum())
    reached = f"{count:,}" if filled == count else f"{filled:,} of {count:,}"
    headline = f"Kriged {names} onto {reached} features, {_when(calendar, found)}."
    finding = [_accuracy(weather) for weather in weathers]
    if flat:
        finding.insert(0, headline)
        headline = f"No spatial pattern was found in {', '.join(flat)}."
    for index, weather in enumerate(weathers):
        finding += _warnings(weather, found, index)
    if unused_rows:
        finding.append(f"Rows of readings that were not used: {describe_left_out(unused_rows)}.")
    if far := _far_targets(stations, weathers, found):
        finding.append(
            f"{far:,} features lie far outside the network of stations. Their values are little "
            "more than a regional mean; see their standard errors."
        )
    summary = {
        "stations": len(stations.names),
        "period": calendar.period,
        "periods": len(calendar.starts),
        "unused_rows": unused_rows,
        "targets": count,
        "far_targets": far,
        "variables": variables,
    }
    sections = [_section(weather, stations) for weather in weathers]
    title = f"Weather: {names}"
    return Report(title, headline, finding, bool(flat), sections, summary, ["pykrige", "numba"])


def _when(calendar: ReadingCalendar, found: TargetWeather) -> str:
    if not calendar.dated:
        return "with one value each"
    span = f"from {calendar.days[0]} to {calendar.days[-1]}"
    if found.targets.periods is not None:
        return f"each on its own {calendar.period.value}, with readings {span}"
    if calendar.period is Period.WHOLE:
        return f"as the mean of the readings {span}"
    return f"as the mean of each {calendar.period.value} {span}"


def _accuracy(weather: Weather) -> str:
    name, count = weather.series.name, len(weather.series.names)
    if weather.constant:
        return f"{name} is the same at all {count} stations, so every feature gets that value."
    better = f"{weather.gain:.0%} better than" if weather.gain >= 0.005 else "no better than"
    text = (
        f"{name}, from {count:,} stations: a station left out is predicted to about "
        f"{number(weather.main.rmse, 2)} (RMSE), {better} by the mean of the others."
    )
    if not weather.has_pattern:
        text += " Differences between features may be chance."
    if weather.universal:
        helps = weather.universal.rmse < 0.98 * weather.ordinary.rmse
        slope = number(100 * weather.universal.slope, 2)
        text += (
            f" It changes by {slope} per 100 m of height." if helps else " Height does not help."
        )
    if count < _FEW_STATIONS:
        text += " With so few stations, the standard errors are rough."
    return text


def _warnings(weather: Weather, found: TargetWeather, index: int) -> list[str]:
    name, lines = weather.series.name, []
    if dropped := list(weather.series.dropped):
        lines.append(f"Stations left out of {name} as incomplete: {listed(dropped, _NAMED)}.")
    if suspects := _suspects(weather):
        where = listed(suspects, _NAMED)
        lines.append(f"Check {name} at {where}: it is far from that of its neighbours.")
    if gaps := _gaps(found, index):
        lines.append(f"Features with no value of {name}: {describe_left_out(gaps)}.")
    if level := _without_elevation(weather, found):
        lines.append(f"{level:,} features have no elevation, so their {name} ignores height.")
    if cut := _cut_at_zero(weather, found, index):
        lines.append(f"{name} is never negative at the stations, so {cut:,} values are held at 0.")
    return lines


def _suspects(weather: Weather) -> list[str]:
    varied = weather.main.variances > 0
    squares = np.where(varied, weather.main.errors**2, 0) / np.where(
        varied, weather.main.variances, 1
    )
    typical = np.sqrt(squares.sum(axis=0) / np.maximum(varied.sum(axis=0), 1))
    return sorted(weather.series.names[typical > _SUSPECT])


def _gaps(found: TargetWeather, index: int) -> dict[str, int]:
    targets = found.targets
    reasons = {"no geometry": ~targets.placed}
    if targets.periods is not None:
        reasons["no date, or one without readings"] = targets.periods < 0
    reasons["too few stations in a period"] = np.isnan(found.values[index, 0]).any(axis=1)
    return usable_rows([reasons], len(targets.geometries))[1]


def _without_elevation(weather: Weather, found: TargetWeather) -> int:
    lacking = np.isnan(found.targets.elevations) & found.targets.placed
    return int(lacking.sum()) if weather.universal else 0


def _cut_at_zero(weather: Weather, found: TargetWeather, index: int) -> int:
    value, error = found.values[index]
    return int(((value == weather.series.floor) & (error > 0)).sum())


def _far_targets(stations: Stations, weathers: Sequence[Weather], found: TargetWeather) -> int:
    boxes = shapely.bounds(found.targets.geometries[found.targets.placed])
    tree = KDTree(stations.points)
    widest = tree.query(stations.points, 2)[0].max()
    reach = max(widest, _FAR_SPACINGS * max(weather.spacing for weather in weathers))
    return int((tree.query((boxes[:, :2] + boxes[:, 2:]) / 2)[0] > reach).sum())


def _measures(weather: Weather) -> dict[str, Measures]:
    models = {"With elevation (used)": weather.universal, "Ordinary kriging": weather.ordinary}
    return {
        label: weather.leave_one_out(kriging).measures()
        for label, kriging in models.items()
        if kriging and (kriging.variances > 0).any()
    }


def _numbers(weather: Weather, found: TargetWeather, index: int) -> dict[str, object]:
    main = weather.main
    return {
        "value": weather.series.name,
        "stations_used": len(weather.series.names),
        "dropped": weather.series.dropped,
        "suspect_stations": _suspects(weather),
        "spatial_pattern": weather.has_pattern,
        "rmse": main.rmse,
        "rmse_of_the_mean": weather.baseline_rmse,
        "rmse_without_elevation": weather.ordinary.rmse,
        "elevation_slope": main.slope,
        "shape": main.fit.chosen.shape,
        "mean_sill": main.system.sills.mean(),
        "variance_inflation": main.fit.inflation,
        "candidates": main.fit.candidates,
        "leave_one_out": next(iter(_measures(weather).values()), None),
        "not_predicted": _gaps(found, index),
        "without_elevation": _without_elevation(weather, found),
        "held_at_zero": _cut_at_zero(weather, found, index),
    }


def _section(weather: Weather, stations: Stations) -> Section:
    series, fit = weather.series, weather.main.fit
    blocks: list[Block] = []
    if (weather.main.variances > 0).any():
        dropped = np.array([name in series.dropped for name in stations.names])
        rows = [
            [
                candidate.shape.model.label.capitalize(),
                candidate.fitted_by,
                f"{candidate.shape.nugget:.1%}",
                distance(candidate.shape.range),
                f"{candidate.evidence:,.1f}",
                number(candidate.rmse),
            ]
            for candidate in fit.candidates
        ]
        header = ["Variogram", "Fitted by", "Nugget share", "Range", "Evidence", "RMSE"]
        blocks += [
            weather_figure(weather, stations.points[dropped]),
            "Each station was predicted from the others, in every period in which they differ.",
            measures_table(_measures(weather)),
            Table(header, rows, 2, [fit.candidates.index(fit.chosen)]),
            "Evidence is the gain in log likelihood over no spatial pattern; below 3 it may be "
            "chance. The marked variogram predicts best among those that are about the most "
            "likely. With many periods, this table rests on a sample of them.",
        ]
    else:
        blocks.append("The stations leave nothing unexplained, so there is no variogram.")
    if series.dropped:
        reasons = [[name, why.capitalize()] for name, why in series.dropped.items()]
        blocks.append(Table(["Station left out", "Why"], reasons, text_columns=2))
    return Section(series.name, blocks)
