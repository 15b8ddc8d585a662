from PySide6.QtWidgets import QApplication

MAX_NESTING = 12


def finish_layout():
    """Qt lays out one level of nested widgets at each turn of its loop."""
    for _ in range(MAX_NESTING):
        QApplication.processEvents()
