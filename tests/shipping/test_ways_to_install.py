"""The main job from each way of getting the plugin, outside the checkout and in a new profile."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from harness import command_line, read_raster, run

ROOT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
LOCAL_ONLY = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
INSTALL = [*PIP, "install", *LOCAL_ONLY, "--no-compile"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("published") / "repository"
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "demo", "dist")
    shutil.copytree(ROOT, folder, ignore=unwanted)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Publish"]):
        call(*git, *arguments)
    return folder


@pytest.fixture(scope="module")
def archive(repository):
    return Path(call(sys.executable, repository / "scripts/package.py", repository.parent).strip())


@pytest.fixture(scope="module")
def wheel(repository):
    call(*PIP, "wheel", *LOCAL_ONLY, "--wheel-dir", repository.parent, repository)
    return next(repository.parent.glob("*.whl"))


@pytest.fixture(scope="module")
def village(tmp_path_factory):
    path = tmp_path_factory.mktemp("village") / "village.gpkg"
    return run("exampledata", SEGMENTS=80, OUTPUT=path)["OUTPUT"]


def from_zip(plugins, get):
    shutil.unpack_archive(get("archive"), plugins)


def from_clone(plugins, get):
    call("git", "clone", get("repository").as_uri(), plugins / "roadrisk")


def from_clone_under_another_name(plugins, get):
    call("git", "clone", get("repository").as_uri(), plugins / "Road-Risk-main")


def from_wheel(plugins, get):
    call(*INSTALL, "--target", plugins, get("wheel"))


def from_git_url_with_a_link(plugins, get):
    url, elsewhere = f"git+{get('repository').as_uri()}", plugins.parents[3] / "prefix"
    call(*INSTALL, "--ignore-installed", "--prefix", elsewhere, url)
    (plugins / "roadrisk").symlink_to(next(elsewhere.glob("**/*-packages/roadrisk")))


@pytest.mark.parametrize(
    "way",
    [from_zip, from_clone, from_clone_under_another_name, from_wheel, from_git_url_with_a_link],
)
def test_the_main_job_runs(way, village, tmp_path, request):
    home = tmp_path / "Zoë's files"
    plugins = home / "profiles" / "default" / "python" / "plugins"
    plugins.mkdir(parents=True)
    way(plugins, request.getfixturevalue)
    (installed,) = (found.parent for found in plugins.glob("*/metadata.txt"))

    environment = os.environ | {
        "QGIS_CUSTOM_CONFIG_PATH": str(home),
        "ROADRISK_CACHE": str(tmp_path / "cache"),
        "NUMBA_DISABLE_JIT": "1",  # Each copy would compile for longer than this takes in Python.
    }
    checkout = environment.pop("QGIS_PLUGINPATH")
    paths = environment["PYTHONPATH"].split(os.pathsep)
    environment["PYTHONPATH"] = os.pathsep.join(p for p in paths if p and p != checkout)
    options = {"env": environment, "cwd": tmp_path}
    call("qgis_process", "plugins", "enable", installed.name, **options)
    crashes, wintry = f"{village}|layername=crashes", "surface = 'wintry'"
    kriged = {"VALUE": "ratio", "SAMPLE_SIZE": "crashes", "CELL_SIZE": 1000}
    kriged |= {"VARIOGRAM": 2, "NEIGHBOURS": 8}  # Quick without compiling.
    steps = {
        "segmentroads": {"INPUT": f"{village}|layername=roads", "OUTPUT": "a.gpkg"},
        "countcrashes": {
            "ROADS": "a.gpkg",
            "CRASHES": crashes,
            "SUBSET": wintry,
            "OUTPUT": "b.gpkg",
        },
        "regressionkriging": {
            "INPUT": "b.gpkg",
            **kriged,
            "OUTPUT": "map.tif",
            "REPORT": "report.html",
        },
    }
    for tool, parameters in steps.items():
        call(*command_line(tool, parameters), **options)

    assert list(installed.glob("roadrisk_qgis/models/kriging/__pycache__/surface.*")), "Not loaded"
    assert 0.1 < np.nanmean(read_raster(tmp_path / "map.tif")[0][0]) < 0.6
    assert "data:image/png" in (tmp_path / "report.html").read_text("utf-8")


def test_the_zip_suits_the_plugin_repository_and_the_wheel_holds_the_same(archive, wheel):
    with zipfile.ZipFile(archive) as zipped, zipfile.ZipFile(wheel) as built:
        names, in_wheel = set(zipped.namelist()), set(built.namelist())
    assert "roadrisk/LICENSE" in names and archive.stat().st_size < 25e6
    assert not [n for n in names if re.search(r"/(tests|docs|scripts)/|\.(pyc|so|nb.)$", n)]
    notes = {f"roadrisk/{name}" for name in ("LICENSE", "README.md", "CHANGELOG.md")}
    assert {name for name in in_wheel if ".dist-info/" not in name} == names - notes
