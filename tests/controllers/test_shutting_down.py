import multiprocessing

import pytest

from bvdesk.engine.execution import head_start


@pytest.fixture
def shared_workers():
    """Leave the window a pool of its own, as it has in the app."""


def test_shutting_down_ends_the_workers(desk, monkeypatch):
    monkeypatch.setattr(head_start, "free_bytes", lambda: 2**40)
    others = set(multiprocessing.active_children())
    desk.session.run_machine.start_workers()
    desk.settle()
    workers = set(multiprocessing.active_children()) - others
    assert workers
    desk.shut_down()
    assert not any(worker.is_alive() for worker in workers)
