"""Having the fits to a table of one or two inputs answer on a grid too, so that they can be drawn."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from bvdesk.core.samples import Array, Points, Sample, class_probabilities
from bvdesk.diagnosis.input_grid import InputGrid
from bvdesk.engine.evaluation.conditions import collecting_warnings
from bvdesk.engine.evaluation.fitting import Attempt, attempt
from bvdesk.learners.own import OwnModel
from bvdesk.learners.sweeping import Family
from bvdesk.tables.frame import Frame


class DrawnAttempt(NamedTuple):
    attempt: Attempt  # at the queries alone
    on_grid: Array | None  # as DrawnFits holds it


def attempt_and_draw(
    family: Family,
    sample: Sample,
    queries: Points,
    seed: np.random.SeedSequence,
    grid: InputGrid,
    frame: Frame,
    rows: Array,
) -> dict[int, DrawnAttempt]:
    """As `attempt`, by place. The sample is the frame's `rows`."""
    if isinstance(
        learner := family.learner, OwnModel
    ):  # it takes the caller's own X, and its fitted model can be asked again
        return {
            place: DrawnAttempt(each, _own_model_on(grid, frame, learner, each.fit.model) if each.fit else None)
            for place, each in attempt([family], sample, queries, seed).items()
        }
    count, found = len(grid.points), {}
    both = Points(frame.encoded_values(rows, grid.points)).followed_by(queries)
    for place, (fit, problems) in attempt([family], sample, both, seed, unjudged=count).items():
        at_queries = Attempt(fit and fit.at(slice(count, None)), problems)
        found[place] = DrawnAttempt(at_queries, _as_drawn(fit.values[:count], frame) if fit else None)
    return found


def _as_drawn(answers: Array, frame: Frame) -> Array:
    if len(frame.classes) > 2:
        return answers.argmax(axis=1).astype(np.float32)
    return (class_probabilities(answers)[:, 1].clip(0, 1) if frame.classes else answers[:, 0]).astype(np.float32)


def _own_model_on(grid: InputGrid, frame: Frame, learner: OwnModel, model: Any) -> Array | None:
    """None if X has a form that the grid cannot be put in, or if the model refuses values that no row has."""
    assert learner.caller
    with suppress(ValueError, TypeError), collecting_warnings():
        return _as_drawn(learner.answers(model, _in_form_of(learner.caller.inputs, grid, frame)), frame)
    return None


def _in_form_of(inputs: Any, grid: InputGrid, frame: Frame) -> Any:
    if not hasattr(inputs, "iloc"):
        table = np.asarray(inputs, float)
        if table.size != len(table) * len(frame.names) or any(frame.categories):
            raise TypeError("X has other columns than the grid")
        return grid.points.reshape(-1, *table.shape[1:])
    if inputs.ndim != 2 or tuple(map(str, inputs.columns)) != frame.names:
        raise TypeError("X has other columns than the grid")
    columns = {}
    for place, (name, column) in enumerate(inputs.items()):
        values = grid.points[:, place]
        if frame.categories[place]:  # each is taken from a row that has it
            rows = [np.argmax(frame.inputs[:, place] == number) for number in range(frame.categories[place])]
            columns[name] = column.iloc[frame.lines[rows][values.astype(int)]].reset_index(drop=True)
        elif column.dtype.kind in "biuf":
            columns[name] = values
        else:
            raise TypeError(f"{name} is read as a number, but is not one in X")
    return type(inputs)(columns)
