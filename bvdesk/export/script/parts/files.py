"""Looking into a table's file that bvdesk could not look into itself."""

from pathlib import Path


def find_separator(path: str | Path) -> str:
    """Return the separator that most of the first lines have."""
    with Path(path).open(encoding="latin-1") as file:
        lines = [line for line in file.readlines(50_000) if line.strip()]
    return next((mark for mark in ";\t|," if sum(mark in line for line in lines) > 0.8 * len(lines)), r"\s+")
