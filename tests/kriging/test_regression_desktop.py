from harness import in_desktop


def test_the_main_job_through_the_dialogs(town, tmp_path):
    inputs = {"roads": town["roads"], "crashes": town["crashes"], "traffic": "aadt"}
    seen = in_desktop(
        "kriging/regression_scenario", tmp_path, subset="surface = 'wintry'", **inputs
    )
    assert seen["renderers"]["Segments"] == "categorizedSymbol"
    assert seen["renderers"]["Roads with counts"] == "graduatedSymbol"
    assert seen["renderers"]["Hotspots"] == "singlebandpseudocolor"
    assert seen["report"].startswith("Hotspots of ratio") and seen["reports_after_script"] == 0
    assert seen["example"] == ["stations", "readings", "crashes", "roads", "areas"]
    assert "RoadRisk" in seen["menus"]
