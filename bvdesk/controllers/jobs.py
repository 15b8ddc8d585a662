"""Background jobs, of which only the latest on each topic is heard."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from bvdesk.controllers.protocols import Delivery, EventLoop
from bvdesk.core.assets import log_file
from bvdesk.core.cancel import Cancelled, cancellable
from bvdesk.core.errors import InputError, SettingError

T = TypeVar("T")

COMPILING = "Compiling for this computer. This happens only once…"

log = logging.getLogger(__name__)


def describe_error(error: BaseException) -> str:
    """Word an error for the window, and log it unless the input is at fault."""
    if isinstance(error, SettingError):
        return error.for_window()
    if isinstance(error, InputError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return f"Unexpected error. {type(error).__name__}: {error}. The details are in {log_file()}."


def ignore(_value: object) -> None:
    """Stand in for the callback of a job whose outcome does not matter."""


@dataclass(frozen=True, eq=False)
class Job:
    """One request for background work."""

    topic: str
    must_finish: bool = False  # even if the window closes, as the writing of a file must
    cancelled: Event = field(default_factory=Event)


class Jobs:
    """Runs work in the background. A newer job on the same topic cancels the older one, whose answers are dropped."""

    def __init__(self, loop: EventLoop) -> None:
        self.loop = loop
        self._active: dict[str, Job] = {}

    @property
    def is_idle(self) -> bool:
        return not self._active

    def is_busy_with(self, topic: str) -> bool:
        return topic in self._active

    def call(
        self,
        topic: str,
        work: Callable[[], T],
        on_done: Callable[[T], object],
        on_error: Callable[[str], object],
        must_finish: bool = False,
    ) -> None:
        """Do `work` in the background, and then give its value or its error's message to a callback on the loop's thread."""
        self.start(Job(topic, must_finish), work, on_done, on_error)

    def start(
        self, job: Job, work: Callable[[], T], on_done: Callable[[T], object], on_error: Callable[[str], object]
    ) -> None:
        """Do as `call` does, for work that needs its `job` to `send` values before it ends."""

        def finish(outcome: Delivery) -> None:
            del self._active[job.topic]
            outcome.callback(outcome.value)

        def work_and_report() -> None:
            try:
                with cancellable(job.cancelled):
                    outcome = Delivery(on_done, work())
            except Cancelled:
                return
            except Exception as error:
                outcome = Delivery(on_error, describe_error(error))
            self.send(job, finish, outcome)

        self.cancel(job.topic)
        self._active[job.topic] = job
        self.loop.start_job(work_and_report)

    def send(self, job: Job, callback: Callable[[T], object], value: T) -> None:
        """From any thread, give `value` to `callback` on the loop's thread, unless the job has been cancelled by then."""
        self.loop.post(Delivery(partial(self._deliver, job, callback), value))

    def cancel(self, topic: str) -> None:
        if job := self._active.pop(topic, None):
            job.cancelled.set()

    def shut_down(self) -> None:
        """Cancel the jobs that need not finish, and wait for all to end."""
        for job in list(self._active.values()):
            if not job.must_finish:
                self.cancel(job.topic)
        self.loop.join()

    def _deliver(self, job: Job, callback: Callable[[Any], object], value: object) -> None:
        if self._active.get(job.topic) is job:
            callback(value)
