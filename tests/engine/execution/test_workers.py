"""Real worker processes, watched from outside."""

import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import pytest

import bvdesk
from bvdesk.core.cancel import Cancelled, cancellable, inherit_stops
from bvdesk.core.workers import LOW_PRIORITY, WorkerPool
from bvdesk.engine.execution.cluster import share_with_executor
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.presets import find_study
from tests.engine.execution.watching import PATIENCE, eventually, has_ended, running_workers
from tests.making import flats, study


@pytest.fixture
def pool(no_earlier_workers):
    with WorkerPool() as pool:
        yield pool
    assert running_workers() == []


def worker_id(pool):
    return pool.share(lambda _: os.getpid())(None)


def script(folder, source):
    """Starts a user's script, which has no `if __name__ == "__main__"`."""
    (folder / "script").mkdir()
    path = folder / "script" / "script.py"
    path.write_text("from bvdesk.core.workers import WorkerPool\n" + textwrap.dedent(source))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, path], cwd=folder, text=True, start_new_session=True, **pipes)


def test_results_are_those_of_this_process_and_workers_stay_for_the_next_run(pool, tmp_path):
    table = {"kind": "table", "file": flats(tmp_path / "t.csv"), "target": "y"}
    series = [{"learner": {"kind": kind}} for kind in ("svm", "forest", "knn")]
    chosen = find_study(study(dataset=table, series=series, replicates=2, remedy_seconds=0))
    expected = Run(chosen).execute(1).table
    np.testing.assert_equal(Run(chosen, pool=pool).execute(2).table, expected)
    warm = running_workers()
    np.testing.assert_equal(Run(chosen, pool=pool).execute(1).table, expected)
    assert len(warm) == 2
    assert running_workers() == warm


def test_the_data_go_to_a_worker_once_for_each_run(pool):
    class Data:
        def __reduce__(self):
            return time.perf_counter_ns, ()  # arrives as the moment of its arrival

    function = partial(lambda data, task: data, Data())
    first, second = pool.share(function), pool.share(function)
    arrivals = [run(task) for run in (first, second) for task in range(3)]
    assert [arrivals.index(arrival) for arrival in arrivals] == [0, 0, 0, 3, 3, 3]


def test_stop_kills_only_the_busy_worker_and_what_it_started(pool, tmp_path):
    def start_a_process(mark):
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        mark.touch()
        helper.wait()

    stop, mark = Event(), tmp_path / "started"
    with ThreadPoolExecutor(1) as thread, cancellable(stop):
        call = thread.submit(inherit_stops(partial(pool.share(start_a_process), mark)))
        eventually(mark.exists)
        (busy,) = running_workers()
        doomed, idle = [busy, *busy.children()], worker_id(pool)
        stop.set()
    assert isinstance(call.exception(), Cancelled)
    eventually(lambda: all(map(has_ended, doomed)))
    assert worker_id(pool) == idle


@pytest.mark.parametrize(
    "fit", [lambda _: psutil.Process().kill(), lambda _: sys.exit(1), lambda _: bytearray(1 << 60)]
)
def test_a_worker_that_dies_or_runs_out_of_memory_is_reported_and_replaced(pool, fit):
    first = worker_id(pool)
    with pytest.raises(bvdesk.InputError, match=r"^A worker process .* out of memory"):
        pool.share(fit)(None)
    assert worker_id(pool) != first


@pytest.mark.skipif(sys.platform == "win32", reason="Its pipes carry whole messages.")
def test_a_worker_that_dies_in_the_middle_of_its_answer_is_reported(pool):
    def answer_by_half(_):
        from multiprocessing.connection import Connection

        Connection.send_bytes = lambda pipe, _: (os.write(pipe.fileno(), b"\0\1\0\0half"), os._exit(1))

    with pytest.raises(bvdesk.InputError, match=r"^A worker process ended"):
        pool.share(answer_by_half)(None)


def test_a_worker_that_died_while_idle_is_replaced_in_silence(pool):
    first = psutil.Process(worker_id(pool))
    first.kill()
    eventually(lambda: first.pid not in [child.pid for child in multiprocessing.active_children()])
    assert worker_id(pool) != first.pid


def test_errors_come_back_with_their_traceback_and_the_worker_stays(pool):
    class AwkwardError(Exception):
        def __init__(self, row, column):
            super().__init__(f"cell {row}, {column}")

    def awkward(_):
        raise AwkwardError(1, 2)

    first = worker_id(pool)
    with pytest.raises(ZeroDivisionError, match=r"(?s)In a worker process.*in <lambda>"):
        pool.share(lambda task: 1 / task)(0)
    with pytest.raises(RuntimeError, match="AwkwardError: cell 1, 2"):
        pool.share(awkward)(None)
    assert worker_id(pool) == first


def test_workers_have_low_priority(pool):
    assert psutil.Process(worker_id(pool)).nice() == LOW_PRIORITY


def test_a_model_may_use_processes_of_its_own(pool):
    def fit(_):
        import joblib

        return joblib.effective_n_jobs(2)

    assert pool.share(fit)(None) == 2


def test_a_class_from_another_package_is_imported_in_the_worker(pool, tmp_path, monkeypatch):
    (tmp_path / "tiny_plug_in.py").write_text("class Doubler:\n    def __call__(self, x):\n        return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert pool.share(__import__("tiny_plug_in").Doubler())(21) == 42


def test_a_script_runs_once_keeps_its_streams_and_ends_in_silence(tmp_path):
    (tmp_path / "signal.py").write_text("raise SystemExit('a file in the working folder was imported')")
    source = """
        import os, sys

        class Model:
            def __call__(self, task):
                print("printed")
                os.write(1, b"written\\n")
                self.read = sys.stdin.read() + os.read(0, 100).decode()
                return self

        print("started", flush=True)
        fitted = WorkerPool().share(Model())(None)
        print(type(fitted) is Model, repr(fitted.read), input())
    """
    with script(tmp_path, source) as process:
        output, errors = process.communicate("typed\n", PATIENCE)
    assert (process.returncode, output, errors) == (0, "started\nTrue '' typed\n", "printed\nwritten\n")


def press_ctrl_c(process):
    if sys.platform == "win32":
        pytest.skip("It would reach every program of this console.")
    os.killpg(process.pid, signal.SIGINT)


@pytest.mark.parametrize("end", [subprocess.Popen.kill, press_ctrl_c])
def test_a_busy_worker_ends_with_its_parent_in_silence(tmp_path, end):
    source = """
        import contextlib, pathlib, signal, time

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs with it ignored
        with contextlib.suppress(KeyboardInterrupt):
            WorkerPool().share(lambda _: (pathlib.Path("busy").touch(), time.sleep(600)))(None)
    """
    with script(tmp_path, source) as process:
        try:
            eventually(Path(tmp_path, "busy").exists)
            family = psutil.Process(process.pid).children(recursive=True)
            end(process)
            assert process.communicate(timeout=PATIENCE) == ("", "")
        finally:
            process.kill()
    assert family
    eventually(lambda: all(map(has_ended, family)))


def test_a_users_process_pool_is_sent_a_function_that_plain_pickle_refuses():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert share_with_executor(executor, lambda task: 2 * task).submit(21).result().outcome == 42
