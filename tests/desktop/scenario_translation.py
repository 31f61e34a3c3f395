"""Every text of the menu, the tools and the windows, as the user sees it."""

from qgis.core import QgsApplication
from qgis.PyQt.QtWidgets import QAbstractButton, QDockWidget, QMenu
from qgis.utils import iface

from driver import windows


def scenario():
    menu = next(a.menu() for a in iface.pluginMenu().actions() if a.text() == "RoadRisk")
    actions = [a for m in (menu, *menu.findChildren(QMenu)) for a in m.actions() if a.text()]
    texts = [action.text() for action in actions]
    for action in menu.actions()[-2:]:
        action.trigger()
    explorer = iface.mainWindow().findChild(QDockWidget, "RoadRiskSeverityExplorer")
    (installer,) = windows("InstallerDialog")
    texts += [explorer.windowTitle(), explorer.status.text(), explorer.pick.text()]
    texts += [button.text() for button in explorer.pages.findChildren(QAbstractButton)]
    texts += [installer.windowTitle(), installer.headline.text(), installer.install_button.text()]

    provider = QgsApplication.processingRegistry().providerById("roadrisk")
    for tool in (listed.create() for listed in provider.algorithms()):
        texts += [tool.displayName(), tool.group(), tool.shortDescription()]
        texts += tool.shortHelpString().split("\n\n")
        texts += [output.description() for output in tool.outputDefinitions()]
        for parameter in tool.parameterDefinitions():
            texts += [parameter.description(), parameter.help()]
            texts += parameter.options() if parameter.type() == "enum" else []
    return {"texts": list(filter(None, texts)), "ids": [a.id() for a in provider.algorithms()]}
