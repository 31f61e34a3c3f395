"""A QGIS project, map pictures and a page of them, from output files with their saved styles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from map_layout import map_layout, save_picture
from qgis.core import (
    QgsApplication,
    QgsLineSymbol,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

_INDEX = """<!doctype html><meta charset="utf-8"><title>RoadRisk demo</title>
<style>
  body { font-family: sans-serif; margin: 2em; color: #222 }
  main { display: grid; gap: 2em; grid-template-columns: repeat(auto-fill, minmax(26em, 1fr)) }
  h2 { font-size: 1.1em; margin: 0 } p { margin: .3em 0 } img { width: 100% }
</style>
<h1>RoadRisk demo</h1>
<p>The tools on a simulated region. roadrisk.qgz has every map, as a group and a print layout.</p>
<br><main>{% for map in maps %}<section>
  <h2>{{ map.title }}</h2>
  <p><code>roadrisk:{{ map.tool }}</code>
  {% if reports[map.tool] %}· <a href="{{ reports[map.tool] }}">Report</a>{% endif %}</p>
  {% if map.name in drawn %}<a href="{{ map.name }}.png"><img src="{{ map.name }}.png" alt=""></a>
  {% else %}<p>The result is a table, with no map.</p>{% endif %}
</section>{% endfor %}</main>
"""


@dataclass(frozen=True)
class Map:
    name: str
    title: str
    tool: str
    layers: Mapping[str, str]
    """Legend title and file, topmost first."""
    backdrop: str | None = None
    """Roads to draw thinly, for orientation."""
    remark: str = ""


def save_project_and_maps(folder: Path, maps: Sequence[Map]) -> None:
    application = QgsApplication([], False)
    application.initQgis()
    project = QgsProject.instance()
    for shown in maps:
        layers = _layers(folder, shown)
        group = project.layerTreeRoot().addGroup(shown.title)
        for layer in layers:
            project.addMapLayer(layer, False)
            group.addLayer(layer)
        group.setItemVisibilityChecked(shown is maps[0])
        group.setExpanded(shown is maps[0])
        if shown is maps[0]:
            project.setCrs(layers[-1].crs())
            view = QgsReferencedRectangle(layers[-1].extent(), layers[-1].crs())
            project.viewSettings().setDefaultViewExtent(view)
        if layers[-1].isSpatial():
            note = f"Simulated data. Made with roadrisk:{shown.tool}.\n{shown.remark}"
            save_picture(
                map_layout(project, layers, shown.title, note), folder / f"{shown.name}.png"
            )
    if not project.write(str(folder / "roadrisk.qgz")):
        raise OSError(project.error())
    project.clear()
    application.exitQgis()


def save_index(folder: Path, maps: Sequence[Map], reports: Mapping[str, object]) -> None:
    drawn = {path.stem for path in folder.glob("*.png")}
    page = jinja2.Template(_INDEX, autoescape=True).render(maps=maps, reports=reports, drawn=drawn)
    (folder / "index.html").write_text(page, encoding="utf-8")


def _layers(folder: Path, shown: Map) -> list[QgsMapLayer]:
    layers = [_open(f"{folder / source}", title) for title, source in shown.layers.items()]
    if shown.backdrop:
        roads = _open(f"{folder / shown.backdrop}", "Roads")
        symbol = QgsLineSymbol.createSimple({"color": "60,60,60,90", "width": "0.12"})
        roads.setRenderer(QgsSingleSymbolRenderer(symbol))
        # Over a raster, which would hide them, and under other lines.
        layers.insert(0 if isinstance(layers[0], QgsRasterLayer) else len(layers), roads)
    return layers


def _open(source: str, title: str) -> QgsMapLayer:
    layer = (QgsRasterLayer if source.endswith(".tif") else QgsVectorLayer)(source, title)
    if not layer.isValid():
        raise OSError(f"{source} does not open")
    return layer
