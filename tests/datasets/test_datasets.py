import numpy as np
import pytest

import bvdesk
from bvdesk.datasets import build_dataset
from bvdesk.datasets.digits.collection import load_shipped_digits, read_semeion
from tests.making import semeion_rows, study


def test_the_ambiguous_regression_matches_simulation():
    sinusoid, random = build_dataset({"kind": "sinusoid", "ambiguous": True}), np.random.default_rng(0)
    disk = random.uniform(-1, 1, (800_000, 2))
    disk = disk[(disk**2).sum(axis=1) <= 1]
    for x, y in [(1, 0.3), (-5.9, 1.4), (3, -1.5), (0.4, 0.9)]:
        share = np.mean(y + disk[:, 1] >= np.sin(np.pi * (x + disk[:, 0]) / 2))
        assert sinusoid.probability_above(np.array([x]), np.array([y]))[0] == pytest.approx(share, abs=0.002)
    assert sinusoid.problem().noise.mean() == pytest.approx(0.418, abs=0.0005)


@pytest.mark.parametrize("ambiguous", [False, True])
def test_drawn_labels_follow_the_regression(ambiguous):
    sinusoid = build_dataset({"kind": "sinusoid", "ambiguous": ambiguous, "size": 20_000})
    sample = sinusoid.draw(np.random.default_rng(0))
    chance, above = sinusoid.probability_above(*sample.inputs.values.T), sample.targets[:, 0] > 0
    assert above.sum() == 10_000
    for band in (chance < 0.3, chance > 0.7):
        assert above[band].mean() == pytest.approx(chance[band].mean(), abs=0.015)


def test_digits_follow_the_protocol():
    problem = build_dataset({"kind": "digits"}).problem()
    sample = problem.draw(np.random.default_rng(0))
    assert np.bincount(problem.geometry.labels).tolist() == [60] * 10
    assert np.bincount(sample.targets.argmax(axis=1)).tolist() == [20] * 10
    assert (problem.geometry.images != problem.geometry.clean).mean() == pytest.approx(0.2, abs=0.005)
    assert len(np.unique(np.vstack([sample.inputs.values, problem.queries.values]), axis=0)) == 800
    assert np.bincount(load_shipped_digits().labels).tolist() == [500] * 10


def test_the_pool_grows_with_the_training_size_and_the_test_set_stays():
    small, large = (build_dataset({"kind": "digits", "size": size}).problem() for size in (200, 600))
    seen = np.vstack([large.draw(np.random.default_rng(seed)).inputs.values for seed in range(40)])
    assert len(np.unique(seen, axis=0)) == 1800
    assert np.array_equal(small.queries.values, large.queries.values)
    with pytest.raises(bvdesk.InputError, match=r"dataset\.size: must be at most 1466"):
        bvdesk.run(study(dataset={"kind": "digits", "size": 1500}))


@pytest.mark.parametrize(
    ("spelling", "separator", "ending", "before", "encoding"),
    [
        ("{}", " ", "\n", "", "utf-8"),
        ("{}.0000", " ", " \r\n", "", "utf-8-sig"),
        ("{}", ",", "\n\n", "Semeion digits, 2008\n\n", "utf-16"),
        ('"{},0"', ";", "\r\n", ";".join(f"p{i}" for i in range(266)) + "\n", "cp1252"),
    ],
)
def test_semeion_files_as_people_save_them(tmp_path, spelling, separator, ending, before, encoding):
    rows = semeion_rows(2)
    text = before + "".join(separator.join(map(spelling.format, row)) + ending for row in rows)
    (tmp_path / "d.data").write_bytes(text.encode(encoding))
    digits = read_semeion(tmp_path / "d.data")
    assert np.array_equal(digits.images, rows[:, :256])
    assert digits.labels.tolist() == np.repeat(range(10), 2).tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 " * 265, "line 2: 265 values"),
        ("0 " * 266, "line 2: exactly one"),
        ("255 " + "0 " * 264 + "1", 'line 2: .* not "255"'),
        ("0 " * 265 + "1", "has 0 of the digit 0"),
    ],
)
def test_bad_semeion_files_name_the_cause(tmp_path, line, message):
    (tmp_path / "d.data").write_text("0 " * 265 + "1\n" + line)
    with pytest.raises(bvdesk.InputError, match=message):
        bvdesk.run(study(dataset={"kind": "digits", "file": tmp_path / "d.data"}))


def test_a_relative_path_starts_at_the_study_file(tmp_path):
    np.savetxt(tmp_path / "own.data", semeion_rows(), "%d")
    (tmp_path / "s.toml").write_text(
        'replicates = 3\n[dataset]\nkind = "digits"\nfile = "own.data"\nflip = 0\n[learner]\nkind = "knn"'
    )
    assert bvdesk.run(tmp_path / "s.toml").table["error_rate"][0] < 0.35
