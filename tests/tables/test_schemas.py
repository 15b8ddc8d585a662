"""Formats that declare their columns."""

import datetime
import io
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from arro3.core import Array, Table
from arro3.io import write_ipc, write_parquet
from scipy.io.arff import loadarff

import bvdesk
from bvdesk.tables import grid

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(1, 9, (2, 60)).round(2)


@pytest.mark.parametrize("write", [write_parquet, write_ipc])
@pytest.mark.parametrize("index", [["__index_level_0__"], ["flat"], ["flat", "__index_level_1__"]])
def test_a_data_frames_index_is_no_input(read, write, index):
    columns = {"x": X, "y": Y} | {name: RANDOM.permutation(120)[:60] for name in index}
    table = Table.from_pydict({name: Array(values) for name, values in columns.items()})
    write(
        table.with_schema(table.schema.with_metadata({"pandas": json.dumps({"index_columns": index})})),
        out := io.BytesIO(),
    )
    frame = read(out.getvalue())
    assert frame.names == ("x",)
    assert f'"{index[0]}" (a data frame\'s index)' in frame.notes[-1]
    assert read(None, types={index[0]: "number"}).names == ("x", index[0])


ARFF = '@relation t\n@attribute day date "yyyy-MM-dd"\n@attribute x integer\n@attribute y real\n@data\n' + "".join(
    f"{day:%Y-%m-%d},{x},{y}\n" for day, x, y in zip(pd.date_range("2020", periods=60), X, Y, strict=True)
)


@pytest.mark.parametrize(
    "change",
    [("", ""), ("x integer", "x INTEGER [1,9]"), ("@attribute ", "@ATTRIBUTE\t"), ("real", "real % metres"),
     (' "yyyy-MM-dd"', ""), ("day date", "'the date' DATE"), ("\n2020", ",\n2020"), ("\n", "\r"), (",", "  ")],
)  # fmt: skip
def test_arff_with_a_date_and_with_fractions_among_integers_reads_as_in_scipy(read, change):
    expected, _ = loadarff(io.StringIO(ARFF))
    frame = read(ARFF.replace(*change))
    assert (frame.inputs.T.tolist(), frame.target.tolist()) == ([expected["x"].tolist()], expected["y"].tolist())
    assert "(a date)" in frame.notes[-1]


def test_declared_classes_are_taken_as_they_are(read):
    rows = "".join(f"{x},{label}\n" for x, label in zip(X, ["yes"] * 54 + ["Yes", "NA", "-"] * 2, strict=True))
    assert len(read("@relation t\n@attribute x real\n@attribute y {yes,Yes,NA,-}\n@data\n" + rows).classes) == 4


def test_a_declared_category_that_is_never_known_is_left_out(read):
    rows = "".join(f"'?',{x},{y}\n" for x, y in zip(X, Y, strict=True))
    assert read("@relation t\n@attribute a {'?',b}\n@attribute x real\n@attribute y real\n@data\n" + rows).names == (
        "x",
    )


@pytest.fixture(params=["t.sav", "t.zsav", "t.dta"])
def survey(request, tmp_path):
    """The name of a file in which the fourth of every four answers is declared missing."""
    is_stata = request.param == "t.dta"
    refused = "a" if is_stata else 4
    data = pd.DataFrame(
        {
            "region": [1, 2, 3, refused] * 15,
            "trust": [1, 2, 7, refused] * 15,
            "day": [datetime.date(2020, 1 + n % 12, 1) for n in range(60)],
            "y": Y,
        }
    )
    labels = {
        "column_labels": {"y": "Hourly wage"},
        "variable_value_labels": {
            "region": {1: "Nord", 2: "Süd", 3: "West", refused: "refused"},
            "trust": {1: "none", 7: "full"},
        },
    }
    if is_stata:
        pyreadstat.write_dta(data, tmp_path / "t.dta", missing_user_values={"region": ["a"], "trust": ["a"]}, **labels)
    else:
        missing = {"region": [4], "trust": [{"lo": 3, "hi": 5}]}
        pyreadstat.write_sav(
            data, tmp_path / request.param, missing_ranges=missing, compress="z" in request.param, **labels
        )
    return request.param


def test_spss_and_stata_files_keep_their_labels_and_missing_values(read, survey):
    frame = read(None, survey, target="hourly wage")
    assert (frame.names, frame.labels) == (("region", "trust"), (("Nord", "Süd", "West"), ()))
    np.testing.assert_array_equal(frame.inputs[:4], [[0, 1], [1, 2], [2, 7], [np.nan, np.nan]])
    assert (frame.target_name, frame.target.tolist()) == ("y", Y.tolist())
    assert "marks a missing value: rows 5, 9, 13" in frame.notes[0]


def test_labelled_codes_can_be_classes_or_numbers(read, survey):
    assert read(None, survey, target="region").classes == ("Nord", "Süd", "West")
    assert read(None, survey, types={"region": "number"}).inputs[:3, 0].tolist() == [1, 2, 3]


def test_rows_beyond_the_limit_are_refused_and_not_cut_off(read, survey, monkeypatch):
    monkeypatch.setitem(grid.LIMITS, "rows", 40)
    with pytest.raises(bvdesk.InputError, match="too many rows"):
        read(None, survey)


def test_a_measurement_that_is_labelled_as_no_answer_is_missing(read, tmp_path):
    ages = pd.DataFrame({"age": [*range(40, 95), *[99] * 4, 97], "y": Y})
    pyreadstat.write_sav(ages, tmp_path / "a.sav", variable_value_labels={"age": {97: "97 or more", 99: "No answer"}})
    frame = read((tmp_path / "a.sav").read_bytes())
    assert (np.isnan(frame.inputs).sum(), np.nanmax(frame.inputs)) == (4, 97)
