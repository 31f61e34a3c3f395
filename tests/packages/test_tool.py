"""installpackages with the real pip, on made-up packages. rr_host plays one that QGIS ships."""

import importlib
import os
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from packages.made_up import only_from, write_wheel
from qgis.core import QgsProcessingFeedback

from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.packages import private, status
from roadrisk.roadrisk_qgis.packages.interpreter import find_python
from roadrisk.roadrisk_qgis.packages.requirements import Requirement, missing_package

from harness import refusal, run

TOOL = "installpackages"
# cmdstanpy's downloads, answered from a file.
SERVE_CMDSTAN = """
import io, pathlib, urllib.request
release = pathlib.Path(__file__).with_name("release.tar.gz")
urllib.request.urlopen = lambda *arguments, **options: io.BytesIO(b'{"tag_name": "v2.99.0"}')
urllib.request.urlretrieve = lambda *arguments, **options: (str(release), None)
"""
BUILD = "mkdir -p bin examples/bernoulli; cd bin; touch stanc stansummary diagnose"


def tree(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    folder = tmp_path / "wheels"
    shutil.unpack_archive(write_wheel(folder, "rr_host", "1.0"), tmp_path / "host", "zip")
    odd = write_wheel(tmp_path / "odd", "rr_odd", "1.1build1")
    shutil.unpack_archive(odd, tmp_path / "host", "zip")
    write_wheel(folder, "rr_host", "2.0")
    write_wheel(folder, "rr_first", "1.0", ["rr_host>=1"], "import rr_host")
    write_wheel(folder, "rr_first", "2.0", ["rr_host>=2"])
    write_wheel(folder, "rr_second", "1.0", ["rr_first"], "import rr_first")
    names = ("rr_host", "rr_first", "rr_second")
    wanted = [Requirement(name, name, "1.0", ("smeed",)) for name in names]
    monkeypatch.setattr(
        status, "REQUIREMENTS", [*wanted, Requirement("cmdstanpy", "cmdstanpy", "1")]
    )
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "host")])
    for name, value in only_from(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ROADRISK_PACKAGES", str(tmp_path / "Zoë's data" / "packages"))
    monkeypatch.setenv("CMDSTAN", str(tmp_path / "nowhere"))
    yield folder
    for name in names:
        sys.modules.pop(name, None)


def test_it_only_lists_unless_asked(tmp_path):
    before, results = tree(tmp_path), run(TOOL)
    assert (results["MISSING"], results["MISSING_COUNT"]) == ("rr_first, rr_second", 2)
    assert "rr_host: 1.0, from QGIS" in results["log"] and tree(tmp_path) == before


def test_it_installs_releases_that_suit_qgis_and_leaves_qgis_alone(tmp_path, monkeypatch):
    for setting in ("FORCE_REINSTALL", "UPGRADE", "USER"):
        monkeypatch.setenv(f"PIP_{setting}", "1")
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(sys, "executable", "qgis-bin.exe")
    host = tree(tmp_path / "host")
    assert run(TOOL, INSTALL=True, PACKAGES="RR_first")["MISSING"] == "rr_second"
    assert importlib.import_module("rr_first").VERSION == "1.0"
    first = tree(private.installs()[0])

    results = run(TOOL, INSTALL=True)
    assert (results["INSTALLED"], results["MISSING_COUNT"]) == ("rr_second", 0)
    assert "rr_first: 1.0, from RoadRisk" in results["log"]
    assert Path(results["FOLDER"]).name.startswith("python{}.{}-numpy".format(*sys.version_info))
    assert tree(tmp_path / "host") == host and tree(private.installs()[0]) == first
    assert sorted(path.name for path in private.root().rglob("rr_*.dist-info")) == [
        "rr_first-1.0.dist-info",
        "rr_second-1.0.dist-info",
    ]
    assert run(TOOL, INSTALL=True)["INSTALLED"] == "" and len(private.installs()) == 2

    # At the next start they are found, but a copy that QGIS has gained since comes first.
    shutil.unpack_archive(write_wheel(tmp_path, "rr_first", "3.0"), tmp_path / "host", "zip")
    code = "import roadrisk.roadrisk_qgis, rr_second; print(rr_second.rr_first.VERSION)"
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "host"), prepend=os.pathsep)
    assert subprocess.check_output([find_python(), "-c", code], text=True) == "3.0\n"


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (None, "may be offline"),
        ({"needs": ["rr_host>=2"]}, "No release fits the packages that QGIS has"),
        ({"code": "raise OSError('no libomp')"}, "rr_second does not load"),
    ],
)
def test_what_can_be_installed_is_and_the_rest_is_named(second, cause, wheels, tmp_path):
    next(wheels.glob("rr_second*")).unlink()
    if second:
        write_wheel(wheels, "rr_second", "1.0", **second)
    message = refusal(TOOL, INSTALL=True)
    assert message.startswith("Installed: rr_first. Still lacking: rr_second.")
    assert cause in message and "needed by Smeed" in message
    assert run(TOOL)["MISSING"] == "rr_second" and len(list(private.folder().iterdir())) == 1


def test_a_helper_python_that_may_not_load_wheels_does_not_stop_the_install(wheels):
    """As on macOS, where only the desktop itself may."""
    code = f"import os\nif os.getpid() != {os.getpid()}: raise ImportError('different Team IDs')"
    write_wheel(wheels, "rr_second", "1.0", code=code)
    assert run(TOOL, INSTALL=True)["MISSING_COUNT"] == 0


def test_a_package_of_ours_that_no_longer_loads_is_repaired():
    run(TOOL, INSTALL=True)
    file = Path(sys.modules.pop("rr_second").__file__)
    file.write_text("raise ImportError('a library is gone')")
    checked = run(TOOL)
    assert checked["MISSING"] == "rr_second"
    assert f"{file.parent}, but does not load: ImportError: a library is gone" in checked["log"]
    assert "To repair it" in checked["log"]
    repaired = run(TOOL, INSTALL=True)
    assert (repaired["INSTALLED"], repaired["MISSING_COUNT"]) == ("rr_second", 0)
    assert [install.name for install in private.installs()] == ["002"]


def test_an_index_that_does_not_answer(closed_port, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", closed_port)
    for name in ("PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    before = tree(tmp_path)
    assert "could not be reached" in refusal(TOOL, INSTALL=True)
    assert tree(tmp_path) == before


class CancelsAt(QgsProcessingFeedback):
    def __init__(self, words):
        super().__init__()
        self.words = words

    def pushConsoleInfo(self, line):
        if self.words in line:
            self.cancel()


@pytest.mark.parametrize("words", ["Processing", "Checking that rr_second"])
def test_a_cancel_stops_the_program_and_leaves_nothing(words, wheels, tmp_path):
    finished = tmp_path / "finished"
    code = f"import time; time.sleep(300); open({str(finished)!r}, 'w')"
    write_wheel(wheels, "rr_second", "1.0", code=code)
    before = tree(tmp_path)
    assert "Cancelled" in refusal(TOOL, INSTALL=True, feedback=CancelsAt(words))
    assert tree(tmp_path) == before


def test_a_package_that_is_too_old_is_named_and_not_replaced(monkeypatch):
    monkeypatch.setattr(status, "REQUIREMENTS", [Requirement("rr_host", "rr_host", "1.10")])
    results = run(TOOL, INSTALL=True)
    assert (results["MISSING"], results["INSTALLED"]) == ("rr_host", "")
    assert "1.0 is too old: needs 1.10" in results["log"]


def test_bad_requests(tmp_path, monkeypatch):
    assert "does not use '--user'" in refusal(TOOL, INSTALL=True, PACKAGES="rr_first --user")
    assert "not a built CmdStan" in refusal(TOOL, INSTALL=True, CMDSTAN_FOLDER=tmp_path)
    assert not private.root().exists()
    (tmp_path / "Zoë's data").touch()
    assert "could not be written" in refusal(TOOL, INSTALL=True)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "C++ compiler" in refusal(TOOL, INSTALL_CMDSTAN=True)
    monkeypatch.setitem(sys.modules, "pip", None)
    assert "python3-pip" in refusal(TOOL, INSTALL=True)


def test_a_missing_module_is_named_as_pip_names_it():
    message = missing_package("A tool", "sklearn.neighbors")
    assert "'scikit-learn'" in message and "Install Packages" in message


@pytest.mark.parametrize(
    ("prefix", "program"),
    [
        ("apps/Python312", "apps/Python312/python.exe"),
        ("Contents/MacOS", "Contents/MacOS/bin/python3"),
        ("Contents/Frameworks", "Contents/MacOS/python{}.{}".format(*sys.version_info)),
    ],
)
def test_python_is_found_in_the_layouts_of_windows_and_macos(prefix, program, tmp_path):
    (tmp_path / prefix / "Scripts").mkdir(parents=True)
    (tmp_path / prefix / "Scripts" / "python.exe").symlink_to(shutil.which("false"))
    with pytest.raises(InputError, match="was not found"):
        find_python([str(tmp_path / prefix)])
    (tmp_path / program).parent.mkdir(exist_ok=True)
    (tmp_path / program).symlink_to(sys.executable)
    assert os.path.normpath(find_python([str(tmp_path / prefix)])) == str(tmp_path / program)


@pytest.fixture
def publish_cmdstan(tmp_path, closed_port, monkeypatch):
    """A release whose `make build` runs the given commands."""
    monkeypatch.setenv("https_proxy", closed_port)  # Nothing leaves, even if the patch fails.
    monkeypatch.setenv("no_proxy", "")
    served = tmp_path / "served"
    served.mkdir()
    (served / "sitecustomize.py").write_text(SERVE_CMDSTAN)
    sys.path.insert(0, str(served))

    def publish(build):
        makefile = f"build:\n\t{build}\nexamples/bernoulli/bernoulli:\n\ttouch $@\n"
        (served / "cmdstan-2.99.0").mkdir(exist_ok=True)
        (served / "cmdstan-2.99.0" / "makefile").write_text(makefile)
        with tarfile.open(served / "release.tar.gz", "w:gz") as release:
            release.add(served / "cmdstan-2.99.0", "cmdstan-2.99.0")

    return publish


def test_cmdstan_is_built_once_and_a_failed_build_leaves_nothing(publish_cmdstan):
    publish_cmdstan("false")
    assert "CmdStan could not be" in refusal(TOOL, INSTALL_CMDSTAN=True)
    assert not private.root().exists()
    publish_cmdstan(BUILD)
    built = run(TOOL, INSTALL_CMDSTAN=True)["CMDSTAN"]
    assert Path(built).name == "cmdstan-2.99.0" and Path(built).is_relative_to(private.root())
    assert run(TOOL, INSTALL_CMDSTAN=True)["CMDSTAN"] == built


def test_cmdstan_is_found_at_home_by_variable_or_by_choice(tmp_path, monkeypatch):
    folders = [tmp_path / ".cmdstan" / f"cmdstan-2.{minor}.0" for minor in (36, 9, 8)]
    for folder in folders:
        (folder / "bin").mkdir(parents=True)
        (folder / "bin" / "stanc").touch()
        (folder / "makefile").touch()
    assert run(TOOL)["CMDSTAN"] == ""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CMDSTAN")
    assert run(TOOL)["CMDSTAN"] == str(folders[0])
    monkeypatch.setenv("CMDSTAN", str(folders[1]))
    assert run(TOOL)["CMDSTAN"] == str(folders[1])
    run(TOOL, CMDSTAN_FOLDER=folders[2])
    assert run(TOOL)["CMDSTAN"] == str(folders[2])
