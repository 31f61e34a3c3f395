import json

import numpy as np
import pytest
import shapely
from stationarity.simulated import SIDE, homogeneity, squares, state

from roadrisk.roadrisk_qgis.models.kriging.observations import Sample
from roadrisk.roadrisk_qgis.models.kriging.variogram import Variogram, VariogramModel
from roadrisk.roadrisk_qgis.models.progress import SILENT
from roadrisk.roadrisk_qgis.models.stationarity.regions import Regions
from roadrisk.roadrisk_qgis.models.stationarity.replicas import draw_replicas

from harness import ORIGIN, memory_layer, points, read, refusal, run, run_process

NAMES = ["<i>south-west", "north-west", "south-east", "north-east"]


def polygons(shapes, **columns):
    return memory_layer("Polygon", shapely.transform(shapes, lambda xy: xy + ORIGIN), **columns)


def inputs(kind, order=slice(None), count=800):
    simulated = state(kind, 0, count)
    columns = {"value": simulated.values[order], "x": simulated.covariates[0].values[order]}
    return {
        "INPUT": points(simulated.points[order], **columns),
        "VALUE": "value",
        "COVARIATES": ["x"],
        "REGIONS": polygons(squares(), name=NAMES),
        "REGION_ID": "name",
    }


@pytest.mark.parametrize("model", VariogramModel)
def test_replicas_have_the_fitted_covariance(model):
    sample = Sample.draw(state("normal", 0, 30), [], 0, 10)
    variogram, rng = Variogram(model, 0.5, 2.0, SIDE / 2), np.random.default_rng(0)
    drawn = draw_replicas(sample, variogram, 8000, rng, SILENT)
    apart = np.linalg.norm(sample.points[:, None] - sample.points, axis=2)
    expected = variogram.covariance(apart) + 0.5 * np.eye(30)
    np.testing.assert_allclose(np.cov(drawn), expected, atol=0.13)


def test_false_alarms_are_about_one_in_twenty():
    kinds = ["normal", "heavy tails", "shares", "towns"]
    p = np.array([homogeneity(state(k, seed, 240)).p_value for k in kinds for seed in range(30)])
    assert 1 <= (p <= 0.05).sum() <= 12 and 0.35 < (p <= 0.5).mean() < 0.65


@pytest.mark.parametrize(
    ("kind", "aspect"),
    [
        *((kind, "VARIOGRAM") for kind in ("sill", "range", "nugget")),
        ("level", "LEVEL"),
        ("effect", "EFFECTS"),
    ],
)
def test_the_odd_region_and_what_is_odd_about_it_are_found(kind, aspect):
    test = homogeneity(state(kind, 0, 1200))
    by_region = {found.name: p for found, p in test.by_region.items()}[aspect]
    assert test.p_value <= 0.01 and by_region[0] == by_region.min() <= 0.01


def test_a_uniform_state_needs_one_model_whatever_the_row_order():
    result, backwards = (
        run("stationarity", **inputs("normal", slice(None, None, s))) for s in (1, -1)
    )
    found = read(result["OUTPUT"])
    assert result["VERDICT"] == "same" and set(found.verdict) == {"overall model will do"}
    assert result["P_VALUE"] == backwards["P_VALUE"]
    np.testing.assert_allclose(found.range_m, read(backwards["OUTPUT"]).range_m, rtol=1e-6)
    assert np.average(found.all_mse, weights=found.features) == pytest.approx(result["MSE"])


def test_a_noisy_region_needs_its_own_model_which_is_that_of_the_hotspot_tool(tmp_path):
    files = {"REPORT": tmp_path / "report.html", "SUMMARY": tmp_path / "summary.json"}
    result = run("stationarity", VARIOGRAM=2, **inputs("nugget"), **files)
    odd = read(result["OUTPUT"]).iloc[0]
    assert result["VERDICT"] == "different" and odd.verdict == "needs its own model"
    assert odd.nugget == pytest.approx(1.2**2, rel=0.35) and odd.sill > odd.nugget
    assert odd.all_rmsse > 1.2 and odd.rmsse == pytest.approx(1, abs=0.05)
    assert "<i>" not in files["REPORT"].read_text()
    assert json.loads(files["SUMMARY"].read_text())["regions"][0]["differs_in"] == ["variogram"]

    alone = inputs("nugget", (state("nugget", 0).points < SIDE / 2).all(axis=1))
    del alone["REGIONS"], alone["REGION_ID"]
    same = run("regressionkriging", VARIOGRAM=2, VARIOGRAM_FIT=2, CELL_SIZE=9000, **alone)
    assert (odd.rmse, odd.ase) == pytest.approx((same["RMSE"], same["ASE"]))


def test_joined_small_unnamed_and_missing_regions(tmp_path):
    shapes = np.append(squares(), shapely.box(0, 0, 9000, 9000))
    regions = polygons(shapes, name=["west", "west", "east", None, "tiny"])
    result = run(
        "stationarity", REPORT=tmp_path / "r.html", **inputs("normal") | {"REGIONS": regions}
    )
    found = read(result["OUTPUT"])
    assert found.sill[0] == found.sill[1] and found.sill[3:].isna().all()
    assert found.verdict.isna()[3] and found.verdict[4] == "too few features"
    assert found.all_rmse[4] > 0
    assert "Features in no region" in result["log"]


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_feature_in_two_regions_goes_to_the_first_by_name(order):
    shapes = shapely.box([0, 5], 0, [10, 30], 10)[order]
    names = np.array(["b", "a"], dtype=object)[order]
    places = np.array([[2, 5], [7, 5], [20, 5], [40, 5], [np.nan, np.nan]])
    regions = Regions.locate(shapes, names, places)
    assert regions.of_feature.tolist() == [1, 0, 0, -1, -1] and regions.overlapping == 1
    unnamed = Regions.locate(shapes, names, places, named=False)
    assert unnamed.of_feature.tolist() == [1, 1, 0, -1, -1]


def test_a_constant_region_differs_and_has_no_model():
    simulated = state("normal", 0)
    values = np.where((simulated.points < SIDE / 2).all(axis=1), 0.0, simulated.values)
    flat = {"INPUT": points(simulated.points, value=values), "COVARIATES": []}
    odd = read(run("stationarity", **inputs("normal") | flat)["OUTPUT"]).iloc[0]
    assert odd.verdict == "needs its own model" and np.isnan(odd.sill)


def test_too_few_regions_or_features_are_refused():
    one = {"REGIONS": polygons(squares(1), name=["all"])}
    assert "at least 2 regions" in refusal("stationarity", **inputs("normal") | one)
    assert "0 of 4 have that many" in refusal("stationarity", **inputs("normal", count=60))


def test_berlin_through_qgis_process(data, tmp_path):
    layer = f"{data}/berlin/berlin.gpkg|layername="
    counting = {"ROADS": f"{layer}roads", "CRASHES": f"{layer}crashes", "SUBSET": "USTRZUSTAND > 0"}
    counts = run("countcrashes", OUTPUT=tmp_path / "counts.gpkg", **counting)["OUTPUT"]
    fields = {"VALUE": "ratio", "SAMPLE_SIZE": "crashes", "REGION_ID": "BEZ"}
    result = run_process(
        "stationarity",
        INPUT=counts,
        REGIONS=f"{layer}districts",
        OUTPUT=tmp_path / "o.gpkg",
        **fields,
    )
    found = read(result["OUTPUT"])
    assert len(found) == 12 and found.rmsse.between(0.95, 1.05).all()
