"""A diagnosis in a report, in a notebook and in exported tables: in the reader's words, with readable numbers."""

import csv
import io
import json
import pickle
import re
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import bvdesk
from bvdesk.engine.losses.decompositions import Squared
from bvdesk.export import markup, report_tables
from bvdesk.export.readable_tables import with_keys, with_words
from tests.diagnosis.reading_verdicts import assert_written

HOSTILE = "<i>$a$ & b</i>"
RANDOM = np.random.default_rng(0)
X = pd.DataFrame({HOSTILE: RANDOM.uniform(-2, 2, 100), "b": RANDOM.normal(size=100)})
PRICES = pd.Series(3e5 * (5 + X[HOSTILE] + RANDOM.normal(size=100) / 4), name=f"{HOSTILE} price")


class Page(HTMLParser):
    """The tags of a page, its text, and its tables as lists of rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.tables, self.bold_rows, self.open_tag = set(), [], [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open_tag = tag
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
            self.bold_rows += [self.tables[-1][-1]] * ("style" in dict(attributes))
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        self.open_tag = None

    def handle_data(self, text):
        if self.open_tag in ("td", "th"):
            self.tables[-1][-1][-1] += text
        if self.open_tag not in ("style", "pre"):
            self.texts.append(text)


@pytest.fixture(scope="module")
def result():
    return bvdesk.diagnose(
        DecisionTreeRegressor(), X, PRICES, {"max_depth": [1, 3]}, replicates=5, workers=1, remedy_seconds=0
    )


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "r.html"
    result.export(path)
    return Page(path.read_text(encoding="utf-8"))


def test_the_report_says_how_good_then_what_to_do_then_why(report, result):
    text = " ".join(report.texts)
    places = [text.index(words) for words in ("typically misses", "What to do", "Try ", "Why", "% is variance")]
    assert places == sorted(places)
    assert all(sentence in text for sentence in result.verdict.split(". "))


def test_the_reports_numbers_and_headings_are_readable(report):
    text = " ".join(report.texts)
    assert not re.search(r"\de[+-]\d|\d{6}|\d\.\d{5}|\bnan\b", text)
    *worded, whole = (table[0] for table in report.tables)
    assert "total_se" in whole
    assert {heading for headings in worded for heading in headings if "_" in heading} == {"max_depth"}
    assert "i" not in report.tags and HOSTILE in report.texts


def test_the_reports_tables_hold_the_numbers_and_mark_the_best(report, result):
    remedies, models, *_ = report.tables
    for row, remedy in zip(remedies[1:], result.diagnosis.remedies, strict=True):
        assert row[0] == remedy.name
        assert_written(row[remedies[0].index("Typical miss")], remedy.error**0.5)
    for row, error in zip(models[1:], result.table["error"], strict=True):
        assert_written(row[models[0].index("Typical miss")], error**0.5)
    assert report.bold_rows == [remedies[1], models[1 + result.table["error"].argmin()]]


def test_a_standard_error_joins_its_value_and_a_setting_stays_exact():
    columns = {"alpha": np.array([0.12345, 1]), "error": np.array([4e10, np.nan]), "se": np.array([2.34e9, np.nan])}
    assert [(heading, list(cells)) for heading, cells, _ in with_words(columns, Squared, ["alpha"])] == [
        ("alpha", ["0.12345", "1"]),
        ("Typical miss", ["200,000", ""]),
        ("Squared loss", ["40.0 billion ± 2.3 billion", ""]),
    ]


def test_numbers_of_a_like_size_line_up_and_none_is_rounded_to_nothing():
    columns = {"like": np.array([0.18904, 0.08612, 0.08]), "unlike": np.array([0.5, 0.4, -2e-5])}
    like, unlike = with_keys(columns)
    assert (like.cells, unlike.cells) == (["0.1890", "0.0861", "0.0800"], ["0.500", "0.400", "−0.0000200"])


def test_a_notebook_shows_tables_as_tables(result):
    for table in (result.table, result.leaderboard, result.segments(HOSTILE), result.worst_rows(3)):
        (shown,) = Page(table._repr_html_()).tables
        assert isinstance(table, dict) and shown[0] == list(table)
        assert len(shown) - 1 == len(pd.DataFrame(table))
    assert [row[0] for row in shown[1:]] == list(map(str, table["row"]))


def test_a_notebook_shows_the_diagnosis_and_its_remedies(result):
    diagnosis, remedies = result.diagnosis, result.diagnosis.remedies
    for shown in (result, diagnosis):
        page = Page(shown._repr_html_())
        assert result.verdict.startswith(page.texts[0]) and "i" not in page.tags
    assert [row[0] for row in Page(remedies._repr_html_()).tables[0][1:]] == [remedy.name for remedy in remedies]
    assert isinstance(remedies, tuple) and type(pickle.loads(pickle.dumps(remedies))) is tuple


def test_a_notebook_shows_a_plot_without_pyplot(result):
    figure = result.plot()
    assert isinstance(figure, Figure)
    with Image.open(io.BytesIO(figure._repr_png_())) as picture:
        assert picture.width > 500 and len(picture.getcolors(100_000)) > 10


def test_exported_tables_mark_the_best_by_the_users_scorer(tmp_path):
    """A heavy penalty keeps the ranking of the rows, and so the AUC, but ruins the probabilities."""
    models = {"model A": DecisionTreeClassifier(max_depth=1), "model B": LogisticRegression(C=1e-4)}
    labels = X[HOSTILE] + X["b"] / 2 > 0
    result = bvdesk.diagnose(models, X, labels, scoring="roc_auc", replicates=5, advice=False, workers=1)
    assert result.table["roc_auc"].argmax() == result.table["error"].argmax()
    marks = ["yes" if auc == result.table["roc_auc"].max() else "" for auc in result.table["roc_auc"]]
    models_table = Page(markup.table(report_tables.models(result)))
    assert models_table.tables[0][0].count("AUC") == 1
    assert [row[0] for row in models_table.bold_rows] == ["model B"]
    for suffix in ("csv", "json", "xlsx", "tex"):
        result.export(tmp_path / f"t.{suffix}")

    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        assert [row["best"] for row in csv.DictReader(file)] == marks
    document = json.loads((tmp_path / "t.json").read_text(encoding="utf-8"))
    assert [row["best"] for row in document["table"]] == marks
    assert (document["diagnosis"]["metric"], document["diagnosis"]["baseline"]) == (
        "roc_auc",
        result.diagnosis.baseline,
    )
    assert document["diagnosis"]["score"]["value"] == pytest.approx(result.table["roc_auc"].max())
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [row[-1] or "" for row in book["Results"].values] == ["best", *marks]
    assert dict(book["Diagnosis"].values)["score.name"] == "roc_auc"
    for text in ((tmp_path / "t.tex").read_text(encoding="utf-8"), repr(result)):
        rows = [line for line in text.splitlines() if re.match(r"\{?model [AB]", line)][:2]
        assert ["yes" * ("yes" in row) for row in rows] == marks
