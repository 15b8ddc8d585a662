"""The user's own digit: its key in a study, its image, the votes of a result's fits, and its figures."""

import gc
import tomllib
import weakref
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import bvdesk
from bvdesk.charts.builders.own_digit import voters_of, voting_rows
from bvdesk.charts.description import describe_chart
from bvdesk.charts.focus import Focus
from bvdesk.charts.view import View
from bvdesk.core.cancel import Cancelled, cancellable, checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.datasets.digits.dataset import Digits
from bvdesk.document.storage.saved import load_document
from bvdesk.engine import votes
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.study import Study
from bvdesk.engine.votes import Voter, as_query, count_votes, train_ahead
from bvdesk.export.figures import choose_page, pages_in_view
from bvdesk.export.scenes import scene_page
from bvdesk.export.size import Size
from bvdesk.export.study_file import to_toml
from bvdesk.export.web_pages import to_report
from bvdesk.recognition.own_digit import OwnDigit
from tests.making import command, drawn, study

DIGITS = {"kind": "digits", "flip": 0, "size": 30}
NETWORK = {"kind": "network", "optimizer": "adam", "hidden": 8, "iterations": 20}
SEVEN = {"strokes": [[[20, 15], [80, 15], [45, 90]]]}


def run(settings):
    return Run(Study.parse(settings).checked()).execute()


@pytest.fixture(autouse=True)
def trainings(monkeypatch):
    """Lists the fits that are made for votes."""
    made = []
    attempt_fits = votes.attempt_fits
    monkeypatch.setattr(votes, "attempt_fits", lambda *given: made.append(given) or attempt_fits(*given))
    return made


@pytest.mark.parametrize(
    "settings",
    [
        study("knn", DIGITS | {"flip": 0.1, "split_seed": 3}, ("k", [1, 4]), seed=5),
        study({"kind": "network", "stop": "best", "iterations": 40}, DIGITS, seeds=2),
        study(NETWORK, DIGITS | {"representation": "edges"}, loss="zero-one"),
        study({"kind": "convolutional", "filters": 2, "iterations": 10}, DIGITS | {"representation": "scrambled"}),
        study({"kind": "augmented", "by": "rotations", "learner": NETWORK}, DIGITS),
        study({"kind": "bagging", "learner": NETWORK, "members": 2}, DIGITS),
    ],
    ids=lambda settings: settings["learner"]["kind"],
)
def test_a_test_digit_gets_the_votes_that_it_has_in_the_result(settings):
    result = run(settings | {"replicates": 4})
    voter = Voter.of(result, 0, len(result.steps[0]) - 1)
    expected = result.steps[0][-1].against_truth.votes
    as_pixels = voter.dataset.changed("representation", "pixels").problem().queries.values
    disputed = np.argsort(expected.max(axis=1), kind="stable")[:5]
    assert expected[disputed].max() < 1
    for point in disputed:
        (counted,) = count_votes([voter], OwnDigit.from_image(as_pixels[point]).image)
        assert counted.n_voted == voter.n_fits
        np.testing.assert_allclose(counted.shares, expected[point])


def test_networks_are_trained_once_as_far_as_they_fit_in_memory(trainings, monkeypatch):
    first, second = (Voter.of(run(study(NETWORK, DIGITS, replicates=4, seed=seed)), 0, 0) for seed in (0, 1))
    images = [OwnDigit.from_drawing(drawn(digit)).image for digit in range(4)]
    train_ahead([first])
    count_votes([first], images[0])
    assert len(trainings) == 4

    monkeypatch.setattr(votes, "MAX_KEPT_BYTES", 0.8 * votes._memory_of(first).n_bytes)
    count_votes([second], images[1])
    count_votes([second], images[2])
    assert len(trainings) == 4 + 4 + 1  # the first's models made way for three of the second's
    count_votes([first], images[3])
    assert len(trainings) == 9 + 4


def test_kept_networks_outlast_a_new_title_and_are_freed_with_their_result(trainings):
    result = run(study(NETWORK, DIGITS, replicates=2))
    train_ahead([Voter.of(result, 0, 0)])
    result = replace(result, study=replace(result.study, options=result.study.options.changed("title", "Another")))
    count_votes([Voter.of(result, 0, 0)], OwnDigit.parse(SEVEN).image)
    assert len(trainings) == 2
    network = weakref.ref(votes._memory_of(Voter.of(result, 0, 0)).models[0, 0].__self__)
    del result
    gc.collect()
    assert network() is None


def test_counts_that_overlap_share_their_fits(trainings):
    voter = Voter.of(run(study("knn", DIGITS, replicates=6)), 0, 0)
    image = OwnDigit.parse(SEVEN).image
    meanwhile = []
    counted = count_votes([voter], image, lambda _: meanwhile.append(count_votes([voter], image)))
    assert meanwhile == [counted] * 6 and len(trainings) == 6


def test_a_report_has_the_votes_and_listing_the_figures_counts_none(trainings):
    result = run(study("knn", DIGITS, replicates=2, view={"layout": "hands-on", "own_digit": SEVEN}))
    assert "own_digit" in pages_in_view(result, View().opening(result)) and not trainings
    assert "2 of 2 fits have voted" in to_report(result)


def test_votes_come_one_replicate_at_a_time_and_a_stopped_count_is_not_remembered():
    voter = Voter.of(run(study("knn", DIGITS, replicates=3)), 0, 0)
    image = OwnDigit.parse(SEVEN).image
    stop = Event()
    with pytest.raises(Cancelled), cancellable(stop):
        count_votes([voter], image, lambda _: (stop.set(), checkpoint()))
    told = []
    count_votes([voter], image, lambda so_far: told.append(so_far[0].n_voted))
    assert told == [1, 2, 3]


def test_every_series_of_digits_votes_at_the_value_in_view_and_so_does_a_pinned_one():
    sweep = {"parameter": "size", "values": [20, 40]}
    series = [
        {"label": kind, "learner": {"kind": kind}, "dataset": DIGITS, "sweep": sweep} for kind in ("knn", "parzen")
    ]
    result = run({"series": series, "replicates": 2})
    pinned = run(study("knn", DIGITS, replicates=3))
    focus = Focus(result, View(step=0, pinned=(pinned,)))
    assert [(voter.dataset.size, voter.n_fits) for voter in voters_of(focus)] == [(20, 2), (20, 2), (30, 3)]
    assert voting_rows(focus)[1].name.startswith("parzen") and voting_rows(focus)[1].name.endswith("20")


def test_the_image_does_not_depend_on_the_size_or_the_place_of_the_strokes():
    image = OwnDigit.parse(SEVEN).image
    for scale, shift in [(0.3, 60), (40, -1000)]:
        moved = OwnDigit.parse({"strokes": (scale * np.array(SEVEN["strokes"]) + shift).tolist()})
        assert np.min(moved.strokes) >= 0 and np.max(moved.strokes) <= 100
        assert (moved.image != image).sum() <= 2
    rows = image.reshape(16, 16)
    assert rows[0].sum() > 10 and 0 < rows[-1].sum() < 5


def test_a_digit_is_stretched_for_a_file_whose_digits_are(tmp_path):
    def width(strokes, dataset):
        image = as_query(OwnDigit.parse({"strokes": strokes}).image, dataset).values.reshape(16, 16)
        return image.any(axis=0).sum()

    crosses = np.eye(16, dtype=int) | np.eye(16, dtype=int)[::-1]
    np.savetxt(tmp_path / "stretched.data", [[*crosses.ravel(), *label] for label in np.eye(10)], fmt="%d")
    stretched = Digits(file=tmp_path / "stretched.data")
    narrow_seven = [[[35, 10], [65, 10], [45, 90]]]
    plain_one = [[[50, 10], [50, 90]]]
    assert width(narrow_seven, Digits()) < width(narrow_seven, stretched) == 16
    assert width(plain_one, Digits()) == width(plain_one, stretched) < 8


def test_a_blot_and_split_ties_are_remarked_on():
    view = {"own_digit": {"pixels": ["#" * 16] * 16}}
    (sheet,) = choose_page(run(study({"kind": "knn", "k": 30}, DIGITS, replicates=2, view=view)), "own_digit").sheets
    assert "blot, and not a stroke, but 2 of 2 fits have voted; ties are split" in sheet.charts["own_digit"].summary


@pytest.mark.parametrize(
    ("strokes", "told"),
    [
        ([], "There is no digit to read yet"),
        ([[[50, 50]]], "That is only a dot, but 2 of 2"),
        ([[[0, 50], [100, 50]]], "too wide"),
        ([np.random.default_rng(0).uniform(0, 100, (60, 2)).tolist()], "scribble"),
    ],
)
def test_what_is_no_digit_still_gets_a_picture(strokes, told):
    result = run(study("knn", DIGITS, replicates=2, view={"own_digit": {"strokes": strokes}}))
    (sheet,) = choose_page(result, "own_digit").sheets
    assert list(sheet.charts) == ["own_drawing", "own_digit"]
    assert told in describe_chart(sheet.charts["own_digit"])


@pytest.mark.parametrize(
    "digit",
    [{"strokes": [[1, 2]]}, {"strokes": "7"}, {"pixels": ["#"] * 16}, SEVEN | {"pixels": ["#" * 16] * 16}, [[[1, 2]]]],
)
def test_a_faulty_digit_is_refused_by_its_key(digit):
    with pytest.raises(SettingError, match="own_digit"):
        Study.parse(study("knn", DIGITS, view={"own_digit": digit}))


def test_python_and_the_command_line_draw_the_votes_on_a_studys_digit(tmp_path):
    view = {"panels": ["own_digit"], "own_digit": SEVEN}
    settings = study({"kind": "knn", "k": 1}, DIGITS | {"size": 200}, replicates=3, view=view)
    figure = bvdesk.run(settings).plot("own_digit")
    assert {"3 of 3 fits have voted", "100%"} <= {
        text.get_text() for text in figure.findobj(lambda x: hasattr(x, "get_text"))
    }

    result = run(settings)
    written = to_toml(Focus(result, View().opening(result)).study_opening_here())
    assert tomllib.loads(written)["view"]["own_digit"] == SEVEN
    (tmp_path / "seven.toml").write_text(written)
    assert command("run", tmp_path / "seven.toml", "--out", tmp_path / "seven.bvd").exit_code == 0
    assert command("export", tmp_path / "seven.bvd", tmp_path / "seven.svg", "--plot", "own_digit").exit_code == 0
    assert "100% for 7" in (tmp_path / "seven.svg").read_text("utf-8")
    (sheet,) = scene_page(load_document(tmp_path / "seven.bvd").scene, Size()).sheets  # as slides and handouts have it
    assert "100% for 7" in describe_chart(sheet.charts["own_digit"])
