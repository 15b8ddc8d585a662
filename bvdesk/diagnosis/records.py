"""What a diagnosis records besides the terms: of each step, and of the remedies that it tried."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bvdesk.core.samples import Array
from bvdesk.diagnosis.forecast import AllRows, Forecast, LearningPoint, forecast_shortfall
from bvdesk.diagnosis.metric import perfect_score
from bvdesk.diagnosis.objective import Objective
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.step import Measures, Setup, Step, StepDetail
from bvdesk.learners import Learner
from bvdesk.learners.own import OwnModel
from bvdesk.learners.registry import is_installed
from bvdesk.tables.frame import SplitKind

LAST_VALUE = "repeating the last known value"  # the name of the baseline in a split by time


@dataclass(frozen=True)
class Comparison:
    """How a model compares with the user's others and with the reference models, row by row. NaN where fits failed."""

    constant_error: float  # of always giving the same answer
    lowest_error: float  # of any model
    signal: float  # by how many standard errors the clearest model beats the constant
    floor: float  # the lowest error that any model reached
    floor_model: str | None  # that model's name; None if it is this model itself
    excess_se: float  # of this model's bias² + noise above the floor
    gap_se: float  # of that excess minus its variance
    all_data_size: float  # the rows behind `all_data_error`
    last_value_error: float = math.nan  # of repeating the last known value, in a split by time
    last_value_error_rate: float = math.nan  # the same as an error rate, for classes
    baseline_se: float = math.nan  # of the baseline's error minus this model's
    constant_error_rate: float = math.nan  # of always guessing the commonest class
    references_can_read: bool = True  # all that the model sees; if not, the floor says little of the noise
    floor_is_reached: bool = True  # False in format version 2, whose floor is the lowest bias² + noise of any model


class ScorePoint(NamedTuple):
    """A scorer's value for fits to training sets of one size."""

    size: float
    score: Estimate


@dataclass(frozen=True)
class Score:
    """A model's value under the scorer that decides, where that is not the loss itself. Higher is better."""

    name: str
    value: float
    se: float
    size: float  # the rows that the model was trained on
    baseline: float  # the value of the best constant guess
    baseline_se: float  # of this model's value minus that
    positive: str  # the class that the scorer looks at; empty if it treats them alike
    curve: tuple[ScorePoint, ...] = field(repr=False)  # by rising size
    all_rows: AllRows = field(repr=False)

    @property
    def perfect(self) -> float:
        """The best value that the scorer can have; NaN if that is not known."""
        return perfect_score(self.name, self.value)

    @property
    def lead_se(self) -> float:
        """The standard error of its lead over the baseline or, if the two could not be paired, its own."""
        return self.baseline_se if math.isfinite(self.baseline_se) else self.se

    @property
    def way_to_go(self) -> float:
        """What gains are a share of: the distance to a perfect score, or else the score's size. NaN if that is 0."""
        distance = abs(self.value) if math.isnan(self.perfect) else self.perfect - self.value
        return distance or math.nan

    def forecast(self, rows: float) -> Forecast:
        """Forecast the score with so many training rows: (score, low, high). All are NaN where bvdesk cannot tell."""
        shortfalls = [(size, Estimate(self.perfect - score.value, score.se)) for size, score in self.curve]
        shortfall, low, high = forecast_shortfall(shortfalls, self.all_rows, rows)
        least = 0 if self.value > 0 else -math.inf  # most scores that are above 0 cannot fall below it
        return Forecast(*(max(self.perfect - distance, least) for distance in (shortfall, high, low)))


@dataclass(frozen=True)
class OtherSplitError:
    """The model's error when the rows are held out in another way."""

    name: SplitKind  # a string: "random", "groups" or "time"
    column: str  # that gives the groups or the time; empty if none does
    error: float
    error_se: float


@dataclass(frozen=True, eq=False)
class Performance:
    """How a model did when trained on all the rows that a round does not hold out, in the detail that pairing needs."""

    loss_by_row: Array  # (rows,): NaN where it was not tested
    score_by_round: Mapping[int, float]  # under the scorer that decides; empty if the loss does


@dataclass(frozen=True, eq=False)
class Rival:
    """A reference model, as it was measured."""

    name: str
    learner: Learner
    performance: Performance
    is_finalist: bool  # False if it was dropped after the first rounds


@dataclass(frozen=True, eq=False)
class Contest:
    """What the remedies need to know of the rounds. It is not saved."""

    model: Performance
    rivals: tuple[Rival, ...]
    rounds: int  # in which a remedy is to be compared with the model
    fits_left: float  # of `Table.max_fits`; infinite without a budget


@dataclass(frozen=True, eq=False)
class DrawnFits:
    """The first few fits to a table of one or two inputs, on the grid that `InputGrid` gives it.

    A value is the predicted number; of two classes, the second one's probability; and of more, the chosen one's number.
    """

    values: Array  # (kept, grid points)
    trained_on: Array  # (kept, shown): indices of the table's rows, padded with −1


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The coefficients of one linear fit to a table, for its standardised inputs."""

    names: tuple[str, ...]
    values: Array


@dataclass(frozen=True)
class KeptFindings:
    """What a step's rows showed, kept in their place when the rows are left out of a file."""

    behind_se: float  # of its series' error above the best one's, as in the leaderboard
    has_dominant_rows: bool


@dataclass(frozen=True, eq=False)
class OnHeldOutRows(StepDetail):
    """The fits' predictions on rows that they did not train on. NaN at a row that has not been held out yet."""

    observed: Array  # (rows,): the target, or its class's number
    learning_curve: tuple[LearningPoint, ...]  # by rising size
    comparison: Comparison
    all_rows: AllRows | None  # None in a result of format version 1
    mean_prediction: Array | None = None  # (rows,), for a number
    share_right: Array | None = None  # (rows,), for classes
    confusion: Array | None = None  # (classes, classes): a row for each label, and a column for each answer
    drawn: DrawnFits | None = None
    coefficients: Coefficients | None = None  # of the first fit to all the rows that are not held out
    kept_findings: KeptFindings | None = None
    metric: str = ""  # the name of the scorer that decides; empty if the loss does by itself
    score: Score | None = None  # None if that scorer is the loss
    trained_for: Objective | None = None  # the model's objective, if that is known and is not the study's loss
    nearer_fits: tuple[LearningPoint, ...] = ()  # only totals, at 95% and 99% of the rows, where the curve needed them
    other_splits: tuple[OtherSplitError, ...] = ()  # those that change the error
    contest: Contest | None = None

    def rank(self, terms: Measures) -> float:
        return -self.score.value if self.score else terms.total.value

    def headline_terms(self, measured: Measures) -> Measures:
        """The terms of the model that is trained on all the rows, unless the user chose a training size."""
        all_rows = self.all_rows
        if not (all_rows and all_rows.is_shown):
            return measured
        shrinkage = all_rows.variance.value / measured.variance.value if measured.variance.value else 0
        parts = (measured.sampling_variance, measured.optimisation_variance)
        sampling, optimisation = (Estimate(shrinkage * part.value) if part else None for part in parts)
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

    def headline_size(self, measured: Measures, setup: Setup) -> float:
        if self.all_rows and self.all_rows.is_shown:
            return self.all_rows.rows
        return super().headline_size(measured, setup)

    def source_of_chance(self, setup: Setup) -> Hashable:
        """The rows, and the seed that splits them into rounds."""
        assert isinstance(setup.dataset, Table)
        return setup.dataset.frame, setup.options.seed

    def block_overlap(self, setup: Setup) -> float:
        assert isinstance(setup.dataset, Table)
        return setup.dataset.frame.test_to_train_ratio

    def extra_columns(self) -> Mapping[str, Estimate | None]:
        all_rows = self.all_rows
        if all_rows is None:
            return {}
        return {
            "error": all_rows.error,
            "all_rows_bias2": all_rows.bias2,
            "all_rows_variance": all_rows.variance,
            "all_data_error_rate": all_rows.error_rate,
            "auc": all_rows.auc,
        }

    def scores(self) -> Mapping[str, Estimate]:
        return self.all_rows.scores if self.all_rows else {}


@dataclass(frozen=True)
class Remedy:
    """A changed model, compared with the original on the same held-out rows."""

    name: str
    error: float  # with all the rows
    gain: float  # the share of the original's error that it removes, or of its way to a perfect score; below 0 for harm
    gain_se: float
    advised: bool  # whether it won by more than chance can explain
    learner: Learner | None = field(default=None, repr=False)  # None if it was made of a caller's model, and saved
    score: float = math.nan  # under the scorer that decides; NaN if the loss does

    @property
    def estimator(self) -> Any:
        """The changed model, unfitted. After `diagnose` it is a scikit-learn model that takes the caller's X."""
        return self.learner.make_estimator() if isinstance(self.learner, OwnModel) else self.learner

    @property
    def runs_in_a_study(self) -> bool:
        """Whether a study file, and so the window, can name the changed model."""
        return self.learner is not None and is_installed(self.learner)


@dataclass(frozen=True)
class Trials:
    """The remedies that were tried on one model, and the names of those that were not."""

    series: int  # of the model that they were tried on
    index: int  # of its step
    remedies: tuple[Remedy, ...]  # best first
    out_of_time: tuple[str, ...] = ()  # names
    failed: tuple[str, ...] = ()
    out_of_fits: tuple[str, ...] = ()  # which `max_fits` did not allow

    @property
    def winner(self) -> Remedy | None:
        """The best remedy among those that are advised."""
        return next((remedy for remedy in self.remedies if remedy.advised), None)


def held_out_detail(step: Step) -> OnHeldOutRows:
    """The record of a step that is known to be a table's."""
    assert isinstance(step.detail, OnHeldOutRows)
    return step.detail


def all_rows_of(step: Step) -> AllRows | None:
    """The step's model as trained on all the rows. None where the truth is known, and in a result of format version 1."""
    return step.detail.all_rows if isinstance(step.detail, OnHeldOutRows) else None
