"""The datasets by kind, and building one from its entry in a study."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_names
from bvdesk.core.plugins import PluginError, Registry
from bvdesk.core.samples import Domain, TaskKind
from bvdesk.core.settings import field_specs
from bvdesk.datasets.base import Dataset, KnownTruth
from bvdesk.datasets.geometry import KNOWN_TRUTH_GEOMETRIES


def _try_out(cls: type[Dataset]) -> list[Dataset]:
    """Build a plug-in's dataset with its defaults. No data are drawn."""
    dataset = cls.parse({})
    _check_declaration(dataset)
    return [dataset]


DATASETS = Registry("bvdesk.datasets", KnownTruth, _try_out)


def build_dataset(entry: Mapping[str, Any] | Dataset, folder: Path | None = None) -> Dataset:
    """Validate the dataset of a study, and load what it needs from a file. A relative path starts at `folder`."""
    if isinstance(entry, Dataset):
        _check_instance(entry)
        return entry.loaded()
    cls = DATASETS.look_up(entry)
    dataset = cls.parse({**entry, "kind": cls.model_fields["kind"].default})
    if dataset.data_file:
        path = (folder or Path()) / os.path.expanduser(dataset.data_file)  # noqa: PTH111  (Path's raises for an unknown user)
        dataset = dataset.changed("file", path.absolute())
    return dataset.loaded()


def _check_instance(dataset: Dataset) -> None:
    registered = DATASETS.get(dataset.kind)
    if registered is type(dataset):
        return
    try:
        if registered:  # a saved result would open as the other dataset
            raise PluginError(f'the kind "{dataset.kind}" is taken, by {registered.title}')
        if not isinstance(dataset, KnownTruth):
            raise PluginError("it is not a subclass of bvdesk.KnownTruth")
        if not dataset.is_hashable():
            raise PluginError("its settings must be immutable; use a tuple in place of a list")
        _check_declaration(dataset)
    except PluginError as error:
        raise SettingError("dataset", f"{dataset.title} cannot be used: {error}.") from None


def _check_declaration(dataset: Dataset) -> None:
    if getattr(dataset, "geometry", None) not in KNOWN_TRUTH_GEOMETRIES.values():
        raise PluginError("it has no geometry; declare geometry = bvdesk.Interval or geometry = bvdesk.Plane")
    if not isinstance(dataset.domain, Domain) or dataset.domain.task not in get_args(TaskKind):
        tasks = format_names(get_args(TaskKind))
        raise PluginError(f"its domain must be a property that returns a bvdesk.Domain, whose task is one of {tasks}")
    file_spec = field_specs(type(dataset)).get("file")
    if file_spec and file_spec.type is not Path:
        raise PluginError('its setting "file" names its data file, and must be declared as file: pathlib.Path')
    dataset.describe()
    for name in dataset.proposed_sweeps().keys() - dataset.numeric_specs().keys():
        raise PluginError(f'it proposes a sweep of "{name}", which is not one of its numeric settings')
