"""Names, values and paths that look like code stay text, wherever they end up."""

import csv
import json
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsRasterLayer,
    QgsRenderContext,
)
from reliability.cases import case_of, definitions, every_reader, every_writer
from reliability.data import ROW, Data

from harness import open_layer, refusal, run

HOSTILE = """ é'"<script>x</script>[% 7*191 %]{{7*191}}$^$\\%1"""
EVALUATED = "1337"
FOLDER = """a b é'"<script>[% 7*191 %]$(x);&#%"""
MEANINGFUL = {"period", "severity"}
"""Fields whose words the tools interpret."""
FORMULA = '=HYPERLINK("x")'


def with_text(case, rename, relabel):
    """Each field that a parameter names is renamed, and each label changed."""
    settings, layers = dict(case.settings), {}
    quoted = QgsExpression.quotedColumnRef
    used = {field for _, field in case.fields()}
    for name, definition in definitions(case.tool, "field", "expression").items():
        if (value := settings.get(name)) and definition.type() == "expression":
            value = re.sub(r"'(\w+)'", lambda m: QgsExpression.quotedString(relabel(m[1])), value)
            settings[name] = re.sub(r'"(\w+)"', lambda m: quoted(rename(m[1])), value)
        elif value:
            settings[name] = rename(value) if isinstance(value, str) else list(map(rename, value))
    for name, data in case.layers.items():
        columns = {}
        for field, values in data.columns.items():
            if field not in MEANINGFUL and str(values[0])[0].isalpha():
                values = [relabel(v) if isinstance(v, str) else v for v in values]
            columns[rename(field) if field in used else field] = values
        layers[name] = replace(data, columns=columns, name=rename(name))
    return replace(case, settings=settings, layers=layers)


def check_map(layer):
    """The style draws every feature, and the map tip shows text as it is."""
    scope = QgsExpressionContext(QgsExpressionContextUtils.globalProjectLayerScopes(layer))
    context, renderer = QgsRenderContext(), layer.renderer().clone()
    context.setExpressionContext(scope)
    renderer.startRender(context, layer.fields())
    drawn = 0
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        drawn += renderer.willRenderFeature(feature, context)
    renderer.stopRender(context)
    assert drawn == layer.featureCount(), layer.source()
    # A legend in a print layout evaluates what stands between [% and %].
    assert not [item.label() for item in renderer.legendSymbolItems() if "[%" in item.label()]
    for feature in list(layer.getFeatures())[:20]:
        scope.setFeature(feature)
        tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), scope)
        assert "<script" not in tip and "coalesce" not in tip and f"x{EVALUATED}" not in tip
        assert f"&gt;{EVALUATED}" not in tip


@every_writer
def test_in_reports_styles_and_map_tips(tool, tmp_path):
    plain, folder = case_of(tool), tmp_path / FOLDER
    case = with_text(plain, lambda name: name + HOSTILE, lambda label: label + HOSTILE)
    folder.mkdir()
    parameters = {
        name: value.with_stem(f"{value.stem} é'\"%") if name in case.files else value
        for name, value in case.into(folder, skip=()).items()
    }
    for name in definitions(tool, "file").keys() & parameters.keys():
        parameters[name] = shutil.copy(
            parameters[name], folder / f"={FOLDER}{Path(parameters[name]).suffix}"
        )
    extra = definitions(tool, "fileDestination").keys() & {"REPORT", "SUMMARY"}
    parameters |= {n: folder / ("r.html" if n == "REPORT" else "s.json") for n in extra}
    results = run(tool, **parameters)

    answer = case.answer_in(results)
    assert answer.numbers == pytest.approx(plain.answer.numbers, rel=1e-4)
    assert {n: len(t) for n, t in answer.tables.items()} == {
        n: len(t) for n, t in plain.answer.tables.items()
    }
    assert all(Path(results[name]).is_file() for name in case.files)
    for name in answer.tables:
        if (layer := open_layer(results[name])).isSpatial():
            check_map(layer)
    for name in answer.rasters:
        layer = QgsRasterLayer(results[name])
        assert "raster_value" in layer.mapTipTemplate()
        assert not re.search(r"<script|\[% 7", layer.mapTipTemplate())
    if extra:
        page = Path(results["REPORT"]).read_text("utf-8")
        assert "<script" not in page and "é&#39;&#34;&lt;script&gt;x&lt;/script&gt;[% 7*191" in page
        summary = json.loads(Path(results["SUMMARY"]).read_text("utf-8"))
        assert any(HOSTILE in value for value in summary["parameters"].values())


def test_a_path_in_which_qgis_opens_no_geopackage_is_refused(tmp_path):
    assert "'%20' in its path" in refusal("exampledata", OUTPUT=tmp_path / "a%20b.gpkg")


def with_formulas(case):
    case = with_text(case, lambda name: f"={name}", lambda label: f"@{label}")
    starts = [FORMULA, f"+{FORMULA}", f"-1+{FORMULA}", f"\t{FORMULA}", f"of:{FORMULA}"]
    return case.with_each_layer(
        lambda data: data.with_column("note", (starts * len(data))[: len(data)]).with_column(
            "signed", ["-1.5"] * len(data)
        )
    )


@every_reader
def test_a_csv_file_holds_no_formula(tool, tmp_path):
    case = with_formulas(case_of(tool))
    tables = {
        name: tmp_path / f"{name}.csv" for name in definitions(tool, "sink") if name in case.files
    }
    run(tool, **case.into(tmp_path) | tables)
    for path in tmp_path.glob("*.csv"):
        rows = list(csv.reader(path.open(encoding="utf-8-sig", newline="")))
        cells = {cell for row in rows for cell in row}
        assert not [cell for cell in cells if re.match(r"\s*([=@]|[+-].*[(=])", cell)], path.name
        if "note" in rows[0] and rows[1:]:
            assert "-1.5" in cells and any(cell.startswith("'") for cell in cells)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_spreadsheet_holds_no_formula(suffix, tmp_path):
    case, path = with_formulas(case_of("smeed")), tmp_path / f"out.{suffix}"
    written = Data.of(run("smeed", **case.inputs(), OUTPUT=path)["OUTPUT"])
    with zipfile.ZipFile(path) as book:
        text = b"".join(book.read(name) for name in book.namelist())
    assert b"<f>" not in text and b"table:formula" not in text
    assert written.columns["note"][0] == FORMULA and written.columns[ROW][1] == 1


def test_stan_runs_in_a_hostile_folder_on_hostile_names(tmp_path, monkeypatch):
    pytest.importorskip("cmdstanpy")
    (folder := tmp_path / FOLDER).mkdir()
    case = with_text(case_of("bayesianrates"), lambda n: n + HOSTILE, lambda v: v + HOSTILE)
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    settings = {"FAMILY": 2, "SPATIAL": 1, "CHAINS": 2}
    built_in, stan = (case.attempt(True, ENGINE=engine, **settings) for engine in (0, 1))
    fitted = [answer.tables["OUTPUT"].columns["fitted"] for answer in (built_in, stan)]
    assert fitted[1] == pytest.approx(fitted[0], rel=0.1) and not list(folder.iterdir())
