"""The manual's generated parts are current, its links lead somewhere, and its examples run."""

import json
import os
import pkgutil
import re
import subprocess
import sys

import pytest

from roadrisk.processing_algorithms.provider import TOOLS
from roadrisk.roadrisk_qgis.about import ROOT

from harness import read

DOCS = ROOT / "docs"


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")


@pytest.fixture
def algorithms(plugin):
    return sorted(plugin.initProcessing().algorithms(), key=lambda algorithm: algorithm.name())


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def printed_by(command, folder, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tools_pages_are_current(scripts, algorithms):
    from tool_pages import FOLDER, pages

    stored = {path.name: path.read_text("utf-8") for path in FOLDER.iterdir()}
    assert stored == pages(algorithms), "Run make docs"


def test_the_texts_to_translate_are_current(scripts, algorithms, tmp_path):
    from translations import FOLDER, texts_and_places, write_catalogue

    write_catalogue(tmp_path / "new.ts", texts_and_places(algorithms))
    stored = (FOLDER / "roadrisk.ts").read_text("utf-8")
    assert stored == (tmp_path / "new.ts").read_text("utf-8"), "Run make docs"


def test_the_demo_runs_every_tool_with_parameters_that_exist(scripts, algorithms):
    from demo import STEPS

    assert set(STEPS) == {tool.tool_id for tool in TOOLS}
    for tool in algorithms:
        assert all(map(tool.parameterDefinition, STEPS.get(tool.name(), ()))), tool.name()


def test_links_lead_somewhere_and_the_index_leads_to_every_page():
    reached = set()
    for page in DOCS.rglob("*.md"):
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text("utf-8")):
            path = (page.parent / target).resolve() if target else page.resolve()
            assert path.exists(), f"{page.name} links to {target}"
            reached |= {path} if page == DOCS / "README.md" else set()
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name} links to {target}#{anchor}"
    assert {p.name for p in DOCS.glob("*.md") if p.resolve() not in reached} == {"README.md"}


def test_the_batch_recipes(tmp_path):
    printed_by(["bash", "-ec", "\n".join(examples("batch.md", "sh"))], tmp_path)
    assert read(tmp_path / "ranked.gpkg")["rank"].min() == 1
    crashes = read(f"{tmp_path}/region.gpkg|layername=crashes")
    for year in (2022, 2023):
        counted = read(f"{tmp_path}/yearly.gpkg|layername=counts_{year}").crashes.sum()
        assert 0.95 < counted / (crashes.year == year).sum() <= 1
    assert json.loads((tmp_path / "answer.json").read_text())["results"]["CRASH_SHARE"] > 0.1
    assert (tmp_path / "failed.txt").read_text() == "no_such_field\n"
    assert "no_such_field" in (tmp_path / "errors.log").read_text()
    assert [path.name for path in tmp_path.glob("by_*")] == ["by_aadt.gpkg"]


def test_the_python_examples_with_qgis(tmp_path):
    run, refusal, start = examples("python-api.md", "python")[:3]
    # As on a user's machine, where Processing is not on the path.
    paths = [p for p in os.environ["PYTHONPATH"].split(":") if not p.endswith("python/plugins")]
    environment = os.environ | {"PYTHONPATH": ":".join(paths), "TMPDIR": str(tmp_path)}
    code = start + run + refusal
    lines = printed_by([sys.executable, "-c", code], tmp_path, env=environment).splitlines()
    assert float(lines[0].split()[1]) > 0 and "sites" in lines[1] and "accidents" in lines[2]


def test_the_python_examples_without_qgis(tmp_path):
    without = "import sys; sys.modules.update(qgis=None, PyQt5=None)\n"
    code = "".join([without, *examples("python-api.md", "python")[3:]])
    hotspots, dispersion = re.findall(r": (.*)", printed_by([sys.executable, "-c", code], tmp_path))
    assert 0 < int(hotspots) < 400 and 0.1 < float(dispersion) < 0.4


def test_the_listed_functions_exist():
    table = (DOCS / "python-api.md").read_text("utf-8").partition("| Tool |")[2]
    names = re.findall(r"`(\w+\.[\w.]+)`", table)
    assert len(names) > 8
    assert all(callable(pkgutil.resolve_name(f"roadrisk.roadrisk_qgis.models.{n}")) for n in names)
