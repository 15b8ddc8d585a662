"""What `import bvdesk` offers."""

from bvdesk.experiment import result as core
from bvdesk.experiment.decompose import decompose
from bvdesk.experiment.losses import Terms
from bvdesk.experiment.presets import StudySource, find_study, preset, preset_files
from bvdesk.experiment.runner import Run
from bvdesk.storage.tables import as_text

__all__ = ["Result", "Terms", "decompose", "presets", "run"]


class Result(core.Result):
    """`table` maps column names to numpy arrays, and `notes` says what a reader should know about them."""

    @classmethod
    def of(cls, result: core.Result) -> "Result":
        return cls(result.study, result.steps, result.replicates, result.version)

    def __repr__(self) -> str:
        return as_text(self.table) + "\n".join(self.notes)


def run(study: StudySource, workers: int | None = None) -> Result:
    """Run a study, given as a preset's name, a TOML file's path or a mapping. `workers` defaults to one for each core."""
    return Result.of(Run(find_study(study)).execute(workers))


def presets() -> dict[str, str]:
    """The built-in studies: name → title."""
    return {name: preset(name).options.title for name in preset_files()}
