"""The `view` table of a study: what the window shows first."""

from typing import Any, Literal

from pydantic import Field, field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, section, shown, unknown
from bvdesk.engine.study.options import MOST_SERIES
from bvdesk.engine.study.panel_names import MOST_PANELS, PANELS
from bvdesk.engine.study.what_if import WhatIf

MOST_COMPARED = 4
Layout = Literal["overview", "hands-on", "side-by-side", "heat-map", "chosen"]
CURVES: tuple[str, ...] = ("bias2", "variance", "total", "noise", "risk", "train_error", "all_data_error", "error_rate")
CURVES += ("bayes_error", "member_variance", "diversity")


class Compared(Settings):
    """One column of the side-by-side layout."""

    series: int | None = Field(None, ge=1, le=MOST_SERIES)  # the one in view, if left out
    value: float | None = None  # the best one, if left out
    against: float | None = None


class Opening(Settings):
    """What the window shows first, and what a figure of the study holds."""

    series: int = Field(1, ge=1, le=MOST_SERIES)
    value: float | None = None  # of the sweep; the best one, if left out
    against: float | None = None  # likewise, on its second axis; the first one, if left out
    terms: tuple[str, ...] = ()  # the curves; the usual ones, if left out
    log: bool = False  # errors on a log axis
    layout: Layout | None = None  # the one that suits the study, if left out
    panels: tuple[str, ...] = ()  # of the layout "chosen"
    fits: int | None = Field(None, ge=1, le=100_000)  # how many are drawn; all that are kept, if left out
    own_scale: bool = False
    compare: tuple[Compared, ...] = ()
    replicate: int = Field(1, ge=1, le=100_000)
    what_if: WhatIf = Field(default_factory=WhatIf)

    @field_validator("panels")
    @classmethod
    def _in_the_catalogue(cls, panels: tuple[str, ...]) -> tuple[str, ...]:
        return known_panels(panels)

    @field_validator("compare", mode="before")
    @classmethod
    def _columns(cls, given: Any) -> Any:
        """A number stands for that value of the sweep."""
        if not isinstance(given, list | tuple) or len(given) not in (0, *range(2, MOST_COMPARED + 1)):
            raise SettingError("compare", f"must list 2 to {MOST_COMPARED} values or tables, not {shown(given)}.")
        columns = ({"value": each} if isinstance(each, int | float) else each for each in given)
        return tuple(_nested(Compared, column, "compare") for column in columns)

    @field_validator("what_if", mode="before")
    @classmethod
    def _changes(cls, given: Any) -> Any:
        return _nested(WhatIf, given, "what_if")

    @field_validator("terms")
    @classmethod
    def _known(cls, terms: tuple[str, ...]) -> tuple[str, ...]:
        for term in set(terms).difference(CURVES):
            raise SettingError("terms", unknown("term", term, CURVES))
        return terms


def known_panels(panels: tuple[str, ...]) -> tuple[str, ...]:
    for name in panels:
        if name not in PANELS:
            raise SettingError("panels", unknown("panel", name, PANELS))
    if len(set(panels)) > MOST_PANELS:
        raise SettingError("panels", f"may be at most {MOST_PANELS}.")
    return tuple(dict.fromkeys(panels))


def _nested(kind: type[Settings], given: Any, key: str) -> Settings:
    if isinstance(given, kind):
        return given
    settings = section(given, key)
    try:
        return kind.parse(settings)
    except SettingError as error:
        raise error.inside(key) from None
