"""What is known of one series at one case of its sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.base import ShownSample
from bvdesk.datasets.geometry import Geometry
from bvdesk.diagnosis.all_rows import AllRows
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


@dataclass(frozen=True, eq=False)
class AgainstTruth:
    """The fits beside a known truth."""

    truth: Array  # (points, outputs)
    mean_fit: Array  # (points, outputs)
    kept: KeptFits
    dense_mean_fit: Array | None = None  # along the geometry's `dense_x`
    votes: Array | None = None  # (points, classes): among more than two classes, each one's share of the decisions


@dataclass(frozen=True)
class LearningPoint:
    """The terms of fits to training sets of one size."""

    size: float
    bias2: Estimate
    variance: Estimate
    total: Estimate


ITSELF = "this model itself"  # as the one that sets the floor


@dataclass(frozen=True)
class Comparison:
    """A model beside the others and the references, row by row. NaN where fits failed."""

    constant_error: float  # of always giving the same answer
    lowest_error: float  # of any model
    signal: float  # by how many standard errors the clearest model beats the constant
    floor: float  # the lowest bias² + noise of any model or, under 0-1 loss, the lowest error
    floor_model: str  # that model's name
    excess_se: float  # of this model's bias² + noise above the floor
    gap_se: float  # of that excess minus its variance
    all_data_size: float  # the rows behind `all_data_error`


@dataclass(frozen=True, eq=False)
class DrawnFits:
    """The first few fits to a table of one or two inputs, on the grid that `InputGrid` gives it.

    A value is the predicted number; of two classes, the second one's probability; and of more, the chosen one's number.
    """

    values: Array  # (kept, grid points)
    trained_on: Array  # (kept, shown): places among the table's rows, padded with −1


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Those of one linear fit to a table, for its standardised inputs."""

    names: tuple[str, ...]
    values: Array


@dataclass(frozen=True, eq=False)
class OnHeldOutRows:
    """The fits' answers on rows that they did not see. NaN at a row that has not been held out yet."""

    observed: Array  # (rows,): the target, or its class's number
    learning_curve: tuple[LearningPoint, ...]  # by rising size
    comparison: Comparison
    all_rows: AllRows | None  # None in a result of format version 1
    mean_prediction: Array | None = None  # (rows,), for a number
    share_right: Array | None = None  # (rows,), for classes
    confusion: Array | None = None  # (classes, classes): a row for each label, and a column for each answer
    drawn: DrawnFits | None = None
    coefficients: Coefficients | None = None  # of the first fit to all the rows that are not held out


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
    detail: AgainstTruth | OnHeldOutRows
    fits: int  # that `problems` are counted among
    problems: Mapping[FitProblem, int] = field(default_factory=dict)
    failed: int = 0  # replicates that are left out because a fit failed
    unsettled: bool = False  # whether a few wild fits make up the estimate
    best: BestSetting | None = None
    choices: Choices | None = None

    @property
    def all_rows(self) -> AllRows | None:
        return self.detail.all_rows if isinstance(self.detail, OnHeldOutRows) else None

    @property
    def terms(self) -> Measures:
        """What charts show, and steps are ranked by: for a table, the terms with all the rows, unless a size was chosen."""
        all_rows, measured = self.all_rows, self.measures
        if measured.noise and not measured.risk:  # the earliest saved results lack it
            return replace(measured, risk=Estimate(measured.noise.value + measured.total.value, measured.total.se))
        if not (all_rows and all_rows.is_shown):
            return measured
        shrinking = all_rows.variance.value / measured.variance.value if measured.variance.value else 0
        parts = (measured.sampling_variance, measured.optimisation_variance)
        sampling, optimisation = (Estimate(shrinking * part.value) if part else None for part in parts)
        return replace(
            measured,
            bias2=all_rows.bias2,
            variance=all_rows.variance,
            total=all_rows.error,
            sampling_variance=sampling,
            optimisation_variance=optimisation,
            train_error=all_rows.train_error,
            error_rate=all_rows.error_rate,
            member_bias2=None,  # these are known only at the size where they were measured
            member_variance=None,
            diversity=None,
        )

    @property
    def against_truth(self) -> AgainstTruth:
        assert isinstance(self.detail, AgainstTruth)
        return self.detail

    @property
    def on_held_out_rows(self) -> OnHeldOutRows:
        assert isinstance(self.detail, OnHeldOutRows)
        return self.detail
