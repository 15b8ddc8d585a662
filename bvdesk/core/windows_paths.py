"""Windows' rules for paths: their length, the names that it forbids, and what its shells leave unexpanded."""

import glob
import ntpath
import os
import re
import sys
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
MAX_PLAIN_LENGTH = 160  # characters; this leaves room, within Windows' 260, for a temporary name or a folder's files
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')


def openable_path(path: Path) -> Path:
    """Return the same path, in the form that Windows opens at any length."""
    if IS_WINDOWS and len(ntpath.abspath(path)) > MAX_PLAIN_LENGTH:
        return Path(add_long_path_prefix(ntpath.abspath(path)))
    return path


def real_path(path: Path) -> Path:
    """Follow a path's links, if possible: some of Windows' drives cannot say where a path leads."""
    try:
        return Path(os.path.realpath(path))
    except OSError:
        return path.absolute()


def add_long_path_prefix(absolute: str) -> str:
    if absolute.startswith(("\\\\?\\", "\\\\.\\")):
        return absolute
    return "\\\\?\\UNC" + absolute[1:] if absolute.startswith("\\\\") else "\\\\?\\" + absolute


def expand_home(argument: str) -> str:
    """Replace the ~ that starts a path on the command line, as other systems' shells do."""
    return ntpath.expanduser(argument) if IS_WINDOWS and argument.startswith(("~/", "~\\")) else argument


def expand_wildcards(path: Path) -> list[Path]:
    """List the files that * and ? stand for, or the path itself if there are none. Brackets stand for themselves."""
    if not IS_WINDOWS:
        return [path]
    matches = glob.glob(str(path).replace("[", "[[]"), recursive=True)  # noqa: PTH207  (the pattern may be absolute)
    return sorted(map(Path, matches)) or [path]


def find_name_problem(name: str) -> str:
    """Say why Windows would not keep a file under this name, or return "". Some such files vanish without an error."""
    if device := _DEVICE.fullmatch(name):
        return f'Windows keeps the name "{device[1]}" for a device; choose another'
    if forbidden := _FORBIDDEN.search(name):
        return f"a name on Windows cannot hold {forbidden[0]!r}"
    return "a name on Windows cannot end in a dot or a space" if name.endswith((".", " ")) else ""
