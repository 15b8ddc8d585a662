import pytest

from bvdesk.controllers.jobs import Jobs
from bvdesk.core.errors import InputError
from tests.controllers.harness import ManualLoop


@pytest.fixture
def jobs():
    return Jobs(ManualLoop())


def refuse():
    raise InputError("No.")


@pytest.mark.parametrize("has_older_ended", [False, True])
def test_only_the_latest_job_on_a_topic_is_heard(jobs, has_older_ended):
    heard = []
    jobs.call("a", lambda: "older", heard.append, heard.append)
    jobs.call("b", refuse, pytest.fail, heard.append)
    if has_older_ended:
        jobs.loop.join()
    jobs.call("a", lambda: "newer", heard.append, heard.append)
    jobs.loop.run_out()
    assert (heard, jobs.is_idle) == (["No.", "newer"], True)


def test_shutting_down_finishes_only_what_must_finish(jobs):
    done = []
    jobs.call("preview", lambda: done.append("preview"), print, print)
    jobs.call("file", lambda: done.append("file"), print, print, must_finish=True)
    jobs.shut_down()
    assert done == ["file"]
