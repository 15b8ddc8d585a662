"""The [view] table of a study, which says what the window shows first and what a figure of the study holds."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, Self

from pydantic import ConfigDict

from bvdesk.core.settings import Settings

# The charts declare the keys. The engine lies below them, so it names their check, as a dataset names its evaluation.
VIEW_TABLE_CHECK = "bvdesk.charts.view:check_view_table"


class Opening(Settings):
    """A valid [view] table, as plain data without its defaults. The engine carries it, and never reads it."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def parse(cls, raw: Mapping[str, Any]) -> Self:
        """Validate what a person wrote. Raises SettingError."""
        return cls(**resolve_name(VIEW_TABLE_CHECK)(raw)) if raw else cls()

    def only(self, *keys: str) -> Self:
        """Return the table with no keys but these."""
        return type(self)(**{key: value for key, value in self if key in keys})
