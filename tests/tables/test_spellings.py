import datetime
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bvdesk
from bvdesk.tables import grid
from bvdesk.tables.cells import parse_number
from tests.making import command

DEFAULT_TARGET = "T (°C)"
RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "T (°C)": RANDOM.normal(20, 9, 40).round(2),
        "price": RANDOM.uniform(500, 90_000, 40).round(2),
        "region": RANDOM.choice(["EU", "NA", "AS"], 40),
        "rooms": RANDOM.integers(1, 30, 40),
    }
)
CLEAN = DATA.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture
def read(read):
    return partial(read, target=DEFAULT_TARGET)


def with_column(name, values):
    return DATA.assign(**{name: values}).to_csv(index=False)


def test_a_clean_file_is_read_as_it_is(read):
    frame = read(CLEAN)
    assert (frame.names, frame.categories, frame.classes) == (("price", "region", "rooms"), (0, 3, 0), ())
    assert [decision.kind for decision in frame.decisions] == ["target_number", "marker_as_category"]
    assert frame.target.tolist() == DATA["T (°C)"].tolist()
    assert frame.inputs[:, [0, 2]].tolist() == DATA[["price", "rooms"]].to_numpy().tolist()


SPELLINGS = {
    "semicolon and decimal comma": DATA.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal comma": DATA.to_csv(index=False, decimal=","),
    "tabs": DATA.to_csv(index=False, sep="\t", lineterminator="\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Survey of flats, spring 2024\n\n,,,\nAuthor:,me\n\n" + CLEAN + "\n,,,\n\n",
    "Excel's hint": "sep=;\n" + DATA.to_csv(index=False, sep=";"),
    "totals": CLEAN + "Total,123,,456\n",
    "unlabelled totals": CLEAN + f"{DATA['T (°C)'].sum():.2f},{DATA.price.sum():.2f},,{DATA.rooms.sum()}\n",
    "statistics": CLEAN + "Total (n=40),123,,456\nMean,3,,4\nSD,1,,2\nNote: a, b are groups\n",
    "totals first": "\n".join([HEADER, f"Total,{DATA.price.sum():.2f},,{DATA.rooms.sum()}", *ROWS]),
    "subtotals": "\n".join(
        [HEADER, *ROWS[:9], f",,EU total,{DATA.rooms[:9].sum()}", *ROWS[9:], f",,AS total,{DATA.rooms[9:].sum()}"]
    ),
    "bare units": "\n".join([HEADER, "deg,euro,name,count", *ROWS]),
    "a unit in each cell": with_column("price", [f"{value} EUR" for value in DATA.price]),
    "numpy's header": "# " + CLEAN,
    "footnote": CLEAN + "\nSource: our own survey\n",
    "units": "\n".join([HEADER, "(°C),[€],,", *ROWS]),
    "repeated header": "\n".join([HEADER, *ROWS[:9], HEADER, "", *ROWS[9:]]),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": DATA.to_csv(),
    "R's row names": "\n".join([HEADER, *(f"{n},{row}" for n, row in enumerate(ROWS, 1))]),
    "thousands and currency": with_column("price", [f"${value:,.2f}" for value in DATA.price]),
    "letter case": CLEAN.replace("EU", "eu", 3),
    "true minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_other_spellings_give_the_same_data(read, content):
    frame = read(content, "other.csv")
    assert (frame, frame.target_name) == (read(CLEAN), "T (°C)")


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods"])
def test_workbooks_give_the_same_result(read, tmp_path, name):
    with pd.ExcelWriter(tmp_path / name, engine="odf" if name == "t.ods" else "openpyxl") as book:
        pd.DataFrame({"About": ["the flats"]}).to_excel(book, sheet_name="Notes")
        DATA.assign(day=datetime.date(2024, 1, 5)).to_excel(
            book, sheet_name="Data", index=False, startrow=3, startcol=2
        )
    assert read(None, name) == read(CLEAN)
    assert read(None, name).lines[0] == 5
    options = ("--target", "t (°c)", "--format", "csv", "--replicates", 2, "--no-advice")
    outputs = [command("diagnose", tmp_path / file, *options).stdout for file in (name, "t.csv")]
    assert outputs[0] == outputs[1]
    assert outputs[0].startswith("series,max_depth,bias2_plus_noise,")


def test_two_columns_with_decimal_commas(read):
    frame = read("x;y\n1,5;28,7\n" + "".join(f"{n},25;{n * n},5\n" for n in range(25)), target="y")
    assert (frame.inputs[0, 0], frame.target[0]) == (1.5, 28.7)


def test_a_question_mark_is_a_missing_number_and_is_reported(read):
    frame = read(with_column("a", [1.5, "?", 2.5, *range(37)]))
    np.testing.assert_array_equal(frame.inputs[:3, -1], [1.5, np.nan, 2.5])
    assert '1 in "a"' in frame.notes[-1]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("customer_id", RANDOM.permutation(9000)[:40], "an id"),
        ("when", [f"{1 + n % 3}.2.2024" for n in range(40)], "a date"),
        ("when", [f"Mar {1 + n % 3}, 2024" for n in range(40)], "a date"),
        ("remark", [f"a remark, number {n}" for n in range(40)], "free text or an id"),
    ],
)
def test_ids_dates_and_free_text_are_left_out_and_named(read, name, values, reason):
    frame = read(with_column(name, values), "other.csv")
    assert frame == read(CLEAN)
    assert f'Columns left out: "{name}" ({reason}). Choosing a type keeps one.' in frame.notes


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [("1.234,5", ",", 1234.5), ("1\u00a0234", ".", 1234), ("12%", ".", 0.12), ("(5)", ".", -5), ("-€3,5", ",", -3.5),
     ("1.32-", ".", -1.32), ("5-", ".", None),
     ("1,5", ".", None), ("1,23,456", ".", 123456), ("1.2.2024", ",", None), ("0,123", ".", None), ("1E-3", ".", 0.001)],
)  # fmt: skip
def test_numbers(text, mark, value):
    assert parse_number(text, mark) == value


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("\n".join([HEADER, *ROWS[:5]]), "Too few rows: 5"),
        (with_column("T (°C)", 3), "is constant"),
        (CLEAN.replace("T (", "U ("), r'target: unknown column "T \(°C\)"'),
        (with_column("a", [*range(39), "inf"]), 'Column "a", row 41: "inf" is infinite'),
        (with_column("a", [1, "12abc", *RANDOM.random(38)]), 'row 3: "12abc" is not a number'),
        (
            DATA[["rooms"]].assign(**{"T (°C)": [f"{n + 1},234" for n in range(40)]}).to_csv(sep=";"),
            "decimal mark or a thousands",
        ),
        (CLEAN + "1,2,EU,3,4\n", "Row 42 has 5 fields"),
        ("x,T (°C)\n" + "".join(f"{n % 9},{n},44\n" for n in range(30)), "also the decimal mark"),
        (with_column("a", ["60", *(f"{n}%" for n in range(39))]), "lacks the %"),
        (with_column("a", [*["<0.5"] * 26, *(n / 4 for n in range(14))]), 'also "<0.5"'),
        (CLEAN + "1,2\n", "Row 42 has 2 fields"),
        (CLEAN + '1,"2,EU,3\n', "row 42: .* a quotation mark that is never closed"),
        (CLEAN + '1,"2\n', "row 42: a quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\x81\x8d", "is a picture"),
        (bytes(range(256)) * 9, "not text"),
        (",".join(["x"] * 120_000), "too many columns"),
    ],
    ids=lambda value: None if len(value) < 40 else "table",
)
def test_bad_tables_name_the_cause(read, content, message):
    with pytest.raises(bvdesk.InputError, match=message):
        read(content)


def test_the_reading_can_be_overruled(read):
    frame = read(
        with_column("a", [1, "12abc", *RANDOM.random(38)]),
        types={"a": "number", "rooms": "category", "price": "ignore"},
    )
    assert (frame.names, frame.categories[1] > 3, np.isnan(frame.inputs[1, 2])) == (
        ("region", "rooms", "a"),
        True,
        True,
    )
    assert read(CLEAN.replace("°", "Ж").encode("cp1251"), encoding="cp1251", target="T (ЖC)") == read(
        CLEAN, "clean.csv"
    )
    assert read("\n".join(ROWS), target="column 1").target.tolist() == DATA["T (°C)"].tolist()


def test_limits_are_enforced_before_reading(read, tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(grid.FILE_LIMIT + 1_000_000)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    for content, name, message in (
        (None, "big.csv", "limit is 500 MB"),
        (None, "far.xlsx", "cells"),
        ("1\n" * 3_000_000, "t.csv", "rows"),
    ):
        with pytest.raises(bvdesk.InputError, match=message):
            read(content, name)


def test_column_names_stay_text_everywhere(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN.replace("T (°C)", "<b>$x$</b> 50%_a"), encoding="utf-8")
    command(
        "diagnose", tmp_path / "t.csv", "--target", "<b>$x$</b> 50%_a", "--replicates", 2, "--out", tmp_path / "r.bvd"
    )
    (tmp_path / "t.csv").unlink()
    result = bvdesk.load(tmp_path / "r.bvd")
    result.export(tmp_path / "f.svg", "maps")
    assert "&lt;b&gt;$x$&lt;/b&gt; 50%_a" in (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert str(tmp_path) not in (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert bvdesk.run(result.study).table["total"].tolist() == result.table["total"].tolist()


def test_valid_utf_8_is_never_taken_for_another_encoding(read):
    assert read("a,b\n−3.5,1\n" + "".join(f"{n * n}.5,{n % 7}\n" for n in range(30)), target="a").target[0] == -3.5


@pytest.mark.parametrize(
    ("labels", "classes"),
    [("Y y N n", 2), ("YES NO NA", 2), ("M F NA", 2), ("yes no -", 2), ("AA Aa aa", 3), ("EU NA AS", 3)],
)
def test_spellings_of_classes(read, labels, classes):
    assert len(read(with_column("y", (labels.split() * 20)[:40]), target="y").classes) == classes


def test_other_marks_inside_cells_and_real_counts_do_not_mislead(read):
    frame = read(
        DATA.assign(region=DATA.region + "|x;y", year=range(1980, 2020), OrderNo=DATA.index * 7).to_csv(index=False)
    )
    assert frame.names == ("price", "region", "rooms", "year")
    assert (
        read("# a b y\n" + "".join(f"{n * n} {n % 4}.5 {n % 7}.25\n" for n in range(30)), target="b").target[1] == 1.5
    )
