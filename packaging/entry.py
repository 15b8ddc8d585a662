"""Where the packaged app starts, and each of its worker processes."""

import ctypes
import multiprocessing.spawn
import os
import sys
from contextlib import suppress
from pathlib import Path

from bvdesk.core.assets import cache_folder

PARENT_PROCESS = -1


def find_streams() -> None:
    """Windows gives bvdesk.exe none. A command then prints to the console that it was typed in, if there is one."""
    is_command = sys.platform == "win32" and sys.argv[1:] and not multiprocessing.spawn.is_forking(sys.argv)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            if is_command:
                ctypes.windll.kernel32.AttachConsole(PARENT_PROCESS)
            has_console = is_command and ctypes.windll.kernel32.GetConsoleCP()
            setattr(sys, name, Path("CONOUT$" if has_console else os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def restore_environment() -> None:
    """Keep the programs that the app starts, such as a file manager, from loading its libraries in place of their own."""
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if users_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = users_path
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a worker sets the paths for itself


if __name__ == "__main__":
    find_streams()
    if sys.platform == "linux":
        restore_environment()
    # PyInstaller points this at a new, empty folder in each process. A killed worker would leave its folder behind,
    # and matplotlib would list all fonts again at each launch.
    with suppress(KeyError, OSError):
        Path(os.environ["MPLCONFIGDIR"]).rmdir()
    os.environ["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
    os.environ.setdefault("LANG", "C.UTF-8")  # or Qt complains, in an empty environment
    # Each fit has one thread anyway. Unless it is told so, scikit-learn starts a program to count the cores.
    os.environ["OMP_NUM_THREADS"] = "1"

    import bvdesk.gui  # noqa: F401  (PyInstaller has loaded PySide, whose slow import hook this removes)

    multiprocessing.freeze_support()  # a worker does not come back from here

    from bvdesk.cli import main

    main()
