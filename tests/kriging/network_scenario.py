"""Kriging along roads from its dialog."""

from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(roads, sample_size):
    parameters = {"INPUT": iface.addVectorLayer(roads, "roads", "ogr"), "VALUE": "ratio"}
    run_in_dialog("networkkriging", parameters | {"SAMPLE_SIZE": sample_size})
    (report,) = windows("ReportDialog")
    screenshot("report", report)
    text = report.page.toPlainText()
    report.close()
    screenshot("map")
    return {"report": text, "renderer": layer_named("Roads with predictions").renderer().type()}
