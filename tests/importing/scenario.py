"""A folder of crash files through the dialog, onto the map."""

from qgis.utils import iface

from driver import layer_named, run_in_dialog, screenshot


def scenario(files):
    log = run_in_dialog("importcrashes", {"INPUT": files})
    crashes, rejected = layer_named("Crashes"), layer_named("Rejected rows")
    iface.mapCanvas().setExtent(crashes.extent())
    screenshot("imported")
    return {
        "log": log,
        "counts": [crashes.featureCount(), rejected.featureCount()],
        "legend": [category.label() for category in crashes.renderer().categories()],
        "comment": crashes.fields().field("light").comment(),
    }
