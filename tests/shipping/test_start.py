"""The plugin in a QGIS that has just started, with and without the optional packages."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from packages.made_up import write_wheel

from roadrisk.roadrisk_qgis.packages.requirements import REQUIREMENTS

START = """
import json, sys
from qgis.core import *
application = QgsApplication([], False)
before = set(sys.modules)
import roadrisk
plugin = roadrisk.classFactory(None)
plugin.initProcessing()
"""
EXAMPLE = "run('roadrisk:exampledata', OUTPUT='TEMPORARY_OUTPUT')"
RUN = """
def run(tool, **parameters):
    found = application.processingRegistry().createAlgorithmById(tool)
    feedback = QgsProcessingFeedback()
    return found.run(parameters, QgsProcessingContext(), feedback)[0], feedback.textLog()
"""


def printed_by(code, **variables):
    command, environment = [sys.executable, "-c", code], os.environ | variables
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_starting_loads_only_the_standard_library(tmp_path):
    code = START + "print(json.dumps(list(set(sys.modules) - before)))"
    loaded = printed_by(code, ROADRISK_PACKAGES=str(tmp_path))
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names <= {"roadrisk", "qgis"}


def test_the_installer_works_with_none_of_the_packages():
    hide = f"import sys; sys.modules.update({dict.fromkeys(one.module for one in REQUIREMENTS)})"
    code = hide + START + RUN + "print(json.dumps(run('roadrisk:installpackages')))"
    results, log = printed_by(code)
    assert results["MISSING"] == ", ".join(one.name for one in REQUIREMENTS)
    assert results["MISSING_COUNT"] == len(REQUIREMENTS) and results["INSTALLED"] == ""
    assert "pykrige is missing. Needed by: Krige weather" in log


def log_with(tmp_path, name, version, code, call):
    """The log of a run in a QGIS that finds this made-up package first."""
    shutil.unpack_archive(write_wheel(tmp_path, name, version, code=code), tmp_path, "zip")
    program = f"{START}{RUN}print(json.dumps({call}))"
    return printed_by(program, PYTHONPATH=f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")[1]


def test_a_tool_that_trips_over_an_old_package_names_it(tmp_path):
    log = log_with(tmp_path, "shapely", "1.8.5", "", EXAMPLE)
    assert "shapely 1.8.5 is too old: needs 2.0" in log and "Traceback" not in log


@pytest.mark.parametrize(
    ("code", "cause"), [("import rr_helper", "rr_helper"), ("raise OSError('no DLL')", "no DLL")]
)
def test_a_package_that_does_not_load_is_named_with_its_folder(code, cause, tmp_path):
    log = log_with(tmp_path, "scipy", "1.16", code, EXAMPLE)
    assert f"scipy is in {tmp_path / 'scipy'}, but does not load" in log
    assert cause in log and "uninstall it" in log and "Traceback" not in log


def test_an_xgboost_that_would_crash_is_refused_before_the_work(town, tmp_path):
    parameters = {"INPUT": town["crashes"], "SEVERITY": "severity", "OUTPUT": "TEMPORARY_OUTPUT"}
    log = log_with(
        tmp_path, "xgboost", "3.0.0", "", f"run('roadrisk:severityshap', **{parameters})"
    )
    assert "xgboost 3.0.0 is too old: needs 3.0.1" in log and "Traceback" not in log


def test_an_error_of_our_own_is_not_blamed_on_an_old_package(tmp_path):
    spoil = "setattr(roadrisk.processing_algorithms.provider.ExampleData, 'execute', None)"
    log = log_with(tmp_path, "pykrige", "1.0", "", f"{spoil} or {EXAMPLE}")
    assert "TypeError" in log and "too old" not in log
