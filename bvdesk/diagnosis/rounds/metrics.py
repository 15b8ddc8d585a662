"""A fit's scores other than the loss: the user's scorers, the error rate and the AUC."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, class_probabilities
from bvdesk.diagnosis.metric import ONE_CLASS_SCORERS, is_the_loss
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.conditions import collecting_warnings
from bvdesk.engine.losses.decompositions import decision_shares
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit, Learner
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.own import CallerObjects, OwnModel
from bvdesk.tables.frame import Fold
from bvdesk.tables.splitting.statistics import ranks

MIN_PROBABILITY = 1e-15  # that a scorer is given


@dataclass(frozen=True)
class Metrics:
    """The scores, other than the loss, of one fit. NaN where one has no value."""

    by_scorer: dict[str, float]
    error_rate: float = math.nan
    auc: float = math.nan
    rank_correlation: float = math.nan  # Spearman's, of the predictions with a number


@dataclass(frozen=True, eq=False)
class Scoring:
    """The scorers of a diagnosis. They judge the user's models, the references and the remedies alike."""

    scorers: Mapping[str, Any]  # by column name: each a scorer, or the name of one of scikit-learn's
    deciding: str | None  # the name of the one that ranks the models; None if the loss does
    losses: tuple[str, ...]  # the names of those that are the study's loss; they refuse predictions that it clips
    caller: CallerObjects | None  # whose X and y the scorers get; None for a file's table

    @classmethod
    def of(cls, table: Table, variants: Sequence[Learner], options: Options) -> Self:
        own_models = (model for model in variants if isinstance(model, OwnModel) and model.takes_caller_inputs)
        caller = next((model.caller for model in own_models), None)
        scorers = {name: name for name in table.scoring} | dict(caller.scorers if caller else {})
        losses = tuple(name for name, scorer in scorers.items() if is_the_loss(scorer, options))
        decides = table.first_scorer in scorers and table.first_scorer not in losses
        return cls(scorers, table.first_scorer if decides else None, losses, caller)

    def measure(self, table: Table, learner: Learner, fit: Fit, fold: Fold, must_work: bool) -> Metrics:
        """Score a fit whose first predictions are those at the fold's test rows.

        If a scorer fails, its value is NaN, or SettingError is raised if it `must_work` and the test rows are not to blame.
        """
        frame = table.frame
        weights = frame.row_weights[fold.test]
        if not weights.any():
            return Metrics(dict.fromkeys(self.scorers, math.nan))
        lacks_a_class = len(np.unique(frame.target[fold.test][weights > 0])) < len(frame.classes)
        by_scorer = {}
        for name in self.scorers:
            try:
                by_scorer[name] = self._apply(name, table, fit, fold)
            except Exception as error:  # a caller's scorer may raise anything, above all at a model that is not theirs
                if must_work and name not in self.losses and not lacks_a_class:
                    raise SettingError("scoring", f'"{name}" failed on {learner.describe()}: {error}') from None
                by_scorer[name] = math.nan
        predictions = fit.values[: len(fold.test)]
        if not frame.classes:
            return Metrics(by_scorer, rank_correlation=_rank_correlation(predictions[:, 0], frame.target[fold.test]))

        labels = frame.target[fold.test].astype(int)
        share_wrong = 1 - decision_shares(predictions)[np.arange(len(labels)), labels]  # a tie is partly wrong
        error_rate = float(weights @ share_wrong / weights.sum())
        auc = area_under_roc(predictions, labels, weights) if learner.ranks_rows else math.nan
        return Metrics(by_scorer, error_rate, auc)

    def _apply(self, name: str, table: Table, fit: Fit, fold: Fold) -> float:
        load_scikit_learn()
        frame = table.frame
        caller = self.caller
        if caller:
            classes = caller.classes
            inputs, observed = caller.select_rows(frame.lines[fold.test], frame.lines[fold.train])
        else:
            classes = np.arange(len(frame.classes))
            inputs = fold.test[:, None]
            observed = frame.target[fold.test].astype(int) if frame.classes else frame.targets(fold.test)
        model = _StoredPredictions(fit.values[: len(fold.test)], classes) if fit.model is None else fit.model
        weighting = {} if frame.weights is None else {"sample_weight": frame.weights[fold.test]}
        scorer = _build_scorer(self.scorers[name], table, classes)
        with caller.conditions() if caller else nullcontext(), collecting_warnings():
            return float(scorer(model, inputs, observed, **weighting))


def _build_scorer(scorer: Any, table: Table, classes: Array) -> Any:
    """Turn a name into scikit-learn's scorer. One that looks at a single class is told which."""
    from sklearn import metrics

    if not (isinstance(scorer, str) and scorer in ONE_CLASS_SCORERS and len(classes) == 2):
        return metrics.get_scorer(scorer)
    function_name, response_method = ONE_CLASS_SCORERS[scorer]
    positive = classes.tolist()[table.positive_class]
    return metrics.make_scorer(getattr(metrics, function_name), response_method=response_method, pos_label=positive)


def _rank_correlation(predictions: Array, targets: Array) -> float:
    if not (np.ptp(predictions) and np.ptp(targets)):
        return math.nan
    return float(np.corrcoef(ranks(predictions), ranks(targets))[0, 1])


def area_under_roc(predictions: Array, labels: Array, weights: Array) -> float:
    """Return the AUC: with more than two classes, the mean of each against the rest. NaN if there is only one class."""
    probabilities = class_probabilities(predictions)
    areas = []
    for label in np.unique(labels):
        _, levels = np.unique(probabilities[:, label], return_inverse=True)
        positives = np.bincount(levels, weights * (labels == label))
        negatives = np.bincount(levels, weights * (labels != label))
        if positives.any() and negatives.any():
            negatives_below = negatives.cumsum() - negatives / 2  # a tie counts half
            areas.append(positives @ negatives_below / (positives.sum() * negatives.sum()))
    return float(np.mean(areas)) if areas else np.nan


@dataclass(frozen=True)
class _StoredPredictions:
    """A fit's predictions, in the form of the fitted estimator that a scorer expects."""

    predictions: Array
    classes_: Array  # empty for a number

    def predict(self, inputs: Any) -> Array:
        if len(self.classes_):
            return self.classes_[self.predict_proba(inputs).argmax(axis=1)]
        return self.predictions[:, 0] if self.predictions.shape[1] == 1 else self.predictions

    def predict_proba(self, inputs: Any) -> Array:
        probabilities = class_probabilities(self.predictions).clip(MIN_PROBABILITY, 1)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Any:
        from sklearn.dummy import DummyClassifier, DummyRegressor

        return (DummyClassifier() if len(self.classes_) else DummyRegressor()).__sklearn_tags__()
