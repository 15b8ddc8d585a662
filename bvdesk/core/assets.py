"""Where the shipped resources and the user's own folders are."""

import os
import sys
from pathlib import Path

import platformdirs

from bvdesk.core.windows_paths import real_path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel and the frozen app carry resources/ inside the package; a checkout has it beside the package.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
# The manual's page is also the window's glossary. A wheel and the frozen app carry it among the resources.
GLOSSARY = (RESOURCES if RESOURCES.parent == _PACKAGE else _PACKAGE.parent / "docs") / "glossary.md"


def is_shipped(file: Path) -> bool:
    """Say whether a file came with bvdesk, and so is public."""
    return real_path(file).is_relative_to(RESOURCES)


def cache_folder() -> Path:
    """Return the folder for what can be made again: compiled kernels, and elastic distances."""
    return Path(os.environ.get("BVDESK_CACHE") or platformdirs.user_cache_path("bvdesk", appauthor=False))


def data_folder() -> Path:
    """Return the folder for what the user would miss if it were deleted."""
    return Path(os.environ.get("BVDESK_DATA") or platformdirs.user_data_path("bvdesk", appauthor=False))


def log_file() -> Path:
    return data_folder() / "bvdesk.log"


def licences_folder() -> Path | None:
    """Find the packaged app's licences: next to the program or, on macOS, among the bundle's resources."""
    if not getattr(sys, "frozen", False):
        return None
    candidates = (_PACKAGE.parent / "licences", _PACKAGE.parents[1] / "licences")
    return next(filter(Path.is_dir, candidates), None)
