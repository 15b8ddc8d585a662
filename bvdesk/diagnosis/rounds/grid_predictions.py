"""Having the fits to a table of one or two inputs predict on a grid too, so that they can be drawn."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvdesk.core.samples import Array, Points, Sample, class_probabilities
from bvdesk.diagnosis.input_grid import InputGrid
from bvdesk.diagnosis.records import DrawnFits
from bvdesk.engine.evaluation.conditions import collecting_warnings
from bvdesk.engine.evaluation.fitting import Attempt, attempt_fits
from bvdesk.learners.families import Family
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Frame


@dataclass(frozen=True)
class DrawnFit:
    """One fit on the grid."""

    values: Array  # (grid points,), as in DrawnFits
    trained_on: Array  # rows, of which a large set gives a part


def stack_drawn_fits(fits: Sequence[DrawnFit]) -> DrawnFits | None:
    if not fits:
        return None
    longest = max(len(fit.trained_on) for fit in fits)
    trained_on = np.full((len(fits), longest), -1, np.int32)
    for rows, fit in zip(trained_on, fits, strict=True):
        rows[: len(fit.trained_on)] = fit.trained_on
    return DrawnFits(np.array([fit.values for fit in fits]), trained_on)


def attempt_fits_with_grid(
    family: Family,
    sample: Sample,
    queries: Points,
    seed: np.random.SeedSequence,
    grid: InputGrid,
    frame: Frame,
    train_rows: Array,
) -> tuple[dict[int, Attempt], dict[int, Array]]:
    """Return what `attempt_fits` does, and the values on the grid of the fits that have any, both by the model's index."""
    on_grid = {}
    learner = family.learner
    if isinstance(learner, OwnModel) and learner.takes_caller_inputs:  # its fitted model can predict again
        attempts = attempt_fits([family], sample, queries, seed)
        for model, (fit, _) in attempts.items():
            values = _predict_own_model(learner, fit.model, grid, frame) if fit else None
            if values is not None:
                on_grid[model] = values
        return attempts, on_grid

    n_grid = len(grid.points)
    grid_and_queries = Points(frame.encode_values(train_rows, grid.points)).followed_by(queries)
    attempts = attempt_fits([family], sample, grid_and_queries, seed, n_unscored=n_grid)
    for model, (fit, problems) in attempts.items():
        if fit:
            on_grid[model] = _to_drawn_values(fit.values[:n_grid], frame)
            attempts[model] = Attempt(fit.at(slice(n_grid, None)), problems)
    return attempts, on_grid


def _to_drawn_values(predictions: Array, frame: Frame) -> Array:
    if len(frame.classes) > 2:
        values = predictions.argmax(axis=1)
    elif frame.classes:
        values = class_probabilities(predictions)[:, 1].clip(0, 1)
    else:
        values = predictions[:, 0]
    return values.astype(np.float32)


def _predict_own_model(learner: OwnModel, model: Any, grid: InputGrid, frame: Frame) -> Array | None:
    """Return None if the grid cannot be put in the form of X, or if the model refuses values that no row has."""
    assert learner.caller
    with suppress(ValueError, TypeError), collecting_warnings():
        return _to_drawn_values(learner.predict_with(model, _grid_like(learner.caller.inputs, grid, frame)), frame)
    return None


def _grid_like(inputs: Any, grid: InputGrid, frame: Frame) -> Any:
    """Put the grid's points in the form of the caller's X: an array or a data frame. Raises TypeError if it cannot."""
    if not hasattr(inputs, "iloc"):
        array = np.asarray(inputs, float)
        if array.size != len(array) * len(frame.names) or any(frame.categories):
            raise TypeError("X has other columns than the grid")
        return grid.points.reshape(-1, *array.shape[1:])
    if inputs.ndim != 2 or tuple(map(str, inputs.columns)) != frame.names:
        raise TypeError("X has other columns than the grid")
    columns = {}
    for index, (name, column) in enumerate(inputs.items()):
        values = grid.points[:, index]
        if frame.categories[index]:  # each is taken from a row that has it
            rows = [np.argmax(frame.inputs[:, index] == category) for category in range(frame.categories[index])]
            columns[name] = column.iloc[frame.lines[rows][values.astype(int)]].reset_index(drop=True)
        elif column.dtype.kind in "biuf":
            columns[name] = values
        else:
            raise TypeError(f"{name} is read as a number, but is not one in X")
    return type(inputs)(columns)
