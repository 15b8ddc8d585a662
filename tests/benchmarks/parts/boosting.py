"""Boosting beside scikit-learn's, on one core."""

from functools import partial

import numpy as np
from sklearn import ensemble
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.core.samples import Domain, Points, Sample, class_code
from bvdesk.datasets import build_dataset
from bvdesk.export.script.equivalents import equivalent_of
from bvdesk.learners import build_learner
from tests.benchmarks.comparison import Comparison, best_time
from tests.benchmarks.scikit_loop import SINUSOID, study_of

STAGES = (3, 10, 30, 100, 200)  # the default sweep


def staged_loop(model, problem, replicates):
    for replicate in range(replicates):
        sample = problem.draw(np.random.default_rng(replicate))
        model.fit(sample.inputs.values, sample.labels)
        for _ in model.staged_predict_proba(problem.queries.values):
            pass


def sweep_on_the_sinusoid():
    """A replicate of a whole run, beside the fit and its staged predictions alone."""
    study = study_of(SINUSOID, "boosting", "trees", STAGES, 100)
    ours = best_time(partial(bvdesk.run, study, workers=1)) / study.options.replicates
    for model in (
        ensemble.GradientBoostingClassifier(n_estimators=STAGES[-1], max_depth=4),
        ensemble.HistGradientBoostingClassifier(max_iter=STAGES[-1], max_depth=4, min_samples_leaf=1),
    ):
        theirs = best_time(partial(staged_loop, model, study.series[0].dataset.problem(), 4)) / 4
        rival = f"`{type(model).__name__}`, staged"
        yield Comparison("A replicate of boosting on the sinusoid", ours, rival, theirs)


def table(n_rows, n_numbers, classes=0, categories=0):
    """A model-made training set as a learner gets it, with a category one-hot coded, and as many rows to predict."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2 * n_rows, n_numbers))
    y = np.sin(2 * inputs[:, 0]) + inputs[:, 1] * inputs[:, 2] + random.normal(0, 0.5, 2 * n_rows)
    if categories:
        category = random.integers(categories, size=len(y))
        is_missing = random.random(inputs.shape) < 0.1
        inputs = np.column_stack([np.where(is_missing, 0, inputs), is_missing, np.eye(categories)[category]])
        y += category % 3
    targets = y[:, None]
    if classes:
        targets = class_code(np.eye(classes)[y.argsort().argsort() * classes // len(y)])
    task = "classification" if classes else "regression"
    domain = Domain(task, n_rows, inputs.shape[1], classes, inputs="standardised")
    return Sample(Points(inputs[:n_rows]), targets[:n_rows], domain), Points(inputs[n_rows:])


def one_fit(name, sample, queries):
    """A fit at the default settings and its predictions, beside the same model as scikit-learn's histogram boosting."""
    learner = build_learner({"kind": "boosting"}, sample.domain)
    model = equivalent_of(learner, sample.domain).estimator
    y = sample.labels if sample.domain.classes else sample.targets[:, 0]
    ours = best_time(partial(learner.fit, sample, queries, np.random.default_rng(0)), 2)
    theirs = best_time(lambda: model.fit(sample.inputs.values, y).predict(queries.values), 2)
    return Comparison(f"Boosting on {name}", ours, f"`{type(model).__name__}`", theirs)


def comparisons():
    digits = build_dataset({"kind": "digits"}).problem()
    with threadpool_limits(1):
        yield from sweep_on_the_sinusoid()
        yield one_fit("digits", digits.draw(np.random.default_rng(0)), digits.queries)
        yield one_fit("500 rows of 10 numbers", *table(500, 10))
        yield one_fit("100,000 rows of 20 numbers", *table(100_000, 20))
        yield one_fit("2000 rows of 300 numbers", *table(2000, 300))
        yield one_fit("20,000 rows, with 50 categories and missing values", *table(20_000, 5, categories=50))
        yield one_fit("3000 rows of 20 classes", *table(3000, 10, classes=20))
