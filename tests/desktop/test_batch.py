import json
from itertools import combinations

import pytest
from framework.model_cases import model_inputs
from qgis.core import QgsApplication

from roadrisk.processing_algorithms.provider import TOOLS

from harness import in_desktop
from typical import typical_run

WITHOUT_A_MAP = {"installpackages", "exampledata", "bayesianrates", "smeed"}
"""In their typical runs. A batch does not load the example's GeoPackage."""


@pytest.fixture(scope="module")
def seen(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    runs = {tool.tool_id: typical_run(tool.tool_id, town, folder) for tool in TOOLS}
    runs = json.loads(json.dumps(runs | model_inputs(town), default=str))
    return in_desktop("desktop/scenario_batch", folder, runs=runs)


def test_everything_runs_in_the_batch_dialog_with_temporary_outputs(seen):
    provider = QgsApplication.processingRegistry().providerById("roadrisk")
    assert set(seen["batches"]) == {tool.name() for tool in provider.algorithms()}
    for tool, batch in seen["batches"].items():
        assert "correctly executed" in batch["log"], batch["log"]
        assert "not correctly generated" not in batch["log"], batch["log"]
        assert batch["reports"] == 0, tool
        assert ("Report [0]" in batch["listed"]) == batch["has_report"], tool
        assert tool in WITHOUT_A_MAP or set(batch["renderers"]) - {"singleSymbol"}, tool


def test_every_model_opens_in_the_designer_as_a_tidy_copy(seen, town):
    assert len(seen["designers"]) == len(model_inputs(town))
    for name, model in seen["designers"].items():
        assert model["valid"] and not model["file"], name
        for (x, y, w, h), (u, v, p, q) in combinations(model["boxes"], 2):
            assert abs(x - u) > (w + p) / 2 or abs(y - v) > (h + q) / 2, name
