"""Remedies for a caller's own model. Each is a scikit-learn model that takes the caller's X as it is."""

from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.diagnosis.remedies.knobs import changes_for
from bvdesk.diagnosis.remedies.proposal import BAGGED, BAGGING, BOOSTING, FOREST, LINEAR, Proposal
from bvdesk.learners.introspection import final_step, parameters_of
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Frame

SCALING = "scaling the inputs"
PENALISED = "more regularisation (a penalty on the weights)"
TREES = 40
PENALTIES = (1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


def proposals_for_own_model(learner: OwnModel, frame: Frame) -> list[Proposal]:
    assert learner.caller
    caller, model, is_classes = learner.caller, learner.fresh(), bool(frame.classes)

    def proposal(name: str, estimator: Any, cost: float) -> Proposal:
        objects = replace(caller, estimator=estimator, sweep_values={}, scorers={})
        return Proposal(name, learner.model_copy(update={"name": name, "parameter": "", "caller": objects}), cost)

    found = [
        proposal(each.name, _copy(model).set_params(**{each.parameter: each.value}), 1) for each in changes_for(model)
    ]
    if parameters_of(model) and _may_gain_from_scaling(model):
        found.append(proposal(SCALING, _scaled(model, caller.inputs), 1))
    for name, estimator in _families(model, caller.inputs, frame).items():
        if name != _family_of(model):
            found.append(proposal(name, estimator, 0))
        elif name == LINEAR and not changes_for(model):
            found.append(proposal(PENALISED, estimator, 0))
    if parameters_of(model) and not _is_ensemble(final_step(model)):
        found.append(proposal(BAGGING, _bagged(model, is_classes), BAGGED))
    return found


def _copy(model: Any) -> Any:
    from sklearn.base import clone

    return clone(model)


def _parts(model: Any) -> list[Any]:
    """Copies of a pipeline's steps; any other model is its own only one."""
    return [step for _, step in _copy(model).steps] if getattr(model, "steps", None) else [_copy(model)]


def _joined(*steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*steps) if len(steps) > 1 else steps[0]


def _family_of(model: Any) -> str:
    """Empty unless it is one of those that are offered as remedies. Features of its own making set a linear model apart."""
    last, parts = type(final_step(model)), [type(part).__name__ for part in parameters_of(model).values()]
    if "Forest" in last.__name__:
        return FOREST
    if "GradientBoosting" in last.__name__ or last.__module__.startswith(("lightgbm", "xgboost")):
        return BOOSTING
    makes_features = any(
        word in name for name in parts for word in ("Polynomial", "Spline", "PCA", "Select", "Nystroem", "RBF")
    )
    return LINEAR if "linear_model" in last.__module__ and not makes_features else ""


def _is_ensemble(model: Any) -> bool:
    return hasattr(model, "n_estimators") or "Boost" in type(model).__name__


def _may_gain_from_scaling(model: Any) -> bool:
    """Trees are indifferent to it."""
    has_a_scaler = any("Scaler" in type(part).__name__ for part in parameters_of(model).values())
    last = final_step(model)
    return not (has_a_scaler or _is_ensemble(last) or hasattr(last, "max_depth"))


def _scaled(model: Any, inputs: Any) -> Any:
    """What may be sparse is not centred."""
    from sklearn.preprocessing import StandardScaler

    *before, last = _parts(model)
    return _joined(*before, StandardScaler(with_mean=not (before or hasattr(inputs, "toarray"))), last)


def _bagged(model: Any, is_classes: bool) -> Any:
    from sklearn.ensemble import BaggingClassifier, BaggingRegressor

    *before, last = _parts(model)
    return _joined(*before, (BaggingClassifier if is_classes else BaggingRegressor)(last, n_estimators=BAGGED))


def _families(model: Any, inputs: Any, frame: Frame) -> dict[str, Any]:
    """Where bvdesk cannot read the inputs, they follow the pipeline's own features, which may be sparse."""
    from sklearn import ensemble, linear_model
    from sklearn.preprocessing import MaxAbsScaler, StandardScaler

    is_sparse = hasattr(inputs, "toarray")
    if frame.hides_inputs and not (is_sparse or getattr(model, "steps", None)):
        return {}
    may_be_sparse = frame.hides_inputs or is_sparse

    def after_features(*steps: Any) -> Any:
        if may_be_sparse:
            return _joined(*(_parts(model)[:-1] if parameters_of(model) else []), *steps)
        return _joined(*_encoding(inputs, frame), *steps)

    if frame.classes:
        boosting = ensemble.HistGradientBoostingClassifier(max_iter=60, max_depth=4, min_samples_leaf=10)
        forest = ensemble.RandomForestClassifier(TREES, min_samples_leaf=2)
        linear = linear_model.LogisticRegression(max_iter=1000)
    else:
        boosting = ensemble.HistGradientBoostingRegressor(max_iter=60, max_depth=4, min_samples_leaf=10)
        forest = ensemble.RandomForestRegressor(TREES, min_samples_leaf=2, max_features=0.5)
        linear = linear_model.Ridge() if may_be_sparse else linear_model.RidgeCV(PENALTIES)
    found = {} if may_be_sparse else {BOOSTING: after_features(boosting)}
    scaler = MaxAbsScaler() if may_be_sparse else StandardScaler()
    return found | {FOREST: after_features(forest), LINEAR: after_features(scaler, linear)}


def _encoding(inputs: Any, frame: Frame) -> list[Any]:
    """Steps that turn the columns which the reference models use into numbers, without gaps."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    is_named = hasattr(inputs, "iloc") and inputs.ndim == 2
    width = inputs.shape[1] if len(getattr(inputs, "shape", ())) == 2 else len(frame.names)
    if width == len(frame.names) and not any(frame.categories):
        return [SimpleImputer(add_indicator=True)] if np.isnan(frame.inputs).any() else []
    names = list(map(str, inputs.columns)) if is_named else [f"column {place + 1}" for place in range(width)]
    counts = dict(zip(frame.names, frame.categories, strict=True))
    numbers = [place for place, name in enumerate(names) if counts.get(name) == 0]
    categories = [place for place, name in enumerate(names) if counts.get(name)]
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=frame.most_categories, sparse_output=False)
    return [make_column_transformer((SimpleImputer(add_indicator=True), numbers), (one_hot, categories))]
