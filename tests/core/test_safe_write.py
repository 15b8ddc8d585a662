"""Nothing is replaced that is an input, or that the user did not name."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import bvdesk
from bvdesk import reproduction
from bvdesk.core import safe_write
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.known_truth.evaluation import KnownTruthEvaluation
from bvdesk.engine.execution import runner
from bvdesk.engine.study.presets import find_study
from tests.making import command, flats, semeion_rows, study, table_study

STUDY = 'replicates = 3\n[dataset]\nkind = "sinusoid"\ngrid = 24\n[learner]\nkind = "knn"\n'


def quick_table_study(path):
    """Without the costly reference models, which play no part in which files are read and written."""
    return table_study(path, advice=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def quick(seed=0):
    return bvdesk.run(tomllib.loads(STUDY) | {"seed": seed})


def linked(make, name):
    with suppress(OSError):
        make("flats.csv", name)
    if not Path(name).exists():  # Wine only pretends
        pytest.skip("this system makes no links")
    return name


SPELLINGS = {
    "relative": lambda: "flats.csv",
    "absolute": lambda: Path("flats.csv").absolute(),
    "parent": lambda: "../work/flats.csv",
    "case": lambda: "FLATS.Csv",
    "symbolic link": lambda: linked(os.symlink, "link.png"),
    "hard link": lambda: linked(os.link, "link.json"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_output_replaces_the_table(folder, spelling):
    result = bvdesk.run(quick_table_study(flats(Path("flats.csv"))))
    result.save("f.bvd")
    name = SPELLINGS[spelling]()
    before = contents(folder)
    for write in (result.save, result.export, bvdesk.load("f.bvd").export):
        with pytest.raises(bvdesk.InputError, match="would replace the input"):
            write(name)
    assert command("export", "f.bvd", name).exit_code == 2
    assert contents(folder) == before


def test_a_diagnosed_workbook_is_not_replaced_by_its_export(folder):
    pd.read_csv(flats(folder / "flats.csv")).to_excel("flats.xlsx", index=False)
    options = ("--target", "y", "--replicates", 2, "--no-advice", "--out", "f.bvd")
    assert command("diagnose", "flats.xlsx", *options).exit_code == 0
    before = contents(folder)
    assert "would replace the input" in command("export", "f.bvd", "flats.xlsx").stderr
    assert contents(folder) == before


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
@pytest.mark.parametrize(("data", "saved"), [("flats.csv", "f.bvd"), ("data/flats.csv", "results/f.bvd")])
def test_a_result_that_travels_with_its_data_protects_and_reads_them_there(folder, carry, data, saved):
    for name in ("data", "results"):
        (folder / "a" / name).mkdir(parents=True)
    bvdesk.run(quick_table_study(flats(folder / "a" / data))).save(folder / "a" / saved)
    carry(folder / "a", folder / "b")
    for place in "ab":
        assert "would replace the input" in command("export", folder / "b" / saved, folder / place / data).stderr
    flats(folder / "b" / data, rows=70)
    assert len(bvdesk.run(bvdesk.load(folder / "b" / saved).study).steps[0][0].pointwise.bias2) == 70


def test_a_result_that_was_carried_apart_from_its_table_protects_the_copy_beside_it(folder):
    for name in ("data", "elsewhere"):
        Path(name).mkdir()
    bvdesk.run(quick_table_study(flats(Path("data/flats.csv")))).save("f.bvd")
    saved, table = (shutil.copy(name, "elsewhere") for name in ("f.bvd", "data/flats.csv"))
    assert "would replace the input" in command("export", saved, table).stderr


def test_studies_digits_and_saved_results_are_inputs_too(folder):
    Path("s.toml").write_text(STUDY)
    np.savetxt("digits.csv", semeion_rows(), "%d")
    bvdesk.run("s.toml").save("r.json")
    before = contents(folder)
    for write, name in [
        (bvdesk.run("s.toml").save, "s.toml"),
        (bvdesk.load("r.json").export, "r.json"),
        (bvdesk.run(study(dataset={"kind": "digits", "file": "digits.csv"})).export, "digits.csv"),
    ]:
        with pytest.raises(bvdesk.InputError, match="would replace the input"):
            write(name)
    assert contents(folder) == before


def test_a_result_can_be_saved_over_its_own_file(folder):
    quick().save("r.bvd")
    bvdesk.run(bvdesk.load("r.bvd").study.cut_to(2)).save("r.bvd")
    assert bvdesk.load("r.bvd").replicates == 2


def test_the_command_line_refuses_before_it_runs(folder):
    Path("s.toml").write_text(STUDY)
    os.link("s.toml", "s.bvd")
    outcome = command("run", "s.toml", "--out", "s.bvd")
    assert (outcome.exit_code, outcome.stdout, Path("s.toml").read_text()) == (2, "", STUDY)


def test_exporting_again_renews_the_study_file(folder):
    quick(1).export("res.csv")
    quick(2).export("res.csv")
    assert bvdesk.run("res.csv.study.toml").table["total"].tolist() == quick(2).table["total"].tolist()


@pytest.mark.parametrize(
    "edit",
    [lambda text: text.replace("seed = 1", "seed = 5"), lambda text: text + "# mine\n", lambda _: STUDY, lambda _: ""],
)
def test_an_edited_study_file_stops_the_whole_export(folder, edit):
    quick(1).export("res.csv")
    companion = Path("res.csv.study.toml")
    companion.write_text(edit(companion.read_text()))
    before = contents(folder)
    with pytest.raises(bvdesk.InputError, match=r"res\.csv\.study\.toml is in the way"):
        quick(2).export("res.csv")
    assert contents(folder) == before


def test_an_edited_study_file_can_be_run_and_exported_beside_itself(folder):
    quick(1).export("res.csv")
    companion = Path("res.csv.study.toml")
    companion.write_text(edited := "# mine\n" + companion.read_text().replace("seed = 1", "seed = 5"))
    bvdesk.run(companion).export("res.csv")
    assert companion.read_text() == edited
    assert pd.read_csv("res.csv", converters={"total": float}).total.tolist() == quick(5).table["total"].tolist()


def test_a_disk_that_fills_leaves_no_half_export(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    quick(1).export("res.csv")
    before = contents(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(bvdesk.InputError, match="No space left"):
        quick(2).export("res.csv")
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["figure-05.png", "scorecard.md"])
def test_reproduce_replaces_only_its_own_untouched_files(folder, monkeypatch, name):
    monkeypatch.setattr(reproduction, "CLAIMS", ())
    monkeypatch.setattr(reproduction, "RESOURCES", folder)
    Path("figures.toml").write_text('figure-05 = [[{ plot = "fit" }]]')
    assert [command("reproduce", "--out", "ours").exit_code for _ in range(2)] == [0, 0]
    Path("theirs").mkdir()
    for out in ("ours", "theirs"):
        Path(out, name).write_text("mine")
        before = contents(folder)
        outcome = command("reproduce", "--out", out)
        assert (outcome.exit_code, name in outcome.stderr) == (2, True)
        assert contents(folder) == before


def stopped(settings, after, monkeypatch):
    """What the window holds if Stop is pressed after so many replicates."""
    monkeypatch.setattr(runner, "MIN_PARTIAL_INTERVAL", 0)
    monkeypatch.setattr(runner, "MAX_PARTIAL_SHARE", np.inf)
    monkeypatch.setattr(KnownTruthEvaluation, "max_batch_size", 1)
    partials = []
    runner.Run(find_study(settings), on_partial=partials.append).execute(1)
    return bvdesk.Result.of(next(result for result in partials if result.replicates == after))


@pytest.mark.parametrize("after", [1, 2, 7, 15])
@pytest.mark.parametrize("of_table", [False, True])
def test_the_study_file_of_a_stopped_run_repeats_its_numbers(folder, monkeypatch, of_table, after):
    settings = table_study(flats(folder / "flats.csv")) if of_table else study(sweep=("k", [1, 5]))
    stopped(settings | {"replicates": 25}, after, monkeypatch).save("stopped.bvd")
    bvdesk.load("stopped.bvd").export("res.csv")
    bvdesk.run("res.csv.study.toml").save("again.bvd")
    bvdesk.load("again.bvd").export("again.csv")
    assert Path("again.csv").read_text() == Path("res.csv").read_text()


def test_every_export_of_a_stopped_run_gives_the_replicates_that_were_done(folder, monkeypatch):
    result = stopped(study(), 4, monkeypatch)
    for suffix in ("json", "xlsx", "tex", "npz", "png"):
        result.export(f"r.{suffix}")
    document = json.loads(Path("r.json").read_text(encoding="utf-8"))
    assert (document["study"]["replicates"], document["notes"][0]) == (4, "Stopped after 4 of 6 replicates.")
    assert ("replicates", 4) in set(openpyxl.load_workbook("r.xlsx")["Settings"].values)
    assert "% replicates = 4\n" in Path("r.tex").read_text(encoding="utf-8")
    with np.load("r.npz") as maps, Image.open("r.png") as picture:
        assert json.loads(str(maps["study"]))["replicates"] == 4
        assert json.loads(picture.text["Description"])["study"]["replicates"] == 4


def test_a_run_reads_a_table_again_only_once_it_has_changed(folder, monkeypatch):
    readings, loaded = [], Table.loaded
    monkeypatch.setattr(Table, "loaded", lambda table: readings.append(table.contents is None) or loaded(table))
    first = bvdesk.run(quick_table_study(flats(folder / "flats.csv", rows=61)))
    bvdesk.run(first.study)
    assert sum(readings) == 1
    flats(folder / "flats.csv", seed=1)
    again = bvdesk.run(first.study).table["total"].tolist()
    assert again == bvdesk.run(quick_table_study(folder / "flats.csv")).table["total"].tolist()
    assert again != first.table["total"].tolist()


def test_a_saved_diagnosis_runs_without_its_file(folder):
    first = bvdesk.run(quick_table_study(flats(folder / "flats.csv")))
    first.save("f.bvd")
    Path("flats.csv").unlink()
    assert bvdesk.run(bvdesk.load("f.bvd").study).table["total"].tolist() == first.table["total"].tolist()


def test_a_run_reads_edited_digits_again(folder):
    np.savetxt("d.data", rows := semeion_rows(), "%d")
    first, before = bvdesk.run(study(dataset={"kind": "digits", "file": "d.data"})), Path("d.data").stat()
    np.savetxt("d.data", rows[::-1], "%d")
    if os.name == "posix":  # as a copy that keeps its date would be
        os.utime("d.data", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert bvdesk.run(first.study).table["total"].tolist() != first.table["total"].tolist()


def test_a_drive_without_inodes_takes_overwrites_and_still_guards_the_inputs(folder, monkeypatch):
    def stat_without_inode(path, **options):
        mode, _, *others = usual_stat(path, **options)
        return os.stat_result((mode, 0, *others))

    table, usual_stat = flats(folder / "flats.csv"), os.stat
    (folder / "old.txt").write_text("old")
    monkeypatch.setattr(os, "stat", stat_without_inode)
    safe_write.write_atomic(folder / "old.txt", b"new", [table])
    assert (folder / "old.txt").read_text() == "new"
    with pytest.raises(bvdesk.InputError, match="would replace the input"):
        safe_write.write_atomic(Path("FLATS.csv"), b"new", [table])


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["run", "s.toml", "--format", "csv", "--out", "r.bvd"], ["--version"]])
def test_a_full_standard_output_gives_a_message_and_loses_no_result(folder, arguments):
    (folder / "s.toml").write_text(STUDY)
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([sys.executable, "-m", "bvdesk", *arguments], stdout=full, stderr=subprocess.PIPE)
    said = re.sub(rb"\d+ of \d+ replicates\n", b"", ended.stderr)  # a run that has to compile reports its progress
    assert (ended.returncode, said) == (2, b"Error: Cannot write the output: No space left on device.\n")
    assert (folder / "r.bvd").exists() == ("--out" in arguments)
