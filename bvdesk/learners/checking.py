"""Calling a learner's fit, so that a mistake in it is a failed fit with a clear message.

A fit fails by raising ValueError or ArithmeticError.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.core.samples import Points, Sample
from bvdesk.learners.base import Fit, Learner


class FailedFit(ValueError):
    """Its message already names the model and the cause."""


def error_text(error: BaseException) -> str:
    """Its type, and the first line of its message."""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


@contextmanager
def errors_as_failed_fits(name: str) -> Iterator[None]:
    """For code that is not bvdesk's own, and so may raise anything."""
    try:
        yield
    except (MemoryError, FailedFit):
        raise
    except (Exception, SystemExit) as error:
        raise FailedFit(f"{name} raised {error_text(error)}") from error


def checked_fit(learner: Learner, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
    """`learner.fit`, with values that are sure to be (queries, outputs)."""
    with _guard(learner):
        return _well_shaped(learner.fit(sample, queries, random), learner, sample, queries)


def checked_sweep(
    learner: Learner, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
) -> list[Fit]:
    """The same for `learner.fit_sweep`."""
    with _guard(learner):
        fits = [
            _well_shaped(fit, learner, sample, queries) for fit in learner.fit_sweep(values, sample, queries, random)
        ]
    if len(fits) != len(values):
        raise FailedFit(f"{learner.describe()} gave {len(fits)} fits for a sweep of {len(values)} values")
    return fits


def _guard(learner: Learner) -> AbstractContextManager[None]:
    """An unexpected error in a built-in learner is a bug, which must not pass for a failed fit."""
    built_in = type(learner).__module__.startswith("bvdesk.")
    return nullcontext() if built_in else errors_as_failed_fits(learner.describe())


def _well_shaped(fit: object, learner: Learner, sample: Sample, queries: Points) -> Fit:
    if not isinstance(fit, Fit):
        raise FailedFit(f"{learner.describe()} must return a Fit, not {type(fit).__name__}")
    values, wanted = np.asarray(fit.values), (len(queries), sample.targets.shape[1])
    if values.ndim == 1 and (len(values), 1) == wanted:
        values = values[:, None]
    if values.shape != wanted:
        raise FailedFit(f"{learner.describe()} gave the shape {values.shape}, where (queries, outputs) is {wanted}")
    values = values.astype(float, copy=False)
    return fit if values is fit.values else replace(fit, values=values)
