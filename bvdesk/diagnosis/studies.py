"""Studies of users' own data, from a file or from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from itertools import count
from numbers import Real
from typing import Any

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import listed, shown, unknown
from bvdesk.diagnosis.pretrained import check_starts_afresh
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import LOSSES
from bvdesk.engine.study.study import Study
from bvdesk.learners import build_learner
from bvdesk.learners.base import LABEL_LOSSES
from bvdesk.learners.introspection import (
    final_step,
    needs_groups,
    parameters_of,
    seeds_among,
    splitters_among,
    weight_argument,
)
from bvdesk.learners.own import CallerObjects, OwnModel
from bvdesk.tables.frame import Frame
from bvdesk.tables.options import ColumnType

USUAL_LEARNER = "tree"  # quick at any size, indifferent to scales, and its depth runs from all bias to all variance
TASKS: dict[str | None, ColumnType | None] = {"regression": "number", "classification": "category", None: None}


def table_study(
    table: Table, kinds: Sequence[str], sweep: Mapping[str, Any] | None, options: Mapping[str, Any]
) -> Study:
    """Each learner gets `sweep` if it has that setting, and otherwise its usual one."""
    learners = []
    for kind in kinds or [USUAL_LEARNER]:
        try:
            learners.append(build_learner({"kind": kind}, table.domain))
        except SettingError as error:
            raise error.inside("learner") from None
    takers = [sweep and sweep["parameter"].lower() in learner.numeric_specs() for learner in learners]
    series = []
    for learner, takes in zip(learners, takers, strict=True):
        usual = [
            {"parameter": name, "values": values} for name, values in learner.proposed_sweeps(table.domain).items()
        ]
        series.append(
            {
                "learner": dict(learner),
                "sweep": sweep if sweep and (takes or not any(takers)) else next(iter(usual), None),
            }
        )
    return Study.parse({**options, "dataset": dict(table), **(series[0] if len(series) == 1 else {"series": series})})


def own_study(
    models: Any, frame: Frame, sweep: Any, scoring: Any, table: Mapping[str, Any], options: Mapping[str, Any]
) -> Study:
    """`models` are as `named_models` gives them, and `frame` as `frame_of` does."""
    from sklearn import get_config

    if sweep is not None and (not isinstance(sweep, Mapping) or len(sweep) != 1):
        raise SettingError("sweep", 'must name one parameter and its values, such as {"max_depth": [1, 2, 4]}.')
    parameter, choices, described = _sweep(sweep) if sweep else ("", {}, None)
    examples = {name: example_of(model) for name, model in models.items()}
    loss = _loss_for(examples, frame, options.get("loss"))
    scorer_names, scorers = _scorers(scoring)
    original_inputs, classes = frame.original
    series = []
    for name, model in models.items():
        if parameter:
            _check_parameter(examples[name], name, parameter)
        if frame.groups.max() + 1 == len(frame) and any(
            map(needs_groups, splitters_among(parameters_of(examples[name])).values())
        ):
            raise SettingError("groups", f"must be given, since {name} splits by groups inside.")
        learner = OwnModel(
            name=name,
            seeding=" ".join(filter(None, [_seeding(name, examples[name]), _weighing(name, examples[name], frame)])),
            parameter=parameter,
            value=next(iter(choices), 0),
            use_probabilities=bool(frame.classes) and loss not in LABEL_LOSSES,
            caller=CallerObjects(model, original_inputs, classes, choices, scorers, get_config()),
        )
        series.append({"learner": dict(learner), "sweep": described})
    dataset = {"kind": "table", **table, "scoring": scorer_names, "contents": replace(frame, original=None)}
    study = Study.parse({**options, "loss": loss, "dataset": dataset, "series": series})
    for each in study.series:
        assert isinstance(each.learner, OwnModel) and isinstance(each.dataset, Table)
        check_starts_afresh(each.learner, each.dataset)
    return study


def named_models(given: Any) -> dict[str, Any]:
    """One model or a mapping of several, by name. Each is an estimator, or a function that makes one."""
    if isinstance(given, Mapping) and not given:
        raise InputError("The mapping of estimators is empty.")
    if isinstance(given, Mapping):
        return {str(name): model for name, model in given.items()}
    return {type(final_step(example_of(given))).__name__: given}


def example_of(model: Any) -> Any:
    """An estimator to look at. Raises InputError."""
    is_factory = callable(model) and not hasattr(model, "fit")
    example = model() if is_factory and _takes_no_arguments(model) else model
    if isinstance(example, type) or not (hasattr(example, "fit") and hasattr(example, "predict")):
        raise InputError(
            "The estimator must be an object with fit and predict, such as Ridge(), or a function without arguments "
            f"that makes one, not {shown(example)}."
        )
    return example


def target_type(task: str | None, models: Mapping[str, Any]) -> ColumnType | None:
    """As the caller says, or else as the first model does."""
    if task not in TASKS:
        raise SettingError("task", f'must be "regression" or "classification", not {shown(task)}.')
    return TASKS[task or _task_of(example_of(next(iter(models.values()))))]


def _takes_no_arguments(function: Any) -> bool:
    try:
        signature(function).bind()
    except (TypeError, ValueError):
        return False
    return True


def _loss_for(examples: Mapping[str, Any], frame: Frame, chosen: Any) -> Any:
    lacking = [name for name, model in examples.items() if frame.classes and not hasattr(model, "predict_proba")]
    if chosen is None:
        return "squared" if not frame.classes else "zero-one" if lacking else "brier"
    loss = str(chosen).strip().lower()
    if lacking and loss in LOSSES and loss not in LABEL_LOSSES:
        raise SettingError(
            "loss",
            f"{shown(chosen)} needs probabilities, and {lacking[0]} has no predict_proba. "
            'Use loss="zero-one", or wrap the model in CalibratedClassifierCV.',
        )
    return loss


def _scorers(scoring: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The names of scikit-learn's own, which a study can hold; and the others, by the names of their columns."""
    if isinstance(scoring, Mapping):
        given = {str(name): scorer for name, scorer in scoring.items()}
    else:
        several = scoring if isinstance(scoring, list | tuple) else [] if scoring is None else [scoring]
        unnamed = (f"score_{number}" if len(several) > 1 else "score" for number in count(1))
        given = {scorer if isinstance(scorer, str) else next(unnamed): scorer for scorer in several}
    for scorer in given.values():
        if not (isinstance(scorer, str) or callable(scorer)):
            raise SettingError(
                "scoring", f'must be a scorer or its name, such as "r2", or several, not {shown(scorer)}.'
            )
    names = tuple(name for name, scorer in given.items() if scorer == name)
    return names, {name: scorer for name, scorer in given.items() if scorer != name}


def _weighing(name: str, model: Any, frame: Frame) -> str:
    is_unweighted = frame.weights is not None and not weight_argument(model)
    return f"{name} takes no sample_weight, so the weights count only in judging it." if is_unweighted else ""


def _check_parameter(model: Any, name: str, parameter: str) -> None:
    plain = (key for key in dir(model) if not key.startswith("_") and not callable(getattr(model, key, None)))
    known = list(model.get_params() if hasattr(model, "get_params") else plain)
    if parameter not in known:
        inside = [key for key in known if key.endswith("__" + parameter)]
        problem = (
            f"in a pipeline, write {listed(inside)}." if inside else unknown(f"parameter of {name},", parameter, known)
        )
        raise SettingError("sweep", problem if known else f"{name} has no attribute {shown(parameter)}.")


def _sweep(sweep: Mapping[str, Any]) -> tuple[str, dict[float, Any], dict[str, Any]]:
    """Values that are not all numbers, such as None for no limit, stand at 1, 2, 3 ... under their names."""
    ((parameter, given),) = sweep.items()
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        raise SettingError("sweep", f"must give a list of values for {parameter}.")
    values = list(given)
    if all(isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 1e300 for value in values):
        return parameter, {float(value): value for value in values}, {"parameter": parameter, "values": values}
    places = range(1, len(values) + 1)
    return (
        parameter,
        dict(zip(places, values, strict=True)),
        {"parameter": parameter, "values": places, "names": list(map(str, values))},
    )


def _task_of(model: Any) -> str | None:
    try:
        kind = model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = getattr(model, "_estimator_type", None)
    return {"regressor": "regression", "classifier": "classification"}.get(kind)


def _seeding(name: str, model: Any) -> str:
    seeds = list(seeds_among(parameters_of(model)).values()) or [
        value for key, value in getattr(model, "__dict__", {}).items() if key in ("random_state", "seed")
    ]
    if any(seed is not None for seed in seeds):
        return f"{name} has a fixed random_state, so the variance from its seed is not included."
    return f"{name} gets a fresh random_state for each fit, so any variance from its seed is included." if seeds else ""
