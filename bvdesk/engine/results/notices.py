"""What a reader of a result should know, as records. `wording` makes them into sentences."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Trouble(StrEnum):
    """Saved results hold these names, so none may change."""

    RAISED = auto()  # the detail is the error's message
    DIVERGED = auto()
    NOT_CONVERGED = auto()
    WARNED = auto()  # the detail is the warning
    FLAGGED = auto()  # the detail is the learner's own flag


@dataclass(frozen=True)
class FitProblem:
    """What went wrong in one fit."""

    trouble: Trouble
    detail: str = ""


@dataclass(frozen=True)
class Where:
    """Some steps of one series."""

    label: str
    settings: tuple[str, ...]  # the names of its sweep's axes
    values: tuple[tuple[str, ...], ...]  # for each step, its value on each axis


@dataclass(frozen=True)
class TroubledFits:
    where: Where
    problem: FitProblem
    count: int
    out_of: int


@dataclass(frozen=True)
class Unsettled:
    where: Where


@dataclass(frozen=True)
class Remark:
    """A dataset's or a learner's, in its own words."""

    text: str


@dataclass(frozen=True)
class UncorrectedLoss:
    """Variance was taken between a few fits, under a loss that has no correction for that."""


@dataclass(frozen=True)
class MixedCpus:
    kinds: tuple[str, ...]


@dataclass(frozen=True)
class Stopped:
    done: int
    planned: int


Notice = TroubledFits | Unsettled | Remark | UncorrectedLoss | MixedCpus | Stopped
