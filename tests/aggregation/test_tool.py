import geopandas
import numpy as np
import pandas
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.aggregation.counting import CrashesToCount, Timing, aggregate
from roadrisk.roadrisk_qgis.models.dates import Period
from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.periods import Spans, parse_spans

from harness import ORIGIN, memory_layer, points, read, refusal, run, run_process

WHOLE, YEAR, MONTH, WEEK, DAY = range(5)


def squares(ids=("01", "02", "b")):
    boxes = [
        shapely.box(x, ORIGIN[1], x + 10, ORIGIN[1] + 10) for x in ORIGIN[0] + np.r_[0, 10, 20]
    ]
    return memory_layer("Polygon", boxes, code=ids)


def table(**columns):
    return memory_layer("None", [None] * len(next(iter(columns.values()))), **columns)


def daily(first, last, each=1):
    return pandas.date_range(first, last).repeat(each).strftime("%Y-%m-%d").tolist()


def series(dates, **parameters):
    results = run("aggregatecrashes", CRASHES=table(date=dates), DATE="date", **parameters)
    return read(results["OUTPUT"]).set_index("period"), results["log"]


def totals(days, period, **timing):
    spans = Spans(np.array(days, dtype="M8[D]"), Period.DAY)
    return aggregate(
        CrashesToCount(np.zeros(len(days), int), 1, {}, spans), Timing(period, **timing)
    )


def test_montana_by_county_and_month_matches_a_spatial_join(data, tmp_path):
    path = data / "montana" / "montana.gpkg"
    results = run_process(
        "aggregatecrashes",
        CRASHES=f"{path}|layername=crashes",
        AREAS=f"{path}|layername=counties",
        YEAR="CRASH_YEAR",
        MONTH="CRASH_MONTH",
        PERIOD=MONTH,
        SHAPES=False,
        OUTPUT=tmp_path / "out.gpkg",
    )
    out = read(results["OUTPUT"])
    crashes, counties = (geopandas.read_file(path, layer=n) for n in ("crashes", "counties"))
    joined = crashes.sjoin(counties)
    month = pandas.to_datetime(joined.CRASH_YEAR.astype(str) + joined.CRASH_MONTH, format="%Y%B")
    expected = pandas.crosstab(joined.index_right, month).to_numpy()
    np.testing.assert_array_equal(out.crashes.to_numpy().reshape(56, 60), expected)
    assert (expected == 0).any() and not out.partial.any()
    assert results["MATCHED_COUNT"] == len(joined)


def test_polish_weeks_with_weather_match_pandas(data):
    path = data / "poland" / "national_daily_2018_2023.csv"
    results = run(
        "aggregatecrashes",
        CRASHES=path,
        DATE="date",
        COUNT="accidents",
        SUM_FIELDS=["killed"],
        PERIOD=WEEK,
        COVARIATE_TABLE=path,
        COVARIATE_MEANS=["temp_c"],
        COVARIATE_SUMS=["precip_mm"],
    )
    out = read(results["OUTPUT"])
    days = pandas.read_csv(path, index_col="date", parse_dates=True)
    weeks, once = days.resample("W"), days[~days.index.duplicated()].resample("W")
    np.testing.assert_array_equal(out.days, once.size())
    np.testing.assert_array_equal(out.crashes, weeks.accidents.sum())
    np.testing.assert_array_equal(out.killed, weeks.killed.sum())
    np.testing.assert_allclose(out.temp_c, once.temp_c.mean(), atol=1e-9)
    np.testing.assert_allclose(out.precip_mm, once.precip_mm.sum(), atol=1e-9)


def test_brazils_missing_year_is_null(data):
    results = run(
        "aggregatecrashes",
        CRASHES=data / "brazil" / "prf_state_month.csv",
        CRASH_AREA_ID="uf",
        DATE="month",
        COUNT="n_crashes",
        SUM_FIELDS=["mortos"],
        PERIOD=YEAR,
    )
    out = read(results["OUTPUT"])
    assert len(out) == 27 * 7 and set(out.period[out.crashes.isna()]) == {"2022"}
    assert out.mortos.isna().sum() == 27 and "2022-01-01 to 2022-12-31" in results["log"]


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326"])
def test_a_crash_on_a_border_counts_once_in_any_crs(crs):
    places = [(10, 5), (20, 10), (0, 0), (25, 5), (40, 5), None]
    shapes = read(points(places)).geometry.to_crs(crs)
    crashes = memory_layer(
        "Point", shapes, crs, kind=["Fatal", "fatal", None, "slight", "x", "x"], hurt=[1, 2] * 3
    )
    results = run(
        "aggregatecrashes",
        CRASHES=crashes,
        AREAS=squares(),
        CLASS="kind",
        SUM_FIELDS=["hurt"],
        UNMATCHED="TEMPORARY_OUTPUT",
    )
    out = read(results["OUTPUT"])
    assert out[["crashes", "n_slight", "n_fatal", "n_unknown", "hurt"]].to_numpy().tolist() == [
        [2, 0, 1, 1, 2],
        [1, 0, 1, 0, 2],
        [1, 1, 0, 0, 2],
    ]
    reasons = read(results["UNMATCHED"]).reason.tolist()
    assert reasons == ["a location outside the areas", "no location"]


def test_codes_join_without_zeros_or_case_and_strangers_are_named():
    crashes = table(id=["1", "B", "b ", "77", None])
    join = {"CRASHES": crashes, "AREA_ID": "code", "CRASH_AREA_ID": "id"}
    results = run("aggregatecrashes", AREAS=squares(), **join)
    assert read(results["OUTPUT"]).crashes.tolist() == [1, 0, 2]
    assert results["UNMATCHED_COUNT"] == 2 and "lacks: 77" in results["log"]
    assert "duplicate" in refusal("aggregatecrashes", AREAS=squares(["1", "b", "b"]), **join)
    assert "No id in" in refusal("aggregatecrashes", AREAS=squares(["x", "y", "z"]), **join)


def test_partial_periods_are_marked_and_can_be_left_empty():
    dates = daily("2019-03-15", "2021-06-30")
    out, log = series(dates, PERIOD=YEAR)
    assert out.days.tolist() == out.crashes.tolist() == [292, 366, 181]
    assert out.partial.tolist() == [True, False, True] and "2021 (181 of 365 days)" in log
    out, _ = series(dates, PERIOD=YEAR, WHOLE_PERIODS=True)
    assert out.crashes.isna().tolist() == [True, False, True]


def test_start_and_end_cut_the_data_but_do_not_invent_any():
    out, _ = series(daily("2019-01-02", "2020-12-31"), PERIOD=YEAR, START="2018", END="2020-02")
    assert out.days.tolist() == [0, 365, 60] and out.crashes.fillna(-1).tolist() == [-1, 364, 60]


def test_gaps_are_null_but_quiet_times_are_zero():
    dates = daily("2019-01-01", "2020-04-30") + daily("2020-06-01", "2021-12-31")
    out, _ = series(dates, PERIOD=MONTH)
    assert out.index[out.crashes.isna()].tolist() == ["2020-05"]
    assert series(dates, PERIOD=MONTH, COMPLETE=True)[0].crashes["2020-05"] == 0

    winters = [date for date in dates if not "04" <= date[5:7] <= "09"]
    out, log = series(winters, PERIOD=MONTH)
    assert out.crashes.isna().sum() == 18 and "2020-04-01 to 2020-09-30" in log
    assert series(winters, PERIOD=YEAR)[0].days.tolist() == [182, 183, 182]
    icy = [date for date in winters if date[5:7] not in ("03", "10") or date[8:] < "06"]
    out, log = series(icy, PERIOD=MONTH)
    assert out.crashes["2020-07"] == 0 and "seasonal kind" in log

    busy = daily("2019-01-01", "2019-01-20", 30) + daily("2019-01-23", "2019-02-28", 30)
    assert series(busy, PERIOD=MONTH)[0].days.tolist() == [29, 28]


@pytest.mark.parametrize("per_year", [20, 150, 3000])
def test_complete_data_are_rarely_taken_to_have_gaps(per_year):
    rng, start = np.random.default_rng(per_year), np.datetime64("2019-01-01")
    runs = [totals(start + rng.integers(0, 1826, 5 * per_year), Period.MONTH) for _ in range(60)]
    assert (
        np.mean([run.calendar.partial.any() or np.isnan(run.crashes).any() for run in runs]) < 0.04
    )


@given(st.lists(st.integers(0, 2000), min_size=1, max_size=300), st.sampled_from(Period))
def test_every_crash_is_counted_once_within_covered_days(offsets, period):
    result = totals(np.datetime64("2018-12-25") + np.array(offsets), period)
    assert np.nansum(result.crashes) == len(offsets)
    assert (result.calendar.days <= result.calendar.lengths).all()


@pytest.mark.parametrize(
    ("values", "unit", "first"),
    [
        ([2019, 2020.0], Period.YEAR, "2019-01-01"),
        (["2019-03", "2019-4"], Period.MONTH, "2019-03-01"),
        ([201903, 201904], Period.MONTH, "2019-03-01"),
        (["Mar 2019", "04/2019"], Period.MONTH, "2019-03-01"),
        (["2019-03-01", "2019-04-01"], Period.MONTH, "2019-03-01"),
        (["2019-W01", None], Period.WEEK, "2018-12-31"),
        (["2019-03-04", "2019-03-18"], Period.WEEK, "2019-03-04"),
        (["2019-03-04", "2019-03-05"], Period.DAY, "2019-03-04"),
    ],
)
def test_spans(values, unit, first):
    spans = parse_spans(Column("test", values))
    assert (spans.unit, str(spans.first[0])) == (unit, first)


def test_yearly_covariates_join_by_area_and_missing_ones_are_null():
    dates = daily("2019-01-01", "2020-12-31")
    people = table(code=["1", "1", "B"], Year=[2019, 2020, 2020], people=[5, 6, 7], note=["a"] * 3)
    parameters = {
        "CRASHES": points([(5, 5)] * len(dates), date=dates),
        "AREAS": squares(),
        "AREA_ID": "code",
        "DATE": "date",
    }
    out = read(
        run("aggregatecrashes", PERIOD=MONTH, COVARIATE_TABLE=people, **parameters)["OUTPUT"]
    )
    assert out.people.fillna(0).tolist() == [5] * 12 + [6] * 12 + [0] * 36 + [7] * 12
    twice = table(year=[2019, 2019], people=[5, 6])
    assert "same area and time" in refusal("aggregatecrashes", COVARIATE_TABLE=twice, **parameters)


def test_a_sum_with_a_missing_day_is_null_and_a_mean_is_not():
    dates = daily("2019-01-07", "2019-01-20")
    weather = table(date=dates, rain=[1.0] * 13 + [None], heat=[2.0] * 13 + [None])
    out, _ = series(dates, PERIOD=WEEK, COVARIATE_TABLE=weather, COVARIATE_SUMS=["rain"])
    assert out.rain.fillna(-1).tolist() == [7, -1] and out.heat.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"PERIOD": YEAR}, "set DATE or YEAR"),
        ({"YEAR": "year", "PERIOD": MONTH}, "dated only by year"),
        ({"YEAR": "year", "START": "2019-06"}, "cannot lie inside"),
        ({"YEAR": "month"}, "not a year"),
        ({"MONTH": "month"}, "needs YEAR"),
        ({"YEAR": "year", "START": "2030"}, "No crash lies within"),
        ({"YEAR": "year", "START": "2020", "END": "2019"}, "is after END"),
        ({"YEAR": "year", "END": "soon"}, "not a date"),
        ({"SUM_FIELDS": ["hurt"]}, "cannot be negative"),
    ],
)
def test_refusals(parameters, message):
    crashes = table(year=[2019, 2020], month=[1, 2], hurt=[1, -1])
    assert message in refusal("aggregatecrashes", CRASHES=crashes, **parameters)
