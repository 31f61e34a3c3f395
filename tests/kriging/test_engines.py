"""PyKrige as the second engine. test_references.py holds both engines to gstat."""

import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from pykrige import UniversalKriging
from qgis.core import QgsProcessingFeedback

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.kriging import pykrige_engine, regression_kriging
from roadrisk.roadrisk_qgis.models.kriging.engines import MAX_PYKRIGE_FEATURES, KrigingEngine
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations
from roadrisk.roadrisk_qgis.models.kriging.regression_kriging import (
    KrigingSettings,
    fit_regression_kriging,
)
from roadrisk.roadrisk_qgis.models.kriging.variogram import FixedParameters, VariogramModel

from harness import files_in, points, read, read_raster, refusal, run, run_process

PYKRIGE = KrigingSettings(select=False, neighbours=0, engine=KrigingEngine.PYKRIGE)


def observed(count=120, unit=1.0):
    """With sample sizes, a number and classes as covariates, and two features at one place."""
    random = np.random.default_rng(0)
    places, slope = random.uniform(0, 2000, (count, 2)), random.normal(size=count)
    places[1] = places[0]
    sizes, kinds = random.integers(1, 40, count) * 1.0, random.choice(["a", "b", "c"], count)
    values = np.sin(places[:, 0] / 300) + slope + random.normal(size=count) / sizes**0.5
    covariates = Covariate("slope", slope), Covariate("kind", kinds.astype(object))
    return Observations("z", places + 5e6, unit * values, sizes, covariates)


def assert_engines_agree(observations, settings):
    theirs = fit_regression_kriging(observations, settings)
    ours = fit_regression_kriging(observations, replace(settings, engine=KrigingEngine.BUILT_IN))
    matrix = ours.sample.design.matrix()
    for targets in observations.points, observations.points + 41, observations.points[:1]:
        one, other = (fit.predict(targets, matrix[: len(targets)]) for fit in (ours, theirs))
        for name, column in vars(one).items():
            close = 1e-7 * (1 if name == "p_exceed" else observations.values.std())
            np.testing.assert_allclose(getattr(other, name), column, rtol=0, atol=close)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", VariogramModel)
@pytest.mark.parametrize("ordinary", [False, True])
def test_engines_agree_with_sample_sizes_and_covariates(model, ordinary, monkeypatch):
    monkeypatch.setattr(pykrige_engine, "_PAIRS_AT_A_TIME", 120 * 50)
    assert_engines_agree(observed(), replace(PYKRIGE, model=model, ordinary_trend=ordinary))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-7, 1e8])
def test_engines_agree_in_any_unit(unit):
    assert_engines_agree(observed(unit=unit), PYKRIGE)


def test_engines_agree_without_a_field():
    assert_engines_agree(observed(), replace(PYKRIGE, fixed=FixedParameters(partial_sill=0.0)))


def test_a_system_that_pykrige_gets_wrong_is_refused():
    smooth = replace(PYKRIGE, model=VariogramModel.GAUSSIAN, fixed=FixedParameters(0, 1, 3000))
    with pytest.raises(InputError, match="Set a larger nugget"):
        fit_regression_kriging(replace(observed(400), sample_sizes=None), smooth)


def test_sample_sizes_are_never_dropped_in_silence(monkeypatch):
    monkeypatch.delattr(pykrige_engine._NoisyKriging, "_get_kriging_matrix")
    with pytest.raises(InputError, match="cannot solve"):
        fit_regression_kriging(replace(observed(), points=observed(121).points[1:]), PYKRIGE)


def usual_job(town, folder):
    folder.mkdir(exist_ok=True)
    files = {"OUTPUT": "map.tif", "FEATURES": "f.gpkg", "REPORT": "r.html", "SUMMARY": "s.json"}
    return {name: folder / file for name, file in files.items()} | {
        "INPUT": town["counts"],
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "LOG_COVARIATES": ["aadt"],
        "CATEGORICAL": ["road_class"],
        "SELECTION": 1,
        "CELL_SIZE": 500,
    }


def test_the_usual_job_gives_one_map_and_the_report_names_the_engine(town, tmp_path):
    ours = run("regressionkriging", NEIGHBOURS=0, **usual_job(town, tmp_path / "ours"))
    theirs = run_process("regressionkriging", ENGINE=1, **usual_job(town, tmp_path / "theirs"))
    maps = [read_raster(result["OUTPUT"])[0] for result in (ours, theirs)]
    np.testing.assert_allclose(*maps, atol=1e-6)
    for name in "trend", "pred", "pred_se", "p_exceed", "loo_pred":
        np.testing.assert_allclose(*(read(r["FEATURES"])[name] for r in (ours, theirs)), atol=1e-8)
    assert "The built-in engine kriged" in (tmp_path / "ours/r.html").read_text("utf-8")
    assert "The PyKrige engine kriged" in (tmp_path / "theirs/r.html").read_text("utf-8")
    summary = json.loads((tmp_path / "theirs/s.json").read_text("utf-8"))
    assert summary["engine"] == "pykrige" and "pykrige" in summary["versions"]


def test_pykrige_itself_kriges_every_cell_and_feature(town, tmp_path, monkeypatch):
    kriged, execute = [], UniversalKriging.execute

    def counting(self, style, x, y, **more):
        kriged.append(len(x))
        return execute(self, style, x, y, **more)

    monkeypatch.setattr(UniversalKriging, "execute", counting)
    result = run("regressionkriging", ENGINE=1, **usual_job(town, tmp_path))
    cells = np.isfinite(read_raster(result["OUTPUT"])[0][0]).sum()
    assert kriged[1:] == [cells, len(read(result["FEATURES"]))]
    assert "from all features" in result["log"]


def test_a_cancel_does_not_wait_for_pykrige(town, tmp_path, monkeypatch):
    feedback, refused, finished = QgsProcessingFeedback(), threading.Event(), threading.Event()
    execute = UniversalKriging.execute

    def slow(self, style, x, y, **more):
        if len(x) > 100:
            feedback.cancel()
            refused.wait(60)
            finished.set()
        return execute(self, style, x, y, **more)

    monkeypatch.setattr(UniversalKriging, "execute", slow)
    job = usual_job(town, tmp_path)
    assert "Cancelled" in refusal("regressionkriging", feedback=feedback, ENGINE=1, **job)
    assert not finished.is_set() and not files_in(tmp_path)
    refused.set()


@pytest.mark.parametrize(
    ("count", "parameters", "message"),
    [
        (MAX_PYKRIGE_FEATURES + 1, {}, "limit of the PyKrige engine is 2,000"),
        (1000, {"CELL_SIZE": 1}, "limit of the PyKrige engine is 2,000,000 cells"),
        (100, {"NEIGHBOURS": 16}, "Set the neighbours to 0"),
    ],
)
def test_what_pykrige_cannot_do_is_refused_before_the_fit(count, parameters, message, monkeypatch):
    monkeypatch.delattr(regression_kriging, "_choose_trend")
    data = observed(count)
    layer = points(data.points - 5e6, z=data.values)
    assert message in refusal("regressionkriging", INPUT=layer, VALUE="z", ENGINE=1, **parameters)
