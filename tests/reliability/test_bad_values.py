"""Each field that a tool reads, spoilt in turn: a result, or a refusal that names the field."""

import math
import re

import numpy as np
import pytest
import shapely
from reliability.cases import case_of, every_reader, names_cause

from harness import write_raster

SPOILT = (1,)
NAMING = {"area_id", "station_id"}
"""Any number is a good id."""


def numeric_fields(case):
    columns = {(layer, name): case.layers[layer].columns[name] for layer, name in case.fields()}
    return [
        key
        for key, values in columns.items()
        if all(isinstance(v, int | float | None) or str(v).isdigit() for v in values)
    ]


def faults_of(case, outcome, field):
    if isinstance(outcome, str):
        return [] if names_cause(case, outcome, field, "weight") else [(field, outcome)]
    return [(field, lost) for lost in case.lost_features(outcome)]


def spoilt(case, layer, field, value, rows=SPOILT):
    return case.with_layer(layer, case.layers[layer].with_value(field, rows, value)).attempt()


@every_reader
def test_null_and_nan_both_mean_unknown(tool):
    case, faults = case_of(tool), []
    for layer, field in case.fields():
        null = spoilt(case, layer, field, None)
        faults += faults_of(case, null, field)
        if not isinstance(null, str) and (layer, field) in numeric_fields(case):
            nan = spoilt(case, layer, field, math.nan)
            found = [nan] if isinstance(nan, str) else null.differences(nan, ignored={field})
            faults += [(field, difference) for difference in found]
    assert not faults


@every_reader
@pytest.mark.parametrize("value", [math.inf, -3.4e38], ids=["infinity", "a raster's nodata"])
def test_what_is_no_number_is_refused_with_its_feature(tool, value):
    case = case_of(tool)
    found = {f: spoilt(case, layer, f, value, range(1, 9)) for layer, f in numeric_fields(case)}
    assert not {
        field: str(outcome)[:300]
        for field, outcome in found.items()
        if not (names_cause(case, outcome, field) and re.search(r"feature [2-9] ", outcome))
    }


@every_reader
@pytest.mark.parametrize("value", [999_999_999_999, -9999])
def test_a_code_for_no_data_is_refused_or_counts_as_unknown(tool, value):
    case, faults = case_of(tool), []
    for layer, field in numeric_fields(case):
        outcome = spoilt(case, layer, field, float(value))
        faults += faults_of(case, outcome, field)
        if not isinstance(outcome, str) and field not in NAMING:
            unknown = spoilt(case, layer, field, None)
            faults += [(field, gap) for gap in unknown.differences(outcome, ignored={field})]
    assert not faults


@every_reader
@pytest.mark.parametrize("value", [None, 0], ids=["NULL", "zero"])
def test_a_field_with_one_value_throughout(tool, value):
    case, faults = case_of(tool), []
    for layer, field in case.fields() if value is None else numeric_fields(case):
        data = case.layers[layer].with_column(field, [value] * len(case.layers[layer]))
        faults += faults_of(case, case.with_layer(layer, data).attempt(), field)
    assert not faults


def test_a_rasters_undeclared_nodata_is_no_value(tmp_path):
    case = case_of("regressionkriging")
    roads = case.layers["INPUT"]
    west, _, _, north = shapely.total_bounds(roads.shapes)
    heights, answers = np.random.default_rng(0).normal(size=(30, 30)), []
    for missing in (np.nan, -3.4e38):
        heights[:4] = missing
        (folder := tmp_path / str(missing)).mkdir()
        path = write_raster(folder / "height.tif", heights, west, north, 2000, roads.crs)
        answers.append(case.attempt(must_work=True, COVARIATE_RASTERS=[path]))
    assert not answers[0].differences(answers[1]) and answers[0].differences(case.answer)
