"""The stand-in for a plug-in's dataset in a saved result, where the plug-in is not installed."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from typing import Any, ClassVar, Literal, NoReturn, Self

from pydantic import Field

from bvdesk.core.errors import InputError
from bvdesk.core.plugins import unbounded_spec
from bvdesk.core.samples import Domain
from bvdesk.core.settings import Settings, Spec, dotted_value
from bvdesk.datasets.base import Dataset, KnownTruth
from bvdesk.datasets.geometry import KNOWN_TRUTH_GEOMETRIES, Geometry
from bvdesk.datasets.registry import DATASETS


class DatasetSummary(Settings):
    """What a saved file keeps of a plug-in's dataset, so that its result opens without the plug-in."""

    settings: dict[str, Any]
    numeric_settings: dict[
        str, Literal["int", "float"]
    ]  # by dotted name; `settings` lacks one that is None or infinite
    description: str
    geometry: Literal["interval", "plane", "images"]  # a key of KNOWN_TRUTH_GEOMETRIES
    domain: Domain
    evaluation_size: int = Field(ge=1)
    has_new_inputs: bool
    remarks: tuple[str, ...]

    def value_of(self, name: str) -> Any:
        return dotted_value(self.settings, name)


class MissingDataset(KnownTruth):
    """A dataset from a plug-in that is not installed. Its result can be looked at, but not run again."""

    title: ClassVar[str] = "Not installed"

    summaries: tuple[DatasetSummary, ...]  # of the series' dataset, and then of each case of its sweep
    changes: dict[str, Any] = Field(default_factory=dict)  # that a sweep made to the series' dataset

    def __hash__(self) -> int:
        return hash((self.kind, frozenset(self.changes.items())))

    @property
    def _summary(self) -> DatasetSummary:
        for summary in self.summaries:
            if all(summary.value_of(name) == value for name, value in self.changes.items()):
                return summary
        return self.summaries[0]

    @property
    def geometry(self) -> type[Geometry]:  # type: ignore[override]
        return KNOWN_TRUTH_GEOMETRIES[self._summary.geometry]

    @property
    def domain(self) -> Domain:
        return self._summary.domain

    @property
    def evaluation_size(self) -> int:
        return self._summary.evaluation_size

    @property
    def is_tested_on_new_inputs(self) -> bool:
        return self._summary.has_new_inputs

    def describe(self) -> str:
        return self._summary.description

    def remarks(self) -> list[str]:
        return list(self._summary.remarks)

    def mapping(self) -> dict[str, Any]:
        """Return the table as it was saved, so that the study runs again wherever the plug-in is installed."""
        return deepcopy(self.summaries[0].settings) | self.changes

    def numeric_specs(self) -> dict[str, Spec]:
        types = self.summaries[0].numeric_settings
        return {name: unbounded_spec(name, int if types[name] == "int" else float) for name in types}

    def value_of(self, name: str) -> Any:
        return self.changes.get(name, self.summaries[0].value_of(name))

    def changed(self, name: str, value: object) -> Self:
        return self.model_copy(update={"changes": self.changes | {name: value}})

    def check(self) -> NoReturn:
        if not self.kind:
            raise InputError(
                f"{self.describe()} was given in Python, and can be run only there. Choose another dataset."
            )
        problem = f'The dataset "{self.kind}" is not installed. Install its plug-in, or choose another dataset.'
        raise InputError(DATASETS.with_problems(problem))

    def problem(self) -> NoReturn:
        self.check()


def summarise(dataset: Dataset) -> dict[str, Any]:
    """Return the summary of a plug-in's dataset, as JSON. Raises InputError if its problem is faulty."""
    geometry_names = {cls: name for name, cls in KNOWN_TRUTH_GEOMETRIES.items()}
    summary = {
        "settings": dataset.mapping(),
        "numeric_settings": {name: spec.type.__name__ for name, spec in dataset.numeric_specs().items()},
        "description": dataset.describe(),
        "geometry": geometry_names[dataset.geometry],
        "domain": asdict(dataset.domain),
        "evaluation_size": dataset.evaluation_size,
        "has_new_inputs": dataset.is_tested_on_new_inputs,
        "remarks": dataset.remarks(),
    }
    return DatasetSummary.model_validate(summary).mapping()


def stand_in_for(table: Mapping[str, Any], summaries: Sequence[Any]) -> MissingDataset | None:
    """Return the stand-in for a saved dataset whose plug-in is not installed, or None if it needs none."""
    if not summaries or table["kind"] in DATASETS:
        return None
    return MissingDataset.model_validate({"kind": table["kind"], "summaries": summaries})
