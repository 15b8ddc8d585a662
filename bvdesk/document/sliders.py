"""The settings that a scene can offer its reader as sliders."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bvdesk.core.settings import Spec
from bvdesk.document import edits
from bvdesk.document.scenes import Scene
from bvdesk.engine.study.series import Series

STEPS = 9  # of a setting that proposes no values of its own


@dataclass(frozen=True)
class SettingSlider:
    setting: str  # within its owner
    spec: Spec
    values: tuple[float, ...]
    place: int  # of the value nearest the present one
    edit: Callable[[Scene, str, object], Scene]

    @property
    def word(self) -> str:
        return self.spec.word


def setting_sliders(series: Series) -> dict[str, Spec]:
    """By the name of its control, such as "dataset.noise". A setting that is swept has the sweep's slider."""
    sweep = series.sweep
    swept = [part.parameter for part in (sweep, sweep.follow, sweep.against) if part] if sweep else []
    return {
        f"{series.owner_of(name)}.{name.removeprefix('dataset.')}": spec
        for name, spec in series.sweepable.items()
        if name not in swept and spec.description and not spec.rare
    }


def setting_slider(series: Series, control: str) -> SettingSlider | None:
    """Its values do not depend on the present one, or they would slip from under the hand."""
    spec = setting_sliders(series).get(control) if "." in control else None
    if spec is None:
        return None
    owner, _, setting = control.partition(".")
    if owner == "dataset":
        proposed, present = series.dataset.proposed_sweeps(), series.dataset.value_of(setting)
    else:
        usual = series.learner.changed(setting, spec.default) if spec.default is not None else series.learner
        proposed, present = usual.proposed_sweeps(series.dataset.domain), series.learner.value_of(setting)
    values = tuple(proposed.get(setting) or _around_default(spec))
    place = int(np.abs(np.subtract(values, present or 0)).argmin())
    values = (*values[:place], present, *values[place + 1 :])
    return SettingSlider(setting, spec, values, place, edits.set_dataset if owner == "dataset" else edits.set_learner)


def _around_default(spec: Spec) -> list[float]:
    values = ((spec.default or 1) * 2.0 ** (np.arange(STEPS) - STEPS // 2)).clip(spec.minimum, spec.maximum or np.inf)
    return sorted({round(value) if spec.type is int else float(f"{value:.2g}") for value in values})
