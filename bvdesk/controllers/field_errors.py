"""Finding the field of the window's forms that an error is about, and naming it as the form does."""

import re
from dataclasses import dataclass

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, field_specs
from bvdesk.document import Scene
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.series import Series

SERIES_FIELD_TITLES = {
    "label": "Series name",
    "sweep.parameter": "Sweep",
    "sweep.values": "Sweep values",
    "sweep.log": "Logarithmic axis",
    "sweep.against.parameter": "Second sweep",
    "sweep.against.values": "Second values",
    "sweep.follow.parameter": "Varies with size",
}
"""The titles of the fields that no `Settings` class declares, by their keys in a study."""

_KEY = re.compile(r"(?:series\[(?P<series>\d+)\]\.)?(?P<within_series>.*)", re.DOTALL)


@dataclass(frozen=True)
class FieldError:
    """An error as the window shows it."""

    key: str  # of the field, within its series: "learner.k", say
    message: str


def locate_error(error: SettingError, scene: Scene) -> FieldError:
    """Find the field that an error names. If the forms have no such field, its key is put into words."""
    match = _KEY.fullmatch(error.key)
    assert match
    number = int(match["series"] or 0)
    all_series = scene.study.series
    series = all_series[number - 1] if 0 < number <= len(all_series) else scene.series
    titles = _field_titles(series)
    name = match["within_series"]
    for key in (name, f"dataset.{name}", f"learner.{name}"):  # an error from a run may not name its section
        if key in titles:
            where = f"Series {number}, {titles[key]}" if number else titles[key]
            return FieldError(key, f"{where}: {error.problem_in_words}")
    return FieldError(name, error.for_window())


def _field_titles(series: Series) -> dict[str, str]:
    titles = {name: spec.title for name, spec in field_specs(Options).items() if spec.description}
    titles |= (
        SERIES_FIELD_TITLES | _titles_within("dataset", series.dataset) | _titles_within("learner", series.learner)
    )
    if series.sweep and series.sweep.follow:
        titles |= _titles_within("sweep.follow", series.sweep.follow)
    return titles


def _titles_within(section: str, settings: Settings) -> dict[str, str]:
    """Map the key of each setting that has a title to that title, also inside a wrapped learner."""
    titles: dict[str, str] = {}
    for name, declared in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, Settings):
            titles |= _titles_within(f"{section}.{name}", value)
        elif declared.title:
            titles[f"{section}.{name}"] = declared.title
    return titles
