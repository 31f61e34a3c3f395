"""From roads and crashes to ranked segments, ranked junctions and corridors, in the dialogs."""

from qgis.core import QgsProcessingOutputLayerDefinition, QgsProject
from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(roads, crashes, traffic):
    roads = iface.addVectorLayer(roads, "roads", "ogr")
    crashes = iface.addVectorLayer(crashes, "crashes", "ogr")
    seen = {}

    def look(name, *layers):
        for report in windows("ReportDialog"):
            screenshot(f"{name}-report", report)
            seen[name] = report.page.toPlainText()
            report.close()
        for node in QgsProject.instance().layerTreeRoot().findLayers():
            node.setItemVisibilityChecked(node.name() in layers)
            node.setExpanded(node.name() in layers)
        iface.mapCanvas().setExtent(layer_named(layers[0]).extent())
        screenshot(name)
        layer_named(layers[0]).setName(name)

    points = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", QgsProject.instance())
    run_in_dialog("segmentroads", {"INPUT": roads, "AADT": traffic, "JUNCTIONS": points})
    parameters = {"ROADS": layer_named("Segments"), "JUNCTIONS": layer_named("Junctions")}
    run_in_dialog("countcrashes", parameters | {"CRASHES": crashes})
    for name, layer, aadt in (
        ("segments", "Roads with counts", traffic),
        ("junctions", "Junctions with counts", "entering"),
    ):
        run_in_dialog(
            "screennetwork", {"INPUT": layer_named(layer), "COUNT": "crashes", "AADT": aadt}
        )
        look(name, "Ranked sites")
    run_in_dialog("highinjurynetwork", {"ROADS": roads, "CRASHES": crashes})
    look("corridors", "Corridors")
    return seen
