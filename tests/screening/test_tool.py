import json

import numpy as np
import pandas
import pytest
from scipy import stats

from harness import memory_layer, read, refusal, renderer_of, run

ESTIMATES = ["predicted", "expected", "exp_lo", "exp_hi", "excess", "p_excess", "rank"]


def table(**columns):
    return memory_layer("None", [None] * len(next(iter(columns.values()))), **columns)


def screened(folder, **parameters):
    result = run("screennetwork", SUMMARY=folder / "summary.json", **parameters)
    return read(result["OUTPUT"]), json.loads((folder / "summary.json").read_text())


@pytest.fixture
def washington(data):
    return {
        "INPUT": data / "washington" / "washington_roads.csv",
        "COUNT": "Total_crashes",
        "AADT": "AADT",
        "LENGTH": "Length",
        "LENGTH_UNIT": 2,
        "LENGTH_TERM": 1,
        "COVARIATES": ["speed50", "ShouldWidth04"],
    }


@pytest.mark.parametrize("site", [None, "ID"])
def test_washington_has_the_function_of_r(washington, site, tmp_path):
    sites, summary = screened(tmp_path, **washington, SITE_ID=site)
    (function,) = summary["functions"]
    found = [row["estimate"] for row in function["coefficients"]]
    np.testing.assert_allclose(found, [-9.24237, 1.13951, -0.44696, 0.38567, 1], atol=1e-3)
    assert summary["dispersion"] == pytest.approx(0.34273, abs=1e-3)
    assert function["log_likelihood"] == pytest.approx(-1082.149, abs=1e-3)

    sites["count"] = sites.Total_crashes.astype(float)
    grouped = sites.groupby(sites.ID if site else sites.index)
    totals = grouped[["count", "predicted", "expected"]].sum()
    weight = 1 / (1 + 0.34273 * totals.predicted)
    by_hand = weight * totals.predicted + (1 - weight) * totals["count"]
    np.testing.assert_allclose(totals.expected, by_hand, rtol=1e-3)
    assert (grouped["rank"].nunique() == 1).all() and len(totals) == summary["sites"]


def test_a_worked_example_with_a_published_kind_of_function(tmp_path):
    # exp(-8) x 10,000 vehicles x 2 km x 3 years x 1.1 = 22.140; w = 1 / (1 + 0.2 x 22.140).
    sites, _ = screened(
        tmp_path,
        INPUT=table(n=[35, 2], aadt=[10_000, 5000], km=[2.0, 1.0]),
        COUNT="n",
        AADT="aadt",
        LENGTH="km",
        LENGTH_UNIT=1,
        YEARS=3,
        COEFFICIENTS="Intercept = \u22128; AADT = 1,0",
        CALIBRATION=1.1,
        OVERDISPERSION=0.2,
    )
    first = sites.iloc[0]
    found = first[["predicted", "expected", "excess", "score"]].astype(float)
    np.testing.assert_allclose(found, [22.1405, 32.6309, 10.4904, 1.7484], atol=1e-3)
    posterior = stats.gamma(5 + 35, scale=1 / (5 / 22.1405 + 1))
    np.testing.assert_allclose([first.exp_lo, first.exp_hi], posterior.interval(0.95), rtol=1e-4)
    assert first.p_excess == pytest.approx(posterior.sf(22.1405), abs=1e-4)
    # 21.9 and 5.475 million vehicle-km, so the usual rate is 37 / 27.375.
    np.testing.assert_allclose([first.rate, first.crit_rate], [1.5982, 1.7831], atol=1e-4)
    assert sites["rank"].tolist() == [1, 2] and sites.risk_class.tolist() == [5, 2]


def test_own_coefficients_are_calibrated_to_the_total(washington, tmp_path):
    own = "intercept=-8, aadt=1, length=1, speed50=-0.4, shouldwidth04=0.4"
    sites, summary = screened(tmp_path, **washington, COEFFICIENTS=own, YEARS=1)
    given = pandas.read_csv(washington["INPUT"])
    raw = np.exp(-8 - 0.4 * given.speed50 + 0.4 * given.ShouldWidth04) * given.AADT * given.Length
    factor = given.Total_crashes.sum() / raw.sum()
    np.testing.assert_allclose(sites.predicted, factor * raw)
    assert summary["functions"][0]["calibration"] == pytest.approx(factor)


@pytest.mark.parametrize(
    ("place", "training", "plain", "least_gain"),
    [
        ("berlin", (2019, 2020), 1.180, 0.025),
        ("berlin", (2020, 2020), 1.286, 0.045),
        ("montana", (2019, 2021), 1.583, 0.015),
        ("montana", (2021, 2021), 2.060, 0.045),
    ],
)
def test_the_default_predicts_later_years_best(data, place, training, plain, least_gain, tmp_path):
    roads, year, reach, aadt, kind = {
        "berlin": ("roads", "UJAHR", 25, "dtvw_kfz", "strklasse1"),
        "montana": ("segments", "CRASH_YEAR", 50, "TYC_AADT", "SYSTEM"),
    }[place]
    source = f"{data / place / place}.gpkg|layername="
    counts = source + roads
    for prefix, when in (("", "BETWEEN {} AND {}"), ("later_", "> {1}")):
        counts = run(
            "countcrashes",
            ROADS=counts,
            CRASHES=source + "crashes",
            MAX_DISTANCE=reach,
            FILTER=f"{year} {when.format(*training)}",
            PREFIX=prefix,
        )["OUTPUT"]
    _, summary = screened(
        tmp_path,
        INPUT=counts,
        COUNT="crashes",
        HOLDOUT="later_crashes",
        AADT=aadt,
        COVARIATES=[kind],
    )
    assert summary["years"] == training[1] - training[0] + 1
    deviance = {name: score["deviance"] for name, score in summary["holdout"]["scores"].items()}
    assert deviance["Empirical Bayes"] == pytest.approx(plain, rel=0.005)
    assert deviance["Network model"] < (1 - least_gain) * deviance["Empirical Bayes"]


def test_junctions_from_segments_to_ranks(town, tmp_path):
    temporary = "TEMPORARY_OUTPUT"
    cut = run("segmentroads", INPUT=town["roads"], AADT="aadt", JUNCTIONS=temporary)
    counted = run(
        "countcrashes",
        ROADS=cut["OUTPUT"],
        CRASHES=town["crashes"],
        JUNCTIONS=cut["JUNCTIONS"],
        JUNCTION_OUTPUT=temporary,
    )["JUNCTION_OUTPUT"]
    sites, summary = screened(tmp_path, INPUT=counted, COUNT="crashes", AADT="entering", YEARS=5)
    assert summary["method"] == "empirical_bayes"
    np.testing.assert_allclose(sites.score, sites.excess / 5)
    np.testing.assert_allclose(sites.rate, sites.crashes / (sites.entering * 365 * 5 / 1e6))


def test_without_years_there_are_the_same_ranks_and_no_rates(town, tmp_path):
    roads = read(town["counts"])
    layer = memory_layer(
        "LineString", roads.geometry, roads.crs.to_wkt(), n=roads.crashes, aadt=roads.aadt
    )
    given = {"INPUT": layer, "COUNT": "n", "AADT": "aadt"}
    (unknown, summary), (known, _) = (screened(tmp_path, **given, YEARS=y) for y in (None, 5))
    np.testing.assert_allclose(unknown[ESTIMATES], known[ESTIMATES], atol=1e-4)
    assert unknown.rate.isna().all() and known.rate.notna().all()
    assert "in the period" in summary["finding"][0]


def test_the_crs_does_not_matter_and_gaps_stay_null(town, tmp_path):
    roads, results = read(town["counts"]), []
    counts = [None, *roads.crashes[1:].tolist()]
    for crs in ("EPSG:32615", "EPSG:4326"):
        shapes = [*roads.to_crs(crs).geometry[:-1], None]
        layer = memory_layer("LineString", shapes, crs, n=counts, aadt=roads.aadt)
        sites, summary = screened(tmp_path, INPUT=layer, COUNT="n", AADT="aadt")
        results.append(sites[ESTIMATES])
    np.testing.assert_allclose(results[0].expected, results[1].expected, rtol=1e-4)
    assert summary["features"]["left_out"] == {"no length": 1, "no crash count": 1}
    assert sites[ESTIMATES].iloc[0].notna().tolist() == [True] + [False] * 6
    assert sites[ESTIMATES].iloc[-1].isna().all()


def test_the_report_says_when_no_site_stands_out(tmp_path):
    layer = table(n=np.random.default_rng(0).poisson(3, 200), name=["<script>"] * 200)
    result = run("screennetwork", INPUT=layer, COUNT="n", LABEL="name", REPORT=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "No site clearly has more crashes" in result["log"] and 'class="caution"' in page
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_the_map_has_five_named_classes(town, tmp_path):
    output = run("screennetwork", INPUT=town["counts"], COUNT="crashes", OUTPUT=tmp_path / "a.gpkg")
    labels = [item.label().partition(":")[0] for item in renderer_of(output["OUTPUT"]).ranges()]
    assert labels == ["Very low", "Low", "As predicted", "High", "Very high"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"COUNT": "mean"}, "not a whole number of crashes"),
        ({"COUNT": "minus"}, "cannot be negative"),
        ({"COUNT": "none"}, "40 sites with 0 crashes"),
        ({"COUNT": "kind"}, "not a number"),
        ({"LENGTH": "miles"}, "Set LENGTH_UNIT"),
        ({"LENGTH": "none"}, "length above zero"),
        ({"COVARIATES": ["N"]}, "cannot also explain"),
        ({"COVARIATES": ["id"]}, "fewer covariates"),
        ({"HOLDOUT": "n"}, "same as COUNT"),
        ({"HOLDOUT": "none"}, "HOLDOUT has no crashes"),
        ({"COEFFICIENTS": "intercept=1", "YEARS": None}, "set YEARS"),
        ({"CALIBRATION": 2}, "your own COEFFICIENTS"),
        ({"COEFFICIENTS": "-8 1"}, "Write them like"),
        ({"COEFFICIENTS": "intercept=1; lanes=2"}, "exactly these terms: intercept"),
        ({"COEFFICIENTS": "intercept=900"}, "absurdly"),
        ({"COEFFICIENTS": "intercept=1; kind=2", "COVARIATES": ["kind"]}, "must be numbers"),
        ({"COEFFICIENTS": "intercept=1; aadt=1", "AADT": "none"}, "needs AADT"),
    ],
)
def test_bad_input_is_refused(parameters, message):
    n = np.arange(40) % 5
    columns = {"mean": n / 3, "minus": -n, "none": 0 * n, "miles": 0.3 + n / 10}
    layer = table(n=n, kind=["a", "b"] * 20, id=[f"s{i}" for i in range(40)], **columns)
    assert message in refusal(
        "screennetwork", INPUT=layer, **{"COUNT": "n", "YEARS": 2} | parameters
    )


def test_a_length_unit_that_the_lines_contradict_is_refused(data):
    source = f"{data / 'montana' / 'montana.gpkg'}|layername=segments"
    given = {"COUNT": "TOTAL_CRASHES", "LENGTH": "SEC_LNT_MI", "LENGTH_UNIT": 1}
    assert "looks like miles" in refusal("screennetwork", INPUT=source, **given)
