"""Write a page for each tool and model from its own definitions: tool_pages.py."""

import re
from collections.abc import Iterator, Sequence

from headless import english_algorithms
from qgis.core import Qgis, QgsProcessingAlgorithm, QgsProcessingParameterDefinition

from roadrisk.processing_algorithms.framework.base import GROUPS, NEW_FIELDS
from roadrisk.processing_algorithms.framework.workflows import GROUP_ID
from roadrisk.roadrisk_qgis.about import ROOT
from roadrisk.roadrisk_qgis.layers.fields import Field

FOLDER = ROOT / "docs" / "tools"
GUIDES = {
    "aggregating": ["aggregatecrashes"],
    "bayesian-rates": ["bayesianrates", "countyrates"],
    "high-injury-network": ["highinjurynetwork"],
    "importing": ["importcrashes"],
    "installing": ["installpackages"],
    "network-kriging": ["networkkriging"],
    "preparing": ["exampledata", "segmentroads", "countcrashes"],
    "regression-kriging": ["regressionkriging", "winterhotspots"],
    "screening": ["screennetwork", "networkscreening"],
    "severity": ["severityshap", "districtseverity"],
    "severity-shares": ["severityshares", "areashares"],
    "smeed": ["smeed"],
    "stationarity": ["stationarity"],
    "weather": ["krigeweather"],
}
_NOTICE = "<!-- Written by `make docs`. Change the help in the tool, and not this page. -->"
_KINDS = {
    "boolean": "Yes or no",
    "crs": "CRS",
    "distance": "Metres",
    "fileDestination": "File",
    "multilayer": "Rasters",
    "rasterDestination": "Raster",
    "sink": "Layer",
    "source": "Layer",
    "string": "Text",
}
_GEOMETRIES = {
    Qgis.ProcessingSourceType.VectorPoint: "Points",
    Qgis.ProcessingSourceType.VectorLine: "Lines",
    Qgis.ProcessingSourceType.VectorPolygon: "Polygons",
    Qgis.ProcessingSourceType.Vector: "Layer or table",
}


def pages(algorithms: Sequence[QgsProcessingAlgorithm]) -> dict[str, str]:
    """Each file's name and text."""
    parts = {f"{tool.name()}.md": _page(tool) for tool in algorithms}
    parts["README.md"] = _index(algorithms)
    return {name: "\n\n".join([_NOTICE, *blocks]) + "\n" for name, blocks in parts.items()}


def _index(algorithms: Sequence[QgsProcessingAlgorithm]) -> Iterator[str]:
    yield "# Tools and models"
    yield "They are in the Processing toolbox under RoadRisk, and in the menu Plugins, RoadRisk."
    for group in (*GROUPS, GROUP_ID):
        tools = sorted(
            (a for a in algorithms if a.groupId() == group), key=lambda a: a.displayName()
        )
        yield f"## {tools[0].group()}"
        rows = [
            [f"[{a.displayName()}]({a.name()}.md)", f"`{a.name()}`", _plain(a.shortDescription())]
            for a in tools
        ]
        yield _table(["Name", "Id", "What it does"], rows)


def _page(tool: QgsProcessingAlgorithm) -> Iterator[str]:
    guide = next(page for page, names in GUIDES.items() if tool.name() in names)
    yield f"# {tool.displayName()}"
    yield f"`{tool.id()}` · [Details and limits](../{guide}.md) · [All tools](README.md)"
    yield from map(_plain, tool.shortHelpString().split("\n\n"))

    inputs = [p for p in tool.parameterDefinitions() if not p.isDestination()]
    for title, advanced in (("Parameters", False), ("Advanced parameters", True)):
        chosen = [p for p in inputs if _has(p, Qgis.ProcessingParameterFlag.Advanced) == advanced]
        if chosen:
            yield f"## {title}"
            rows = [[*_named(p), _kind(p), _default(p), _plain(p.help())] for p in chosen]
            yield _table(["Name", "Label", "Takes", "Default", "Meaning"], rows)

    yield "## Outputs"
    written = {p.name(): p for p in tool.destinationParameterDefinitions()}
    if written:
        rows = [[*_named(p), _kind(p) + _if_asked(p), _holds(p)] for p in written.values()]
        yield _table(["Name", "Label", "Kind", "Holds"], rows)
    if values := [_named(o) for o in tool.outputDefinitions() if o.name() not in written]:
        yield _table(["Value for scripts", "Meaning"], values)
    for name, fields in getattr(tool, "fields", {}).items():
        yield f"## New fields of `{name}`"
        rows = [[f"`{field.shown_name}`", _plain(field.meaning), _unit(field)] for field in fields]
        yield _table(["Field", "Meaning", "Unit"], rows)


def _holds(output: QgsProcessingParameterDefinition) -> str:
    return _plain(output.help().partition(f" {NEW_FIELDS}")[0])


def _unit(field: Field) -> str:
    return _plain(field.unit.replace("{", "<").replace("}", ">"))


def _named(definition: QgsProcessingParameterDefinition) -> list[str]:
    return [f"`{definition.name()}`", _plain(definition.description())]


def _has(parameter: QgsProcessingParameterDefinition, flag: Qgis.ProcessingParameterFlag) -> bool:
    return bool(parameter.flags() & flag)


def _if_asked(parameter: QgsProcessingParameterDefinition) -> str:
    return ", optional" if _has(parameter, Qgis.ProcessingParameterFlag.Optional) else ""


def _kind(parameter: QgsProcessingParameterDefinition) -> str:
    match parameter.type():
        case "enum":
            return "<br>".join(f"{i}: {_plain(text)}" for i, text in enumerate(parameter.options()))
        case "field":
            kind = "Fields" if parameter.allowMultiple() else "Field"
            return f"{kind} of `{parameter.parentLayerParameterName()}`"
        case "expression":
            return f"Expression on `{parameter.parentLayerParameterName()}`"
        case "source":
            return _GEOMETRIES.get(Qgis.ProcessingSourceType(parameter.dataTypes()[0]), "Layer")
        case kind:
            return _KINDS.get(kind, kind.capitalize())


def _default(parameter: QgsProcessingParameterDefinition) -> str:
    match parameter.defaultValue():
        case bool(value):
            return "Yes" if value else "No"
        case int(value) | float(value):
            return f"{value:.12g}"
        case str(value) if value:
            return f"`{value}`"
    return "Optional" if _if_asked(parameter) else "**Required**"


def _plain(text: str) -> str:
    return re.sub(r"([<|*\\]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def main() -> None:
    with english_algorithms() as algorithms:
        written = pages(algorithms)
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for name, text in written.items():
        (FOLDER / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
