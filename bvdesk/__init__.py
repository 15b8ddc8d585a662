"""bvdesk: a laboratory for the bias/variance dilemma."""

import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from bvdesk.core.errors import InputError, MorePagesWarning, RowsWarning, SettingError
from bvdesk.version import __version__

if TYPE_CHECKING:
    from bvdesk.api import Result, diagnose, load, presets, run
    from bvdesk.core.cancel import checkpoint
    from bvdesk.core.samples import Domain, Points, Sample, class_code, class_probabilities
    from bvdesk.coursework.assigning.making import assign
    from bvdesk.coursework.marking.marks import Marks, mark
    from bvdesk.datasets.base import KnownTruth, Problem, TargetMoments
    from bvdesk.datasets.geometry import Interval, Plane
    from bvdesk.engine.losses.predictions import decompose
    from bvdesk.engine.losses.terms import Terms
    from bvdesk.export.comparison import ModelComparison
    from bvdesk.learners.base import Fit, Learner, SweepingLearner
    from bvdesk.learners.estimator import Estimator
    from bvdesk.learners.linear import LinearLearner
    from bvdesk.learners.wrapper import Wrapper
    from bvdesk.planning import Plan, plan

__all__ = [
    "Domain",
    "Estimator",
    "Fit",
    "InputError",
    "Interval",
    "KnownTruth",
    "Learner",
    "LinearLearner",
    "Marks",
    "ModelComparison",
    "MorePagesWarning",
    "Plan",
    "Plane",
    "Points",
    "Problem",
    "Result",
    "RowsWarning",
    "Sample",
    "SettingError",
    "SweepingLearner",
    "TargetMoments",
    "Terms",
    "Wrapper",
    "__version__",
    "assign",
    "checkpoint",
    "class_code",
    "class_probabilities",
    "decompose",
    "diagnose",
    "load",
    "mark",
    "plan",
    "presets",
    "run",
]

_EXPORTS = {
    "bvdesk.api": ("Result", "diagnose", "load", "presets", "run"),
    "bvdesk.engine.losses.predictions": ("decompose",),
    "bvdesk.engine.losses.terms": ("Terms",),
    "bvdesk.export.comparison": ("ModelComparison",),
    "bvdesk.planning": ("Plan", "plan"),
    "bvdesk.coursework.assigning.making": ("assign",),
    "bvdesk.coursework.marking.marks": ("Marks", "mark"),
    "bvdesk.core.cancel": ("checkpoint",),
    "bvdesk.datasets.base": ("KnownTruth", "Problem", "TargetMoments"),
    "bvdesk.datasets.geometry": ("Interval", "Plane"),
    "bvdesk.learners.base": ("Fit", "Learner", "SweepingLearner"),
    "bvdesk.learners.estimator": ("Estimator",),
    "bvdesk.learners.linear": ("LinearLearner",),
    "bvdesk.learners.wrapper": ("Wrapper",),
    "bvdesk.core.samples": ("Domain", "Points", "Sample", "class_code", "class_probabilities"),
}


def __getattr__(name: str) -> object:
    """Import a public name when it is first used, so that `bvdesk --help` does not wait for numba."""
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(_import_without_collecting(module), name)
    raise AttributeError(f"module 'bvdesk' has no attribute {name!r}")


def _import_without_collecting(module: str) -> ModuleType:
    """Import with Python's collector paused. It would search all of the caller's objects twice, and find nothing."""
    if module in sys.modules:
        return import_module(module)
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return import_module(module)
    finally:
        if not gc.get_freeze_count():  # this pair makes the new objects old, which spares searching them as young ones
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def __dir__() -> list[str]:
    return __all__
