"""The large parts of an autosave: its results, tables and pictures.

Each is a file in a folder beside the autosave, which is written once and never changed. So an edit writes only the autosave
itself, which names its parts. They are on the disk before it names them, and are deleted only once it no longer does.
"""

import secrets
from collections.abc import Collection, Hashable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import OWNER_ONLY
from bvdesk.core.threads import map_on_threads
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.migrations import Get, Json
from bvdesk.document.storage.stacks import Arrays, Encode

PartFiles = dict[Hashable, Path]  # the file that holds each part, by the key that tells the part from others


class Part(NamedTuple):
    """A part as it was read: its JSON, and the function that gives the arrays which that names."""

    content: Json
    get: Get


class PartWriter:
    """Puts the parts of one document into a folder. Those among the `known` files are not written again."""

    def __init__(self, folder: Path, known: PartFiles) -> None:
        self.files: PartFiles = {}
        self._folder = folder
        self._known = known

    def store(self, key: Hashable, encode: Encode) -> Json:
        """Make sure that a part is in the folder, and return the entry that stands for it."""
        if key not in self.files:
            self._folder.mkdir(mode=OWNER_ONLY, exist_ok=True)
            self.files[key] = self._reuse(key) or self._write(encode)
        return {"part": self.files[key].name}

    def _reuse(self, key: Hashable) -> Path | None:
        """Find a known part in this folder, or link it from another autosave's if the disk allows that."""
        if key not in self._known:
            return None
        file = self._folder / self._known[key].name
        with suppress(OSError, NotImplementedError):
            if not file.exists():
                file.hardlink_to(self._known[key])
            return file
        return None

    def _write(self, encode: Encode) -> Path:
        file = self._folder / f"{secrets.token_hex(8)}.zip"
        arrays = Arrays()
        write_archive(file, {"content": encode(arrays.put)}, arrays, inputs=(), permissions=OWNER_ONLY)
        return file


class PartReader:
    """Reads parts from a folder. Its user notes in `files` what it made of each, so that a PartWriter can know them."""

    def __init__(self, folder: Path) -> None:
        self.files: PartFiles = {}
        self._folder = folder
        self._parts: dict[str, Part] = {}

    def read(self, name: str) -> Part:
        """Read a part. Raises InputError."""
        if name not in self._parts:
            with read_archive(self._folder / name, whole=True) as (index, get):
                self._parts[name] = Part(index["content"], get)
        return self._parts[name]

    def read_ahead(self, names: Collection[str]) -> set[str]:
        """Read parts on all cores, and return the names of those that are missing or damaged."""

        def try_to_read(name: str) -> None:
            with suppress(InputError):
                self.read(name)

        map_on_threads(try_to_read, names)
        return set(names) - self._parts.keys()

    def note(self, key: Hashable, name: str) -> None:
        self.files[key] = self._folder / name


def delete_other_parts(folder: Path, names: Collection[str]) -> None:
    """Delete all in a folder but these parts, also what a crash left half written."""
    for file in folder.glob("*"):
        if file.name not in names:
            with suppress(OSError):
                file.unlink()


def parts_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))
