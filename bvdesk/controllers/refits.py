"""Fitting the training set in view again, in the background, as it is changed by hand."""

from functools import partial

from bvdesk.controllers.jobs import Jobs
from bvdesk.controllers.signals import Signal
from bvdesk.engine.evaluation.known_truth.refit import Refit, RefitRequest

REFIT_TOPIC = "refit"


class Refits:
    """Makes one fit at a time. The changes that come meanwhile are taken together, so a slow learner lags but catches up."""

    def __init__(self, jobs: Jobs) -> None:
        self.arrived = Signal[()]()
        self._jobs = jobs
        self._wanted: RefitRequest | None = None
        self._finished: RefitRequest | None = None  # the latest that has an outcome
        self._outcome: Refit | None = None

    def request(self, task: RefitRequest | None) -> Refit | None:
        """Start a fit if need be. Return its outcome, or until that arrives the last one on the same training set."""
        self._wanted = task
        self._start_wanted()
        finished = self._finished
        if task is None or finished is None:
            return None
        is_same_set = (
            finished.dataset == task.dataset
            and finished.options == task.options
            and finished.replicate == task.replicate
        )
        is_same_kind = bool(task.what_if) == bool(finished.what_if)
        return self._outcome if is_same_set and is_same_kind else None

    def _start_wanted(self) -> None:
        task = self._wanted
        if task and task != self._finished and not self._jobs.is_busy_with(REFIT_TOPIC):
            self._jobs.call(REFIT_TOPIC, task.run, partial(self._on_finished, task), partial(self._on_failed, task))

    def _on_finished(self, task: RefitRequest, outcome: Refit) -> None:
        self._finished = task
        self._outcome = outcome
        self.arrived.emit()
        self._start_wanted()

    def _on_failed(self, task: RefitRequest, reason: str) -> None:
        self._on_finished(task, Refit(None, problem=reason))
