"""Remedies for a caller's own model. Each is a scikit-learn model that takes the caller's X as it is."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.metric import ONE_CLASS_SCORERS
from bvdesk.diagnosis.objective import Objective, objective_of_model
from bvdesk.diagnosis.references.columns import read_inputs
from bvdesk.diagnosis.references.preprocessing import list_preprocessing
from bvdesk.diagnosis.remedies.changes import changes_for
from bvdesk.diagnosis.remedies.decisions import STRENGTHS, Stakes, find_stakes
from bvdesk.diagnosis.remedies.hyperparameters import Shape
from bvdesk.diagnosis.remedies.objectives import settings_for
from bvdesk.diagnosis.remedies.proposal import (
    BAGGED_COPIES,
    BAGGING,
    FOREST,
    LOG_TARGET,
    Proposal,
    Swept,
    aims_at_mean,
    choose_log_shift,
)
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Absolute, Needs, Quantile, SquaredLog
from bvdesk.engine.study.options import Options
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.introspection import final_step, get_parameters, package_of
from bvdesk.learners.own import OwnModel

SCALING = "scaling the inputs"
CALIBRATION = "calibrating the probabilities"
CLASS_WEIGHTS = 'balanced class weights (class_weight = "balanced")'
TUNED_THRESHOLD = "tuning the decision threshold"
THRESHOLD_FOLDS = 3
THRESHOLDS = 20  # that tuning tries; the scorer is called for each in each fold, which takes longer than a simple fit
SCORER_SECONDS = 0.002  # of one such call
USUAL_THRESHOLDS = (0.4, 0.6)  # too near to a half to be worth a trial
MEDIAN_TREE_SLOWDOWN = 5  # of a tree that splits by absolute error
FOREST_TREES = 40
CALIBRATION_FOLDS = 5
MIN_FOLDED_CLASS = 2 * CALIBRATION_FOLDS  # rows, so that each fold of a training set has some
MIN_ISOTONIC_CLASS = 500  # rows; with fewer, a sigmoid is steadier
RANKING_SCORERS = ("roc_auc", "average_precision")  # how their names start; calibration keeps the order of the rows
LOG_LINKS = ("poisson", "gamma", "tweedie", "squaredlog")  # in the name of an objective
SCALED_SPREAD = (0.5, 2)  # inputs whose standard deviations all lie here are as good as scaled


def proposals_for_own_model(
    learner: OwnModel, table: Table, options: Options, swept: Swept | None = None
) -> list[Proposal]:
    """Propose what suits the model to the user's metric, and then other changes to it, a forest and bagging.

    A kind of remedy that cannot be made of this model is left out.
    """
    load_scikit_learn()
    case = _Case(learner, table, options, swept or {})
    proposals: list[Proposal] = []
    for propose in _PROPOSERS:
        with suppress(Exception):  # the model is the caller's, and may raise anything when it is copied or examined
            proposals.extend(propose(case))
    return proposals


@dataclass(frozen=True)
class _Case:
    """A model, and all that decides which remedies suit it."""

    learner: OwnModel
    table: Table
    options: Options
    swept: Swept

    @cached_property
    def model(self) -> Any:
        return self.learner.make_estimator()

    @property
    def inputs(self) -> Any:
        """The caller's X, or None if the model gets the table's encoded inputs."""
        return self.learner.caller.inputs if self.learner.caller else None

    @cached_property
    def core(self) -> Any:
        return _core_of(self.model)

    @cached_property
    def stakes(self) -> Stakes | None:
        return find_stakes(self.learner, self.table, self.options)

    @property
    def may_move_threshold(self) -> bool:
        """Whether the model has one threshold, which it does not choose itself, and the scorer has a useful best one."""
        from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

        has_threshold = len(self.table.frame.classes) == 2 and self.can_be_wrapped
        is_chosen = self.has_part(FixedThresholdClassifier, TunedThresholdClassifierCV)
        return has_threshold and not is_chosen and self.stakes is not None and not self.stakes.is_one_sided

    @cached_property
    def can_be_wrapped(self) -> bool:
        """Whether the last step can be copied into a wrapper. One whose X is a kernel must get it as it is."""
        from sklearn.dummy import DummyClassifier, DummyRegressor

        is_pairwise = self.learner.caller and self.learner.caller.is_pairwise
        is_constant = isinstance(self.core, DummyClassifier | DummyRegressor)
        follows_scikit_learn = bool(get_parameters(self.model)) and hasattr(final_step(self.model), "predict")
        return follows_scikit_learn and not (is_pairwise or is_constant)

    @property
    def ends_in_plain_model(self) -> bool:
        """Whether the last step takes an array of numbers, with no preprocessing of its own."""
        has_steps_before = bool(list_preprocessing(self.model)[0])
        frame = self.table.frame
        gets_numbers = has_steps_before or self.inputs is None or not any(frame.categories)
        return gets_numbers and not any(list_preprocessing(final_step(self.model)))

    def has_part(self, *classes: type) -> bool:
        return any(isinstance(part, classes) for part in (self.model, *get_parameters(self.model).values()))

    def with_last_step(self, make_steps: Callable[[Any], list[Any]]) -> Any:
        """Copy the model, with the steps that are made of its last one in that one's place."""
        from sklearn.base import clone
        from sklearn.pipeline import make_pipeline

        model = clone(self.model)
        if not getattr(model, "steps", None):
            steps = make_steps(model)
            return make_pipeline(*steps) if len(steps) > 1 else steps[0]
        *before, (last_name, last) = model.steps
        *added, new_last = make_steps(last)
        named = [(f"before_{last_name}", step) for step in added]
        return model.set_params(steps=[*before, *named, (last_name, new_last)])

    def proposal(self, name: str, estimator: Any, cost: int, slowdown: float = 1) -> Proposal:
        learner = self.learner.with_estimator(name, estimator, keeps_fit_params=cost > 0)
        return Proposal(name, learner, cost, slowdown)


def _right_objective(case: _Case) -> Iterator[Proposal]:
    """Have the model itself trained for the study's loss. Of a transformed target, only a quantile is the same."""
    from sklearn.base import clone
    from sklearn.compose import TransformedTargetRegressor

    loss = case.options.loss_class
    if case.table.frame.classes or (case.has_part(TransformedTargetRegressor) and loss not in (Absolute, Quantile)):
        return
    changed = clone(case.model)
    regressor = _core_of(changed)
    while hasattr(getattr(regressor, "estimator", None), "predict") and not hasattr(regressor, "criterion"):
        regressor = _core_of(regressor.estimator)  # of bagging, or of a model for each target
    settings = settings_for(regressor, Objective(loss.name, case.options.quantile if loss is Quantile else None))
    varied = {path.rpartition("__")[2] for path in (case.learner.swept_name, *case.swept)}
    if settings and varied.isdisjoint(settings):
        regressor.set_params(**settings)
        listed = ", ".join(f"{name} = {format_value(value)}" for name, value in settings.items())
        slowdown = MEDIAN_TREE_SLOWDOWN if loss in (Absolute, Quantile) and "criterion" in settings else 1
        yield case.proposal(f"training it for the {loss.title} ({listed})", changed, cost=1, slowdown=slowdown)


def _balancing(case: _Case) -> Iterator[Proposal]:
    """Give the classes equal weight: in training if the model can, and otherwise in its probabilities."""
    from sklearn.base import clone

    from bvdesk.diagnosis.remedies.balanced_classifier import BalancedClassifier

    stakes = case.stakes
    parameters = get_parameters(case.core)
    if not (stakes and stakes.favours_balancing) or parameters.get("class_weight") or case.has_part(BalancedClassifier):
        return
    if "class_weight" in parameters:
        weighted = clone(case.model)
        _core_of(weighted).set_params(class_weight="balanced")
        yield case.proposal(stakes.with_caveat(CLASS_WEIGHTS), weighted, cost=1)
    if case.can_be_wrapped and hasattr(case.model, "predict_proba"):
        for strength, name in STRENGTHS.items():
            yield case.proposal(stakes.with_caveat(name), BalancedClassifier(clone(case.model), strength), cost=1)


def _break_even_threshold(case: _Case) -> Iterator[Proposal]:
    """Put the threshold where the scorer's costs of the two mistakes balance, unless balancing the classes does that."""
    from sklearn.base import clone
    from sklearn.model_selection import FixedThresholdClassifier

    stakes = case.stakes
    if not (stakes and case.may_move_threshold and hasattr(case.model, "predict_proba")):
        return
    is_usual = USUAL_THRESHOLDS[0] <= stakes.break_even <= USUAL_THRESHOLDS[1]
    if is_usual or math.isclose(stakes.miss / stakes.false_alarm, stakes.imbalance):
        return
    threshold = round(stakes.break_even if stakes.rarest == 1 else 1 - stakes.break_even, 4)  # for the second class
    model = FixedThresholdClassifier(clone(case.model), threshold=threshold, response_method="predict_proba")
    yield case.proposal(f"a decision threshold of {threshold:g}", model, cost=1)


def _tuned_threshold(case: _Case) -> Iterator[Proposal]:
    """Tune the threshold for the deciding scorer. Under accuracy it is right already, unless class weights moved it."""
    from sklearn import metrics
    from sklearn.base import clone
    from sklearn.model_selection import TunedThresholdClassifierCV

    caller = case.learner.caller
    if not (caller and case.stakes and case.may_move_threshold and case.learner.takes_caller_inputs):
        return
    is_right_already = case.stakes.are_equal and not getattr(case.core, "class_weight", None)
    has_scores = hasattr(case.model, "predict_proba") or hasattr(case.model, "decision_function")
    if is_right_already or not has_scores or np.bincount(case.table.frame.target.astype(int)).min() < MIN_FOLDED_CLASS:
        return
    scorer = caller.scorers.get(case.table.first_scorer, case.table.first_scorer)
    if isinstance(scorer, str) and scorer in ONE_CLASS_SCORERS:
        function = getattr(metrics, ONE_CLASS_SCORERS[scorer][0])
        scorer = metrics.make_scorer(function, pos_label=caller.classes.tolist()[case.table.positive_class])
    if isinstance(scorer, str) or hasattr(scorer, "_score_func"):  # scikit-learn tunes only for those of `make_scorer`
        model = TunedThresholdClassifierCV(clone(case.model), scoring=scorer, thresholds=THRESHOLDS, cv=THRESHOLD_FOLDS)
        proposal = case.proposal(TUNED_THRESHOLD, model, cost=THRESHOLD_FOLDS + 1)
        yield replace(proposal, overhead=THRESHOLD_FOLDS * THRESHOLDS * SCORER_SECONDS)


def _other_hyperparameters(case: _Case) -> Iterator[Proposal]:
    from sklearn.base import clone

    learner = case.learner
    assert learner.caller
    swept = {learner.swept_name: list(learner.caller.sweep_values.values())} if learner.swept_name else case.swept
    sizes: Sequence[int] = getattr(case.inputs, "shape", ())
    columns = sizes[1] if len(sizes) == 2 else math.inf
    shape = Shape(case.table.n_train_rows, case.table.domain.dimensions if case.inputs is None else columns)
    given_to_fit = {name.rpartition("__")[2] for name in learner.caller.fit_params}
    for change in changes_for(case.model, shape, swept):
        if change.parameter.rpartition("__")[2].removeprefix("max_") in given_to_fit:  # as `epochs` may be
            continue
        changed = clone(case.model)
        changed.set_params(**{change.parameter: change.value})
        yield case.proposal(change.name, changed, cost=1, slowdown=change.slowdown)


def _scaling(case: _Case) -> Iterator[Proposal]:
    """Put a scaler before the last step, unless the inputs are scaled already or the model is indifferent to scales."""
    from sklearn import discriminant_analysis, linear_model, naive_bayes, preprocessing

    scalers = (
        preprocessing.MaxAbsScaler,
        preprocessing.MinMaxScaler,
        preprocessing.RobustScaler,
        preprocessing.StandardScaler,
        preprocessing.PowerTransformer,
        preprocessing.QuantileTransformer,
    )
    indifferent = (linear_model.LinearRegression, discriminant_analysis.LinearDiscriminantAnalysis)
    core = case.core
    if not (case.can_be_wrapped and case.ends_in_plain_model) or case.has_part(*scalers):
        return
    if isinstance(core, indifferent) or type(core).__module__ == naive_bayes.__name__ or _is_made_of_trees(core):
        return
    has_steps_before = bool(list_preprocessing(case.model)[0])
    may_be_sparse = has_steps_before or hasattr(case.inputs, "toarray")
    if may_be_sparse or _has_unscaled_columns(case):
        scaler = preprocessing.StandardScaler(with_mean=not may_be_sparse)
        yield case.proposal(SCALING, case.with_last_step(lambda last: [scaler, last]), cost=1)


def _has_unscaled_columns(case: _Case) -> bool:
    if case.inputs is None or len(getattr(case.inputs, "shape", (0, 0))) != 2:
        return False
    inputs = case.table.frame.inputs
    spread = np.nanstd(inputs, axis=0)
    is_scaled = (SCALED_SPREAD[0] <= spread) & (spread <= SCALED_SPREAD[1]) & (np.abs(np.nanmean(inputs, axis=0)) <= 1)
    return not (inputs.size and is_scaled.all())


def _log_target(case: _Case) -> Iterator[Proposal]:
    """Fit the model to logarithms. They keep a quantile, but a mean has to be restored."""
    from sklearn.compose import TransformedTargetRegressor

    from bvdesk.diagnosis.remedies.mean_target import MeanTargetRegressor

    shift = choose_log_shift(case.table.frame, case.options)
    if shift is None or not case.can_be_wrapped:
        return
    objective = objective_of_model(case.model)
    keeps_quantile = objective is not None and objective.loss in (Absolute.name, Quantile.name)
    takes_logarithms = case.has_part(TransformedTargetRegressor) or _has_log_link(case.core)
    if takes_logarithms or (case.options.loss_class is Quantile and not keeps_quantile):
        return
    forward, inverse = (np.log1p, np.expm1) if shift else (np.log, np.exp)
    wrapper = MeanTargetRegressor if aims_at_mean(case.options) else TransformedTargetRegressor
    model = case.with_last_step(lambda last: [wrapper(last, func=forward, inverse_func=inverse, check_inverse=False)])
    yield case.proposal(LOG_TARGET, model, cost=1)


def _calibration(case: _Case) -> Iterator[Proposal]:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.linear_model import LogisticRegression

    frame = case.table.frame
    uses_probabilities = bool(frame.classes) and case.options.loss_class.needs is not Needs.LABELS
    is_ranked = case.table.first_scorer.startswith(RANKING_SCORERS)
    if not (case.can_be_wrapped and uses_probabilities) or is_ranked or case.has_part(CalibratedClassifierCV):
        return
    rarest = np.bincount(frame.target.astype(int)).min()
    is_calibrated = isinstance(case.core, LogisticRegression) and case.core.class_weight is None
    if is_calibrated or rarest < MIN_FOLDED_CLASS:
        return
    method = "isotonic" if rarest >= MIN_ISOTONIC_CLASS else "sigmoid"
    model = case.with_last_step(lambda last: [CalibratedClassifierCV(last, method=method, cv=CALIBRATION_FOLDS)])
    yield case.proposal(CALIBRATION, model, cost=CALIBRATION_FOLDS)


def _forest(case: _Case) -> Iterator[Proposal]:
    """Propose a forest on the columns that the model sees, if a forest can be trained for the loss."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    loss = case.options.loss_class
    if loss in (Absolute, Quantile) or isinstance(case.core, RandomForestClassifier | RandomForestRegressor):
        return
    inputs = read_inputs(case.table.frame, [case.learner])
    if not inputs.is_usable:
        return
    if case.table.frame.classes:
        forest = RandomForestClassifier(FOREST_TREES, min_samples_leaf=2)
    else:
        forest = RandomForestRegressor(FOREST_TREES, min_samples_leaf=2, max_features=0.5)
    if loss is SquaredLog:
        forest = TransformedTargetRegressor(forest, func=np.log1p, inverse_func=np.expm1, check_inverse=False)
    yield case.proposal(FOREST, inputs.before(forest, takes_sparse=True), cost=0)


def _bagging(case: _Case) -> Iterator[Proposal]:
    """Bag the last step. A search is not bagged, since copies of a row would fall on both sides of its splits."""
    from sklearn.ensemble import BaggingClassifier, BaggingRegressor

    if not (case.can_be_wrapped and case.ends_in_plain_model):
        return
    if _is_ensemble(case.core) or hasattr(final_step(case.model), "cv"):
        return
    bagging = BaggingClassifier if case.table.frame.classes else BaggingRegressor
    model = case.with_last_step(lambda last: [bagging(last, n_estimators=BAGGED_COPIES)])
    yield case.proposal(BAGGING, model, cost=BAGGED_COPIES)


_PROPOSERS = (
    _right_objective,
    _break_even_threshold,
    _balancing,
    _tuned_threshold,
    _other_hyperparameters,
    _scaling,
    _log_target,
    _calibration,
    _forest,
    _bagging,
)


def _core_of(model: Any) -> Any:
    """Return the model that makes the predictions, inside any pipelines, searches and transformations of the target."""
    core = final_step(model)
    while _is_search(core) or hasattr(core, "regressor"):
        core = final_step(core.estimator if _is_search(core) else core.regressor)
    return core


def _is_search(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("estimator", "cv", "refit"))


def _has_log_link(model: Any) -> bool:
    """Tell whether a regressor models the logarithm of the mean already."""
    from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor

    if isinstance(model, TweedieRegressor):
        return bool(model.power > 0 or model.link == "log")
    parameters = get_parameters(model)
    declared = " ".join(str(parameters.get(name)) for name in ("loss", "objective", "loss_function")).lower()
    return isinstance(model, GammaRegressor | PoissonRegressor) or any(name in declared for name in LOG_LINKS)


def _is_ensemble(model: Any) -> bool:
    return hasattr(model, "n_estimators") or hasattr(model, "max_bins") or package_of(model) == "catboost"


def _is_made_of_trees(model: Any) -> bool:
    member = getattr(model, "estimator", None)
    return _is_made_of_trees(member) if member is not None else _is_ensemble(model) or hasattr(model, "max_depth")
