"""One Gaussian as an estimate of a density."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain, Points, Sample, TaskKind
from bvdesk.learners.base import Fit, Learner


class Gaussian(Learner):
    """The Gaussian of maximum likelihood. It has little variance, and as much bias as the truth is not Gaussian."""

    title: ClassVar[str] = "One Gaussian"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("density",)
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True

    kind: Literal["gaussian"] = "gaussian"

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def check(self, domain: Domain) -> None:
        if domain.size <= domain.dimensions:
            raise SettingError("kind", f'"gaussian" needs a training size above the {domain.dimensions} dimensions.')

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        points = sample.inputs.values
        cholesky = np.linalg.cholesky(np.atleast_2d(np.cov(points.T, bias=True)))
        whitened = np.linalg.solve(cholesky, (queries.values - points.mean(axis=0)).T)
        normaliser = (np.sqrt(2 * np.pi) * cholesky.diagonal()).prod()
        return Fit(np.exp(-(whitened**2).sum(axis=0) / 2)[:, None] / normaliser)
