"""Reading the loss from a scorer, and from a model."""

from functools import partial

import numpy as np
import pytest
from sklearn import ensemble, linear_model, metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from bvdesk.diagnosis.objective import Objective, objective_of_model, objective_of_scorer

SQUARED, ABSOLUTE, POISSON, SQUARED_LOG = map(Objective, ["squared", "absolute", "poisson", "squared-log"])
UPPER = Objective("quantile", 0.9)
as_loss = partial(metrics.make_scorer, greater_is_better=False)


def mean_absolute_error(observed, predicted):
    """A user's own metric, which only has the name of scikit-learn's."""


def library_model(class_name, **parameters):
    """Imitate the parameters of a library that the tests do not install."""
    return type(class_name, (), {"get_params": lambda self, deep=True: parameters})()


@pytest.mark.parametrize("read", [str, metrics.get_scorer])
def test_of_all_the_named_scorers_only_these_are_losses(read):
    found = {name: objective_of_scorer(read(name)) for name in metrics.get_scorer_names()}
    assert {name: objective for name, objective in found.items() if objective} == {
        "r2": SQUARED,
        "neg_mean_squared_error": SQUARED,
        "neg_root_mean_squared_error": SQUARED,
        "neg_mean_absolute_error": ABSOLUTE,
        "d2_absolute_error_score": ABSOLUTE,
        "neg_mean_poisson_deviance": POISSON,
        "neg_mean_squared_log_error": SQUARED_LOG,
        "neg_root_mean_squared_log_error": SQUARED_LOG,
    }


@pytest.mark.parametrize(
    ("scorer", "expected"),
    [
        (as_loss(metrics.mean_pinball_loss, alpha=0.9), UPPER),
        (as_loss(partial(metrics.mean_pinball_loss, alpha=0.9)), UPPER),
        (metrics.make_scorer(metrics.d2_pinball_score), Objective("quantile", 0.5)),
        (metrics.make_scorer(metrics.d2_tweedie_score, power=1), POISSON),
        (as_loss(metrics.mean_tweedie_deviance), SQUARED),
        (as_loss(metrics.mean_tweedie_deviance, power=1.5), None),
        (as_loss(metrics.mean_absolute_error, multioutput=np.array([1, 3])), None),
        (as_loss(mean_absolute_error), None),
        (lambda model, inputs, observed: 0.0, None),
    ],
)
def test_a_made_scorer_is_read_with_its_arguments(scorer, expected):
    assert objective_of_scorer(scorer) == expected


UPPER_BOOSTING = ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.9)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (linear_model.Ridge(alpha=0.9), None),
        (linear_model.RANSACRegressor(loss="absolute_error"), None),
        (linear_model.QuantileRegressor(quantile=0.9, alpha=0.1), UPPER),
        (linear_model.PoissonRegressor(), POISSON),
        (linear_model.TweedieRegressor(power=1), POISSON),
        (linear_model.TweedieRegressor(power=2), None),
        (ensemble.GradientBoostingRegressor(), None),
        (ensemble.HistGradientBoostingRegressor(loss="quantile", quantile=0.9), UPPER),
        (ensemble.RandomForestRegressor(criterion="absolute_error"), ABSOLUTE),
        (GridSearchCV(make_pipeline(StandardScaler(), ensemble.BaggingRegressor(UPPER_BOOSTING)), {}), UPPER),
        (ensemble.VotingRegressor([("a", UPPER_BOOSTING), ("b", "drop")]), UPPER),
        (ensemble.VotingRegressor([("a", UPPER_BOOSTING), ("b", linear_model.Ridge())]), None),
        (TransformedTargetRegressor(func=np.log1p, inverse_func=np.expm1), SQUARED_LOG),
        (TransformedTargetRegressor(transformer=FunctionTransformer(np.log, np.exp)), SQUARED_LOG),
        (TransformedTargetRegressor(transformer=StandardScaler()), None),
        (TransformedTargetRegressor(UPPER_BOOSTING, func=np.log, inverse_func=np.exp), UPPER),
        (library_model("LGBMModel", objective="quantile"), UPPER),
        (library_model("LGBMModel", objective="quantile", alpha=0.2), Objective("quantile", 0.2)),
        (library_model("LGBMModel", objective=None, loss="L1"), ABSOLUTE),
        (library_model("XGBRegressor", objective="reg:quantileerror", quantile_alpha=0.9, alpha=3), UPPER),
        (library_model("XGBRegressor", objective="reg:quantileerror", quantile_alpha=np.array([0.1, 0.9])), None),
        (library_model("XGBRegressor", objective="count:poisson"), POISSON),
        (library_model("CatBoostRegressor", loss_function="Quantile:alpha=0.9"), UPPER),
        (library_model("NeuralNetRegressor", criterion=type("L1Loss", (), {})), ABSOLUTE),
        (object(), None),
    ],
)
def test_a_model_is_read_through_its_wrappers(model, expected):
    assert objective_of_model(model) == expected
