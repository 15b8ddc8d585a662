"""What `import bvdesk` offers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bvdesk.api import exporting
from bvdesk.api.diagnosing import own_study
from bvdesk.api.notebook import as_html
from bvdesk.charts.view import Focus, View
from bvdesk.decomposition.losses import Terms
from bvdesk.decomposition.predictions import decompose
from bvdesk.execution.runner import Run
from bvdesk.results import result as core
from bvdesk.storage.saved import load_result, save_result
from bvdesk.storage.tables import as_text
from bvdesk.study.presets import StudySource, find_study, preset, preset_files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Result", "Terms", "decompose", "diagnose", "load", "presets", "run"]


class Result(core.Result):
    """`table` maps column names to numpy arrays, and `notes` says what a reader should know about them."""

    _view: View | None = None  # that of the file which it was loaded from

    @classmethod
    def of(cls, result: core.Result) -> "Result":
        return cls(result.study, result.steps, result.replicates, result.version)

    def save(self, path: str | PathLike[str]) -> None:
        """As a .bvd file, which `bvdesk.load` and the window open."""
        save_result(self, Path(path), self._view)

    def plot(
        self, plot: str = "curves", series: int | None = None, value: float | None = None, **size: float
    ) -> "Figure":
        """A matplotlib figure: "curves", "maps", "all", "point" or one map's name. `width` and `height` are in inches."""
        return exporting.figure_of(exporting.page_of(self, plot, series, value, self._view), exporting.Size(**size))

    def export(
        self,
        path: str | PathLike[str],
        plot: str = "curves",
        series: int | None = None,
        value: float | None = None,
        **size: float,
    ) -> None:
        """By the suffix: a figure, as `plot` makes it and with a `dpi`; the table; or the maps as .npz."""
        page = partial(exporting.page_of, self, plot, series, value, self._view)
        pinned = self._view.pinned if self._view else ()
        inputs_of_pins = [file for result in pinned for file in result.study.inputs()]
        exporting.export(self, Path(path), page, exporting.Size(**size), inputs_of_pins)

    def __repr__(self) -> str:
        return as_text(self.table) + "\n".join(filter(None, [self.verdict, *self.notes]))

    def _repr_html_(self) -> str:
        return as_html(self, self._view)


def run(study: StudySource, workers: int | None = None, executor: Any = None) -> Result:
    """Run a study, given as a preset's name, a TOML file's path or a mapping. A data file that has changed is read again.

    `workers` defaults to a thread for each core. `executor` is a dask Client, or any concurrent.futures Executor.
    """
    return Result.of(Run(find_study(study).reread()).execute(workers, executor=executor))


def diagnose(
    estimator: Any,
    X: Any,
    y: Any,
    sweep: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    groups: Any = None,
    task: str | None = None,
    resampling: str = "disjoint",
    size: int = 0,
    workers: int | None = None,
    executor: Any = None,
    **options: Any,
) -> Result:
    """Say whether a model suffers from bias or from variance on these data: see the result's `verdict`.

    `estimator` is anything with fit and predict, or a mapping of names to several. It is copied for each fit.
    `sweep` names one of its parameters, and the values to try. Rows with the same value in `groups` stay together.
    `task` is "regression" or "classification", where the estimator and y leave that open.
    `options` are a study's: `replicates` (the rounds), `loss` and `corrected`.
    """
    table = {"resampling": resampling, "size": size}
    return run(own_study(estimator, X, y, sweep, groups, task, table, {"seed": seed, **options}), workers, executor)


def load(path: str | PathLike[str]) -> Result:
    """Open a .bvd file, and give the result of its current scene.

    Its figures show what the saved window showed, pins included. Raises InputError if the scene has no result yet.
    """
    saved, view = load_result(Path(path))
    result = Result.of(saved)
    if view != view.opening(saved):  # so that the settings in its exports open there too
        result = replace(result, study=Focus(saved, view).study_opening_here())
    result._view = view.with_pin_replaced(saved, result)
    return result


def presets() -> dict[str, str]:
    """The built-in studies: name → title."""
    return {name: preset(name).options.title for name in preset_files()}
