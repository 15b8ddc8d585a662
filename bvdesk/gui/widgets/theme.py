"""Light and dark. Neither Fusion nor pyqtgraph follows the system by itself."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from bvdesk.charts.style import DARK, LIGHT, colour_of
from bvdesk.core.assets import RESOURCES

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

_CHROME = {
    False: {"window": "#f2f4f7", "button": "#fbfcfd", "accent": "#0b6bb3", "note": "#fff4d6", "error": "#fde4e0"},
    True: {"window": "#252a31", "button": "#343b44", "accent": "#2f86cc", "note": "#4a3f1e", "error": "#572b28"},
}
_SHEET = """
QToolTip {{ color: {text}; background: {paper}; border: 1px solid {frame}; padding: 4px; }}
QDockWidget {{ font-weight: 600; }}
QDockWidget::title {{ padding: 5px 8px; background: {window}; }}
QTabWidget::pane {{ border: 1px solid {frame}; background: {paper}; top: -1px; }}
QTabBar::tab {{ padding: 7px 18px; color: {muted}; border: 1px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; background: {paper}; border-color: {frame}; border-bottom-color: {paper}; }}
QTabBar::tab:focus {{ text-decoration: underline; }}
QSplitter::handle {{ background: transparent; }}
QSplitter::handle:hover {{ background: {grid}; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ border: none; border-radius: 3px; background: {frame}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QCheckBox::indicator {{ border: 1px solid {muted}; border-radius: 2px; background: {paper}; width: 12px; height: 12px; }}
QCheckBox::indicator:checked {{ border-color: {accent}; background: {accent}; image: url("{tick}"); }}
QCheckBox::indicator:disabled {{ border-color: {frame}; background: {window}; }}
QToolButton[role="link"] {{ color: {bias}; }}
QToolButton[role="switch"] {{ border: 1px solid {frame}; border-radius: 3px; padding: 2px 6px; background: {button}; }}
QToolButton[role="switch"]:hover, QToolButton[role="switch"]:focus {{ border-color: {accent}; }}
QToolButton[role="switch"]:checked {{ color: {white}; background: {accent}; border-color: {accent}; }}
QWidget[staged="true"] {{ background: {paper}; }}
QTabWidget[staged="true"]::pane {{ border: none; }}
QPushButton[role="choice"], QPushButton[role="primary"] {{
    border: 1px solid {frame}; border-radius: 5px; padding: 5px 14px; background: {button};
}}
QPushButton[role="choice"]:hover, QPushButton[role="choice"]:focus {{ border-color: {accent}; }}
QPushButton[role="primary"]:enabled {{ color: {white}; background: {accent}; border-color: {accent}; }}
QPushButton[role="primary"]:focus {{ text-decoration: underline; }}
QSlider[role="large"] {{ min-height: 28px; }}
QSlider[role="large"]::groove {{ height: 6px; border-radius: 3px; background: {frame}; }}
QSlider[role="large"]::handle {{ width: 22px; margin: -8px 0; border-radius: 11px; background: {accent}; }}
QLabel[role="title"] {{ font-weight: 700; }}
QLabel[role="term"] {{ border-radius: 4px; padding: 0 2px; }}
QLabel[role="term"]:hover, QLabel[role="term"]:focus {{ background: {grid}; }}
QLabel[role="mistake"] {{ color: {wrong}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="finding"] {{ font-weight: 700; }}
QLabel[role="warning"] {{ background: {note}; border-radius: 4px; padding: 2px 6px; }}
QFrame[role="note"] {{ background: {note}; border-radius: 4px; }}
QFrame[role="error"] {{ background: {error}; border-radius: 4px; }}
"""


class Theme(QObject):
    changed = Signal()
    emphasis_changed = Signal()  # the magnification, or the term that is lit

    def __init__(self, mode: str, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = mode if mode in MODES else "system"
        self.magnification, self.lit = 1.0, ""  # of charts; and the term that they light, if any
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

    def light(self, term: str) -> None:
        if term != self.lit:
            self.lit = term
            self.emphasis_changed.emit()

    def colour(self, ink: str, opacity: float = 1) -> QColor:
        colour = QColor(colour_of(ink, self._inks))
        colour.setAlphaF(opacity)
        return colour

    def _apply(self) -> None:
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.mode == "dark" or (self.mode == "system" and system_dark)
        self._inks = (DARK if dark else LIGHT) | _CHROME[dark]
        palette, role = QPalette(self.colour("button"), self.colour("window")), QPalette.ColorRole
        texts = (role.WindowText, role.Text, role.ButtonText)
        for ink, roles in {
            "text": texts,
            "paper": (role.Base,),
            "window": (role.AlternateBase,),
            "accent": (role.Highlight, role.Accent),
            "bias": (role.Link,),
            "white": (role.HighlightedText,),
            "muted": (role.PlaceholderText,),
        }.items():
            for each in roles:
                palette.setColor(each, self.colour(ink))
        for each in texts:
            palette.setColor(QPalette.ColorGroup.Disabled, each, self.colour("muted", 0.75))
        QApplication.setPalette(palette)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setStyleSheet(_SHEET.format(**self._inks, tick=(RESOURCES / "tick.svg").as_posix()))
        self.changed.emit()
