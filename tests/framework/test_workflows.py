import json
import subprocess

import numpy as np
import pytest
import shapely
from framework.model_cases import model_inputs
from importing.files import unfallatlas, write
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback

from roadrisk.processing_algorithms.framework.workflows import workflows
from roadrisk.roadrisk_qgis.about import RESOURCES

from harness import (
    command_line,
    files_in,
    memory_layer,
    read,
    read_raster,
    refusal,
    renderer_of,
    run,
    run_process,
)

WINTER = [10, 11, 12, 1, 2, 3]


def through_qgis_process(model, town, folder, *layers, **more):
    """Its layers as tables, after checking their saved style and the report."""
    outputs = {name: folder / f"{name}.gpkg" for name in layers}
    report = folder / "report.html"
    run_process(model, **model_inputs(town)[model], **outputs, **more, report=report)
    assert "<img" in report.read_text("utf-8")
    assert all(renderer_of(path).type() != "singleSymbol" for path in outputs.values())
    return [read(path) for path in outputs.values()]


def test_every_model_is_listed_with_its_outputs_and_help(town, plugin):
    registry = QgsApplication.processingRegistry()
    for _ in range(2):
        listed = [a for a in plugin.initProcessing().algorithms() if a.groupId() == "models"]
        assert {model.name() for model in listed} == set(model_inputs(town))
        for model in listed:
            assert registry.algorithmById(model.id()).outputDefinition("report")
            assert "Example: " in model.shortHelpString() and model.validate() == (True, [])
            assert all(parameter.help() for parameter in model.parameterDefinitions())
        plugin.initProcessing().refreshAlgorithms()


def test_winter_hotspots_are_wintry_among_winter_crashes(town, tmp_path):
    raster = tmp_path / "hotspots.tif"
    (roads,) = through_qgis_process(
        "winterhotspots", town, tmp_path, "hotspot_roads", hotspots=raster
    )
    crashes = read(town["crashes"])
    winter = crashes[crashes.month.isin(WINTER)]
    share = (winter.surface == "wintry").mean()
    assert 0.95 * len(winter) < roads.crashes.sum() <= len(winter)
    assert roads.subset.sum() / roads.crashes.sum() == pytest.approx(share, abs=0.01)
    assert np.nanmean(read_raster(raster)[0][0]) == pytest.approx(share, abs=0.05)
    assert np.corrcoef(roads.pred, roads.true_ratio)[0, 1] > 0.6


def test_county_rates_are_per_year(town, tmp_path):
    (rates,) = through_qgis_process("countyrates", town, tmp_path, "rates")
    assert len(rates) == 5 * len(read(town["areas"]))
    assert rates.fitted.sum() == pytest.approx(len(read(town["crashes"])), rel=0.02)
    per = rates.rate * rates.population / rates.fitted
    assert np.allclose(per, 10 ** np.round(np.log10(per)), rtol=0.01)


def test_district_severity_uses_the_conditions(town, tmp_path):
    layers = "district_severity", "explained_crashes"
    districts, crashes = through_qgis_process("districtseverity", town, tmp_path, *layers)
    assert len(districts) == len(read(town["areas"]))
    by_light = crashes.groupby("light").p_slight.mean()
    assert by_light["dark"] < by_light["day"]
    assert [name for name in crashes if "surface" in name and name != "surface"]


def test_area_shares_map_serious_and_fatal(town, tmp_path):
    (shares,) = through_qgis_process("areashares", town, tmp_path, "shares")
    severe = (read(town["crashes"]).severity != "slight").mean()
    assert np.average(shares.sev_share, weights=shares.crashes) == pytest.approx(severe, abs=0.01)


def test_network_screening_ranks_short_segments(town, tmp_path):
    (ranked,) = through_qgis_process("networkscreening", town, tmp_path, "ranked_segments", years=5)
    assert ranked.length_m.max() <= 1000 and ranked["rank"].min() == 1
    assert np.corrcoef(ranked.predicted, ranked.true_mean * ranked.len_share)[0, 1] > 0.6
    assert ranked.rate.notna().all()


def test_a_copy_of_the_file_keeps_its_defaults(town, tmp_path):
    """QGIS passes no default to a step, and the season would be lost without a word."""
    roads = tmp_path / "roads.gpkg"
    inputs = model_inputs(town)["winterhotspots"]
    command = command_line("", inputs | {"hotspots": tmp_path / "a.tif", "hotspot_roads": roads})
    command[command.index("roadrisk:")] = RESOURCES / "models" / "winterhotspots.model3"
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["results"]["hotspot_roads"]
    assert read(roads).crashes.sum() <= read(town["crashes"]).month.isin(WINTER).sum()


def test_the_defaults_in_the_steps_are_those_of_the_form():
    for model in workflows():
        for step in model.childAlgorithms().values():
            for name, (source,) in step.parameterSources().items():
                if asked := model.parameterDefinition(source.parameterName()):
                    own = step.algorithm().parameterDefinition(name).defaultValue()
                    assert asked.isDestination() or asked.defaultValue() in (None, own), name
                for asked in model.parameterDefinitions():
                    if f"@{asked.name()}" in source.expression():
                        default = str(asked.defaultValue()).removesuffix(".0")
                        assert default.replace("'", "''") in source.expression(), name


def test_weather_fields_with_spaces_reach_the_regression(town, tmp_path):
    stations = tmp_path / "stations.gpkg"
    table = read(town["stations"]).rename(columns={"snowfall": "Schnee (Höhe)"})
    table.drop(columns="fid").to_file(stations)
    inputs = model_inputs(town)["winterhotspots"] | {"stations": stations}
    outputs = {"hotspots": "TEMPORARY_OUTPUT", "report": tmp_path / "report.html"}
    run("winterhotspots", **inputs, **outputs, weather=["Schnee (Höhe)", "air_temp"])
    assert "Schnee__Höhe_, air_temp" in outputs["report"].read_text("utf-8")


def test_an_unknown_surface_does_not_count_as_not_wintry(town, tmp_path):
    crashes = read(town["crashes"]).drop(columns=["fid", "date"])
    crashes.loc[::2, "surface"] = None
    crashes.to_file(tmp_path / "crashes.gpkg")
    inputs = model_inputs(town)["winterhotspots"] | {"crashes": tmp_path / "crashes.gpkg"}
    outputs = dict.fromkeys(["hotspots", "hotspot_roads"], "TEMPORARY_OUTPUT")
    roads = read(run("winterhotspots", **inputs, **outputs)["hotspot_roads"])
    known = crashes[crashes.month.isin(WINTER)].surface.dropna()
    share = roads.subset.sum() / roads.crashes.sum()
    assert share == pytest.approx((known == "wintry").mean(), abs=0.01)


def test_the_defaults_fit_an_imported_file(tmp_path):
    file = write(tmp_path / "crashes.csv", unfallatlas(1200))
    crashes = run("importcrashes", INPUT=file)["OUTPUT"]
    strips = [shapely.box(7 + n / 20, 51, 7.05 + n / 20, 51.2) for n in range(4)]
    areas = memory_layer("Polygon", strips, "EPSG:4326", area_id="abcd", population=[1000] * 4)
    rates = run("countyrates", crashes=crashes, areas=areas, rates="TEMPORARY_OUTPUT")["rates"]
    assert read(rates).crashes.sum() == 1200
    inputs = {"crashes": crashes, "districts": areas, "explained_crashes": "TEMPORARY_OUTPUT"}
    explained = read(run("districtseverity", **inputs)["explained_crashes"])
    assert "pedestrian" in explained.top_factor.mode()[0].lower()


def test_a_result_never_replaces_an_input(town, tmp_path):
    roads = tmp_path / "roads.gpkg"
    read(town["roads"]).drop(columns="fid").to_file(roads)
    before = files_in(tmp_path)
    inputs = {"roads": str(roads), "crashes": town["crashes"], "ranked_segments": str(roads)}
    assert "ranked_segments" in refusal("networkscreening", **inputs)
    model = QgsApplication.processingRegistry().algorithmById("roadrisk:networkscreening")
    unchecked = model.run(inputs, QgsProcessingContext(), QgsProcessingFeedback())
    assert not unchecked[1] and files_in(tmp_path) == before


def test_a_missing_field_is_named(town):
    inputs = model_inputs(town)["countyrates"] | {"crashes": town["stations"]}
    assert "year" in refusal("countyrates", **inputs, rates="TEMPORARY_OUTPUT")
