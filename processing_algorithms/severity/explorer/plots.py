"""The explorer's plots. Qt paints them in milliseconds, and in the desktop's own theme."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QPainter, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QToolTip, QWidget

from ....roadrisk_qgis.models.arrays import Floats, Ints, evenly, round_number
from ....roadrisk_qgis.palette import BLUE, CATEGORIES, GREY, RED
from ....roadrisk_qgis.translation import tr
from ..saved import SavedCrashes
from ..swarm import dot_colours, swarm_offsets

_DOTS, _ROWS, _REACH_PIXELS = 500, 14, 6
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Chart:
    """Named rows over one axis. Marks are at (value, row)."""

    axis: str
    rows: Sequence[str]
    bars: Sequence[tuple[float, float, str, str]] = ()
    """For each row: from, to, colour and text."""
    lines: Sequence[tuple[Floats, str, bool]] = ()
    """Values at the rows' upper edges and the last one's lower, colour, and whether it is bold."""
    dots: Sequence[tuple[Floats, Floats, str]] = ()
    keys: Sequence[Sequence[tuple[str, str]]] = ()
    """For each row, labels and colours."""
    dot_crashes: Sequence[int] = ()
    dot_words: Sequence[str] = ()
    origin: float = 0.0


def bar_chart(saved: SavedCrashes, rows: Ints, k: int) -> Chart:
    order, weights = _ranked(saved, rows, k)
    return Chart(
        tr("Mean |SHAP| for {}").format(saved.classes.labels[k]),
        [saved.factors[j].title for j in order],
        bars=[(0.0, weights[j], BLUE, f"{weights[j]:.3f}") for j in order],
    )


def swarm_chart(saved: SavedCrashes, rows: Ints, k: int) -> Chart:
    order, shown = _ranked(saved, rows, k)[0], rows[evenly(len(rows), _DOTS)]
    reach = float(np.abs(saved.shap[shown, k]).max())
    dots, keys, crashes, words = [], [], [], []
    for row, j in enumerate(order):
        factor, shap, values = saved.factors[j], saved.shap[shown, k, j], saved.values[shown, j]
        legend, place = dot_colours(factor, values)
        heights = row - 0.16 + 0.3 * swarm_offsets(shap, reach)
        keys.append(legend)
        for at, (_, colour) in enumerate(legend):
            own = place == at
            dots.append((shap[own].astype(float), heights[own], colour))
            crashes += shown[own].tolist()
            words += [f"{factor.title} = {factor.in_words(v)}" for v in values[own].tolist()]
    sampled = len(shown) < len(rows)
    axis = tr("SHAP for {0}, {1:,} of the crashes") if sampled else tr("SHAP for {0}")
    axis = axis.format(saved.classes.labels[k], len(shown))
    titles = [saved.factors[j].title for j in order]
    return Chart(axis, titles, dots=dots, keys=keys, dot_crashes=crashes, dot_words=words)


def waterfall_chart(saved: SavedCrashes, crash: int, k: int) -> Chart:
    """From the base value at the bottom to the model's score at the top."""
    titles, path = _paths(saved, crash, k)
    bars = [
        (start, stop, RED if stop > start else BLUE, f"{stop - start:+.2f}")
        for stop, start in pairwise(path[k].tolist())
    ]
    axis = tr("Log-odds of {0}: base {1:.2f}, score {2:.2f}")
    axis = axis.format(saved.classes.labels[k], path[k, -1], path[k, 0])
    return Chart(axis, titles, bars=bars, origin=float(path[k, -1]))


def decision_chart(saved: SavedCrashes, crash: int, k: int) -> Chart:
    """Each class's path from its own base value, so that the paths can be compared."""
    titles, path = _paths(saved, crash, k)
    legend = [
        (name, CATEGORIES[c % len(CATEGORIES)]) for c, name in enumerate(saved.classes.labels)
    ]
    lines = [(path[c] - path[c, -1], colour, c == k) for c, (_, colour) in enumerate(legend)]
    keys = [*(legend[:0] for _ in titles), legend]
    return Chart(
        tr("Log-odds above each class's base value"), [*titles, ""], lines=lines, keys=keys
    )


def _ranked(saved: SavedCrashes, rows: Ints, k: int) -> tuple[Ints, Floats]:
    weights = np.abs(saved.shap[rows, k]).mean(axis=0, dtype=float)
    return np.argsort(-weights, kind="stable")[:_ROWS], weights


def _paths(saved: SavedCrashes, crash: int, k: int) -> tuple[list[str], Floats]:
    """The factors, strongest first, and each class's running score from its end to its base."""
    shap = saved.shap[crash].astype(float)
    order = np.argsort(-np.abs(shap[k]), kind="stable")
    factors = [(saved.factors[j], float(saved.values[crash, j])) for j in order]
    titles = [f"{factor.title} = {factor.in_words(value)}" for factor, value in factors]
    steps = np.column_stack([saved.base[crash], shap[:, order[::-1]]])
    path = steps.cumsum(axis=1)[:, ::-1]
    if len(titles) > _ROWS:
        titles[_ROWS - 1 :] = [f"{len(titles) - _ROWS + 1} other factors"]
        path = path[:, [*range(_ROWS), -1]]
    return titles, path


class Plot(QWidget):
    crash_clicked = pyqtSignal(int)

    def __init__(self, row_lines: float) -> None:
        """A row is `row_lines` lines of text high."""
        super().__init__()
        self.chart: Chart | None = None
        self._row_lines = row_lines
        self.setMouseTracking(True)

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        lines = len(chart.rows) * self._row_lines + 3 if chart else 0
        self.setMinimumHeight(round(lines * self.fontMetrics().height()))
        self.update()

    def dot_positions(self) -> Floats:
        """In pixels."""
        if not self.chart or not self.chart.dots:
            return np.empty((0, 2))
        x, y = (np.concatenate([dots[axis] for dots in self.chart.dots]) for axis in (0, 1))
        return np.column_stack([_Frame(self, self.chart).x(x), _Frame(self, self.chart).y(y)])

    def mouseMoveEvent(self, event: Any) -> None:
        if self.chart and (dot := self._dot_at(event)) is not None:
            shap = np.concatenate([dots[0] for dots in self.chart.dots])[dot]
            text = f"<p>{html.escape(self.chart.dot_words[dot])}: {shap:+.3f}</p>"
            QToolTip.showText(self.mapToGlobal(event.pos()), text, self)
        else:
            QToolTip.hideText()

    def mousePressEvent(self, event: Any) -> None:
        if self.chart and (dot := self._dot_at(event)) is not None:
            self.crash_clicked.emit(self.chart.dot_crashes[dot])

    def paintEvent(self, event: Any) -> None:
        if not self.chart:
            return
        chart, frame, painter = self.chart, _Frame(self, self.chart), QPainter(self)
        ink = self.palette().text().color()
        try:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            self._paint_axes(painter, chart, frame)
            for row, (start, stop, colour, text) in enumerate(chart.bars):
                left, right = sorted([frame.x(start), frame.x(stop)])
                box = QRectF(left, frame.y(row - 0.33), max(right - left, 1), 0.66 * frame.row)
                painter.fillRect(box, QColor(colour))
                painter.drawText(
                    QRectF(right + 4, frame.y(row - 0.5), 99, frame.row), _MIDDLE, text
                )
            for values, colour, bold in chart.lines:
                painter.setPen(QPen(QColor(colour), 3 if bold else 1.2))
                painter.drawPolyline(
                    frame.points(values, np.arange(-0.5, len(values) - 1, dtype=float))
                )
            for values, heights, colour in chart.dots:
                pen = QPen(QColor(colour), 4)
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawPoints(frame.points(values, heights))
            painter.setPen(ink)
            self._paint_keys(painter, chart, frame)
        finally:
            painter.end()

    def _paint_axes(self, painter: QPainter, chart: Chart, frame: "_Frame") -> None:
        metrics, bottom = self.fontMetrics(), frame.y(len(chart.rows) - 0.5)
        line, centred = metrics.height(), Qt.AlignmentFlag.AlignCenter
        for row, title in enumerate(chart.rows):
            band = QRectF(0, frame.y(row - 0.5), self.width(), frame.row)
            painter.fillRect(band, QColor(128, 128, 128, 0 if row % 2 else 22))
            band.setWidth(frame.left - 8)
            text = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, int(band.width()))
            painter.drawText(band, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
        step = round_number((frame.high - frame.low) / 3)
        for tick in np.arange(np.ceil(frame.low / step), frame.high / step) * step:
            painter.fillRect(QRectF(frame.x(tick), bottom, 1, 3), QColor(GREY))
            label = QRectF(frame.x(tick) - 40, bottom + 3, 80, line)
            painter.drawText(label, centred, f"{round(tick, 9) + 0.0:g}")
        painter.drawText(QRectF(0, bottom + line + 5, self.width(), line), centred, chart.axis)
        painter.fillRect(QRectF(frame.x(chart.origin), 4, 1, bottom - 4), QColor(GREY))

    def _paint_keys(self, painter: QPainter, chart: Chart, frame: "_Frame") -> None:
        font = painter.font()
        font.setPointSizeF(0.82 * max(font.pointSizeF(), 9))
        painter.setFont(font)
        metrics = painter.fontMetrics()
        for row, legend in enumerate(chart.keys):
            x, y, line = frame.left, frame.y(row + 0.5) - metrics.height(), metrics.height()
            needed = sum(metrics.horizontalAdvance(label) + 16 for label, _ in legend)
            room = self.width() - frame.left
            each = room if needed <= room else room / len(legend) - 14
            for label, colour in legend:
                text = metrics.elidedText(label, Qt.TextElideMode.ElideRight, int(each))
                painter.fillRect(QRectF(x, y + line / 2 - 3, 7, 7), QColor(colour))
                painter.drawText(QRectF(x + 9, y, room, line), _MIDDLE, text)
                x += metrics.horizontalAdvance(text) + 15

    def _dot_at(self, event: Any) -> int | None:
        distance = np.hypot(*(self.dot_positions() - [event.pos().x(), event.pos().y()]).T)
        return int(distance.argmin()) if distance.min(initial=np.inf) <= _REACH_PIXELS else None


class _Frame:
    """From values and rows to pixels."""

    def __init__(self, plot: Plot, chart: Chart) -> None:
        metrics = plot.fontMetrics()
        spans = [[chart.origin], *(bar[:2] for bar in chart.bars)]
        values = np.concatenate([*spans, *(marks[0] for marks in (*chart.lines, *chart.dots))])
        self.low, self.high = float(values.min()), float(max(values.max(), values.min() + 1e-3))
        self.left = min(max(map(metrics.horizontalAdvance, chart.rows)) + 16, 0.45 * plot.width())
        self.right = plot.width() - (metrics.horizontalAdvance("+0.000") + 6 if chart.bars else 12)
        self.row = (plot.minimumHeight() - 3 * metrics.height()) / len(chart.rows)

    def x(self, value: Any) -> Any:
        return self.left + (value - self.low) / (self.high - self.low) * (self.right - self.left)

    def y(self, row: Any) -> Any:
        return 4 + (row + 0.5) * self.row

    def points(self, values: Floats, rows: Floats) -> QPolygonF:
        return QPolygonF(list(map(QPointF, self.x(values).tolist(), self.y(rows).tolist())))
