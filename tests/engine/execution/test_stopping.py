"""Stop, at each level: a block of work, a run, and the window."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

import pytest

from bvdesk.core.cancel import Cancelled, cancellable, checkpoint, inherit_stops, wait_for_result
from bvdesk.engine.execution import runner
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.presets import find_study
from tests.engine.execution.watching import PATIENCE, has_ended, running_workers
from tests.gui.conftest import new_window, window  # noqa: F401  (fixtures)
from tests.making import flats, study


@pytest.mark.parametrize("which", [0, 1])
def test_either_of_two_nested_stops_ends_the_work_and_what_it_handed_on(which):
    stops = Event(), Event()
    with ThreadPoolExecutor(1) as thread, cancellable(stops[0]), cancellable(stops[1]):
        never = Future()
        waiting = thread.submit(inherit_stops(lambda: wait_for_result(never)))
        stops[which].set()
        try:
            assert isinstance(waiting.exception(PATIENCE), Cancelled)
        finally:
            never.cancel()
        with pytest.raises(Cancelled):
            checkpoint()
    checkpoint()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_ends_with_the_work_that_it_is_part_of(workers):
    stop = Event()
    run = Run(find_study(study(replicates=200)), on_progress=lambda _: stop.set())
    with pytest.raises(Cancelled), cancellable(stop):
        run.execute(workers)


def test_a_finished_run_does_not_stop_the_work_that_it_is_part_of():
    with cancellable(Event()):
        assert [Run(find_study(study())).execute(2).complete for _ in range(2)] == [True, True]


@pytest.mark.parametrize("closing", [False, True])
@pytest.mark.usefixtures("no_earlier_workers")
def test_stop_and_close_end_a_fit_that_cannot_be_interrupted(qtbot, window, tmp_path, monkeypatch, closing):  # noqa: F811
    started = tmp_path / "started"

    def endless_task(*_):
        started.touch()
        time.sleep(10 * PATIENCE)

    monkeypatch.setattr(runner, "run_task", endless_task)
    table = {"kind": "table", "file": flats(tmp_path / "t.csv"), "target": "y"}
    window.session.load(find_study(study("svm", table)))
    qtbot.waitUntil(started.exists, timeout=2000 * PATIENCE)
    busy = running_workers()
    assert busy
    window.close() if closing else window.stop_button.click()
    qtbot.waitUntil(lambda: all(map(has_ended, busy)), timeout=1000 * PATIENCE)
    assert not window.messages.text
