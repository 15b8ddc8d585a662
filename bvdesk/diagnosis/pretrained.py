"""Catching a model that was trained before, and whose copies keep what it learnt."""

from contextlib import suppress

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Points, Sample
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.conditions import collecting_warnings, fitting_conditions
from bvdesk.learners.introspection import parameters_of
from bvdesk.learners.own import OwnModel

MOST_ROWS, SHUFFLES = 200, 3
_LIBRARIES = ("sklearn", "lightgbm", "xgboost")  # whose clones start afresh


def check_starts_afresh(learner: OwnModel, table: Table) -> None:
    """A copy that is fitted to shuffled targets has nothing to learn. Raises InputError if it is right all the same."""
    assert learner.caller
    model = learner.caller.estimator
    if not hasattr(model, "fit"):
        if model() is model():
            raise InputError(
                f"The function for {learner.name} gives the same object each time. It must make a new one."
            )
        return
    parts = [part for part in (model, *parameters_of(model).values()) if hasattr(part, "fit")]
    if all(type(part).__module__.startswith(_LIBRARIES) and "Frozen" not in type(part).__name__ for part in parts):
        return
    with suppress(ArithmeticError, _Unfit), fitting_conditions(), collecting_warnings():
        if all(_beats_guessing(learner, table, np.random.default_rng(seed)) for seed in range(SHUFFLES)):
            raise InputError(
                f"{learner.name} predicts y even after it is fitted to shuffled targets, so it keeps what it learnt "
                "before, and no row would truly be held out. Pass a function that makes a fresh, untrained model."
            )


class _Unfit(Exception):
    """The run itself will say why."""


def _beats_guessing(learner: OwnModel, table: Table, random: np.random.Generator) -> bool:
    frame = table.frame
    training, held = (half[:MOST_ROWS] for half in np.array_split(random.permutation(len(frame)), 2))
    inputs, queries = (Points(np.zeros((len(rows), 1)), frame.lines[rows]) for rows in (training, held))
    shuffled = Sample(inputs, frame.targets(random.permutation(training)), table.domain, groups=frame.groups[training])
    try:
        answers = learner.fit(shuffled, queries, random).values
    except ValueError:
        raise _Unfit from None
    truth = frame.targets(held)
    by_luck = np.clip(3 / np.sqrt(len(training)), 0.1, 0.6)  # the share of the error that a shuffle may remove
    guessing = truth.var(axis=0).sum()
    if frame.classes and not learner.use_probabilities:  # labels are compared with the best single label
        guessing = min(((truth - label) ** 2).sum(axis=1).mean() for label in np.unique(truth, axis=0))
    return bool(((answers - truth) ** 2).sum(axis=1).mean() < (1 - by_luck) * guessing)
