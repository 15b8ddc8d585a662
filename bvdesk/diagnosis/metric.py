"""The user's metric: the scorers that they gave, the loss that follows from those, and the class that counts as positive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import count
from typing import Any

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import describe_unknown, format_value
from bvdesk.diagnosis.objective import Objective, objective_of_model, objective_of_scorer
from bvdesk.engine.losses.decompositions import LOSSES, Squared
from bvdesk.engine.study.options import Options
from bvdesk.tables.frame import Frame

# The scorers that look at one of two classes: the function in sklearn.metrics, and what it takes of a model.
ONE_CLASS_SCORERS = {
    "average_precision": ("average_precision_score", ("decision_function", "predict_proba")),
    "f1": ("f1_score", "predict"),
    "jaccard": ("jaccard_score", "predict"),
    "precision": ("precision_score", "predict"),
    "recall": ("recall_score", "predict"),
}
_SHARES_BELOW_ZERO = ("r2", "d2_", "explained_variance", "matthews_corrcoef", "adjusted_")  # for a bad model
_UNBOUNDED_SCORERS = ("positive_likelihood_ratio", "mutual_info_score")
_NAMES_OF_TARGETS = ("y_true", "labels_true")  # with which a metric begins, and a scorer does not
_NO_AND_YES = (("0", "1"), ("-1", "1"), ("0.0", "1.0"), ("-1.0", "1.0"), ("false", "true"))
_REGRESSION_SCORERS = (
    "r2",
    "explained_variance",
    "neg_max_error",
    "d2_absolute",
    "neg_mean_",
    "neg_median_",
    "neg_root_",
)


@dataclass(frozen=True)
class Scorers:
    """The `scoring` argument of `diagnose`."""

    by_name: Mapping[str, Any]  # each a scorer, or the name of one of scikit-learn's; the first decides

    @property
    def first(self) -> Any:
        return next(iter(self.by_name.values()), None)

    @property
    def callables(self) -> dict[str, Any]:
        """The scorers that a study cannot hold, since their column's name is not scikit-learn's name for them."""
        return {name: scorer for name, scorer in self.by_name.items() if scorer != name}

    @property
    def table_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"scoring": tuple(name for name in self.by_name if name not in self.callables)}
        first_name = next(iter(self.by_name), None)
        if first_name in self.callables:
            settings["own_metric"] = first_name
        return settings


def parse_scorers(scoring: Any) -> Scorers:
    """Name each of the caller's scorers. Raises SettingError for what is no scorer."""
    if scoring is None:
        return Scorers({})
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
        if callable(scorer):
            _check_is_scorer(scorer)
    return Scorers(scorers)


def _check_is_scorer(function: Any) -> None:
    """Raise SettingError for a function that cannot be called as a scorer, such as a metric of targets and predictions."""
    try:
        parameters = signature(function)
    except (TypeError, ValueError):  # a compiled function may not tell
        return
    try:
        parameters.bind_partial("estimator", "X", "y")
        is_scorer = next(iter(parameters.parameters)) not in _NAMES_OF_TARGETS
    except TypeError:
        is_scorer = False
    if not is_scorer:
        name = getattr(function, "__name__", "")
        name = name if name.isidentifier() else "function"
        raise SettingError(
            "scoring",
            "must be a scorer, which takes (estimator, X, y). For a metric of (y_true, y_pred), give "
            f"sklearn.metrics.make_scorer({name}), with greater_is_better=False if it is an error.",
        )


def check_scoring(names: Sequence[str], has_classes: bool) -> None:
    """Raise SettingError unless each name is that of a scikit-learn scorer which suits the target."""
    if not names:
        return
    from sklearn.metrics import get_scorer_names  # late: scikit-learn is slow to load

    for name in names:
        if name not in get_scorer_names():
            raise SettingError("scoring", describe_unknown("scorer", name, get_scorer_names()))
        if name.startswith(_REGRESSION_SCORERS) == has_classes:
            target, scored = ("classes", "numbers") if has_classes else ("a number", "classes")
            raise SettingError("scoring", f'"{name}" scores {scored}, and the target is {target}.')


def choose_loss(models: Mapping[str, Any], frame: Frame, scorers: Scorers, loss: Any, quantile: Any) -> dict[str, Any]:
    """Choose the options `loss` and `quantile` for a number: as the caller says, or else their scorer, or their models.

    For classes, only what the caller said is returned.
    """
    stated = {name: value for name, value in (("loss", loss), ("quantile", quantile)) if value is not None}
    if frame.classes:
        return stated
    if quantile is not None:
        return {"loss": "quantile"} | stated
    implied = _implied_objective(models, scorers)
    if loss is not None and str(loss).strip().lower() != implied.loss:
        return stated
    return {"loss": implied.loss} | ({} if implied.quantile is None else {"quantile": implied.quantile})


def _implied_objective(models: Mapping[str, Any], scorers: Scorers) -> Objective:
    """Return the loss that the first scorer is, or else the one that all the models are trained for."""
    if scorers.first is not None and (objective := objective_of_scorer(scorers.first)):
        return objective
    objectives = {objective_of_model(model) for model in models.values()}
    shared = objectives.pop() if len(objectives) == 1 else None
    return shared or Objective(Squared.name)


def is_the_loss(scorer: Any, options: Options) -> bool:
    """Tell whether a scorer ranks models as the study's loss does, so that the loss can decide in its place."""
    objective = objective_of_scorer(scorer)
    if objective is None or LOSSES[objective.loss] is not options.loss_class:
        return False
    return objective.quantile is None or objective.quantile == options.quantile


def choose_positive_class(frame: Frame, chosen: str) -> int:
    """Return the index of the positive one of two classes: the chosen one, 1 of 0 and 1, or else the rarer one."""
    if len(frame.classes) != 2:
        target = f"has {len(frame.classes)} classes" if frame.classes else "is a number"
        raise SettingError("positive", f"is for two classes, and the target {target}.")
    if chosen:
        return _find_class(frame.classes, chosen)
    names = tuple(name.lower() for name in frame.classes)
    for no, yes in _NO_AND_YES:
        if set(names) == {no, yes}:
            return names.index(yes)
    return int(np.mean(frame.target) <= 0.5)


def _find_class(classes: Sequence[str], name: str) -> int:
    """Find a class by its name. Failing that, letter case does not matter, and 1 is 1.0."""
    if name in classes:
        return classes.index(name)
    spellings = [label.casefold().removesuffix(".0") for label in classes]
    spelling = name.strip().casefold().removesuffix(".0")
    if spellings.count(spelling) != 1:
        raise SettingError("positive", describe_unknown("class", name, classes))
    return spellings.index(spelling)


def perfect_score(name: str, score: float) -> float:
    """Return the best value of a scorer: 0 for a negated loss, and 1 for a share. NaN if it has none.

    A scorer that is not scikit-learn's is judged by one of its values.
    """
    if name.startswith("neg_") or (score < 0 and not name.startswith(_SHARES_BELOW_ZERO)):
        return 0.0
    return 1.0 if score <= 1 and name not in _UNBOUNDED_SCORERS else np.nan
