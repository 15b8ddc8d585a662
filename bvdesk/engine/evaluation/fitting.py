"""Fitting many variants to one training set, and noting what went wrong."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Points, Sample
from bvdesk.engine.evaluation.conditions import collecting_warnings
from bvdesk.engine.results.notices import FitProblem, Trouble
from bvdesk.learners import Fit
from bvdesk.learners.families import Family

MAX_ERROR_LENGTH = 200  # characters of an error's message that are kept


class Attempt(NamedTuple):
    """A fit, or None if it failed, and the problems that it had."""

    fit: Fit | None
    problems: tuple[FitProblem, ...]


def attempt_fits(
    families: Sequence[Family], sample: Sample, queries: Points, seed: np.random.SeedSequence, n_unscored: int = 0
) -> dict[int, Attempt]:
    """Fit every variant of the families, and return the attempts by the variants' indices.

    The first `n_unscored` queries are only plotted, so no prediction there makes a fit fail.
    """
    attempts: dict[int, Attempt] = {}
    for family in families:
        try:
            with collecting_warnings() as warnings:
                fits = family.fit(sample, queries, seed)
        except (ArithmeticError, ValueError) as error:
            message = " ".join(str(error).split())[:MAX_ERROR_LENGTH]
            failure = Attempt(None, (FitProblem(Trouble.RAISED, message), *warnings))
            attempts |= dict.fromkeys(family.indices, failure)
            continue
        for variant, fit in zip(family.indices, fits, strict=True):
            scored = fit.values[n_unscored:]
            if math.isfinite(np.vdot(scored, scored)):  # their squares must not overflow either
                flags = [FitProblem(Trouble.FLAGGED, flag) for flag in fit.flags]
                attempts[variant] = Attempt(fit, (*flags, *warnings))
            else:
                attempts[variant] = Attempt(None, (FitProblem(Trouble.DIVERGED), *warnings))
    return attempts
