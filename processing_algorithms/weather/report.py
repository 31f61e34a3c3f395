"""The report of kriged weather."""

import numpy as np

from ...roadrisk_qgis.models.dates import Period
from ...roadrisk_qgis.models.design import describe_left_out
from ...roadrisk_qgis.models.weather.checks import VariableCheck, WeatherCheck
from ...roadrisk_qgis.models.weather.interpolation import TargetWeather, Weather
from ...roadrisk_qgis.models.weather.stations import ReadingCalendar, Stations
from ...roadrisk_qgis.models.wording import listed
from ...roadrisk_qgis.palette import distance, number
from ...roadrisk_qgis.reports.document import Block, Report, Section, Table
from ...roadrisk_qgis.reports.tables import measures_table
from .figures import weather_figure

_NAMED = 12
_FEW_STATIONS = 15


def weather_report(
    check: WeatherCheck, stations: Stations, calendar: ReadingCalendar, found: TargetWeather
) -> Report:
    weathers, unused_rows = [variable.weather for variable in check.variables], check.unused_rows
    flat = [w.series.name for w in weathers if not w.has_pattern]
    names = ", ".join(weather.series.name for weather in weathers)
    count = len(found.targets.geometries)
    filled = check.targets_with_value
    reached = f"{count:,}" if filled == count else f"{filled:,} of {count:,}"
    headline = f"Kriged {names} onto {reached} features, {_when(calendar, found)}."
    finding = [_accuracy(weather) for weather in weathers]
    if flat:
        finding.insert(0, headline)
        headline = f"No spatial pattern was found in {', '.join(flat)}."
    for variable in check.variables:
        finding += _warnings(variable)
    if unused_rows:
        finding.append(f"Rows of readings that were not used: {describe_left_out(unused_rows)}.")
    if far := check.far_targets:
        finding.append(
            f"{far:,} features lie far outside the network of stations. Their values are little "
            "more than a regional mean; see their standard errors."
        )
    summary = {
        "stations": len(stations.names),
        "years": calendar.years,
        "period": calendar.period,
        "periods": len(calendar.starts),
        "unused_rows": unused_rows,
        "targets": count,
        "far_targets": far,
        "variables": [_numbers(variable) for variable in check.variables],
    }
    sections = [_section(variable, stations) for variable in check.variables]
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
        helps = weather.height_helps
        slope = number(100 * weather.universal.slope, 2)
        text += (
            f" It changes by {slope} per 100 m of height." if helps else " Height does not help."
        )
    if count < _FEW_STATIONS:
        text += " With so few stations, the standard errors are rough."
    return text


def _warnings(check: VariableCheck) -> list[str]:
    weather = check.weather
    name, lines = weather.series.name, []
    if dropped := list(weather.series.dropped):
        lines.append(f"Stations left out of {name} as incomplete: {listed(dropped, _NAMED)}.")
    if suspects := check.suspects:
        where = listed(suspects, _NAMED)
        lines.append(f"Check {name} at {where}: it is far from that of its neighbours.")
    if gaps := check.gaps:
        lines.append(f"Features with no value of {name}: {describe_left_out(gaps)}.")
    if level := check.without_elevation:
        lines.append(f"{level:,} features have no elevation, so their {name} ignores height.")
    if cut := check.held_at_zero:
        lines.append(f"{name} is never negative at the stations, so {cut:,} values are held at 0.")
    return lines


def _numbers(check: VariableCheck) -> dict[str, object]:
    weather, main = check.weather, check.weather.main
    return {
        "value": weather.series.name,
        "stations_used": len(weather.series.names),
        "dropped": weather.series.dropped,
        "suspect_stations": check.suspects,
        "spatial_pattern": weather.has_pattern,
        "rmse": main.rmse,
        "rmse_of_the_mean": weather.baseline_rmse,
        "rmse_without_elevation": weather.ordinary.rmse,
        "elevation_slope": main.slope,
        "shape": main.fit.chosen.shape,
        "mean_sill": main.mean_sill,
        "variance_inflation": main.fit.inflation,
        "candidates": main.fit.candidates,
        "leave_one_out": check.with_elevation or check.ordinary,
        "not_predicted": check.gaps,
        "without_elevation": check.without_elevation,
        "held_at_zero": check.held_at_zero,
    }


def _section(check: VariableCheck, stations: Stations) -> Section:
    weather = check.weather
    series, fit = weather.series, weather.main.fit
    blocks: list[Block] = []
    if weather.main.varies:
        models = {"With elevation (used)": check.with_elevation, "Ordinary kriging": check.ordinary}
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
            measures_table({label: one for label, one in models.items() if one}),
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
