"""What a screening takes from the record of its input, and what it refuses because of it."""

import json
import re

import numpy as np
import pytest
from qgis.core import QgsVectorLayer

from harness import lines, memory_layer, points, read, refusal, run

TOOL = "screennetwork"
SEVERE = "severity IN ('fatal', 'serious')"


def first_lines(report):
    """The report's text down to its first section."""
    page = report.read_text()
    return re.sub(r"<[^>]+>", " ", page[page.index("<body") : page.index("<h2")])


def counted(town, **parameters):
    given = {"ROADS": town["roads"], "CRASHES": town["crashes"]}
    return run("countcrashes", **given | parameters)["OUTPUT"]


@pytest.fixture(scope="module")
def montana(data):
    return f"{data / 'montana' / 'montana.gpkg'}|layername=segments"


@pytest.fixture(scope="module")
def pieces(montana, tmp_path_factory):
    """Montana's roads cut up, with the crashes of each piece counted."""
    cut = run("segmentroads", INPUT=montana, MAX_LENGTH=2000)["OUTPUT"]
    crashes, output = montana.replace("=segments", "=crashes"), tmp_path_factory.mktemp("cut")
    return run("countcrashes", ROADS=cut, CRASHES=crashes, OUTPUT=output / "cut.gpkg")["OUTPUT"]


@pytest.mark.parametrize("parameter", ["COUNT", "HOLDOUT"])
def test_a_total_of_whole_weights_is_refused(town, parameter):
    weight = "CASE WHEN severity = 'fatal' THEN 542 WHEN severity = 'serious' THEN 11 ELSE 1 END"
    given = {"INPUT": counted(town, WEIGHT=weight), "COUNT": "crashes", parameter: "weighted"}
    message = refusal(TOOL, **given)
    assert f"{parameter} needs" in message and "To rank by severity" in message


def test_a_roads_total_is_not_the_count_of_its_pieces(pieces):
    message = refusal(TOOL, INPUT=pieces, COUNT="TOTAL_CRASHES")
    assert "copied whole onto each piece" in message and "Run Count crashes on roads" in message


@pytest.mark.parametrize("unit", [1, 2])
def test_a_roads_length_is_not_that_of_its_pieces(pieces, unit):
    message = refusal(TOOL, INPUT=pieces, COUNT="crashes", LENGTH="SEC_LNT_MI", LENGTH_UNIT=unit)
    assert "copied whole onto each piece" in message and "Leave LENGTH empty" in message
    assert "LENGTH_UNIT" not in message


def test_without_a_record_no_unit_is_advised_for_copied_lengths(pieces):
    cut = read(pieces)
    bare = memory_layer(
        "LineString", cut.geometry, cut.crs.to_wkt(), n=cut.crashes, mi=cut.SEC_LNT_MI
    )
    for unit in range(4):
        message = refusal(TOOL, INPUT=bare, COUNT="n", LENGTH="mi", LENGTH_UNIT=unit)
        assert "does not follow the lengths of the lines" in message and "looks like" not in message


def test_copied_traffic_and_covariates_are_fine(pieces):
    given = {"AADT": "TYC_AADT", "COVARIATES": ["NUM_LANES"], "LENGTH": "length_m", "METHOD": 1}
    sites = read(run(TOOL, INPUT=pieces, COUNT="crashes", **given)["OUTPUT"])
    assert sites["rank"].notna().all()


def test_roads_that_were_not_cut_keep_their_totals_and_lengths(montana):
    given = {"COUNT": "TOTAL_CRASHES", "LENGTH": "SEC_LNT_MI", "LENGTH_UNIT": 2, "METHOD": 1}
    assert run(TOOL, INPUT=montana, **given)["DISPERSION"] > 0
    apart = lines(
        *([(0, 100 * k), (500, 100 * k)] for k in range(20)),
        TOTAL_CRASHES=np.arange(20) % 7,
        SEC_LNT_MI=[0.31] * 20,
    )
    whole = run("segmentroads", INPUT=apart, MAX_LENGTH=1000)["OUTPUT"]
    assert read(run(TOOL, INPUT=whole, **given)["OUTPUT"])["rank"].notna().all()


@pytest.mark.parametrize(
    ("stated", "used", "said"),
    [(None, 5, "YEARS is 5, by the record"), (5, 5, None), (3, 3, "'crashes' covers 5 years")],
)
def test_years_come_from_the_record_unless_stated(town, stated, used, said):
    result = run(TOOL, INPUT=town["counts"], COUNT="crashes", AADT="aadt", METHOD=1, YEARS=stated)
    sites = read(result["OUTPUT"])
    million_km = sites.aadt.astype(float) * sites.length / 1000 * 365 * used / 1e6
    np.testing.assert_allclose(sites.rate.astype(float), sites.crashes / million_km, rtol=0.01)
    assert said in result["log"] if said else "YEARS is" not in result["log"]


def test_the_years_of_all_periods_are_not_those_of_one_row(town, tmp_path):
    given = {"CRASHES": town["crashes"], "AREAS": town["areas"], "AREA_ID": "area_id"}
    by_year = run("aggregatecrashes", **given, DATE="date", PERIOD=1)["OUTPUT"]
    own = {"COEFFICIENTS": "intercept = 4", "CALIBRATION": 1, "OVERDISPERSION": 0.5}
    run(TOOL, INPUT=by_year, COUNT="crashes", SITE_ID="area_id", SUMMARY=tmp_path / "s.json", **own)
    assert json.loads((tmp_path / "s.json").read_text())["years"] == 1


@pytest.mark.parametrize("shared", [False, True])
def test_the_holdouts_years_are_told_and_an_overlap_is_a_warning(town, shared):
    third = int(read(town["crashes"]).year.min()) + 2
    early = counted(town, FILTER=f"year <= {third}")
    both = counted(town, ROADS=early, FILTER=f"year {'>=' if shared else '>'} {third}", PREFIX="l_")
    log = run(TOOL, INPUT=both, COUNT="crashes", HOLDOUT="l_crashes", METHOD=1)["log"]
    assert "YEARS is 3," in log and f"HOLDOUT covers {3 if shared else 2} years" in log
    assert (f"both have crashes of {third}" in log) == shared


def by_steps(roads, crashes, condition, report):
    counts = run("countcrashes", ROADS=roads, CRASHES=crashes, FILTER=condition)["OUTPUT"]
    return run(TOOL, INPUT=counts, COUNT="crashes", AADT="aadt", REPORT=report)


def by_model(roads, crashes, condition, report, **more):
    outputs = {"ranked_segments": "TEMPORARY_OUTPUT", "report": report}
    return run(
        "networkscreening", roads=roads, crashes=crashes, filter=condition, **outputs, **more
    )


@pytest.mark.parametrize("screen", [by_steps, by_model])
def test_the_first_lines_name_the_filter_and_the_years(town, screen, tmp_path):
    screen(town["roads"], town["crashes"], SEVERE, tmp_path / "r.html")
    text, years = first_lines(tmp_path / "r.html"), read(town["crashes"]).year
    assert "fatal" in text and "serious" in text and f"{years.min()} to {years.max()}" in text
    assert "YEARS is not set" not in text and "in the period" not in text


@pytest.mark.parametrize("screen", [by_steps, by_model])
def test_the_first_lines_say_what_matching_lost(screen, tmp_path):
    roads = lines(*([(0, 200 * k), (500, 200 * k)] for k in range(20)), aadt=range(900, 2900, 100))
    near = [(5 * k + 10, 200 * (k % 20) + 3) for k in range(86)]
    far = [(2 * k, 200 * (k % 19) + 100) for k in range(241)]
    screen(roads, points(near + far), None, tmp_path / "r.html")
    assert "241 of 327 crashes (74%)" in first_lines(tmp_path / "r.html")


def test_the_models_years_still_win(town, tmp_path):
    result = by_model(town["roads"], town["crashes"], SEVERE, tmp_path / "r.html", years=4)
    assert "YEARS is 4, but by its record" in result["log"]


def test_a_layer_without_a_record_has_its_count_named(tmp_path):
    layer = memory_layer("None", [None] * 40, night_ksi=np.arange(40) % 5)
    run(TOOL, INPUT=layer, COUNT="night_ksi", REPORT=tmp_path / "r.html")
    assert "night_ksi" in first_lines(tmp_path / "r.html")


def exported(layer, path):
    import processing

    return processing.run("native:savefeatures", {"INPUT": layer, "OUTPUT": str(path)})["OUTPUT"]


def test_the_record_of_a_file_that_was_replaced_is_not_believed(town, tmp_path):
    counted(town, FILTER="severity = 'fatal'", OUTPUT=tmp_path / "a.shp")
    replaced, report = exported(counted(town), tmp_path / "a.shp"), tmp_path / "report.html"
    log = run(TOOL, INPUT=replaced, COUNT="crashes", METHOD=1, REPORT=report)["log"]
    assert "was changed or replaced since" in log and "YEARS is" not in log
    assert "fatal" not in first_lines(report) and "Data: a." in first_lines(report)


@pytest.mark.parametrize("prefix", ["", "late_"])
@pytest.mark.parametrize("suffix", [".shp", ".geojson"])
def test_our_fields_are_known_in_an_export_that_has_no_record(town, tmp_path, suffix, prefix):
    def stored(name):
        return (prefix + name)[: 10 if suffix == ".shp" else None]

    whole = counted(town, WEIGHT="11", PREFIX=prefix)
    kept = exported(whole, tmp_path / f"whole{suffix}")
    assert "weighted total" in refusal(TOOL, INPUT=kept, COUNT=stored("weighted"))
    for longest, name in ((50, "cut"), (1e6, "uncut")):
        pieces = run("segmentroads", INPUT=whole, MAX_LENGTH=longest)["OUTPUT"]
        given = {"INPUT": exported(pieces, tmp_path / f"{name}{suffix}"), "METHOD": 1}
        if name == "cut":
            assert "copied whole" in refusal(TOOL, **given, COUNT=stored("crashes"))
        else:
            assert len(read(run(TOOL, **given, COUNT=stored("crashes"))["OUTPUT"]))


def test_a_filter_on_the_sites_is_in_the_first_lines(town, tmp_path):
    report, far = tmp_path / "report.html", {"MAX_DISTANCE": 3}
    for roads in (counted(town, **far), exported(counted(town), tmp_path / "a.geojson")):
        layer = roads if isinstance(roads, QgsVectorLayer) else QgsVectorLayer(roads, "a")
        layer.setSubsetString("aadt > 2000")
        log = run(TOOL, INPUT=layer, COUNT="crashes", METHOD=1, REPORT=report)["log"]
        text = first_lines(report)
        assert text.count("the features where aadt is above 2000") == 1 and "replaced" not in log
        assert ("before the features were narrowed down" in text) == (layer is roads)


def test_the_crashes_that_went_to_junctions_are_in_the_first_lines(town, tmp_path):
    junctions = run("segmentroads", INPUT=town["roads"], JUNCTIONS="TEMPORARY_OUTPUT")["JUNCTIONS"]
    roads, report = counted(town, JUNCTIONS=junctions), tmp_path / "report.html"
    missing = read(counted(town)).crashes.sum() - read(roads).crashes.sum()
    run(TOOL, INPUT=roads, COUNT="crashes", METHOD=1, REPORT=report)
    assert missing > 0 and f"not among the {missing:,.0f} at junctions" in first_lines(report)
