from harness import in_desktop, run


def test_counts_shares_and_smeed_run_from_their_dialogs(tmp_path):
    path = run("exampledata", SEGMENTS=2500, OUTPUT=tmp_path / "region.gpkg")["OUTPUT"]
    layers = {name: f"{path}|layername={name}" for name in ("crashes", "areas")}
    seen = in_desktop("shares/scenario", tmp_path, **layers)
    assert "share of n_serious + n_fatal" in seen["report"]
    assert seen["renderers"] == ["RuleRenderer", "graduatedSymbol"]
