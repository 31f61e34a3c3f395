import json

import numpy as np
import pandas
import pytest
from rates.cases import squares
from shares.cases import BRAZIL_CLASSES

from harness import memory_layer, read, refusal, renderer_of, run, run_process

CLASSES = ["mild", "hurt", "dead"]


def victims(size=30):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(rng.integers(50, 400, size), [0.7, 0.25, 0.05])
    table = pandas.DataFrame(counts, columns=CLASSES)
    return table.assign(x=rng.normal(size=size), kind=np.resize(["a", "a", "<b>"], size))


def saved(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return {"INPUT": folder / "table.csv", "CLASSES": CLASSES}


def test_brazils_state_months_are_joined_to_the_states(data, tmp_path):
    results = run_process(
        "severityshares",
        INPUT=data / "brazil" / "prf_state_month.csv",
        CLASSES=BRAZIL_CLASSES,
        SEVERE_CLASSES=BRAZIL_CLASSES[2:],
        PERIOD="month",
        AREAS=data / "brazil" / "states.gpkg",
        AREA_ID="uf",
        OUTPUT=tmp_path / "out.gpkg",
        SUMMARY=tmp_path / "summary.json",
    )
    out, summary = read(results["OUTPUT"]), json.loads((tmp_path / "summary.json").read_text())
    assert len(out) == 1944 and out.geometry.notna().all() and summary["rows"]["with_a_zero"] > 0
    np.testing.assert_allclose(out[[f"p_{name}" for name in BRAZIL_CLASSES]].sum(axis=1), 1)
    np.testing.assert_allclose(out.sev_share, out.p_feridos_graves + out.p_mortos, atol=1e-6)
    counts = out[BRAZIL_CLASSES].astype(float).groupby(out.uf).sum()
    areas = summary["by_area"]
    observed = (counts.iloc[:, 2:].sum(axis=1) / counts.sum(axis=1))[areas["labels"]]
    np.testing.assert_allclose(areas["observed"][0], observed)
    np.testing.assert_allclose(areas["fitted"]["mean"][0], observed, atol=0.005)
    assert [model["behind"] > 1000 for model in summary["comparison"]] == [False, True, True]


@pytest.mark.parametrize("model", range(3))
def test_the_papers_states_have_more_serious_injuries_in_the_north_east(data, tmp_path, model):
    results = run(
        "severityshares",
        INPUT=data / "paper-tables" / "brazil_states.csv",
        CLASSES=["unharmed", "mild", "severe", "death"],
        COVARIATES=["region"],
        REFERENCE_LEVELS="region = n",
        MODEL=model,
        SUMMARY=tmp_path / "summary.json",
    )
    rows = json.loads((tmp_path / "summary.json").read_text())["coefficients"]
    means = {(row["ratio"], row["term"]): row["mean"] for row in rows}
    assert means["ln(severe / unharmed)", "region = NE (against N)"] > 0.2
    assert read(results["OUTPUT"]).p_severe.between(0.05, 0.25).all()


def test_gaps_are_predicted_where_possible_and_no_difference_is_said(tmp_path):
    table = victims().astype(object)
    table.loc[0, CLASSES], table.loc[1, "dead"], table.loc[2, "x"] = 0, None, None
    parameters = saved(table, tmp_path) | {"REPORT": tmp_path / "report.html"}
    results = run("severityshares", COVARIATES=["x", "kind"], **parameters)
    out = read(results["OUTPUT"])
    assert out.p_dead.isna().tolist() == [False, False, True] + [False] * 27
    assert "No row clearly differs" in results["log"] and "1 with no victims" in results["log"]
    assert "kind = &lt;b&gt;" in parameters["REPORT"].read_text()


def test_log_ratio_models_take_shares_and_state_zeros_and_a_strong_prior(tmp_path):
    table = victims().assign(year=np.arange(30) + 1990)
    shares = table[CLASSES].div(table[CLASSES].sum(axis=1), axis=0)
    both = [run("severityshares", MODEL=1, **saved(one, tmp_path)) for one in (table, shares)]
    assert both[0]["DIC"] == pytest.approx(both[1]["DIC"], abs=0.5)
    table["dead"] = (table.dead * np.exp(0.2 * np.arange(-5, 25))).round().mask(table.index == 3, 0)
    log = run("severityshares", MODEL=2, COVARIATES=["year"], **saved(table, tmp_path))["log"]
    assert "In 1 rows a count of 0" in log and "priors pull" in log


def test_rows_with_the_same_polygon_are_one_area():
    table, place = victims(), np.arange(30) % 5
    table["dead"] += 6 * place
    layer = memory_layer("Polygon", squares(3)[place], **table, place=place, t=np.arange(30) // 5)
    named, drawn = (
        run("severityshares", INPUT=layer, CLASSES=CLASSES, PERIOD="t", AREA_ID=area)
        for area in ("place", None)
    )
    assert "of 5 areas" in drawn["log"] and "set AREA_ID" not in drawn["log"]
    np.testing.assert_allclose(
        read(drawn["OUTPUT"]).p_dead, read(named["OUTPUT"]).p_dead, atol=1e-3
    )
    renderer = renderer_of(drawn["OUTPUT"])
    assert "Hatched" in renderer.legendSymbolItems()[-1].label()


def percentages(table):
    return (100 * table[CLASSES].div(table[CLASSES].sum(axis=1), axis=0)).round()


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        (lambda t: t[:2], {}, "too few rows"),
        (lambda t: t[:4], {"COVARIATES": ["x", "kind"]}, "too few rows"),
        (lambda t: t.assign(dead=0), {}, "dead never occurs"),
        (lambda t: t.assign(dead=-t.dead), {}, "cannot be negative"),
        (lambda t: t[CLASSES] / 1000, {}, "holds shares"),
        (percentages, {}, "shares in percent"),
        (lambda t: t.assign(mild=t.hurt + t.dead), {}, "mild is the total"),
        (lambda t: t, {"CLASSES": ["mild"]}, "needs 2 to"),
        (lambda t: t, {"REFERENCE": "x"}, "not one of CLASSES"),
        (lambda t: t, {"SEVERE_CLASSES": CLASSES}, "always 100%"),
        (lambda t: t, {"COVARIATES": ["dead"]}, "cannot also explain"),
        (lambda t: t, {"COVARIATES": ["kind"], "REFERENCE_LEVELS": "kind=z"}, "no level 'z'"),
        (lambda t: t, {"PERIOD": "kind"}, "not a date"),
    ],
)
def test_bad_tables_are_refused(change, parameters, message, tmp_path):
    assert message in refusal("severityshares", **saved(change(victims()), tmp_path) | parameters)
