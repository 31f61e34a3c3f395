import numpy as np
from rates.cases import smooth_field, squares

from harness import in_desktop, memory_layer, run


def test_a_panel_is_styled_and_temporal_when_loaded_and_when_reopened(tmp_path):
    rng = np.random.default_rng(0)
    counts = rng.poisson(30 * np.exp(np.tile(smooth_field(rng, 6), 3) / 2))
    years = np.repeat([2020, 2021, 2022], 36)
    panel = memory_layer("Polygon", np.tile(squares(6), 3), n=counts, pop=[5000] * 108, year=years)
    saved = tmp_path / "saved.gpkg"
    run("bayesianrates", INPUT=panel, COUNT="n", EXPOSURE="pop", PERIOD="year", OUTPUT=saved)
    fields = {"count": "n", "exposure": "pop", "period": "year"}
    source = f"{saved}|layername=saved"
    seen = in_desktop("rates/scenario", tmp_path, panel=source, saved=source, **fields)
    assert seen == [["rate", True], ["p_exceed", True], ["rate", True]]
