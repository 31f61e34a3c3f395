"""Replacing an earlier result: whole or not at all, beside other runs, and under Windows' rules."""

import os
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pyogrio
import pytest
from postgis import PASSWORD
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsProperty,
    QgsRasterLayer,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

from roadrisk.roadrisk_qgis.layers import containers
from roadrisk.roadrisk_qgis.layers.workspace import Workspace

from harness import (
    command_line,
    files_in,
    lines,
    open_layer,
    points,
    read,
    refusal,
    run,
    run_process,
)

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)]
SMALL_MAP = {"VALUE": "ratio", "SAMPLE_SIZE": "crashes", "CELL_SIZE": 1000}
KILLED_WHILE_WRITING = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(
    "PRAGMA cache_size = 1; BEGIN; DROP TABLE roads; CREATE TABLE t AS SELECT zeroblob(9999999)"
)
os._exit(1)
"""
KILLED_WHILE_MOVING = """
import os, pathlib, sys
from roadrisk.roadrisk_qgis.layers.workspace import Workspace
result = pathlib.Path(sys.argv[1])
workspace = Workspace(result.parent)
workspace.new.mkdir()
with workspace.moved_in([result]):
    os._exit(1)
"""


def segment(destination, roads=None, **more):
    return run("segmentroads", INPUT=roads or lines(*ROADS), OUTPUT=destination, **more)["OUTPUT"]


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "a.csv", "a.sqlite", "postgis"])
def test_a_loaded_layer_shows_the_new_result(name, tmp_path, context, server):
    destination = server.table("a") if name == "postgis" else tmp_path / name
    source = segment(destination, lines(*ROADS, old=[1, 2])).removeprefix("postgres://")
    provider = "postgres" if name == "postgis" else "ogr"
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(source, "mine", provider))
    assert len(read(layer)) == 2
    roads = lines(*ROADS, speed=[30, 50], aadt=[700, 900])
    run("countcrashes", ROADS=roads, CRASHES=points([(1, 1)]), OUTPUT=destination, context=context)
    table = read(layer)
    assert table[["speed", "aadt", "crashes"]].astype(int).values.tolist() == [
        [30, 700, 1],
        [50, 900, 0],
    ]
    assert "old" not in table and layer.name() == "mine"
    assert name == "a.csv" or "crashes" in layer.renderer().classAttribute()


def test_a_loaded_raster_shows_the_new_result(town, tmp_path, context):
    inputs = {"INPUT": town["counts"], "OUTPUT": tmp_path / "a.tif", "context": context}
    layer = QgsRasterLayer(run("regressionkriging", **inputs | SMALL_MAP)["OUTPUT"])
    width = QgsProject.instance().addMapLayer(layer).width()
    run("regressionkriging", **inputs | SMALL_MAP | {"CELL_SIZE": 250})
    assert layer.width() > 3 * width


def test_a_failed_database_output_keeps_the_earlier_table_and_the_files(server, tmp_path):
    table, roads = server.table("t", "key='id'"), lines(*ROADS, id=[1, 2])
    segment(table, roads, GAPS=tmp_path / "gaps.gpkg")
    before = files_in(tmp_path)
    message = refusal(
        "segmentroads", INPUT=roads, MAX_LENGTH=50, OUTPUT=table, GAPS=tmp_path / "gaps.gpkg"
    )
    assert "duplicate key" in message and PASSWORD not in message
    assert server.ask("SELECT id FROM t") == [(1,), (2,)] and server.tables() == {"t"}
    assert files_in(tmp_path) == before


def test_two_tables_are_swapped_in_together(server, tmp_path):
    outputs = {"OUTPUT": server.table("it's"), "JUNCTIONS": server.table("junctions")}
    run("segmentroads", INPUT=lines(*ROADS), GAPS=tmp_path / "gaps.shp", **outputs)
    before = files_in(tmp_path)

    class AddsAView(QgsProcessingFeedback):
        def setProgressText(self, text):
            server.ask("CREATE OR REPLACE VIEW late AS SELECT * FROM junctions")

    outputs |= {"INPUT": lines(*ROADS, a=[1, 2]), "MAX_LENGTH": 50, "GAPS": tmp_path / "gaps.shp"}
    assert "which is kept" in refusal("segmentroads", feedback=AddsAView(), **outputs)
    assert server.ask("""SELECT count(*) FROM "it's" """) == [(2,)] and files_in(tmp_path) == before
    server.ask("DROP VIEW late")
    run("segmentroads", **outputs)
    assert server.ask("""SELECT count(*) FROM "it's" """) == [(4,)]
    assert server.tables() == {"it's", "junctions"}


def test_a_database_that_is_not_there_is_named_without_the_password(server):
    missing = server.table("t").replace("'gis'", "'other'")
    message = refusal("segmentroads", INPUT=lines(*ROADS), OUTPUT=missing)
    assert "OUTPUT cannot be written" in message and PASSWORD not in message


def test_an_append_adds_all_of_its_features_or_none(server):
    table = server.table("t", "key='id'")
    segment(table, lines(*ROADS, id=[1, 2]))
    target, mapping = QgsProcessingOutputLayerDefinition(table), QgsRemappingSinkDefinition()
    mapping.addMappedField("id", QgsProperty.fromField("id"))
    mapping.setDestinationFields(lines(*ROADS, id=[1, 2]).fields())
    target.setRemappingDefinition(mapping)
    assert "duplicate key" in refusal("segmentroads", INPUT=lines(*ROADS, id=[3, 1]), OUTPUT=target)
    segment(target, lines(*ROADS, id=[4, 5]))
    assert server.ask("SELECT id FROM t ORDER BY id") == [(1,), (2,), (4,), (5,)]


@pytest.mark.parametrize("exists", [True, False])
def test_several_programs_write_into_one_geopackage(exists, town, tmp_path):
    path, names = tmp_path / "all.gpkg", ["a", "b", "c"]
    if exists:
        segment(f"{path}|layername=first")
    commands = [
        command_line("segmentroads", {"INPUT": town["roads"], "OUTPUT": f"{path}|layername={name}"})
        for name in names
    ]
    runs = [
        subprocess.Popen(c, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for c in commands
    ]
    assert [(one.communicate()[1], one.returncode)[1] for one in runs] == [0, 0, 0]
    for name in names:
        layer = open_layer(f"{path}|layername={name}")
        assert layer.featureCount() == 600 and layer.renderer().classAttribute() == "component"


def test_a_lock_is_waited_for_and_then_named(tmp_path, monkeypatch):
    path = Path(segment(tmp_path / "a.gpkg"))
    before, waits = files_in(tmp_path), []
    with closing(sqlite3.connect(path, isolation_level=None)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(containers, "PATIENCE_SECONDS", 0)
        inputs = {"INPUT": lines(*ROADS), "OUTPUT": f"{path}|layername=b"}
        message = refusal("segmentroads", **inputs, GAPS=tmp_path / "g.shp")
        assert "a.gpkg is locked" in message and "SELECT" not in message

        def release(seconds):
            waits.append(other_program.execute("ROLLBACK"))

        monkeypatch.setattr(containers, "PATIENCE_SECONDS", 600)
        monkeypatch.setattr(containers.time, "sleep", release)
        assert files_in(tmp_path) == before
        run("segmentroads", **inputs)
    assert len(waits) == 1 and {"a", "b"} <= set(pyogrio.list_layers(path)[:, 0])


def test_a_geopackage_that_a_killed_run_was_writing_to(tmp_path):
    path = tmp_path / "a.gpkg"
    segment(f"{path}|layername=roads")
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, path], check=False)
    assert "a.gpkg-journal" in files_in(tmp_path)
    inputs = {"INPUT": f"{path}|layername=roads", "OUTPUT": f"{path}|layername=new"}
    assert run_process("segmentroads", **inputs)["SEGMENT_COUNT"] == 2
    assert set(files_in(tmp_path)) == {"a.gpkg"}


def test_a_killed_runs_folder_goes_and_a_running_ones_stays(tmp_path):
    (result := tmp_path / "earlier.csv").write_text("precious")
    subprocess.run([sys.executable, "-c", KILLED_WHILE_MOVING, result], check=False)
    assert not result.exists()
    running = Workspace(tmp_path)
    running.new.mkdir()
    segment(tmp_path / "a.gpkg")
    assert list(tmp_path.glob(".roadrisk-*")) == [running.new.parent]
    assert result.read_text() == "precious"
    running.remove()


def test_work_folders_have_the_usual_permissions(tmp_path):
    """On Windows, a folder made for its owner alone passes that on to the results."""
    (usual := tmp_path / "usual").mkdir()
    workspace = Workspace(tmp_path)
    assert stat.S_IMODE(workspace.new.parent.stat().st_mode) == stat.S_IMODE(usual.stat().st_mode)
    workspace.remove()


@pytest.mark.parametrize("opened", ["before the run", "during the run"])
def test_a_raster_that_windows_holds_open(opened, town, tmp_path, monkeypatch):
    raster, held = tmp_path / "map.tif", threading.Event()
    inputs = {"INPUT": town["counts"], "OUTPUT": raster, "FEATURES": tmp_path / "a.gpkg"}
    inputs |= SMALL_MAP | {"SUMMARY": tmp_path / "a.json"}
    run("regressionkriging", **inputs)
    before = files_in(tmp_path)

    def as_on_windows(move):
        def refusing(source, target):
            if held.is_set() and raster in (Path(source), Path(target)):
                raise PermissionError(13, "The file is being used by another process", str(raster))
            move(source, target)

        return refusing

    class Opens(QgsProcessingFeedback):
        def setProgressText(self, text):
            assert opened == "during the run"
            held.set()

    monkeypatch.setattr(os, "rename", as_on_windows(os.rename))
    monkeypatch.setattr(os, "replace", as_on_windows(os.replace))
    if opened == "before the run":
        held.set()
    message = refusal("regressionkriging", **inputs | {"CELL_SIZE": 500}, feedback=Opens())
    assert "map.tif" in message and ("is open in QGIS" in message) == (opened == "before the run")
    assert files_in(tmp_path) == before


def test_a_chain_in_one_context_finds_each_new_layer_of_its_geopackage(tmp_path):
    context, source = QgsProcessingContext(), lines(*ROADS)
    for name in "abcde":
        output = f"{tmp_path / 'all.gpkg'}|layername={name}"
        source = run("segmentroads", INPUT=source, OUTPUT=output, context=context)["OUTPUT"]
    assert len(read(source)) == 2
