"""What a diagnosis records besides the terms: of each step, and of the remedies that it tried."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bvdesk.core.samples import Array
from bvdesk.diagnosis.forecast import AllRows, LearningPoint
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.step import Measures, Step, StepDetail
from bvdesk.learners import Learner
from bvdesk.learners.own import OwnModel
from bvdesk.learners.registry import is_installed


@dataclass(frozen=True)
class Comparison:
    """How a model compares with the user's others and with the reference models, row by row. NaN where fits failed."""

    constant_error: float  # of always giving the same answer
    lowest_error: float  # of any model
    signal: float  # by how many standard errors the clearest model beats the constant
    floor: float  # the lowest bias² + noise of any model or, under 0-1 loss, the lowest error
    floor_model: str | None  # that model's name; None if it is this model itself
    excess_se: float  # of this model's bias² + noise above the floor
    gap_se: float  # of that excess minus its variance
    all_data_size: float  # the rows behind `all_data_error`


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
    dominant_rows: str  # the text of that check; empty if it found nothing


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
    gain: float  # the share of the original's error that it removes; below 0 if it does harm
    gain_se: float
    advised: bool  # whether it won by more than chance can explain
    learner: Learner | None = field(default=None, repr=False)  # None if it was made of a caller's model, and saved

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
