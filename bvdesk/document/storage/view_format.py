"""A view as the JSON of a .bvd file. The keys are the names of its fields, and docs/formats.md lists them."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache
from typing import Any

from pydantic import create_model

from bvdesk.charts.view import View
from bvdesk.core.settings import Settings
from bvdesk.document.storage.migrations import Json
from bvdesk.engine.results.result import Result


def encode_view(view: View, pinned: Sequence[int]) -> Json:
    """Convert a view to JSON. `pinned` holds the indices that the file gives to the pinned results."""
    entry = {}
    for field in fields(View):
        value = getattr(view, field.name)
        entry[field.name] = value.mapping() if isinstance(value, Settings) else value
    return entry | {"pinned": pinned}


def decode_view(entry: Json, result_at: Callable[[int], Result]) -> View:
    """Validate a stored view. A key that is missing, as it is in files older than its field, takes its default."""
    values = dict(_stored_model().parse(entry))
    values["pinned"] = tuple(map(result_at, values["pinned"]))
    return View(**values)


@cache
def _stored_model() -> type[Settings]:
    keys: dict[str, Any] = {field.name: (field.type, field.default) for field in fields(View)}
    keys["pinned"] = (tuple[int, ...], ())
    return create_model("StoredView", __base__=Settings, **keys)
