"""A run that cannot finish loses nothing and leaves nothing behind."""

import os
import resource
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from qgis.core import QgsProcessingFeedback
from reliability.cases import case_of, every_writer
from reliability.data import Data

from roadrisk.processing_algorithms.framework.job import Job

from harness import files_in, points, refusal, run

NOBODY = 65534


class Cancels(QgsProcessingFeedback):
    """At the start of a step, counted from 1."""

    def __init__(self, step=0):
        super().__init__()
        self.step, self.seen = step, 0

    def setProgressText(self, text):
        self.seen += 1
        if self.seen == self.step:
            self.cancel()


@contextmanager
def files_up_to(size):
    """Writing past this size fails as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def without_privileges():
    """Root may write anywhere."""
    if os.geteuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def changed(folder, before):
    now = files_in(folder)
    return [name for name in now | before if now.get(name, "gone") != before.get(name, "gone")]


def existing_outputs(case, folder):
    """Files from an earlier run, and GeoPackages that hold a layer of the user's."""
    parameters = case.into(folder, skip=())
    for name in case.files:
        if parameters[name].suffix == ".gpkg":
            Data.of(points([(0, 0)], precious=[1])).in_file(folder / "mine.gpkg")
            (folder / "mine.gpkg").rename(parameters[name])
        else:
            parameters[name].write_text("earlier")
    return parameters


@every_writer
def test_a_cancel_in_any_step(tool, tmp_path):
    parameters, before = existing_outputs(case_of(tool), tmp_path), files_in(tmp_path)
    counter = Cancels()
    case_of(tool).attempt(must_work=True, feedback=counter)
    assert counter.seen > 1
    for step in range(1, counter.seen + 1):
        assert "Cancelled" in refusal(tool, feedback=Cancels(step), **parameters)
        assert not changed(tmp_path, before)


@every_writer
def test_a_cancel_when_all_is_written(tool, tmp_path, monkeypatch):
    feedback, finish = QgsProcessingFeedback(), Job.finish
    monkeypatch.setattr(Job, "finish", lambda *given: feedback.cancel() or finish(*given))
    parameters, before = existing_outputs(case_of(tool), tmp_path), files_in(tmp_path)
    assert "Cancelled" in refusal(tool, feedback=feedback, **parameters | {"REPORT": None})
    assert not changed(tmp_path, before)


@every_writer
def test_a_full_disk(tool, tmp_path):
    parameters = case_of(tool).into(tmp_path)
    run(tool, **parameters)
    before = files_in(tmp_path)
    largest = max(map(len, before.values()))
    for size in (100, largest // 2):
        with files_up_to(size):
            message = refusal(tool, **parameters)
        assert "could not be written" in message
        assert not changed(tmp_path, before)


@pytest.mark.parametrize(
    "suffix", ["gpkg", "shp", "csv", "xlsx", "ods", "geojson", "fgb", "sqlite", "kml", "gml", "tab"]
)
def test_a_disk_that_fills_at_any_point_of_a_file(suffix, tmp_path):
    parameters = case_of("segmentroads").inputs() | {"OUTPUT": tmp_path / f"out.{suffix}"}
    run("segmentroads", **parameters)
    before = files_in(tmp_path)
    largest = max(map(len, before.values()))
    for size in (largest // 4, largest * 3 // 4, largest - 20):
        with files_up_to(size):
            message = refusal("segmentroads", **parameters)
        assert "could not be written" in message, size
        assert not changed(tmp_path, before)


def test_a_disk_that_fills_while_layers_join_a_geopackage(tmp_path):
    """The first layers fit, and a later one does not."""
    path = tmp_path / "mine.gpkg"
    run("exampledata", SEGMENTS=20, OUTPUT=path)
    size = run("exampledata", SEGMENTS=250, OUTPUT=tmp_path / "whole.gpkg")["OUTPUT"]
    before = {n: Data.of(f"{path}|layername={n}").columns for n in ("areas", "roads", "readings")}
    with files_up_to(Path(size).stat().st_size - 100_000):
        assert "could not be written" in refusal("exampledata", SEGMENTS=250, OUTPUT=path)
    assert [n for n in before if Data.of(f"{path}|layername={n}").columns != before[n]] == []
    assert set(files_in(tmp_path)) == {"mine.gpkg", "whole.gpkg"}


@every_writer
@pytest.mark.parametrize("locked", ["folder", "file"])
def test_a_read_only_destination_is_refused_before_the_work(tool, locked, monkeypatch):
    # Only while the run starts, because another user may not be able to read the plugin's files.
    monkeypatch.setattr(Job, "__init__", without_privileges()(Job.__init__))
    folder = Path(tempfile.mkdtemp())  # pytest's own folders are closed to other users.
    parameters, steps = existing_outputs(case_of(tool), folder), Cancels()
    before = files_in(folder)
    for path in folder.iterdir():
        path.chmod(0o444 if locked == "file" else 0o666)
    folder.chmod(0o555 if locked == "folder" else 0o777)
    try:
        message = refusal(tool, feedback=steps, **parameters)
        assert str(folder) in message and ("read-only" in message or "denied" in message)
        assert not changed(folder, before) and steps.seen == 0
    finally:
        folder.chmod(0o700)
        shutil.rmtree(folder)
