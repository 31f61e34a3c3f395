from harness import in_desktop


def test_kriging_along_roads_through_its_dialog(town, tmp_path):
    roads = f"{town['counts']}|layername=counts"
    seen = in_desktop("kriging/network_scenario", tmp_path, roads=roads, sample_size="crashes")
    assert seen["renderer"] == "graduatedSymbol"
    assert seen["report"].startswith("Hotspots of ratio along the roads")
