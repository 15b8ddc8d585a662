"""Building the study of a diagnosis, from a table's file or from a Python caller's models and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from itertools import count
from numbers import Real
from typing import Any, NamedTuple

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown, format_names, format_value
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import LOSSES, Brier, Needs, Squared, ZeroOne
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner, build_learner
from bvdesk.learners.introspection import (
    describe_seeding,
    estimator_type,
    final_step,
    get_parameters,
    needs_groups,
    select_splitters,
    weight_argument,
)
from bvdesk.learners.own import CallerObjects, OwnModel
from bvdesk.tables.frame import Frame
from bvdesk.tables.options import ColumnType

DEFAULT_LEARNER = "tree"  # quick at any size, indifferent to scales, and its depth runs from all bias to all variance
MAX_SWEPT_NUMBER = 1e300  # a larger one, such as infinity, is put on the axis by name
TARGET_TYPES: dict[str | None, ColumnType | None] = {"regression": "number", "classification": "category", None: None}
TASK_OF_ESTIMATOR: dict[str | None, str] = {"regressor": "regression", "classifier": "classification"}


class _Sweep(NamedTuple):
    """The `sweep` argument of `diagnose`."""

    parameter: str  # empty without a sweep
    values: dict[float, Any]  # by their position on the axis
    settings: dict[str, Any] | None  # as a study's `sweep` table has it


def table_study(
    table: Table, kinds: Sequence[str], sweep: Mapping[str, Any] | None, options: Mapping[str, Any]
) -> Study:
    """Build a study of bvdesk's learners on a table. Each gets `sweep` if it has that setting, or else its default one."""
    try:
        learners = [build_learner({"kind": kind}, table.domain) for kind in kinds or [DEFAULT_LEARNER]]
    except SettingError as error:
        raise error.inside("learner") from None
    swept = []
    if sweep:  # if no learner has the setting, it is the table's, or a mistake that the study will name
        swept = [learner for learner in learners if sweep["parameter"].lower() in learner.numeric_specs()] or learners
    series = [
        {"learner": learner, "sweep": sweep if learner in swept else _default_sweep(learner, table)}
        for learner in learners
    ]
    return Study.parse({**options, "dataset": table, "series": series})


def _default_sweep(learner: Learner, table: Table) -> dict[str, Any] | None:
    for parameter, values in learner.proposed_sweeps(table.domain).items():
        return {"parameter": parameter, "values": values}
    return None


def own_study(
    models: Mapping[str, Any],
    frame: Frame,
    sweep: Any,
    scoring: Any,
    table_settings: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Study:
    """Build the study of `bvdesk.diagnose`: the caller's models, by name, on the frame of the caller's X and y."""
    from sklearn import get_config

    parsed_sweep = _parse_sweep(sweep)
    examples = {name: example_of(model) for name, model in models.items()}
    loss = _choose_loss(examples, frame, options.get("loss"))
    scorer_names, scorers = _parse_scorers(scoring)
    original_inputs, classes = frame.original
    series = []
    for name, model in models.items():
        if parsed_sweep.parameter:
            _check_parameter(examples[name], name, parsed_sweep.parameter)
        _check_groups(examples[name], name, frame)
        remarks = [describe_seeding(name, examples[name]), _describe_weighting(name, examples[name], frame)]
        learner = OwnModel(
            name=name,
            remark=" ".join(filter(None, remarks)),
            swept_name=parsed_sweep.parameter,
            swept_position=next(iter(parsed_sweep.values), 0),
            use_probabilities=bool(frame.classes) and not _needs_only_labels(loss),
            caller=CallerObjects(model, original_inputs, classes, parsed_sweep.values, scorers, get_config()),
        )
        series.append({"learner": learner, "sweep": parsed_sweep.settings})
    dataset = {"kind": "table", **table_settings, "scoring": scorer_names, "contents": replace(frame, original=None)}
    return Study.parse({**options, "loss": loss, "dataset": dataset, "series": series})


def named_models(estimator: Any) -> dict[str, Any]:
    """Name one model, or a mapping of several. Each is an estimator, or a function that makes one."""
    if isinstance(estimator, Mapping) and not estimator:
        raise InputError("The mapping of estimators is empty.")
    if isinstance(estimator, Mapping):
        return {str(name): model for name, model in estimator.items()}
    return {type(final_step(example_of(estimator))).__name__: estimator}


def example_of(model: Any) -> Any:
    """Return the estimator itself, or one that its function makes. Raises InputError if it is no model."""
    is_factory = callable(model) and not hasattr(model, "fit")
    example = model() if is_factory and _takes_no_arguments(model) else model
    if isinstance(example, type) or not (hasattr(example, "fit") and hasattr(example, "predict")):
        raise InputError(
            "The estimator must be an object with fit and predict, such as Ridge(), or a function without arguments "
            f"that makes one, not {format_value(example)}."
        )
    return example


def target_type(task: str | None, models: Mapping[str, Any]) -> ColumnType | None:
    """Choose the target's type: as the caller says, or else as the first model does. None leaves it to the data."""
    if task not in TARGET_TYPES:
        raise SettingError("task", f'must be "regression" or "classification", not {format_value(task)}.')
    if task is None:
        first_model = example_of(next(iter(models.values())))
        task = TASK_OF_ESTIMATOR.get(estimator_type(first_model))
    return TARGET_TYPES[task]


def _takes_no_arguments(function: Any) -> bool:
    try:
        signature(function).bind()
    except (TypeError, ValueError):
        return False
    return True


def _choose_loss(examples: Mapping[str, Any], frame: Frame, chosen: Any) -> Any:
    """Choose the default loss, or check that the models can serve the `chosen` one."""
    lacking = [name for name, model in examples.items() if frame.classes and not hasattr(model, "predict_proba")]
    if chosen is None and not frame.classes:
        return Squared.name
    if chosen is None:
        return ZeroOne.name if lacking else Brier.name
    loss = str(chosen).strip().lower()
    if lacking and loss in LOSSES and not _needs_only_labels(loss):
        raise SettingError(
            "loss",
            f"{format_value(chosen)} needs probabilities, and {lacking[0]} has no predict_proba. "
            'Use loss="zero-one", or wrap the model in CalibratedClassifierCV.',
        )
    return loss


def _needs_only_labels(loss: str) -> bool:
    return loss in LOSSES and LOSSES[loss].needs is Needs.LABELS


def _parse_scorers(scoring: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """Split `scoring` into the names of scikit-learn's own scorers, which a study can hold, and the others by column name."""
    if scoring is None:
        return (), {}
    if isinstance(scoring, Mapping):
        scorers = {str(name): scorer for name, scorer in scoring.items()}
    else:
        several = scoring if isinstance(scoring, list | tuple) else [scoring]
        unnamed = (f"score_{number}" if len(several) > 1 else "score" for number in count(1))
        scorers = {scorer if isinstance(scorer, str) else next(unnamed): scorer for scorer in several}
    for scorer in scorers.values():
        if not (isinstance(scorer, str) or callable(scorer)):
            raise SettingError(
                "scoring", f'must be a scorer or its name, such as "r2", or several, not {format_value(scorer)}.'
            )
    names = tuple(name for name, scorer in scorers.items() if scorer == name)
    return names, {name: scorer for name, scorer in scorers.items() if scorer != name}


def _describe_weighting(name: str, model: Any, frame: Frame) -> str:
    is_unweighted = frame.weights is not None and not weight_argument(model)
    return f"{name} takes no sample_weight, so the weights count only in judging it." if is_unweighted else ""


def _check_groups(model: Any, name: str, frame: Frame) -> None:
    has_groups = frame.groups.max() + 1 < len(frame)
    inner_splitters = select_splitters(get_parameters(model)).values()
    if not has_groups and any(map(needs_groups, inner_splitters)):
        raise SettingError("groups", f"must be given, since {name} splits by groups inside.")


def _check_parameter(model: Any, name: str, parameter: str) -> None:
    if hasattr(model, "get_params"):
        known = list(model.get_params())
    else:
        known = [key for key in dir(model) if not key.startswith("_") and not callable(getattr(model, key, None))]
    if parameter in known:
        return
    if not known:
        raise SettingError("sweep", f"{name} has no attribute {format_value(parameter)}.")
    if in_pipeline := [key for key in known if key.endswith("__" + parameter)]:
        raise SettingError("sweep", f"in a pipeline, write {format_names(in_pipeline)}.")
    raise SettingError("sweep", describe_unknown(f"parameter of {name},", parameter, known))


def _parse_sweep(sweep: Any) -> _Sweep:
    """Parse the `sweep` argument. Values that are not all numbers, such as None, stand at 1, 2, 3... under their names."""
    if sweep is None:
        return _Sweep("", {}, None)
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise SettingError("sweep", 'must name one parameter and its values, such as {"max_depth": [1, 2, 4]}.')
    ((parameter, values),) = sweep.items()
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise SettingError("sweep", f"must give a list of values for {parameter}.")
    values = list(values)
    if all(map(_is_number, values)):
        return _Sweep(parameter, {float(value): value for value in values}, {"parameter": parameter, "values": values})
    positions = range(1, len(values) + 1)
    settings = {"parameter": parameter, "values": positions, "names": list(map(str, values))}
    return _Sweep(parameter, dict(zip(positions, values, strict=True)), settings)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < MAX_SWEPT_NUMBER
