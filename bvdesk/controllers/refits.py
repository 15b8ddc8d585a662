"""Fitting the training set in view again, in the background, as it is changed by hand."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from bvdesk.engine.evaluation.known_truth.refit import Refit, Refitting
from bvdesk.gui.jobs import Jobs


class Refits(QObject):
    """One fit is made at a time. The changes that come meanwhile are taken together, so a slow learner lags but catches up."""

    arrived = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._wanted: Refitting | None = None
        self._latest: tuple[Refitting, Refit] | None = None

    def latest_for(self, work: Refitting | None) -> Refit | None:
        """Its outcome, or else the last one on the same training set. It is started if need be."""
        self._wanted = work
        self._start()
        if work is None or self._latest is None:
            return None
        done, refit = self._latest
        is_same_set = (done.dataset, done.options, done.replicate) == (work.dataset, work.options, work.replicate)
        is_replaced = bool(work.what_if) == bool(done.what_if)
        return refit if is_same_set and is_replaced else None

    def _start(self) -> None:
        work = self._wanted
        if work and not (self._latest and self._latest[0] == work) and not self._jobs.busy_with("refit"):
            self._jobs.call("refit", work.run, partial(self._take, work), partial(self._fail, work))

    def _take(self, work: Refitting, refit: Refit) -> None:
        self._latest = work, refit
        self.arrived.emit()
        self._start()

    def _fail(self, work: Refitting, reason: str) -> None:
        self._take(work, Refit(None, problem=reason))
