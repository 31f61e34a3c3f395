from harness import in_desktop


def test_segments_junctions_and_corridors_in_the_desktop(town, tmp_path):
    layers = {"roads": town["roads"], "crashes": town["crashes"]}
    reports = in_desktop("screening/scenario", tmp_path, **layers, traffic="aadt")
    assert "crashes per km" in reports["segments"] and "spots" in reports["junctions"]
    assert "of the road length" in reports["corridors"]
