import gc
import json
import zipfile
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from qgis.core import QgsEditorWidgetSetup
from severity.cases import FIELDS, districts, frame, saved

from roadrisk.processing_algorithms.severity.saved import crash_reader
from roadrisk.roadrisk_qgis.models.progress import SILENT

from harness import ORIGIN, UTM, open_layer, read, refusal, renderer_of, run

CLASSES = ["slight", "serious", "fatal"]
NAMES = ["bicycle", "collision", "surface", "speed", "hour", "month"]
BERLIN = {
    "SEVERITY": "UKATEGORIE",
    "CATEGORICAL": [
        *("UART", "UTYP1", "ULICHTVERH", "USTRZUSTAND", "UWOCHENTAG", "IstRad", "IstPKW"),
        *("IstFuss", "IstKrad", "IstGkfz", "IstSonstige"),
    ],
    "HOUR": "USTUNDE",
    "MONTH": "UMONAT",
}
TEMPORARY = "TEMPORARY_OUTPUT"


@pytest.fixture(scope="module", autouse=True)
def close_layers_before_qgis_exits():
    """A source that is collected after GDAL has shut down crashes the process."""
    yield
    gc.collect()


@pytest.fixture
def save(tmp_path):
    return lambda table: saved(table, tmp_path / f"in{len(list(tmp_path.iterdir()))}.gpkg")


def explain(crashes, **more):
    return run("severityshap", INPUT=crashes, **FIELDS | more)


def refused(crashes, **more):
    return refusal("severityshap", INPUT=crashes, **FIELDS | more)


def summary(results):
    return json.loads(Path(results["SUMMARY"]).read_text())


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """The nine districts, one that holds a few crashes, and one that holds none."""
    folder, areas = tmp_path_factory.mktemp("city"), districts()
    more = shapely.box(
        ORIGIN[0] + [8700, 9500], ORIGIN[1], ORIGIN[0] + [9000, 9900], ORIGIN[1] + 200
    )
    areas = pandas.concat(
        [areas, geopandas.GeoDataFrame({"name": ["A", "B"]}, geometry=more, crs=UTM)]
    )
    outputs = ["OUTPUT", "DISTRICT_OUTPUT", "CELL_OUTPUT", "EFFECT_OUTPUT"]
    return explain(
        saved(frame(15_000), folder / "crashes.gpkg"),
        DISTRICTS=saved(areas, folder / "areas.gpkg"),
        DISTRICT_ID="name",
        REPORT=folder / "report.html",
        **{name: folder / f"{name}.gpkg" for name in outputs},
    )


def test_the_crash_layer_adds_up(city):
    points = read(city["OUTPUT"])
    shap = np.stack([points[[f"shap_{f}_{c}" for f in NAMES]] for c in CLASSES], axis=1)
    raised = np.exp(points[[f"base_{c}" for c in CLASSES]].to_numpy() + shap.sum(axis=2))
    p = points[[f"p_{c}" for c in CLASSES]].to_numpy()
    np.testing.assert_allclose(raised / raised.sum(axis=1, keepdims=True), p, atol=1e-6)
    predicted, rows = points.predicted.map(CLASSES.index), np.arange(len(p))
    shares = points.severity.value_counts(normalize=True)[CLASSES].to_numpy()
    assert ((p / shares).argmax(axis=1) == predicted).mean() > 0.95
    np.testing.assert_allclose(points.lift, (p / shares)[rows, predicted], rtol=0.15)
    assert (points.top_factor == np.take(NAMES, abs(shap[rows, predicted]).argmax(axis=1))).all()
    assert (points.correct == (points.predicted == points.severity)).all()
    np.testing.assert_allclose(points.uncertainty, -(p * np.log(p)).sum(axis=1) / np.log(3))
    observed = points.severity.map(CLASSES.index)
    assert city["LOG_LOSS"] == pytest.approx(-np.log(p[rows, observed]).mean())
    legend = [category.label() for category in renderer_of(city["OUTPUT"]).categories()]
    assert legend[0].startswith("Raised for fatal") and set(legend) == set(points.raised_for)


def test_a_planted_effect_shows_and_a_mere_crowd_of_bicycles_does_not(city):
    areas = read(city["DISTRICT_OUTPUT"]).set_index("district")
    assert areas.stands_out.dropna().to_dict() == {"D5": "bicycle = 1 (more severe)"}
    assert (areas.verdict["D5"], areas.vs_bicycle_1["D5"]) == ("more severe", "more severe")
    assert (areas.verdict["D1"], areas.vs_bicycle_1["D1"]) == ("as expected", "as expected")
    assert areas.fx_bicycle_1["D1"] == pytest.approx(areas.fx_bicycle_1.median(), abs=0.05)
    row = (
        read(city["EFFECT_OUTPUT"])
        .set_index(["district", "factor", "value"])
        .loc["D5", "bicycle", "1"]
    )
    assert 1 < row.or_lo < np.exp(1.2) < row.or_hi
    assert (
        "local effect is in D5, where crashes with bicycle = 1" in Path(city["REPORT"]).read_text()
    )


def test_small_districts_say_so(city):
    areas = read(city["DISTRICT_OUTPUT"]).set_index("district")
    small = areas.loc[["A", "B"]]
    assert 0 < small.crashes["A"] < 20 and small.crashes["B"] == 0 and areas.crashes.sum() == 15_000
    assert set(small.verdict) == set(small.vs_bicycle_1) == {"too few crashes"}
    assert small[["recall", "log_loss", "odds_ratio", "fx_bicycle_1"]].isna().all(axis=None)


def test_the_cell_table_sums_up_the_crashes(city):
    points = read(city["OUTPUT"])
    cells = read(city["CELL_OUTPUT"]).set_index(["district", "observed", "predicted"])
    assert len(cells) == 11 * 9 and cells.crashes.sum() == len(points)
    for key, rows in points.groupby(["district", "severity", "predicted"]):
        shap = rows[f"shap_speed_{key[2]}"]
        found = cells.loc[key, ["crashes", "abs_speed", "mean_speed"]].tolist()
        assert found == pytest.approx([len(rows), shap.abs().mean(), shap.mean()])


def test_row_order_crs_and_spelling_do_not_matter(save):
    plain = frame(2000)
    messy = plain.sample(frac=1, random_state=0).to_crs(4326)
    messy["speed"], messy["bicycle"] = (
        messy.speed.astype(str) + ",0",
        "0" + messy.bicycle.astype(str),
    )
    messy.loc[::9, "collision"] = messy.collision[::9].str.upper()
    messy["hour"] = messy.hour.astype(str) + ":00"
    first, second = (read(explain(save(table))["OUTPUT"]) for table in (plain, messy))
    np.testing.assert_allclose(first.p_fatal[messy.index], second.p_fatal, atol=1e-9)
    assert not np.allclose(first.p_fatal, read(explain(save(plain), SEED=1)["OUTPUT"]).p_fatal)


def test_gaps_and_a_few_new_values_are_scored_and_counted(save):
    new = frame(500, 2)
    new.loc[:9, "collision"], new.loc[10:14, "speed"] = "rollover", None
    new.loc[20:22, "severity"], new.loc[30, "geometry"] = None, None
    results = explain(save(new), TRAINING=save(frame(3000)))
    points = read(results["OUTPUT"])
    assert points.p_fatal.notna().all() and points.correct.isna().sum() == 3
    for line in ("collision unseen in training: 10", "for speed: 5", "no severity: 3"):
        assert line in results["log"]
    new.loc[:199, "collision"] = "rollover"
    assert "'collision'" in (message := refused(save(new), TRAINING=save(frame(3000))))
    assert "40% of its values were never seen" in message and "rollover" in message


def test_crashes_of_unknown_severity_are_scored_without_measures(save):
    new = frame(300, 2).assign(severity=None)
    more = {"DISTRICTS": save(districts()), "DISTRICT_OUTPUT": TEMPORARY, "CELL_OUTPUT": TEMPORARY}
    results = explain(save(new), TRAINING=save(frame(2000)), SUMMARY=TEMPORARY, **more)
    assert results["LOG_LOSS"] is None and read(results["OUTPUT"]).p_fatal.notna().all()
    assert read(results["DISTRICT_OUTPUT"]).severe.isna().all()
    assert "could not be checked" in results["log"]


def test_crashes_in_both_layers_are_not_trained_on(save):
    everything = frame(3000)
    recent = save(everything[2000:])
    overlapping = explain(recent, TRAINING=save(everything.to_crs(4326)))
    assert overlapping["LOG_LOSS"] == explain(recent, TRAINING=save(everything[:2000]))["LOG_LOSS"]
    assert "INPUT has them too: 1,000" in overlapping["log"]
    assert "Leave TRAINING empty" in refused(recent, TRAINING=recent)


def test_a_saved_model_scores_alike_and_never_its_own_crashes(save, tmp_path):
    everything, path = frame(3000), tmp_path / "model.json"
    old, new = save(everything[:2000]), save(everything[2000:])
    trained = explain(new, TRAINING=old, MODEL_OUTPUT=path)
    loaded = run("severityshap", INPUT=save(everything), SEVERITY="severity", MODEL=path)
    p = read(loaded["OUTPUT"]).p_fatal
    assert p[:2000].isna().all() and p[2000:].tolist() == read(trained["OUTPUT"]).p_fatal.tolist()
    assert loaded["LOG_LOSS"] == trained["LOG_LOSS"] and "trained on them: 2,000" in loaded["log"]
    assert (crash_reader(loaded["OUTPUT"])(SILENT).predicted < 0).sum() == 2000
    assert "trained on every crash" in refused(old, MODEL=path)
    assert "has no factor surface (number)" in refused(
        new, MODEL=path, CATEGORICAL=[], NUMERIC=["surface"]
    )
    assert "MODEL needs the fields" in refused(save(everything.drop(columns="hour")), MODEL=path)
    recoded = everything.assign(severity=everything.severity.map(CLASSES.index))
    assert "never seen in training" in refused(save(recoded), MODEL=path)

    text = path.read_text()
    for damaged, message in [
        (text[:5000], "not valid JSON"),
        ("[]", "not a severity model"),
        (text.replace('"version":1,', '"version":2,'), "Update the plugin"),
        (text.replace('"offset":[-0', '"offset":[-1'), "changed after it was saved"),
    ]:
        path.write_text(damaged)
        assert message in refused(new, MODEL=path)


@pytest.mark.parametrize(
    ("leak", "named"),
    [
        ({"NUMERIC": ["speed", "deaths"]}, ["deaths"]),
        ({"CATEGORICAL": ["bicycle", "story"]}, ["story"]),
        ({"CATEGORICAL": ["bicycle", "autopsy"]}, ["autopsy"]),
        ({"NUMERIC": ["speed", "people", "walked_away"]}, ["people", "walked_away"]),
        ({"CATEGORICAL": ["severity"]}, ["severity"]),
    ],
)
def test_fields_that_leak_the_outcome_are_refused(save, leak, named):
    table, rng = frame(5000), np.random.default_rng(0)
    table["deaths"] = (table.severity == "fatal") * rng.integers(1, 4, 5000)
    table["story"] = table.severity + " on day " + table.month.astype(str)
    table["autopsy"] = np.where((table.deaths > 0) & (rng.random(5000) < 0.5), "done", None)
    table["walked_away"] = rng.integers(1, 8, 5000)
    table["people"] = table.walked_away + (table.severity != "slight")
    message = refused(save(table), **leak)
    assert all(f"'{name}'" in message for name in named), message
    assert "'speed'" not in message and "'bicycle'" not in message


def test_bad_choices_are_named(save):
    table = frame(400).assign(name=[f"n{i}" for i in range(400)], same="a", empty=None)
    path = save(table)
    assert "Choose the factors" in refusal("severityshap", INPUT=path, SEVERITY="severity")
    for parameters, message in [
        ({"CATEGORICAL": ["name"]}, "400 different values"),
        ({"CATEGORICAL": ["empty"]}, "is empty"),
        ({"CATEGORICAL": ["speed"]}, "twice"),
        ({"NUMERIC": ["name"]}, "not a number"),
        ({"SEVERITY": "same"}, "2 to 10 classes"),
        ({"SEVERE_CLASSES": "grave"}, "slight, serious, fatal"),
        ({"ROAD_NUMERIC": ["lanes"]}, "need the layer ROADS"),
    ]:
        assert message in refused(path, **parameters)
    assert "at least 100" in refused(save(table[:60]))


def test_value_maps_give_the_words_and_odd_names_stay_text(save, tmp_path):
    table = frame(2000).rename(columns={"surface": "predicted", "collision": 'a <b>"[%1%]'})
    table["severity"] = table.severity.map({"fatal": 1, "serious": 2, "slight": 3})
    layer = open_layer(save(table))
    words = {"severity": {"<i>Dead": 1, "Serious": 2, "Light": 3}, "bicycle": {"Cyclist": "1"}}
    for name, codes in words.items():
        setup = QgsEditorWidgetSetup("ValueMap", {"map": [{k: v} for k, v in codes.items()]})
        layer.setEditorWidgetSetup(layer.fields().lookupField(name), setup)
    factors = ["bicycle", "predicted", 'a <b>"[%1%]']
    for output in ("out.gpkg", "out.shp"):
        more = {"REPORT": tmp_path / "r.html"} if output == "out.gpkg" else {}
        results = explain(layer, CATEGORICAL=factors, OUTPUT=tmp_path / output, **more)
        back = crash_reader(written := open_layer(results["OUTPUT"]))(SILENT)
        assert back.classes.labels == ("Light", "Serious", "<i>Dead") and written.isValid()
        assert back.factors[0].labels == ("0", "Cyclist")
        assert [back.factors[1].in_words(v) for v in back.values[:, 1]] == table.predicted.tolist()
    report = (tmp_path / "r.html").read_text()
    assert "&lt;i&gt;Dead" in report and "<i>" not in report and "a <b>" not in report


def test_the_nearest_roads_fields_become_factors(town, save):
    roads = read(town["roads"]).drop(columns="fid")
    roads["crashes"], roads["zone"] = (
        np.arange(len(roads)) % 7,
        roads.centroid.x.round(-3).rank(method="dense") // 4,
    )
    roads["length_m"] = roads.length
    results = run(
        "severityshap",
        INPUT=town["crashes"],
        SEVERITY="severity",
        CATEGORICAL=["light"],
        ROADS=save(roads),
        ROAD_OUTPUT=TEMPORARY,
    )
    points, along = read(results["OUTPUT"]), read(results["ROAD_OUTPUT"])
    own_speed = roads.set_index("road_id").speed_kmh[points.road_id].to_numpy()
    assert (points.road_speed_kmh == own_speed).mean() > 0.85
    assert "shap_road_class_fatal" in points and not {"road_crashes", "road_zone"} & set(points)
    assert "length_m (tells only how the road was cut)" in results["log"]
    assert "zone (mostly tells the part of the map)" in results["log"]
    assert along.crashes.sum() == points.road_class.notna().sum()
    assert (along.top_factor.isna() == (along.crashes == 0)).all()
    used = along[along.crashes > 0]
    assert (used.leading.str.contains(" raises ") == (used.top_effect > 0)).all()
    assert (
        "fx_" + used.top_factor == used.filter(like="fx_").astype(float).abs().idxmax(axis=1)
    ).all()


def test_tuning_and_the_neural_network(save):
    more = {"TUNE": True, "COMPARE_MLP": True, "SUMMARY": TEMPORARY}
    found = summary(explain(save(frame(3000, 2)), TRAINING=save(frame(6000)), **more))
    # The true law has no interactions, so the shallowest trees should win.
    assert found["settings"][0]["max_depth"] == 2
    assert found["perceptron"]["log_loss"] < found["quality"]["base_log_loss"] - 0.01


def test_berlin(data, save):
    crashes = geopandas.read_file(data / "berlin" / "berlin.gpkg", layer="crashes")
    for shuffled in (False, True):
        if shuffled:
            crashes["UKATEGORIE"] = np.random.default_rng(0).permutation(crashes.UKATEGORIE)
        layers = {
            "INPUT": save(crashes.query("UJAHR == 2021")),
            "TRAINING": save(crashes.query("UJAHR < 2021")),
        }
        results = run("severityshap", SUMMARY=TEMPORARY, **layers, **BERLIN)
        found = summary(results)
        assert ("no gain over the class frequencies" in found["finding"][0]) == shuffled
        if shuffled:
            assert results["LOG_LOSS"] == pytest.approx(results["BASE_LOG_LOSS"], abs=0.002)
        else:
            assert results["LOG_LOSS"] <= 0.415 and results["MACRO_RECALL"] >= 0.52
            shares = found["quality"]["predicted_shares"], found["quality"]["observed_shares"]
            assert shares[0] == pytest.approx(shares[1], rel=0.03, abs=0.001)


def test_brazils_victim_counts_leak_and_its_causes_drift(data, save):
    def year(number):
        with zipfile.ZipFile(data / "agency-files" / f"datatran{number}.zip") as archive:
            text = archive.open(archive.namelist()[0])
            table = pandas.read_csv(text, sep=";", encoding="latin-1", dtype=str, nrows=8000)
        xy = (table[name].str.replace(",", ".").astype(float) for name in ("longitude", "latitude"))
        return save(geopandas.GeoDataFrame(table, geometry=geopandas.points_from_xy(*xy), crs=4326))

    old = year(2019)
    safe = {
        "SEVERITY": "classificacao_acidente",
        "CATEGORICAL": ["tipo_acidente", "causa_acidente"],
    }
    results = run("severityshap", INPUT=old, HOUR="horario", MONTH="data_inversa", **safe)
    assert results["LOG_LOSS"] < results["BASE_LOG_LOSS"]
    for counts in (["mortos"], ["feridos"], ["feridos_leves"], ["pessoas", "ilesos", "ignorados"]):
        assert f"'{counts[0]}'" in refusal("severityshap", INPUT=old, NUMERIC=counts, **safe)
    safe["CATEGORICAL"] = ["causa_acidente"]
    assert "'causa_acidente'" in refusal("severityshap", INPUT=year(2024), TRAINING=old, **safe)


@pytest.mark.parametrize("count", [100, 600])
def test_a_village_with_one_death_one_factor_and_one_district(save, count):
    table = frame(count)
    table["severity"] = ["fatal", *table.severity[1:].replace("fatal", "serious")]
    whole = save(districts().dissolve())
    factors = {"SEVERITY": "severity", "NUMERIC": ["speed"]}
    outputs = dict.fromkeys(["DISTRICT_OUTPUT", "EFFECT_OUTPUT", "REPORT"], TEMPORARY)
    results = run("severityshap", INPUT=save(table), DISTRICTS=whole, **factors, **outputs)
    assert read(results["OUTPUT"]).p_fatal.between(0, 0.1).all()
    assert "too few crashes to judge it for" in results["log"] and "fatal (1)" in results["log"]
    assert read(results["DISTRICT_OUTPUT"]).stands_out.isna().all()
    assert "SMOTE needs at least 2" in refused(save(table), RECIPE=1)


def test_a_model_with_road_factors_needs_its_roads(town, tmp_path):
    given = {"INPUT": town["crashes"], "SEVERITY": "severity"}
    path, roads = tmp_path / "model.json", {"ROADS": town["roads"]}
    first = run("severityshap", ROAD_NUMERIC=["speed_kmh"], MODEL_OUTPUT=path, **given, **roads)
    assert list(read(first["OUTPUT"]).filter(regex="shap.*fatal")) == ["shap_road_speed_kmh_fatal"]
    assert run("severityshap", MODEL=path, **given, **roads)["LOG_LOSS"] == first["LOG_LOSS"]
    assert "speed_kmh need the layer ROADS" in refusal("severityshap", MODEL=path, **given)
