"""Catching a model that was trained before, and whose copies keep what it learnt."""

from contextlib import suppress
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Array, Points, Sample
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.conditions import collecting_warnings, fitting_conditions
from bvdesk.learners import Learner
from bvdesk.learners.introspection import list_parts, package_of
from bvdesk.learners.own import OwnModel
from bvdesk.learners.wrapper import Wrapper
from bvdesk.tables.frame import Frame

MAX_ROWS = 200  # to train on, and as many to test on
SHUFFLES = 3
SHUFFLES_ON_A_BUDGET = 2
_LIBRARIES = ("sklearn", "lightgbm", "xgboost")  # whose clones start afresh


def count_probe_fits(learner: Learner, table: Table) -> int:
    """Count the fits that `check_starts_afresh` may make."""
    own_model = _find_own_model(learner)
    model = own_model.caller.estimator if own_model and own_model.caller else None
    if not hasattr(model, "fit"):
        return 0
    if all(map(_clones_afresh, list_parts(model))):
        return 0
    return SHUFFLES_ON_A_BUDGET if table.max_fits else SHUFFLES


def check_starts_afresh(learner: Learner, table: Table) -> None:
    """Raise InputError if a caller's model predicts well after it is fitted to shuffled targets, which teach nothing."""
    own_model = _find_own_model(learner)
    if not (own_model and own_model.caller):
        return
    model = own_model.caller.estimator
    if not hasattr(model, "fit") and model() is model():
        raise InputError(f"The function for {own_model.name} gives the same object each time. It must make a new one.")
    if n_shuffles := count_probe_fits(learner, table):
        _probe(own_model, table, n_shuffles)


def _find_own_model(learner: Learner) -> OwnModel | None:
    while isinstance(learner, Wrapper):
        learner = learner.learner
    return learner if isinstance(learner, OwnModel) else None


def _probe(learner: OwnModel, table: Table, n_shuffles: int) -> None:
    fresh = "a function that makes a fresh, untrained model" if learner.takes_caller_inputs else "an untrained model"
    with suppress(ArithmeticError, _FitFailedError), fitting_conditions(), collecting_warnings():
        if all(_beats_guessing(learner, table, np.random.default_rng(seed)) for seed in range(n_shuffles)):
            raise InputError(
                f"{learner.name} predicts y even after it is fitted to shuffled targets, so it keeps what it learnt "
                f"before, and no row would truly be held out. Pass {fresh}."
            )


def _clones_afresh(part: Any) -> bool:
    from sklearn.frozen import FrozenEstimator

    return package_of(part) in _LIBRARIES and not isinstance(part, FrozenEstimator)


class _FitFailedError(Exception):
    """The model could not be fitted. The run itself will say why."""


def _points(learner: OwnModel, frame: Frame, rows: Array) -> Points:
    """Return rows as the model takes them: by their positions in the caller's X, or else encoded."""
    if learner.takes_caller_inputs:
        return Points(np.zeros((len(rows), 1)), frame.lines[rows])
    return Points(frame.encode_rows(np.arange(len(frame)), rows))


def _beats_guessing(learner: OwnModel, table: Table, random: np.random.Generator) -> bool:
    """Whether a copy that is fitted to shuffled targets still predicts other rows better than a constant does."""
    frame = table.frame
    train_rows, test_rows = (half[:MAX_ROWS] for half in np.array_split(random.permutation(len(frame)), 2))
    inputs = _points(learner, frame, train_rows)
    queries = _points(learner, frame, test_rows)
    target_rows = random.permutation(train_rows)
    shuffled = Sample(
        inputs,
        frame.targets(target_rows),
        table.domain,
        groups=frame.groups[train_rows],
        target_rows=frame.lines[target_rows],
    )
    try:
        predictions = learner.fit(shuffled, queries, random).values
    except ValueError:
        raise _FitFailedError from None
    truth = frame.targets(test_rows)
    lucky_gain = np.clip(3 / np.sqrt(len(train_rows)), 0.1, 0.6)  # the share of the error that a shuffle may remove
    guessing_error = truth.var(axis=0).sum()
    if frame.classes and not learner.use_probabilities:  # labels are compared with the best single label
        guessing_error = min(((truth - label) ** 2).sum(axis=1).mean() for label in np.unique(truth, axis=0))
    error = ((predictions - truth) ** 2).sum(axis=1).mean()
    return bool(error < (1 - lucky_gain) * guessing_error)
