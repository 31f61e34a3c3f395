import numpy as np
import pandas
import pytest
from severity.cases import FIELDS, districts, frame, saved

from roadrisk.processing_algorithms.severity.explorer.pages import arrows

from harness import ORIGIN, in_desktop, read

CLASSES = ["slight", "serious", "fatal"]


def test_clicking_through_a_reopened_project(tmp_path):
    seen = in_desktop(
        "severity/scenario",
        tmp_path,
        crashes=saved(frame(9000), tmp_path / "crashes.gpkg"),
        districts=saved(districts(), tmp_path / "districts.gpkg"),
        fields=FIELDS,
        district_at=(ORIGIN + 4500).tolist(),
    )
    points = read(tmp_path / "points.gpkg").set_index("fid")

    def matrix(rows):
        table = pandas.crosstab(rows.severity, rows.predicted).loc[CLASSES, CLASSES]
        return [[f"{count:,}" for count in row] for row in table.to_numpy()]

    assert seen["without_layers"] == seen["after_removal"] and "Run" in seen["after_removal"]
    assert seen["everywhere"] == matrix(points)
    assert f"{seen['largest_cell']:,}" == matrix(points)[0][0]
    name, summary, table = seen["district"]
    assert name == "D5" and table == matrix(points[points.district == "D5"])
    assert "bicycle = 1 (more severe)" in summary

    cell = points.query("district == 'D5' and severity == 'slight' and predicted == 'serious'")
    assert seen["cell"] == seen["swarm"] == cell.index.tolist()
    for factor, weight in seen["bars"].items():
        assert weight == pytest.approx(cell[f"shap_{factor}_serious"].abs().mean(), abs=1e-6)
    assert seen["dot"][0] in cell.index

    crash = cell.iloc[0]
    assert seen["crash"]["selected"] == [crash.name]
    shown = [float(text.rstrip("%")) / 100 for text in seen["crash"]["probabilities"]]
    assert shown == pytest.approx([crash[f"p_{name}"] for name in CLASSES], rel=0.01)
    for page, name in ((seen["crash"], "serious"), (seen["switched"], "fatal")):
        shap = {factor: crash[f"shap_{factor}_{name}"] for factor in page["fields"]}
        base, strongest = crash[f"base_{name}"], max(shap, key=lambda factor: abs(shap[factor]))
        assert page["waterfall"] == pytest.approx([base, base + sum(shap.values())], abs=1e-5)
        assert page["decision"][CLASSES.index(name)] == pytest.approx(sum(shap.values()), abs=1e-5)
        arrow, strong = "↑" if shap[strongest] > 0 else "↓", abs(shap[strongest]) >= 0.1
        assert page["fields"][strongest][1] == (arrow + arrow if strong else arrow)
        assert page["fields"]["collision"][0] == crash.collision
    assert "fx_bicycle_1" in seen["maps"][0] and seen["maps"][1] == "vs_bicycle_1"
    assert "base_loss" in seen["maps"][2]
    assert seen["tool_after_unload"] != "QgsMapToolEmitPoint"


def test_an_arrow_is_doubled_for_an_effect_that_is_strong_and_leading():
    assert arrows(np.array([0.6, -0.3, 0.2, 0.001])) == ["↑↑", "↓↓", "↑", "–"]
    assert arrows(np.array([0.09, -0.01])) == ["↑", "↓"]
