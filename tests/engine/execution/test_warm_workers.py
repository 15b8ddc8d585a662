import functools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.diagnosis.rounds import fitting
from bvdesk.engine.execution import warm, workers
from tests.engine.execution.watching import eventually

X = np.random.default_rng(0).normal(size=(120, 3))
Y = X[:, 0] + np.random.default_rng(1).normal(size=120)
QUICK = {"replicates": 5, "advice": False}


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(warm, "usable_cores", lambda: 2)
    fresh = warm.WarmPool()  # earlier tests may have warmed the process's own
    monkeypatch.setattr(warm, "pool_of_process", lambda _: fresh)
    yield fresh
    fresh.close()


def fits_here(monkeypatch):
    fits, usual = [], fitting.attempt_fits
    monkeypatch.setattr(fitting, "attempt_fits", lambda *given: fits.append(1) or usual(*given))
    return fits


def test_nobody_waits_for_the_workers_and_they_give_the_same_numbers(pool, monkeypatch):
    fits = fits_here(monkeypatch)
    first = bvdesk.diagnose(DecisionTreeRegressor(), X, Y, **QUICK).table
    assert fits
    eventually(lambda: not pool.is_starting)
    fits.clear()
    later = bvdesk.diagnose(DecisionTreeRegressor(), X, Y, **QUICK).table
    assert not fits and pool.idle == 2
    np.testing.assert_equal(first, later)
    monkeypatch.setattr(warm, "IDLE_SECONDS", 0)
    with pool.in_use(2):
        pass
    eventually(lambda: not pool.idle)


def doubled(x):
    return 2 * x


class Mine(Ridge):
    pass


@pytest.mark.parametrize(
    ("model", "more", "moves"),
    [
        (make_pipeline(StandardScaler(), Ridge()), {}, True),
        (make_pipeline(FunctionTransformer(doubled), Ridge()), {}, False),
        (Mine(), {}, False),
        (lambda: Ridge(), {}, False),
        (Ridge(), {"scoring": lambda model, x, y: 0.0}, False),
    ],
)
def test_a_callers_own_code_stays_in_the_callers_process(model, more, moves):
    study = bvdesk.diagnose(model, pd.DataFrame(X), Y, workers=1, **QUICK, **more).study
    assert warm.suits_processes(study) is moves


def test_a_patched_class_stays_there_too(monkeypatch):
    study = bvdesk.diagnose(Ridge(), X, Y, workers=1, **QUICK).study
    assert warm.suits_processes(study)
    monkeypatch.setattr(Ridge, "predict", functools.wraps(Ridge.predict)(lambda _, inputs: inputs[:, 0]))
    assert not warm.suits_processes(study)


def test_threads_do_the_work_where_no_process_can_be_started(pool, monkeypatch):
    def refuse(_prepare):
        raise OSError("no such program")

    monkeypatch.setattr(workers, "_Worker", refuse)
    assert all(bvdesk.diagnose(Ridge(), X, Y, **QUICK).complete for _ in range(2))


def test_a_script_without_a_main_guard_runs_once_and_ends_quietly(tmp_path):
    (tmp_path / "script.py").write_text(
        "import bvdesk, numpy\nfrom sklearn.linear_model import Ridge\nx = numpy.random.rand(60, 2)\n"
        "print(bvdesk.diagnose(Ridge(), x, x[:, 0], advice=False, workers=2, replicates=2).replicates)"
    )
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=200)
    assert (ran.returncode, ran.stdout.split(), ran.stderr) == (0, ["2"], "")
