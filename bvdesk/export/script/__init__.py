"""A model as a script that needs only pandas and scikit-learn. docs/scripts.md is the manual.

1. `choice` finds the model, and `equivalents` builds the scikit-learn estimator that does the same.
2. `reading` writes how the table is read: `layout` finds its rows and columns, and `columns` how to read their cells.
3. `validation` writes the split and the metric.
4. `program` puts these together. `source` turns objects into code, and copies the `definitions` that they need,
   most of which are among the `parts`.

bvdesk itself does without pandas, so nothing here runs the script.
"""

from bvdesk.charts.view import View
from bvdesk.core.errors import InputError
from bvdesk.core.plugins import is_built_in
from bvdesk.engine.results.result import Result
from bvdesk.export.script.choice import RemedyChoice, choose_model
from bvdesk.export.script.source import NoSourceError
from bvdesk.learners import Learner
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.estimator import Estimator
from bvdesk.learners.missing import MissingLearner
from bvdesk.learners.own import OwnModel
from bvdesk.learners.wrapper import Wrapper

__all__ = ["RemedyChoice", "has_script", "to_script"]


def to_script(result: Result, view: View | None = None, remedy: RemedyChoice | None = None) -> str:
    """Write the model in view, or a remedy, as a script. Raises InputError with the cause if it cannot be written."""
    model = choose_model(result, view or View().opening(result), remedy)
    try:
        _check_kind(model.learner)
        load_scikit_learn()
        from bvdesk.export.script.program import Program  # late: it loads scikit-learn

        return Program(model, result.study.options).write()
    except NoSourceError as error:
        raise InputError(f"{model.name} has no script, since {error}.") from None


def has_script(learner: Learner | None) -> bool:
    """Tell, without loading scikit-learn, whether a learner is of a kind that can be written as a script."""
    if learner is None:
        return False
    try:
        _check_kind(learner)
    except NoSourceError:
        return False
    return True


def _check_kind(learner: Learner) -> None:
    """Raise NoSourceError unless the learner is bvdesk's own, or is made of an estimator that is at hand."""
    from bvdesk.diagnosis.plan import ReplayedModel  # late: it loads the whole diagnosis

    if isinstance(learner, ReplayedModel):
        raise NoSourceError("bvdesk was given only its predictions")
    if isinstance(learner, OwnModel) and learner.caller is None:
        raise NoSourceError("it was given in Python, and a saved file never holds such a model")
    if isinstance(learner, MissingLearner):
        raise NoSourceError("its plug-in is not installed")
    is_plain_estimator = isinstance(learner, Estimator) and not learner.overrides(Estimator.fit)
    if not (is_built_in(type(learner)) or is_plain_estimator):
        raise NoSourceError("it is fitted by code of its own, and not by scikit-learn")
    if isinstance(learner, Wrapper):
        _check_kind(learner.learner)
