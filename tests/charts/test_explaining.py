"""The pictures that explain, against what they claim to show, and their colours."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import bvdesk
from bvdesk.charts.builders.terms import TERM_STYLES
from bvdesk.charts.catalogue import build_panels
from bvdesk.charts.chart import Line
from bvdesk.charts.equation import equation_text
from bvdesk.charts.focus import Focus
from bvdesk.charts.style import DARK, LIGHT
from bvdesk.charts.view import View
from tests.making import study

CURVE = {"kind": "curve", "size": 20}
DEUTERANOPIA = np.array([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]])  # Machado et al., 2009


def focus_on(settings, *panels, **view):
    return Focus(bvdesk.run(settings), View(layout="chosen", panels=panels, **view)).refitted()


def test_the_equation_adds_up():
    words = equation_text(focus_on(study("polynomial", CURVE), "fits")).split()
    error, *terms = (float(word) for word in words if word[0].isdigit())
    assert len(terms) == 3 and error == pytest.approx(sum(terms), abs=2e-3)


def test_darts_are_the_misses_of_the_real_fits():
    focus = focus_on(study("polynomial", CURVE, replicates=9), "dartboard", point=2, second_point=15)
    detail, layers = focus.step.against_truth, build_panels(focus)["dartboard"].layers
    (darts,) = (layer for layer in layers if isinstance(layer, Line) and len(layer.x) == 9)
    misses = (detail.kept.values - detail.truth)[:, [2, 15], 0]
    np.testing.assert_allclose(np.column_stack([darts.x, darts.y]), misses, atol=1e-6)


def test_a_bag_is_the_mean_of_the_members_drawn_behind_it():
    bagged = {"kind": "bagging", "members": 7, "learner": {"kind": "tree"}}
    focus = focus_on(study(bagged, CURVE), "bag", replicate=1)
    assert len(focus.refit.members) == 7
    np.testing.assert_allclose(focus.refit.members.mean(axis=0), focus.refit.values, atol=1e-6)
    np.testing.assert_allclose(focus.refit.values[[0, -1]], focus.step.against_truth.kept.dense[1, [0, -1]], atol=1e-5)


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_the_main_colours_differ_under_deuteranopia_and_stand_out_in_gray(theme):
    def linear(ink):
        return (np.array(list(bytes.fromhex(theme[ink][1:]))) / 255) ** 2.2

    seen = {ink: (DEUTERANOPIA @ linear(ink)).clip(0) ** (1 / 2.2) for ink in ("truth", "bias", "variance", "text")}
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen.values(), 2)) > 0.25
    for ink in (*seen, "noise"):
        dark, light = sorted(linear(each) @ [0.2126, 0.7152, 0.0722] + 0.05 for each in (ink, "background"))
        assert light / dark > 3


def test_no_two_terms_differ_by_colour_alone():
    looks = [
        replace(TERM_STYLES[term].pen, ink="")
        for term in ("bias2", "variance", "total", "noise", "risk", "train_error")
    ]
    assert len(set(looks)) == len(looks)
