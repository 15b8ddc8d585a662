"""The remedies that were tried on one model, and those that were not."""

from dataclasses import dataclass, field
from typing import Any

from bvdesk.learners import Learner
from bvdesk.learners.own import OwnModel


@dataclass(frozen=True)
class Remedy:
    """A changed model, compared with the original on the same held-out rows."""

    name: str
    error: float  # with all the rows
    gain: float  # the share of the original's error that it removes; below 0 if it does harm
    gain_se: float
    advised: bool  # whether it won by more than chance can explain
    learner: Learner | None = field(default=None, repr=False)  # None if it was made of a caller's model, and saved

    @property
    def estimator(self) -> Any:
        """Unfitted. After `diagnose`, a scikit-learn model that takes the caller's X; otherwise a bvdesk learner."""
        return self.learner.fresh() if isinstance(self.learner, OwnModel) else self.learner

    @property
    def runs_in_a_study(self) -> bool:
        return self.learner is not None and self.learner.offered_to_users


@dataclass(frozen=True)
class Trials:
    series: int  # of the model that they were tried on
    index: int  # of its step
    remedies: tuple[Remedy, ...]  # best first
    out_of_time: tuple[str, ...] = ()  # names
    failed: tuple[str, ...] = ()

    @property
    def winner(self) -> Remedy | None:
        """The best of those that are advised."""
        return next((remedy for remedy in self.remedies if remedy.advised), None)
