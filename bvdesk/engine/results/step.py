"""What is known of one series at one case of its sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.base import ShownSample
from bvdesk.datasets.geometry import Geometry
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.results.measures import Measures
from bvdesk.engine.results.notices import FitProblem


@dataclass(frozen=True, eq=False)
class Pointwise:
    """The terms at each evaluation point, each (points,)."""

    bias2: Array
    variance: Array
    noise: Array | None = None
    sampling_variance: Array | None = None
    optimisation_variance: Array | None = None

    @property
    def total(self) -> Array:
        return self.bias2 + self.variance

    def by_name(self) -> dict[str, Array]:
        """Those that apply, and the total."""
        return {name: values for name, values in vars(self).items() if values is not None} | {"total": self.total}


@dataclass(frozen=True, eq=False)
class KeptFits:
    """The first few fits, which the replicate stepper shows. One that failed is NaN."""

    values: Array  # (kept, points, outputs)
    inputs: Array | None = None  # (kept, n, 1 or 2): of each one's training set, if the dataset shows them
    targets: Array | None = None  # (kept, n)
    at_inputs: Array | None = None  # (kept, n): on a curve with random inputs, each one's answers there
    dense: Array | None = None  # (kept, dense points): along the geometry's `dense_x`
    unit_lines: Array | None = None  # (kept, units, 3): of a network on the plane
    coefficients: Array | None = None  # (kept, weights): of a penalised linear model

    def training_set(self, replicate: int) -> ShownSample:
        assert self.inputs is not None and self.targets is not None
        return ShownSample(self.inputs[replicate], self.targets[replicate])


class StepDetail:
    """What one kind of evaluation records of a step, besides the terms that every kind has."""

    def headline_terms(self, measured: Measures) -> Measures:
        """The terms that stand for the step. By default they are the measured ones."""
        return measured

    def extra_columns(self) -> Mapping[str, Estimate | None]:
        """Further columns of the result table, by name."""
        return {}

    def scores(self) -> Mapping[str, Estimate]:
        """The columns that the user's own scorers add, by the scorer's name."""
        return {}


@dataclass(frozen=True, eq=False)
class AgainstTruth(StepDetail):
    """The fits beside a known truth."""

    truth: Array  # (points, outputs)
    mean_fit: Array  # (points, outputs)
    kept: KeptFits
    dense_mean_fit: Array | None = None  # along the geometry's `dense_x`
    votes: Array | None = None  # (points, classes): among more than two classes, each one's share of the decisions


@dataclass(frozen=True)
class BestSetting:
    """Of a learner that keeps the best of several values, as a network does that is stopped at its best."""

    setting: str
    value: float


@dataclass(frozen=True, eq=False)
class Choices:
    """How often a learner that tunes itself chose each value."""

    setting: str
    values: Array  # ascending
    counts: Array

    def quantile(self, share: float) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), share * self.counts.sum())])


@dataclass(frozen=True, eq=False)
class Step:
    measures: Measures
    pointwise: Pointwise
    geometry: Geometry
    detail: StepDetail
    fits: int  # that `problems` are counted among
    problems: Mapping[FitProblem, int] = field(default_factory=dict)
    failed: int = 0  # replicates that are left out because a fit failed
    unsettled: bool = False  # whether a few wild fits make up the estimate
    best: BestSetting | None = None
    choices: Choices | None = None

    @property
    def terms(self) -> Measures:
        """The terms that charts show, and that steps are ranked by."""
        measured = self.measures
        if measured.noise and not measured.risk:  # the earliest saved results lack it
            return replace(measured, risk=Estimate(measured.noise.value + measured.total.value, measured.total.se))
        return self.detail.headline_terms(measured)

    @property
    def against_truth(self) -> AgainstTruth:
        assert isinstance(self.detail, AgainstTruth)
        return self.detail
