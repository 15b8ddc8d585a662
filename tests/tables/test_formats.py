"""From a file to a grid."""

import bz2
import gzip
import io
import lzma
import zipfile
from unittest.mock import Mock

import numpy as np
import openpyxl
import pandas as pd
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_ipc, write_parquet
from joblib.externals.loky import ProcessPoolExecutor

import bvdesk
from bvdesk.core import workers
from bvdesk.tables import formats, grid
from bvdesk.tables.options import ReadingOptions
from bvdesk.tables.reading import read_frame

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "x": RANDOM.uniform(1, 9, 120).round(3),
        "note": RANDOM.choice(["a b", "c"], 120),
        "y": RANDOM.random(120).round(2),
    }
)
CSV = DATA.to_csv(index=False, lineterminator="\n")


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def arrow(write):
    note = Array(DATA.note.tolist(), DataType.string()).cast(DataType.dictionary(DataType.int32(), DataType.string()))
    write(
        Table.from_pydict({"x": Array(DATA.x.to_numpy()), "note": note, "y": Array(DATA.y.to_numpy())}),
        out := io.BytesIO(),
    )
    return out.getvalue()


def workbook(change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in [list(DATA), *DATA.values.tolist()]:
        book.active.append(row)
    change(book.active)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def format_far_corner(sheet):
    sheet["AMJ1048576"].number_format = "0.0"


FORMATS = {
    "t.csv.gz": lambda: gzip.compress(CSV.encode()),
    "t.csv.bz2": lambda: bz2.compress(CSV.encode()),
    "t.csv.xz": lambda: lzma.compress(CSV.encode()),
    "t.zip": lambda: zipped(t_csv=CSV, readme_txt="Hello"),
    "t.parquet": lambda: arrow(write_parquet),
    "t.feather": lambda: arrow(write_ipc),
    "workbook.csv": workbook,
    "text.xlsx": CSV.encode,
    "formatted.xlsx": lambda: workbook(format_far_corner),
    "no-mark.txt": lambda: CSV.encode("utf-16-le"),
    "t.arff": lambda: (
        "% x\r\n@RELATION t\r\n@attribute x real\r\n@attribute 'note' {'a b', c}\r\n@attribute y numeric\r\n@data\r\n"
        + "".join(f"{x}, '{note}', {y}\r\n" for x, note, y in DATA.values)
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_format_is_told_by_the_content(read, name):
    frame = read(FORMATS[name](), name)
    assert frame == read(CSV, "clean.csv")
    assert frame.inputs[:, 0].tolist() == DATA.x.tolist()


def test_text_called_a_workbook_and_an_arff_file(case, cases):
    assert case("tsv.xls").target.tolist() == pd.read_csv(cases / "tsv.xls", sep="\t").y.tolist()
    frame = case("tiny.arff", target="kind")
    assert (frame.inputs.shape, frame.inputs[0].tolist(), frame.classes) == ((60, 3), [28.2, 3.36, 17], ("hi", "lo"))


def test_a_declared_category_of_numbers_stays_one(read):
    rows = "".join(f"{n % 3 * 5},{n}.5\n" for n in range(30))
    assert read("@relation t\n@attribute a {0,5,10}\n@attribute y real\n@data\n" + rows).categories == (3,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"$FL2@(#) IBM SPSS\0", "an SPSS file that cannot be read"),
        (b"<stata_dta><header>", "a Stata file that cannot be read"),
        (b"<html><table><tr><td>1", "HTML"),
        (b'[{"x": 1, "y": 2}]', "JSON"),
        (b"PAR1\x15\x00\x00", "a Parquet file that cannot be read"),
        (b"@relation t\n@attribute y real\n@data\n1,2\n", "an ARFF file that cannot be read"),
        (gzip.compress(CSV.encode())[:99], "damaged"),
        (zipped(a_csv=CSV, b_csv=CSV), "2 tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(bvdesk.InputError, match=message):
        read(content)


@pytest.mark.parametrize("position", [281, 400])  # at which arro3 0.9 aborts the process, and panics
def test_a_damaged_parquet_file_gives_one_error_and_prints_nothing(read, capfd, position):
    write_parquet(Table.from_pydict({"x": Array(np.arange(30.0))}), buffer := io.BytesIO())
    content = bytearray(buffer.getvalue())
    content[position] = 0xFF
    with pytest.raises(bvdesk.InputError):
        read(bytes(content), "t.parquet")
    assert capfd.readouterr().err == ""


def test_a_parquet_file_is_read_in_a_worker_of_joblib(tmp_path, capfd):
    (tmp_path / "t.parquet").write_bytes(arrow(write_parquet))
    with ProcessPoolExecutor(1) as executor:
        frame = executor.submit(read_frame, ReadingOptions(file=str(tmp_path / "t.parquet"), target="y")).result()
    assert len(frame) == len(DATA)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("error", [OSError(), bvdesk.InputError(workers.WORKER_DIED)])
def test_a_parquet_file_is_read_where_no_worker_starts(read, monkeypatch, error):
    monkeypatch.setattr(workers, "_Worker", Mock(side_effect=error))
    assert len(read(arrow(write_parquet), "t.parquet")) == len(DATA)


def test_the_limit_holds_for_what_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(formats, "FILE_LIMIT", 1_000_000)
    with pytest.raises(bvdesk.InputError, match="once it is unpacked"):
        read(gzip.compress(b"1,2\n" * 300_000))


def test_the_limit_is_on_cells(read, monkeypatch):
    wide = pd.DataFrame(np.random.default_rng(1).random((25, 1107)).round(3)).add_prefix("x")
    assert read(wide.to_csv(index=False), target="x1106").inputs.tolist() == wide.to_numpy()[:, :-1].tolist()
    monkeypatch.setitem(grid.LIMITS, "cells", 25 * 1107)
    with pytest.raises(bvdesk.InputError, match="too many cells"):
        read(None, target="x1106")


def test_a_guessed_encoding_is_named_and_can_be_chosen(case, read):
    assert "read as Windows-1252" in case("cp1251.csv").notes[0]
    chosen = case("cp1251.csv", encoding="cp1251")
    assert (chosen.names, len(chosen.notes)) == (("город", "площадь"), 1)
    assert len(read(CSV.replace("note", "größe")).notes) == len(read(CSV).notes) == 1


def test_runs_of_blanks_and_tabs(case, cases):
    blanks, tabs = case("blanks_and_tab.data", target="column 1"), case("double_tab.txt", target="column 3")
    expected = pd.read_csv(cases / "blanks_and_tab.data", sep=r"\s+", header=None)
    assert (blanks.categories, blanks.inputs[:, :2].tolist()) == ((0, 0, 2), expected[[1, 2]].values.tolist())
    assert np.column_stack([tabs.inputs, tabs.target]).tolist() == np.loadtxt(cases / "double_tab.txt").tolist()


def test_an_empty_cell_between_tabs_is_a_missing_value(read):
    gaps = DATA.assign(x=DATA.x.mask(DATA.index % 7 == 3))
    np.testing.assert_array_equal(read(gaps.to_csv(index=False, sep="\t")).inputs[:, 0], gaps.x)


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("cells", [{40: '"', 60: '"'}, {40: '"', 41: '"'}, {9: '"'}, {9: '"big" one', 30: '12"'}])
def test_stray_quotation_marks_swallow_no_rows(read, separator, cells):
    rows = [f"{x}{separator}{cells.get(n, note)}{separator}{y}" for n, (x, note, y) in enumerate(DATA.values)]
    frame = read("\n".join([separator.join(DATA), *rows]))
    assert frame.target.tolist() == DATA.y.tolist()
    assert frame.decisions[0].rows[0] == min(cells) + 2


def test_a_cell_of_several_lines_is_one_row_as_in_a_spreadsheet(read):
    long = DATA.assign(note=DATA.note.replace("a b", "a,\nb,\nc"), x=[*DATA.x[:-1], "oops"])
    with pytest.raises(bvdesk.InputError, match="row 121:"):
        read(long.to_csv(index=False))
    assert read(None, types={"x": "number"}).lines.tolist() == list(range(2, 122))


def test_merged_cells_read_as_they_look(case):
    merged = case("merged.xlsx", group="patient")
    assert merged == case("unmerged.xlsx", group="patient")
    assert np.bincount(merged.groups).tolist() == [8] * 20


def test_a_merged_title_is_not_a_header(read):
    def add_title(sheet):
        sheet.insert_rows(1)
        sheet["A1"] = "Flats"
        sheet.merge_cells("A1:C1")

    frame = read(workbook(add_title), "t.xlsx")
    assert (frame, frame.decisions[0].rows) == (read(CSV), (2,))


def test_text_in_a_sheet_is_read_as_in_a_csv(case, cases, read):
    as_text = pd.read_excel(cases / "textnum.xlsx", dtype=str).to_csv(index=False, sep=";")
    assert case("textnum.xlsx") == read(as_text)
    assert case("textnum.xlsx").target[:2].tolist() == [671, 1106]


def test_a_sheets_own_numbers_take_no_decimal_mark(read):
    def type_commas(sheet):
        sheet["A3"], sheet["C3"] = "1.106", "0,5"

    frame = read(workbook(type_commas), "t.xlsx")
    assert (frame.inputs[:3, 0].tolist(), frame.target[1]) == ([DATA.x[0], 1106, DATA.x[2]], 0.5)
    in_doubt = read(workbook(lambda sheet: sheet.cell(3, 1, "1.106")), "doubt.xlsx")
    assert in_doubt.inputs[1, 0] == 1.106
    assert '"1.106" is read with a decimal point' in in_doubt.notes[-1]


def test_merged_cells_of_a_table_that_starts_further_right(read):
    def move_and_merge(sheet):
        sheet.move_range("A1:C121", rows=2, cols=3)
        sheet.merge_cells("D4:D6")

    assert read(workbook(move_and_merge), "t.xlsx").inputs[:4, 0].tolist() == [*[DATA.x[0]] * 3, DATA.x[3]]


def test_a_smaller_sheet_is_read_if_only_it_names_the_target(read):
    def add_a_larger_sheet(sheet):
        larger = sheet.parent.create_sheet("Log")
        for row in range(300):
            larger.append([row, row, row])

    assert read(workbook(add_a_larger_sheet), "t.xlsx") == read(CSV)


def test_durations_of_either_sign(read):
    seconds = np.arange(-15, 15) * 4000.5
    columns = {"lap": Array((1000 * seconds).astype(int)).cast(DataType.duration("ms")), "y": Array(seconds + 1)}
    write_parquet(Table.from_pydict(columns), out := io.BytesIO())
    assert read(out.getvalue(), "t.parquet").inputs[:, 0].tolist() == seconds.tolist()
