"""Bayesian rates of a panel, from the dialog, and the saved layer opened again."""

from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot, windows


def scenario(panel, saved, count, exposure, period):
    layer = iface.addVectorLayer(panel, "panel", "ogr")
    parameters = {"INPUT": layer, "COUNT": count, "EXPOSURE": exposure, "PERIOD": period}
    run_in_dialog("bayesianrates", parameters)
    (report,) = windows("ReportDialog")
    screenshot("rates-report", report)
    report.close()
    iface.zoomFull()
    screenshot("rates")
    layers = [layer_named("Rates"), layer_named("Probability of a high rate")]
    layers.append(iface.addVectorLayer(saved, "saved", "ogr"))
    return [
        [one.renderer().classAttribute(), one.temporalProperties().isActive()] for one in layers
    ]
