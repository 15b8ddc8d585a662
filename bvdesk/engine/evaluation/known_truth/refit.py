"""Fitting one replicate again: to points that were changed by hand, part of the way, or to look inside the fit."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets import KnownTruth, Problem
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.evaluation.fitting import attempt
from bvdesk.engine.evaluation.known_truth.validation import Validating, Validation
from bvdesk.engine.evaluation.protocol import seed_of
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.learners import Learner
from bvdesk.learners.builtin.cross_validated import CrossValidated
from bvdesk.learners.sweeping import families

ALONG = 500  # evenly spaced points at which a fit to a curve is drawn
MOST_MEMBERS = 30


@dataclass(frozen=True, eq=False)
class Refit:
    values: Array | None  # along `x`, or at a plane's evaluation points; None if there is no fit
    x: Array | None = None  # on a curve, ascending
    problem: str = ""  # why there is none
    unit_lines: Array | None = None
    members: Array | None = None  # (members, points): the first few of an ensemble
    validation: Validation | None = None


@dataclass(frozen=True)
class Refitting:
    """The work of it. The fit has the replicate's own seed, so only the changes set it apart from the study's."""

    dataset: KnownTruth
    learner: Learner
    options: Options
    replicate: int
    what_if: WhatIf
    with_members: bool = False
    with_validation: bool = False
    along: Validating | None = None  # the sweep to validate, unless the learner does that for itself

    def run(self) -> Refit:
        problem = self.dataset.problem()
        sample = self.what_if.applied_to(problem.draw(np.random.default_rng(seed_of(self.options, self.replicate, 0))))
        sample = replace(sample, domain=replace(sample.domain, size=len(sample)))
        if len(sample) < 2:
            return Refit(None, problem="a fit needs two points")
        try:
            self.learner.check_ready()
            self.learner.check(sample.domain)
            with task_conditions():
                return self._fitted(problem, sample)
        except InputError as error:
            return Refit(None, problem=str(error))

    def _fitted(self, problem: Problem, sample: Sample) -> Refit:
        x = _along(sample) if sample.domain.dimensions == 1 else None
        queries = problem.queries if x is None else Points(x[:, None])
        learner, seed = self.learner.for_loss(self.options.loss), seed_of(self.options, self.replicate, 1)
        fit = attempt(families([learner]), sample, queries, seed)[0].fit
        if fit is None:
            return Refit(None, problem="the fit failed")
        refit = Refit(fit.values[:, 0], x, unit_lines=fit.unit_lines)
        if self.with_members:
            members = learner.member_answers(sample, queries, np.random.default_rng(seed), MOST_MEMBERS)
            refit = replace(refit, members=np.array(members)[..., 0] if members else None)
        if self.with_validation:
            validating = Validating.of_chooser(learner, sample) if isinstance(learner, CrossValidated) else self.along
            refit = replace(
                refit,
                validation=validating.run(problem, sample, x, np.random.default_rng(seed)) if validating else None,
            )
        return refit


def _along(sample: Sample) -> Array:
    """With the inputs, so that a fit that interpolates is drawn through its points."""
    return np.union1d(np.linspace(*sample.domain.extent, ALONG), sample.inputs.values[-2 * ALONG :, 0])
