"""From a grid to a header and a body."""

import numpy as np
import pandas as pd
import pytest

import bvdesk
from bvdesk.diagnosis.table import Table

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.uniform(1, 90, (40, 3)).round(1)
ROWS = [",".join(map(str, row)) for row in NUMBERS]
WORDS = [",".join(row) for row in RANDOM.choice(["agree", "disagree", "neutral"], (40, 3))]


def names_and_rows(path, lines, **settings):
    """As the window's preview first reads it, with no target to go by."""
    (path / "t.csv").write_text("\n".join(lines))
    body = Table.parse({"file": path / "t.csv", **settings}).reading().body
    return body.names, len(body.rows)


@pytest.mark.parametrize(
    ("name", "target", "names", "rows", "first"),
    [
        ("survey.csv", "Q3", ("Q1", "Q2"), 60, [28.2, 3.36]),
        ("survey.csv", "how much was it?", ("How old is it?", "How heavy is it?"), 60, [28.2, 3.36]),
        ("tworow3.csv", "y", ("Blood systolic", "Blood diastolic"), 60, [5.09, 4.78]),
        ("mergedhead.xlsx", "y", ("length", "width"), 40, [1.69, 2.75]),
        ("two_blocks.csv", "y", ("a", "b"), 60, [28.2, 3.36]),
        ("comments.csv", "price", ("street", "area", "rooms", "garden", "rate"), 40, [2, 33.1, 3, 0, 0.48]),
        ("no_header_words.data", "column 3", ("column 1", "column 2"), 60, [1, 0]),
    ],
)
def test_headers_titles_and_comments(case, name, target, names, rows, first):
    frame = case(name, target=target)
    assert (frame.names, len(frame), frame.inputs[0].tolist()) == (names, rows, first)


@pytest.mark.parametrize(
    ("above", "names"),
    [
        (["2019,2020,2021"], ["2019", "2020", "2021"]),
        (["0,1,2"], ["0", "1", "2"]),
        (["2019 sales,2020 sales,2021 sales"], ["2019 sales", "2020 sales", "2021 sales"]),
        (["Size,,y", "length,width,"], ["Size length", "Size width", "y"]),
        (["Before,,After", "mean,sd,mean"], ["Before mean", "Before sd", "After"]),
        (["Author:,me,", "a,b,y", "[m],[kg],"], ["a", "b", "y"]),
        (["# made, by, me", "% and you", "a,b,y", "North,,"], ["a", "b", "y"]),
        (["A title", ""], ["column 1", "column 2", "column 3"]),
        (["a,a,y"], ["a (column 1)", "a (column 2)", "y"]),
    ],
)
def test_the_header_is_found_without_a_target(tmp_path, above, names):
    assert names_and_rows(tmp_path, above + ROWS) == (names, 40)


def test_headers_above_words(tmp_path):
    assert names_and_rows(tmp_path, ["Q1,Q2,Q3", "Tea?,Coffee?,Milk?", *WORDS]) == (["Q1", "Q2", "Q3"], 40)
    assert names_and_rows(tmp_path, ["a,b,c", *WORDS[:20], "a,b,c", *WORDS[20:]]) == (["a", "b", "c"], 40)
    assert names_and_rows(tmp_path, sorted(WORDS)) == (["column 1", "column 2", "column 3"], 40)


@pytest.mark.parametrize("header", [[], ["a,b,y"]])
def test_first_rows_that_are_mostly_empty_are_data(tmp_path, header):
    assert names_and_rows(tmp_path, [*header, "1.5,,", "NA,NA,3", *ROWS])[1] == 42


def test_comments_among_the_rows(read):
    frame = read("\n".join(["a,b,y", *ROWS[:9], "# a pause", "# one, two, three", "South,,", *ROWS[9:]]))
    assert frame.target.tolist() == NUMBERS[:, 2].tolist()
    assert "Left out as titles or remarks: rows 11, 12 and 13." in frame.notes


def test_cells_that_start_like_comments_are_data(read):
    colours = pd.DataFrame({"colour": ["#ff0000", "#00ff00"] * 20, "x": ["#N/A", *NUMBERS[1:, 0]], "y": NUMBERS[:, 2]})
    assert len(read(colours.to_csv(index=False))) == len(read(colours.iloc[:, 1:].to_csv(index=False))) == 40


def test_each_choice_of_rows_can_be_overruled(read):
    content = "\n".join(["name,b,y", "none,unset,unset", *(f"n{n % 3},{n}.5,{n * n}" for n in range(30)), "Total,1,2"])
    assert len(read(content)) == 30
    assert read(content, keep_rows=[33]).lines[-1] == 33
    assert read(content, skip_rows=[3, 4]).lines[0] == 5

    with pytest.raises(bvdesk.InputError, match='row 2: "unset" is not a number'):
        read(content, header_rows=1)
    assert len(read(content, header_row=1, header_rows=4)) == 28


def test_a_name_that_two_columns_share_is_not_guessed(read):
    with pytest.raises(bvdesk.InputError, match=r'write "y \(column 2\)" or "y \(column 3\)"'):
        read("\n".join(["a,y,y", *ROWS]))
    assert read(None, target="y (column 2)").target.tolist() == NUMBERS[:, 1].tolist()


def with_last_rows(*rows):
    return "\n".join(["name,a,b,y", *(f"person {n},{row}" for n, row in enumerate(ROWS)), *rows])


@pytest.mark.parametrize("name", ["Max", "Min", "Mean", "Median", "All", "N", "SD", "Count", "Total", "Total Recall"])
def test_a_last_row_that_is_only_named_like_a_total_is_kept(read, name):
    frame = read(with_last_rows(f"{name},12.5,70.1,33.3"))
    assert (len(frame), frame.target[-1]) == (41, 33.3)
    assert frame.notes[0].startswith("Kept as data") and "row 42" in frame.notes[0]


STATISTICS = {
    "Max": NUMBERS.max(axis=0),
    "Min": NUMBERS.min(axis=0),
    "Average": NUMBERS.mean(axis=0),
    "Median": np.median(NUMBERS, axis=0),
    "Std. dev.": NUMBERS.std(axis=0),
    "N": [40, 40, 40],
    "Total": NUMBERS.sum(axis=0),
    "All": NUMBERS.sum(axis=0),
}
SUMMARIES = [",".join([name, *(f"{value:.1f}" for value in values)]) for name, values in STATISTICS.items()]


@pytest.mark.parametrize("rows", [*([row] for row in SUMMARIES), SUMMARIES], ids=[*STATISTICS, "all of them"])
def test_rows_that_sum_up_the_others_are_left_out(read, rows):
    assert read(with_last_rows(*rows)).target.tolist() == NUMBERS[:, 2].tolist()


def test_a_namesake_above_a_total_is_kept(read):
    total = ",".join(f"{value:.1f}" for value in NUMBERS.sum(axis=0) + 20)
    assert read(with_last_rows("Max,20,20,20", f"Total,{total}")).lines[-1] == 42


def test_a_namesake_with_a_gap_or_among_words_is_kept(read):
    assert len(read(with_last_rows("Max,,70.1,33.3"))) == 41
    assert (
        len(read("\n".join(["name,a,b,y", *(f"person {n},{row}" for n, row in enumerate(WORDS)), "Max," + WORDS[0]])))
        == 41
    )
