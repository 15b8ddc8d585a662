"""The stand-in for a plug-in's learner in a saved result, where the plug-in is not installed."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Literal, NoReturn, Self

import numpy as np
from pydantic import Field

from bvdesk.core.errors import InputError
from bvdesk.core.plugins import unbounded_spec
from bvdesk.core.samples import Domain, Points, Sample, TaskKind
from bvdesk.core.settings import Spec, dotted_value
from bvdesk.datasets.base import DATASET_PREFIX
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.registry import LEARNERS


class MissingLearner(Learner):
    """A learner from a plug-in that is not installed. Its result can be looked at, but not run again."""

    title: ClassVar[str] = "Not installed"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("regression", "classification", "density")
    offered_to_users: ClassVar[bool] = False

    kind: Literal["missing"] = "missing"
    absent: str  # the kind that is not installed
    saved: dict[str, Any] = Field(default_factory=dict)  # the learner's table, with any wrappers around it
    swept: tuple[str, ...] = ()  # the names of its settings that the sweep changes
    changes: dict[str, Any] = Field(default_factory=dict)  # that the sweep made to them

    def __hash__(self) -> int:
        return hash((self.absent, self.swept, frozenset(self.changes.items())))

    def mapping(self) -> dict[str, Any]:
        """Return the table as it was saved, so that the study runs again wherever the plug-in is installed."""
        return deepcopy(self.saved)

    def numeric_specs(self) -> dict[str, Spec]:
        are_integers = {name: isinstance(dotted_value(self.saved, name), int) for name in self.swept}
        return {name: unbounded_spec(name, int if are_integers[name] else float) for name in self.swept}

    def changed(self, name: str, value: object) -> Self:
        return self.model_copy(update={"changes": self.changes | {name: value}})

    def value_of(self, name: str) -> Any:
        return self.changes.get(name, dotted_value(self.saved, name) or 0)

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def describe(self) -> str:
        return ", ".join(reversed(_list_kinds(self.saved)))

    def check_ready(self) -> NoReturn:
        problem = f'The learner "{self.absent}" is not installed. Install its plug-in, or choose another learner.'
        raise InputError(LEARNERS.with_problems(problem))

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        self.check_ready()


def stand_in_if_missing(series: Mapping[str, Any], dataset_numbers: Iterable[str] = ()) -> Mapping[str, Any]:
    """Return a saved series' learner table or, if that needs a plug-in that is not installed, a stand-in's table.

    `dataset_numbers` names the dataset's numeric settings, since its table lacks those that are None or infinite.
    """
    learner = series["learner"]
    absent = [kind for kind in _list_kinds(learner) if kind.strip().lower() not in LEARNERS]
    if not absent:
        return learner
    sweep = series.get("sweep") or {}
    names = [part["parameter"] for part in (sweep, sweep.get("follow"), sweep.get("against")) if part]
    dataset_settings = {*series["dataset"], *dataset_numbers} - learner.keys()
    swept = [name for name in names if name not in dataset_settings and not name.startswith(DATASET_PREFIX)]
    return {"kind": "missing", "absent": absent[0], "saved": dict(learner), "swept": swept}


def _list_kinds(table: object) -> list[str]:
    """List the kind in a learner's table, and then the kinds of the learners inside it."""
    if not isinstance(table, Mapping) or not isinstance(table.get("kind"), str):
        return []
    return [table["kind"], *(kind for value in table.values() for kind in _list_kinds(value))]
