"""Where the packaged app starts, and each of its worker processes."""

import multiprocessing
import os
from contextlib import suppress
from pathlib import Path

from bvdesk.core.assets import cache_folder

if __name__ == "__main__":
    # PyInstaller points this at a new, empty folder in each process. A killed worker would leave its folder behind,
    # and matplotlib would list all fonts again at each launch.
    with suppress(KeyError, OSError):
        Path(os.environ["MPLCONFIGDIR"]).rmdir()
    os.environ["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
    os.environ.setdefault("LANG", "C.UTF-8")  # or Qt complains, in an empty environment

    multiprocessing.freeze_support()  # a worker does not come back from here

    from bvdesk.cli import main

    main()
