"""A window that shows which packages are missing, and runs the installpackages tool."""

from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...roadrisk_qgis.packages import private
from ...roadrisk_qgis.packages.cmdstan import find_cmdstan
from ...roadrisk_qgis.packages.status import Status, requirements_named, tried
from ...roadrisk_qgis.translation import tr
from .tool import needed_by

_running: set[object] = set()
"""A task uses its context and feedback until it ends, even if the plugin is unloaded first."""


class _Feedback(QgsProcessingFeedback):
    """Signals carry the lines from the task's thread to the window's."""

    logged = pyqtSignal(str)
    failed = pyqtSignal(str)

    def pushConsoleInfo(self, info: str | None) -> None:
        self.logged.emit(info)

    def reportError(self, error: str | None, fatalError: bool = False) -> None:
        self.failed.emit(error)


class InstallerDialog(QDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("RoadRisk: Install Packages"))
        self.resize(880, 480)
        self._feedback: _Feedback | None = None
        self._error = ""

        self.headline = _label()
        self.headline.setStyleSheet("font-weight: bold")
        self.table = QTableWidget(0, 3)
        self.table.setHorizontalHeaderLabels([tr("Package"), tr("State"), tr("Needed by")])
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setStyleSheet("QTableWidget::item { padding: 0 6px; }")
        self.table.verticalHeader().hide()
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.itemChanged.connect(self._enable)
        self._stan = _label()
        self.build_stan = QCheckBox(tr("Download and build it"))
        self.build_stan.toggled.connect(self._enable)
        self._choose = QPushButton(tr("Use Folder…"))
        self._choose.setAutoDefault(False)
        self._choose.clicked.connect(self._choose_cmdstan)
        self.log = QPlainTextEdit()
        self.log.setReadOnly(True)
        self.log.setMinimumHeight(140)
        self.log.hide()
        self._busy = QProgressBar()
        self._busy.setRange(0, 0)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.install_button = buttons.addButton(
            tr("Install"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.install_button.clicked.connect(self._install)
        self.install_button.setDefault(True)
        self.stop_button = buttons.addButton(tr("Stop"), QDialogButtonBox.ButtonRole.ActionRole)
        self.stop_button.clicked.connect(self._stop)

        stan = QHBoxLayout()
        stan.addWidget(self._stan, 1)
        stan.addWidget(self.build_stan)
        stan.addWidget(self._choose)
        where = tr("No package of QGIS is changed. The ticked ones are downloaded with pip into {}")
        layout = QVBoxLayout(self)
        layout.addWidget(self.headline)
        layout.addWidget(_label(where.format(private.folder())))
        layout.addWidget(self.table, 3)
        layout.addLayout(stan)
        layout.addWidget(self.log, 1)
        layout.addWidget(self._busy)
        layout.addWidget(buttons)

    def showEvent(self, event: Any) -> None:
        if self._feedback is None and not event.spontaneous():
            self._refresh()
        super().showEvent(event)

    def reject(self) -> None:
        self._stop()
        super().reject()

    def _refresh(self) -> None:
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)  # Each package is imported.
        try:
            statuses = sorted(map(tried, requirements_named([])), key=lambda status: status.works)
        finally:
            QApplication.restoreOverrideCursor()
        self.table.setRowCount(len(statuses))
        for row, status in enumerate(statuses):
            for column, cell in enumerate(_cells(status)):
                self.table.setItem(row, column, cell)
        missing = sum(status.missing for status in statuses)
        lines = [status.problem for status in statuses if not (status.works or status.missing)]
        if missing:
            lines.insert(0, tr("Packages missing: {0} of {1}.").format(missing, len(statuses)))
        self.headline.setText(
            "\n".join(lines) or tr("All packages are present. The tools are ready.")
        )
        found = find_cmdstan()
        stan = tr("CmdStan (optional, for the Stan engine): {}")
        self._stan.setText(stan.format(found or tr("not found")))
        self.build_stan.setChecked(False)
        self.build_stan.setVisible(found is None)
        self._enable()

    def _ticked(self) -> list[str]:
        cells = (self.table.item(row, 0) for row in range(self.table.rowCount()))
        return [c.text() for c in cells if c and c.checkState() == Qt.CheckState.Checked]

    def _enable(self, *changed: object) -> None:
        idle = self._feedback is None
        self.install_button.setEnabled(idle and bool(self._ticked() or self.build_stan.isChecked()))
        for widget in (self.table, self.build_stan, self._choose):
            widget.setEnabled(idle)
        for widget in (self.stop_button, self._busy):
            widget.setVisible(not idle)

    def _choose_cmdstan(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, tr("CmdStan's Folder")):
            self._run({"CMDSTAN_FOLDER": folder})

    def _install(self) -> None:
        names, stan = ",".join(self._ticked()), self.build_stan.isChecked()
        self.headline.setText(tr("Installing. You can go on working in QGIS."))
        self._run({"INSTALL": bool(names), "PACKAGES": names, "INSTALL_CMDSTAN": stan})

    def _stop(self) -> None:
        if self._feedback is not None:
            self._feedback.cancel()

    def _run(self, parameters: dict[str, object]) -> None:
        self._feedback, self._error = _Feedback(), ""
        self._feedback.logged.connect(self._on_line)
        self._feedback.failed.connect(self._on_error)
        self.log.clear()
        self._enable()
        tool = QgsApplication.processingRegistry().algorithmById("roadrisk:installpackages")
        context = QgsProcessingContext()
        task = QgsProcessingAlgRunnerTask(tool, parameters, context, self._feedback)
        held = (task, context, self._feedback)
        _running.add(held)
        task.executed.connect(self._on_end)
        task.destroyed.connect(lambda: _running.discard(held))
        QgsApplication.taskManager().addTask(task)

    def _on_line(self, line: str) -> None:
        self.log.show()
        self.log.appendPlainText(line)

    def _on_error(self, error: str) -> None:
        """Its later lines repeat the end of the log."""
        self._error = self._error or error.partition("\n")[0]

    def _on_end(self, succeeded: bool, results: object) -> None:
        self._feedback = None
        self._refresh()
        if not succeeded:
            self.headline.setText(self._error or tr("Cancelled."))


def _label(text: str = "") -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


def _cells(status: Status) -> list[QTableWidgetItem]:
    texts = (status.requirement.name, status.summary, needed_by(status.requirement))
    name, state, _ = cells = [QTableWidgetItem(text) for text in texts]
    for cell in cells:
        cell.setFlags(Qt.ItemFlag.ItemIsEnabled)
    if status.can_be_installed:
        name.setFlags(name.flags() | Qt.ItemFlag.ItemIsUserCheckable)
        name.setCheckState(Qt.CheckState.Checked)
    icon = "mIconSuccess.svg" if status.works else "mIconWarning.svg"
    state.setIcon(QgsApplication.getThemeIcon(icon))
    return cells
