import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import tomllib

from roadrisk.roadrisk_qgis.about import version

from harness import command_line

ROOT = Path(__file__).resolve().parents[2]
FORBIDDEN = r"(import|from) (multiprocessing|pickle|pyproj|geopandas)|pyplot|from PyQt|import PyQt"
FORBIDDEN += r"|sys\.executable|\.exec_\(|QtWebKit|^\s*print\("


def test_the_zip_installs_and_runs(town, tmp_path):
    command = [sys.executable, ROOT / "scripts" / "package.py", tmp_path]
    path = Path(subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip())
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path / "plugins")
    assert "roadrisk/LICENSE" in names and path.stat().st_size < 25e6
    assert not [
        name for name in names if re.search(r"/(tests|docs|scripts)/|\.(pyc|so|nb.)$", name)
    ]

    checkout = os.environ["QGIS_PLUGINPATH"]
    environment = os.environ | {
        "QGIS_PLUGINPATH": str(tmp_path / "plugins"),
        "PYTHONPATH": os.environ["PYTHONPATH"].replace(checkout, str(tmp_path / "plugins")),
    }
    command = command_line("segmentroads", {"INPUT": town["roads"], "OUTPUT": tmp_path / "a.gpkg"})
    done = subprocess.run(command, env=environment, check=True, capture_output=True)
    assert json.loads(done.stdout)["results"]["SEGMENT_COUNT"] == 600
    assert list((tmp_path / "plugins").rglob("segmentation*.pyc"))


def test_shipped_code_avoids_what_breaks_inside_qgis():
    files = [*ROOT.glob("processing_algorithms/*.py"), *ROOT.glob("roadrisk_qgis/**/*.py")]
    assert len(files) > 40
    assert not [f.name for f in files if re.search(FORBIDDEN, f.read_text("utf-8"), re.MULTILINE)]


def test_one_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == version()
