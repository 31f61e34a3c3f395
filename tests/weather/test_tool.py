import json

import numpy as np
import pandas
import pytest
import shapely

from roadrisk.roadrisk_qgis.layers.records import stored_record
from roadrisk.roadrisk_qgis.models.lineage import Lineage

from harness import (
    ORIGIN,
    lines,
    memory_layer,
    open_layer,
    points,
    read,
    read_raster,
    refusal,
    run,
    run_process,
    sample_raster,
    write_raster,
)

PLACES = np.random.default_rng(0).uniform(0, 10_000, (30, 2))
SLOPE = PLACES[:, 0] / 1000 + np.sin(PLACES[:, 1] / 2000)
DAYS = [f"2021-{month:02}-{day:02}" for month in (1, 2) for day in range(11, 16)]


def krige(**parameters):
    return read(run("krigeweather", **parameters)["OUTPUT"])


def long_table():
    """Day d reads 10 d + SLOPE. Station S0 misses 40% of the days, and S1 20%."""
    rows = [
        (f"S{s}", day, 10 * d + SLOPE[s], *PLACES[s])
        for d, day in enumerate(DAYS)
        for s in range(30)
        if not (s == 0 and d < 4) and not (s == 1 and d < 2)
    ]
    return pandas.DataFrame(rows, columns=["id", "day", "t", "x", "y"])


def daily(table=None):
    table = long_table() if table is None else table
    stations = points(table[["x", "y"]].to_numpy(), id=table.id, day=table.day, t=table.t)
    return {"STATIONS": stations, "VALUES": ["t"], "STATION_ID": "id", "DATE": "day"}


@pytest.mark.parametrize("elevation", [None, "elevation"])
def test_swiss_rain(data, elevation):
    gauges = pandas.read_csv(data / "swiss-rain" / "stations.csv")
    known, hidden = (
        points(part[["x", "y"]].to_numpy(), rain=part.rainfall, elevation=part.elevation)
        for part in (gauges[gauges.training == 1], gauges[gauges.training == 0])
    )
    found = krige(STATIONS=known, VALUES=["rain"], TARGETS=hidden, ELEVATION=elevation)
    errors = found.rain - found.rain_src
    assert np.sqrt(np.mean(errors**2)) < 58
    assert 0.92 < np.mean(np.abs(errors) < 1.96 * found.rain_se) < 0.98


def test_example_readings_through_qgis_process(town, tmp_path):
    readings = town["stations"].replace("=stations", "=readings")
    files = {"OUTPUT": tmp_path / "out.gpkg", "SUMMARY": tmp_path / "summary.json"}
    fields = {"VALUES": ["air_temp", "precip"], "STATION_ID": "station_id", "DATE": "date"}
    run_process(
        "krigeweather", STATIONS=readings, TARGETS=readings, TARGET_DATE="date", **fields, **files
    )
    for variable in json.loads(files["SUMMARY"].read_text())["variables"]:
        assert list(variable["dropped"]) == ["S001", "S002"]
    found = read(files["OUTPUT"])
    unseen = found[found.station_id.isin(["S001", "S002"])]
    assert np.mean(np.abs(unseen.air_temp - unseen.true_temp) < 1.96 * unseen.air_temp_se) > 0.9
    assert np.abs(unseen.air_temp - unseen.true_temp).mean() < 0.6
    assert found.precip.min() == 0 and (found.precip_se >= 0).all()


def test_a_line_gets_its_mean_and_not_its_centre():
    stations = points(PLACES, bowl=((PLACES[:, 0] - 5000) / 1000) ** 2)
    targets = lines([(1000, 5000), (9000, 5000)], [(5000, 5000), (5001, 5000)], None)
    result = run("krigeweather", STATIONS=stations, VALUES=["bowl"], TARGETS=targets)
    np.testing.assert_allclose(read(result["OUTPUT"]).bowl, [16 / 3, 0, np.nan], atol=0.3)
    assert "1 with no geometry" in result["log"]


def test_whole_time_periods_and_own_dates():
    targets = points([PLACES[5]] * 4, when=["13.01.2021", "15.02.2021", "01.02.2021", None])
    result = run("krigeweather", TARGETS=targets, **daily())
    assert "left out of t as incomplete: S0." in result["log"] and result["DROPPED_COUNT"] == 1
    np.testing.assert_allclose(read(result["OUTPUT"]).t - SLOPE[5], [45] * 4, atol=0.05)

    monthly = krige(TARGETS=targets, PERIOD=2, **daily())
    assert monthly.period.tolist() == ["2021-01", "2021-02"] * 4 and set(monthly.days_read) == {5}
    np.testing.assert_allclose(monthly.t - SLOPE[5], [20, 70] * 4, atol=0.05)

    for period, expected in ((0, [20, 90, np.nan, np.nan]), (2, [20, 70, 70, np.nan])):
        own = krige(TARGETS=targets, TARGET_DATE="when", PERIOD=period, **daily())
        np.testing.assert_allclose(own.t - SLOPE[5], expected, atol=0.05)


def test_a_separate_table_in_any_order_gives_the_same(tmp_path):
    table = long_table().sample(frac=1, random_state=0)
    table["id"], table["day"] = table.id.str.lower(), pandas.to_datetime(table.day)
    path = tmp_path / "readings.csv"
    table[["id", "day", "t"]].to_csv(
        path, sep=";", decimal=",", date_format="%d/%m/%Y", index=False
    )
    locations = points(PLACES, code=[f"S{s}" for s in range(30)])
    apart = daily() | {"STATIONS": str(path), "LOCATIONS": locations, "LOCATION_ID": "code"}
    together, joined = krige(PERIOD=2, **daily()), krige(PERIOD=2, **apart)
    assert joined.station.tolist() == together.station.tolist() and len(joined) == 60
    np.testing.assert_allclose(joined[["t", "t_se"]], together[["t", "t_se"]], rtol=1e-5)
    assert "set LOCATIONS" in refusal("krigeweather", STATIONS=str(path), VALUES=["t"])


def test_a_day_with_too_few_stations_is_null_and_a_dry_day_is_zero():
    table = long_table()
    table.loc[table.day == DAYS[5], "t"] = 0.0
    table = table[(table.day != DAYS[6]) | (table.id == "S3")]
    targets = points([(5000, 5000)] * 3, when=DAYS[5:8])
    result = run("krigeweather", TARGETS=targets, TARGET_DATE="when", **daily(table))
    found = read(result["OUTPUT"])
    assert found.t[0] == 0 and np.isnan(found.t[1]) and found.t[2] > 70
    assert "1 with too few stations in a period" in result["log"]


def test_elevation_from_a_terrain_model_reaches_features_and_cells(tmp_path):
    heights = np.random.default_rng(1).uniform(0, 1000, (20, 20))
    heights[0, 0] = np.nan
    dem = write_raster(tmp_path / "dem.tif", heights, ORIGIN[0], ORIGIN[1] + 10_000, 500)
    at_stations = sample_raster(dem, ORIGIN + PLACES)[0]
    stations = points(PLACES, temp=np.nan_to_num(8 - 0.0065 * at_stations, nan=5) + SLOPE / 100)
    boxes = [
        shapely.box(*(ORIGIN + low), *(ORIGIN + low + 1000)) for low in np.array([[2000, 2000]])
    ]
    targets = memory_layer(
        "Polygon", [*boxes, shapely.Point(np.add(ORIGIN, (250, 9750))).buffer(99)]
    )
    result = run(
        "krigeweather",
        STATIONS=stations,
        VALUES=["temp"],
        TARGETS=targets,
        DEM=dem,
        CELL_SIZE=500,
        RASTER=tmp_path / "out.tif",
    )
    found = read(result["OUTPUT"])
    assert found.temp[0] == pytest.approx(8 - 0.0065 * heights[14:16, 4:6].mean(), abs=0.1)
    assert found.temp_se[1] > 10 * found.temp_se[0] and "1 features have no elev" in result["log"]
    assert "-0.65 per 100 m" in result["log"]
    cell = sample_raster(result["RASTER"], ORIGIN + np.array([[5250, 4750]]))
    assert cell[0, 0] == pytest.approx(8 - 0.0065 * heights[10, 10], abs=0.1)

    feet = points(PLACES, temp=SLOPE, z=3.28 * np.nan_to_num(at_stations))
    assert "one unit" in refusal(
        "krigeweather", STATIONS=feet, VALUES=["temp"], ELEVATION="z", DEM=dem
    )


def test_precipitation_stops_at_zero_but_temperature_does_not():
    heights = np.linspace(500, 1000, 30)
    values = heights / 100 - 4 + SLOPE / 100
    stations = points(PLACES, rain=values, temp=values, z=heights)
    targets = points([(5000, 5000)], z=[0.0])
    found = krige(STATIONS=stations, VALUES=["rain", "temp"], TARGETS=targets, ELEVATION="z")
    assert found.rain[0] == 0 and found.temp[0] == pytest.approx(-4, abs=0.2)


def test_raster_has_two_bands_for_each_period(tmp_path):
    result = run("krigeweather", PERIOD=2, CELL_SIZE=1000, RASTER=tmp_path / "r.tif", **daily())
    bands = read_raster(result["RASTER"])[0]
    assert len(bands) == 4 and (bands[[1, 3]] > 0).all()
    assert np.median(bands[2] - bands[0]) == pytest.approx(50, abs=0.05)


def test_the_crs_does_not_change_the_answer(town):
    import processing

    def snow(stations):
        found = krige(STATIONS=stations, VALUES=["snowfall"], TARGETS=town["areas"])
        return found[["snowfall", "snowfall_se"]]

    moving = {"INPUT": town["stations"], "TARGET_CRS": "EPSG:4326", "OUTPUT": "TEMPORARY_OUTPUT"}
    degrees = processing.run("native:reprojectlayer", moving)["OUTPUT"]
    np.testing.assert_allclose(snow(degrees), snow(town["stations"]), rtol=1e-3)


def test_constant_noisy_and_twin_stations_are_reported_as_what_they_are(tmp_path):
    noise = np.random.default_rng(3).normal(size=30)
    places = np.vstack([PLACES[:29], PLACES[:1]])
    columns = {"same": [2.5] * 30, "<b>a $b$": noise, "id": range(30)}
    result = run(
        "krigeweather",
        STATIONS=points(places, **columns),
        VALUES=["same", "<b>a $b$"],
        STATION_ID="id",
        REPORT=tmp_path / "report.html",
        SUMMARY=tmp_path / "summary.json",
    )
    assert "No spatial pattern was found in same, <b>a $b$." in result["log"]
    assert set(read(result["OUTPUT"]).same) == {2.5}
    assert "<b>a" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("first", "more", "message"),
    [
        (-9999.0, {}, "feature 1 has '-9999.0', which looks like a code"),
        (-1.0, {}, "precipitation cannot be negative"),
        (1.0, {"PERIOD": 1}, "PERIOD needs DATE"),
        (1.0, {"STATION_ID": "pair"}, "an id that is also used"),
        (1.0, {"VALUES": ["empty"]}, "Too few stations for empty: 0 of 30"),
        (1.0, {"ELEVATION": "flat"}, "has the elevation 3"),
        (1.0, {"DATE": "flat"}, "not a date"),
        (1.0, {"CELL_SIZE": 0.1, "RASTER": "TEMPORARY_OUTPUT"}, "too large"),
    ],
)
def test_bad_stations_are_refused_by_cause(first, more, message):
    columns = {"pair": np.arange(30) // 2, "empty": [None] * 30, "flat": [3.0] * 30}
    stations = points(PLACES, rain=[first, *np.abs(SLOPE[1:]).tolist()], **columns)
    assert message in refusal("krigeweather", **{"STATIONS": stations, "VALUES": ["rain"]} | more)


def test_bad_targets_are_refused_by_cause():
    old = points([(0, 0)], when=["1999-01-01"])
    assert "from 1999-01-01" in refusal("krigeweather", TARGETS=old, TARGET_DATE="when", **daily())
    assert "Set DEM" in refusal("krigeweather", TARGETS=old, ELEVATION="t", **daily())
    assert "do not overlap" in refusal("krigeweather", TARGETS=points([(3e5, 0)]), **daily())


def test_crashes_keep_their_account_and_the_report_names_its_data(town, tmp_path):
    counting = {"ROADS": town["roads"], "FILTER": "surface = 'wintry'", "MAX_DISTANCE": 5}
    matched = run("countcrashes", CRASHES=town["crashes"], MATCHED=tmp_path / "m.gpkg", **counting)
    readings = town["stations"].replace("=stations", "=readings")
    job = {"STATIONS": readings, "VALUES": ["air_temp"], "DATE": "date"}
    result = run(
        "krigeweather",
        TARGETS=matched["MATCHED"],
        TARGET_DATE="date",
        OUTPUT=tmp_path / "w.gpkg",
        SUMMARY=tmp_path / "s.json",
        **job,
    )
    before, after = record_of(matched["MATCHED"]), record_of(result["OUTPUT"])
    assert after.rows == before.rows and after.rows.filters and after.rows.losses
    assert "air_temp" not in after.fields  # Weather is no outcome, so it may explain crashes.

    summary = json.loads((tmp_path / "s.json").read_text("utf-8"))
    dates = pandas.to_datetime([day.toPyDate() for day in read(readings).date])
    assert summary["years"] == sorted(set(dates.year))
    assert f"from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}" in summary["finding"][0]
    assert summary["finding"][-1].startswith("Data: town: readings")
    assert "Counted" not in " ".join(summary["finding"])

    # Neither roads nor a row for each crash and year are a layer of crashes.
    for targets, period in (town["roads"], 0), (matched["MATCHED"], 1):
        path = tmp_path / f"other{period}.gpkg"
        other = run("krigeweather", TARGETS=targets, PERIOD=period, OUTPUT=path, **job)
        assert record_of(other["OUTPUT"]).rows is None


def record_of(output):
    return Lineage.from_json(stored_record(open_layer(output)))
