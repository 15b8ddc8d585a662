"""Telling the user's own saved tables from those that someone else sent.

A saved table carries signatures of its settings and of the document's place, made with a key that never leaves the user's
data folder. They hide nothing, and only show that this user saved it.
"""

import hashlib
import hmac
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from bvdesk.core.assets import data_folder
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import OWNER_ONLY, write_atomic
from bvdesk.core.windows_paths import real_path

KEY_BYTES = 32


class Signatures(NamedTuple):
    """The two signatures of one stored table. Both are empty for a table that is not the user's own."""

    of_settings: str = ""
    of_place: str = ""  # of the settings and the document's path together


class Ownership(Enum):
    """Whose a stored table is, as its signatures tell."""

    OWN = auto()
    MOVED = auto()  # the user saved it, but elsewhere: they may have moved it, or someone may have sent it back
    RECEIVED = auto()


def sign(settings: Mapping[str, Any], document: Path) -> Signatures:
    """Sign a table's settings for the document at this path, unless there is no place for a key."""
    if _key() is None:
        with suppress(InputError, OSError):
            _key_file().parent.mkdir(parents=True, exist_ok=True)
            write_atomic(_key_file(), secrets.token_bytes(KEY_BYTES), inputs=(), permissions=OWNER_ONLY)
    return _signatures(settings, document)


def ownership(settings: Mapping[str, Any], document: Path, stored: Signatures) -> Ownership:
    """Check a table's stored signatures against those that this user's key gives."""
    expected = _signatures(settings, document)
    if not stored.of_settings or stored.of_settings != expected.of_settings:
        return Ownership.RECEIVED
    return Ownership.OWN if stored.of_place == expected.of_place else Ownership.MOVED


def _signatures(settings: Mapping[str, Any], document: Path) -> Signatures:
    key = _key()
    if key is None:
        return Signatures()
    messages = (json.dumps(signed, sort_keys=True) for signed in (settings, [settings, str(real_path(document))]))
    return Signatures(*(hmac.new(key, message.encode(), hashlib.sha256).hexdigest() for message in messages))


def _key() -> bytes | None:
    try:
        key = _key_file().read_bytes()
    except OSError:
        return None
    return key if len(key) == KEY_BYTES else None


def _key_file() -> Path:
    return data_folder() / "signing-key"
