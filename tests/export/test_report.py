"""A diagnosis' further tables, its JSON, its text and its report."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import bvdesk
from bvdesk.core.samples import class_code
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.rounds.metrics import area_under_roc
from tests.making import command

HOSTILE = '<img src="http://x/y">&'


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("report") / "t.csv"
    x, noisy = random.uniform(-2, 2, 200), np.arange(200) % 2
    y = x**2 + random.normal(size=200) * (0.1 + noisy)
    pd.DataFrame({"x": x, HOSTILE: np.where(noisy, "<script>", "calm"), "y": y}).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def result(file):
    series = [{"label": HOSTILE, "learner": {"kind": "ridge"}}, {"learner": {"kind": "tree"}}]
    table = {"kind": "table", "file": file, "target": "y", "scoring": "r2"}
    return bvdesk.run({"dataset": table, "series": series, "replicates": 5, "title": HOSTILE})


def test_the_leaderboard_pairs_its_differences(result):
    board, errors = result.leaderboard, np.sort(result.table["error"])
    assert (board["error"].tolist(), board["behind"].tolist()) == (errors.tolist(), [0, errors[1] - errors[0]])
    differences = np.subtract(*(all_rows_of(steps[0]).loss_by_row for steps in result.steps))
    assert board["behind_se"] == pytest.approx([0, differences.std(ddof=1) / 200**0.5])


def test_segments_add_up_and_find_the_noisy_half(result):
    total, halves, bands = result.table["total"][result.best_series], result.segments(HOSTILE), result.segments("x")
    for table in (halves, bands):
        assert np.average(table["total"], weights=table["rows"]) == pytest.approx(total)
    assert (halves["segment"].tolist(), bands["rows"].tolist()) == (["<script>", "calm"], [40] * 5)
    assert halves["total"][0] > 2 * halves["total"][1]
    with pytest.raises(bvdesk.InputError, match="unknown input"):
        result.segments("z")


def test_the_worst_rows_are_numbered_as_in_the_file(result, file):
    worst = result.worst_rows(3)
    assert worst["observed"] == pytest.approx(pd.read_csv(file).y[worst["row"] - 2].to_numpy())
    assert worst["total"][0] == result.steps[result.best_series][0].pointwise.total.max()


def test_a_saved_diagnosis_keeps_its_advice(result, tmp_path):
    result.save(tmp_path / "r.bvd")
    again = bvdesk.load(tmp_path / "r.bvd")
    assert (again.verdict, repr(trials_of(again))) == (result.verdict, repr(trials_of(result)))  # NaN is not NaN
    assert again.diagnosis.remedies[0].estimator.kind
    assert again.diagnosis.forecast(999) == result.diagnosis.forecast(999)
    np.testing.assert_equal(again.segments(HOSTILE), result.segments(HOSTILE))


def test_the_report_loads_nothing_and_keeps_text_as_text(result, tmp_path):
    replace(result).export(tmp_path / "r.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in tags}
    assert [attributes["src"][:10] for _, attributes in tags if "src" in attributes] == ["data:image"] * 5
    assert sum("paired standard error" in attributes.get("alt", "") for _, attributes in tags) == 1
    assert {HOSTILE, "<script>", result.diagnosis.remedies[0].name} <= set(texts)


def test_the_command_line_fits_100_columns_and_its_json_has_the_diagnosis(file):
    arguments = ("diagnose", file, "--target", "y", "--replicates", 5, "--learner", "knn", "--learner", "tree")
    scorers = "r2,neg_mean_absolute_percentage_error,neg_root_mean_squared_error"
    done = command(*arguments, "--scoring", scorers, "--remedy-seconds", 0)
    assert max(map(len, done.output.splitlines())) <= 100
    assert re.search(
        r"^On new rows, .* Twice the rows.*error +se .*neg_root_mean_squared_error", " ".join(done.stdout.split("\n"))
    )
    found = json.loads(command(*arguments, "--time", "x", "--no-advice", "--format", "json").stdout)["diagnosis"]
    assert (found["split"], found["rows"], found["floor"], found["remedies"]) == ("time", 200, None, [])
    assert found["checks"][0]["code"] == "time-order"


def test_the_weighted_auc_with_ties_is_scikit_learns():
    random = np.random.default_rng(0)
    labels, weights = random.integers(2, size=80), random.random(80)
    positive = (labels / 4 + random.random(80) / 2).round(1)
    ours = area_under_roc(class_code(np.column_stack([1 - positive, positive])), labels, weights)
    assert ours == pytest.approx(roc_auc_score(labels, positive, sample_weight=weights))
