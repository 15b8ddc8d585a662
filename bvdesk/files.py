"""Reading users' files, with errors that name the cause."""

from pathlib import Path

import charset_normalizer

from bvdesk.errors import InputError

MEGABYTE = 1_000_000


def check_readable(path: Path, limit: int) -> None:
    """Refuse anything but a readable file of at most `limit` bytes."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise OSError(0, "it is not a file")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if size > limit:
        raise InputError(f"{path.name} is {size / MEGABYTE:,.1f} MB; the limit is {limit / MEGABYTE:,.0f} MB.")


def read_text(path: Path, limit: int) -> str:
    check_readable(path, limit)
    text = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, enable_fallback=False
    ).best()
    if text is None:
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(text)
