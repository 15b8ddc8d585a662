"""The cases of each kind: a table, a model, the number of rows that it is diagnosed on, and any arguments."""

import math
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from sklearn import ensemble, kernel_ridge, linear_model, metrics, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.benchmarks.calibration import populations
from tests.benchmarks.calibration.populations import LinearTruth, WeakSignal, Widened

QUANTILE = 0.9
CLASS_SCORERS = ("roc_auc", "average_precision", "accuracy", "f1")


def scaled(model):
    return make_pipeline(StandardScaler(), model)


REGRESSORS = {
    "tree": tree.DecisionTreeRegressor(),
    "depth-3 tree": tree.DecisionTreeRegressor(max_depth=3),
    "5 neighbours": neighbors.KNeighborsRegressor(5),
    "ridge": scaled(linear_model.Ridge()),
    "SVR": scaled(svm.SVR(C=3)),
    "forest": ensemble.RandomForestRegressor(10, max_features=0.5),
}
CLASSIFIERS = {
    "tree": tree.DecisionTreeClassifier(),
    "depth-3 tree": tree.DecisionTreeClassifier(max_depth=3),
    "5 neighbours": neighbors.KNeighborsClassifier(5),
    "25 neighbours": scaled(neighbors.KNeighborsClassifier(25)),
    "logistic": scaled(linear_model.LogisticRegression()),
    "forest": ensemble.RandomForestClassifier(10),
}
WIDE_REGRESSORS = {
    "ridge": scaled(linear_model.Ridge()),
    "ridge, alpha 100": scaled(linear_model.Ridge(100)),
    "lasso": scaled(linear_model.Lasso(0.08)),
    "depth-3 tree": REGRESSORS["depth-3 tree"],
    "5 neighbours": REGRESSORS["5 neighbours"],
}
WIDE_CLASSIFIERS = {name: CLASSIFIERS[name] for name in ("depth-3 tree", "5 neighbours", "logistic")}
HELD_BACK_REGRESSORS = {  # by a penalty or by brief training, whose hold weakens as the rows grow
    "ridge, alpha 30": scaled(linear_model.Ridge(30)),
    "ridge, alpha 200": scaled(linear_model.Ridge(200)),
    "brief SGD": scaled(linear_model.SGDRegressor(max_iter=3, tol=None)),
    "SVR, C 0.2": scaled(svm.SVR(C=0.2)),
    "kernel ridge": scaled(kernel_ridge.KernelRidge(alpha=1, kernel="rbf")),
}
POSITIVE_REGRESSORS = {  # whose predictions stay above 0
    "tree": tree.DecisionTreeRegressor(min_samples_leaf=3),
    "5 neighbours": REGRESSORS["5 neighbours"],
    "Poisson regression": scaled(linear_model.PoissonRegressor(alpha=0.01)),
}
QUANTILE_REGRESSORS = {
    "quantile boosting": ensemble.GradientBoostingRegressor(
        loss="quantile", alpha=QUANTILE, n_estimators=10, learning_rate=0.3, max_depth=2
    ),
    "quantile regression": scaled(linear_model.QuantileRegressor(quantile=QUANTILE, alpha=0.005)),
}
SCORED_CLASSIFIERS = {name: CLASSIFIERS[name] for name in ("depth-3 tree", "25 neighbours", "logistic")}
LEAST_SQUARES = {"least squares": linear_model.LinearRegression()}
LOGISTIC = {"logistic": linear_model.LogisticRegression(C=100)}
PINBALL = metrics.make_scorer(metrics.mean_pinball_loss, alpha=QUANTILE, greater_is_better=False)


@dataclass(frozen=True)
class Case:
    source: Any
    model_name: str
    model: Any = field(repr=False)
    rows: int
    scoring: Any = None
    max_fits: int | None = None
    has_references: bool = False  # without which there is no finding
    has_remedies: bool = False
    seed: tuple[int, ...] = ()


def cross(sources, models, sizes, **arguments):
    """Pair each table with each model. The numbers of rows take turns, from a new start for each table."""
    return [
        Case(source, name, model, sizes[(source_index + model_index) % len(sizes)], **arguments)
        for (source_index, source), (model_index, (name, model)) in product(
            enumerate(sources), enumerate(models.items())
        )
    ]


def with_advice(cases, every):
    """Try remedies on some of the cases, since they take most of the time."""
    return [
        replace(case, has_references=True, has_remedies=True) if index % every == 0 else case
        for index, case in enumerate(cases)
    ]


def ordinary(tables):
    numbers = cross(tables.numbers, REGRESSORS, [500], has_references=True)
    return with_advice(numbers + cross(tables.classes, CLASSIFIERS, [500], has_references=True), every=5)


def wide(tables):
    numbers = (*tables.made(populations.wide) * 2, *(Widened(table, 150) for table in tables.numbers[3:7]))
    classes = (*tables.made(populations.wide_classes), *(Widened(table, 150) for table in tables.classes[:3]))
    sizes = [80, 120, 200]
    return with_advice(cross(numbers, WIDE_REGRESSORS, sizes) + cross(classes, WIDE_CLASSIFIERS, sizes), every=11)


def heavy_tailed(tables):
    sources = tables.heavy_tailed + tables.made(populations.student_noise, populations.log_normal)
    return with_advice(cross(sources, REGRESSORS, [300, 500, 800]), every=11)


def rare_class(tables):
    sources = tables.rare_class * 2 + tables.made(populations.rare_class)
    return with_advice(cross(sources, CLASSIFIERS, [300, 500, 800]), every=11)


def grouped(tables):
    sources = tables.grouped + tables.made(populations.subjects) * 2
    return with_advice(cross(sources, REGRESSORS, [400, 600]), every=11)


def time(tables):
    sources = tables.series + tables.made(populations.drifting, populations.seasonal)
    return with_advice(cross(sources, REGRESSORS, [300, 500, 800]), every=11)


def other_losses(tables):
    sizes = [300, 500]
    cases = with_advice(cross(tables.positive, QUANTILE_REGRESSORS, sizes, scoring=PINBALL), every=1)
    for scoring in ("neg_mean_absolute_error", "neg_mean_poisson_deviance", "neg_mean_squared_log_error"):
        cases += with_advice(cross(tables.positive, POSITIVE_REGRESSORS, sizes, scoring=scoring), every=2)
    return cases


def class_scores(tables):
    sources = tables.classes[:4] + tables.rare_class[:3]
    cases = [case for name in CLASS_SCORERS for case in cross(sources, SCORED_CLASSIFIERS, [500, 800], scoring=name)]
    return with_advice(cases, every=5)


def least_squares(tables):
    """Columns/rows goes from 0.1 to 2. The peak of the error is where the two are equal."""
    ratios = np.linspace(0.1, 2, 50 + tables.seed)
    sizes = np.resize([100, 60, 150], len(ratios)).tolist()
    return [
        case
        for ratio, rows in zip(ratios, sizes, strict=True)
        for case in cross(
            [LinearTruth(round(ratio * rows), tables.correlation)], LEAST_SQUARES, [rows], has_references=True
        )
    ]


def falling_bias(tables):
    """The bias falls steeply at first, and then meets the noise."""
    linear = [LinearTruth(columns, tables.correlation) for columns in (1, 3, 6)]
    sources = (*tables.made(populations.slight_noise) * 2, *linear, *tables.numbers[4:6])
    return cross(sources, HELD_BACK_REGRESSORS, [150, 200, 300], has_references=True)


def weak_signal(tables):
    """The model's true AUC is about 0.7, and it sees 70 to 120 positives on average."""
    return [
        case
        for positives, share, columns in product([70, 80, 95, 120], [0.06, 0.12, 0.3], [3, 6, 12])
        for case in cross(
            [WeakSignal(0.7 + columns / positives / 6, share, columns)],
            LOGISTIC,
            [math.ceil(positives / share)],
            has_references=True,
        )
    ]


def no_signal(tables):
    sources = [WeakSignal(0.5, share, columns) for share in (0.06, 0.12, 0.3, 0.5) for columns in range(2, 7)]
    return cross(sources, LOGISTIC, [300, 500], has_references=True)


def optimal(tables):
    """The model is the one that made the data."""
    numbers = [LinearTruth(columns, tables.correlation) for columns in range(2, 12)]
    classes = [WeakSignal(auc, 0.4, columns) for auc in (0.8, 0.9) for columns in range(2, 7)]
    return cross(numbers, LEAST_SQUARES, [300], has_references=True) + cross(
        classes, LOGISTIC, [300], has_references=True
    )


def dozen_fits(tables):
    cases = cross(tables.numbers[::2], REGRESSORS, [300, 500], max_fits=12)
    return cases + cross(tables.classes[::2], CLASSIFIERS, [300, 500], max_fits=12)


KINDS = {
    kind.__name__.replace("_", "-"): kind
    for kind in (
        ordinary,
        wide,
        heavy_tailed,
        rare_class,
        grouped,
        time,
        other_losses,
        class_scores,
        least_squares,
        falling_bias,
        weak_signal,
        no_signal,
        optimal,
        dozen_fits,
    )
}


def cases_of(kind, tables, seed):
    """List the cases of one kind, each with a seed of its own."""
    cases = KINDS[kind](tables)
    return [replace(case, seed=(seed, tables.seed, index, *kind.encode())) for index, case in enumerate(cases)]
