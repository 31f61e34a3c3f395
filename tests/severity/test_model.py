import datetime
import json
import threading
from dataclasses import replace
from pathlib import Path
from queue import Queue

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from severity.cases import FACTORS, as_crashes
from severity.simulated import simulate_crashes
from sklearn import metrics

from roadrisk.roadrisk_qgis.models.clock import hours, months
from roadrisk.roadrisk_qgis.models.errors import Cancelled, InputError
from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.progress import SILENT, Progress
from roadrisk.roadrisk_qgis.models.severity import perceptron
from roadrisk.roadrisk_qgis.models.severity.analysis import (
    SeveritySettings,
    analyse,
    analyse_with_model,
)
from roadrisk.roadrisk_qgis.models.severity.classes import Classes
from roadrisk.roadrisk_qgis.models.severity.factors import Coded, Factor, Kind
from roadrisk.roadrisk_qgis.models.severity.forest import Forest
from roadrisk.roadrisk_qgis.models.severity.model import Recipe
from roadrisk.roadrisk_qgis.models.severity.model_file import checksum, model_to_json, read_model
from roadrisk.roadrisk_qgis.models.severity.shap_values import ForestExplainer
from roadrisk.roadrisk_qgis.models.severity.training import TrainingSample, grow, resampled

STORED = Path(__file__).with_name("severity_model_v1.json")
OLD, NEW = simulate_crashes(4000, 1), simulate_crashes(600, 2)


def with_gaps(simulated, **changed):
    columns = {k: simulated.columns[k].astype(object) for k in ("collision", "speed", "hour")}
    for start, values in enumerate(columns.values()):
        values[start::11] = None
    return as_crashes(simulated, **columns | changed)


def reference(member, encoding, values):
    """XGBoost's own TreeSHAP values on the whole trees, summed by factor, and its output."""
    booster = xgboost.Booster(model_file=bytearray(json.dumps(member.booster).encode()))
    table = xgboost.DMatrix(
        encoding.matrix(values),
        base_margin=np.tile(member.offset, (len(values), 1)),
        feature_types=encoding.types,
        enable_categorical=True,
    )
    by_column = booster.predict(table, pred_contribs=True)[:, :, :-1].transpose(0, 2, 1)
    owned = encoding.owners[:, None] == np.arange(len(encoding.factors))
    by_factor = np.einsum("nck,cf->nkf", by_column, owned)
    return by_factor, booster.predict(table, output_margin=True), booster.predict(table)


@pytest.mark.parametrize("recipe", Recipe)
@pytest.mark.parametrize("two_classes", [False, True])
def test_shap_values_equal_xgboosts_and_add_up(recipe, two_classes):
    def crashes(simulated):
        severity = simulated.columns["severity"]
        merged = np.where(severity == "fatal", "serious", severity)
        return with_gaps(simulated, severity=merged if two_classes else severity)

    analysis = analyse(crashes(NEW), FACTORS, crashes(OLD), SeveritySettings(recipe))
    model, ours = analysis.model, analysis.explanation
    values, scores, p = reference(model.members[0], recipe.encoding(model.factors), analysis.values)
    assert np.abs(values).max() > 0.2
    np.testing.assert_allclose(ours.shap, values, atol=1e-5, rtol=0)
    np.testing.assert_allclose(ours.base + ours.shap.sum(axis=2), scores, atol=1e-5, rtol=0)
    np.testing.assert_allclose(ours.probabilities, p, atol=1e-5, rtol=0)


@given(st.integers(0, 999), st.integers(1, 8), st.integers(2, 5), st.floats(0, 0.5))
def test_any_trees_are_explained_exactly(seed, depth, classes, gaps):
    rng, levels = np.random.default_rng(seed), tuple(map(str, range(70)))
    factors = [Factor(f"x{j}", "", Kind.NUMBER) for j in range(5)]
    factors.append(Factor("c", "", Kind.CATEGORY, levels=levels, labels=levels))
    values = np.column_stack([rng.normal(size=(300, 5)), rng.integers(0, 70, 300)]).astype("f4")
    severity = (3 * values[:, 0] * values[:, 1] + values[:, 5]).astype(int) % classes
    values[rng.random(values.shape) < gaps] = np.nan
    settings = {"max_depth": depth, "min_child_weight": 0.1}
    member = grow(
        TrainingSample(factors, values, severity, classes),
        Recipe.CALIBRATED,
        settings,
        0,
        SILENT,
        3,
    )
    encoding = Recipe.CALIBRATED.encoding(factors)
    explainer = ForestExplainer.of(member.forest, SILENT)
    ours, output = explainer.explain(encoding.matrix(values))
    np.testing.assert_allclose(ours, reference(member, encoding, values)[0], atol=1e-5)
    np.testing.assert_allclose(explainer.base + ours.sum(axis=2), output, atol=1e-6)


def test_probabilities_follow_the_true_law_and_measures_match_scikit_learn():
    simulated = simulate_crashes(20_000, planted=0)
    analysis = analyse(as_crashes(simulated), FACTORS, None, SeveritySettings())
    p, quality = analysis.explanation.probabilities, analysis.quality
    assert analysis.model.classes.values == ("slight", "serious", "fatal")
    assert np.abs(p[:, 1:].sum(axis=1) - simulated.p_severe).mean() < 0.025
    pair = analysis.observed, analysis.explanation.predicted
    assert quality.log_loss == pytest.approx(metrics.log_loss(pair[0], p))
    assert (quality.confusion == metrics.confusion_matrix(*pair)).all()
    ours = quality.macro_precision, quality.macro_recall, quality.macro_f1
    assert ours == pytest.approx(
        metrics.precision_recall_fscore_support(*pair, average="macro")[:3]
    )
    effect, bicycle = analysis.severity_effects[:, 0], simulated.columns["bicycle"] == 1
    assert effect[bicycle].mean() - effect[~bicycle].mean() == pytest.approx(0.6, abs=0.12)


def test_a_crashs_own_severity_never_reaches_its_score():
    first = analyse(as_crashes(OLD), FACTORS, None, SeveritySettings())
    crashes = as_crashes(OLD)
    own_fold = first.model.folds_of(crashes.keys(first.values, SILENT)) == 0
    severity = OLD.columns["severity"].copy()
    severity[own_fold] = severity[own_fold][::-1]
    second = analyse(as_crashes(OLD, severity=severity), FACTORS, None, SeveritySettings())
    changed = (first.explanation.scores != second.explanation.scores).any(axis=1)
    assert own_fold.sum() == 800 and not changed[own_fold].any() and changed[~own_fold].all()


def test_resampling_grows_the_rarest_class_tenfold_and_thins_the_rest():
    rng = np.random.default_rng(0)
    severity = np.repeat([0, 1, 2], [3000, 500, 20])
    values = (severity + rng.random(len(severity)))[:, None].astype("f4")
    matrix, classes = resampled(
        TrainingSample([Factor("x", "x", Kind.NUMBER)], values, severity, 3), 0
    )
    assert np.bincount(classes).tolist() == [200, 200, 200]
    assert (matrix[:, 0].astype(int) == classes).all() and len(np.unique(matrix)) > 590


def test_shifting_the_base_corrects_a_resampled_models_level():
    plain = SeveritySettings(Recipe.RESAMPLED)
    raw = analyse(as_crashes(NEW), FACTORS, as_crashes(OLD), plain)
    shifted = analyse_with_model(as_crashes(NEW), raw.model, replace(plain, shift_base=True))
    assert raw.quality.predicted_shares[0] < 0.6
    assert shifted.quality.predicted_shares == pytest.approx(raw.quality.observed_shares, abs=0.05)
    assert (shifted.explanation.predicted == raw.explanation.predicted).all()


@pytest.mark.parametrize(
    ("counts", "order", "severe"),
    [
        ({"1": 5, "2": 50, "3": 300}, ["3", "2", "1"], "class 2 or class 1"),
        ({"1": 300, "2": 200, "3": 5}, ["1", "2", "3"], "class 3"),
        ({"Fatal": 5, "none": 30, "slight": 300}, ["slight", "none", "Fatal"], "Fatal"),
        ({"K": 1, "A": 5, "B": 30, "O": 300}, ["O", "B", "A", "K"], "A or K"),
        ({"Non-fatal": 40, "Fatal": 300}, ["Non-fatal", "Fatal"], "Fatal"),
        ({"x": 300, "X ": 1, "y": 30, "z": 3}, ["x", "y", "z"], "z"),
    ],
)
def test_which_classes_are_severe(counts, order, severe):
    values = [value for value, count in counts.items() for _ in range(count)]
    classes = Classes.learn(Coded(Column("", values)), np.ones(len(values), dtype=bool))
    assert list(classes.values) == order and classes.severe_words == severe


def test_hours_and_months_in_any_spelling():
    times = ["13:30", "1:30 pm", "2019-01-31T13:30:00", datetime.time(13, 30), "13.5", 13.5]
    assert hours(Column("", [*times, "12:00 AM", 24])).tolist() == [13.5] * 6 + [0, 0]
    for spelling in (
        3,
        "03",
        "MARCH",
        "Mar",
        "2019-03-31",
        "31/03/2019",
        datetime.date(2019, 3, 1),
    ):
        np.testing.assert_equal(months(Column("", [None, spelling])), [np.nan, 3])
    with pytest.raises(InputError, match="row 2 has '99', which is not an hour"):
        hours(Column("", [1, 99]))


@given(
    st.lists(st.floats(-(2.0**49), 2.0**49, width=32) | st.just(np.nan), min_size=1, max_size=30)
)
def test_every_known_number_falls_into_a_named_group(numbers):
    coded = Coded(Column("", [*numbers, 1.0]))
    factor = Factor("x", "x", Kind.NUMBER).learn(coded, np.ones(len(numbers) + 1, dtype=bool))
    values = factor.encode(coded.column)
    unknown = factor.groups(values) == len(factor.group_labels) - 1
    assert (unknown == np.isnan(values)).all()


def test_a_stored_model_of_version_1_still_opens_and_knows_its_crashes():
    """The file is never made again: it stands for users' files."""
    model, settings = read_model(STORED), SeveritySettings()
    case = json.loads(STORED.with_name("severity_model_v1_case.json").read_text())
    crashes = as_crashes(replace(NEW, places=np.array(case["places"]), columns=case["columns"]))
    result = analyse_with_model(crashes, model, settings).explanation
    assert result.scored.tolist() == [False, True, True, True]
    np.testing.assert_allclose(result.probabilities[1:], case["probabilities"], atol=1e-6)


def test_a_cross_fitted_model_gives_the_same_result_from_its_file(tmp_path):
    first = analyse(with_gaps(OLD), FACTORS, None, SeveritySettings())
    path = tmp_path / "model.json"
    indented = json.dumps(json.loads(model_to_json(first.model)), indent=1, ensure_ascii=False)
    path.write_text(indented, encoding="utf-8-sig", newline="\r\n")
    model = read_model(path)
    again = analyse_with_model(with_gaps(OLD), model, SeveritySettings())
    assert (again.explanation.shap == first.explanation.shap).all()
    new = analyse_with_model(with_gaps(NEW), model, SeveritySettings())
    encoding = model.recipe.encoding(model.factors)
    mean = np.mean([reference(member, encoding, new.values)[0] for member in model.members], axis=0)
    np.testing.assert_allclose(new.explanation.shap, mean, atol=1e-5)


@given(st.data())
def test_any_change_to_a_model_file_is_refused_or_harmless(tmp_path_factory, data):
    content = json.loads(STORED.read_text())
    del content["sha256"]
    tree = content["members"][0]["xgboost"]["learner"]["gradient_booster"]["model"]["trees"][1]
    holder = data.draw(st.sampled_from([content, tree, tree, content["factors"][1]]))
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], list | dict) and holder[key] and data.draw(st.integers(0, 4)):
        holder = holder[key]
        keys = sorted(holder) if isinstance(holder, dict) else range(len(holder))
        key = data.draw(st.sampled_from(keys))
    holder[key] = data.draw(st.sampled_from([None, -1, 0, 7, 10**6, 10**30, "x", [], {}]))
    path = tmp_path_factory.getbasetemp() / "changed.json"
    path.write_text(json.dumps(content | {"sha256": checksum(content)}))
    try:
        model = read_model(path)
    except InputError as error:
        assert "changed.json" in str(error)
    else:
        result = model.explain(np.ones((3, 6), "f4"), np.full(3, -1), SILENT)
        np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)


def test_folds_are_even_in_each_class_and_take_a_class_of_one():
    severity = np.repeat([0, 1, 2], [90, 30, 1])
    sample = TrainingSample([], np.arange(121, dtype="f4")[:, None], severity, 3)
    folds = sample.folds(3, 0)
    assert [own.counts[1] for _, own in folds] == [10, 10, 10]
    assert sorted(np.vstack([own.values for _, own in folds]).ravel()) == list(range(121))
    with pytest.raises(InputError, match="only 2 crashes to train on"):
        sample.take(np.array([0, 100])).held_back(6, 0)


@pytest.mark.parametrize("recipe", Recipe)
def test_row_order_changes_neither_the_trees_nor_the_network(recipe):
    order = np.random.default_rng(0).permutation(len(OLD.places))
    columns = {name: values[order] for name, values in OLD.columns.items()}
    shuffled = replace(OLD, places=OLD.places[order], columns=columns)
    first, second = (
        analyse(as_crashes(NEW), FACTORS, as_crashes(old), SeveritySettings(recipe, compare=True))
        for old in (OLD, shuffled)
    )
    assert (first.explanation.shap == second.explanation.shap).all()
    assert first.perceptron.log_loss == second.perceptron.log_loss


def test_the_network_stops_by_log_loss_and_a_cancel_ends_its_thread(monkeypatch):
    rng = np.random.default_rng(0)
    inputs, severity = rng.normal(size=(2000, 3)), (rng.random(2000) < 0.1).astype(int)
    network = perceptron._trained(inputs, severity, 0, SILENT)
    assert -0.5 < network.best_validation_score_ < -0.2  # An accuracy would be 0.9.

    threads, fit = Queue(), perceptron._LogLossNetwork.fit

    def endless(network, *data):
        network.set_params(n_iter_no_change=10**6, max_iter=10**6)
        threads.put(threading.current_thread())
        fit(network, *data)

    def cancel(fraction):
        if not threads.empty():
            raise Cancelled

    monkeypatch.setattr(perceptron._LogLossNetwork, "fit", endless)
    with pytest.raises(Cancelled):
        perceptron._trained(inputs, severity, 0, Progress(cancel))
    (thread := threads.get()).join(60)
    assert not thread.is_alive()


def test_a_leaf_that_no_training_crash_reached_is_explained():
    tree = {"left_children": [1, -1, -1], "right_children": [2, -1, -1]}
    tree |= {"split_indices": [0] * 3, "default_left": [0] * 3, "sum_hessian": [5, 5, 0]}
    tree |= {"split_conditions": [0.5, 1, 3]}
    tree |= {f"categories_{part}": [] for part in ("nodes", "segments", "sizes")}
    booster = {"learner": {"gradient_booster": {"model": {"trees": [tree], "tree_info": [0]}}}}
    forest = Forest.of(booster, Recipe.CALIBRATED.encoding([Factor("x", "x", Kind.NUMBER)]), 2)
    values, _ = ForestExplainer.of(forest, SILENT).explain(np.array([[0], [1]], "f4"))
    assert values[:, 0, 0] == pytest.approx([0, 2])
