"""A result knows what it is: in any format, through other tools, and in its report."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from postgis import PASSWORD
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from reliability.cases import case_of

from roadrisk.processing_algorithms.framework.accounting import lineage_of
from roadrisk.processing_algorithms.provider import TOOLS
from roadrisk.roadrisk_qgis.layers.conditions import in_words
from roadrisk.roadrisk_qgis.layers.records import stored_record
from roadrisk.roadrisk_qgis.models.lineage import Account, FieldNote, Lineage, Loss, Role
from roadrisk.roadrisk_qgis.models.years import years_covered

from harness import lines, open_layer, points, run

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)]
VERSION_1 = Path(__file__).with_name("lineage_v1.json")
"""Never made again: every later release must read it."""


def crashes():
    """60 over three years. A third are far from the roads, and half are slight."""
    places = [(row, 300 if row % 3 == 0 else 1) for row in range(60)]
    severity = ["slight", "fatal", "slight", "serious"] * 15
    return points(places, severity=severity, year=np.repeat([2019, 2020, 2021], 20))


def counted(destination="TEMPORARY_OUTPUT", **more):
    inputs = {"ROADS": lines(*ROADS), "CRASHES": crashes(), "OUTPUT": destination}
    return run("countcrashes", **inputs | {"FILTER": "severity IN ('fatal', 'serious')"} | more)


def lineage(output):
    return lineage_of(open_layer(output), None, pytest.fail)


@pytest.mark.parametrize(
    "where", ["memory", "a.gpkg", "b.gpkg|layername=c", "a.shp", "a.csv", "server"]
)
def test_the_record_survives_a_format_and_a_later_tool(where, tmp_path, server):
    counted(f"{tmp_path / 'b.gpkg'}|layername=c", FILTER=None)
    places = {"memory": "TEMPORARY_OUTPUT", "server": server.table("t")}
    output = counted(places.get(where, tmp_path / where))["OUTPUT"]
    if where == "server":
        output = QgsVectorLayer(output.removeprefix("postgres://"), "t", "postgres")
    expected = Account(
        ("test layer",),
        ("severity is fatal or serious",),
        (2019, 2020, 2021),
        3,
        25,
        (Loss(10, 30, "too far from any road"),),
    )
    assert lineage(output).fields["crashes"] == FieldNote(Role.CRASH_COUNT, "", False, expected, 20)
    if where != "a.csv":
        again = counted(ROADS=output, PREFIX="late_", FILTER="year = 2021")["OUTPUT"]
        notes = lineage(again).fields
        assert notes["crashes"].account == expected
        assert notes["late_crashes"].account.years == (2021,)


def test_a_subset_has_its_own_years():
    notes = lineage(counted(FILTER=None, SUBSET="year < 2021")["OUTPUT"]).fields
    assert [notes[name].account.duration for name in ("crashes", "subset")] == [3, 2]
    assert notes["subset"].account.losses == (Loss(14, 40, "too far from any road"),)


def test_roles_survive_qgiss_own_tools(tmp_path):
    import processing

    inputs = {"INPUT": counted(WEIGHT="3")["OUTPUT"], "EXPRESSION": "true"}
    inputs["OUTPUT"] = str(tmp_path / "part.gpkg")
    part = processing.run("native:extractbyexpression", inputs)["OUTPUT"]
    assert lineage(part).fields["weighted"] == FieldNote(Role.WEIGHTED_TOTAL)


def test_only_cutting_marks_a_value_as_its_parents():
    roads = counted(ROADS=lines(*ROADS, total=[5, 6], text=["7", "8"]))["OUTPUT"]
    for longest, cut in ((50, True), (500, False)):
        notes = lineage(run("segmentroads", INPUT=roads, MAX_LENGTH=longest)["OUTPUT"]).fields
        copied = {name for name, note in notes.items() if note.copied}
        assert copied >= {"total", "text", "crashes"} if cut else not copied
        assert "length_m" not in copied and notes["crashes"].role is Role.CRASH_COUNT


def test_a_layers_own_filter_and_selection_are_part_of_the_account(qgis_new_project):
    layer = QgsProject.instance().addMapLayer(crashes())
    layer.setSubsetString('"year" > 2019')
    layer.selectAll()
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    result = counted(CRASHES=selected, FILTER=None, context=context)
    account = lineage(result["OUTPUT"]).fields["crashes"].account
    assert account.filters == ("year is above 2019", "they were selected")
    assert (account.years, account.duration) == ((2020, 2021), 2)
    QgsProject.instance().clear()


def test_a_database_source_goes_by_name_alone(server, tmp_path):
    run("segmentroads", INPUT=lines(*ROADS), OUTPUT=server.table("roads"))
    server.ask("COMMENT ON TABLE roads IS NULL")
    query = f"""postgres://{server.connection} key='id' table="(SELECT * FROM roads)" (geom)"""
    for roads in (server.table("roads"), query):
        record = stored_record(open_layer(counted(tmp_path / "a.gpkg", ROADS=roads)["OUTPUT"]))
        assert PASSWORD not in record and "127.0.0.1" not in record
        assert len(json.loads(record)["sources"]) == 2


@pytest.mark.parametrize("text", ["{", '{"version": 2}', '{"version": 1, "accounts": 5}', "[]"])
def test_a_record_that_cannot_be_read_is_named_and_passed_over(text, tmp_path):
    roads = counted(tmp_path / "a.shp")["OUTPUT"]
    (tmp_path / "a.shp.roadrisk.json").write_text(text)
    assert "is not used, because it" in run("segmentroads", INPUT=roads)["log"]


def test_version_1_opens_whole():
    found = Lineage.from_json(VERSION_1.read_text())
    account = Account(
        ("crashes.csv",),
        ("year is 2020",),
        (2020,),
        1,
        25,
        (Loss(2, 9, "no location"),),
        "wet",
        "cost",
    )
    note = FieldNote(Role.WEIGHTED_TOTAL, "euros", True, account)
    assert found == Lineage(("roads", "crashes.csv"), account, {"weighted": note}, 7)


@given(
    st.sampled_from(Role), st.sampled_from(["", "m"]), st.booleans(), st.sampled_from(["", "Mine"])
)
def test_a_comment_holds_a_note_beside_the_users_words(role, unit, copied, own):
    note = FieldNote(role, unit, copied)
    comment = note.in_comment(FieldNote(Role.CRASH_COUNT, "km", True).in_comment(own))
    assert FieldNote.of_comment(comment) == note and comment.startswith(own)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ('"a b" NOT IN (1, 2, 3) AND c >= 5', "a b is not 1, 2 or 3 and c is at least 5"),
        ("a = 'x' AND (b IS NULL OR b <> 2)", "a is x and (b is empty or b is not 2)"),
        ("lower(a) = 'x'", "lower(a) is x"),
    ],
)
def test_a_filter_in_words(expression, words):
    assert in_words(expression) == words


@pytest.mark.parametrize(
    ("first", "last", "season", "duration"),
    [
        ("2019-01", "2021-12", range(1, 13), 3),
        ("2019-07", "2021-12", range(1, 13), 2.5),
        ("2019-01", "2021-03", range(1, 13), 2.25),
        ("2019-01", "2021-12", [1, 2, 3, 10, 11, 12], 3),
        ("2019-10", "2021-03", [1, 2, 3, 10, 11, 12], 2),
        ("2021-07", "2021-12", range(1, 13), None),
    ],
)
def test_part_years_and_seasons(first, last, season, duration):
    months = np.arange(np.datetime64(first), np.datetime64(last) + np.timedelta64(1, "M"))
    year, month = np.divmod(np.repeat(months.astype(int), 20), 12)
    assert years_covered(year + 1970.0, month + 1.0, np.isin(month + 1, season))[1] == duration


def test_years_are_not_taken_for_whole_if_one_is_thin_or_all_are():
    for counts, duration in (([50, 55, 45], 3), ([50, 55, 12], None), ([2, 1, 2], None)):
        years = np.repeat([2019.0, 2020, 2021], counts)
        assert years_covered(years, None, years > 0) == ((2019, 2020, 2021), duration)


@pytest.mark.parametrize("tool", [tool.tool_id for tool in TOOLS if tool.fields])
def test_each_field_that_a_tool_adds_is_declared(tool):
    case = case_of(tool)
    declared = QgsApplication.processingRegistry().algorithmById(f"roadrisk:{tool}").fields
    given_names = {name for data in case.layers.values() for name in data.columns}
    for output, table in case.answer.tables.items():
        patterns = [re.sub(r"\{\w+\}", ".*", field.name) for field in declared[output]]
        added = [
            name
            for name in table.columns
            if re.sub(r"^road_|_src$", "", name) not in given_names | {"fid"}
            and name not in given_names
        ]
        undeclared = [n for n in added if not any(re.fullmatch(p, n) for p in patterns)]
        assert not undeclared or tool == "importcrashes", (output, undeclared)
