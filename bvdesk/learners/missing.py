"""What stands in for a plug-in's learner in a saved result, where the plug-in is not installed."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Domain, Points, Sample, Task
from bvdesk.core.settings import Spec
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.registry import is_installed, plugin_problems


class MissingLearner(Learner):
    """A learner from a plug-in that is not installed. Its result can be looked at, but not run again."""

    title: ClassVar[str] = "Not installed"
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification", "density")
    offered_to_users: ClassVar[bool] = False

    kind: Literal["missing"] = "missing"
    absent: str  # the kind that is not installed
    saved: dict[str, Any] = Field(default_factory=dict)  # the learner's table, with any wrappers around it
    swept: tuple[str, ...] = ()  # the settings of it that the sweep changes

    def __hash__(self) -> int:
        return hash((self.absent, self.swept))

    def mapping(self) -> dict[str, Any]:
        """As it was saved, so that the study runs again wherever the plug-in is."""
        return deepcopy(self.saved)

    def numeric_specs(self) -> dict[str, Spec]:
        return {name: Spec(name, name, "", float, (), None, None) for name in self.swept}

    def changed(self, name: str, value: object) -> Self:
        """The values of the sweep are kept by the sweep."""
        return self

    def value_of(self, name: str) -> Any:
        value: Any = self.saved
        for key in name.split("."):
            value = value.get(key, 0)
        return value

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def describe(self) -> str:
        return ", ".join(reversed(_kinds(self.saved)))

    def check_ready(self) -> None:
        raise self._refusal()

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        raise self._refusal()

    def _refusal(self) -> InputError:
        problem = f'The learner "{self.absent}" is not installed. Install its plug-in, or choose another learner.'
        return InputError(" ".join([problem, *plugin_problems()]))


def stand_in_if_missing(series: Mapping[str, Any]) -> Mapping[str, Any]:
    """A saved series' learner table; or, if it needs a plug-in that is not installed, the table of a stand-in."""
    learner, sweep = series["learner"], series.get("sweep") or {}
    absent = [kind for kind in _kinds(learner) if not is_installed(kind.strip().lower())]
    if not absent:
        return learner
    names = [part["parameter"] for part in (sweep, sweep.get("follow"), sweep.get("against")) if part]
    of_dataset = series["dataset"].keys() - learner.keys()
    swept = [name for name in names if name not in of_dataset and not name.startswith("dataset.")]
    return {"kind": "missing", "absent": absent[0], "saved": dict(learner), "swept": swept}


def _kinds(learner: object) -> list[str]:
    """That of a learner's table, and then those of the learners inside it."""
    if not isinstance(learner, Mapping) or not isinstance(learner.get("kind"), str):
        return []
    return [learner["kind"], *(kind for value in learner.values() for kind in _kinds(value))]
