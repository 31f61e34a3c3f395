"""The plugin in a QGIS that has just started, with and without the optional packages."""

import json
import os
import shutil
import subprocess
import sys

from made_up_packages import write_wheel

from roadrisk.roadrisk_qgis.packages.requirements import REQUIREMENTS

START = """
import json, sys, time
from qgis.core import *
application = QgsApplication([], False)
before, start = set(sys.modules), time.thread_time()
import roadrisk
plugin = roadrisk.classFactory(None)
plugin.initProcessing()
seconds = time.thread_time() - start
"""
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


def test_starting_is_quick_and_loads_only_the_standard_library(tmp_path):
    code = START + "print(json.dumps([seconds, list(set(sys.modules) - before)]))"
    # With a private folder, which costs a search for numpy's version.
    runs = [printed_by(code, ROADRISK_PACKAGES=str(tmp_path)) for _ in range(3)]
    seconds, loaded = min(runs)
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names <= {"roadrisk", "qgis"}
    assert seconds < 0.1


def test_the_installer_works_with_none_of_the_packages():
    hide = f"import sys; sys.modules.update({dict.fromkeys(one.module for one in REQUIREMENTS)})"
    code = hide + START + RUN + "print(json.dumps(run('roadrisk:installpackages')))"
    results, log = printed_by(code)
    assert results["MISSING"] == ", ".join(one.name for one in REQUIREMENTS)
    assert results["MISSING_COUNT"] == len(REQUIREMENTS) and results["INSTALLED"] == ""
    assert "pykrige is missing. Needed by: Krige weather" in log


def test_a_tool_that_trips_over_an_old_package_names_it(tmp_path):
    shutil.unpack_archive(write_wheel(tmp_path, "shapely", "1.8.5"), tmp_path, "zip")
    code = START + RUN + "print(json.dumps(run('roadrisk:exampledata', OUTPUT='TEMPORARY_OUTPUT')))"
    _, log = printed_by(code, PYTHONPATH=f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    assert "shapely 1.8.5 is too old: needs 2.0" in log and "Traceback" not in log
