"""Each test holds what one step of a lesson says in words."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bvdesk.api.publishing import with_results
from bvdesk.charts.catalogue import ABSENT, chosen_charts
from bvdesk.charts.chart import Labels
from bvdesk.charts.view import Focus
from bvdesk.data.digits.few_references import held_out
from bvdesk.data.digits.pad import read_pad
from bvdesk.data.digits.recogniser import Recogniser
from bvdesk.document.lessons import lessons
from bvdesk.document.narration import WAITING, narrated


@cache
def lesson(number):
    return with_results(lessons()[f"lesson-{number}"].document()).scenes


def step(number, title):
    scene = next(scene for scene in lesson(number) if scene.script.title.startswith(title))
    return Focus(scene.result, scene.view)


def term(focus, name, series=None):
    steps = focus.steps if series is None else focus.result.steps[series - 1]
    return np.array([each.terms.by_name()[name].value for each in steps])


def here(focus, name):
    return term(focus, name)[focus.index]


def is_a_u(values):
    return 1.1 * values.min() < min(values[0], values[-1])


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_every_step_has_its_panels_its_numbers_and_something_to_do(number):
    for scene in lesson(number):
        script = scene.script
        words = " ".join([script.text, script.task, script.question, *script.choices])
        assert script.title and script.task and bool(script.question) == bool(script.answer)
        assert not re.search(r"\d", re.sub(r"\{.*?\}", "", words)), "a number that does not come from the result"
        assert not {WAITING, "{"} & set(narrated(words, scene)), script.title
        for chart in chosen_charts(Focus(scene.result, scene.view).refitted()).values():
            said = [label.text for layer in chart.layers if isinstance(layer, Labels) for label in layer.labels]
            assert not {ABSENT, WAITING} & set(said), script.title


def test_another_sample_gives_a_visibly_different_fit():
    first, second = step(1, "One sample"), step(1, "Another sample")
    fits = first.step.against_truth.kept.values
    assert np.abs(fits[first.replicate] - fits[second.replicate]).max() > 0.3


def test_the_gap_is_there_and_closes_as_the_spread_grows():
    stiff, free = step(1, "Bias is"), step(1, "Variance is")
    assert here(stiff, "bias2") > here(stiff, "variance")
    assert here(free, "bias2") < 0.02 * here(stiff, "bias2")
    assert here(free, "variance") > 2 * here(stiff, "variance")


def test_the_sum_is_a_u():
    focus = step(1, "The error is")
    assert (np.diff(term(focus, "bias2")) < 1e-3).all() and (np.diff(term(focus, "variance")) > 0).all()
    assert np.ptp(term(focus, "noise")) == 0 and is_a_u(term(focus, "risk"))


def test_the_spline_trades_and_cross_validation_comes_near_the_best():
    focus = step(2, "Figure 2")
    bias, variance = term(focus, "bias2"), term(focus, "variance")
    assert bias[-1] > 10 * variance[-1] and variance[0] > 10 * bias[0] and is_a_u(term(focus, "total"))
    assert 1 < term(focus, "total", 2)[0] / term(focus, "total", 1).min() < 1.5
    views = (replace(step(2, "Letting").view, replicate=number) for number in range(8))
    assert len({Focus(focus.result, view).refitted().refit.validation.chosen for view in views}) > 1


def test_neighbours_copy_labels_and_noise_wants_more_of_them():
    assert here(step(2, "Figures 3"), "train_error") == 0
    mean, trade = step(2, "Figure 6"), step(2, "Figures 4")
    assert here(mean, "bias2") < here(mean, "variance") / 4
    assert (np.diff(term(trade, "variance")) < 0).all() and term(trade, "bias2")[-1] > 5 * term(trade, "bias2")[0]
    assert trade.result.best(1) > trade.result.best(0)


def test_hidden_units_trade_bias_for_variance():
    focus = step(2, "Figures 8")
    bias, variance = term(focus, "bias2"), term(focus, "variance")
    assert bias[0] > 2 * variance[0] and (np.diff(bias) < 0).all() and (np.diff(variance) > 0).all()


def test_general_learners_do_badly_on_digits_and_elastic_matching_well():
    neighbours, training, matching = step(2, "Figures 12"), step(2, "Figures 15"), step(2, "Figure 17")
    assert is_a_u(term(neighbours, "total")) and term(neighbours, "error_rate").min() > 0.3
    assert is_a_u(term(training, "total")) and (np.diff(term(training, "train_error")) < 0).all()
    best = training.result.best(0)
    assert np.ptp(term(training, "variance")[best:]) > np.ptp(term(training, "bias2")[best:])
    hamming, elastic, network = (term(matching, "error_rate", series).min() for series in (1, 2, 3))
    assert elastic < min(hamming, network) / 2


def test_averaging_lowers_the_variance_alone():
    bag, forest = step(3, "What averaging"), step(3, "A forest")
    assert (np.diff(term(bag, "total")) < 0).all()
    assert np.ptp(term(bag, "bias2")) < 0.05 * np.ptp(term(bag, "variance"))
    assert here(forest, "diversity") > here(forest, "member_variance") / 2
    assert here(forest, "total") < term(forest, "total", 1).min() / 2


def test_the_variance_of_wide_networks_rises_and_falls():
    focus = step(3, "Wide")
    variance, total = term(focus, "variance"), term(focus, "total")
    assert variance.argmax() == focus.index and variance[-1] < 0.7 * variance.max()
    assert total[-1] < 1.03 * total.min()


def test_double_descent_has_a_peak_that_ridge_removes():
    peak, ridge = step(3, "Double"), step(3, "The peak")
    variance = term(peak, "variance")
    assert peak.value == peak.case.dataset.domain.size and here(peak, "variance") > 100 * variance[0]
    assert variance[-1] < variance[0] and term(peak, "train_error")[-1] < 1e-6
    assert (np.diff(term(ridge, "total")) < 0.02).all()


def test_the_penguins_tree_suffers_from_variance_and_a_remedy_beats_more_data():
    focus, depth = step(4, "Where the error"), step(4, "Treat")
    found = focus.result.diagnosis
    assert found.variance > 3 * (found.error - found.variance - found.floor)
    more_data = 1 - found.forecast(2 * found.rows).error / found.error
    assert 0 < more_data < 0.15 and found.remedies[0].advised and found.remedies[0].gain > 3 * more_data
    assert is_a_u(term(depth, "total")) and term(depth, "bias2")[0] > 5 * term(depth, "variance")[0]


def test_the_right_bias_needs_fewer_references_and_scatters_less():
    pad = lesson(2)[-1].view.pad
    elastic, hamming = read_pad(Recogniser(), pad).votes
    assert held_out().hamming_needs(pad.references) > 20 * pad.references
    assert elastic.argmax() == 9 and elastic.max() > hamming.max() + 3
