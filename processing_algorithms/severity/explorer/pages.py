"""The explorer's two pages: a district's confusion matrix, and one crash."""

from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLabel,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ....roadrisk_qgis.models.arrays import Floats, Ints
from ....roadrisk_qgis.models.severity.districts import LEAST_FOR_QUALITY
from ....roadrisk_qgis.models.severity.quality import confusion
from ....roadrisk_qgis.palette import BLUE, RED, number
from ....roadrisk_qgis.translation import tr
from ..saved import SavedCrashes
from .plots import Plot, bar_chart, decision_chart, swarm_chart, waterfall_chart

_NEGLIGIBLE, _STRONG = 0.005, 0.1


def plain_label(text: str = "", bold: bool = False) -> QLabel:
    """Shows users' text as it is, never as HTML."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setText(text)
    font = label.font()
    font.setBold(bold)
    label.setFont(font)
    return label


def arrows(shap: Floats) -> list[str]:
    """Doubled for an effect that is at least half the crash's strongest, and not small."""
    size = np.abs(shap)
    strength = np.digitize(size, [_NEGLIGIBLE, max(size.max() / 2, _STRONG)])
    return [("↑" if v > 0 else "↓") * n or "–" for v, n in zip(shap, strength, strict=True)]


class TextGrid(QTableWidget):
    """A read-only table that is as high as its rows."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setMaximumWidth(12 * self.fontMetrics().height())
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(False)

    def fill(self, top: Sequence[str], side: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.clear()
        self.setColumnCount(len(top))
        self.setRowCount(len(side))
        self.setHorizontalHeaderLabels(top)
        self.setVerticalHeaderLabels(side)
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.setItem(row, column, item)
        heading = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(heading + self.verticalHeader().length() + 2 * self.frameWidth())


class Page(QScrollArea):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        content = QWidget()
        layout = QVBoxLayout(content)
        for widget in widgets:
            layout.addWidget(widget)
        layout.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)


class DistrictPage(Page):
    cell_chosen = pyqtSignal(int, object)
    """The predicted class, and the crashes' feature ids."""

    def __init__(self) -> None:
        self.title, self.summary, self.cell = plain_label(bold=True), plain_label(), plain_label()
        self.everywhere, self.matrix = QPushButton(tr("Show All Districts")), TextGrid()
        self.bars, self.swarm = Plot(1.15), Plot(2.7)
        parts = self.title, self.summary, self.everywhere, self.matrix, self.cell
        super().__init__(*parts, self.bars, self.swarm)
        self._saved: SavedCrashes | None = None
        self._rows: Ints = np.empty(0, dtype=np.int64)
        self._in_cell = self._rows
        self.matrix.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.matrix.cellClicked.connect(self._choose_cell)

    def show_district(self, saved: SavedCrashes, name: str | None, verdict: str = "") -> None:
        self._saved, self._rows = saved, saved.judged_in(name)
        rows, labels = self._rows, saved.classes.labels
        table = confusion(saved.observed[rows], saved.predicted[rows], len(labels))
        happened = table.sum(axis=1)
        shares = table / np.maximum(happened, 1)[:, None]
        quality = tr("That is too few to judge the model by.")
        if len(rows) >= LEAST_FOR_QUALITY:
            recall = np.diag(shares)[happened > 0].mean()
            quality = tr("{0:.0%} predicted right; macro recall {1:.2f}.").format(
                table.trace() / len(rows), recall
            )
        self.title.setText(tr("All crashes") if name is None else name)
        total = tr("{:,} crashes.").format(len(rows))
        self.summary.setText(f"{total} {quality} {verdict}".strip())
        self.everywhere.setVisible(name is not None)
        counts = [[f"{count:,}" for count in row] for row in table]
        top = [tr("Raised for\n{}").format(label) for label in labels]
        self.matrix.fill(top, [tr("Was {}").format(label) for label in labels], counts)
        for (row, column), share in np.ndenumerate(shares):
            self.matrix.item(row, column).setBackground(QColor(0, 114, 178, round(110 * share)))
        self.cell.setText(tr("Click a district on the map, and a cell above for its crashes."))
        self._in_cell = rows[:0]
        self.show_class(0)

    def show_class(self, k: int) -> None:
        saved, rows = self._saved, self._in_cell
        self.bars.show_chart(bar_chart(saved, rows, k) if saved and len(rows) else None)
        self.swarm.show_chart(swarm_chart(saved, rows, k) if saved and len(rows) else None)

    def _choose_cell(self, observed: int, predicted: int) -> None:
        if saved := self._saved:
            rows, labels = self._rows, saved.classes.labels
            rows = rows[(saved.observed[rows] == observed) & (saved.predicted[rows] == predicted)]
            self._in_cell = rows
            selected = tr("Selected on the map: {0:,} that were {1}, and raised for {2}.")
            self.cell.setText(selected.format(len(rows), labels[observed], labels[predicted]))
            self.cell_chosen.emit(predicted, saved.ids[rows])


class CrashPage(Page):
    def __init__(self) -> None:
        self.title, self.summary = plain_label(bold=True), plain_label()
        self.probabilities, self.fields = TextGrid(), TextGrid()
        self.waterfall, self.decision = Plot(1.15), Plot(1.15)
        self._details = self.probabilities, self.fields, self.waterfall, self.decision
        super().__init__(self.title, self.summary, *self._details)
        self.show_nothing()

    def show_nothing(self, why: str = "") -> None:
        self._shown: tuple[SavedCrashes, int] | None = None
        self.title.clear()
        self.summary.setText(why or tr("Click a crash on the map."))
        for widget in self._details:
            widget.hide()

    def show_crash(self, saved: SavedCrashes, crash: int) -> None:
        if saved.predicted[crash] < 0:
            self.show_nothing(tr("This crash was not scored, because the model trained on it."))
            return
        self._shown, labels = (saved, crash), [*saved.classes.labels, tr("of unknown severity")]
        was, raised = labels[saved.observed[crash]], labels[saved.predicted[crash]]
        self.title.setText(tr("Crash {0} was {1}").format(saved.ids[crash], was))
        summary = tr(
            "Raised for {0}: {1:.2f} times its base rate. Uncertainty {2:.2f}, on a scale from "
            "0 to 1."
        )
        self.summary.setText(summary.format(raised, saved.lift[crash], saved.uncertainty[crash]))
        shares = [f"{number(100 * p)}%" for p in saved.probabilities[crash].tolist()]
        self.probabilities.fill(labels[:-1], [tr("Probability")], [shares])
        for widget in self._details:
            widget.show()

    def show_class(self, k: int) -> None:
        if not self._shown:
            return
        saved, crash = self._shown
        shap = saved.shap[crash, k].astype(float)
        order, marks = np.argsort(-np.abs(shap), kind="stable"), arrows(shap)
        rows = [[saved.factors[j].in_words(float(saved.values[crash, j])), marks[j]] for j in order]
        titles = [saved.factors[j].title for j in order]
        self.fields.fill(
            [tr("Value"), tr("Effect on {}").format(saved.classes.labels[k])], titles, rows
        )
        for row, j in enumerate(order):
            if marks[j] != "–":
                self.fields.item(row, 1).setForeground(QColor(RED if shap[j] > 0 else BLUE))
        self.waterfall.show_chart(waterfall_chart(saved, crash, k))
        self.decision.show_chart(decision_chart(saved, crash, k))
