"""What QGIS loads: the Processing provider, and in the desktop a menu and the explorer."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QCoreApplication, Qt

from ..processing_algorithms.framework import lifetime
from ..processing_algorithms.framework.base import GROUPS
from ..processing_algorithms.framework.workflows import GROUP, Workflow
from ..processing_algorithms.packages.tool import InstallPackages
from ..processing_algorithms.provider import RoadRiskProvider
from .translation import install_translator, tr


class RoadRiskPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._translator = install_translator()
        self._provider: RoadRiskProvider | None = None
        self._menu: Any = None
        self._explorer: Any = None
        self._installer: Any = None

    def initProcessing(self) -> RoadRiskProvider:
        if self._provider is None:
            lifetime.load()
            self._provider = RoadRiskProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)
        return self._provider

    def initGui(self) -> None:
        provider = self.initProcessing()
        self._menu = self._iface.pluginMenu().addMenu(provider.icon(), "RoadRisk")
        for group in GROUPS:
            self._menu.addSeparator()
            for tool in provider.algorithms():
                if tool.groupId() == group and tool.name() != InstallPackages.tool_id:
                    action = self._menu.addAction(tool.icon(), f"{tool.displayName()}…")
                    action.triggered.connect(partial(_open_dialog, tool.id()))
        self._menu.addSeparator()
        self._add_models(provider)
        explorer = self._menu.addAction(provider.icon(), tr("Severity Explorer"))
        explorer.triggered.connect(self._show_explorer)
        self._menu.addAction(tr("Install Packages…")).triggered.connect(self._show_installer)

    def _add_models(self, provider: RoadRiskProvider) -> None:
        models = self._menu.addMenu(tr(GROUP))
        copies = self._menu.addMenu(tr("Edit a Copy of a Model"))
        for model in provider.algorithms():
            if isinstance(model, Workflow):
                action = models.addAction(model.icon(), f"{model.displayName()}…")
                action.triggered.connect(partial(_open_dialog, model.id()))
                action = copies.addAction(model.icon(), f"{model.displayName()}…")
                action.triggered.connect(partial(_edit_a_copy, model.path))

    def _show_installer(self, checked: bool = False) -> None:
        from ..processing_algorithms.packages.dialog import InstallerDialog

        if self._installer is None:
            self._installer = InstallerDialog(self._iface.mainWindow())
        self._installer.show()
        self._installer.raise_()

    def _show_explorer(self, checked: bool = False) -> None:
        if self._explorer is None:
            try:
                from ..processing_algorithms.severity.explorer.dock import SeverityExplorer
            except Exception as error:
                from .packages.blame import package_fault

                if not (fault := package_fault("The explorer", error)):
                    raise
                self._iface.messageBar().pushCritical("RoadRisk", fault)
                return
            self._explorer = SeverityExplorer(self._iface.mapCanvas(), self._iface.mainWindow())
            # As a tab, because beneath the toolbox there is no room for the plots.
            right = Qt.DockWidgetArea.RightDockWidgetArea
            self._iface.addTabifiedDockWidget(right, self._explorer, [], True)
        self._explorer.setUserVisible(True)

    def unload(self) -> None:
        if self._installer is not None:
            self._installer.reject()
            self._installer.deleteLater()
        if self._explorer is not None:
            self._explorer.close()
            self._iface.removeDockWidget(self._explorer)
            self._explorer.deleteLater()
        if self._menu is not None:
            self._iface.pluginMenu().removeAction(self._menu.menuAction())
            self._menu.deleteLater()
        if results_viewer := sys.modules.get(f"{__package__}.gui.results_viewer"):
            results_viewer.restore()
        if self._provider is not None:
            lifetime.unload()
            QgsApplication.processingRegistry().removeProvider(self._provider)
        QCoreApplication.removeTranslator(self._translator)
        self._menu = self._provider = self._explorer = self._installer = None


def _open_dialog(tool_id: str, checked: bool = False) -> None:
    from qgis import processing

    processing.execAlgorithmDialog(tool_id)


def _edit_a_copy(path: Path, checked: bool = False) -> None:
    """The copy has no file, so saving asks for one and leaves the plugin's own alone."""
    from processing.modeler.ModelerDialog import ModelerDialog

    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(path))
    designer = ModelerDialog.create(model)
    own_models = QgsApplication.processingRegistry().providerById("model")
    # QGIS 4.2 has no signal for a save, so there the toolbox is renewed when the designer closes.
    getattr(designer, "update_model", designer.destroyed).connect(own_models.refreshAlgorithms)
    designer.show()
