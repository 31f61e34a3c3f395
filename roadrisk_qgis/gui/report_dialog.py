"""A window that shows a report after a run."""

import base64
import shutil
from pathlib import Path

from qgis import utils
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QImage
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from ..reports.document import FIGURE_PIXELS
from ..translation import tr


class _Page(QTextBrowser):
    def loadResource(self, kind: int, url: QUrl) -> QImage:
        """Qt's own scaling drops pixels, which makes a figure's text ragged."""
        image = QImage.fromData(base64.b64decode(url.path().partition(",")[2]))
        width = round(FIGURE_PIXELS * self.devicePixelRatioF())
        return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class ReportDialog(QDialog):
    def __init__(self, path: str, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self._path = path
        self.setWindowTitle(tr("{}: report").format(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, min(860, self.screen().availableGeometry().height() - 80))

        self.page = _Page(self)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.setStyleSheet("QTextBrowser { background: white; }")
        self.page.document().setDocumentMargin(20)
        self.page.setHtml(Path(path).read_text(encoding="utf-8"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, self)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        buttons.addButton(tr("Open in Browser"), role).clicked.connect(self._open_in_browser)
        buttons.addButton(tr("Save As…"), role).clicked.connect(self._save_as)
        layout = QVBoxLayout(self)
        layout.addWidget(self.page)
        layout.addWidget(buttons)

    def _open_in_browser(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))

    def _save_as(self) -> None:
        target, _ = QFileDialog.getSaveFileName(
            self, tr("Save Report"), "report.html", "HTML (*.html)"
        )
        try:
            if target:
                shutil.copyfile(self._path, target)
        except OSError as error:
            QMessageBox.warning(
                self, tr("Save Report"), tr("The report could not be saved: {}").format(error)
            )


_open: list[ReportDialog] = []
"""Without a reference from Python, the window would stay but its buttons would go dead."""


def show_report(path: str, title: str) -> None:
    """The dialog belongs to the main window, so that it outlives the tool's."""
    dialog = ReportDialog(path, title, utils.iface.mainWindow() if utils.iface else None)
    _open.append(dialog)
    dialog.finished.connect(lambda: _open.remove(dialog))
    dialog.show()
