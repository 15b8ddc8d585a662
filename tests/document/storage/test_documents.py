"""The .bvd file as a container of scenes."""

import json
import zipfile
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bvdesk
from bvdesk.charts.view import ChangeFrom, StepKey, View
from bvdesk.charts.zoom import Zoom
from bvdesk.document import Document, Scene, edits
from bvdesk.document.script import Script
from bvdesk.document.storage.archive import read_archive
from bvdesk.document.storage.migrations import migrated
from bvdesk.document.storage.packed import zstd
from bvdesk.document.storage.saved import array_bytes, load_document, save_document
from bvdesk.engine.study.presets import find_study, preset
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.export.figures import draw_page, pages_in_view
from bvdesk.export.size import Size
from bvdesk.recognition.own_digit import OwnDigit
from tests.document.comparing import contents
from tests.document.storage.test_damaged_files import odd_values, with_one_value_replaced
from tests.making import command, drawn, flats, pad_of, study, table_study

SAVED = Path(__file__).parent / "saved"
SMALL = {"kind": "sinusoid", "grid": 24}


def index_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("result.json"))


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    """A view with nothing at its default, a result that is also a pin, a shared table, and a study that cannot run."""
    table = table_study(flats(tmp_path_factory.mktemp("data") / "flats.csv"))
    pinned = bvdesk.run(study(dataset=SMALL | {"size": 50}, sweep=("k", [1, 3])))
    result = bvdesk.run(study(dataset=SMALL, sweep=("k", [1, 3, 9]), series=[{}, {"label": "other"}]))
    zoom, pins = Zoom(0.25, 0.5, 0.5), (pinned, result)
    view = View(1, 2, 3, 7, ("total",), True, "1/k", "paper", False, False, False, False, zoom, "segments", 1, pins)
    what_if = WhatIf(moved=((3, 0.5, 0.25),), removed=(7,), added=((1, -1, 1),))
    view = replace(view, layout="hands-on", compared=(StepKey(0, 1), StepKey(1, None)), what_if=what_if)
    view = replace(view, panels=("fit", "dartboard"), second_point=4, own_scale=True, pile=2, trained_to=30)
    view = replace(
        view, turned_to="fit", enlarged="dartboard", boundary_on_errors=True, marks_best=False, slice_input=2
    )
    view = replace(view, change_from=ChangeFrom(0, "best", 0), own_digit=OwnDigit.from_drawing(drawn(4)))
    pad = pad_of(drawn(4).strokes, references=5, shift=1, charts="match")
    assert all(getattr(view, field.name) != field.default for field in fields(View))
    diagnosis = bvdesk.run(table | {"series": [{}, {"learner": {"kind": "tree"}}]})
    scenes = (
        edits.choose_sweep(Scene.of(diagnosis.study, diagnosis), "k"),
        Scene(
            result.study,
            result,
            view,
            Script(title="T", text="<b>Größe</b>\n\0", question="?", choices=("a", "b"), answer=2, controls=()),
            one_dataset=False,
        ),
        edits.set_dataset(Scene.of(pinned.study, pinned), "size", 2),
        edits.set_learner(Scene.of(find_study(table)), "k", 500),
        edits.set_pad(Scene.of(pinned.study), pad),
        *load_document(SAVED / "version-4.bvd").scenes[1:],
    )
    return Document(scenes, current=1)


def test_every_scene_comes_back_whole(lecture, tmp_path):
    save_document(lecture, tmp_path / "r.bvd")
    assert contents(load_document(tmp_path / "r.bvd")) == contents(lecture)


@pytest.mark.parametrize("name", bvdesk.presets())
def test_every_preset_is_saved_before_it_has_run(name, tmp_path):
    save_document(document := Document((Scene.of(preset(name)),)), tmp_path / "r.bvd")
    assert contents(load_document(tmp_path / "r.bvd")) == contents(document)


def test_each_result_and_table_is_stored_once(lecture, tmp_path):
    save_document(lecture, tmp_path / "r.bvd")
    index = index_of(tmp_path / "r.bvd")
    assert (index["version"], len(index["results"]), len(index["tables"])) == (4, 3, 1)
    with zipfile.ZipFile(tmp_path / "r.bvd") as archive:
        stored = sum(len(zstd.decompress(archive.read(name))) for name in archive.namelist()[1:])
    assert stored < 1.1 * sum(array_bytes(scene.result) for scene in lecture.scenes[:3])


def test_a_table_that_was_left_is_not_handed_out_with_the_file(tmp_path):
    scene = edits.choose_dataset(Scene.of(find_study(table_study(flats(tmp_path / "private.csv")))), "curve")
    save_document(Document((scene,)), tmp_path / "r.bvd")
    index = index_of(tmp_path / "r.bvd")
    assert (index["tables"], "private" in json.dumps(index)) == ([], False)


@pytest.mark.parametrize("plot", ["curves", "fit", "point"])
def test_an_export_shows_what_the_saved_window_showed(lecture, tmp_path, plot):
    save_document(lecture, tmp_path / "r.bvd")
    bvdesk.load(tmp_path / "r.bvd").save(tmp_path / "again.bvd")
    shown = pages_in_view(lecture.scene.result, lecture.scene.view)[plot]
    expected = draw_page(shown, Size())

    def drawn(figure):
        axes, texts = figure.axes[0], figure.findobj(lambda artist: hasattr(artist, "get_text"))
        lines = [line.get_xydata().tobytes() for line in axes.lines]
        return axes.get_xlim(), axes.get_yscale(), lines, [text.get_text() for text in texts]

    for name in ("r.bvd", "again.bvd"):
        assert drawn(bvdesk.load(tmp_path / name).plot(plot)) == drawn(expected)


def test_the_command_exports_the_pins_and_the_zoom(lecture, tmp_path):
    save_document(lecture, tmp_path / "r.bvd")
    assert command("export", tmp_path / "r.bvd", tmp_path / "f.svg").exit_code == 0
    assert (tmp_path / "f.svg").read_text(encoding="utf-8").count(">pinned: ") == 1
    low, high = lecture.scene.result.plot("fit").axes[0].get_xlim()
    zoomed = bvdesk.load(tmp_path / "r.bvd").plot("fit", series=1, value=3).axes[0].get_xlim()
    assert zoomed == pytest.approx((low + 0.25 * (high - low), low + 0.75 * (high - low)))


def test_a_scene_without_a_result_is_refused_by_cause(lecture, tmp_path):
    save_document(Document((lecture.scenes[3],)), tmp_path / "r.bvd")
    outcome = command("export", tmp_path / "r.bvd", tmp_path / "t.csv")
    assert outcome.exit_code == 2 and "r.bvd holds a study, but no result yet" in outcome.stderr


def test_one_result_is_not_saved_over_the_scenes_that_it_came_from(lecture, tmp_path):
    save_document(lecture, tmp_path / "r.bvd")
    with pytest.raises(bvdesk.InputError, match="would replace"):
        bvdesk.load(tmp_path / "r.bvd").save(tmp_path / "r.bvd")
    assert len(load_document(tmp_path / "r.bvd").scenes) == len(lecture.scenes)


@pytest.mark.parametrize("name", ["version-1.bvd", "version-1-table.bvd"])
def test_a_version_1_file_becomes_one_scene_and_can_be_saved_again(name, tmp_path):
    document = load_document(SAVED / name)
    (scene,) = document.scenes
    assert (scene.study, scene.is_finished) == (scene.result.study, True)
    save_document(document, tmp_path / "r.bvd")
    assert contents(load_document(tmp_path / "r.bvd")) == contents(document)


def test_the_migration_lists_a_shared_table_once():
    old = index_of(SAVED / "version-1-table.bvd")
    series = old["study"].get("series", [old["study"]])[0]
    table = old["tables"][0]
    old |= {"study": {"series": [series] * 3}, "tables": [table, table | {"target_name": "z"}, table]}
    with read_archive(SAVED / "version-1-table.bvd") as (_, get):
        new = migrated(old, get, put=None)
    assert (len(new["tables"]), new["scenes"][0]["study"]["tables"]) == (2, [0, 1, 0])


@pytest.fixture(scope="module")
def members(lecture, tmp_path_factory):
    save_document(lecture, path := tmp_path_factory.mktemp("saved") / "r.bvd")
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@settings(max_examples=200)
@given(st.integers(0, 9999), odd_values)
def test_a_document_with_one_odd_value_opens_or_is_refused(members, tmp_path, choose, value):
    index = json.loads(members["result.json"])
    index |= with_one_value_replaced({key: index[key] for key in ("current", "scenes", "routes")}, choose, value)
    with zipfile.ZipFile(tmp_path / "f.bvd", "w") as archive:
        for name, content in (members | {"result.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    with suppress(bvdesk.InputError):
        scene = load_document(tmp_path / "f.bvd").scene
        assert scene.series
        assert scene.result is None or pages_in_view(scene.result, scene.view)
