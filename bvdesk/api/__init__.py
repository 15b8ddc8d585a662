"""What `import bvdesk` offers."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from bvdesk.api import exporting
from bvdesk.experiment import result as core
from bvdesk.experiment.decompose import decompose
from bvdesk.experiment.losses import Terms
from bvdesk.experiment.presets import StudySource, find_study, preset, preset_files
from bvdesk.experiment.runner import Run
from bvdesk.storage.saved import load_result, save_result
from bvdesk.storage.tables import as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Result", "Terms", "decompose", "load", "presets", "run"]


class Result(core.Result):
    """`table` maps column names to numpy arrays, and `notes` says what a reader should know about them."""

    @classmethod
    def of(cls, result: core.Result) -> "Result":
        return cls(result.study, result.steps, result.replicates, result.version)

    def save(self, path: str | PathLike[str]) -> None:
        """As a .bvd file, which `bvdesk.load` and the window open."""
        save_result(self, Path(path))

    def plot(
        self, plot: str = "curves", series: int | None = None, value: float | None = None, **size: float
    ) -> "Figure":
        """A matplotlib figure: "curves", "maps", "all", "point" or one map's name. `width` and `height` are in inches."""
        return exporting.figure_of(exporting.page_of(self, plot, series, value), exporting.Size(**size))

    def export(
        self,
        path: str | PathLike[str],
        plot: str = "curves",
        series: int | None = None,
        value: float | None = None,
        **size: float,
    ) -> None:
        """By the suffix: a figure, as `plot` makes it and with a `dpi`; the table; or the maps as .npz."""
        exporting.export(self, Path(path), lambda: exporting.page_of(self, plot, series, value), exporting.Size(**size))

    def __repr__(self) -> str:
        return as_text(self.table) + "\n".join(self.notes)


def run(study: StudySource, workers: int | None = None) -> Result:
    """Run a study, given as a preset's name, a TOML file's path or a mapping. `workers` defaults to one for each core."""
    return Result.of(Run(find_study(study)).execute(workers))


def load(path: str | PathLike[str]) -> Result:
    """Open a .bvd file."""
    return Result.of(load_result(Path(path)))


def presets() -> dict[str, str]:
    """The built-in studies: name → title."""
    return {name: preset(name).options.title for name in preset_files()}
