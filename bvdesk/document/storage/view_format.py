"""A view as the JSON of a .bvd file."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import Field, NonNegativeInt, field_validator

from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import Place, View
from bvdesk.charts.zoom import Zoom
from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, unknown
from bvdesk.document.storage.migrations import Json
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.opening import MOST_COMPARED, Layout, known_panels
from bvdesk.engine.study.what_if import WhatIf


class _StoredView(Settings):
    """The keys of a view, and what they may hold."""

    series: int = Field(ge=0, le=2**31)
    step: int | None = Field(ge=0, le=2**31)
    replicate: int = Field(ge=0, le=2**31)
    point: int | None = Field(ge=0, le=2**31)
    terms: tuple[str, ...]
    log_errors: bool
    palette: str
    true_boundary: bool
    own_boundary: bool
    training_points: bool
    unit_lines: bool
    zoom: tuple[float, float, float]
    table: str = "results"
    segmented: int | None = Field(None, ge=0, le=2**31)
    pinned: tuple[int, ...]
    layout: Layout = "overview"
    compared: tuple[tuple[NonNegativeInt, NonNegativeInt | None], ...] = Field((), max_length=MOST_COMPARED)
    what_if: WhatIf = Field(default_factory=WhatIf)
    panels: tuple[str, ...] = ()
    second_point: int | None = Field(None, ge=0, le=2**31)
    own_scale: bool = False
    pile: int | None = Field(None, ge=1, le=2**31)
    trained_to: int | None = Field(None, ge=1, le=1_000_000)

    @field_validator("panels")
    @classmethod
    def _in_the_catalogue(cls, panels: tuple[str, ...]) -> tuple[str, ...]:
        return known_panels(panels)

    @field_validator("palette")
    @classmethod
    def _known(cls, palette: str) -> str:
        if palette not in FIT_PALETTES:
            raise SettingError("palette", unknown("palette", palette, FIT_PALETTES))
        return palette


def stored_view(view: View, pinned: Sequence[int]) -> Json:
    """`pinned` holds the numbers that the file gives to the pinned results."""
    stored = {key: getattr(view, key) for key in _StoredView.model_fields}
    return stored | {"pinned": pinned, "what_if": view.what_if.mapping()}


def restored_view(entry: Json, result_numbered: Callable[[int], Result]) -> View:
    stored = _StoredView.parse(entry)
    zoom = Zoom(*stored.zoom).within_bounds()
    pinned = tuple(map(result_numbered, stored.pinned))
    compared = tuple(Place(*each) for each in stored.compared)
    return replace(View(**dict(stored)), zoom=zoom, pinned=pinned, compared=compared)
