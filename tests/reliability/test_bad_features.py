"""Each layer that a tool reads, spoilt in turn: the right result, or a refusal with its cause."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from reliability.cases import case_of, every_reader, names_cause
from reliability.data import ROW

TOO_FEW = "at least", "too few", "there are none"
ALL_ALIKE = "the same", "is constant", "differ in place"


def spatial_layers(case):
    return {name: data for name, data in case.layers.items() if data.is_spatial}


def faults_of(case, changed, layer, *causes):
    outcome = changed.attempt()
    if isinstance(outcome, str):
        return [] if names_cause(case, outcome, layer, *causes) else [f"{layer}: {outcome}"]
    return case.lost_features(outcome, changed)


@every_reader
def test_no_geometry_an_empty_one_and_one_that_is_nowhere_are_alike(tool):
    case, faults = case_of(tool), []
    for name, data in spatial_layers(case).items():
        nowhere = shapely.transform(data.shapes[1], lambda xy: xy + np.array([np.inf, 0]))
        spoilt = data.with_shape([1, 2, 3], [None, f"{data.kind} EMPTY", nowhere])
        expected = case.with_layer(name, data.with_shape([1, 2, 3], [None] * 3)).attempt()
        outcome = case.with_layer(name, spoilt).attempt()
        if isinstance(expected, str):
            assert outcome == expected and names_cause(case, outcome, name, *TOO_FEW)
        else:
            faults += case.lost_features(outcome)
            faults += expected.differences(outcome, ignored={"x", "y", "length"})
    assert not faults


@every_reader
def test_invalid_polygons_are_repaired(tool):
    def with_spike(polygon):
        ring = shapely.get_coordinates(polygon)
        outwards = ring[0] + 0.5 * (ring[0] - ring.mean(axis=0))
        return shapely.Polygon([ring[0], outwards, *ring])

    case = changed = case_of(tool)
    for name, data in case.layers.items():
        if data.kind == "Polygon":
            shapes = np.array([with_spike(polygon) for polygon in data.shapes])
            assert not shapely.is_valid(shapes).any()
            changed = changed.with_layer(name, replace(data, shapes=shapes))
    if changed is case:
        pytest.skip("It reads no polygons")
    assert not case.answer.differences(changed.answer, ignored={"x", "y", "length"})


@every_reader
def test_lines_without_length_and_polygons_without_area(tool):
    case, faults = case_of(tool), []
    for name, data in spatial_layers(case).items():
        one, other = ("{} {}".format(*xy) for xy in shapely.get_coordinates(data.shapes)[:2])
        flat = {
            "LineString": [f"LINESTRING ({one})", f"LINESTRING ({one}, {one})"],
            "Polygon": [f"POLYGON (({one}, {other}, {other}, {one}))", f"POLYGON (({one}, {one}))"],
        }
        if data.kind in flat:
            changed = case.with_layer(name, data.with_shape([1, 2], flat[data.kind]))
            faults += faults_of(case, changed, name, *TOO_FEW)
    assert not faults


@every_reader
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda data: data.take([]), id="no feature"),
        pytest.param(lambda data: data.take([0]), id="one feature"),
        pytest.param(lambda data: data.take([0] * len(data)), id="one feature many times"),
        pytest.param(lambda data: data.take([*range(len(data))] * 2), id="each feature twice"),
        pytest.param(lambda data: data.with_shape(range(len(data)), None), id="no geometries"),
        pytest.param(
            lambda data: data.with_shape(range(len(data)), data.shapes[0]), id="all in one place"
        ),
    ],
)
def test_a_degenerate_layer(tool, change):
    case, faults = case_of(tool), []
    for name, data in case.layers.items():
        changed = change(data)
        changed = changed.with_column(ROW, range(len(changed)))
        faults += faults_of(case, case.with_layer(name, changed), name, *TOO_FEW, *ALL_ALIKE)
    assert not faults


@every_reader
@pytest.mark.parametrize("offset", [-2e5, 1e13], ids=["far away", "off the globe"])
def test_one_stray_feature(tool, offset):
    case, faults = case_of(tool), []
    for name, data in spatial_layers(case).items():
        stray = shapely.transform(data.shapes[1], lambda xy: xy + offset)
        changed = case.with_layer(name, data.with_shape([1], [stray]))
        faults += faults_of(case, changed, name, *TOO_FEW)
    assert not faults


@every_reader
def test_a_layer_of_the_wrong_geometry_type(tool):
    """Only the dialog checks the type: a script or a model can pass any layer."""
    case, faults = case_of(tool), []
    for name, data in spatial_layers(case).items():
        if data.kind == "Point":
            wrong = replace(data, kind="Polygon", shapes=shapely.buffer(data.shapes, 5, 1))
        else:
            wrong = replace(data, kind="Point", shapes=shapely.centroid(data.shapes))
        faults += faults_of(case, case.with_layer(name, wrong), name, "polygons")
    assert not faults
