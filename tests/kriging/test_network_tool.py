"""networkkriging on real QGIS."""

import json

import numpy as np
import pytest
import shapely
from kriging.valleys import draw_along_roads, simulate_valleys

from roadrisk.roadrisk_qgis.models.places import midpoints

from harness import (
    ORIGIN,
    UTM,
    memory_layer,
    points,
    read,
    read_raster,
    refusal,
    renderer_of,
    run,
    run_process,
    sample_raster,
)

FIELDS = ["trend", "pred", "pred_se", "p_exceed", "loo_pred", "loo_se", "component"]
WINTER = "CRASH_MONTH IN ('NOVEMBER', 'DECEMBER', 'JANUARY', 'FEBRUARY')"
REAL = {
    "berlin": ("roads", 25, "USTRZUSTAND > 0", "dtvw_kfz", "strklasse1", -0.09),
    "montana": ("segments", 50, WINTER, "TYC_AADT", "SYSTEM", 0.255),
}
both_methods = pytest.mark.parametrize("method", [0, 1])


def layer_of(streets, kind="LineString", **columns):
    placed = shapely.transform(np.array(streets, dtype=object), lambda xy: xy + ORIGIN)
    columns = {
        k: [None if x != x else x for x in np.asarray(v).tolist()] for k, v in columns.items()
    }
    return memory_layer(kind, placed, **columns)


def krige(layer, folder, **parameters):
    result = run("networkkriging", INPUT=layer, VALUE="v", SUMMARY=folder / "s.json", **parameters)
    return result, read(result["OUTPUT"]), json.loads((folder / "s.json").read_text())


@pytest.fixture(scope="module")
def valleys():
    rng = np.random.default_rng(1)
    streets = simulate_valleys(rng, 1200, bridge_blocks=12).geometries
    values = rng.normal(10 + draw_along_roads(rng, streets, 5000), 0.2)
    values[::5] = np.nan
    return streets, values


@both_methods
def test_every_road_is_predicted_and_the_models_are_compared(valleys, tmp_path, method):
    streets, values = valleys
    outputs = {"RASTER": tmp_path / "map.tif", "REPORT": tmp_path / "report.html"}
    layer = layer_of(streets, v=values)
    result, table, summary = krige(
        layer, tmp_path, METHOD=method, CELL_SIZE=20, OUTPUT=tmp_path / "out.gpkg", **outputs
    )
    assert list(table.columns) == ["fid", "v", *FIELDS, "geometry"]
    assert table.pred.notna().all() and (table.pred_se > 0).all()
    assert (table.loo_pred.isna() == np.isnan(values)).all()
    assert table.pred_se[::5].mean() > table.pred_se[1::5].mean()
    assert renderer_of(result["OUTPUT"]).classAttribute() == "p_exceed"
    assert result["RMSE"] == pytest.approx(np.sqrt(np.mean((table.loo_pred - table.v) ** 2)))
    assert result["RMSE"] < result["STRAIGHT_RMSE"] < result["TREND_RMSE"]
    report = outputs["REPORT"].read_text()
    if method:
        assert len(summary["candidates"]) == 3 and "too sure of itself" in report
    else:
        assert summary["winner"] == "Network kriging" and summary["winner_is_clear"]
        assert "Network kriging scores best, and its lead is more than noise" in report

    on_roads = sample_raster(result["RASTER"], midpoints(streets) + ORIGIN)
    np.testing.assert_allclose(on_roads.T, table[FIELDS[1:4]], rtol=1e-5, atol=1e-6)
    assert np.isnan(read_raster(result["RASTER"])[0][0]).mean() > 0.6


@both_methods
def test_nothing_is_carried_across_a_gap(valleys, tmp_path, method):
    streets, values = valleys
    hottest = streets[np.nanargmax(values)]
    beside = shapely.offset_curve(shapely.buffer(hottest.centroid, 30).intersection(hottest), 5)
    layer = layer_of([*streets, beside], v=[*values, np.nan])
    result, table, summary = krige(layer, tmp_path, METHOD=method)
    island = table.iloc[-1]
    assert island.component == 2 and island.pred == pytest.approx(island.trend, abs=1e-9)
    assert island.pred_se > table.pred_se[:-1].max()
    assert summary["network"]["features_cut_off_from_data"] == 1
    assert "no road to any value: 1" in result["log"]
    joined = krige(layer, tmp_path, METHOD=method, TOLERANCE=6)[1].iloc[-1]
    assert joined.component == 1 and joined.p_exceed > 0.99


@both_methods
def test_odd_lines(valleys, tmp_path, method):
    streets, values = valleys
    a, b = shapely.get_coordinates(streets[1])
    up, left = np.array([0, 60]), np.array([-40, 0])
    crossed, met = (shapely.get_coordinates(streets[row].centroid)[0] for row in (3, 6))
    odd = {
        "loop": shapely.LineString([a, a - up, a - up + left, a]),
        "parallel": shapely.LineString([a, (a + b) / 2 - up, b]),
        "drawn twice": streets[1],
        "multipart": shapely.MultiLineString([[b - 9 * up, b - 10 * up], [b, b - 2 * up]]),
        "T junction": shapely.LineString([met - [0, 0.5], met - up]),
        "bridge": shapely.LineString([crossed - up, crossed + up]),
        "no length": shapely.LineString([a, a]),
        "no geometry": None,
    }
    values = [*values, values[1], values[1], values[1], np.nan, np.nan, np.nan, 10.0, 10.0]
    layer = layer_of([*streets, *odd.values()], "MultiLineString", v=values)
    _, table, summary = krige(layer, tmp_path, METHOD=method)
    found = table.iloc[len(streets) :].set_axis(list(odd))
    assert (found.component[:5] == 1).all() and found.component["bridge"] > 1
    assert found.component[-2:].isna().all() and summary["network"]["features_without_length"] == 2
    assert (found.loo_se[:3] > 0).all() and (found.pred_se[:3] < found.pred_se["bridge"]).all()
    assert found.pred["T junction"] == pytest.approx(table.pred[6], abs=0.1)
    assert found.pred["bridge"] == pytest.approx(found.trend["bridge"])
    assert (found.pred_se[:6] > 0).all() and found.loc["no geometry", FIELDS].isna().all()


def test_a_level_keeps_a_bridge_with_a_shared_vertex_apart(valleys, tmp_path):
    streets, values = valleys
    a, b = shapely.get_coordinates(streets[3])
    middle = (a + b) / 2
    streets = np.append(streets, shapely.LineString(middle + np.array([[0, -50], [0, 0], [0, 50]])))
    streets[3] = shapely.LineString([a, middle, b])
    layer = layer_of(streets, v=[*values, np.nan], level=[0] * len(values) + [1])
    assert krige(layer, tmp_path)[1].component.iloc[-1] == 1
    assert krige(layer, tmp_path, LEVEL="level")[1].component.iloc[-1] == 2


def test_it_says_when_straight_lines_are_better_and_when_the_roads_are_in_pieces(valleys, tmp_path):
    pieces = np.array([shapely.buffer(s.centroid, 40).intersection(s) for s in valleys[0]])
    x, y = midpoints(pieces).T
    values = np.random.default_rng(2).normal(np.sin(x / 700) + np.cos(y / 900), 0.2)
    result, _, summary = krige(layer_of(pieces, v=values), tmp_path)
    assert summary["winner"] == "Straight-line kriging" and summary["winner_is_clear"]
    assert "mapped better by straight lines" in result["log"] and "TOLERANCE" in result["log"]
    message = refusal("networkkriging", INPUT=layer_of(pieces, v=values), VALUE="v", METHOD=1)
    assert "joined by roads" in message


@both_methods
def test_a_road_without_its_covariate_is_kept_and_not_predicted(valleys, tmp_path, method):
    streets, values = valleys
    slope = np.random.default_rng(3).normal(size=len(values))
    layer = layer_of(streets, v=values + 2 * slope, slope=[np.nan, *slope[1:]])
    result, table, summary = krige(
        layer, tmp_path, METHOD=method, COVARIATES=["slope"], TREND=method
    )
    assert "Not predicted: 1 with" in result["log"]
    assert table.loc[0, FIELDS[:4]].isna().all() and table.pred[1:].notna().all()
    assert summary["coefficients"][1]["estimate"] == pytest.approx(2, abs=0.06)


def test_degrees_give_the_same_answer(valleys, tmp_path):
    layer = layer_of(valleys[0], v=valleys[1])
    read(layer).set_crs(UTM, allow_override=True).to_crs(4326).to_file(tmp_path / "degrees.gpkg")
    metres, degrees = (krige(source, tmp_path)[1] for source in (layer, tmp_path / "degrees.gpkg"))
    np.testing.assert_allclose(degrees[FIELDS[:4]], metres[FIELDS[:4]], atol=1e-4)


def test_what_cannot_be_kriged_is_refused_with_its_cause(valleys):
    streets, values = valleys
    layer = layer_of(streets, v=values, same=np.ones(len(values)), share=np.arange(len(values)) % 2)

    def message(**parameters):
        return refusal("networkkriging", **{"INPUT": layer, "VALUE": "v"} | parameters)

    assert "constant" in message(VALUE="same")
    assert "SAMPLE_SIZE" in message(VALUE="share")
    assert "shortest path" in message(TREND=1)
    assert "too large" in message(RASTER="TEMPORARY_OUTPUT", CELL_SIZE=0.1)
    assert "Too few" in message(INPUT=layer_of(streets[:8], v=values[:8]))
    assert "needs lines" in message(INPUT=points(midpoints(streets[:50]), v=np.arange(50.0)))


@pytest.mark.parametrize("place", REAL)
def test_real_roads_through_qgis_process(data, tmp_path, place):
    name, reach, subset, traffic, road_class, log_score = REAL[place]
    source = f"{data / place / place}.gpkg|layername="
    roads = read(source + name)[[traffic, road_class, "geometry"]]
    roads.assign(length_m=roads.length).to_file(tmp_path / "roads.gpkg")
    counted = run(
        "countcrashes",
        ROADS=tmp_path / "roads.gpkg",
        CRASHES=source + "crashes",
        MAX_DISTANCE=reach,
        SUBSET=subset,
        OUTPUT=tmp_path / "counts.gpkg",
    )
    for method in (0, 1):
        result = run_process(
            "networkkriging",
            INPUT=counted["OUTPUT"],
            VALUE="ratio",
            SAMPLE_SIZE="crashes",
            LOG_COVARIATES=[traffic, "length_m"],
            COVARIATES=road_class,
            METHOD=method,
            OUTPUT=tmp_path / f"{method}.gpkg",
            SUMMARY=tmp_path / "summary.json",
        )
        table = read(result["OUTPUT"])
        assert table.pred.between(0, 1).all() and (table.pred_se > 0).all()
        assert (table.loo_se[table.crashes > 0] > 0).all()
        assert 0.95 < result["RMSSE"] < 1.05
        assert method or result["LOG_SCORE"] >= log_score
        assert json.loads((tmp_path / "summary.json").read_text())["spatial_signal"] != "clear"
