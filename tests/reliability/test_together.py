"""Tools that run at once in the real desktop do not disturb each other."""

from pathlib import Path

from reliability.cases import FEATURE_IDS, case_of, definitions, every_reader
from reliability.data import Data

from harness import in_desktop, points


def test_all_tools_at_once_into_one_geopackage(tmp_path):
    shared, runs = tmp_path / "shared.gpkg", {}
    Data.of(points([(0, 0)], precious=[1])).in_file(shared)
    for tool in every_reader.args[1]:
        case, folder = case_of(tool), tmp_path / tool
        folder.mkdir()
        layers = {
            name: data.in_file(folder / f"in_{name}.gpkg") for name, data in case.layers.items()
        }
        files = {name: str(folder / file) for name, file in case.files.items()}
        if "OUTPUT" in definitions(tool, "sink"):
            files["OUTPUT"] = f"{shared}|layername={tool}"
        runs[tool] = case.settings | layers | files

    seen = in_desktop(
        "desktop/scenario_together", tmp_path, runs=runs, shown=f"{shared}|layername=shared"
    )

    assert not {tool: run["log"] for tool, run in seen.items() if not run["results"]}
    for tool, run in seen.items():
        others = (other for other in seen.values() if other is not run)
        assert any(o["start"] < run["end"] and run["start"] < o["end"] for o in others), tool
        case = case_of(tool)
        assert not case.answer.differences(case.answer_in(run["results"]), ignored=FEATURE_IDS)
        assert "without its style" not in run["log"]
        assert "REPORT" not in case.files or "<img" in Path(run["results"]["REPORT"]).read_text()
    assert Data.of(f"{shared}|layername=shared").columns == {"precious": [1]}
