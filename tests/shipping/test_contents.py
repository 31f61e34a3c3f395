"""What the shipped code may import, and that every list of it agrees."""

import ast
import os
import re
import sys
from importlib import metadata
from pathlib import Path

import pytest
import tomllib
from qgis.core import Qgis

from roadrisk.processing_algorithms.provider import TOOLS
from roadrisk.roadrisk_qgis.about import version
from roadrisk.roadrisk_qgis.packages.requirements import REQUIREMENTS
from roadrisk.roadrisk_qgis.packages.status import survey

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = [*ROOT.glob("processing_algorithms/**/*.py"), *ROOT.glob("roadrisk_qgis/**/*.py")]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
FORBIDDEN = r"(import|from) (multiprocessing|pickle|pyproj)|pyplot|from PyQt|import PyQt"
FORBIDDEN += r"|sys\.executable|\.exec_\(|QtWebKit|^\s*print\("
COME_WITH_OTHERS = {
    "qgis",
    "processing",
    "osgeo",
    "PIL",
    "cycler",
    "arviz_stats",
    *sys.stdlib_module_names,
}


def packages_imported_by(files):
    """Also through the plugin's other files."""
    waiting, seen, packages = list(files), set(files), set()
    while waiting:
        file = waiting.pop()
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                packages |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                packages.add(node.module)
            elif isinstance(node, ast.ImportFrom):
                base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                paths = [base, *(base / alias.name for alias in node.names)]
                new = {path.with_suffix(".py") for path in paths}.intersection(SHIPPED) - seen
                waiting += new
                seen |= new
    return {name.partition(".")[0] for name in packages} - COME_WITH_OTHERS


def test_shipped_code_avoids_what_breaks_inside_qgis():
    assert len(SHIPPED) > 40
    assert not [f.name for f in SHIPPED if re.search(FORBIDDEN, f.read_text("utf-8"), re.MULTILINE)]


def test_one_version():
    assert PROJECT["version"] == version()


def test_the_requirements_are_what_the_code_imports():
    assert packages_imported_by(SHIPPED) == {one.module for one in REQUIREMENTS}


def test_pyproject_has_the_same_requirements():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    ours = [f"{one.name}>={one.minimum}" for one in REQUIREMENTS]
    assert sorted(PROJECT["dependencies"] + extras) == sorted(ours)


def test_a_plain_pip_install_serves_the_tools_that_have_no_extra():
    with_extras = {"bayesianrates", "severityshares", "severityshap"}
    needed = [one for one in REQUIREMENTS if not one.tools or set(one.tools) - with_extras]
    assert {f"{one.name}>={one.minimum}" for one in needed} <= set(PROJECT["dependencies"])


def test_each_requirement_names_the_tools_that_import_it():
    files = {tool.tool_id: Path(sys.modules[tool.__module__].__file__).resolve() for tool in TOOLS}
    imported = {tool: packages_imported_by([file]) for tool, file in files.items()}
    for one in filter(lambda one: one.tools, REQUIREMENTS):
        # These share the fit of regressionkriging, but not its second engine.
        spared = {"networkkriging", "stationarity"} if one.name == "pykrige" else set()
        importing = {tool for tool in files if one.module in imported[tool]}
        assert importing - spared == set(one.tools), one.name


def test_the_stack_is_the_one_meant():
    assert not [status for status in survey() if status.missing or status.too_old]
    if "ROADRISK_STACK" not in os.environ:
        pytest.skip("For make test-oldest")
    meant = {"oldest": ("3.40.", "1.26.", "0.23."), "newest": ("3.44.", "2.", "1.")}
    found = (Qgis.version(), metadata.version("numpy"), metadata.version("arviz"))
    assert all(map(str.startswith, found, meant[os.environ["ROADRISK_STACK"]])), found
    ours = {status.requirement.name for status in survey() if status.is_private}
    assert ours >= {
        "numba",
        "qdldl",
        "pykrige",
        "arviz",
        "cmdstanpy",
        "xgboost",
        "shap",
        "nanoarrow",
    }
