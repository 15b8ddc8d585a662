"""A step: what is known of one series at one case of its sweep. It is one row of the result."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.base import Dataset, ShownSample
from bvdesk.datasets.geometry import Geometry
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.error_estimates import ErrorEstimates
from bvdesk.engine.results.notices import FitProblem, FreedomLimit
from bvdesk.engine.study.options import Options

PAIRED_MEASURES = ("bias2", "variance", "total", "train_error", "error_rate")  # whose change between steps is estimated

NO_WEIGHT = np.int8(-128)  # among kept filters: of a fit that failed, or that has fewer than n


@dataclass(frozen=True, repr=False)
class Setup:
    """What a step was measured on. It decides which other steps it can be compared with."""

    dataset: Dataset
    options: Options


@dataclass(frozen=True)
class Measures:
    """Means over the evaluation points. Each is a column of the result, and None where it does not apply."""

    bias2: Estimate  # the loss's bias term; it includes the noise where `Dataset.bias_includes_noise`
    variance: Estimate
    total: Estimate  # the sum of those two
    training_size: Estimate | None = None  # the points that each fit was trained on, where that is measured
    all_data_error: Estimate | None = None  # the total of a fit to all the data that are not held out
    sampling_variance: Estimate | None = None  # with several fits to each set, the part from the training set
    optimisation_variance: Estimate | None = None  # and the part from the learner's own randomness
    noise: Estimate | None = None
    risk: Estimate | None = None  # the total with the noise
    train_error: Estimate | None = None
    error_rate: Estimate | None = None
    member_bias2: Estimate | None = None  # of an ensemble, whose total is this plus the next, less the diversity
    member_variance: Estimate | None = None
    diversity: Estimate | None = None
    bayes_error: Estimate | None = None  # the lowest error rate of any classifier, where the classes' odds are known
    degrees_of_freedom: Estimate | None = None  # how far fits follow the noise, where that is known and not 0
    coverage: Estimate | None = None  # how often a fit's own 95% band holds the truth, if the learner gives one

    @classmethod
    def from_terms(
        cls,
        bias2: Estimate,
        variance: Estimate,
        total: Estimate,
        *,
        noise: Estimate | None = None,
        diversity: Estimate | None = None,
        member_variance_se: float | None = None,
        **others: Estimate | None,
    ) -> "Measures":
        """Build the measures from what an evaluation measured. All that follows from those is derived here.

        An ensemble's members are drawn alike, so each has the ensemble's mean fit and its bias². Their variance exceeds
        the ensemble's by their diversity (Wood et al. 2023).
        """
        measures = cls(bias2, variance, total, noise=noise, diversity=diversity, **others)
        if diversity:
            member_variance = Estimate(variance.value + diversity.value, member_variance_se)
            measures = replace(measures, member_bias2=bias2, member_variance=member_variance)
        return measures.with_risk()

    def with_risk(self) -> "Measures":
        """Add the risk, if the noise is known."""
        if self.noise is None:
            return self
        return replace(self, risk=Estimate(self.noise.value + self.total.value, self.total.se))

    def by_name(self) -> dict[str, Estimate]:
        """Return the measures that apply, under their columns' names."""
        return {name: estimate for name, estimate in vars(self).items() if estimate is not None}


@dataclass(frozen=True, eq=False)
class LeftOut:
    """A step's terms with each of the jackknife's blocks left out in turn, by which it is paired with another step."""

    values: Array  # (blocks, len(PAIRED_MEASURES)); NaN for an empty block, and for a measure not known by block

    @classmethod
    def from_measures(cls, **by_block: Array) -> "LeftOut":
        """Gather some of `PAIRED_MEASURES`, each (blocks,). The total must be one of them."""
        unknown = np.full_like(by_block["total"], np.nan)
        return cls(np.column_stack([by_block.get(name, unknown) for name in PAIRED_MEASURES]))

    def of(self, measure: str) -> Array:
        return self.values[:, PAIRED_MEASURES.index(measure)]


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
        """Return the terms that apply, and the total."""
        return {name: values for name, values in vars(self).items() if values is not None} | {"total": self.total}


class _UnpackedOnUse:
    """The field `values`, which an opened file fills with a compressed array. Most of a large lecture is never looked at."""

    def __get__(self, record: object, owner: type | None = None) -> Array:
        if record is None:
            raise AttributeError("values")  # so that the field has no default
        return np.asarray(vars(record)["values"])

    def __set__(self, record: object, values: Array) -> None:
        vars(record)["values"] = values


@dataclass(frozen=True, eq=False)
class KeptFits:
    """The first few fits, which the replicate stepper shows. One that failed is NaN."""

    values: _UnpackedOnUse = _UnpackedOnUse()  # (kept, points, outputs)
    inputs: Array | None = None  # (kept, n, 1 or 2): of each one's training set, if the dataset shows them
    targets: Array | None = None  # (kept, n)
    at_inputs: Array | None = None  # (kept, n): on a curve with random inputs, each one's predictions there
    dense: Array | None = None  # (kept, dense points): along the geometry's `dense_x`
    unit_lines: Array | None = None  # (kept, units, 3): of a network on the plane
    coefficients: Array | None = None  # (kept, weights): of a penalised linear model
    filters: Array | None = None  # (kept, n, height, width): of a network on digits, in bytes, or NO_WEIGHT
    deviations: Array | None = None  # shaped as `dense`, or else (kept, points): on a curve, each fit's `deviation`

    def training_set(self, replicate: int) -> ShownSample:
        assert self.inputs is not None and self.targets is not None
        return ShownSample(self.inputs[replicate], self.targets[replicate])


class StepDetail:
    """What one kind of evaluation records of a step, besides the terms that every kind has."""

    def headline_terms(self, measured: Measures) -> Measures:
        """Return the terms that stand for the step. By default they are the measured ones."""
        return measured

    def headline_size(self, measured: Measures, setup: Setup) -> float:
        """Return the number of training examples to which the headline terms belong."""
        return measured.training_size.value if measured.training_size else setup.dataset.domain.size

    def source_of_chance(self, setup: Setup) -> Hashable:
        """Return what fills the jackknife's blocks. Steps are paired if they have the same. By default it is the seed."""
        return setup.options.seed

    def block_overlap(self, setup: Setup) -> float:
        """Return how much the jackknife's blocks depend on each other, as a table's rounds do. By default they do not."""
        return 0.0

    def rank(self, terms: Measures) -> float:
        """Return the number that steps are ranked by, lowest first, given the headline terms."""
        return terms.total.value

    def extra_columns(self) -> Mapping[str, Estimate | None]:
        """Return further columns of the result, by name."""
        return {}

    def scores(self) -> Mapping[str, Estimate]:
        """Return the columns that the user's own scorers add, by the scorer's name."""
        return {}


@dataclass(frozen=True, eq=False)
class AgainstTruth(StepDetail):
    """The fits, together with the known truth that they are compared with."""

    truth: Array  # (points, outputs)
    mean_fit: Array  # (points, outputs)
    kept: KeptFits
    dense_mean_fit: Array | None = None  # along the geometry's `dense_x`
    votes: Array | None = None  # (points, classes): among more than two classes, each one's share of the decisions
    coverage: Array | None = None  # (points,): the share of the fits whose own 95% band holds the truth
    spread: Array | None = None  # the standard deviation of all such fits, at the points of `KeptFits.deviations`


@dataclass(frozen=True)
class BestSetting:
    """The value that won, where a learner keeps the best of several, as a network does that is stopped at its best."""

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
    """The terms of one series at one case of its sweep, and how its fits went."""

    measures: Measures
    pointwise: Pointwise
    geometry: Geometry
    detail: StepDetail
    setup: Setup
    fits: int  # how many there were, of which `problems` counts some
    problems: Mapping[FitProblem, int] = field(default_factory=dict)
    failed: int = 0  # replicates that are left out because a fit failed
    unsettled: bool = False  # whether a few wild fits make up the estimate
    best: BestSetting | None = None
    choices: Choices | None = None
    left_out: LeftOut | None = None  # None if too many fits failed, and in a result that an earlier bvdesk saved
    freedom_limit: FreedomLimit | None = None  # why it has no degrees of freedom
    error_estimates: ErrorEstimates | None = None  # if the study asks for them

    @property
    def terms(self) -> Measures:
        """The terms that charts show."""
        measured = self.measures
        if measured.noise and not measured.risk:  # the earliest saved results lack it
            return measured.with_risk()
        return self.detail.headline_terms(measured)

    @property
    def training_size(self) -> float:
        """The number of training examples to which `terms` belong."""
        return self.detail.headline_size(self.measures, self.setup)

    @property
    def rank(self) -> float:
        """The number that steps are ranked by, lowest first: the total, unless a user's scorer decides."""
        return self.detail.rank(self.terms)

    @property
    def against_truth(self) -> AgainstTruth:
        assert isinstance(self.detail, AgainstTruth)
        return self.detail
