"""Weather onto roads, then the regional check, through their dialogs."""

from qgis.core import QgsProject, QgsVectorLayer
from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(stations, counts, areas):
    layers = {"stations": stations, "counts": counts, "areas": areas}
    layers = {name: QgsVectorLayer(source, name) for name, source in layers.items()}
    QgsProject.instance().addMapLayers(list(layers.values()))
    runs = {
        "krigeweather": {
            "STATIONS": layers["stations"],
            "VALUES": ["snowfall"],
            "TARGETS": layers["counts"],
        },
        "stationarity": {
            "INPUT": layers["counts"],
            "VALUE": "ratio",
            "SAMPLE_SIZE": "crashes",
            "REGIONS": layers["areas"],
        },
    }
    seen = {}
    for (tool, parameters), output in zip(
        runs.items(), ["Features with weather", "Regions with verdicts"], strict=True
    ):
        run_in_dialog(tool, parameters)
        (report,) = windows("ReportDialog")
        screenshot(f"{tool}-report", report)
        seen[tool] = [layer_named(output).renderer().type(), report.page.toPlainText()]
        report.close()
        iface.zoomFull()
        screenshot(f"{tool}-map")
    return seen
