"""Getting weights, groups and fit parameters to the part of a caller's model that takes them.

scikit-learn has two ways. By default a keyword spells out the path, as in `ridge__sample_weight`. Under metadata routing,
each part requests what it wants.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bvdesk.core.samples import Array, Sample
from bvdesk.learners import introspection
from bvdesk.learners.introspection import WEIGHTS

GROUPS = "groups"
AUTO_REQUESTS = "enable_metadata_auto_requests"  # from scikit-learn 1.10, by which transformers request weights too


class FitArguments(NamedTuple):
    """The keyword arguments of one call of `fit`."""

    keywords: dict[str, Any]
    uses_routing: bool  # whether metadata routing must be on for them


def route_arguments(model: Any, fit_params: Mapping[str, Any], weights: Array | None) -> FitArguments:
    """Add the weights to the fit parameters, if any part of an untrained copy takes them, and have its parts request them.

    Routing is turned on for weights that no keyword gets through, unless there are fit parameters, which it would refuse.
    """
    keywords = dict(fit_params)
    keyword = None if weights is None else introspection.weight_argument(model)
    needs_routing = weights is not None and not keyword and not fit_params
    uses_routing = is_routing_on() or needs_routing
    has_requests = uses_routing and (_is_router(model) or WEIGHTS in _own_requests(model, "fit"))
    if has_requests and (weights is not None or WEIGHTS in keywords):
        _request_weights(model)
        keyword = WEIGHTS if weights is not None and is_requested(model, "fit", WEIGHTS) else None
    if not keyword:
        return FitArguments(keywords, is_routing_on())
    return FitArguments({keyword: weights} | keywords, uses_routing)


def _request_weights(model: Any) -> None:
    """Have the predictors and scorers in a model request weights, and its transformers decline them, unless they have chosen."""
    from sklearn import config_context, get_config
    from sklearn.metrics import get_scorer

    settings = {"enable_metadata_routing": True}
    if AUTO_REQUESTS in get_config() and not is_routing_on():  # the caller has not asked for them
        settings[AUTO_REQUESTS] = False
    with config_context(**settings):
        for part in introspection.list_parts(model):
            is_wanted = introspection.estimator_type(part) in ("regressor", "classifier")
            for method in ("fit", "partial_fit", "score"):
                _request_if_unset(part, method, is_wanted)
            if isinstance(getattr(part, "scoring", None), str) and _is_router(part):
                part.scoring = get_scorer(part.scoring)
            _request_if_unset(getattr(part, "scoring", None), "score", is_wanted=True)


def is_routing_on() -> bool:
    from sklearn import get_config

    return bool(get_config()["enable_metadata_routing"])


def is_requested(consumer: Any, method: str, name: str) -> bool:
    """Tell whether a model or a scorer, or any part of it, requests this metadata for a method."""
    routing = _routing_of(consumer)
    return routing is not None and bool(routing.consumes(method, [name]))


def carry_over(fit_params: Mapping[str, Any], original: Any, other: Any) -> dict[str, Any]:
    """Return a model's fit parameters as a changed model takes them. One that ends in another class takes none."""
    original_prefix, original_end = introspection.follow_keywords(original)
    other_prefix, other_end = introspection.follow_keywords(other)
    if type(original_end) is not type(other_end):
        return {}
    if is_routing_on() and _is_router(other):
        return {name: value for name, value in fit_params.items() if is_requested(other, "fit", name)}
    if type(original) is type(other) and original_prefix == other_prefix:
        return dict(fit_params)
    return {
        other_prefix + name.removeprefix(original_prefix): value
        for name, value in fit_params.items()
        if name.startswith(original_prefix)
    }


def split_by_groups(model: Any, inputs: Any, y: Any, groups: Array | None) -> None:
    """Replace each inner splitter that needs groups by its splits, which every model takes, however deep it lies."""
    for name, splitter in introspection.select_splitters(introspection.get_parameters(model)).items():
        if introspection.needs_groups(splitter):
            model.set_params(**{name: list(splitter.split(inputs, y, groups))})


def keep_copies_together(model: Any, sample: Sample) -> None:
    """Have a model that cross-validates itself split the originals of an augmented sample. Their copies go with them."""
    from sklearn.model_selection import check_cv

    last_step = introspection.final_step(model)
    parameters = introspection.get_parameters(last_step)
    if "cv" not in parameters or isinstance(parameters["cv"], str) or introspection.needs_groups(parameters["cv"]):
        return
    originals, original_of_point = sample.originals()
    labels = sample.labels[originals]
    splits = check_cv(parameters["cv"], labels, classifier=True).split(originals, labels)
    last_step.set_params(cv=[[np.flatnonzero(np.isin(original_of_point, part)) for part in split] for split in splits])


def has_groups(fit_params: Mapping[str, Any]) -> bool:
    """Tell whether the fit parameters bring an inner splitter its groups."""
    return any(name.rpartition("__")[2] == GROUPS for name in fit_params)


def _is_router(model: Any) -> bool:
    """Tell whether a model passes metadata on to parts that request them."""
    from sklearn.utils.metadata_routing import MetadataRouter

    return isinstance(_routing_of(model), MetadataRouter)


def _routing_of(consumer: Any) -> Any:
    from sklearn.utils.metadata_routing import get_routing_for_object

    try:
        return get_routing_for_object(consumer)
    except NotImplementedError:  # as AdaBoost says
        return None


def _own_requests(consumer: Any, method: str) -> Mapping[str, Any]:
    """Return what a method asks for itself: True, False, an alias or, if it has not chosen, None."""
    routing = _routing_of(consumer)
    own = getattr(routing, "_self_request", routing)  # a router may be a consumer too, as RidgeCV is
    return getattr(getattr(own, method, None), "requests", {})


def _request_if_unset(consumer: Any, method: str, is_wanted: bool) -> None:
    set_request = getattr(consumer, f"set_{method}_request", None)
    if set_request and _own_requests(consumer, method).get(WEIGHTS, False) is None:
        set_request(sample_weight=is_wanted)
