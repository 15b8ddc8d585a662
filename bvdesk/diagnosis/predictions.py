"""Checking the predictions that a caller made for a plan's splits, and coding them as a learner would give them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.formatting import format_value
from bvdesk.core.plugins import error_text
from bvdesk.core.samples import Array, class_code
from bvdesk.tables.frame import Fold, Frame

TOLERANCE = 0.01  # by which probabilities may miss a sum of 1, as rounded or 16-bit ones do
MAX_NAMED_CLASSES = 10


class CodedPredictions(NamedTuple):
    """The predictions for each split, (test rows, outputs): numbers, or the class code."""

    values: list[Array]
    are_labels: bool  # and so say nothing of how sure the model is


@dataclass(frozen=True, eq=False)
class PredictionReader:
    """Reads the predictions for the folds of one frame."""

    frame: Frame
    folds: Sequence[Fold]
    classes: Array  # the labels as y has them, sorted; empty for numbers
    positive: int  # the class whose probability a single column holds, if there are two
    needs_probabilities: bool  # then a column of only 0 and 1 holds probabilities, and otherwise labels

    def read(self, predictions: Any) -> CodedPredictions:
        """Raise InputError, which names the split, for predictions that cannot be right."""
        arrays = [self._to_array(index, each) for index, each in enumerate(self._to_list(predictions))]
        if not len(self.classes):
            return CodedPredictions([self._numbers(index, array) for index, array in enumerate(arrays)], False)
        are_labels = self._are_labels(arrays)
        to_probabilities = self._one_hot if are_labels else self._probabilities
        codes = [class_code(to_probabilities(index, array)) for index, array in enumerate(arrays)]
        return CodedPredictions(codes, are_labels)

    def _to_list(self, predictions: Any) -> list[Any]:
        expected = f"one array for each of the plan's {len(self.folds)} splits, in their order"
        if (
            isinstance(predictions, str | Mapping)
            or hasattr(predictions, "columns")
            or not isinstance(predictions, Iterable)
        ):
            raise InputError(f"predictions must be a list with {expected}, not a {type(predictions).__name__}.")
        listed = list(predictions)
        if len(listed) != len(self.folds):
            raise InputError(f"predictions must have {expected}, but has {len(listed)}.")
        return listed

    def _to_array(self, index: int, predictions: Any) -> Array:
        """Convert one split's predictions to (test rows, columns)."""
        names = [str(name) for name in getattr(predictions, "columns", ())]
        try:
            array = np.asarray(predictions)
        except Exception as error:  # a tensor may refuse in any way
            raise _error(index, f"cannot be read as an array: {error_text(error)}") from None
        n_rows = len(self.folds[index].test)
        if array.ndim not in (1, 2) or len(array) != n_rows or not array.size:
            raise _error(index, f"must have a row for each of its {n_rows} test rows, and has the shape {array.shape}")
        array = array.reshape(n_rows, -1)
        is_missing = np.isin(array.astype(str), ["nan", "None", "<NA>"]) if array.dtype == object else array != array
        if is_missing.any():
            raise _error(index, f"has no value (NaN) at position {is_missing.any(axis=1).argmax()}")
        class_names = [str(label) for label in self.classes.tolist()]
        if names and sorted(names) == sorted(class_names):
            return array[:, [names.index(name) for name in class_names]]
        return array

    def _numbers(self, index: int, array: Array) -> Array:
        n_targets = self.frame.targets(self.folds[index].test[:1]).shape[1]
        advice = 'y was read as numbers. If it holds classes, make the plan with task="classification"'
        if array.shape[1] != n_targets:
            raise _error(index, f"has {array.shape[1]} columns, and y has {n_targets}. {advice}")
        return _to_floats(index, array, f"must be numbers, since {advice}")

    def _are_labels(self, arrays: list[Array]) -> bool:
        """Tell labels from probabilities. Of two classes, a single column may hold either."""
        if any(array.shape[1] > 1 for array in arrays):
            return False
        values = np.concatenate(arrays)
        if len(self.classes) > 2 or values.dtype.kind not in "biufO":
            return True
        try:
            numbers = values.astype(float)
        except (TypeError, ValueError):
            return True
        may_be_probabilities = bool(((numbers >= 0) & (numbers <= 1)).all())
        if np.isin(numbers, (0, 1)).all() and values.dtype.kind != "f":  # a class's number is no probability
            return not (self.needs_probabilities and self._knows(values).all())
        return bool(self._knows(values).all()) and not (self.needs_probabilities and may_be_probabilities)

    def _knows(self, labels: Array) -> Array:
        return np.asarray(self._match(labels).any(axis=1))

    def _match(self, labels: Array) -> Array:
        return labels.astype(object) == self.classes.astype(object)

    def _one_hot(self, index: int, labels: Array) -> Array:
        is_known = self._knows(labels)
        if is_known.all():
            return self._match(labels).astype(float)
        stray = labels[is_known.argmin()].tolist()[0]
        listed = ", ".join(map(format_value, self.classes[:MAX_NAMED_CLASSES].tolist()))
        more = " and more" if len(self.classes) > MAX_NAMED_CLASSES else ""
        advice = '. If y is a number, make the plan with task="regression"' if self.classes.dtype.kind in "iuf" else ""
        raise _error(index, f"holds {format_value(stray)}, which is none of the classes of y, {listed}{more}{advice}")

    def _probabilities(self, index: int, array: Array) -> Array:
        """Return a column for each class. A model may lack those of classes that it was not trained on."""
        n_classes = len(self.classes)
        array = _to_floats(index, array, "must be probabilities, as those of other splits are")
        if array.min() < -TOLERANCE or array.max() > 1 + TOLERANCE:
            stray = array.min() if array.min() < 0 else array.max()
            advice = "Put logits through a sigmoid or a softmax first"
            raise _error(index, f"holds {stray:.3g}, which is neither a class of y nor a probability. {advice}")
        array = array.clip(0, 1)
        trained_on = np.unique(self.frame.target[self.folds[index].train]).astype(int)
        lacks_classes = array.shape[1] == len(trained_on) < n_classes and np.allclose(
            array.sum(axis=1), 1, atol=TOLERANCE
        )
        if lacks_classes:
            array = array @ np.eye(n_classes)[trained_on]
        elif array.shape[1] == 1 and n_classes == 2:
            array = np.hstack([1 - array, array] if self.positive else [array, 1 - array])
        elif array.shape[1] != n_classes:
            raise _error(
                index, f"must have a column of probabilities for each of the {n_classes} classes, not {array.shape[1]}"
            )
        sums = array.sum(axis=1, keepdims=True)
        position = int(np.abs(sums - 1).argmax())
        if abs(sums[position, 0] - 1) > TOLERANCE:
            raise _error(
                index, f"has probabilities that add up to {sums[position, 0]:.3g}, and not 1, at position {position}"
            )
        return array / sums


def _to_floats(index: int, array: Array, problem: str) -> Array:
    if array.dtype.kind not in "biufO":
        raise _error(index, problem)
    try:
        numbers = array.astype(float)
    except (TypeError, ValueError):
        raise _error(index, problem) from None
    is_finite = np.isfinite(numbers).all(axis=1)
    if not is_finite.all():
        raise _error(index, f"is infinite at position {is_finite.argmin()}")
    return numbers


def _error(index: int, problem: str) -> InputError:
    return InputError(f"predictions[{index}], for splits[{index}], {problem}.")
