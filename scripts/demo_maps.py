"""A QGIS project and map pictures from output files, with the styles that those were saved with."""

from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsLayoutExporter,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsVectorLayer,
)


def save_project_and_maps(folder: Path, maps: dict[str, dict[str, str]]) -> None:
    application = QgsApplication([], False)
    application.initQgis()
    project = QgsProject.instance()
    for index, (name, sources) in enumerate(maps.items()):
        group = project.layerTreeRoot().addGroup(name.capitalize())
        layers = [_open(f"{folder / source}", title) for title, source in sources.items()]
        for layer in layers:
            project.addMapLayer(layer, False)
            group.addLayer(layer)
        group.setItemVisibilityChecked(index == 0)
        if index == 0:
            project.setCrs(layers[-1].crs())
            view = QgsReferencedRectangle(layers[-1].extent(), layers[-1].crs())
            project.viewSettings().setDefaultViewExtent(view)
        _export(project, layers, folder / f"{name}.png")
    if not project.write(str(folder / "roadrisk.qgz")):
        raise OSError(project.error())
    project.clear()
    application.exitQgis()


def _open(source: str, title: str) -> QgsMapLayer:
    layer = (QgsRasterLayer if source.endswith(".tif") else QgsVectorLayer)(source, title)
    if not layer.isValid():
        raise OSError(f"{source} does not open")
    if title == "Roads":
        layer.setOpacity(0.45)
    return layer


def _export(project: QgsProject, layers: list[QgsMapLayer], target: Path) -> None:
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(297, 180))
    picture = QgsLayoutItemMap(layout)
    picture.attemptResize(QgsLayoutSize(190, 180))
    picture.setCrs(layers[-1].crs())
    picture.setLayers(layers)
    picture.zoomToExtent(layers[-1].extent().scaled(1.02))
    layout.addLayoutItem(picture)

    legend = QgsLayoutItemLegend(layout)
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().clear()
    for layer in reversed(layers):
        legend.model().rootGroup().addLayer(layer)
    legend.attemptMove(QgsLayoutPoint(192, 8))
    layout.addLayoutItem(legend)

    if not QgsLayoutExporter(layout).renderPageToImage(0, dpi=100).save(str(target)):
        raise OSError(f"{target} could not be written")
