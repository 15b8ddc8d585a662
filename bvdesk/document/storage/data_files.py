"""Finding a saved result's data files again, after it was moved or copied along with them."""

import os
from contextlib import suppress
from pathlib import Path

from bvdesk.core.windows_paths import openable_path, real_path


def relative_paths(files: list[Path], saved: Path) -> dict[str, str]:
    """Map the path of each data file to its path relative to the `saved` file."""
    paths = {}
    for file in files:
        with suppress(ValueError):  # on Windows, there is no way to another drive
            paths[str(file)] = Path(os.path.relpath(_in_real_folder(file), real_path(saved).parent)).as_posix()
    return paths


def possible_locations(file: Path, relative_path: str | None, saved: Path) -> list[Path]:
    """List the files that may be the data file, the likeliest first. Its recorded path is always among them."""
    folder = real_path(saved).parent
    by_relative_path = [Path(os.path.normpath(folder / relative_path))] if relative_path else []
    below = [folder.joinpath(*file.parts[start:]) for start in range(1, len(file.parts))]  # down to folder/name
    recorded = _in_real_folder(file)
    candidates = [file if candidate == recorded else candidate for candidate in (*by_relative_path, file, *below)]
    present = [candidate for candidate in candidates if os.path.isfile(openable_path(candidate))]  # noqa: PTH113  (it never raises)
    return list(dict.fromkeys([*present, file]))


def _in_real_folder(file: Path) -> Path:
    return real_path(file.parent) / file.name
