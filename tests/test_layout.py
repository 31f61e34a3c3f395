"""The layout in docs/architecture.md: who may import whom, and where a feature's files are."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODELS = ROOT / "roadrisk_qgis" / "models"
FEATURES = {path.parent.name for path in ROOT.glob("processing_algorithms/*/*tool.py")}
BASICS = {"about", "palette", "translation"}
MAY_IMPORT = {
    "models": {"about", "packages"},
    "packages": {"models"},
    "layers": {"models", *BASICS},
    "reports": {"models", *BASICS},
    "gui": {"reports", *BASICS},
    "framework": {"models", "packages", "layers", "reports", "gui", *BASICS},
}
BUILDS_ON = {"stationarity": {"kriging"}, "weather": {"kriging"}}
IMPORT_ALL_MODELS = """
import importlib, pkgutil, sys
sys.modules.update(qgis=None, PyQt5=None, PyQt6=None)
from roadrisk.roadrisk_qgis import models
found = [module.name for module in pkgutil.walk_packages(models.__path__, models.__name__ + ".")]
for name in found:
    importlib.import_module(name)
print(len(found))
"""


def parts_imported_by(folder):
    """The names of the plugin's second-level folders and files."""
    found = set()
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                targets = ((base / alias.name).relative_to(ROOT) for alias in node.names)
                found |= {target.parts[1] for target in targets}
    return found - {folder.name}


def definitions_in(folder):
    for file in sorted(folder.rglob("*.py")):
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield file.relative_to(ROOT), node


def test_imports_run_one_way():
    for name, allowed in MAY_IMPORT.items():
        top = "processing_algorithms" if name == "framework" else "roadrisk_qgis"
        assert parts_imported_by(ROOT / top / name) <= allowed, name
    for name in FEATURES:
        allowed = MAY_IMPORT["framework"] | {"framework"} | BUILDS_ON.get(name, set())
        assert parts_imported_by(ROOT / "processing_algorithms" / name) <= allowed, name


def test_a_feature_has_one_name_for_its_tool_its_model_and_its_tests():
    assert len(FEATURES) > 10
    assert all((ROOT / "tests" / name).is_dir() for name in FEATURES)
    assert all((MODELS / name).is_dir() for name in FEATURES - {"packages"})


def test_models_import_without_qgis_or_qt():
    done = subprocess.run([sys.executable, "-c", IMPORT_ALL_MODELS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 20


def test_no_two_classes_share_a_name():
    found = (
        *definitions_in(ROOT / "roadrisk_qgis"),
        *definitions_in(ROOT / "processing_algorithms"),
    )
    names = Counter(node.name for _, node in found if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


def test_what_is_public_in_the_models_says_what_it_is():
    public = [(file, node) for file, node in definitions_in(MODELS) if node.name[0] != "_"]
    methods = [
        (file, method)
        for file, node in public
        for method in node.body
        if isinstance(node, ast.ClassDef) and isinstance(method, ast.FunctionDef)
        if method.name[0] != "_"
    ]
    assert not [f"{file}: {n.name}" for file, n in public + methods if not ast.get_docstring(n)]
