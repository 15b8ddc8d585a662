"""The settings that a scene can offer its reader as sliders."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bvdesk.core.settings import Spec
from bvdesk.datasets.base import DATASET_PREFIX
from bvdesk.document import edits
from bvdesk.document.scenes import Scene
from bvdesk.engine.study.series import Series

SLIDER_STEPS = 9  # of a setting that proposes no values of its own
MAP_RESOLUTION = "grid"


@dataclass(frozen=True)
class SettingSlider:
    """A slider for one numeric setting, with the edit that moving it makes."""

    setting: str  # within its owner
    spec: Spec
    values: tuple[float, ...]
    index: int  # of the value nearest the present one
    edit: Callable[[Scene, str, object], Scene]

    @property
    def word(self) -> str:
        return self.spec.short_title


def slidable_settings(series: Series) -> dict[str, Spec]:
    """List the settings that can have a slider, by control name, such as "dataset.noise".

    Swept settings are left out, since the sweep has its own slider. So is the resolution of the maps, which teaches nothing.
    """
    sweep = series.sweep
    swept = [part.parameter for part in (sweep, sweep.follow, sweep.against) if part] if sweep else []
    return {
        f"{series.owner_of(name)}.{name.removeprefix(DATASET_PREFIX)}": spec
        for name, spec in series.sweepable.items()
        if name not in swept and spec.description and name.removeprefix(DATASET_PREFIX) != MAP_RESOLUTION
    }


def build_slider(series: Series, control: str) -> SettingSlider | None:
    """Build the slider for a control.

    The current value replaces the nearest stop. The other stops ignore it, or they would move during a drag.
    """
    spec = slidable_settings(series).get(control) if "." in control else None
    if spec is None:
        return None
    owner, _, setting = control.partition(".")
    if owner == "dataset":
        proposed = series.dataset.proposed_sweeps()
        current = series.dataset.value_of(setting)
    else:
        at_default = series.learner.changed(setting, spec.default) if spec.default is not None else series.learner
        proposed = at_default.proposed_sweeps(series.dataset.domain)
        current = series.learner.value_of(setting)
    values = tuple(proposed.get(setting) or _around_default(spec))
    nearest = int(np.abs(np.subtract(values, current or 0)).argmin())
    values = (*values[:nearest], current, *values[nearest + 1 :])
    edit = edits.set_dataset if owner == "dataset" else edits.set_learner
    return SettingSlider(setting, spec, values, nearest, edit)


def _around_default(spec: Spec) -> list[float]:
    factors = 2.0 ** (np.arange(SLIDER_STEPS) - SLIDER_STEPS // 2)
    values = np.clip((spec.default or 1) * factors, spec.minimum, spec.maximum or np.inf)
    return sorted({round(value) if spec.type is int else float(f"{value:.2g}") for value in values})
