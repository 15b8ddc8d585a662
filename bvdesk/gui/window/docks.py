"""The docks at the sides of the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QVBoxLayout, QWidget

from bvdesk.gui.explore.dataset_panel import DatasetPanel
from bvdesk.gui.explore.model_panel import ModelPanel
from bvdesk.gui.widgets.factories import fill_layout, make_widget

MIN_SETTINGS_CHARACTERS = 38  # the least width of the settings


def add_settings_dock(window: QMainWindow, dataset: DatasetPanel, model: ModelPanel) -> QDockWidget:
    """Add the two panels as one column, so that neither scrolls while the other has room."""
    column = QWidget()
    notes = dataset.decisions
    layout = fill_layout(QVBoxLayout(column), dataset, model, notes, expanding=notes, margins=(8, 4, 4, 2), spacing=10)
    layout.addStretch()
    scroller = make_widget(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
    scroller.setWidget(column)
    scroller.setMinimumWidth(MIN_SETTINGS_CHARACTERS * window.fontMetrics().averageCharWidth())
    return add_dock(window, "Settings", scroller, Qt.DockWidgetArea.LeftDockWidgetArea)


def add_dock(window: QMainWindow, title: str, contents: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
    """Add a dock without a title bar. A menu hides and shows it."""
    dock = make_widget(QDockWidget, title, window, objectName=title)
    dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
    dock.setWidget(contents)
    dock.setTitleBarWidget(QWidget())
    window.addDockWidget(area, dock)
    return dock
