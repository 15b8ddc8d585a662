"""Shortcuts. They are written as on Windows and Linux, and on macOS Qt reads Ctrl as Command."""

import re
import sys

from PySide6.QtGui import QKeySequence

IS_MACOS = sys.platform == "darwin"
# The system has taken these, or the keyboard lacks them.
ON_MACOS = {"Ctrl+Space": "Ctrl+Return", "Ctrl+M": "Ctrl+Shift+N", "F5": "Ctrl+Alt+P", "F11": "Ctrl+Meta+F"}
_NAMED = re.compile(r"\b(?:Ctrl\+(?:Shift\+)?\w+|F5|F11)\b")


def shortcuts(keys: str) -> list[QKeySequence]:
    """The first is the one to show. F5 works everywhere, since clickers send it."""
    own = ON_MACOS.get(keys, keys) if IS_MACOS else keys
    return [QKeySequence(each) for each in dict.fromkeys([own, keys] if keys == "F5" else [own]) if each]


def with_native_keys(text: str) -> str:
    """With the shortcuts in it as this system writes them."""
    if not IS_MACOS:
        return text
    return _NAMED.sub(lambda found: shortcuts(found[0])[0].toString(QKeySequence.SequenceFormat.NativeText), text)
