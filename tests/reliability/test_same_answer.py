"""The same data give the same answer, however they are stored."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from pyproj import Transformer
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
)
from reliability.cases import FEATURE_IDS, case_of, every_reader
from reliability.data import ROW

FEET = "EPSG:32665"
"""The example region's own projection, in US survey feet."""


def in_crs(answer, crs):
    return replace(answer, tables={n: table.projected(crs) for n, table in answer.tables.items()})


def spatial_layers(case):
    found = [data for data in case.layers.values() if data.is_spatial]
    return found or pytest.skip("It reads only a table")


@every_reader
@pytest.mark.parametrize("crs", ["EPSG:4326", FEET], ids=["degrees", "feet"])
def test_in_other_units(tool, crs):
    case = case_of(tool)
    home = spatial_layers(case)[0].crs
    answer = case.with_each_layer(lambda data: data.projected(crs)).answer
    assert not case.answer.differences(in_crs(answer, home))


@every_reader
def test_across_the_180th_meridian(tool):
    case = case_of(tool)
    west, south, east, _ = shapely.total_bounds(spatial_layers(case)[0].shapes)
    from_zone_60 = Transformer.from_crs("EPSG:32660", "EPSG:4326", always_xy=True).transform
    meridian = next(x for x in range(600_000, 900_000, 500) if from_zone_60(x, south)[0] < 0)
    # Mostly to the west of it, so that distances are measured in zone 60 both times.
    offset = [(meridian - (0.25 * west + 0.75 * east)) // 2000 * 2000, 0]
    in_metres = case.with_each_layer(lambda data: data.shifted(offset, "EPSG:32660"))
    moved = in_metres.with_each_layer(lambda data: data.projected("EPSG:4326"))
    longitudes = shapely.get_coordinates(spatial_layers(moved)[0].shapes)[:, 0]
    assert longitudes.min() < -179 and longitudes.max() > 179
    assert not in_metres.answer.differences(in_crs(moved.answer, "EPSG:32660"))


@every_reader
@pytest.mark.parametrize("suffix", ["gpkg", "shp", "csv", "xlsx"])
def test_in_a_file(tool, suffix, tmp_path):
    case = case_of(tool)
    stored = {
        name: data.in_file(
            tmp_path / f"{name}.{suffix if data.is_spatial or suffix != 'shp' else 'csv'}"
        )
        for name, data in case.layers.items()
    }
    answer = case.attempt(must_work=True, **stored)
    assert not case.answer.differences(answer, ignored=FEATURE_IDS)


@every_reader
def test_in_another_row_order(tool):
    case, rng = case_of(tool), np.random.default_rng(0)
    answer = case.with_each_layer(lambda data: data.take(rng.permutation(len(data)))).answer
    assert not case.answer.differences(answer, ignored=FEATURE_IDS)


def among_others(data):
    """With features in between that would change any answer. Their key is negative."""
    rows = np.sort(np.r_[np.arange(len(data)), np.arange(0, len(data), 3)])
    keys = np.where(np.diff(rows, prepend=-1) == 0, -1, rows)
    return data.take(rows).with_column(ROW, keys.tolist()).in_memory()


@every_reader
@pytest.mark.parametrize("way", ["selection", "layer filter", "feature filter"])
def test_as_part_of_a_layer(tool, way):
    case, project, context = case_of(tool), QgsProject(), QgsProcessingContext()
    context.setProject(project)
    parts, wanted = {}, f"{ROW} >= 0"
    for name, data in case.layers.items():
        layer = project.addMapLayer(among_others(data))
        parts[name] = QgsProcessingFeatureSourceDefinition(layer.id(), way == "selection")
        if way == "selection":
            layer.selectByExpression(wanted)
        elif way == "layer filter":
            layer.setSubsetString(wanted)
        else:
            parts[name].filterExpression = wanted
    answer = case.attempt(must_work=True, context=context, **parts)
    assert not case.answer.differences(answer, ignored=FEATURE_IDS)
