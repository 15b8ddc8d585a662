"""Finding a saved result's data files again, after it was moved or copied along with them."""

import os
from contextlib import suppress
from pathlib import Path

from bvdesk.core.windows_paths import reachable, real_path


def routes(files: list[Path], saved: Path) -> dict[str, str]:
    """From the path of each data file to the way there from the saved result."""
    found = {}
    for file in files:
        with suppress(ValueError):  # on Windows, there is no way to another drive
            found[str(file)] = Path(os.path.relpath(_in_real_folder(file), real_path(saved).parent)).as_posix()
    return found


def places_of(file: Path, route: str | None, saved: Path) -> list[Path]:
    """The files that may be the data file, the likeliest first. Its recorded path is always among them."""
    folder = real_path(saved).parent
    by_route = [Path(os.path.normpath(folder / route))] if route else []
    below = [folder.joinpath(*file.parts[start:]) for start in range(1, len(file.parts))]  # down to folder/name
    recorded = _in_real_folder(file)
    candidates = [file if place == recorded else place for place in (*by_route, file, *below)]
    present = [place for place in candidates if os.path.isfile(reachable(place))]  # noqa: PTH113  (it never raises)
    return list(dict.fromkeys([*present, file]))


def _in_real_folder(file: Path) -> Path:
    return real_path(file.parent) / file.name
