"""bvdesk beside the same fits as a scikit-learn loop, on one core: python -m tests.benchmarks.speed

bvdesk's time is that of a whole run, decomposition included, divided by the replicates. scikit-learn's is that of
fitting and predicting alone, on a sample of the same training sets. Each is the best of a few tries.
"""

import os
import warnings
from functools import partial
from itertools import product

import numba
import numpy as np
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.datasets import build_dataset
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.datasets.digits.elastic import distances
from bvdesk.engine.study.presets import preset
from bvdesk.engine.study.study import Study
from bvdesk.kernels.lanes import WIDTH, broadcast, lane_sum
from bvdesk.learners import build_learner
from tests.benchmarks.comparison import best_time

SINUSOID = {"kind": "sinusoid", "ambiguous": True}
MANY_INPUTS = {"kind": "function", "formula": "x1 + ... + x45", "inputs": 45, "size": 50}
WORK = {
    "Figure 8: networks of 1 to 15 units": (SINUSOID, "network", "hidden", range(1, 16), 100, 1),
    "Ridge on 45 inputs, 7 penalties": (MANY_INPUTS, "ridge", "alpha", (0.01, 0.1, 1, 10, 100, 1e3, 1e4), 100, 10),
    "The lasso on 45 inputs, 5 penalties": (MANY_INPUTS, "lasso", "alpha", (0.01, 0.03, 0.1, 0.3, 1), 100, 10),
    "LDA, 5 shrinkages": (SINUSOID, "lda", "shrinkage", (0, 0.1, 0.2, 0.4, 0.8), 100, 10),
    "QDA, 5 shrinkages": (SINUSOID, "qda", "shrinkage", (0, 0.1, 0.2, 0.4, 0.8), 100, 10),
    "Naive Bayes, 5 smoothings": (SINUSOID, "naive_bayes", "smoothing", (0, 0.01, 0.1, 1, 3), 100, 10),
    "Gaussian processes of five lengths": (SINUSOID, "gaussian_process", "length", (0.3, 0.5, 1, 2, 3), 50, 10),
    "Gaussian processes of five noises": (MANY_INPUTS, "gaussian_process", "noise", (0.1, 0.3, 1, 3, 10), 50, 10),
    "Digit networks of 4, 12 and 24 units": ({"kind": "digits"}, "network", "hidden", (4, 12, 24), 50, 1),
}


def peer(learner, size):
    if learner.kind == "knn":
        return KNeighborsRegressor(learner.k)
    if learner.kind in ("ridge", "lasso"):
        return (Ridge if learner.kind == "ridge" else Lasso)(learner.alpha)
    if learner.kind == "lda":
        return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=learner.shrinkage)
    if learner.kind == "qda":
        return QuadraticDiscriminantAnalysis(reg_param=learner.shrinkage)
    if learner.kind == "naive_bayes":
        return GaussianNB(var_smoothing=learner.smoothing)
    if learner.kind == "gaussian_process":
        return GaussianProcessRegressor(RBF(learner.length), alpha=learner.noise**2, optimizer=None)
    if learner.kind == "tree":
        return DecisionTreeRegressor(max_depth=learner.max_depth)
    if learner.kind == "forest":
        return RandomForestRegressor(learner.trees, max_depth=learner.max_depth, max_features="sqrt")
    return MLPRegressor(
        hidden_layer_sizes=(learner.hidden,),
        activation="tanh",
        solver="sgd",
        alpha=0,
        batch_size=size,
        learning_rate_init=learner.gain,
        momentum=0,
        shuffle=False,
        max_iter=learner.iterations,
        n_iter_no_change=learner.iterations,
        random_state=0,
    )


def loop(study, replicates):
    problem = study.series[0].dataset.problem()
    queries = problem.queries.values.astype(float)
    for replicate in range(replicates):
        sample = problem.draw(np.random.default_rng(np.random.SeedSequence(0, spawn_key=(replicate, 0))))
        inputs = sample.inputs.values.astype(float)
        for case in study.series[0].cases:
            model = peer(case.learner, len(sample))
            if is_classifier(model):
                model.fit(inputs, sample.labels).predict_proba(queries)
            else:
                model.fit(inputs, sample.targets.squeeze()).predict(queries)


def study_of(dataset, kind, parameter, values, replicates):
    sweep = {"parameter": parameter, "values": values}
    return Study.parse({"replicates": replicates, "dataset": dataset, "learner": {"kind": kind}, "sweep": sweep})


def compare(name, *work, sampled):
    study = study_of(*work)
    bvdesk.run(study, workers=1)
    ours = best_time(lambda: bvdesk.run(study, workers=1)) / study.options.replicates
    theirs = best_time(lambda: loop(study, sampled), tries=2) / sampled
    print(f"{name}: {1e3 * ours:.2f} ms a replicate against {1e3 * theirs:.0f} ms: {theirs / ours:.0f}×", flush=True)


def estimated_errors():
    """The peer does only the ten folds and leave-one-out, of one training set."""
    study = preset("estimating-the-error")
    bvdesk.run(study, workers=1)
    ours = best_time(lambda: bvdesk.run(study, workers=1)) / study.options.replicates
    sample = study.series[0].dataset.problem().draw(np.random.default_rng(0))

    def cross_validate():
        for case, cv in product(study.series[0].cases, (KFold(study.options.folds), LeaveOneOut())):
            cross_val_predict(peer(case.learner, len(sample)), sample.inputs.values, sample.targets[:, 0], cv=cv)

    theirs = best_time(cross_validate, tries=2)
    print(f"Estimating the error: {1e3 * ours:.2f} ms a replicate against {1e3 * theirs:.0f} ms: {theirs / ours:.0f}×")


def elastic_pair():
    images = load_shipped_digits().images[::10].reshape(-1, 16, 16)
    distances(images[:2])
    print(f"One elastic pair: {1e6 * best_time(lambda: distances(images)) / (len(images) ** 2 / 2):.1f} µs")


@numba.njit
def multiply_adds(steps):
    """Six independent chains of sixteen lanes: as fast as the core can multiply and add."""
    a, b, c, d, e, f = broadcast(0.1), broadcast(0.2), broadcast(0.3), broadcast(0.4), broadcast(0.5), broadcast(0.6)
    for _ in range(steps):
        a, b, c, d, e, f = a * 0.5 + 1.0, b * 0.5 + 1.0, c * 0.5 + 1.0, d * 0.5 + 1.0, e * 0.5 + 1.0, f * 0.5 + 1.0
    return lane_sum(a + b + c + d + e + f)


def share_of_peak():
    """Operations are counted from the kernels' source, without padding. A tanh is 21, with its clipping and division."""
    multiply_adds(1)
    peak = 2 * 6 * WIDTH * 2e7 / best_time(lambda: multiply_adds(20_000_000))
    print(f"Measured float32 peak: {peak / 1e9:.0f} GFLOP/s")
    for name, dataset, hidden, per_unit, per_sample in (
        ("sinusoid", SINUSOID, 15, 21 + 6 + 10, 21 + 7),
        ("digits", {"kind": "digits"}, 24, 2 * 200 + 6 * 10 + 21 + 7, 10 * (21 + 10)),
    ):
        built = build_dataset(dataset)
        sample = built.problem().draw(np.random.default_rng(0))
        learner = build_learner({"kind": "network", "hidden": hidden, "iterations": 3000}, built.domain)
        seconds = best_time(partial(learner.fit, sample, sample.inputs, np.random.default_rng(0)))
        rate = 3000 * len(sample) * (hidden * per_unit + per_sample) / seconds
        print(f"Network of {hidden} units on the {name}: {rate / 1e9:.0f} GFLOP/s, {rate / peak:.0%} of the peak")


def two_workers():
    for name, (*work, _) in WORK.items():
        study = study_of(*work)
        bvdesk.run(study)
        one, two = (best_time(partial(bvdesk.run, study, workers)) for workers in (1, 2))
        print(f"{name}: two workers give {one / two:.2f}× one", flush=True)


def main():
    warnings.simplefilter("ignore")
    two_workers()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with threadpool_limits(1):
        for name, (*work, sampled) in WORK.items():
            compare(name, *work, sampled=sampled)
        estimated_errors()
        elastic_pair()
        share_of_peak()


if __name__ == "__main__":
    main()
