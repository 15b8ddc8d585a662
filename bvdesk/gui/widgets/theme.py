"""The light and dark themes. Neither Fusion nor pyqtgraph follows the system by itself."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from bvdesk.charts.style import DARK, LIGHT, colour_of
from bvdesk.core.assets import RESOURCES
from bvdesk.gui.first_paint import after_first_paint

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

# The colours that the widgets need besides those of the charts.
_LIGHT_WIDGETS = {"window": "#f2f4f7", "button": "#fbfcfd", "accent": "#0b6bb3", "note": "#fff4d6", "error": "#fde4e0"}
_DARK_WIDGETS = {"window": "#252a31", "button": "#343b44", "accent": "#2f86cc", "note": "#4a3f1e", "error": "#572b28"}
_TEXT_ROLES = (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText)
_PALETTE_COLOURS = dict.fromkeys(_TEXT_ROLES, "text") | {
    QPalette.ColorRole.Base: "background",
    QPalette.ColorRole.AlternateBase: "window",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.Accent: "accent",
    QPalette.ColorRole.Link: "bias",
    QPalette.ColorRole.HighlightedText: "white",
    QPalette.ColorRole.PlaceholderText: "muted",
}
_STYLE_SHEET = """
QToolTip {{ color: {text}; background: {background}; border: 1px solid {frame}; padding: 4px; }}
QDockWidget {{ font-weight: 600; }}
QDockWidget::title {{ padding: 5px 8px; background: {window}; }}
QTabWidget::pane {{ border: 1px solid {frame}; background: {background}; top: -1px; }}
QTabBar::tab {{ padding: 7px 10px; color: {muted}; border: 1px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; background: {background}; border-color: {frame}; border-bottom-color: {background}; }}
QTabBar::tab:focus {{ text-decoration: underline; }}
QSplitter::handle {{ background: transparent; }}
QSplitter::handle:hover {{ background: {grid}; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ border: none; border-radius: 3px; background: {frame}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QCheckBox::indicator, QListView::indicator {{
    border: 1px solid {muted}; border-radius: 2px; background: {background}; width: 12px; height: 12px;
}}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    border-color: {accent}; background: {accent}; image: url("{tick}");
}}
QCheckBox::indicator:disabled, QListView::indicator:disabled {{
    border-color: {frame}; background: {window};
}}
QListView::indicator {{ margin: 1px 0; }}
QToolButton[role="link"] {{ color: {bias}; border: none; background: transparent; padding: 2px 0; }}
QToolButton[role="link"]:hover, QToolButton[role="link"]:focus {{ text-decoration: underline; }}
QToolButton[role="link"]:disabled {{ color: {muted}; }}
QToolButton[role="switch"] {{ border: 1px solid {frame}; border-radius: 3px; padding: 2px 4px; background: {button}; }}
QToolButton[role="switch"]:hover, QToolButton[role="switch"]:focus {{ border-color: {accent}; }}
QToolButton[role="switch"]:checked {{ color: {white}; background: {accent}; border-color: {accent}; }}
QWidget[staged="true"] {{ background: {background}; }}
QTabWidget[staged="true"]::pane {{ border: none; }}
QPushButton[role="choice"], QPushButton[role="primary"] {{
    border: 1px solid {frame}; border-radius: 5px; padding: 5px 14px; background: {button};
}}
QPushButton[role="choice"]:hover, QPushButton[role="choice"]:focus {{ border-color: {accent}; }}
QPushButton[role="choice"]:checked {{ border: 3px solid {accent}; background: {note}; }}
QLineEdit[role="answer"], QPlainTextEdit[role="answer"] {{
    border: 1px solid {muted}; border-radius: 5px; padding: 0 4px; background: {background};
}}
QLineEdit[role="answer"]:focus, QPlainTextEdit[role="answer"]:focus {{ border: 2px solid {accent}; padding: 0 3px; }}
QPushButton[role="primary"]:enabled {{ color: {white}; background: {accent}; border-color: {accent}; }}
QPushButton[role="primary"]:focus {{ text-decoration: underline; }}
QSlider[role="large"] {{ min-height: 28px; }}
QSlider[role="large"]::groove {{ height: 6px; border-radius: 3px; background: {frame}; }}
QSlider[role="large"]::handle {{ width: 22px; margin: -8px 0; border-radius: 11px; background: {accent}; }}
QLabel[role="title"] {{ font-weight: 700; }}
QFrame[role="term"] {{ border-radius: 4px; }}
QFrame[role="term"]:hover, QFrame[role="term"]:focus {{ background: {grid}; }}
QLabel[role="mistake"] {{ color: {wrong}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="finding"] {{ font-weight: 700; }}
QLabel[role="warning"] {{ background: {note}; border-radius: 4px; padding: 2px 6px; }}
QFrame[role="note"] {{ background: {note}; border-radius: 4px; }}
QFrame[role="error"] {{ background: {error}; border-radius: 4px; }}
"""


class Theme(QObject):
    """The application's colours, and the emphasis that all charts share: their magnification and a highlighted term."""

    changed = Signal()  # the colours
    emphasis_changed = Signal()

    def __init__(self, mode: str, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = mode if mode in MODES else "system"
        self.colours: dict[str, str] = {}  # by name
        self.magnification = 1.0
        self.highlighted_term = ""  # its key; empty if there is none
        QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, mode: str) -> None:
        self.mode = mode
        self._apply()

    def magnify(self, factor: float) -> None:
        if factor != self.magnification:
            self.magnification = factor
            self.emphasis_changed.emit()

    def highlight(self, term: str) -> None:
        if term != self.highlighted_term:
            self.highlighted_term = term
            self.emphasis_changed.emit()

    def colour(self, name: str, opacity: float = 1) -> QColor:
        """Return the colour that a name such as "bias" or "muted" has in this theme."""
        colour = QColor(colour_of(name, self.colours))
        colour.setAlphaF(opacity)
        return colour

    def _apply(self) -> None:
        is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = self.mode == "dark" or (self.mode == "system" and is_system_dark)
        self.colours = (DARK | _DARK_WIDGETS) if is_dark else (LIGHT | _LIGHT_WIDGETS)
        palette = self._make_palette()
        QApplication.setPalette(palette)
        if is_dark:  # a menu's frame is too faint to set it off from a chart
            palette.setColor(QPalette.ColorRole.Base, self.colour("button"))
        QApplication.setPalette(palette, "QMenu")  # type: ignore[arg-type]
        self._set_style_sheet()
        self.changed.emit()

    @after_first_paint
    def _set_style_sheet(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setStyleSheet(_STYLE_SHEET.format(**self.colours, tick=(RESOURCES / "tick.svg").as_posix()))

    def _make_palette(self) -> QPalette:
        palette = QPalette(self.colour("button"), self.colour("window"))
        for role, name in _PALETTE_COLOURS.items():
            palette.setColor(role, self.colour(name))
        for role in _TEXT_ROLES:
            palette.setColor(QPalette.ColorGroup.Disabled, role, self.colour("muted", opacity=0.75))
        return palette
