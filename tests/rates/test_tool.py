import json

import numpy as np
import pandas
import pytest
from qgis.core import QgsDateTimeRange, QgsFeatureRequest, QgsVectorLayerTemporalContext
from qgis.PyQt.QtCore import QDate, QDateTime, QTime
from rates.cases import smooth_field, squares

from harness import memory_layer, open_layer, read, refusal, renderer_of, run, run_process

TOOL = "bayesianrates"
COUNTS = [3, 9, 4, 20, 7, 0, 31, 12, 5]


def areas(**columns):
    return memory_layer("Polygon", squares(3), **({"n": COUNTS, "pop": [1000] * 9} | columns))


def table(**columns):
    return memory_layer("None", [None] * len(next(iter(columns.values()))), **columns)


def summarised(folder, **parameters):
    results = run(TOOL, SUMMARY=folder / "summary.json", **parameters)
    return results, json.loads((folder / "summary.json").read_text())


def test_new_york_matches_the_published_fit_and_nuts(data, tmp_path):
    tracts = f"{data}/nyc/nyc.gpkg|layername=tracts_2001"
    results, summary = summarised(tmp_path, INPUT=tracts, COUNT="events_2001", EXPOSURE="exposure")
    assert summary["model"] == "Poisson + BYM2"
    published = {"intercept": (-6.61, 0.023), "sigma": (1.18, 0.034), "rho": (0.54, 0.04)}
    for name, (mean, sd) in published.items():
        assert summary[name]["mean"] == pytest.approx(mean, abs=0.01)
        assert summary[name]["sd"] == pytest.approx(sd, rel=0.1)
    nuts = pandas.read_csv(data / "nyc" / "nuts_bym2.csv", dtype={"GEOID": str})
    both = read(results["OUTPUT"]).astype({"GEOID": str}).merge(nuts, on="GEOID")
    assert len(both) == 1921 and (abs(both.fitted - both["mean"]) / both.sd).max() < 0.15
    assert abs((both.fit_hi - both.fit_lo) / (both.q975 - both.q025) - 1).max() < 0.15


@pytest.mark.parametrize(
    ("source", "count", "more"),
    [
        ("montana/montana.gpkg|layername=counties", "crashes_2019_23", {"EXPOSURE": "daily_vmt"}),
        (
            "berlin/berlin.gpkg|layername=planning_areas",
            "crashes_2019_21",
            {"EXPOSURE": "population"},
        ),
        (
            "poland/national_daily_2018_2023.csv",
            "accidents",
            {"PERIOD": "date", "COVARIATES": ["temp_c", "precip_mm"]},
        ),
        (
            "poland/voivodeship_weekly.csv",
            "accidents",
            {"PERIOD": "week", "EXPOSURE": "population_2011", "AREA_ID": "voivodeship"},
        ),
    ],
)
def test_public_data_with_default_settings(source, count, more, data, tmp_path):
    polygons = {"AREAS": data / "poland" / "voivodeships.geojson"} if "AREA_ID" in more else {}
    files = {"OUTPUT": tmp_path / "rates.gpkg", "SUMMARY": tmp_path / "summary.json"}
    run_process(TOOL, INPUT=f"{data}/{source}", COUNT=count, **more, **polygons, **files)
    rows, summary = read(files["OUTPUT"]), json.loads(files["SUMMARY"].read_text())
    assert rows.fitted.sum() == pytest.approx(rows[count].astype(float).sum(), rel=0.01)
    assert 0.9 < summary["predictive_coverage"] < 0.99 and summary["dispersion"] > 2
    assert ("time" in summary["model"]) == ("PERIOD" in more)
    assert not polygons or rows.geometry.notna().all()


def test_fields_units_and_styles(tmp_path):
    files = {"OUTPUT": tmp_path / "a.gpkg", "PROBABILITY": tmp_path / "b.gpkg"}
    layer = areas(years=[2] * 9, rate=list("abcdefghi"))
    run(TOOL, INPUT=layer, COUNT="n", EXPOSURE="pop", DURATION="years", RATE_PER=1e5, **files)
    rows = read(files["OUTPUT"])
    assert rows.n.tolist() == COUNTS and rows.rate_src.tolist() == list("abcdefghi")
    np.testing.assert_allclose(rows[["rate", "rate_hi"]], rows[["fitted", "fit_hi"]] * 50)
    np.testing.assert_allclose(rows.rel_risk, rows.fitted / np.mean(COUNTS))
    assert 0 < rows.fitted[5] < 3 and 25 < rows.fitted[6] < 31
    assert rows.p_exceed[6] > 0.99 and rows.p_exceed[5] < 0.01
    by_rate, by_probability = map(renderer_of, files.values())
    assert (by_rate.classAttribute(), by_probability.classAttribute()) == ("rate", "p_exceed")
    assert by_rate.ranges()[0].label().endswith("n per 100,000 pop × years")


def test_without_exposure_the_map_says_counts():
    results = run(TOOL, INPUT=areas(), COUNT="n")
    assert "rate" not in read(results["OUTPUT"]) and "counts, not rates" in results["log"]
    renderer = renderer_of(results["OUTPUT"])
    assert "not a rate" in renderer.ranges()[0].label()


def test_pure_chance_is_reported_as_nothing_found():
    counts = np.random.default_rng(0).poisson(5, 64)
    log = run(TOOL, INPUT=memory_layer("Polygon", squares(8), n=counts), COUNT="n")["log"]
    assert "None of the 64 areas" in log and "no differences that chance cannot explain" in log


def test_forced_poisson_warns_of_its_intervals():
    counts = np.random.default_rng(0).negative_binomial(2, 0.02, 100)
    assert "too narrow" in run(TOOL, INPUT=table(n=counts), COUNT="n", FAMILY=1)["log"]


def test_unusable_rows_are_kept_and_uncounted_ones_predicted():
    counts, people = [*COUNTS[:7], None, 5], [None, 9, 9, 9, 9, 0, 9, 9, 9]
    results = run(TOOL, INPUT=areas(n=counts, pop=people), COUNT="n", EXPOSURE="pop")
    rows = read(results["OUTPUT"])
    assert np.flatnonzero(rows.fitted.isna()).tolist() == [0, 5]
    assert np.flatnonzero(rows.count_hi.notna()).tolist() == [7]
    assert rows.count_lo[7] <= rows.fit_lo[7] < rows.fitted[7] < rows.count_hi[7]
    assert "1 with no value for pop; 1 with zero pop" in results["log"]


def test_extra_covariates_scenarios_draws_and_report(tmp_path):
    rng = np.random.default_rng(1)
    rain, noise = rng.uniform(0, 30, (2, 150))
    counts = rng.poisson(20 * np.exp(0.03 * rain)).tolist()
    kind = ["<b>x</b>", "$y$"] * 76
    layer = table(
        n=[*counts, None, None],
        rain=[*rain.tolist(), 0.0, 20.0],
        noise=[*noise.tolist(), 9.0, 9.0],
        kind=kind,
    )
    files = {"REPORT": tmp_path / "report.html", "DRAWS": tmp_path / "draws.csv"}
    results, summary = summarised(
        tmp_path,
        INPUT=layer,
        COUNT="n",
        COVARIATES=["noise", "kind"],
        EXTRA_COVARIATES=["rain"],
        RAW_COVARIATES=["rain"],
        **files,
    )
    best, other = summary["extra_comparison"]["loo"]
    assert best["model"] == "With the extra covariates" and other["difference"] > 4 * other["dse"]
    assert results["ELPD_LOO"] == best["elpd"] and results["WAIC"] == pytest.approx(
        best["elpd"], abs=1
    )
    rows = read(results["OUTPUT"])
    assert rows.fitted[151] / rows.fitted[150] == pytest.approx(np.exp(0.6), rel=0.1)
    assert results["R2"] == pytest.approx(1 - ((rows.n - rows.fitted) ** 2).mean() / np.var(counts))
    assert pandas.read_csv(files["DRAWS"])["beta[rain]"].mean() == pytest.approx(0.03, abs=0.005)
    page = files["REPORT"].read_text()
    assert "<b>x</b>" not in page and "&lt;b&gt;x" in page and "clearly improve" in page


def test_transforms_set_the_scale_of_the_coefficient(tmp_path):
    rng = np.random.default_rng(2)
    x = rng.uniform(10, 50, 200)
    layer, found = table(n=rng.poisson(50 * (1 + x) ** 0.5), x=x), {}
    for kind in ("RAW", "ZSCORE", "MINMAX", "LOG1P"):
        more = {f"{kind}_COVARIATES": ["x"]}
        summary = summarised(tmp_path, INPUT=layer, COUNT="n", FAMILY=1, **more)[1]
        found[kind] = summary["effects"][0]["coefficient"]["mean"]
    assert found["ZSCORE"] == pytest.approx(found["RAW"] * x.std(), rel=1e-3)
    assert found["MINMAX"] == pytest.approx(found["RAW"] * np.ptp(x), rel=1e-3)
    assert found["LOG1P"] == pytest.approx(0.5, abs=0.03)
    assert summary["intercept"]["mean"] == pytest.approx(np.log(50), abs=0.1)


def test_a_panel_joins_its_areas_and_follows_the_temporal_controller(tmp_path):
    rng = np.random.default_rng(3)
    counts = rng.poisson(30 * np.exp(np.tile(smooth_field(rng, 3), 3) / 2))
    panel = table(
        n=counts, code=list(range(1, 10)) * 3, month=np.repeat(["2020-01", "2020-02", "2020-03"], 9)
    )
    polygons = memory_layer("Polygon", squares(3)[::-1], key=[f"0{i}" for i in range(9, 0, -1)])
    path = tmp_path / "panel.gpkg"
    run(
        TOOL,
        INPUT=panel,
        COUNT="n",
        PERIOD="month",
        AREAS=polygons,
        AREA_ID="code",
        OUTPUT=path,
        REPORT=tmp_path / "report.html",
    )
    assert all(
        a.equals(b) for a, b in zip(read(path).geometry, np.tile(squares(3), 3), strict=True)
    )
    layer, context = open_layer(path), QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    layer.loadDefaultStyle()  # As the desktop does; the constructor switches time off.
    february = [QDateTime(QDate(2020, month, 1), QTime(0, 0)) for month in (2, 3)]
    frame = QgsDateTimeRange(*february, True, False)
    shown = QgsFeatureRequest().setFilterExpression(
        layer.temporalProperties().createFilterString(context, frame)
    )
    assert layer.temporalProperties().isActive()
    assert [feature["month"] for feature in layer.getFeatures(shown)] == ["2020-02"] * 9


def test_a_partial_period_is_not_taken_for_a_safe_one():
    starts = [str(np.datetime64("2020-01-06") + 7 * week) for week in range(20)]
    weeks = table(n=[70] * 19 + [20], days=[7] * 19 + [2], period=starts, start=starts)
    results = run(TOOL, INPUT=weeks, COUNT="n", PERIOD="period")
    assert read(results["OUTPUT"]).rel_risk[19] == pytest.approx(1, abs=0.02)
    assert "partly covered" in results["log"]

    days, years = [365, 366, 365, 334], [2019, 2020, 2021, 2022]
    annual = table(n=[36_500] * 3 + [33_400], days=days, period=years, start=years)
    found = read(run(TOOL, INPUT=annual, COUNT="n", PERIOD="period")["OUTPUT"])
    assert found.rel_risk.tolist() == pytest.approx([1] * 4, abs=0.005)


@pytest.mark.parametrize(
    ("columns", "parameters", "message"),
    [
        ({"n": [-1, *COUNTS[1:]]}, {}, "feature 1 has '-1', but it cannot be negative"),
        ({"n": [2.5] * 9}, {}, "not a whole number"),
        ({"n": ["many"] * 9}, {}, "not a number"),
        ({"n": [0] * 9}, {}, "zero in every row"),
        ({"n": [1, 2] + [None] * 7}, {}, "Only 2 rows"),
        ({"pop": [0] * 9}, {"EXPOSURE": "pop"}, "zero exposure"),
        ({"id": list("abcdefghA")}, {"AREA_ID": "id"}, "duplicate of the area id of feature 1"),
        ({"id": list("abcdefgha"), "t": [1] * 9}, {"AREA_ID": "id", "PERIOD": "t"}, "same period"),
        ({"t": ["spring"] * 9}, {"PERIOD": "t"}, "2019-Q1"),
        ({}, {"COVARIATES": ["n"]}, "cannot also be a covariate"),
        ({}, {"INTERCEPT_MEAN": 3}, "INTERCEPT_SD"),
        ({}, {"COEFFICIENT_SD": 0}, "above zero"),
        ({}, {"MAX_LOG_COUNT": 6.7}, "published models"),
        ({}, {"RAW_COVARIATES": ["pop"], "LOG_COVARIATES": ["pop"]}, "one transform"),
    ],
)
def test_bad_input_is_named(columns, parameters, message):
    assert message in refusal(TOOL, INPUT=areas(**columns), COUNT="n", **parameters)


def test_joins_that_cannot_be_made_are_refused():
    rows, polygons = table(n=COUNTS, id=list("abcdefghz")), areas(id=list("ABCDEFGHI"))
    assert "'z'" in refusal(TOOL, INPUT=rows, COUNT="n", AREAS=polygons, AREA_ID="id")
    assert "set AREA_ID" in refusal(TOOL, INPUT=rows, COUNT="n", AREAS=polygons)
    assert "AREAS_ID" in refusal(TOOL, INPUT=rows, COUNT="n", AREAS=areas(), AREA_ID="id")
    assert "areas that touch" in refusal(TOOL, INPUT=rows, COUNT="n", SPATIAL=2)


def test_a_covariate_with_several_classes_gives_each_its_rate():
    rates = {"town": 400, "village": 200, "country": 100}
    kinds = [*rates] * 6
    counts = table(n=[rates[kind] for kind in kinds], kind=kinds, state=["one"] * len(kinds))
    result = run(TOOL, INPUT=counts, COUNT="n", CATEGORICAL=["kind", "state"], FAMILY=1)
    assert read(result["OUTPUT"]).fitted[:3].tolist() == pytest.approx([400, 200, 100], rel=0.02)
