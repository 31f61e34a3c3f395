"""regressionkriging against gstat, and on real roads through qgis_process."""

import json

import numpy as np
import pandas
import pytest
import shapely

from harness import memory_layer, read, read_raster, run, run_process, sample_raster, write_raster

DUTCH = "EPSG:28992"
GSTAT = {
    "ok": {"NUGGET": 0.05066243, "PARTIAL_SILL": 0.59060780, "RANGE": 897.0209},
    "uk": {"NUGGET": 0.08, "PARTIAL_SILL": 0.15, "RANGE": 870, "COVARIATES": ["root"]},
}
CASES = {
    "berlin": ("roads", 25, "USTRZUSTAND > 0", "dtvw_kfz", "strklasse1", -0.10),
    "montana": (
        "segments",
        50,
        "CRASH_MONTH IN ('NOVEMBER', 'DECEMBER', 'JANUARY', 'FEBRUARY')",
        "TYC_AADT",
        "SYSTEM",
        0.24,
    ),
}


@pytest.fixture
def meuse(data):
    samples = pandas.read_csv(data / "meuse" / "meuse.csv")
    places = shapely.points(samples[["x", "y"]].to_numpy())
    return memory_layer("Point", places, DUTCH, z=np.log(samples.zinc), root=np.sqrt(samples.dist))


@pytest.mark.parametrize("engine", [0, 1])
@pytest.mark.parametrize("case", GSTAT)
def test_equals_gstat_with_the_variogram_fixed(data, meuse, tmp_path, case, engine):
    grid = pandas.read_csv(data / "meuse" / "meuse_grid.csv")
    root = np.full((104, 78), np.nan)
    root[((333760 - grid.y) // 40).astype(int), ((grid.x - 178440) // 40).astype(int)] = (
        grid.dist**0.5
    )
    rasters = [write_raster(tmp_path / "root.tif", root, 178440, 333760, 40, DUTCH)]
    result = run(
        "regressionkriging",
        INPUT=meuse,
        VALUE="z",
        VARIOGRAM=1,
        NEIGHBOURS=0,
        ENGINE=engine,
        MAX_DISTANCE=0,
        CELL_SIZE=40,
        EXTENT="178440,181560,329600,333760",
        COVARIATE_RASTERS=rasters if case == "uk" else [],
        FEATURES="TEMPORARY_OUTPUT",
        **GSTAT[case],
    )
    cells = pandas.read_csv(data / "meuse" / "gstat_grid.csv")
    value, error, _ = sample_raster(result["OUTPUT"], cells[["x", "y"]].to_numpy())
    close = {"rtol": 0, "atol": 1e-6}
    np.testing.assert_allclose(value, cells[f"{case}_pred"], **close)
    np.testing.assert_allclose(error**2 + GSTAT[case]["NUGGET"], cells[f"{case}_var"], **close)
    ours, theirs = read(result["FEATURES"]), pandas.read_csv(data / "meuse" / "gstat_loo.csv")
    np.testing.assert_allclose(ours.loo_pred, theirs[f"{case}_pred"], **close)
    np.testing.assert_allclose(ours.loo_se**2, theirs[f"{case}_var"], **close)

    errors, variances = theirs[f"{case}_pred"] - ours.z, theirs[f"{case}_var"]
    assert result["MSE"] == pytest.approx(np.mean(errors**2))
    assert result["ASE"] == pytest.approx(np.sqrt(variances.mean()))
    assert result["RMSSE"] == pytest.approx(np.sqrt(np.mean(errors**2 / variances)))
    assert result["MEAN_STANDARDISED_ERROR"] == pytest.approx(
        np.mean(errors / variances**0.5), abs=1e-6
    )


def test_fitted_variogram_is_close_to_gstats(meuse, tmp_path):
    run("regressionkriging", INPUT=meuse, VALUE="z", CELL_SIZE=200, SUMMARY=tmp_path / "s.json")
    summary = json.loads((tmp_path / "s.json").read_text())
    assert summary["variogram"]["model"] == "spherical" and summary["spatial_signal"] == "clear"
    for name, value in GSTAT["ok"].items():
        assert summary["variogram"][name.lower()] == pytest.approx(value, rel=0.01)


@pytest.mark.parametrize("segmented", [False, True])
@pytest.mark.parametrize("place", CASES)
def test_real_roads_through_qgis_process(data, tmp_path, place, segmented):
    name, reach, subset, traffic, road_class, log_score = CASES[place]
    source = f"{data / place / place}.gpkg|layername="
    roads = tmp_path / "roads.gpkg"
    if segmented:
        run_process("segmentroads", INPUT=source + name, OUTPUT=roads)
    else:
        whole = read(source + name)[[traffic, road_class, "geometry"]]
        whole.assign(length_m=whole.length).to_file(roads)
    counted = run_process(
        "countcrashes",
        ROADS=roads,
        CRASHES=source + "crashes",
        MAX_DISTANCE=reach,
        SUBSET=subset,
        OUTPUT=tmp_path / "counts.gpkg",
    )
    result = run_process(
        "regressionkriging",
        INPUT=counted["OUTPUT"],
        VALUE="ratio",
        SAMPLE_SIZE="crashes",
        LOG_COVARIATES=[traffic, "length_m"],
        COVARIATES=road_class,
        OUTPUT=tmp_path / "map.tif",
        SUMMARY=tmp_path / "summary.json",
    )
    assert 0.95 < result["RMSSE"] < 1.05
    assert result["RMSE"] < 1.003 * result["TREND_RMSE"]
    assert segmented or result["LOG_SCORE"] >= log_score
    assert json.loads((tmp_path / "summary.json").read_text())["spatial_signal"] != "clear"
    bands, _ = read_raster(result["OUTPUT"])
    assert np.nanmin(bands) >= 0 and np.nanmax(bands) <= 1
