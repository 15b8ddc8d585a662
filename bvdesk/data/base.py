"""What every dataset provides."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from bvdesk.core.settings import Settings
from bvdesk.samples import Array, Domain, Points, Sample

Shapes = dict[str, tuple[int | str, ...]]
MOST_SHOWN = 1000  # points of a training set


@dataclass(frozen=True)
class Problem:
    """A dataset made concrete: where fits are judged, what is true there, and how to draw a training set."""

    queries: Points
    truth: Array  # the regression, (n, outputs)
    draw: Callable[[np.random.Generator], Sample]
    noise: Array | None = None  # Var(y|x), (n,), where it is known
    probabilities: Array | None = None  # P(class|x), (n, classes), for classes
    volumes: Array | None = None  # for a density, the space that each point stands for, (n,)
    scene: dict[str, Array] = field(default_factory=dict)  # what views need besides the truth
    grid: Points | None = None  # where fits are drawn but not judged, if `queries` alone would not show their shape


def thinned(count: int) -> slice:
    """Evenly spaced among `count` points, and few enough to show."""
    return slice(None, None, -(-count // MOST_SHOWN))


class Dataset(Settings):
    title: ClassVar[str]

    kind: str

    @property
    @abstractmethod
    def domain(self) -> Domain: ...

    @property
    @abstractmethod
    def evaluation_size(self) -> int:
        """The number of points at which fits are judged."""

    @property
    def drawn_size(self) -> int:
        """The most points, besides those, at which a fit is kept so as to be drawn."""
        return 0

    @abstractmethod
    def problem(self) -> Problem: ...

    @abstractmethod
    def describe(self) -> str:
        """A noun phrase, such as "the ambiguous sinusoid"."""

    @property
    def usual_replicates(self) -> int:
        return 100

    def loaded(self) -> Self:
        """With whatever its `domain` needs from a file."""
        return self

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        """Values worth trying, by setting."""
        return {"size": (25, 50, 100, 200, 400, 800)}

    def check(self) -> None:
        """Raise InputError if the files behind the settings cannot serve them."""

    def remarks(self) -> list[str]:
        """What a reader of the result should know."""
        return []

    def array_shapes(self) -> Shapes:
        """The arrays that views count on in a step, by which a saved result is checked. A name stands for any one length."""
        points, fit = self.evaluation_size, (self.evaluation_size, "outputs")
        shapes: Shapes = {"truth": fit, "mean": fit, "fits": ("kept", *fit)}
        return shapes | {"bias2": (points,), "variance": (points,)}

    def optional_shapes(self) -> Shapes:
        """Arrays that views use if a step has them. It has all of them or none."""
        return {}

    def portrait(self, sample: Sample) -> dict[str, Array]:
        """The little that views show of one training set."""
        shown = sample.take(thinned(len(sample)))
        return {"inputs": shown.inputs.values[:, :2].astype(np.float32), "targets": shown.targets[:, 0].copy()}
