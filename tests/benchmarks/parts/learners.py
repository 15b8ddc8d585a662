"""A sweep of each learner beside the same fits as a scikit-learn loop, on one core.

bvdesk's time is that of a whole run, decomposition included, divided by the replicates. scikit-learn's is that of fitting
and predicting alone, on the first of the same training sets.
"""

from functools import partial
from itertools import product

import numpy as np
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.engine.study.presets import preset
from tests.benchmarks.comparison import Comparison, best_time
from tests.benchmarks.scikit_loop import SINUSOID, loop, peer, study_of

MANY_INPUTS = {"kind": "function", "formula": "x1 + ... + x45", "inputs": 45, "size": 50}
SHRINKAGES = (0, 0.1, 0.2, 0.4, 0.8)
FEATURES = (10, 50, 90, 100, 110, 200, 1000)


def studies():
    """Yield each row's name, its study, and how many replicates the loop does."""
    yield "figure 8: networks of 1 to 15 units", study_of(SINUSOID, "network", "hidden", range(1, 16), 50), 1
    yield (
        "networks of 4, 12 and 24 units on digits",
        study_of({"kind": "digits"}, "network", "hidden", (4, 12, 24), 30),
        1,
    )
    for name, *work in (
        ("ridge on 45 inputs", MANY_INPUTS, "ridge", "alpha", (0.01, 0.1, 1, 10, 100, 1e3, 1e4)),
        ("the lasso on 45 inputs", MANY_INPUTS, "lasso", "alpha", (0.01, 0.03, 0.1, 0.3, 1)),
        ("LDA", SINUSOID, "lda", "shrinkage", SHRINKAGES),
        ("QDA", SINUSOID, "qda", "shrinkage", SHRINKAGES),
        ("naive Bayes", SINUSOID, "naive_bayes", "smoothing", (0, 0.01, 0.1, 1, 3)),
        ("logistic regression", SINUSOID, "logistic", "c", (0.001, 0.01, 0.1, 1, 10, 100)),
        ("SVMs", SINUSOID, "svm", "gamma", (0.1, 0.3, 1, 3, 10)),
        ("Gaussian processes of five lengths", SINUSOID, "gaussian_process", "length", (0.3, 0.5, 1, 2, 3)),
        ("Gaussian processes of five noises", MANY_INPUTS, "gaussian_process", "noise", (0.1, 0.3, 1, 3, 10)),
    ):
        yield name, study_of(*work, 100), 10
    yield "random features", study_of(SINUSOID, "random_features", "features", FEATURES, 100, frequency=2.5), 5


def replicate_time(study):
    return best_time(partial(bvdesk.run, study, workers=1)) / study.options.replicates


def estimated_errors():
    """The peer does only the ten folds and leave-one-out, of one training set."""
    study = preset("estimating-the-error")
    sample = study.series[0].dataset.problem().draw(np.random.default_rng(0))

    def cross_validate():
        for case, cv in product(study.series[0].cases, (KFold(study.options.folds), LeaveOneOut())):
            cross_val_predict(peer(case.learner, len(sample)), sample.inputs.values, sample.targets[:, 0], cv=cv)

    theirs = best_time(cross_validate, tries=2)
    return Comparison("A replicate of estimating the error", replicate_time(study), "`cross_val_predict`", theirs)


def comparisons():
    with threadpool_limits(1):
        for name, study, n_looped in studies():
            theirs = best_time(partial(loop, study, n_looped), tries=2) / n_looped
            yield Comparison(f"A replicate of {name}", replicate_time(study), "a scikit-learn loop", theirs)
        yield estimated_errors()
