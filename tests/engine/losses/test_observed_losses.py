"""The losses against observed numbers, checked against scikit-learn's metrics."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics

import bvdesk
from bvdesk.core.errors import SettingError
from bvdesk.engine.losses.estimates import Moments
from bvdesk.engine.losses.terms import average_over_seeds
from bvdesk.engine.study.options import Options, suitable_losses
from bvdesk.engine.study.study import Study

METRICS = {
    "absolute": metrics.mean_absolute_error,
    "quantile": partial(metrics.mean_pinball_loss, alpha=0.9),
    "poisson": metrics.mean_poisson_deviance,
    "squared-log": metrics.mean_squared_log_error,
}


def counts_and_fits(*shape):
    random = np.random.default_rng(0)
    return random.poisson(2, shape).astype(float), random.gamma(3, 1, (4, *shape))


@pytest.mark.parametrize("loss", METRICS)
def test_the_variance_is_the_error_that_averaging_would_remove(loss):
    observed, fits = counts_and_fits(50)
    mean_loss = np.mean([METRICS[loss](observed, fit) for fit in fits])
    removed = mean_loss - METRICS[loss](observed, fits.mean(axis=0))

    terms = bvdesk.decompose(fits, observed, loss, quantile=0.9)
    assert (terms.total, terms.variance) == pytest.approx((mean_loss, 4 / 3 * removed))
    assert terms.mean[:, 0] == pytest.approx(fits.mean(axis=0))
    assert bvdesk.decompose(fits, observed, loss, corrected=False, quantile=0.9).variance == pytest.approx(removed)


@pytest.mark.parametrize("loss", ["squared", "absolute", "quantile", "squared-log"])
def test_several_targets_are_averaged_over(loss):
    observed, fits = counts_and_fits(30, 3)
    built = Options(loss=loss, quantile=0.9).build_loss(observed)
    expected = METRICS.get(loss, metrics.mean_squared_error)(observed, fits[0])
    assert built.of_predictions(fits[0]).mean() == pytest.approx(expected)
    assert built.risk(fits[0], observed, fits[0]) == pytest.approx(expected)


@pytest.mark.parametrize("loss", ["squared", "absolute", "quantile", "squared-log"])
def test_merging_the_seeds_of_a_set_loses_none_of_their_error(loss):
    observed, fits = counts_and_fits(30, 2)
    built = Options(loss=loss, quantile=0.9).build_loss(observed)
    merged = average_over_seeds(built, built.encode(fits))
    bias, _ = built.decompose(Moments(np.ones(1), merged.codes, np.zeros(30)))
    assert bias == pytest.approx(built.of_predictions(fits.mean(axis=0)))
    assert bias + merged.variances[:, 1] == pytest.approx(built.of_predictions(fits).mean(axis=0))


@pytest.mark.parametrize("loss", METRICS)
def test_no_constant_beats_the_best_one(loss):
    random = np.random.default_rng(1)
    observed, weights = random.gamma(1, 3, 60), random.exponential(size=60)
    (best,) = Options(loss=loss, quantile=0.9).best_constant(observed[:, None], weights)

    def error(constant):
        return METRICS[loss](observed, np.full(60, constant), sample_weight=weights)

    assert error(best) <= min(map(error, np.linspace(0.1, 12, 60))) + 1e-12


@pytest.mark.parametrize("loss", ["poisson", "squared-log"])
def test_a_prediction_out_of_range_is_bad_but_finite(loss):
    observed = np.array([0.0, 1, 2, 5])
    good = bvdesk.decompose([observed + 0.1] * 2, observed, loss).total
    bad = bvdesk.decompose([[-3, 0, -1, 5], [-3, 1, -2, 5]], observed, loss)
    assert good < bad.total < 20
    assert bad.total_at[0] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("loss", ["poisson", "squared-log"])
def test_a_negative_truth_is_refused(loss):
    with pytest.raises(SettingError, match=f"negative values, down to -2.*{loss}"):
        bvdesk.decompose([[1, 2], [2, 3]], [1, -2], loss)


@pytest.mark.parametrize("quantile", [0, 1, 90, float("nan"), "high"])
def test_a_quantile_lies_between_0_and_1(quantile):
    with pytest.raises(SettingError, match="quantile"):
        bvdesk.decompose([[1, 2], [2, 3]], [1, 2], "quantile", quantile=quantile)
    with pytest.raises(SettingError, match="quantile"):
        Options.parse({"loss": "quantile", "quantile": quantile})


@pytest.mark.parametrize("loss", METRICS)
def test_a_known_truth_neither_offers_nor_takes_them(loss):
    study = {"dataset": {"kind": "curve"}, "learner": {"kind": "knn"}}
    assert loss not in suitable_losses(Study.parse(study).datasets[0])
    with pytest.raises(SettingError, match="it is for tables whose target is a number"):
        Study.parse(study | {"loss": loss})


def test_only_the_quantile_loss_shows_its_quantile():
    assert "quantile" not in Options().mapping()
    assert "quantile" in Options().unused_names()
    median = Options(loss="quantile")
    assert (median.mapping()["quantile"], median.loss_title) == (0.5, "50% quantile loss")
    assert "quantile" not in median.unused_names()


def test_a_decomposition_says_what_seeds_leave_out():
    observed, fits = counts_and_fits(20)
    text = str(bvdesk.decompose(fits, observed))
    assert "these 4 fits. If they differ just in their seeds, it leaves out the variance" in text
