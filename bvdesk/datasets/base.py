"""What every dataset provides."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import Settings
from bvdesk.datasets.geometry import Geometry

MOST_SHOWN = 1000  # points of a training set


def thinned(count: int) -> slice:
    """Evenly spaced among `count` points, and few enough to show."""
    return slice(None, None, -(-count // MOST_SHOWN))


class Dataset(Settings):
    title: ClassVar[str]
    geometry: ClassVar[type[Geometry]]  # which chooses its charts
    evaluation: ClassVar[str]  # "module:Class" of the Evaluation that scores fits, unless the truth is known
    bias_includes_noise: ClassVar[bool] = False  # as it does where nothing can tell the two apart

    kind: str

    @property
    @abstractmethod
    def domain(self) -> Domain: ...

    @property
    @abstractmethod
    def evaluation_size(self) -> int:
        """The number of points at which fits are judged."""

    @abstractmethod
    def describe(self) -> str:
        """A noun phrase, such as "the ambiguous sinusoid"."""

    @property
    def usual_replicates(self) -> int:
        return 100

    @property
    def usual_loss(self) -> str:
        return "squared"

    @property
    def judges_new_inputs(self) -> bool:
        """Whether fits are judged at inputs that they did not train on. Only then is their error a test error."""
        return True

    def measures_the_same(self, other: "Dataset") -> bool:
        """Whether errors on the two are in the same units, and can share a chart."""
        return self.kind == other.kind

    def loaded(self) -> Self:
        """With whatever its `domain` needs from a file."""
        return self

    def without_provenance(self) -> Self:
        """Copy the dataset without what only records where it came from, and changes no number."""
        return self

    def check_has_data(self) -> None:
        """Raise InputError if the dataset was saved without the data that a run needs."""

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        """Values worth trying, by setting."""
        return {"size": (25, 50, 100, 200, 400, 800)}

    @property
    def is_blank(self) -> bool:
        """Whether it waits for data to be made by hand."""
        return False

    def check(self) -> None:
        """Raise InputError if it is blank, or if the files behind the settings cannot serve them."""

    def remarks(self) -> list[str]:
        """What a reader of the result should know."""
        return []


@dataclass(frozen=True)
class Problem:
    """A known truth made concrete: where fits are judged, what is true there, and how to draw a training set."""

    queries: Points
    truth: Array  # the regression, (points, outputs)
    draw: Callable[[np.random.Generator], Sample]
    geometry: Geometry
    noise: Array | None = None  # Var(y|x), (points,), where it is known
    probabilities: Array | None = None  # P(class|x), (points, classes), for classes
    volumes: Array | None = None  # for a density, the space that each point stands for, (points,)
    weights: Array | None = None  # of the points in the mean terms, summing to 1, if they differ
    dense: Points | None = None  # the geometry's `dense_x`, in any order
    truth_at: Callable[[Array], Array] | None = None  # the regression at any inputs, if the training inputs are fixed


@dataclass(frozen=True)
class ShownSample:
    """The little that charts show of a training set."""

    inputs: Array  # (n, 1 or 2): the first inputs
    targets: Array  # (n,)

    @classmethod
    def of(cls, sample: Sample) -> "ShownSample":
        shown = sample.take(thinned(len(sample)))
        return cls(shown.inputs.values[:, :2].astype(np.float32), shown.targets[:, 0].copy())


class KnownTruth(Dataset):
    """A dataset that can draw fresh training sets, and knows what a perfect fit would answer."""

    shows_training_sets: ClassVar[bool] = True

    @abstractmethod
    def problem(self) -> Problem: ...

    @property
    def drawn_size(self) -> int:
        """The most points, besides the evaluation points, at which a fit is kept so as to be drawn."""
        return 0
