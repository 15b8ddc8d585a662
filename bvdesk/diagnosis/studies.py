"""Building the study of a diagnosis, from a table's file or from a Python caller's models and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import describe_unknown, format_value
from bvdesk.core.samples import Array
from bvdesk.diagnosis import arguments
from bvdesk.diagnosis.arguments import GivenModel, Sweep
from bvdesk.diagnosis.metric import Scorers, choose_loss, parse_scorers
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import LOSSES, Brier, Needs, Squared, ZeroOne
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner, build_learner, introspection
from bvdesk.learners.own import CallerObjects, OwnModel, routing
from bvdesk.learners.own.building import build_model
from bvdesk.learners.own.stages import find_stages
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays, target_for_models
from bvdesk.tables.frame import Frame

DEFAULT_LEARNER = "tree"  # quick at any size, indifferent to scales, and its depth runs from all bias to all variance


@dataclass(frozen=True, eq=False)
class Request:
    """The arguments of `bvdesk.diagnose`, as the caller gave them."""

    estimator: Any
    inputs: Any
    target: Any
    sweep: Any
    splits: SplitArguments
    task: str | None
    scoring: Any
    loss: Any
    quantile: Any
    positive: Any
    fit_params: Mapping[str, Any]
    table_settings: Mapping[str, Any]  # of `Table`
    options: Mapping[str, Any]  # of the study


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


def own_study(request: Request) -> Study:
    """Build the study of `bvdesk.diagnose`: the caller's models, on the frame of the caller's X and y."""
    from sklearn import get_config

    sweep = arguments.parse_sweep(request.sweep)
    models = arguments.parse_models(request.estimator, sweep, request.fit_params)
    scorers = parse_scorers(request.scoring)
    target_type = arguments.target_type(request.task, models[0].example)
    is_pairwise = arguments.are_pairwise(models)
    splits = arguments.route_to_splits(request.fit_params, request.splits, scorers.first or models[0].example)
    frame = frame_from_arrays(request.inputs, request.target, splits, target_type, is_pairwise)

    _, classes = frame.original
    table_settings = dict(request.table_settings)
    if request.positive is not None:
        table_settings["positive"] = _name_class(request.positive, classes, frame)
    is_multilabel = target_type == "category" and frame.further_targets is not None
    if is_multilabel:  # the frame holds numbers, for which bvdesk would try regressors
        scorers = _as_callables(scorers)
        table_settings["advice"] = False
    loss_options = _choose_loss(request, models, sweep, frame, scorers, is_multilabel)

    data = CallerObjects(
        estimator=None,
        inputs=request.inputs,
        classes=classes,
        sweep_values=sweep.values,
        scorers=scorers.callables,
        config=get_config(),
        target=target_for_models(request.target, frame),
        sample_weight=None if splits.sample_weight is None else np.asarray(splits.sample_weight, float).ravel(),
        is_pairwise=is_pairwise,
        is_multilabel=is_multilabel,
    )
    needs_probabilities = bool(frame.classes) and not _needs_only_labels(loss_options["loss"])
    use_probabilities = needs_probabilities or (is_multilabel and not _find_without_probabilities(models, sweep))
    series = [
        {"learner": _make_learner(model, data, sweep, frame, use_probabilities), "sweep": sweep.settings}
        for model in models
    ]
    dataset = {"kind": "table", **table_settings, **scorers.table_settings, "contents": replace(frame, original=None)}
    return Study.parse({**request.options, **loss_options, "dataset": dataset, "series": series})


def _name_class(label: Any, classes: Array, frame: Frame) -> str:
    """Return the frame's name for one of the caller's labels, among which 1 is True. Any other is left for the table to check."""
    names = (name for known, name in zip(classes.tolist(), frame.classes, strict=True) if known == label)
    return next(names, str(label))


def _make_learner(
    model: GivenModel, data: CallerObjects, sweep: Sweep, frame: Frame, use_probabilities: bool
) -> OwnModel:
    """Make the learner of one model. `data` holds what all the models share."""
    _check_groups(model, frame)
    stages = None
    if sweep.values and model.is_sweep_set:  # a function may do anything with the value
        stages = find_stages(model.example, sweep.parameter, sweep.values.values(), model.fit_params)
    remarks = [
        introspection.describe_seeding(model.name, model.example),
        _describe_weighting(model, frame.weights),
        _describe_targets(data),
    ]
    return OwnModel(
        name=model.name,
        remark=" ".join(filter(None, remarks)),
        swept_name=sweep.parameter,
        swept_position=next(iter(sweep.values), 0),
        use_probabilities=use_probabilities,
        caller=replace(data, estimator=model.estimator, fit_params=model.fit_params, stages=stages),
    )


def _choose_loss(
    request: Request, models: list[GivenModel], sweep: Sweep, frame: Frame, scorers: Scorers, is_multilabel: bool
) -> dict[str, Any]:
    """Choose the options `loss` and `quantile`. For classes, check that the models can serve the loss."""
    if is_multilabel:
        if request.quantile is not None or request.loss not in (None, Brier.name, Squared.name):
            raise SettingError("loss", "cannot be chosen for several labels, which are judged by the Brier score.")
        return {"loss": Squared.name}
    options = choose_loss(
        {model.name: model.example for model in models}, frame, scorers, request.loss, request.quantile
    )
    if not frame.classes:
        return options
    lacking = _find_without_probabilities(models, sweep)
    if request.loss is None:
        return options | {"loss": ZeroOne.name if lacking else Brier.name}
    loss = str(request.loss).strip().lower()
    if lacking and loss in LOSSES and not _needs_only_labels(loss):
        raise SettingError(
            "loss",
            f"{format_value(request.loss)} needs probabilities, and {lacking.name} has no predict_proba. "
            'Use loss="zero-one", or wrap the model in CalibratedClassifierCV.',
        )
    return options | {"loss": loss}


def _find_without_probabilities(models: list[GivenModel], sweep: Sweep) -> GivenModel | None:
    """Find a model that gives no probabilities, at any value of the sweep. Only a value that is no number may matter."""
    choices = [{sweep.parameter: value} for value in sweep.values.values() if not arguments.fits_on_an_axis(value)]
    for model in models:
        is_swept = choices and sweep.parameter not in model.fit_params
        variants = [build_model(model.estimator, choice) for choice in choices] if is_swept else [model.example]
        if not all(map(introspection.gives_probabilities, variants)):
            return model
    return None


def _needs_only_labels(loss: str) -> bool:
    return loss in LOSSES and LOSSES[loss].needs is Needs.LABELS


def _as_callables(scorers: Scorers) -> Scorers:
    """Replace scorers' names by the scorers, which a table does not check against its target."""
    from sklearn.metrics import get_scorer, get_scorer_names

    for scorer in scorers.by_name.values():
        if isinstance(scorer, str) and scorer not in get_scorer_names():
            raise SettingError("scoring", describe_unknown("scorer", scorer, get_scorer_names()))
    return Scorers({name: get_scorer(scorer) for name, scorer in scorers.by_name.items()})


def _describe_weighting(model: GivenModel, weights: Array | None) -> str:
    if weights is None:
        return ""
    keywords = routing.route_arguments(build_model(model.estimator, {}), model.fit_params, weights).keywords
    if any(name.endswith(introspection.WEIGHTS) for name in keywords):
        return ""
    return f"{model.name} takes no sample_weight, so the weights count only in judging it."


def _describe_targets(data: CallerObjects) -> str:
    if data.is_multilabel:
        return (
            f"The error is the mean over the {data.n_outputs} labels. With several labels, no other models are tried."
        )
    return f"The error is the mean over the {data.n_outputs} targets." if data.n_outputs > 1 else ""


def _check_groups(model: GivenModel, frame: Frame) -> None:
    has_groups = frame.groups.max() + 1 < len(frame) or routing.has_groups(model.fit_params)
    inner_splitters = introspection.select_splitters(introspection.get_parameters(model.example)).values()
    if not has_groups and any(map(introspection.needs_groups, inner_splitters)):
        raise SettingError("groups", f"must be given, since {model.name} splits by groups inside.")
