"""Remedies for a caller's own model. Each is a scikit-learn model that takes the caller's X as it is."""

from typing import Any

import numpy as np

from bvdesk.diagnosis.remedies.hyperparameters import changes_for
from bvdesk.diagnosis.remedies.proposal import BAGGED_COPIES, BAGGING, ModelFamily, Proposal
from bvdesk.learners.introspection import final_step, get_parameters
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Frame

SCALING = "scaling the inputs"
PENALISED = "more regularisation (a penalty on the weights)"
FOREST_TREES = 40
PENALTIES = (1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


def proposals_for_own_model(learner: OwnModel, frame: Frame) -> list[Proposal]:
    """Propose other hyperparameters, scaling, other families and bagging."""
    assert learner.caller
    caller = learner.caller
    model = learner.make_estimator()
    has_classes = bool(frame.classes)

    def proposal(name: str, estimator: Any, cost: float) -> Proposal:
        return Proposal(name, learner.with_estimator(name, estimator), cost)

    changes = changes_for(model)
    can_be_cloned = bool(get_parameters(model))
    proposals = []
    for change in changes:
        proposals.append(proposal(change.name, _clone(model).set_params(**{change.parameter: change.value}), cost=1))
    if can_be_cloned and _may_gain_from_scaling(model):
        proposals.append(proposal(SCALING, _with_scaler(model, caller.inputs), cost=1))
    for family, estimator in _family_estimators(model, caller.inputs, frame).items():
        if family is not _family_of(model):
            proposals.append(proposal(family.value, estimator, cost=0))
        elif family is ModelFamily.LINEAR and not changes:
            proposals.append(proposal(PENALISED, estimator, cost=0))
    if can_be_cloned and not _is_ensemble(final_step(model)):
        proposals.append(proposal(BAGGING, _bagged(model, has_classes), cost=BAGGED_COPIES))
    return proposals


def _clone(model: Any) -> Any:
    from sklearn.base import clone

    return clone(model)


def _copied_steps(model: Any) -> list[Any]:
    """Copy a pipeline's steps. Any other model is a single step."""
    return [step for _, step in _clone(model).steps] if getattr(model, "steps", None) else [_clone(model)]


def _pipeline(*steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*steps) if len(steps) > 1 else steps[0]


def _family_of(model: Any) -> ModelFamily | None:
    """Tell which of the families that are offered as remedies the model belongs to, if any."""
    from sklearn import ensemble

    last = final_step(model)
    if isinstance(last, ensemble.RandomForestRegressor | ensemble.RandomForestClassifier):
        return ModelFamily.FOREST
    if _is_gradient_boosting(last):
        return ModelFamily.BOOSTING
    if "linear_model" in type(last).__module__.split(".") and not _makes_features(model):
        return ModelFamily.LINEAR
    return None


def _is_gradient_boosting(model: Any) -> bool:
    from sklearn import ensemble

    classes = (
        ensemble.GradientBoostingRegressor,
        ensemble.GradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
    )
    return isinstance(model, classes) or _package_of(model) in ("lightgbm", "xgboost")


def _package_of(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def _makes_features(model: Any) -> bool:
    """Whether a pipeline expands, projects or selects its inputs, which sets it apart from a plain linear model."""
    from sklearn import decomposition, feature_selection, kernel_approximation, preprocessing

    expansions = (preprocessing.PolynomialFeatures, preprocessing.SplineTransformer)
    kernels = (
        kernel_approximation.Nystroem,
        kernel_approximation.RBFSampler,
        kernel_approximation.PolynomialCountSketch,
    )
    projections = (decomposition.PCA, decomposition.KernelPCA, decomposition.IncrementalPCA, decomposition.SparsePCA)
    return _has_part(model, (*expansions, *kernels, *projections, feature_selection.SelectorMixin))


def _has_part(model: Any, classes: tuple[type, ...]) -> bool:
    return any(isinstance(part, classes) for part in get_parameters(model).values())


def _is_ensemble(model: Any) -> bool:
    return hasattr(model, "n_estimators") or _is_gradient_boosting(model) or _package_of(model) == "catboost"


def _may_gain_from_scaling(model: Any) -> bool:
    """Whether the model has no scaler yet, and is not made of trees, which are indifferent to scales."""
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

    has_a_scaler = _has_part(model, (MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler))
    last = final_step(model)
    return not (has_a_scaler or _is_ensemble(last) or hasattr(last, "max_depth"))


def _with_scaler(model: Any, inputs: Any) -> Any:
    """Put a scaler before the model's last step. What may be sparse is not centred."""
    from sklearn.preprocessing import StandardScaler

    *before, last = _copied_steps(model)
    may_be_sparse = bool(before) or hasattr(inputs, "toarray")
    return _pipeline(*before, StandardScaler(with_mean=not may_be_sparse), last)


def _bagged(model: Any, has_classes: bool) -> Any:
    from sklearn.ensemble import BaggingClassifier, BaggingRegressor

    *before, last = _copied_steps(model)
    bagging = BaggingClassifier if has_classes else BaggingRegressor
    return _pipeline(*before, bagging(last, n_estimators=BAGGED_COPIES))


def _family_estimators(model: Any, inputs: Any, frame: Frame) -> dict[ModelFamily, Any]:
    """Build a model of each family. Where bvdesk cannot read the inputs, it follows the pipeline's own features."""
    from sklearn import ensemble, linear_model
    from sklearn.preprocessing import MaxAbsScaler, StandardScaler

    is_sparse = hasattr(inputs, "toarray")
    hides_inputs = frame.has_unreadable_inputs and inputs is not None
    if hides_inputs and not (is_sparse or getattr(model, "steps", None)):
        return {}
    may_be_sparse = hides_inputs or is_sparse

    def after_features(*steps: Any) -> Any:
        if may_be_sparse:
            return _pipeline(*(_copied_steps(model)[:-1] if get_parameters(model) else []), *steps)
        return _pipeline(*_encoding_steps(inputs, frame), *steps)

    if frame.classes:
        boosting = ensemble.HistGradientBoostingClassifier(max_iter=60, max_depth=4, min_samples_leaf=10)
        forest = ensemble.RandomForestClassifier(FOREST_TREES, min_samples_leaf=2)
        linear = linear_model.LogisticRegression(max_iter=1000)
    else:
        boosting = ensemble.HistGradientBoostingRegressor(max_iter=60, max_depth=4, min_samples_leaf=10)
        forest = ensemble.RandomForestRegressor(FOREST_TREES, min_samples_leaf=2, max_features=0.5)
        linear = linear_model.Ridge() if may_be_sparse else linear_model.RidgeCV(PENALTIES)
    estimators = {} if may_be_sparse else {ModelFamily.BOOSTING: after_features(boosting)}
    scaler = MaxAbsScaler() if may_be_sparse else StandardScaler()
    return estimators | {ModelFamily.FOREST: after_features(forest), ModelFamily.LINEAR: after_features(scaler, linear)}


def _encoding_steps(inputs: Any, frame: Frame) -> list[Any]:
    """Steps that turn the columns which the reference models use into numbers, without gaps."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    if inputs is None:  # the estimator of a study, which gets inputs that are encoded already
        return []
    is_named = hasattr(inputs, "iloc") and inputs.ndim == 2
    width = inputs.shape[1] if len(getattr(inputs, "shape", ())) == 2 else len(frame.names)
    if width == len(frame.names) and not any(frame.categories):
        return [SimpleImputer(add_indicator=True)] if np.isnan(frame.inputs).any() else []
    names = list(map(str, inputs.columns)) if is_named else [f"column {index + 1}" for index in range(width)]
    counts = dict(zip(frame.names, frame.categories, strict=True))
    numbers = [index for index, name in enumerate(names) if counts.get(name) == 0]
    categories = [index for index, name in enumerate(names) if counts.get(name)]
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=frame.max_categories, sparse_output=False)
    return [make_column_transformer((SimpleImputer(add_indicator=True), numbers), (one_hot, categories))]
