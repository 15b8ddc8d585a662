"""A study: a list of labelled series, and how they are run."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import kind_in, section, specs, unknown
from bvdesk.datasets import DATASETS, Dataset
from bvdesk.engine.losses.decompositions import LOSSES
from bvdesk.engine.study.former_settings import is_spelled_out, with_former_settings
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.options import MOST_SERIES, Options, usual_loss
from bvdesk.engine.study.series import OF_THE_DATASET, Series
from bvdesk.engine.study.sweep import Sweep
from bvdesk.learners import Learner, build_learner

PARTS = ("dataset", "learner", "sweep")

Saving = Literal["study", "result"]


@dataclass(frozen=True)
class Sources:
    """The files that a study came from, besides those that its datasets name."""

    study_file: Path | None = None
    result_file: Path | None = None
    data_files: tuple[Path, ...] = ()  # copies that came with a saved result, and those of datasets that it had before


class Names(NamedTuple):
    """The words of a study, which change none of its numbers."""

    title: str
    description: str
    labels: tuple[str, ...]  # of each series; empty for an automatic one


@dataclass(frozen=True)
class Study:
    options: Options
    series: tuple[Series, ...]
    opening: Opening = field(default_factory=Opening)
    sources: Sources = field(default_factory=Sources, compare=False)

    @classmethod
    def parse(cls, given: Mapping[str, Any], folder: Path | None = None, check: bool = True) -> "Study":
        """Validate what a person wrote. Relative paths start at `folder`. Without `check`, the parts need not fit together."""
        top = section(given, "study")
        for key in top:
            if key not in (known := [*specs(Options), *PARTS, "series", "view", "stopped"]):
                raise SettingError(key, unknown("setting", key, known))
        if stopped_after_one := top.get("stopped") is True and top.get("replicates") == 1:
            del top["replicates"]
        chosen_options = {key: value for key, value in top.items() if key in specs(Options)}
        Options.parse(chosen_options)  # before any file is read
        with _within("view"):
            opening = Opening.parse(section(top.get("view", {}), "view"))
        entries = top.get("series", [{}])
        if not isinstance(entries, list | tuple) or not 1 <= len(entries) <= MOST_SERIES:
            raise SettingError("series", f"must be a list of 1 to {MOST_SERIES} tables, each starting with [[series]].")
        series: list[Series] = []
        datasets: dict[str, Dataset] = {}  # so that series which share a file read it once
        for number, entry in enumerate(entries, 1):
            own = {part: top[part] for part in PARTS if part in top} | section(entry, "series")
            if is_spelled_out(top) and isinstance(own.get("learner"), Mapping):
                own["learner"] = with_former_settings(own["learner"])
            with _within(f"series[{number}]" if len(entries) > 1 else ""):
                series.append(_series(own, folder, datasets))
        dataset = series[0].dataset
        usual = {"loss": usual_loss(dataset, (each.learner for each in series)), "replicates": dataset.usual_replicates}
        usual["stop_early"] = dataset.bias_includes_noise and "replicates" not in chosen_options
        options = Options.parse(usual | chosen_options)
        study = cls(options, tuple(series), opening)
        if check:
            study.checked()
        return study.cut_to(1) if stopped_after_one else study

    def checked(self) -> "Study":
        """Raises SettingError unless the parts fit together."""
        for number, series in enumerate(self.series, 1):
            with _within(f"series[{number}]" if len(self.series) > 1 else ""):
                series.check(self.options)
        if self.options.seeds > 1 and LOSSES[self.options.loss].has_signed_variance:
            raise SettingError("seeds", 'must be 1 with the loss "domingos", whose net variance has no such parts.')
        if self.options.stop_early and not self.bias_includes_noise:
            raise SettingError("stop_early", "is for tables, whose rows limit what more rounds can tell.")
        if len({series.dataset.bias_includes_noise for series in self.series}) > 1:
            raise SettingError("series", "cannot mix a table with other datasets: their terms mean different things.")
        return self

    @property
    def bias_includes_noise(self) -> bool:
        return self.series[0].dataset.bias_includes_noise

    @cached_property
    def cache_key(self) -> object:
        """All that the result's numbers depend on, which leaves out its names, and where its data came from."""
        unnamed = self.with_names(Names("", "", ("",) * len(self.series)))
        bare = unnamed.with_datasets({dataset: dataset.without_provenance() for dataset in self.datasets})
        return bare.series, bare.options

    @property
    def names(self) -> Names:
        return Names(self.options.title, self.options.description, tuple(series.label for series in self.series))

    def with_names(self, names: Names) -> "Study":
        options = self.options.model_copy(update={"title": names.title, "description": names.description})
        series = (replace(each, label=label) for each, label in zip(self.series, names.labels, strict=True))
        return replace(self, options=options, series=tuple(series))

    @property
    def datasets(self) -> list[Dataset]:
        return [series.dataset for series in self.series]

    @property
    def data_files(self) -> list[Path]:
        """Those that its datasets name."""
        return [file for dataset in self.datasets if (file := getattr(dataset, "file", None))]

    def inputs(self, saving: Saving | None = None) -> list[Path]:
        """The files that no output may replace. Only a study may replace its study file, and a result its result file."""
        documents = {"study": self.sources.study_file, "result": self.sources.result_file}
        protected = [path for kind, path in documents.items() if path and kind != saving]
        return [*self.data_files, *self.sources.data_files, *protected]

    def with_datasets(self, replacements: Mapping[Dataset, Dataset]) -> "Study":
        """With each of the mapping's values in place of its key."""
        if not replacements:
            return self
        series = (replace(each, dataset=replacements.get(each.dataset, each.dataset)) for each in self.series)
        return replace(self, series=tuple(series))

    def cut_to(self, replicates: int) -> "Study":
        """The study that repeats a stopped run. That may have a single replicate, which nobody can otherwise ask for."""
        return replace(self, options=self.options.model_copy(update={"replicates": replicates, "stop_early": False}))

    def with_sweeps_proposed(self) -> "Study":
        """For a study whose sweeps are bvdesk's own, and not the user's."""
        series = (replace(each, sweep=each.sweep and replace(each.sweep, proposed=True)) for each in self.series)
        return replace(self, series=tuple(series))

    def check_ready(self) -> None:
        for dataset in self.datasets:
            dataset.check_has_data()
        for series in self.series:
            series.check_ready(self.options)

    def mapping(self) -> dict[str, Any]:
        """Every setting spelled out, so that the study repeats exactly whatever the defaults become."""
        found = {key: value for key, value in self.options.mapping().items() if value != ""}
        if not self.bias_includes_noise:
            del found["remedy_seconds"], found["stop_early"]
        if self.options.replicates == 1:
            found["stopped"] = True
        if view := self.opening.model_dump(mode="json", exclude_defaults=True):
            found["view"] = view
        if len(self.series) == 1 and not self.series[0].label:
            return found | self.series[0].mapping()
        return found | {"series": [series.mapping() for series in self.series]}

    def with_files(self, shown_as: Callable[[Path], str]) -> dict[str, Any]:
        """The mapping, with the paths of data files rewritten."""
        found = self.mapping()
        for series in found.get("series", [found]):
            if "file" in series["dataset"]:
                series["dataset"]["file"] = shown_as(Path(series["dataset"]["file"]))
        return found

    def public(self) -> dict[str, Any]:
        """For exports, which get published: data files by name alone, since their folders are private."""
        return self.with_files(lambda path: path.name)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A distinct name for each series: its own, or whatever sets it apart."""
        one_learner = len({series.learner.describe() for series in self.series}) == 1
        one_dataset = len({series.dataset.describe() for series in self.series}) == 1
        found: list[str] = []
        for series in self.series:
            learner, dataset = series.learner.describe(), series.dataset.describe().removeprefix("the ")
            label = name = series.label or (
                learner if one_dataset else dataset if one_learner else f"{learner}, {dataset}"
            )
            number = 1
            while label in found:
                number += 1
                label = f"{name} ({number})"
            found.append(label)
        return tuple(found)


def same_run(first: Study, second: Study) -> bool:
    """Whether the two give the same numbers, so that one's result serves for the other."""
    return first is second or first.cache_key == second.cache_key


def build_dataset(given: Mapping[str, Any], folder: Path | None = None) -> Dataset:
    dataset = kind_in(DATASETS, given).parse(given)
    if (file := getattr(dataset, "file", None)) is not None:
        dataset = dataset.changed("file", ((folder or Path()) / Path(os.path.expanduser(file))).absolute())  # noqa: PTH111
    return dataset.loaded()


def _series(given: dict[str, Any], folder: Path | None, datasets: dict[str, Dataset]) -> Series:
    for key in given:
        if key not in (known := ("label", *PARTS)):
            raise SettingError(key, unknown("setting", key, known))
    label = given.get("label", "")
    if isinstance(label, bool) or not isinstance(label, str | int | float) or len(str(label)) > 100:
        raise SettingError("label", "must be text of at most 100 characters.")
    parts = {part: section(given.get(part) or {}, part) for part in PARTS}
    with _within("dataset"):
        key = repr({name: id(value) if name == "contents" else value for name, value in parts["dataset"].items()})
        dataset = datasets[key] = datasets.get(key) or build_dataset(parts["dataset"], folder)
    with _within("learner"):
        learner = build_learner(parts["learner"], dataset.domain)
    if wanted := {
        name: value for name, value in learner.dataset_defaults(dataset).items() if name not in parts["dataset"]
    }:
        dataset = dataset.parse({**dict(dataset), **wanted})
    series = Series(str(label), dataset, learner, None)
    if given.get("sweep") is None:
        return series
    with _within("sweep"):
        sweep = Sweep.parse(parts["sweep"], series.sweepable)
    return replace(series, sweep=_in_usual_spelling(sweep, learner))


def _in_usual_spelling(sweep: Sweep, learner: Learner) -> Sweep:
    """In lower case, unless the learner has the very name; and with "dataset." only where the learner has that name too."""
    own = learner.numeric_specs()
    name = sweep.parameter if sweep.parameter in own else sweep.parameter.lower()
    name = name if name.removeprefix(OF_THE_DATASET) in own else name.removeprefix(OF_THE_DATASET)
    return replace(sweep, parameter=name, against=sweep.against and _in_usual_spelling(sweep.against, learner))


@contextmanager
def _within(name: str) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise (error.inside(name) if name and error.key != name else error) from None
