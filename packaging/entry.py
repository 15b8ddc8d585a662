"""Where the packaged app starts."""

import multiprocessing
import os

if __name__ == "__main__":
    multiprocessing.freeze_support()

    from bvdesk.cli import main
    from bvdesk.core.assets import cache_folder

    # PyInstaller points this at a new folder on each launch, and matplotlib would list all fonts again each time.
    os.environ["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
    os.environ.setdefault("LANG", "C.UTF-8")  # or Qt complains, in an empty environment
    main()
