"""The data that datasets hand to learners, and the coding of classes as targets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray
TaskKind = Literal["regression", "classification", "density"]
InputKind = Literal["coordinates", "standardised", "pixels"]
Representation = Literal["pixels", "edges", "scrambled"]

CODE = 0.9
"""A class is coded +0.9 and its absence −0.9: one output for two classes, otherwise one output a class."""


@dataclass(frozen=True)
class TargetScale:
    """The rough size of a numeric target, as the axis of a plot would give it away. By default, it is of order 1."""

    centre: float = 0
    spread: float = 1  # how far from the centre the regression strays
    noise: float = 0.3  # how far from that an observation does


@dataclass(frozen=True)
class Domain:
    """What a learner may know about a dataset before any data are drawn.

    Attributes
    ----------
    task : {"regression", "classification", "density"}
    size : int
        N, the number of points in a training set.
    dimensions : int
        The number of inputs. Missing values in a table can add indicator columns to a sample.
    classes : int
        The number of classes; 0 unless the task is classification.
    ambiguous : bool
        Whether the classes are known only by their probabilities.
    extent : (float, float)
        The range of the input, where there is only one, and of each input of a density or a function.
    inputs : {"coordinates", "standardised", "pixels"}
        Coordinates are in their own units. Standardised features have mean 0 and variance 1, or are one-hot. Pixels are
        0 or 1, as uint8.
    side : float
        For classes on a plane, the side of a square of the same area; for a function, of one with the same diagonal.
    representation : {"pixels", "edges", "scrambled"}
        For digits, what the binary image that a learner sees is made of.
    versions : int
        How many of the N points are versions of one digit: more than 1 inside an augmented learner.
    target_scale : TargetScale
        For a curve or a function whose values are not of order 1, their rough centre, spread and noise.
    """

    task: TaskKind
    size: int
    dimensions: int
    classes: int = 0
    ambiguous: bool = False
    extent: tuple[float, float] = (-1, 1)
    inputs: InputKind = "coordinates"
    side: float = 6
    representation: Representation = "pixels"
    versions: int = 1
    target_scale: TargetScale = TargetScale()

    @property
    def span(self) -> float:
        return self.extent[1] - self.extent[0]


class Pairs(Protocol):
    """Distances that are too costly to compute in each replicate, looked up by row number."""

    def pending(self) -> list[Callable[[], None]]:
        """Return the short jobs that remain before `between` is quick."""

    def between(self, rows: Array, columns: Array) -> Array:
        """Return the distances between two lists of row numbers, (len(rows), len(columns))."""


@dataclass(frozen=True)
class Points:
    """Inputs to train on, or to predict at."""

    values: Array  # (n, dimensions)
    rows: Array | None = None  # (n,), each point's row in `pairs`, or in the user's own data
    pairs: Pairs | None = None
    even: int = 0  # how many leading points are evenly spaced along one input; they are plotted but never scored
    digits: Array | None = None  # (n, 256): the images that `values` represent, if the points are digits

    def __len__(self) -> int:
        return len(self.values)

    def take(self, indices: Array | slice) -> "Points":
        rows = None if self.rows is None else self.rows[indices]
        digits = None if self.digits is None else self.digits[indices]
        return Points(self.values[indices], rows, self.pairs, digits=digits)

    def followed_by(self, other: "Points") -> "Points":
        values = np.concatenate([self.values, other.values])
        return Points(values, _join(self.rows, other.rows), self.pairs, self.even, _join(self.digits, other.digits))


def _join(first: Array | None, second: Array | None) -> Array | None:
    return None if first is None or second is None else np.concatenate([first, second])


@dataclass(frozen=True)
class Sample:
    """One training set. Classes arrive as `class_code` gives them, and the targets of a density are all 0."""

    inputs: Points
    targets: Array  # (N, outputs), float64
    domain: Domain
    weights: Array | None = None  # (N,), if the user weighs the rows
    groups: Array | None = None  # (N,): rows with the same number belong together, as a digit and its copies do
    target_rows: Array | None = None  # (N,): the targets' rows in the user's own data, if not those of the inputs

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def labels(self) -> Array:
        """Each point's class, counted from 0, (N,)."""
        return class_probabilities(self.targets).argmax(axis=1)

    def originals(self) -> tuple[Array, Array]:
        """Return the indices of the points that are not augmented copies, and for each point which of those it stems from."""
        if self.domain.versions == 1 or self.groups is None:
            return np.arange(len(self)), np.arange(len(self))
        _, first_of_group, group_of_point = np.unique(self.groups, return_index=True, return_inverse=True)
        return first_of_group, group_of_point

    def take(self, indices: Array | slice) -> "Sample":
        weights = None if self.weights is None else self.weights[indices]
        groups = None if self.groups is None else self.groups[indices]
        target_rows = None if self.target_rows is None else self.target_rows[indices]
        return Sample(self.inputs.take(indices), self.targets[indices], self.domain, weights, groups, target_rows)


@dataclass(frozen=True)
class Members:
    """A summary of the fits that an ensemble averages."""

    diversity: Array  # (queries,): their mean squared distance from their own mean
    are_probabilities: bool  # whether all their predictions are the class codes of probabilities


def class_code(probabilities: Array) -> Array:
    """Convert class probabilities (..., classes) to expected targets (..., outputs)."""
    if probabilities.shape[-1] == 2:
        probabilities = probabilities[..., 1:]
    return CODE * (2 * probabilities - 1.0)


def class_probabilities(code: Array) -> Array:
    """Convert targets (..., outputs) to class probabilities (..., classes): the inverse of `class_code`."""
    probabilities = (code / CODE + 1) / 2
    return np.concatenate([1 - probabilities, probabilities], axis=-1) if code.shape[-1] == 1 else probabilities


def take_rows(data: Any, rows: Array) -> Any:
    """Select rows by position, as scikit-learn does, from a caller's data frame, sparse matrix, array or list."""
    if type(data) is np.ndarray:  # scikit-learn takes longer to recognise an array than to index it
        return data[rows]
    from sklearn.utils import _safe_indexing  # documented, despite its name

    return _safe_indexing(data.tocsr() if hasattr(data, "tocsr") else data, rows)


def column_names(data: Any) -> list[str]:
    """List the columns of a caller's table, be it of pandas, polars or pyarrow. An array or a list has no names."""
    names = data.column_names if hasattr(type(data), "column_names") else getattr(data, "columns", ())
    return [str(name) for name in names]
