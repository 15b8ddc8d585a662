"""The controllers without a window: a loop with a manual clock and queues, a person who answers, and short ways to edit."""

import os
from collections import deque
from concurrent.futures import Executor, Future

import pytest

from bvdesk.controllers import run_states
from bvdesk.controllers.assembly import Controllers
from bvdesk.controllers.protocols import SaveAnswer
from bvdesk.core.workers import WorkerPool
from bvdesk.document import edits, scene_order
from bvdesk.document.script import Script
from bvdesk.engine.study.presets import find_study
from tests.making import study

SMALL = study(dataset={"kind": "sinusoid", "grid": 24})
SWEEP = study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 9]))
SEVERAL_BATCHES = 30  # replicates, so that a run gives a partial result
LONG = 100  # seconds
SHARED_POOL = WorkerPool()


def share_workers(monkeypatch):
    """Have all windows share their worker processes, which take seconds to start."""
    monkeypatch.setattr(run_states, "WorkerPool", lambda: SHARED_POOL)
    monkeypatch.setattr(run_states.RunStateMachine, "close_workers", lambda _: None)


def end_shared_workers_before(next_test):
    """End the workers unless the next test shares them, since other tests count the child processes."""
    if next_test is None or "shared_workers" not in next_test.fixturenames:
        SHARED_POOL.close()


def pretend_long_run(session, seconds=LONG):
    session.log.restore(session.result, seconds)


class InlineExecutor(Executor):
    def submit(self, fn, /, *args, **kwargs):
        future = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)
        return future


class ManualTimer:
    def __init__(self, loop, callback, repeats):
        self.loop = loop
        self.callback = callback
        self.repeats = repeats
        self.due = None

    @property
    def is_active(self):
        return self.due is not None

    def start(self, milliseconds):
        self.interval = milliseconds / 1000
        self.due = self.loop.time + self.interval

    def stop(self):
        self.due = None


class ManualLoop:
    """Nothing happens until a test steps it. A job runs to its end at once, and what it sends waits to be delivered."""

    def __init__(self):
        self.training_threads = InlineExecutor()
        self.time = 0.0
        self.timers = []
        self.jobs = deque()
        self.deliveries = deque()
        self.start_job = self.jobs.append
        self.post = self.deliveries.append

    @property
    def is_quiet(self):
        """Whether nothing is left to happen, but for timers that repeat."""
        has_timer = any(timer.is_active and not timer.repeats for timer in self.timers)
        return not (self.jobs or self.deliveries or has_timer)

    def now(self):
        return self.time

    def make_timer(self, callback, repeats=False):
        self.timers.append(ManualTimer(self, callback, repeats))
        return self.timers[-1]

    def wait_for(self, work):
        return work()

    def join(self):
        while self.jobs:
            self.jobs.popleft()()

    def step(self):
        """Make the next delivery, or else do the next job, or else go on to the next timer. False if there is none."""
        active = [timer for timer in self.timers if timer.is_active]
        if self.deliveries:
            delivery = self.deliveries.popleft()
            delivery.callback(delivery.value)
        elif self.jobs:
            self.jobs.popleft()()
        elif active:
            timer = min(active, key=lambda timer: timer.due)
            self.time = max(self.time, timer.due)
            timer.due = self.time + timer.interval if timer.repeats else None
            timer.callback()
        else:
            return False
        return True

    def run_until(self, condition):
        while not condition():
            assert self.step(), "Nothing is left to happen."

    def run_out(self):
        while self.step():
            pass


class Person:
    """Answers the questions, and notes them. While absent, any question fails the test."""

    def __init__(self):
        self.is_present = False
        self.agrees = False
        self.chooses = SaveAnswer.CANCEL
        self.types = None
        self.asked = []

    def finish_typing(self):
        pass

    def confirm(self, question):
        self._hear(question)
        return self.agrees

    def ask_to_save(self, question):
        self._hear(question)
        return self.chooses

    def choose_file_to_write(self, *_):
        return self.types

    def _hear(self, question):
        if not self.is_present:
            pytest.fail(f"It asked: {question}")
        self.asked.append(question)


class MemorySettings(dict):
    value = dict.get
    setValue = dict.__setitem__

    def allKeys(self):
        return list(self)

    def sync(self):
        pass


class Desk(Controllers):
    """A window without widgets. `message` and `trouble` are what its message bars would show."""

    def __init__(self, person):
        self.loop = ManualLoop()
        super().__init__(self.loop, person, MemorySettings())
        self.is_first_launch = False
        self.history = self.workspace.history
        self.message = self.trouble = ""
        for signal in (self.session.refused, self.saver.failed, self.opener.failed, self.autosave.failed):
            signal.connect(self._show_message)
        self.saver.study_accepted.connect(lambda: self._show_message(""))
        self.autosave.noted.connect(self._show_message)
        self.autosave.trouble_changed.connect(lambda text: setattr(self, "trouble", text))

    def _show_message(self, text):
        self.message = text

    @property
    def scene(self):
        return self.workspace.scene

    @property
    def result(self):
        return self.session.result

    @property
    def seed(self):
        return self.scene.study.options.seed

    @property
    def titles(self):
        return [scene.script.title for scene in self.workspace.document.scenes]

    def settle(self, study=None):
        """Load a study if one is given, let the run and the jobs end, and return the result."""
        self.age_autosaves()
        if study:
            self.session.load(find_study(study))
        self.loop.run_until(lambda: self.session.is_idle)
        return self.result

    def run(self):
        self.session.run()
        return self.settle()

    def open(self, path):
        self.opener.open(path)
        return self.settle()

    def wait_for_partial_result(self):
        """Step until the run has sent one. The run is then still under way."""
        arrived = []
        self.session.run_machine.partial_result.connect(arrived.append)
        self.loop.run_until(lambda: arrived)
        self.session.run_machine.partial_result.disconnect(arrived.append)

    def edit(self, change, *arguments):
        self.workspace.edit("edit", change, *arguments)

    def set(self, option, value):
        self.edit(edits.set_option, option, value)

    def write_words(self, **words):
        self.edit(edits.set_script, Script(**words))

    def add_scene(self):
        self.workspace.arrange("add a scene", scene_order.add_scene(self.workspace.document))

    def undo_all(self):
        while self.history.done:
            self.history.undo()

    def unsaved_work(self):
        return list(self.autosave.folder.unsaved_work())

    def age_autosaves(self):
        """Make the files a second older. They are ordered by their times, which the system gives only roughly."""
        for path in self.autosave.folder.folder.glob("*.bvd"):
            status = path.stat()
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - 10**9))

    def close(self):
        self.age_autosaves()
        may_close = self.prepare_to_close()
        if may_close:
            self.shut_down()
        return may_close
