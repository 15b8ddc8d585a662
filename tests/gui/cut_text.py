"""Finding the text in a window that a reader could not see whole."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QTextEdit,
    QWidget,
)

KINDS = (QLabel, QAbstractButton, QComboBox, QLineEdit, QAbstractSpinBox, QTextEdit, QTabBar)
LINE_EDIT_INSET = 4  # pixels, both sides together


def find_cut_text(window, may_scroll=False):
    """List the widgets whose text is larger than they are, or that reach beyond what holds them."""
    widgets = [widget for widget in window.findChildren(QWidget) if isinstance(widget, KINDS) and widget.isVisible()]
    if may_scroll:
        bars = [bar for bar in window.findChildren(QTabBar) if bar.usesScrollButtons()]
        widgets = [widget for widget in widgets if widget not in bars and widget.parent() not in bars]
    return [
        f"{type(widget).__name__} {widget.text() if hasattr(widget, 'text') else widget.accessibleName()!r}"
        for widget in widgets
        if widget.window() is window and (not holds_its_text(widget) or is_clipped(widget, may_scroll))
    ]


def holds_its_text(widget):
    metrics = widget.fontMetrics()
    match widget:
        case QLabel() if widget.wordWrap():
            return widget.heightForWidth(widget.width()) <= widget.height()
        case QLabel() | QAbstractButton() | QTabBar():
            needed = widget.sizeHint()
            is_empty = isinstance(widget, QLabel) and not widget.text()
            return is_empty or (needed.width() <= widget.width() and metrics.height() <= widget.height())
        case QComboBox():
            option = QStyleOptionComboBox()
            widget.initStyleOption(option)
            area = widget.style().subControlRect(
                QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
            )
            needed = metrics.boundingRect(QRect(0, 0, area.width(), 0), Qt.TextFlag.TextWordWrap, widget.currentText())
            return needed.height() <= area.height()
        case QLineEdit():
            return metrics.horizontalAdvance(widget.text()) <= widget.width() - LINE_EDIT_INSET
        case QTextEdit():
            return widget.document().size().height() <= widget.viewport().height()
    return True


def is_clipped(widget, may_scroll):
    """Tell whether the widget reaches beyond any of its ancestors. What may scroll may reach beyond their bottom."""
    ancestor = widget.parentWidget()
    while ancestor is not None:
        box = QRect(widget.mapTo(ancestor, widget.rect().topLeft()), widget.size())
        room = ancestor.rect()
        if may_scroll and ancestor.objectName() == "qt_scrollarea_viewport":
            return box.left() < room.left() or box.right() > room.right()
        if not room.contains(box):
            return True
        ancestor = ancestor.parentWidget()
    return False
