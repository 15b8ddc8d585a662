"""What the window remembers between launches, besides its document."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import OVERLAYS, View
from bvdesk.core.assets import data_folder

MOST_RECENT = 10


class Preferences(QSettings):
    """A value that is missing or damaged reads as the default."""

    def __init__(self) -> None:
        super().__init__(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)

    @property
    def is_new(self) -> bool:
        return not self.allKeys()

    def text(self, key: str, otherwise: str = "") -> str:
        return str(self.value(key, otherwise))

    def is_on(self, key: str) -> bool:
        return self.text(key).lower() != "false"

    def layout(self, key: str) -> QByteArray | None:
        """As some widget's `saveState` or `saveGeometry` gave it."""
        state = self.value(key)
        return state if isinstance(state, QByteArray) else None

    def dock_widths(self, count: int) -> list[int] | None:
        widths = self.text("dock_widths").split()
        sound = len(widths) == count and all(width.isdecimal() and len(width) < 6 for width in widths)
        return [int(width) for width in widths] if sound else None

    def style(self) -> View:
        """The palette and the overlays of a new document."""
        style: dict[str, Any] = {name: self.is_on(name) for name in OVERLAYS}
        if self.text("palette") in FIT_PALETTES:
            style["palette"] = self.text("palette")
        return View(**style)

    def recent_files(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def note_recent(self, path: Path) -> None:
        recent = list(dict.fromkeys([path.absolute(), *self.recent_files()]))[:MOST_RECENT]
        self.setValue("recent", "\n".join(map(str, recent)))
        self.setValue("folder", str(path.absolute().parent))
