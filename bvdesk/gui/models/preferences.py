"""What the window remembers between launches."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QSettings

from bvdesk.charts.style import FIT_PALETTES
from bvdesk.core.assets import data_folder
from bvdesk.gui.panels.explore import OVERLAYS

if TYPE_CHECKING:
    from bvdesk.gui.main_window import MainWindow


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, otherwise: str = "") -> str:
        return str(self.value(key, otherwise))

    def restore(self, window: "MainWindow") -> None:
        for key, (_, restore) in _layouts(window).items():
            if isinstance(state := self.value(key), QByteArray):
                restore(state)
        widths = self.text("dock_widths").split()
        if len(widths) == len(window.docks) and all(width.isdecimal() and len(width) < 6 for width in widths):
            window.placement.dock_widths = [int(width) for width in widths]
        style: dict[str, Any] = {name: self.text(name).lower() != "false" for name in OVERLAYS}
        if self.text("palette") in FIT_PALETTES:
            style["palette"] = self.text("palette")
        window.explore.view = replace(window.explore.view, **style)
        window.run_on_change.setChecked(self.text("run_on_change").lower() != "false")

    def remember(self, window: "MainWindow") -> None:
        for key, (save, _) in _layouts(window).items():
            self.setValue(key, save())
        for name in (*OVERLAYS, "palette"):
            self.setValue(name, getattr(window.explore.view, name))
        self.setValue("dock_widths", " ".join(map(str, window.placement.dock_widths)))
        self.setValue("theme", window.theme.mode)
        self.setValue("run_on_change", window.run_on_change.isChecked())
        self.sync()


def _layouts(window: "MainWindow") -> dict[str, tuple[Any, Any]]:
    parts = {"panels": window, "rows": window.explore.splitter, "columns": window.explore.upper}
    states = {key: (part.saveState, part.restoreState) for key, part in parts.items()}  # type: ignore[attr-defined]
    return {"geometry": (window.saveGeometry, window.restoreGeometry), **states}
