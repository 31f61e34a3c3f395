"""A copy of the plugin, with a made-up German that puts every text between » and «."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from roadrisk.roadrisk_qgis.about import ROOT

from harness import command_line, in_desktop, run
from typical import typical_run


@pytest.fixture(scope="module")
def translated_copy(tmp_path_factory):
    copy = tmp_path_factory.mktemp("plugins") / "roadrisk"
    for name in ("processing_algorithms", "roadrisk_qgis", "resources"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("__init__.py", "metadata.txt"):
        shutil.copy(ROOT / name, copy)
    folder = copy / "resources" / "i18n"
    extract = [sys.executable, ROOT / "scripts" / "translations.py", folder]
    subprocess.run(extract, check=True)
    catalogue = ElementTree.parse(folder / "roadrisk.ts")
    for message in catalogue.iter("message"):
        message.find("translation").clear()
        message.find("translation").text = f"»{message.findtext('source')}«"
    catalogue.write(folder / "roadrisk_de.ts", "utf-8")
    subprocess.run(extract, check=True)
    return copy


@pytest.fixture
def in_austria(translated_copy, monkeypatch):
    checkout, plugins = os.environ["QGIS_PLUGINPATH"], str(translated_copy.parent)
    monkeypatch.setenv("QGIS_PLUGINPATH", plugins)
    monkeypatch.setenv("PYTHONPATH", os.environ["PYTHONPATH"].replace(checkout, plugins))
    monkeypatch.setenv("LC_ALL", "de_AT.UTF-8")


def test_the_desktop_shows_the_translation_and_keeps_the_ids(in_austria, plugin, tmp_path):
    seen = in_desktop("desktop/scenario_translation", tmp_path)
    assert len(seen["texts"]) > 700
    assert [text for text in seen["texts"] if not text.startswith("»")] == []
    assert set(seen["ids"]) == {tool.id() for tool in plugin.initProcessing().algorithms()}


def test_scripts_and_summaries_do_not_depend_on_the_language(in_austria, town, tmp_path):
    parameters = typical_run("screennetwork", town, tmp_path) | {"METHOD": 1, "REPORT": ""}
    run("screennetwork", **parameters, SUMMARY=tmp_path / "english.json")
    command = command_line("screennetwork", parameters | {"SUMMARY": tmp_path / "german.json"})
    done = subprocess.run(command, capture_output=True, check=True)
    assert json.loads(done.stdout)["algorithm_details"]["name"] == "»Screen the network«"
    english, german = (
        json.loads((tmp_path / f"{n}.json").read_bytes()) for n in ("english", "german")
    )
    assert german["parameters"]["METHOD"] == "Empirical Bayes"
    assert german | {"versions": None} == english | {"versions": None}
