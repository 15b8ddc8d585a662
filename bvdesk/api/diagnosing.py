"""Studies of users' own data, from a file or from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import listed, shown, unknown
from bvdesk.data.tables.arrays import frame_of
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.options import ColumnType
from bvdesk.learners import build_learner
from bvdesk.learners.own import CallerObjects, OwnModel, seeds_of
from bvdesk.study.study import Study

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
    models: Any,
    inputs: Any,
    outcome: Any,
    sweep: Any,
    groups: Any,
    task: str | None,
    table: dict[str, Any],
    options: dict[str, Any],
) -> Study:
    named = dict(models) if isinstance(models, Mapping) else {_name_of(models): models}
    for model in named.values():
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise InputError(
                f"The estimator must be an object with fit and predict, such as Ridge(), not {shown(model)}."
            )
    if task not in TASKS:
        raise SettingError("task", f'must be "regression" or "classification", not {shown(task)}.')
    if sweep is not None and (not isinstance(sweep, Mapping) or len(sweep) != 1):
        raise SettingError("sweep", 'must name one parameter and its values, such as {"max_depth": [1, 2, 4]}.')
    frame = frame_of(inputs, outcome, groups, TASKS[task or _task_of(next(iter(named.values()), None))])
    parameter, choices, described = _sweep(sweep) if sweep else ("", {}, None)
    needs_probabilities = bool(frame.classes) and str(options.get("loss")).strip().lower() in ("log", "squared")
    original_inputs, classes = frame.original
    series = []
    for name, model in named.items():
        if parameter:
            _check_parameter(model, str(name), parameter)
        if needs_probabilities and not hasattr(model, "predict_proba"):
            raise SettingError(
                "loss",
                f"{shown(options['loss'])} needs probabilities, and {name} has no predict_proba. "
                'Use loss="zero-one", or wrap the model in CalibratedClassifierCV.',
            )
        learner = OwnModel(
            name=str(name),
            seeding=_seeding(str(name), model),
            parameter=parameter,
            use_probabilities=needs_probabilities,
            caller=CallerObjects(model, original_inputs, classes, choices),
        )
        series.append({"learner": dict(learner), "sweep": described})
    return Study.parse(
        {**options, "dataset": {"kind": "table", **table, "contents": replace(frame, original=None)}, "series": series}
    )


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


def _name_of(model: Any) -> str:
    return type(model.steps[-1][1] if getattr(model, "steps", None) else model).__name__


def _task_of(model: Any) -> str | None:
    try:
        kind = model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = getattr(model, "_estimator_type", None)
    return {"regressor": "regression", "classifier": "classification"}.get(kind)


def _seeding(name: str, model: Any) -> str:
    seeds = list(seeds_of(model).values()) or [
        value for key, value in getattr(model, "__dict__", {}).items() if key in ("random_state", "seed")
    ]
    if any(seed is not None for seed in seeds):
        return f"{name} has a fixed random_state, so the variance from its seed is not included."
    return f"{name} gets a fresh random_state for each fit, so any variance from its seed is included." if seeds else ""
