"""No file holds a table's rows unless its user was told, and none is more open than the table."""

import json
import os
import stat
import warnings

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import bvdesk
from bvdesk.charts.view import View
from bvdesk.core.errors import RowsWarning
from bvdesk.diagnosis.breakdowns import discreet_segments
from bvdesk.diagnosis.checks import UNNAMED_DOMINANT_ROWS
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.export.figures import pages_in_view
from tests.document.privacy.marked import ROWS, TARGET, WORD, holds_marker, staff, staff_study
from tests.making import command

SERIES = [{}, {"learner": {"kind": "tree"}, "sweep": {"parameter": "max_depth", "values": [1, 3]}}]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = staff(tmp_path_factory.mktemp("private") / "staff.csv")
    path.chmod(0o600)
    return path


@pytest.fixture(scope="module")
def result(table):
    return bvdesk.run(staff_study(table, series=SERIES, remedy_seconds=60))


def told(write):
    with warnings.catch_warnings(record=True, action="always") as heard:
        write()
    return " ".join(str(each.message) for each in heard if each.category is RowsWarning)


def test_saving_says_that_the_rows_are_inside(result, table, tmp_path):
    assert f"r.bvd holds the rows of {table}." in told(lambda: result.save(tmp_path / "r.bvd"))
    assert holds_marker(tmp_path / "r.bvd")
    assert told(lambda: result.save(tmp_path / "r.bvd", rows=True)) == ""


def test_a_diagnosis_without_its_rows_says_the_same(result, tmp_path):
    result.save(tmp_path / "r.bvd", rows=False)
    again = bvdesk.load(tmp_path / "r.bvd")
    assert not holds_marker(tmp_path / "r.bvd")
    assert "Row 9 holds" in result.verdict and WORD in " ".join(result.notes)
    (named,) = [check.text for check in result.diagnosis.checks if check.code == "dominant-rows"]
    assert again.verdict == result.verdict.replace(named, UNNAMED_DOMINANT_ROWS.text)
    assert [check.code for check in again.diagnosis.checks] == [check.code for check in result.diagnosis.checks]
    assert again.diagnosis.forecast(200) == result.diagnosis.forecast(200)
    np.testing.assert_equal([again.table, again.leaderboard], [result.table, result.leaderboard])
    assert not any(page.shows_rows for page in pages_in_view(again, View()).values())
    with pytest.raises(bvdesk.InputError, match="saved without its rows"):
        again.worst_rows()
    for name in ("f.svg", "f.html", "f.npz", "f.gif"):
        assert told(lambda name=name: again.export(tmp_path / name, series=2, dpi=30)) == ""
    assert told(lambda: again.save(tmp_path / "again.bvd")) == ""
    assert bvdesk.load(tmp_path / "again.bvd").verdict == again.verdict


@pytest.mark.parametrize("suffix", [".html", ".json", ".csv", ".tex"])
def test_an_export_without_rows_does_not_name_the_row_that_holds_the_error(result, tmp_path, suffix):
    result.export(tmp_path / f"r{suffix}")
    assert not any(b"Row 9 holds" in path.read_bytes() for path in tmp_path.iterdir())


def test_data_from_python_can_be_left_out_too(tmp_path):
    X = np.random.default_rng(0).normal(size=(ROWS, 2))
    X[3, 0] = TARGET
    result = bvdesk.diagnose(Ridge(), X, X[:, 1], cv=3, sample_weight=np.abs(X[:, 0]), advice=False)
    assert "given in Python" in told(lambda: result.save(tmp_path / "with.bvd"))
    result.save(tmp_path / "without.bvd", rows=False)
    assert [holds_marker(tmp_path / name) for name in ("with.bvd", "without.bvd")] == [True, False]
    assert bvdesk.load(tmp_path / "without.bvd").verdict == result.verdict.replace(
        "Row 3 holds 100% of", "A few rows hold most of"
    )


def test_a_rare_class_is_not_named_without_the_rows(table, tmp_path):
    settings = staff_study(table, learner={"kind": "tree"})
    result = bvdesk.run(settings | {"dataset": settings["dataset"] | {"target": "team"}})
    result.save(tmp_path / "r.bvd", rows=False)
    assert not holds_marker(tmp_path / "r.bvd")
    assert {"red", "blue"} < set(tables_of(bvdesk.load(tmp_path / "r.bvd").study)[0].frame.classes)
    assert "shows single rows" in told(lambda: result.export(tmp_path / "f.svg", "answers"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "tex", "npz", "html", "svg"])
def test_an_export_has_no_single_row_by_default(result, tmp_path, suffix):
    assert told(lambda: result.export(tmp_path / f"out.{suffix}")) == ""
    assert not any(map(holds_marker, tmp_path.glob("out.*")))


def test_a_notebook_gets_no_single_row(result):
    assert WORD.lower() not in result._repr_html_().lower()


@pytest.mark.parametrize("suffix", ["npz", "html"])
def test_rows_are_exported_when_asked_for(result, tmp_path, suffix):
    result.export(tmp_path / f"out.{suffix}", rows=True)
    assert holds_marker(tmp_path / f"out.{suffix}")


def test_the_arrays_without_rows_are_the_mean_terms(result, tmp_path):
    result.export(tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        assert arrays["series2_total"].tolist() == result.table["total"][1:].tolist()


def test_every_figure_that_changes_without_the_rows_says_that_it_shows_them(result, tmp_path):
    result.save(tmp_path / "r.bvd", rows=False)
    without = bvdesk.load(tmp_path / "r.bvd")
    pages = pages_in_view(result, View())
    assert {"rows", "answers", "fits", "coefficients", "curves"} < pages.keys()
    for name in pages:
        if not told(lambda name=name: result.export(tmp_path / "a.png", name, series=1, dpi=30)):
            without.export(tmp_path / "b.png", name, series=1, dpi=30)
            assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes(), name


def test_discreet_segments_cover_enough_rows_and_name_no_extreme(result):
    step, frame = result.steps[0][0], tables_of(result.study)[0].frame
    by_age, by_team = (discreet_segments(step, frame, place) for place in (0, 1))
    assert (by_team["segment"].tolist(), by_team["rows"].sum()) == (["blue", "red"], ROWS - 2)
    assert by_age["rows"].tolist() == result.segments("age")["rows"].tolist()
    assert by_age["segment"][0].startswith("up to 0.") and by_age["segment"][-1].startswith("over 0.")


def test_the_commands_name_the_table_and_can_leave_it_out(table, tmp_path):
    (tmp_path / "s.toml").write_text(
        f'replicates = 5\nlearner.kind = "ridge"\n[dataset]\nkind = "table"\nfile = {json.dumps(str(table))}\ntarget = "pay"\n'
        "advice = false"
    )
    said = command("run", tmp_path / "s.toml", "--out", tmp_path / "r.bvd").stderr
    assert f"The data are those of {table}." in said and f"r.bvd holds the rows of {table}." in said
    ended = command("run", tmp_path / "s.toml", "--out", tmp_path / "s.bvd", "--no-rows", "--format", "json")
    assert (holds_marker(tmp_path / "s.bvd"), WORD in ended.stdout) == (False, False)
    for name, options in [
        ("all.pdf", ["--scene", "all"]),
        ("all.html", ["--scene", "all"]),
        ("one.svg", ["--scene", 1]),
    ]:
        assert f"{name} shows single rows of" in command("export", tmp_path / "r.bvd", tmp_path / name, *options).stderr
    command("export", tmp_path / "r.bvd", tmp_path / "rows.npz", "--rows")
    assert holds_marker(tmp_path / "rows.npz")


@pytest.mark.skipif(os.name == "nt", reason="the folder decides")
def test_a_file_with_rows_is_no_more_open_than_the_table(result, table, tmp_path):
    def mode_of(name):
        return stat.S_IMODE((tmp_path / name).stat().st_mode)

    (tmp_path / "usual").touch()
    (tmp_path / "old.bvd").touch(0o666)
    for name in ("new.bvd", "old.bvd"):
        result.save(tmp_path / name, rows=True)
    result.export(tmp_path / "rows.npz", rows=True)
    result.save(tmp_path / "without.bvd", rows=False)
    assert [mode_of(name) for name in ("new.bvd", "old.bvd", "rows.npz")] == [0o600] * 3
    assert mode_of("without.bvd") == mode_of("usual")

    (tmp_path / "new.bvd").rename(tmp_path / "received.bvd")
    bvdesk.load(tmp_path / "received.bvd").save(tmp_path / "copy.bvd", rows=True)
    bvdesk.run(staff_study(staff(tmp_path / "open.csv"), advice=False)).save(tmp_path / "open.bvd", rows=True)
    assert (mode_of("copy.bvd"), mode_of("open.bvd")) == (0o600, mode_of("usual"))
