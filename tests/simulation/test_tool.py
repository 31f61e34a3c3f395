import numpy as np
import pytest

from roadrisk.roadrisk_qgis.models.importing.roles import FACTOR, OUTCOME, roles

from harness import open_layer, read, run


@pytest.mark.parametrize("segments", [20, 137, 3000])
def test_exactly_that_many_roads_all_connected(tmp_path, segments):
    path = run("exampledata", SEGMENTS=segments, OUTPUT=tmp_path / "region.gpkg")["OUTPUT"]
    result = run("segmentroads", INPUT=f"{path}|layername=roads")
    assert (result["SEGMENT_COUNT"], result["COMPONENT_COUNT"]) == (segments, 1)


def test_the_seed_decides_the_region(tmp_path):
    def crashes(seed):
        path = run("exampledata", SEGMENTS=50, SEED=seed, OUTPUT=tmp_path / "region.gpkg")["OUTPUT"]
        return read(f"{path}|layername=crashes")

    first = crashes(1)
    assert first.equals(crashes(1)) and not first.equals(crashes(2))


def test_crashes_follow_the_stated_truth(town):
    roads, crashes = read(town["roads"]).set_index("road_id"), read(town["crashes"])
    truth = roads.true_ratio[crashes.road_id].to_numpy()
    high = truth > np.median(truth)
    for half in (high, ~high):
        assert (crashes.surface[half] == "wintry").mean() == pytest.approx(
            truth[half].mean(), abs=0.035
        )
    assert roads.true_mean.sum() == pytest.approx(len(crashes))
    assert read(town["areas"]).true_mean.sum() == pytest.approx(len(crashes))
    assert [day.month() for day in crashes.date] == crashes.month.tolist()


def test_readings_are_daily_with_gaps_and_two_poor_stations(town):
    readings = read(town["stations"].replace("=stations", "=readings"))
    present = readings.groupby("station_id").air_temp.count() / 1826
    assert present.index[present < 0.7].tolist() == ["S001", "S002"] and present.max() < 1
    assert set(readings.station_id) <= set(read(town["stations"]).station_id)
    assert (readings.air_temp - readings.true_temp).std() == pytest.approx(0.2, abs=0.01)
    assert readings.precip.min() == 0 and 0.2 < (readings.precip > 0).mean() < 0.5


def test_the_crashes_have_the_roles_of_imported_ones(town):
    comments = {field.name(): field.comment() for field in open_layer(town["crashes"]).fields()}
    assert roles(comments) == {
        "month": FACTOR["month"],
        "hour": FACTOR["hour"],
        "surface": FACTOR["category"],
        "light": FACTOR["category"],
        "severity": OUTCOME,
    }
