"""The dock in which to click through a severity analysis. It needs only the saved layers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qgis.core import QgsApplication, QgsPointXY, QgsProject, QgsTask, QgsVectorLayer
from qgis.gui import QgsDockWidget, QgsMapCanvas, QgsMapToolEmitPoint, QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QFormLayout,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ....roadrisk_qgis.models.arrays import Ints
from ....roadrisk_qgis.models.errors import Cancelled, InputError
from ....roadrisk_qgis.models.progress import Progress
from ....roadrisk_qgis.models.severity.summaries import CAVEAT
from ....roadrisk_qgis.translation import tr
from ..saved import SavedCrashes, crash_reader
from ..styles import notes_of
from .maps import describe_district, district_maps, feature_at
from .pages import CrashPage, DistrictPage, plain_label

_CRASH_PIXELS = 8


class _Reading(QgsTask):
    def __init__(self, read: Callable[[Progress], SavedCrashes]) -> None:
        super().__init__(
            tr("Reading explained crashes"), QgsTask.Flag.CanCancel | QgsTask.Flag.Silent
        )
        self._read = read
        self.outcome: SavedCrashes | str = tr("Reading the layer was stopped. Choose it again.")

    def run(self) -> bool:
        try:
            self.outcome = self._read(Progress(self._report))
        except InputError as error:
            self.outcome = str(error)
        except Cancelled:
            return False
        return True

    def _report(self, fraction: float) -> None:
        self.setProgress(100 * fraction)
        if self.isCanceled():
            raise Cancelled


class SeverityExplorer(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas, parent: QWidget | None = None) -> None:
        super().__init__(tr("Severity Explorer"), parent)
        self.setObjectName("RoadRiskSeverityExplorer")
        self._canvas, self._tool = canvas, QgsMapToolEmitPoint(canvas)
        self._outline = QgsRubberBand(canvas)
        self._outline.setStrokeColor(QColor("black"))
        self._outline.setFillColor(QColor("transparent"))
        self._outline.setWidth(3)
        self.saved: SavedCrashes | None = None
        self._task: _Reading | None = None
        self._watched: QgsVectorLayer | None = None
        self._maps: list[Callable[[], None]] = []

        self.layers, self.maps, self.classes = QComboBox(), QComboBox(), QComboBox()
        self.pick, self.status = QPushButton(tr("Pick on the Map")), plain_label()
        self.district_page, self.crash_page, self.pages = DistrictPage(), CrashPage(), QTabWidget()
        self._lay_out()
        # One turn of the event loop later, when a new layer has its style and a project is whole.
        self._changed = QTimer(self, singleShot=True, timeout=self._list_layers)
        self._edited = QTimer(self, singleShot=True, interval=300, timeout=self._load)
        QgsProject.instance().layersAdded.connect(self._on_layers_changed)
        QgsProject.instance().layersRemoved.connect(self._on_layers_changed)
        self.openedStateChanged.connect(self._on_opened)
        self.layers.activated.connect(self._load)
        self.maps.activated.connect(self._draw_map)
        self.classes.activated.connect(self._show_class)
        self.pick.clicked.connect(self._set_picking)
        self._tool.setButton(self.pick)
        self._tool.canvasClicked.connect(self._on_map_click)
        self.district_page.everywhere.clicked.connect(self._show_everywhere)
        self.district_page.cell_chosen.connect(self._on_cell)
        self.district_page.swarm.crash_clicked.connect(self._show_crash)

    def _lay_out(self) -> None:
        form = QFormLayout()
        rows = {
            tr("Crashes"): self.layers,
            tr("District map"): self.maps,
            tr("Explain class"): self.classes,
        }
        for label, box in rows.items():
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            box.setMinimumContentsLength(32)
            form.addRow(label, box)
        self.pick.setCheckable(True)
        self.pick.setToolTip(tr("A click picks a district or a crash, as the open tab says."))
        self.pages.addTab(self.district_page, tr("District"))
        self.pages.addTab(self.crash_page, tr("Crash"))
        self.pages.setCornerWidget(self.pick)
        self.setWidget(QWidget())
        layout = QVBoxLayout(self.widget())
        layout.addLayout(form)
        layout.addWidget(self.status)
        layout.addWidget(self.pages, 1)
        layout.addStretch()

    def _on_opened(self, opened: bool) -> None:
        self._set_picking(opened)
        if opened:
            self._list_layers()
        else:
            self.layers.clear()
            self._load()

    def _set_picking(self, on: bool) -> None:
        (self._canvas.setMapTool if on else self._canvas.unsetMapTool)(self._tool)

    def _on_layers_changed(self, *layers: Any) -> None:
        if not self.isHidden():
            self._changed.start()

    def _list_layers(self) -> None:
        """The newest run is shown, unless the user was looking at one that is still there."""
        listed = [self.layers.itemData(at) for at in range(self.layers.count())]
        chosen, found = self.layers.currentData(), _results("crashes")
        self.layers.clear()
        for layer in found:
            self.layers.addItem(layer.name(), layer.id())
        new = [layer.id() for layer in found if layer.id() not in listed]
        self.layers.setCurrentIndex(max(self.layers.findData(new[-1] if new else chosen), 0))
        if self._crashes() is not self._watched or not found:
            self._load()
        else:
            self._list_maps()

    def _crashes(self) -> QgsVectorLayer | None:
        return QgsProject.instance().mapLayer(self.layers.currentData() or "")

    def _districts(self) -> QgsVectorLayer | None:
        run = notes_of(crashes).get("run") if (crashes := self._crashes()) is not None else None
        return next((d for d in _results("districts") if notes_of(d).get("run") == run), None)

    def _load(self) -> None:
        """Read in the background, and once: every click then works on arrays."""
        if self._task is not None and not sip.isdeleted(self._task):
            self._task.cancel()
        if self._watched is not None and not sip.isdeleted(self._watched):
            self._watched.dataChanged.disconnect(self._edited.start)
        self._task, self._watched = None, self._crashes()
        if self._watched is None:
            self._show(
                tr("Run Severity factors (SHAP), or open a layer of crashes that it explained.")
            )
            return
        self._watched.dataChanged.connect(self._edited.start)
        try:
            self._task = _Reading(crash_reader(self._watched))
        except InputError as error:
            self._show(str(error))
            return
        self._show(tr("Reading the crashes…"))
        self._task.taskCompleted.connect(self._on_read)
        self._task.taskTerminated.connect(self._on_read)
        QgsApplication.taskManager().addTask(self._task)

    def _on_read(self) -> None:
        if self._task is not None and self.sender() is self._task:
            self._show(self._task.outcome)

    def _show(self, outcome: SavedCrashes | str) -> None:
        """The crashes, or why there are none."""
        self.saved = None if isinstance(outcome, str) else outcome
        self._outline.reset()
        self.classes.clear()
        self.pages.setVisible(self.saved is not None)
        self.crash_page.show_nothing()
        self._list_maps()
        if isinstance(outcome, str):
            self.status.setText(outcome)
            return
        found = notes_of(self._crashes()).get("beats_frequencies")
        no_gain = tr(
            "This model shows no gain over the class frequencies, so these plots may be noise."
        )
        self.status.setText(CAVEAT if found else f"{no_gain} {CAVEAT}")
        self.classes.addItems(outcome.classes.labels)
        self.classes.setCurrentIndex(len(outcome.classes) - 1)
        self.district_page.show_district(outcome, None)

    def _list_maps(self) -> None:
        layer, chosen = self._districts(), self.maps.currentText()
        ready = self.saved is not None and layer is not None
        maps = district_maps(layer, self.saved.classes.severe_words) if self.saved and ready else []
        self._maps = [draw for _, draw in maps]
        self.maps.clear()
        self.maps.addItems([title for title, _ in maps] or [tr("No district layer of this run")])
        self.maps.setCurrentText(chosen)
        self.maps.setEnabled(ready)

    def _draw_map(self, index: int) -> None:
        self._maps[index]()

    def _on_map_click(self, point: QgsPointXY, button: Any) -> None:
        crashes, districts, saved = self._crashes(), self._districts(), self.saved
        if saved is None or crashes is None:
            return
        if districts is None or self.pages.currentWidget() is self.crash_page:
            feature = feature_at(self._canvas, crashes, point, _CRASH_PIXELS)
            if feature is not None and len(rows := np.flatnonzero(saved.ids == feature.id())):
                self._show_crash(int(rows[0]))
        elif (feature := feature_at(self._canvas, districts, point, 1)) is None:
            self._show_everywhere()
        else:
            try:
                self.district_page.show_district(saved, *describe_district(districts, feature))
            except KeyError:
                self.status.setText(tr("The district layer has lost fields. Run the tool again."))
            crashes.removeSelection()
            self._outline.setToGeometry(feature.geometry(), districts)

    def _show_everywhere(self) -> None:
        if self.saved:
            self._select(self.saved.ids[:0])
            self._outline.reset()
            self.district_page.show_district(self.saved, None)

    def _on_cell(self, predicted: int, ids: Ints) -> None:
        self._select(ids)
        self._show_class(predicted)

    def _show_crash(self, row: int) -> None:
        if self.saved:
            self._select(self.saved.ids[[row]])
            self.crash_page.show_crash(self.saved, row)
            self.pages.setCurrentWidget(self.crash_page)
            self.crash_page.show_class(self.classes.currentIndex())

    def _show_class(self, k: int) -> None:
        self.classes.setCurrentIndex(k)
        self.district_page.show_class(k)
        self.crash_page.show_class(k)

    def _select(self, ids: Ints) -> None:
        if (layer := self._crashes()) is not None:
            layer.selectByIds(ids.tolist())


def _results(role: str) -> list[QgsVectorLayer]:
    layers = QgsProject.instance().mapLayers().values()
    return [layer for layer in layers if notes_of(layer).get("role") == role]
