"""Fitting many variants to one training set, and noting what went wrong."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Points, Sample
from bvdesk.engine.evaluation.conditions import collecting_warnings
from bvdesk.engine.results.notices import FitProblem, Trouble
from bvdesk.learners import Fit
from bvdesk.learners.sweeping import Family


class Attempt(NamedTuple):
    fit: Fit | None  # None if it failed
    problems: tuple[FitProblem, ...]


def attempt(
    families: Sequence[Family], sample: Sample, queries: Points, seed: np.random.SeedSequence, unjudged: int = 0
) -> dict[int, Attempt]:
    """Each variant's attempt, by its place.

    The first `unjudged` queries are only drawn, so that no answer to them makes a fit fail.
    """
    found: dict[int, Attempt] = {}
    for family in families:
        try:
            with collecting_warnings() as warnings:
                fits = family.fit(sample, queries, seed)
        except (ArithmeticError, ValueError) as error:
            raised = FitProblem(Trouble.RAISED, " ".join(str(error).split())[:200])
            found |= dict.fromkeys(family.places, Attempt(None, (raised, *warnings)))
            continue
        for place, fit in zip(family.places, fits, strict=True):
            judged = fit.values[unjudged:]
            if math.isfinite(np.vdot(judged, judged)):
                found[place] = Attempt(fit, (*(FitProblem(Trouble.FLAGGED, flag) for flag in fit.flags), *warnings))
            else:
                found[place] = Attempt(None, (FitProblem(Trouble.DIVERGED), *warnings))
    return found
