"""What the window remembers between launches, besides its document."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bvdesk.charts.style import MAP_COLOURS
from bvdesk.charts.view import OVERLAYS, View
from bvdesk.controllers.protocols import SettingsStore

MAX_RECENT_FILES = 10
DOCK_WIDTH_PATTERN = re.compile("[0-9]{1,5}")  # pixels; a longer number is damage, and could overflow in Qt


class Preferences:
    """Typed access to the stored settings. A value that is missing or damaged reads as the default."""

    def __init__(self, store: SettingsStore) -> None:
        self._store = store

    @property
    def is_empty(self) -> bool:
        return not self._store.allKeys()

    @property
    def folder(self) -> str:
        """The folder in which file dialogs open."""
        return self.text("folder")

    def remember(self, values: Mapping[str, object]) -> None:
        """Store the values by their keys, and write them to the disk at once."""
        for key, value in values.items():
            self._store.setValue(key, value)
        self._store.sync()

    def value(self, key: str) -> object:
        return self._store.value(key, "")

    def text(self, key: str) -> str:
        return str(self.value(key))

    def is_on(self, key: str, default: bool) -> bool:
        return {"true": True, "false": False}.get(self.text(key).lower(), default)

    def dock_width(self) -> int | None:
        width = self.text("dock_width")
        return int(width) if DOCK_WIDTH_PATTERN.fullmatch(width) else None

    def default_view(self) -> View:
        """Return the view of a new document, with the palette and the overlays that were last used."""
        style: dict[str, Any] = {name: self.is_on(name, default=True) for name in OVERLAYS}
        if self.text("palette") in MAP_COLOURS:
            style["palette"] = self.text("palette")
        return View(**style)

    def recent_files(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def note_recent(self, path: Path) -> None:
        recent = list(dict.fromkeys([path.absolute(), *self.recent_files()]))[:MAX_RECENT_FILES]
        self._store.setValue("recent", "\n".join(map(str, recent)))
        self.note_folder(path.absolute().parent)

    def note_folder(self, folder: Path) -> None:
        self._store.setValue("folder", str(folder))
