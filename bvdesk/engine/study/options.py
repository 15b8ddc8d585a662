"""The settings of a study as a whole."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from bvdesk.core.settings import Settings
from bvdesk.datasets import Dataset
from bvdesk.engine.losses.decompositions import LOSSES
from bvdesk.learners import Learner

MOST_SERIES = 12


class Options(Settings):
    title: str = Field("", max_length=200)
    description: str = Field("", max_length=4000)
    replicates: int = Field(
        100, ge=2, le=100_000, title="Replicates", description="M: the number of training sets, each with its own fit."
    )
    stop_early: bool = Field(
        False,
        title="Stop early",
        description="Do fewer of the replicates, if the rest would hardly shrink the standard errors.",
    )
    seed: int = Field(0, ge=0, le=2**63 - 1, title="Seed", description="The same seed gives the same training sets.")
    seeds: int = Field(
        1,
        ge=1,
        le=1000,
        title="Fits to each set",
        description="R: more than one splits the variance into a part from sampling and a part from the learner's own randomness.",
    )
    loss: Literal["squared", "brier", "zero-one", "domingos", "log"] = Field(
        "squared",
        title="Loss",
        description="Squared error; the Brier score; 0-1 loss, split after Kohavi and Wolpert or after Domingos; or log loss.",
    )
    floor: float = Field(
        1e-3,
        ge=1e-12,
        le=0.1,
        title="Least probability",
        description="The smoothing constant of log loss, which cannot take 0.",
    )
    corrected: bool = Field(
        True,
        title="Corrected",
        description="Scale variance by M/(M−1). The paper's plug-in form counts variance/M as bias².",
    )
    remedy_seconds: float = Field(
        60, ge=0, le=86_400
    )  # of fitting, summed over the workers, that a diagnosis may spend

    def idle(self) -> set[str]:
        """The options that have no effect under this loss."""
        loss = LOSSES[self.loss]
        in_use = {"corrected": loss.has_correction, "floor": loss.takes_logarithms}
        return {name for name, used in in_use.items() if not used}


def losses_for(dataset: Dataset) -> list[str]:
    """The names of those that suit a dataset, its usual one first."""
    names = [name for name, loss in LOSSES.items() if loss.suits(dataset.domain)]
    return sorted(names, key=lambda name: name != dataset.usual_loss)


def usual_loss(dataset: Dataset, learners: Iterable[Learner]) -> str:
    """Classes in a table are judged by their probabilities, if every learner gives them."""
    lacks_probabilities = dataset.usual_loss == "brier" and not all(each.gives_probabilities for each in learners)
    return "zero-one" if lacks_probabilities else dataset.usual_loss
