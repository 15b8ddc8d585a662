import sys

import pytest

from tests.controllers.harness import Desk, Person, end_shared_workers_before, share_workers


@pytest.fixture(autouse=True)
def shared_workers(monkeypatch):
    share_workers(monkeypatch)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    end_shared_workers_before(nextitem)


@pytest.fixture(autouse=True)
def errors_in_slots_are_raised(monkeypatch):
    def raise_again(_kind, error, _traceback):
        raise error

    monkeypatch.setattr(sys, "excepthook", raise_again)


@pytest.fixture
def absent_person():
    return Person()


@pytest.fixture
def person(absent_person):
    absent_person.is_present = True
    return absent_person


@pytest.fixture
def new_desk(absent_person):
    desks = []

    def make():
        desks.append(Desk(absent_person))
        return desks[-1]

    yield make
    for desk in desks:
        desk.shut_down()


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture
def relaunch(new_desk):
    """Close the desk that is given, if any, and launch another."""

    def launch(closing=None):
        assert closing is None or closing.close()
        desk = new_desk()
        desk.start()
        desk.settle()
        return desk

    return launch
