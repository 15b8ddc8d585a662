"""Finding the model that a script is to hold: the one in view, or a remedy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bvdesk.charts.focus import Focus
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.records import Remedy
from bvdesk.diagnosis.results import diagnosis_of, table_of, trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.engine.results.result import Result
from bvdesk.learners import Learner

BEST = "best"
RemedyChoice = Remedy | str | int  # a remedy, its name, its number from 1, or BEST


@dataclass(frozen=True)
class ChosenModel:
    """A model, and what the diagnosis found of it."""

    name: str
    learner: Learner
    table: Table
    held_out_error: float  # on the rows that the rounds held out; NaN if it is not known
    error: float  # expected with all the rows; likewise
    positive: str  # the class that the deciding scorer looks at; empty if there is none
    is_measured: bool = True  # whether `held_out_error` is; a remedy's follows from the model's and its own gain


def choose_model(result: Result, view: View, choice: RemedyChoice | None) -> ChosenModel:
    """Find the model in view or, whatever is in view, one of the remedies that were tried on the best model."""
    focus = Focus(result, view)
    trials = trials_of(result)
    series, index = (focus.series_index, focus.step_index)
    if trials and choice is not None:
        series, index = trials.series, trials.index
    table = table_of(result, series, index)
    if table is None:
        raise InputError("Only the diagnosis of a table has a model to write as a script.")
    diagnosis = diagnosis_of(result, series, index)
    positive = diagnosis.score.positive if diagnosis and diagnosis.score else ""
    name = result.model_name(series, index)
    measured = result.steps[series][index].measures.all_data_error
    error = diagnosis.error if diagnosis else math.nan
    model = ChosenModel(
        name, result.learner_at(series, index), table, measured.value if measured else math.nan, error, positive
    )
    if choice is None:
        return model

    remedy = _find_remedy(trials.remedies if trials else (), choice)
    if remedy.learner is None:
        raise InputError(
            f"The remedy {format_value(remedy.name)} has no script, since the file does not hold it: it was made for a "
            "model that was given in Python, or of a plug-in that is not installed."
        )
    held_out_error = model.held_out_error * remedy.error / (error or math.nan)  # the two were compared on the same rows
    return ChosenModel(
        f"{remedy.name}, as a remedy for {name}",
        remedy.learner,
        table,
        held_out_error,
        remedy.error,
        positive,
        is_measured=False,
    )


def _find_remedy(remedies: Sequence[Remedy], choice: RemedyChoice) -> Remedy:
    """Find a remedy by its number, its name, or a part of its name that no other has."""
    if isinstance(choice, Remedy):
        return choice
    if not remedies:
        raise SettingError("remedy", "none was tried in this diagnosis.")
    wanted = str(choice).strip().casefold()
    if wanted == BEST:
        matches = [remedy for remedy in remedies if remedy.advised][:1]
    elif wanted.lstrip("-").isdecimal():
        matches = [remedy for number, remedy in enumerate(remedies, 1) if str(number) == wanted]
    else:
        matches = [remedy for remedy in remedies if wanted == remedy.name.casefold()][:1]
        matches = matches or [remedy for remedy in remedies if wanted in remedy.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    problem = "none is advised" if wanted == BEST else f"{format_value(choice)} does not name one remedy"
    listed = ", ".join(f'{number} "{remedy.name}"' for number, remedy in enumerate(remedies, 1))
    raise SettingError("remedy", f"{problem}. Choose by number or by name: {listed}.")
