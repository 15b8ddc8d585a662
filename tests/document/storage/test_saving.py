import errno
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import bvdesk
from bvdesk.diagnosis.results import best_diagnosis
from bvdesk.document.storage.archive import INDEX_LIMIT
from bvdesk.document.storage.result_format import encode_result
from bvdesk.document.storage.saved import load_document
from bvdesk.engine.study.options import MAX_SERIES
from bvdesk.engine.study.sweep import MAX_PAIRS
from bvdesk.export.study_file import save_study
from bvdesk.recognition import taught
from tests.making import command, contents, flats, semeion_rows, study, table_study

SAVED = Path(__file__).parent / "saved"
VERSION_1 = json.loads(
    (SAVED / "version-1-contents.json").read_text("utf-8")
)  # as the version that wrote them read them


def rewritten(path, change):
    """A copy of the version 1 file, with `change` made to its members."""
    with zipfile.ZipFile(SAVED / "version-1.bvd") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["result.json"] = json.loads(members["result.json"])
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_opens_whole(name):
    result, expected = bvdesk.load(SAVED / name), VERSION_1[name]
    assert list(result.table) == list(expected["table"])
    for column, values in expected["table"].items():
        np.testing.assert_equal(result.table[column].tolist(), [np.nan if each is None else each for each in values])
    assert (result.notes, result.diagnosis) == (expected["notes"], None)
    assert ("Run it again" in result.verdict) == bool(expected["verdict"])
    for series in range(1, len(result.steps) + 1):
        assert len(result.plot("all", series).axes) > 2


def test_a_version_1_diagnosis_opens_with_its_data():
    assert bvdesk.load(SAVED / "version-1-table.bvd").study.series[0].dataset.frame.inputs.shape == (40, 2)


def test_version_2_opens_whole():
    document = load_document(SAVED / "version-2.bvd")
    diagnosis, curve = document.scenes
    assert (document.current, curve.script.text, curve.view.step) == (1, "Noise against k", 3)
    assert curve.result.table["total"] == pytest.approx([0.00685327, 0.00899717, 0.17133168, 0.07779829], abs=1e-8)
    assert curve.result.table["dataset.noise"].tolist() == [0.1, 0.1, 0.5, 0.5]
    assert [pin.table["total"][0] for pin in curve.view.pinned] == [0.01812482204426226]
    assert diagnosis.result.table["total"][0] == 0.5392581324000001
    assert best_diagnosis(diagnosis.result).remedies
    assert diagnosis.series.dataset.frame.inputs.shape == (30, 2)


def test_version_3_opens_whole():
    """An earlier bvdesk wrote it: a diagnosis without its rows, a sweep and a drawing."""
    diagnosis, curve, drawing = load_document(SAVED / "version-3.bvd").scenes
    assert not diagnosis.series.dataset.has_rows
    assert curve.result.table["total"].tolist() == [0.03490302883172009, 0.009362184336445159]
    assert (drawing.script.text, drawing.pad.shift, len(drawing.pad.strokes[0])) == ("A seven", 1, 3)
    result = bvdesk.load(SAVED / "version-3.bvd")
    assert result.leaderboard["model"].tolist() == ["ridge", "stump", "constant"]
    assert result.leaderboard["behind_se"].tolist() == [0, 0.07901580850881154, 0.2547268685033711]
    assert (result.diagnosis.finding, len(result.diagnosis.remedies)) == ("near-floor", 9)
    assert (result.diagnosis.error, result.diagnosis.error_se) == pytest.approx((0.087, 0.024), abs=5e-4)


@pytest.mark.parametrize(
    ("series", "behind_se"),
    [((1,), [0]), ((2,), [0]), ((0, 1), [0, 0.25473]), ((2, 1), [0, 0.07902]), ((0, 2), [0, np.nan])],
)
def test_paired_errors_stay_with_their_series_when_the_rows_are_gone(series, behind_se):
    """The series are the constant, ridge and the stump. Each was paired only with ridge."""
    leaderboard = bvdesk.load(SAVED / "version-3.bvd").only(*series).leaderboard
    np.testing.assert_allclose(leaderboard["behind_se"], behind_se, atol=1e-5)


@pytest.mark.parametrize("scene", [0, 4, "all", 1.0, True])
def test_a_wrong_scene_is_refused_with_the_numbers_that_there_are(scene):
    with pytest.raises(bvdesk.SettingError, match="scene: must be a number from 1 to 3, not"):
        bvdesk.load(SAVED / "version-3.bvd", scene)


def test_version_1_taught_digits_open(monkeypatch):
    monkeypatch.setenv("BVDESK_DATA", str(SAVED))
    assert [(lesson.digit, lesson.drawing.ink is None) for lesson in taught.read_taught_digits()] == [
        (7, True),
        (1, False),
    ]


@pytest.mark.parametrize("dataset", ["sinusoid", "digits"])
def test_save_then_open_gives_identical_arrays(tmp_path, dataset):
    result = bvdesk.run(study({"kind": "network", "stop": "best", "iterations": 30}, dataset, ("size", [20, 40])))
    result.save(tmp_path / "r.bvd")
    again = bvdesk.load(tmp_path / "r.bvd")
    assert (again.study, again.notes) == (result.study, result.notes)
    assert list(again.table) == list(result.table)
    np.testing.assert_equal(contents(again.steps), contents(result.steps))


def test_a_saved_study_repeats_exactly_after_its_folder_moves(tmp_path):
    (tmp_path / "a").mkdir()
    np.savetxt(tmp_path / "a" / "d.data", semeion_rows(), "%d")
    result = bvdesk.run(
        study("parzen", {"kind": "digits", "file": tmp_path / "a" / "d.data"}, ("bandwidth", [1 / 3, 2]), seed=2**62)
    )
    save_study(result.study, tmp_path / "a" / "s.toml")
    (tmp_path / "a").rename(tmp_path / "b")
    assert bvdesk.run(tmp_path / "b" / "s.toml").table["bias2"].tolist() == result.table["bias2"].tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: members["result.json"].update(version=99), "version 99, from a newer bvdesk"),
        (lambda members: members["result.json"].update(format="other"), "not a bvdesk result"),
        (lambda members: members.pop("result.json"), "zip file, but not a bvdesk result"),
        (lambda members: members.pop("arrays/0.npy"), "damaged"),
        (lambda members: members.update({"arrays/0.npy": npy(np.zeros(3))}), "wrong shape"),
        (lambda members: members.update({"arrays/0.npy": npy(np.array([{}]))}), "not the array of numbers"),
        (
            lambda members: members.update(
                {"arrays/0.npy": npy(np.zeros(3)).replace(b"(3,), }      ", b"(9999999,), }")}
            ),
            "not the array",
        ),
    ],
)
def test_a_file_that_is_not_whole_is_refused_by_cause(tmp_path, change, message):
    with pytest.raises(bvdesk.InputError, match=message):
        bvdesk.load(rewritten(tmp_path / "r.bvd", change))


@pytest.mark.parametrize(("limit", "low"), [("INDEX_LIMIT", 1000), ("_memory_bytes", lambda: 1_000_000)])
def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, limit, low):
    with zipfile.ZipFile(tmp_path / "r.bvd", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("result.json", " " * 2_000_000)
    monkeypatch.setattr(f"bvdesk.document.storage.archive.{limit}", low)
    with pytest.raises(bvdesk.InputError, match="too large"):
        bvdesk.load(tmp_path / "r.bvd")


def test_the_largest_study_that_may_be_run_fits_a_file(tmp_path):
    """By the size of one step of a diagnosis, which has the most numbers."""
    scoring = ["r2", "neg_mean_absolute_error", "neg_max_error"]
    settings = table_study(flats(tmp_path / "flats.csv"))
    result = bvdesk.run(settings | {"dataset": settings["dataset"] | {"scoring": scoring}})
    step = encode_result(result, lambda _: "arrays/999999.npy")["series"][0][0]
    assert 4 * len(json.dumps(step)) * MAX_SERIES * MAX_PAIRS < INDEX_LIMIT


@pytest.mark.parametrize(("length", "message"), [(5000, "truncated"), (0, "not a bvdesk result")])
def test_a_truncated_file_exits_with_2(tmp_path, length, message):
    (tmp_path / "r.bvd").write_bytes((SAVED / "version-1.bvd").read_bytes()[:length])
    outcome = command("export", tmp_path / "r.bvd", tmp_path / "t.csv")
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "r.bvd").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(bvdesk.InputError, match="No space left"):
        bvdesk.load(SAVED / "version-1.bvd").save(tmp_path / "r.bvd")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("r.bvd", "old")]


def test_being_killed_while_saving_leaves_the_old_file(tmp_path):
    (tmp_path / "r.bvd").write_text("old")
    script = """
import sys, time, numpy, bvdesk
numpy.lib.format.write_array_header_1_0 = lambda *_, **__: (print(flush=True), time.sleep(100))
bvdesk.load(sys.argv[1]).save(sys.argv[2])
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, SAVED / "version-1.bvd", tmp_path / "r.bvd"], stdout=subprocess.PIPE
    ) as saving:
        assert saving.stdout.readline()
        saving.kill()
    assert (tmp_path / "r.bvd").read_text() == "old"


def test_a_missing_folder_is_refused_before_the_run(tmp_path):
    outcome = command("run", "figure-16", "--out", tmp_path / "no" / "r.bvd")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
