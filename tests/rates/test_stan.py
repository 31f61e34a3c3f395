"""The Stan engine, and the built-in engine against it. One file, so that it compiles once."""

import json
import shutil
import subprocess
import sys
import tempfile

import numpy as np
import pandas
import pytest
import shapely
from rates.cases import (
    COUNTY_MODELS,
    WEEKLY_MODELS,
    county_years,
    national_weeks,
    observations,
    smooth_field,
    squares,
)
from scipy import sparse
from scipy.sparse import csgraph

from roadrisk.roadrisk_qgis.models.bayes import stan
from roadrisk.roadrisk_qgis.models.errors import Cancelled
from roadrisk.roadrisk_qgis.models.progress import Progress
from roadrisk.roadrisk_qgis.models.rates.adjacency import touching_pairs
from roadrisk.roadrisk_qgis.models.rates.fitting import RateSettings, fit_rates

from harness import memory_layer, read, refusal, run, run_process

TOOL = "bayesianrates"


def fitted(folder, **parameters):
    results = run(TOOL, SUMMARY=folder / "summary.json", **parameters)
    return read(results["OUTPUT"]), json.loads((folder / "summary.json").read_text())


def both_engines(folder, share=1.0, **parameters):
    """Require that they agree for this share of the rows, and give Stan's summary."""
    (ours, our_summary), (theirs, summary) = (
        fitted(folder, ENGINE=e, **parameters) for e in (0, 1)
    )
    width = theirs.fit_hi - theirs.fit_lo
    varied = width > 0.001 * theirs.fitted  # Not held at the clamp.
    means = (abs(ours.fitted - theirs.fitted) / (width / 3.92))[varied].quantile(share)
    widths = abs((ours.fit_hi - ours.fit_lo) / width - 1)[varied].quantile(share)
    assert means < 0.15 and widths < 0.15
    assert abs(ours.p_exceed - theirs.p_exceed).quantile(share) < 0.06
    for name in ("intercept", "extra_sd", "sigma", "rho", "time_sd", "persistence"):
        if name in summary:
            found, reference = our_summary[name], summary[name]
            assert found["mean"] == pytest.approx(reference["mean"], abs=0.25 * reference["sd"])
            # With five variance parameters the points do not reach the far tails.
            slack = 0.4 if "sigma" in summary and "time_sd" in summary else 0.2
            assert found["sd"] == pytest.approx(reference["sd"], rel=slack)
    # In few areas, leaving one out moves the variances more than reweighting can follow.
    assert our_summary["elpd_loo"] == pytest.approx(summary["elpd_loo"], abs=2.5, rel=0.001)
    # Stan's own WAIC moves by 0.5 from seed to seed.
    assert our_summary["elpd_waic"] == pytest.approx(summary["elpd_waic"], abs=1, rel=0.001)
    assert (summary["engine"], summary["model"]) == ("stan", our_summary["model"])
    return summary


def small_areas(level, **more):
    rng = np.random.default_rng(5)
    counts = rng.poisson(level * np.exp(0.8 * smooth_field(rng, 4))).tolist()
    polygons = [*squares(4), shapely.box(4.9e5, 5.49e6, 4.91e5, 5.491e6), None]
    layer = memory_layer(
        "Polygon", polygons, n=[None, *counts[1:], 2 * level, level // 2], x=rng.normal(size=18)
    )
    return {"INPUT": layer, "COUNT": "n", "COVARIATES": ["x"]} | more


def test_new_york_matches_the_published_fit(data, tmp_path):
    tracts = f"{data}/nyc/nyc.gpkg|layername=tracts_2001"
    model = {"COUNT": "events_2001", "EXPOSURE": "exposure", "SPATIAL": 2, "ENGINE": 1}
    summary = fitted(tmp_path, INPUT=tracts, **model)[1]
    means = [summary[name]["mean"] for name in ("intercept", "sigma", "rho")]
    assert means == pytest.approx([-6.61, 1.18, 0.54], abs=0.015)


def test_engines_agree_with_islands(data, tmp_path):
    tracts = read(f"{data}/nyc/nyc.gpkg|layername=child_pedestrians")
    # Parts of 329, 108, 22 and 2 tracts, and three islands. The one part that is left out would
    # take most of the time, and a large connected map has the test above.
    pairs = touching_pairs(np.array(tracts.geometry))
    links = sparse.coo_matrix((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(tracts),) * 2)
    part = csgraph.connected_components(links, directed=False)[1]
    tracts = tracts[part != np.bincount(part).argmax()]
    layer = memory_layer(
        "MultiPolygon",
        tracts.geometry,
        tracts.crs.to_wkt(),
        n=tracts["count"],
        children=tracts.pop0518,
    )
    both_engines(
        tmp_path,
        0.99,
        INPUT=layer,
        COUNT="n",
        EXPOSURE="children",
        SPATIAL=2,
    )


@pytest.mark.parametrize(
    ("level", "family", "spatial"), [(1, 1, 2), (1, 2, 1), (3, 2, 2), (500, 1, 2)]
)
def test_engines_agree_in_few_areas(level, family, spatial, tmp_path):
    both_engines(tmp_path, **small_areas(level, FAMILY=family, SPATIAL=spatial, SAMPLES=3000))


def test_engines_agree_for_the_negative_binomial(data, tmp_path):
    counties = f"{data}/montana/montana.gpkg|layername=counties"
    model = {"COUNT": "crashes_2019_23", "EXPOSURE": "daily_vmt", "COVARIATES": ["population_2021"]}
    both_engines(tmp_path, INPUT=counties, FAMILY=2, SPATIAL=1, REPORT=tmp_path / "a.html", **model)


@pytest.mark.parametrize("areas", [1, 9])
def test_engines_agree_over_time(areas, tmp_path):
    rng = np.random.default_rng(6)
    area, time = np.divmod(np.arange(areas * 24), 24)
    logs = smooth_field(rng, 3)[area] / 2 + np.sin(time / 3) / 2 + rng.normal(0, 0.2, len(time))
    counts = [
        None if t > 21 else n
        for t, n in zip(time, rng.poisson(15 * np.exp(logs)).tolist(), strict=True)
    ]
    layer = memory_layer("Polygon", squares(3)[area], n=counts, t=time + (time > 10))
    both_engines(tmp_path, 0.99, INPUT=layer, COUNT="n", PERIOD="t", SAMPLES=2000)


@pytest.mark.parametrize(
    ("simulate", "models"), [(county_years, COUNTY_MODELS), (national_weeks, WEEKLY_MODELS)]
)
def test_the_papers_four_models(simulate, models, tmp_path):
    columns = pandas.DataFrame(simulate(np.random.default_rng(7)))
    columns.to_csv(tmp_path / "rows.csv", index=False)
    summary = both_engines(tmp_path, INPUT=tmp_path / "rows.csv", **models)
    assert summary["diagnostics"]["draws"] == 8000
    assert len(summary["extra_comparison"]["loo"]) == len(summary["extra_comparison"]["waic"]) == 2

    # The published log posterior, written plainly, must peak at our estimate.
    fullest = summary["with_and_without_extra"]["With the extra covariates"]
    x = columns[[effect["term"] for effect in fullest["effects"]]].copy()
    for name, values in x.items():
        if name in models["LOG1P_COVARIATES"]:
            x[name] = np.log1p(values)
        elif name in models["ZSCORE_COVARIATES"]:
            x[name] = (values - values.mean()) / values.std(ddof=0)
        else:
            x[name] = (values - values.min()) / np.ptp(values)
    x = np.column_stack([np.ones(len(x)), x])
    estimates = [fullest["intercept"], *(effect["coefficient"] for effect in fullest["effects"])]
    beta, sd = np.array([[one["mean"], one["sd"]] for one in estimates]).T
    precision = np.array([models["INTERCEPT_SD"], *[models["COEFFICIENT_SD"]] * 6]) ** -2
    mean = np.exp(x @ beta) * (x @ beta < models["MAX_LOG_COUNT"])
    slope = x.T @ ((columns.crashes - mean) * (mean > 0))
    slope -= precision * (beta - np.eye(7)[0] * models["INTERCEPT_MEAN"])
    covariance = np.linalg.inv(x.T * mean @ x + np.diag(precision))
    assert (abs(covariance @ slope) < 0.15 * sd).all()
    assert sd == pytest.approx(np.sqrt(covariance.diagonal()), rel=0.1)


def test_paths_with_spaces_no_streams_and_the_same_seed(tmp_path, monkeypatch):
    built, folder = stan.compiled_program("rates"), tmp_path / "a b ż"
    (folder / "stan").mkdir(parents=True)
    shutil.copy(built, folder / "stan")
    monkeypatch.setattr(stan, "cache_folder", lambda: folder)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    one, same, other = (
        read(run(TOOL, **small_areas(20, ENGINE=1, SEED=seed))["OUTPUT"]).fitted.tolist()
        for seed in (1, 1, 2)
    )
    assert one == same != other and len(list((folder / "stan").iterdir())) == 1


def test_json_output_stays_clean(tmp_path):
    (tmp_path / "rows.csv").write_text("n,x\n" + "3,1\n9,2\n4,1\n20,3\n")
    files = {"INPUT": tmp_path / "rows.csv", "OUTPUT": tmp_path / "out.csv"}
    assert run_process(TOOL, COUNT="n", ENGINE=1, **files)["ELPD_LOO"] < 0


def test_too_short_chains_are_an_error():
    assert "did not converge" in refusal(TOOL, **small_areas(5, ENGINE=1, WARMUP=20, SAMPLES=20))


def test_a_cancel_ends_the_chains(monkeypatch):
    stan.compiled_program("rates")
    chains = []

    class Recorded(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if "method=sample" in command:
                chains.append(self)

    def cancel_once_sampling(fraction):
        if chains:
            raise Cancelled

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    data = observations(np.arange(400) % 7, polygons=squares(20))
    settings = RateSettings(sampling=stan.Sampling(warmup=20_000))
    with pytest.raises(Cancelled):
        fit_rates(data, settings, Progress(cancel_once_sampling))
    assert chains and all(chain.returncode for chain in chains)


def test_without_cmdstan_or_cmdstanpy_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    assert "CmdStan is missing" in refusal(TOOL, **small_areas(5, ENGINE=1))
    monkeypatch.setitem(sys.modules, "cmdstanpy", None)
    assert "cmdstanpy is missing" in refusal(TOOL, **small_areas(5, ENGINE=1))
    assert run(TOOL, **small_areas(5))["ELPD_LOO"] < 0
