"""Charts for screen readers."""

from functools import cache

from PySide6.QtCore import QObject
from PySide6.QtGui import QAccessible, QAccessibleInterface
from PySide6.QtWidgets import QAccessibleWidget

from bvdesk.charts.description import describe_chart
from bvdesk.gui.canvas.chart_picture import ChartPicture


class _AccessibleChart(QAccessibleWidget):
    """Describes a chart at the moment when a screen reader asks, so that showing a chart costs nothing."""

    def text(self, kind: QAccessible.Text) -> str:
        picture = self.widget()
        if kind == QAccessible.Text.Description and isinstance(picture, ChartPicture) and picture.chart:
            return describe_chart(picture.chart)
        return super().text(kind)


@cache
def make_charts_accessible() -> None:
    """Have Qt ask this module about every chart. Only the first call does anything."""
    QAccessible.installFactory(_make_interface)


def _make_interface(_class_name: str, widget: QObject) -> QAccessibleInterface | None:
    return _AccessibleChart(widget, QAccessible.Role.Chart) if isinstance(widget, ChartPicture) else None
