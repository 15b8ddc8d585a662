"""What Windows asks of files and consoles. The tests that need Windows itself also run under Wine."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import bvdesk
from bvdesk.cli import main
from bvdesk.core import safe_write, windows_paths
from bvdesk.core.windows_paths import add_long_path_prefix, find_name_problem, openable_path
from tests.making import command, flats, study

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture(scope="module")
def result():
    return bvdesk.run(study())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("con.csv", '"con" for a device'),
        ("NUL.png", '"NUL" for a device'),
        ("Com1.tar.csv", '"Com1" for a device'),
        ("run 12:30.csv", "cannot hold ':'"),  # which would write to a hidden stream of "run 12"
        ("what?.png", "cannot hold '\\?'"),
    ],
)
def test_a_name_that_windows_would_lose_is_refused(result, tmp_path, monkeypatch, name, cause):
    monkeypatch.setattr(safe_write, "IS_WINDOWS", True)
    with pytest.raises(bvdesk.InputError, match=cause):
        result.export(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["console.csv", "com10.csv", "my.con", "Größe (2) 字.bvd", ".hidden"])
def test_ordinary_names_pass(name):
    assert not find_name_problem(name)


def test_long_paths_get_the_form_that_windows_documents():
    assert add_long_path_prefix(r"C:\a\b") == add_long_path_prefix(r"\\?\C:\a\b") == r"\\?\C:\a\b"
    assert add_long_path_prefix(r"\\server\share\b") == r"\\?\UNC\server\share\b"


def test_a_long_path_with_spaces_and_other_letters_is_read_and_written(tmp_path):
    folder = tmp_path.joinpath(*["Мои данные and 資料 " + "x" * 40] * 5)
    openable_path(folder).mkdir(parents=True)
    flats(openable_path(folder / "квартиры.csv"))
    options = ("--target", "y", "--replicates", 2, "--no-advice", "--out", folder / "итог.bvd")
    diagnosed = command("diagnose", folder / "квартиры.csv", *options)
    assert len(str(folder)) > 260 and diagnosed.exit_code == 0, diagnosed.stderr[-200:]
    for _ in range(2):  # the second replaces the first
        assert command("export", folder / "итог.bvd", folder / "表.csv").exit_code == 0
    assert bvdesk.run(folder / "表.csv.study.toml").table["total"] == pytest.approx(
        bvdesk.load(folder / "итог.bvd").table["total"]
    )
    assert "would replace the input" in command("export", folder / "итог.bvd", folder / "квартиры.csv").stderr


def test_stars_and_a_tilde_are_expanded_in_lists_of_files_and_brackets_never(tmp_path, monkeypatch):
    for name in ("a1.jsonl", "a[1].jsonl", "b.jsonl"):
        (tmp_path / name).touch()
    monkeypatch.setattr(windows_paths, "IS_WINDOWS", True)
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    classified = []
    monkeypatch.setitem(sys.modules, "bvdesk.cli.classify", SimpleNamespace(classify_files=classified.extend))
    monkeypatch.setattr(sys, "argv", ["bvdesk", "classify", "~/a[1].jsonl", "~/b*.jsonl", "~/c?.png"])
    with pytest.raises(SystemExit):
        main()
    assert classified == [tmp_path / name for name in ("a[1].jsonl", "b.jsonl", "c?.png")]


@on_windows
@pytest.mark.parametrize("name", ["held.xlsx", "held.csv"])
def test_a_file_that_excel_holds_open_is_left_whole_with_a_clear_message(result, tmp_path, name):
    import _winapi

    (tmp_path / name).write_bytes(b"old")
    reading_and_writing, others_may_read = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 1
    handle = _winapi.CreateFile(
        str(tmp_path / name), reading_and_writing, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        with pytest.raises(bvdesk.InputError, match="such as Excel, has it open"):
            result.export(tmp_path / name)
        assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [(name, b"old")]
    finally:
        _winapi.CloseHandle(handle)
    result.export(tmp_path / name)
    assert (tmp_path / name).read_bytes() != b"old"


@pytest.mark.parametrize("encoding", ["ascii", "cp866", "cp932"])
def test_a_console_whose_encoding_lacks_our_letters_gets_utf_8(result, tmp_path, encoding):
    result.save(tmp_path / "r.bvd")
    arguments = [sys.executable, "-m", "bvdesk", "export", tmp_path / "r.bvd", tmp_path / "f.png", "--plot", "σ²"]
    ran = subprocess.run(
        arguments, capture_output=True, cwd=Path(__file__).parents[2], env=os.environ | {"PYTHONIOENCODING": encoding}
    )
    assert (ran.returncode, "σ²" in ran.stderr.decode()) == (2, True)
