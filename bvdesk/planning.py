"""`bvdesk.plan`: a diagnosis in which the caller does the training."""

import warnings
from numbers import Integral
from typing import Any

from bvdesk.api import Result, run
from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Array
from bvdesk.diagnosis.metric import parse_scorers
from bvdesk.diagnosis.objective import objective_of_scorer
from bvdesk.diagnosis.plan import FixedFits, make_model_elsewhere
from bvdesk.diagnosis.studies import Request
from bvdesk.engine.losses.decompositions import LOSSES, Needs
from bvdesk.tables.arrays import SplitArguments


class Plan:
    """The splits on which to train a model, and the way from its predictions to a diagnosis. It can be pickled.

    Attributes
    ----------
    splits : list of (ndarray, ndarray)
        For each fit, the positions in X of the rows to train on, and of the rows to predict.
    classes : ndarray
        The labels in y, in the order that columns of probabilities must have. It is empty if y is a number.
    """

    def __init__(self, fits: FixedFits) -> None:
        self._fits = fits
        self.splits: list[tuple[Array, Array]] = fits.splits
        self.classes: Array = fits.classes.copy()

    def diagnose(self, predictions: Any, workers: int | None = None) -> Result:
        """Diagnose the model from its predictions. Only bvdesk's own reference models are trained.

        Parameters
        ----------
        predictions : list of array-like
            For each of `splits`, what a fresh model that was trained on its first rows predicts for its second, in their
            order. They are numbers, labels, or probabilities of shape (rows, classes). Of two classes, the second one's
            probability is enough, or that of `positive` if it was given.
        workers : int, optional
            As in `run`.

        Returns
        -------
        Result
            As from `bvdesk.diagnose`, but without a training error, or remedies that change the model itself.

        Raises
        ------
        InputError
            If the predictions do not suit the splits. The message names the split.

        Warns
        -----
        UserWarning
            If a split's predictions seem to be for other rows. The result's notes say so too.
        """
        return run(self._fits.replaying(predictions), workers)

    def __repr__(self) -> str:
        frame = self._fits.table.frame
        target = f"{len(self.classes)} classes" if len(self.classes) else "a number"
        sizes = [len(train) for train, _ in self.splits]
        summary = (
            f"A plan of {len(sizes)} fits, to {min(sizes):,} to {max(sizes):,} of {len(frame):,} rows, for {target}."
        )
        return "\n".join([summary, *frame.notes])


def plan(
    X: Any,
    y: Any,
    max_fits: int = 12,
    groups: Any = None,
    time: Any = None,
    *,
    seed: int = 0,
    cv: Any = None,
    task: str | None = None,
    scoring: Any = None,
    loss: str | None = None,
    quantile: float | None = None,
    positive: Any = None,
    sample_weight: Any = None,
    advice: bool = True,
    name: str = "your model",
) -> Plan:
    """Plan a diagnosis of a model that you train yourself, in any framework or on any computer.

    Parameters
    ----------
    X : array-like or DataFrame of shape (rows, inputs)
    y : array-like of shape (rows,)
        Rows without a target are in no split.
    max_fits : int
        The most splits that the plan may have.
    groups, time, seed, cv, task, scoring, loss, quantile, positive, advice
        As in `diagnose`. A scorer gets the stored predictions, and so can ask only for those of the test rows.
    sample_weight : array-like of shape (rows,), optional
        Weighs the errors. Passing it on to the training is up to you.
    name : str
        What the result calls the model.

    Returns
    -------
    Plan
        The same arguments give the same splits, also in another process.
    """
    if isinstance(max_fits, bool) or not isinstance(max_fits, Integral) or max_fits < 1:
        raise SettingError("max_fits", f"must be a whole number of fits, such as 12, not {format_value(max_fits)}.")
    table_settings = {"advice": advice, "max_fits": int(max_fits), "has_fixed_fits": True}
    task = task or _implied_task(scoring, loss, quantile)
    request = Request(
        estimator={name: make_model_elsewhere},
        inputs=X,
        target=y,
        sweep=None,
        splits=SplitArguments(groups, time, cv, sample_weight),
        task=task,
        scoring=scoring,
        loss=loss,
        quantile=quantile,
        positive=positive,
        fit_params={},
        table_settings=table_settings,
        options={"seed": seed, "stop_early": False},  # no fit that the user has paid for goes unused
    )
    fits = FixedFits.of(request)
    if task is None and len(fits.classes) > 2 and fits.classes.dtype.kind in "iuf":
        warnings.warn(
            f'y is read as {len(fits.classes)} classes. Before you train, say task="classification", or task="regression" '
            "if it is a count or a rating: the splits depend on it.",
            stacklevel=2,
        )
    return Plan(fits)


def _implied_task(scoring: Any, loss: Any, quantile: Any) -> str | None:
    """Return the task that the metric is for, if it tells. There is no model to ask."""
    loss_class = LOSSES.get(str(loss).strip().lower())
    if loss_class:
        return "regression" if loss_class.needs is Needs.VALUES else "classification"
    return "regression" if quantile is not None or objective_of_scorer(parse_scorers(scoring).first) else None
