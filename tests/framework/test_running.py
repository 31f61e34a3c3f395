import gc
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
)

from roadrisk.processing_algorithms.provider import TOOLS

from harness import command_line, files_in, lines, read_raster, refusal, run, run_process
from typical import released_options, typical_run

every_tool = pytest.mark.parametrize("tool", [tool.tool_id for tool in TOOLS])

WITHOUT_PACKAGES = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "scipy", "shapely", "numba", "matplotlib", "pandas"]))
from qgis.core import *
application = QgsApplication([], False)
import roadrisk
plugin = roadrisk.classFactory(None)
print(sum(tool.groupId() != "models" for tool in plugin.initProcessing().algorithms()))
tool = application.processingRegistry().createAlgorithmById("roadrisk:exampledata")
feedback = QgsProcessingFeedback()
tool.run({"OUTPUT": "TEMPORARY_OUTPUT"}, QgsProcessingContext(), feedback)
print(feedback.textLog())
"""


def algorithm(tool):
    return QgsApplication.processingRegistry().algorithmById(f"roadrisk:{tool}")


@every_tool
def test_help_tags_and_icon(tool):
    found = algorithm(tool)
    assert "Example: " in found.shortHelpString() and len(found.tags()) > 2
    assert Path(found.svgIconPath()).is_file()
    assert all(parameter.help() for parameter in found.parameterDefinitions())


@every_tool
def test_json_results_hold_every_number_and_file(tool, town, tmp_path):
    parameters = typical_run(tool, town, tmp_path)
    results = run_process(tool, **parameters)
    for output in algorithm(tool).outputDefinitions():
        if output.type() == "outputNumber":
            assert isinstance(results[output.name()], int | float), output.name()
        elif output.name() in parameters:
            assert Path(results[output.name()]).is_file()
    assert not [
        name for name in files_in(tmp_path) if name.startswith(".") or name.endswith("-wal")
    ]


@every_tool
def test_runs_without_stdout_and_stderr(tool, town, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    parameters = typical_run(tool, town, tmp_path)
    results = run(tool, **parameters)
    assert Path(results["OUTPUT"]).is_file() if "OUTPUT" in parameters else results["log"]


def test_ctrl_c_stops_qgis_process(tmp_path):
    command = command_line("exampledata", {"SEGMENTS": 200_000, "OUTPUT": tmp_path / "big.gpkg"})
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.glob("*/new/big.gpkg")):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode != 0 and not files_in(tmp_path)


def test_tools_are_listed_without_their_packages_and_say_what_is_missing():
    done = subprocess.run([sys.executable, "-c", WITHOUT_PACKAGES], capture_output=True, text=True)
    assert done.stdout.startswith(f"{len(TOOLS)}\n"), done.stderr
    assert "needs the Python package 'numpy'" in done.stdout


@every_tool
def test_saved_models_keep_the_meaning_of_their_options(tool):
    definitions, released = algorithm(tool).parameterDefinitions(), released_options(tool)
    options = {p.name(): p.options() for p in definitions if p.type() == "enum"}
    assert {name: now[: len(released[name])] for name, now in options.items()} == released


def test_compiled_code_is_cached_outside_the_plugin(tmp_path):
    code = "import numpy, roadrisk.roadrisk_qgis.models.neighbours as n; n.PointTree(numpy.eye(2))"
    environment = os.environ | {"ROADRISK_CACHE": str(tmp_path / "a b")}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(tmp_path.glob("a b/numba/roadrisk.*/*/*.nbi"))


def test_the_tools_chain_in_a_model(town, tmp_path):
    source = QgsProcessingModelChildParameterSource
    model = QgsProcessingModelAlgorithm("hotspots")
    steps = {
        "segmentroads": {"INPUT": town["roads"], "MAX_LENGTH": 600},
        "countcrashes": {"CRASHES": town["crashes"], "SUBSET": "surface = 'wintry'"},
        "regressionkriging": {"VALUE": "ratio", "SAMPLE_SIZE": "crashes", "CELL_SIZE": 500},
    }
    fed_by = {
        "countcrashes": ("ROADS", "segmentroads"),
        "regressionkriging": ("INPUT", "countcrashes"),
    }
    for tool, values in steps.items():
        child = QgsProcessingModelChildAlgorithm(f"roadrisk:{tool}")
        child.setChildId(tool)
        for name, value in values.items():
            child.addParameterSources(name, [source.fromStaticValue(value)])
        if tool in fed_by:
            name, earlier = fed_by[tool]
            child.addParameterSources(name, [source.fromChildOutput(earlier, "OUTPUT")])
        if tool == "regressionkriging":
            output = QgsProcessingModelOutput("map")
            output.setChildId(tool)
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"map": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    assert model.toFile(str(tmp_path / "hotspots.model3"))
    name = model.destinationParameterDefinitions()[0].name()
    command = [
        "qgis_process",
        "run",
        tmp_path / "hotspots.model3",
        "--",
        f"{name}={tmp_path}/map.tif",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 0.1 < np.nanmean(read_raster(tmp_path / "map.tif")[0][0]) < 0.6


def test_a_run_leaves_the_collector_as_it_found_it():
    before = gc.get_threshold()
    run("segmentroads", INPUT=lines([(0, 0), (100, 0)]))
    refusal("segmentroads", INPUT=lines(None))
    assert gc.get_threshold() == before and before[0] < 10_000
