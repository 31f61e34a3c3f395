"""A window that shows a report after a run."""

import shutil
from pathlib import Path

from qgis import utils
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)


class ReportDialog(QDialog):
    def __init__(self, path: str, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self._path = path
        self.setWindowTitle(f"{title}: report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, min(860, self.screen().availableGeometry().height() - 80))

        self.page = QTextBrowser(self)
        self.page.setStyleSheet("QTextBrowser { background: white; }")
        self.page.document().setDocumentMargin(20)
        self.page.setHtml(Path(path).read_text(encoding="utf-8"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, self)
        buttons.rejected.connect(self.close)
        role = QDialogButtonBox.ButtonRole.ActionRole
        buttons.addButton("Open in Browser", role).clicked.connect(self._open_in_browser)
        buttons.addButton("Save As…", role).clicked.connect(self._save_as)
        layout = QVBoxLayout(self)
        layout.addWidget(self.page)
        layout.addWidget(buttons)

    def _open_in_browser(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))

    def _save_as(self) -> None:
        target, _ = QFileDialog.getSaveFileName(self, "Save Report", "report.html", "HTML (*.html)")
        try:
            if target:
                shutil.copyfile(self._path, target)
        except OSError as error:
            QMessageBox.warning(self, "Save Report", f"The report could not be saved: {error}")


def show_report(path: str, title: str) -> None:
    """The main window owns the dialog, so that it outlives the tool's."""
    ReportDialog(path, title, utils.iface.mainWindow() if utils.iface else None).show()
