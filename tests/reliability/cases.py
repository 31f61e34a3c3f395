"""One run of each registered tool, taken apart by its parameter definitions."""

import re
import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pytest
import shapely
from qgis.core import QgsApplication, QgsExpression, QgsProcessingException
from reliability.data import ROW, Data

from roadrisk.processing_algorithms.provider import TOOLS

from harness import read_raster, run
from typical import varied_run

FEATURE_IDS = {"seg_id", "parent_id", "match_fid", "road_fid"}
"""Output fields that number features, and so follow the order and the format of the input."""
_SCRATCH = tempfile.TemporaryDirectory()


def tools_with(*kinds):
    """Parametrises a test by the tools that have a parameter of one of these types."""

    def has_one(tool):
        tool.initAlgorithm()
        return any(definition.type() in kinds for definition in tool.parameterDefinitions())

    return pytest.mark.parametrize("tool", [tool.tool_id for tool in TOOLS if has_one(tool())])


every_reader = tools_with("source")
every_writer = tools_with("sink", "fileDestination", "rasterDestination")


def definitions(tool, *kinds):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"roadrisk:{tool}")
    return {p.name(): p for p in algorithm.parameterDefinitions() if p.type() in kinds}


@dataclass(frozen=True, repr=False)
class Answer:
    numbers: dict
    tables: dict
    rasters: dict

    def differences(self, other, tolerance=1e-4, ignored=()):
        """In what the two differ, by more than `tolerance` times a column's largest value."""
        mine, theirs = self._columns(), other._columns()
        names = [name for name in mine | theirs if name.split(".")[-1] not in ignored]
        found = {name: _gap(mine.get(name), theirs.get(name), tolerance) for name in names}
        return [f"{name}: {gap}" for name, gap in found.items() if gap]

    def _columns(self):
        columns = {name: [value] for name, value in self.numbers.items()}
        columns |= {name: bands.ravel().tolist() for name, bands in self.rasters.items()}
        for name, table in self.tables.items():
            own = dict(table.columns)
            if table.is_spatial:
                x, y = shapely.bounds(table.shapes)[:, :2].T
                own |= {
                    "x": x - np.nanmin(x, initial=np.inf),
                    "y": y - np.nanmin(y, initial=np.inf),
                }
                own["length"] = shapely.length(table.shapes)
            keys = [int(key) for key in own.pop(ROW, [0] * len(table))]
            for field, values in own.items():
                pairs = sorted(zip(keys, map(_comparable, values), strict=True), key=_in_order)
                columns[f"{name}.{field}"] = [value for _, value in pairs]
        return columns


def _comparable(value):
    """A CSV file's numbers and dates come back as text."""
    if hasattr(value, "toPyDate"):
        return value.toPyDate().isoformat()
    try:
        return float("nan" if value in (None, "") else value)
    except ValueError:
        return re.sub(r"^(\d{4})/(\d\d)/(\d\d)$", r"\1-\2-\3", value)


def _in_order(pair):
    key, value = pair
    return key, isinstance(value, str), value != value, value if value == value else 0


def _gap(one, other, tolerance):
    if one is None or other is None or len(one) != len(other):
        return f"{one and len(one)} values against {other and len(other)}"
    if any(isinstance(value, str) for value in [*one, *other]):
        unlike = [pair for pair in zip(one, other, strict=True) if str(pair[0]) != str(pair[1])]
        return unlike and f"{len(unlike)} differ, such as {unlike[0]}"
    one, other = np.array(one, dtype=float), np.array(other, dtype=float)
    if (np.isnan(one) != np.isnan(other)).any():
        return f"{np.isnan(one).sum()} NULL against {np.isnan(other).sum()}"
    gap = np.nanmax(np.abs(one - other), initial=0) / np.nanmax(np.abs(one), initial=1e-6)
    return gap > tolerance and f"off by {gap:.2g}"


@dataclass(frozen=True, repr=False)
class Case:
    tool: str
    settings: dict
    """The parameters that are neither layers nor destinations."""
    layers: dict
    files: dict
    """The name of each output file of the typical run."""

    @cached_property
    def answer(self):
        return self.attempt(must_work=True)

    def fields(self):
        """(layer, field) for each field that a parameter names, or an expression uses."""
        found = []
        for name, definition in definitions(self.tool, "field", "expression").items():
            value = self.settings.get(name) or []
            if value and definition.type() == "expression":
                value = sorted(QgsExpression(value).referencedColumns())
            names = [value] if isinstance(value, str) else value
            found += [(definition.parentLayerParameterName(), field) for field in names]
        return list(dict.fromkeys(found))

    def lost_features(self, answer, changed=None):
        """The outputs that hold all of a layer's features in this case, but not in `answer`."""
        lost = []
        for output, table in self.answer.tables.items():
            for name, data in self.layers.items():
                if set(data.columns) <= set(table.columns) and _keys(table) == _keys(data):
                    missing = _keys((changed or self).layers[name]) - _keys(answer.tables[output])
                    lost += [f"{output} lacks {len(missing)} of {name}"] * bool(missing)
        return lost

    def with_layer(self, name, data):
        return replace(self, layers=self.layers | {name: data})

    def with_each_layer(self, change):
        return replace(self, layers={name: change(data) for name, data in self.layers.items()})

    def inputs(self):
        return self.settings | {name: data.in_memory() for name, data in self.layers.items()}

    def into(self, folder, skip=("REPORT",)):
        """Parameters that write the typical files. A report takes longer than all the rest."""
        files = {name: Path(folder) / file for name, file in self.files.items() if name not in skip}
        return self.inputs() | files

    def attempt(self, must_work=False, **changes):
        """The answer, or the message of a refusal. A traceback fails the test."""
        vectors = [name for name in definitions(self.tool, "sink") if name in self.files]
        rasters = [
            name for name in definitions(self.tool, "rasterDestination") if name in self.files
        ]
        inputs = {n: data.in_memory() for n, data in self.layers.items() if n not in changes}
        outputs = dict.fromkeys(vectors + rasters, "TEMPORARY_OUTPUT")
        try:
            results = run(self.tool, **self.settings | inputs | outputs | changes)
        except QgsProcessingException as error:
            message = str(error)
        else:
            return self.answer_in(results)
        assert not must_work and "Traceback" not in message, message[-400:]
        return message

    def answer_in(self, results):
        return Answer(
            {n: v for n, v in results.items() if v is None or isinstance(v, int | float)},
            {n: Data.of(results[n]) for n in definitions(self.tool, "sink") if n in self.files},
            {
                n: read_raster(results[n])[0]
                for n in definitions(self.tool, "rasterDestination")
                if n in self.files
            },
        )


def _keys(data):
    return set(data.columns[ROW])


def names_cause(case, outcome, name, *phrases):
    """Whether this is a refusal with the layer or field, its parameter, or one of the phrases."""
    holders = [key for key, value in case.settings.items() if name in str(value)]
    words = [name, *holders, *(holder.lower().replace("_", " ") for holder in holders), *phrases]
    return isinstance(outcome, str) and any(word in outcome for word in words)


@cache
def case_of(tool):
    parameters = varied_run(tool, _village(), Path(tempfile.mkdtemp(dir=_SCRATCH.name)))
    layers = {}
    for name in parameters.keys() & definitions(tool, "source"):
        data = Data.of(parameters.pop(name))
        layers[name] = data.with_column(ROW, range(len(data)))
    destinations = definitions(tool, "sink", "fileDestination", "rasterDestination")
    files = {name: parameters.pop(name).name for name in destinations if name in parameters}
    return Case(tool, parameters, dict(sorted(layers.items())), files)


@cache
def _village():
    """Like the fixture `town`, but as small as the models allow."""
    folder = Path(tempfile.mkdtemp(dir=_SCRATCH.name))
    path = run("exampledata", SEGMENTS=250, CRASHES=800, OUTPUT=folder / "village.gpkg")["OUTPUT"]
    layers = {n: f"{path}|layername={n}" for n in ("roads", "crashes", "stations", "areas")}
    crashes = {"CRASHES": layers["crashes"]}
    on_roads = {"ROADS": layers["roads"], "SUBSET": "surface = 'wintry'"}
    in_areas = {"AREAS": layers["areas"], "AREA_ID": "area_id", "DATE": "date", "PERIOD": 1}
    return layers | {
        "counts": run("countcrashes", **crashes, **on_roads, OUTPUT=folder / "a.gpkg")["OUTPUT"],
        "area_years": run("aggregatecrashes", **crashes, **in_areas, OUTPUT=folder / "b.gpkg")[
            "OUTPUT"
        ],
    }
