"""Each tool and model in the batch dialog, and each model in the designer."""

from processing.core.ProcessingResults import resultsList
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import QgsApplication, QgsProcessing, QgsProject
from qgis.PyQt.QtWidgets import QMenu, QTextEdit
from qgis.utils import iface

from driver import screenshot, wait, windows


def scenario(runs):
    return {
        "batches": {tool: in_batch_dialog(tool, parameters) for tool, parameters in runs.items()},
        "designers": designers(),
    }


def in_batch_dialog(tool, parameters):
    """One row, in which the outputs that are on by default are temporary."""
    project = QgsProject.instance()
    project.clear()
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"roadrisk:{tool}")
    dialog = BatchAlgorithmDialog(algorithm, iface.mainWindow())
    dialog.show()
    panel = dialog.mainWidget()
    outputs = [d.name() for d in algorithm.destinationParameterDefinitions() if d.createByDefault()]
    row = {
        "PARAMETERS": parameters,
        "OUTPUTS": dict.fromkeys(outputs, QgsProcessing.TEMPORARY_OUTPUT),
    }
    panel.load_batch_file_3_40_version({"rows": [row]})
    panel.checkLoadLayersOnCompletion.setChecked(True)
    before = len(resultsList.getResults())
    dialog.runButton().click()
    if refused := dialog.messageBar().currentItem():
        raise RuntimeError(f"{tool}: {refused.text()}")
    wait(dialog.runButton().isEnabled)
    seen = {
        "log": dialog.findChild(QTextEdit, "txtLog").toPlainText(),
        "reports": len(windows("ReportDialog")),
        "listed": [result.name for result in resultsList.getResults()[before:]],
        "has_report": "REPORT" in map(str.upper, outputs),
        "renderers": [
            layer.renderer().type() for layer in project.mapLayers().values() if layer.isSpatial()
        ],
    }
    dialog.close()
    return seen


def designers():
    """Leaves a picture of each model."""
    menus = iface.pluginMenu().findChildren(QMenu)
    seen = {}
    for action in next(m for m in menus if m.title() == "Edit a Copy of a Model").actions():
        action.trigger()
        (designer,) = windows("ModelerDialog")
        designer.resize(1560, 940)
        model = designer.model()
        screenshot(model.name(), designer)
        parts = [*model.parameterComponents().values(), *model.childAlgorithms().values()]
        parts += [
            o for step in model.childAlgorithms().values() for o in step.modelOutputs().values()
        ]
        seen[model.name()] = {
            "valid": model.validate()[0],
            "file": model.sourceFilePath(),
            "boxes": [
                [p.position().x(), p.position().y(), p.size().width(), p.size().height()]
                for p in parts
            ],
        }
        designer.close()
    return seen
