"""What Windows asks of paths."""

import ntpath
import os
import re
import sys
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
LONGEST = 160  # characters that leave room, within Windows' 260, for a draft's name or a folder's files
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')


def reachable(path: Path) -> Path:
    """The same path, in the form that Windows opens at any length."""
    return Path(extended(ntpath.abspath(path))) if IS_WINDOWS and len(ntpath.abspath(path)) > LONGEST else path


def real_path(path: Path) -> Path:
    """With its links followed. Some of Windows' drives cannot say where a path leads."""
    try:
        return Path(os.path.realpath(path))
    except OSError:
        return path.absolute()


def extended(absolute: str) -> str:
    if absolute.startswith(("\\\\?\\", "\\\\.\\")):
        return absolute
    return "\\\\?\\UNC" + absolute[1:] if absolute.startswith("\\\\") else "\\\\?\\" + absolute


def fault_in_name(name: str) -> str:
    """Why Windows would not keep a file under this name; empty if it would. Some such files would vanish without an error."""
    if device := _DEVICE.fullmatch(name):
        return f'Windows keeps the name "{device[1]}" for a device; choose another'
    if forbidden := _FORBIDDEN.search(name):
        return f"a name on Windows cannot hold {forbidden[0]!r}"
    return "a name on Windows cannot end in a dot or a space" if name.endswith((".", " ")) else ""
