import json
import re

import numpy as np
import pytest
import shapely
from scipy import stats

from harness import (
    ORIGIN,
    files_in,
    memory_layer,
    points,
    read,
    read_raster,
    refusal,
    run,
    sample_raster,
    try_process,
    write_raster,
)

RANDOM = np.random.default_rng(0)
PLACES = RANDOM.uniform(0, 2000, (150, 2))
WAVE = np.sin(PLACES[:, 0] / 300) + RANDOM.normal(0, 0.1, 150)
EVERYTHING = {
    "FEATURES": "TEMPORARY_OUTPUT",
    "SUMMARY": "TEMPORARY_OUTPUT",
    "REPORT": "TEMPORARY_OUTPUT",
}


def krige(layer, **parameters):
    result = run(
        "regressionkriging", **{"INPUT": layer, "VALUE": "z", "CELL_SIZE": 50} | parameters
    )
    if "SUMMARY" in result:
        with open(result["SUMMARY"], encoding="utf-8") as file:
            result["summary"] = json.load(file)
    if "REPORT" in result:
        with open(result["REPORT"], encoding="utf-8") as file:
            result["html"] = file.read()
    return result


def test_the_map_finds_the_truth_and_the_report_explains_it(town):
    result = krige(
        town["counts"],
        VALUE="ratio",
        SAMPLE_SIZE="crashes",
        LOG_COVARIATES=["aadt"],
        COVARIATES=["fid"],
        **EVERYTHING,
    )
    roads = read(result["FEATURES"])
    assert (roads.pred - roads.true_ratio).std() < 0.3 * (roads.ratio - roads.true_ratio).std()
    assert roads.pred.notna().all() and roads.loo_pred.isna().equals(roads.crashes == 0)
    middles = shapely.get_coordinates(roads.interpolate(0.5, normalized=True))
    assert np.median(np.abs(sample_raster(result["OUTPUT"], middles)[0] - roads.pred)) < 0.003
    summary = result["summary"]
    assert summary["threshold"] == pytest.approx(roads.subset.sum() / roads.crashes.sum())
    assert summary["features"]["left_out"] == {"no value for ratio": (roads.crashes == 0).sum()}
    assert summary["leave_one_out"]["rmse"] == result["RMSE"]
    assert result["html"].count("data:image/png") == 3 and "Effect per unit" in result["html"]
    assert not re.search(r"https?:|<script", result["html"])


def test_probability_band_follows_the_threshold():
    value, error, above = read_raster(krige(points(PLACES, z=WAVE), THRESHOLD=0.5)["OUTPUT"])[0]
    np.testing.assert_allclose(above, stats.norm.sf(0.5, value, error), atol=1e-5)


def test_classes_and_rasters_as_covariates(tmp_path):
    random = np.random.default_rng(1)
    height, code = random.normal(size=(20, 20)), random.choice([1, 1, 2, 3], 150)
    height[0, 0] = np.nan
    cell = (PLACES // 100).astype(int)
    values = WAVE + 2 * np.nan_to_num(height[19 - cell[:, 1], cell[:, 0]]) + 5 * (code == 2)
    layer = points(PLACES, z=values, code=code, idle=random.normal(size=150), same=[1] * 150)
    raster = write_raster(tmp_path / "height.tif", height, ORIGIN[0], ORIGIN[1] + 2000, 100)
    result = krige(
        layer,
        CATEGORICAL=["code"],
        COVARIATES=["idle", "same"],
        COVARIATE_RASTERS=[raster],
        **EVERYTHING,
    )
    effects = {row["term"]: row["estimate"] for row in result["summary"]["coefficients"][1:]}
    expected = {"code = 2 (against 1)": 5, "code = 3 (against 1)": 0, "height": 2}
    assert effects == pytest.approx(expected, abs=0.1)
    assert [row["covariate"] for row in result["summary"]["dropped"]] == ["same", "idle"]
    assert "no clear effect" in result["html"] and "same value everywhere" in result["html"]
    at_features = sample_raster(result["OUTPUT"], ORIGIN + PLACES)[0]
    assert np.nanmedian(np.abs(at_features - values)) < 0.15
    assert np.isnan(sample_raster(result["OUTPUT"], ORIGIN + np.array([[70, 1930]]))).all()


def test_far_and_masked_cells_have_no_value():
    apart = np.where(PLACES[:, :1] > 1000, PLACES + np.array([8000, 0]), PLACES)
    probes = ORIGIN + np.array([[500, 1000], [5000, 1000], [9500, 1000]])

    def known(**parameters):
        path = krige(points(apart, z=WAVE), **parameters)["OUTPUT"]
        return np.isfinite(sample_raster(path, probes)[0]).tolist()

    assert known() == [True, False, True]
    assert known(MAX_DISTANCE=0) == [True, True, True]
    x, y = ORIGIN
    bow_tie = f"Polygon(({x} {y}, {x + 6000} {y + 2000}, {x + 6000} {y}, {x} {y + 2000}, {x} {y}))"
    extent = f"{x},{x + 10_000},{y},{y + 2000} [EPSG:32633]"
    mask = memory_layer("Polygon", [bow_tie])
    assert known(MAX_DISTANCE=0, MASK=mask, EXTENT=extent) == [True, True, False]


@pytest.mark.parametrize(
    "crs", ["EPSG:4326", "EPSG:3857", "+proj=utm +zone=33 +datum=WGS84 +units=ft"]
)
def test_any_crs_gives_the_same_answer(crs):
    layer = points(PLACES, z=WAVE)
    plain = krige(layer, FEATURES="TEMPORARY_OUTPUT")
    moved = read(layer).to_crs(crs).geometry
    other = krige(
        memory_layer("Point", moved, crs if ":" in crs else f"PROJ:{crs}", z=WAVE),
        FEATURES="TEMPORARY_OUTPUT",
    )
    np.testing.assert_allclose(
        read(other["FEATURES"]).pred, read(plain["FEATURES"]).pred, atol=1e-5
    )
    np.testing.assert_allclose(
        read_raster(other["OUTPUT"])[0], read_raster(plain["OUTPUT"])[0], atol=1e-4
    )


def test_numbers_as_text_give_the_same_answer():
    text = [f"{value:.6f}".replace(".", ",") for value in WAVE]
    assert krige(points(PLACES, z=text))["RMSE"] == krige(points(PLACES, z=WAVE.round(6)))["RMSE"]


def test_the_report_opens_by_saying_that_there_is_no_pattern():
    result = krige(points(PLACES, z=np.random.default_rng(2).normal(size=150)), **EVERYTHING)
    assert result["summary"]["finding"][0] == "No spatial pattern was found in z."
    assert result["html"].index("No spatial pattern") < result["html"].index("<h2>")


def test_the_papers_way(town):
    paper = {"VALUE": "ratio", "LOG_COVARIATES": ["aadt"], "SELECTION": 1}
    assert "SAMPLE_SIZE" in refusal("regressionkriging", INPUT=town["counts"], **paper)
    summary = krige(
        town["counts"],
        EQUAL_WEIGHTS=True,
        TREND=1,
        VARIOGRAM_FIT=1,
        SUMMARY="TEMPORARY_OUTPUT",
        **paper,
    )["summary"]
    roads = read(town["counts"]).dropna(subset="ratio")
    reference = stats.linregress(np.log(roads.aadt), roads.ratio)
    slope = summary["coefficients"][1]
    assert (slope["estimate"], slope["p_value"]) == pytest.approx(
        (reference.slope, reference.pvalue)
    )
    assert [c["fitted_by"] for c in summary["candidates"]] == ["least squares"] * 3


def test_users_text_stays_text():
    name = "<script>a</script> $\\frac$ {{ 1/0 }} [% 1 %]"
    kinds = np.where(WAVE > 0, "<img src=x>", "b")
    result = krige(
        points(PLACES, **{name: WAVE}, kind=kinds), VALUE=name, COVARIATES=["kind"], **EVERYTHING
    )
    assert "<script>" not in result["html"] and "<img src=x" not in result["html"]
    assert "&lt;script&gt;a" in result["html"] and result["summary"]["value"] == name


@pytest.mark.parametrize(
    ("columns", "parameters", "message"),
    [
        ({"z": [None] * 150}, {}, "150 with no value for z"),
        ({"z": WAVE, "n": [-1] * 150}, {"SAMPLE_SIZE": "n"}, "cannot be negative"),
        ({"z": WAVE}, {"COVARIATES": ["z"]}, "give z exactly"),
        ({"z": WAVE, "id": [f"r{i}" for i in range(150)]}, {"COVARIATES": ["id"]}, "150 different"),
        ({"z": WAVE}, {"LOG_COVARIATES": ["nope"]}, "no field 'nope'"),
        ({"z": WAVE}, {"EXTENT": "0,100,0,100"}, "No cell of the raster"),
        ({"z": WAVE}, {"RANGE": 0}, "range must be above 0"),
    ],
)
def test_refusals_name_the_cause(columns, parameters, message):
    assert message in refusal(
        "regressionkriging", INPUT=points(PLACES, **columns), VALUE="z", **parameters
    )


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize(
    ("spoil", "parameters", "message"),
    [
        (lambda t: t.iloc[:0], {}, "is empty"),
        (lambda t: t.set_crs(None, allow_override=True), {}, "has no CRS"),
        (lambda t: t.assign(z=4.0), {}, "is constant"),
        (lambda t: t.iloc[:4], {}, "Too few features: 4"),
        (
            lambda t: t.assign(z=t.z.astype(str).mask(t.index == 6, "high")),
            {},
            "'z' of INPUT ('in'): feature 7 has 'high'",
        ),
        (lambda t: t, {"CELL_SIZE": 0.01}, "too large"),
        (lambda t: t, {"SAMPLE_SIZE": "count"}, "no field 'count'"),
    ],
)
def test_bad_input_fails_qgis_process_and_leaves_nothing(tmp_path, spoil, parameters, message):
    spoil(read(points(PLACES, z=WAVE))).to_file(tmp_path / "in.gpkg")
    before = files_in(tmp_path)
    outputs = {"OUTPUT": "map.tif", "FEATURES": "f.gpkg", "REPORT": "r.html", "SUMMARY": "s.json"}
    outputs = {name: tmp_path / file for name, file in outputs.items()}
    done = try_process(
        "regressionkriging", INPUT=tmp_path / "in.gpkg", VALUE="z", **outputs, **parameters
    )
    assert done.returncode != 0 and message in done.stderr and "Traceback" not in done.stderr
    assert files_in(tmp_path).keys() == before.keys()
