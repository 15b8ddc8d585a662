"""Qt's side of the controllers' EventLoop."""

import threading

import pytest
from PySide6.QtCore import QObject

from bvdesk.controllers.jobs import Jobs
from bvdesk.gui.event_loop import QtEventLoop


@pytest.fixture
def loop(qtbot):
    owner = QObject()
    loop = QtEventLoop(owner)
    yield loop
    loop.join()


def is_main_thread():
    return threading.current_thread() is threading.main_thread()


def test_work_is_done_off_the_windows_thread_and_heard_on_it(qtbot, loop):
    heard = []
    Jobs(loop).call("topic", is_main_thread, lambda was_main: heard.extend([was_main, is_main_thread()]), pytest.fail)
    qtbot.waitUntil(lambda: bool(heard), timeout=60_000)
    assert heard == [False, True]
    assert not loop.training_threads.submit(is_main_thread).result()


def test_the_loop_turns_while_it_waits_and_the_works_error_is_raised(loop):
    turned = threading.Event()
    timer = loop.make_timer(lambda: turned.set())
    timer.start(0)
    assert timer.is_active
    assert loop.wait_for(lambda: turned.wait(60))
    assert not timer.is_active
    with pytest.raises(ZeroDivisionError):
        loop.wait_for(lambda: 1 / 0)
