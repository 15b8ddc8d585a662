import subprocess
import sys
import tracemalloc
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_info, threadpool_limits

import bvdesk
from bvdesk.core.cancel import Cancelled, cancellable
from bvdesk.engine.execution import scheduling
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.study import Study
from bvdesk.learners.builtin.knn import NearestNeighbours
from tests.making import study

SMALL = {"kind": "sinusoid", "grid": 24, "ambiguous": True}


def test_a_whole_run_equals_a_scikit_learn_loop():
    result = bvdesk.run(study({"kind": "knn", "k": 3}, SMALL, replicates=25))
    problem = result.study.series[0].dataset.problem()
    fits, training = [], []
    for replicate in range(25):
        sample = problem.draw(np.random.default_rng(np.random.SeedSequence(0, spawn_key=(replicate, 0))))
        model = KNeighborsRegressor(3).fit(sample.inputs.values, sample.targets)
        fits.append(model.predict(problem.queries.values))
        training.append(np.mean((model.predict(sample.inputs.values) - sample.targets) ** 2))
    fits, above = np.array(fits), problem.probabilities[:, 1:]
    expected = {
        "variance": fits.var(axis=0, ddof=1).mean(),
        "total": ((fits - problem.truth) ** 2).mean(),
        "train_error": np.mean(training),
        "error_rate": np.where(fits > 0, 1 - above, above).mean(),
    }
    assert {name: result.table[name][0] for name in expected} == pytest.approx(expected)


def test_series_share_training_sets_and_keep_their_own_parameters():
    series = [
        {"label": "a", "sweep": {"parameter": "k", "values": [1, 2]}},
        {"label": "b", "learner": {"kind": "parzen"}, "sweep": {"parameter": "bandwidth", "values": [1e-6]}},
    ]
    frame = pd.DataFrame(bvdesk.run(study("knn", SMALL, series=series)).table)
    assert list(frame)[:6] == ["series", "k", "bandwidth", "bias2", "bias2_se", "variance"]
    assert frame.k.isna().tolist() == [False, False, True]
    assert frame.total[2] == pytest.approx(frame.total[0])


def test_stopping_at_the_best_picks_the_lowest_total():
    best = bvdesk.run(study({"kind": "network", "stop": "best", "iterations": 2000}, SMALL))
    candidates = best.study.series[0].learner.candidates()
    swept = bvdesk.run(study("network", SMALL, candidates)).table
    assert best.table["total"][0] == swept["total"].min()
    assert best.table["best_iterations"][0] == swept["iterations"][swept["total"].argmin()]


def test_memory_does_not_grow_with_the_replicates():
    def peak(replicates):
        tracemalloc.start()
        bvdesk.run(study(sweep=("k", [1, 2, 3]), replicates=replicates), workers=1)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(2)
    assert peak(400) < 1.1 * peak(40)


def test_failed_fits_are_counted_and_never_shown_as_zero(monkeypatch):
    real, calls = NearestNeighbours.fit_sweep, iter(range(100))

    def flaky(*arguments):
        fits = real(*arguments)
        fits[1].values[:] = np.nan
        if next(calls) == 2:
            fits[0].values[0] = np.inf
        return fits

    monkeypatch.setattr(NearestNeighbours, "fit_sweep", flaky)
    result = bvdesk.run(study("knn", SMALL, ("k", [1, 2, 3])), workers=1)
    assert result.table["failed"].tolist() == [1, 6, 0]
    assert np.isnan(result.table["total"]).tolist() == [False, True, False]
    assert "7 of 12 fits at k = 1, 2 diverged" in result.notes[0]


def test_a_gain_that_stops_training_is_reported():
    result = bvdesk.run(study({"kind": "network", "gain": 1e6}, "digits"))
    assert "6 of 6 fits did not learn" in result.notes[0]


def test_stop_ends_a_run_and_partial_results_stay_as_they_were():
    partials = []
    stopped = Event()

    def stop(result):
        partials.append((result, result.steps[0][0].against_truth.mean_fit.copy()))
        stopped.set()

    run = Run(Study.parse(study(replicates=100_000)), on_partial=stop)
    with pytest.raises(Cancelled), cancellable(stopped):
        run.execute(2)
    result, mean = partials[0]
    assert not result.complete
    assert np.array_equal(result.steps[0][0].against_truth.mean_fit, mean)


def test_blas_gets_its_threads_back():
    bvdesk.run(study())
    if not any(library["user_api"] == "blas" for library in threadpool_info()):
        pytest.skip("threadpoolctl does not see this BLAS, which on macOS is Accelerate.")
    with threadpool_limits(2, "blas"):
        bvdesk.run(study())
        assert {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"} == {2}


def test_workers_that_are_the_first_to_need_scikit_learn_do_not_trip_over_each_other():
    program = """
import sys, threading, bvdesk
class Linear(bvdesk.Estimator):
    def build(self, classes, seed):
        from sklearn.linear_model import LogisticRegression
        return LogisticRegression()
errors = []
def run(learner):
    try:
        bvdesk.run({"replicates": 2, "dataset": {"kind": "plane"}, "learner": learner}, workers=1)
    except Exception as error:
        errors.append(error)
threads = [threading.Thread(target=run, args=[learner]) for learner in (Linear(), {"kind": "svm"}, Linear())]
[thread.start() for thread in threads], [thread.join() for thread in threads]
sys.exit(repr(errors) if errors else 0)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("quick_seconds", "overlap"), [(60, False), (0, True)])
def test_a_librarys_fits_overlap_only_if_they_take_long(monkeypatch, quick_seconds, overlap):
    monkeypatch.setattr(scheduling, "QUICK_SECONDS", quick_seconds)
    second_started = Event()

    def fit(task):
        return second_started.set() if task else second_started.wait(60 if overlap else 0.1)

    with scheduling.open_scheduler(2) as scheduler:
        assert list(scheduler.map(fit, range(2), needs_process=lambda _: True)) == [overlap, None]
