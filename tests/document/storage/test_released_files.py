"""Files of format version 2 open whole. The samples are model-made, and use every kind of scene, view and result.

`contents.json` holds the numbers as the release that wrote the samples read them.
"""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import bvdesk
from bvdesk.diagnosis.results import best_diagnosis
from bvdesk.document.storage.autosaves import Work
from bvdesk.document.storage.result_format import encode_result
from bvdesk.document.storage.saved import load_document
from bvdesk.document.storage.table_format import encode_table
from bvdesk.export.scenes import scene_page
from bvdesk.export.size import Size
from bvdesk.prose.blocks import plain_text
from bvdesk.prose.parsing import parse

SAMPLES = Path(__file__).parent / "saved" / "version-2"
EXPECTED = json.loads((SAMPLES / "contents.json").read_text("utf-8"))


@pytest.fixture(scope="module", params=["experiments.bvd", "diagnoses.bvd", "autosave.bvd"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def document(name):
    return Work.read(SAMPLES / name).document if name == "autosave.bvd" else load_document(SAMPLES / name)


@pytest.fixture(scope="module")
def members(name):
    with zipfile.ZipFile(SAMPLES / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def as_json(value):
    return json.loads(json.dumps(value, default=lambda settings: settings.model_dump(mode="json")))


def assert_holds(found, stored, where="it"):
    """Later releases may add keys, but lose or change none. A data file may be found in another folder."""
    if isinstance(stored, dict):
        for key in stored.keys() - {"file"}:
            assert_holds(found[key], stored[key], f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(found) == len(stored), where
        for place, each in enumerate(stored):
            assert_holds(found[place], each, f"{where}[{place}]")
    else:
        assert found == stored, where


def test_the_numbers_are_those_that_were_saved(name, document):
    for scene, expected in zip(document.scenes, EXPECTED[name], strict=True):
        assert scene.stale == expected["stale"]
        for result, numbers in zip(scene.results, expected["results"], strict=True):
            assert result.complete == numbers["complete"]
            for column, values in numbers["table"].items():
                np.testing.assert_equal(
                    result.table[column].tolist(), [np.nan if each is None else each for each in values]
                )
            if diagnosis := numbers["diagnosis"]:
                found = best_diagnosis(result)
                assert (found.finding, found.error) == (diagnosis["finding"], diagnosis["error"])
                assert [remedy.error for remedy in found.remedies] == diagnosis["remedies"]


def test_the_settings_words_and_views_are_those_that_were_saved(document, members):
    index = json.loads(members["result.json"])
    assert document.current == index["current"]
    for scene, stored in zip(document.scenes, index["scenes"], strict=True):
        assert_holds(as_json(scene.study.mapping()), stored["study"]["settings"])
        assert_holds(as_json(scene.script), stored["script"])
        assert plain_text(parse(scene.script.text)) == stored["text"]
        view = {key: value for key, value in stored["view"].items() if key not in ("pinned", "palette")}
        assert scene.view.palette in (stored["view"]["palette"], "classes")  # which some layouts used to impose
        shown = {key: getattr(scene if key == "pad" else scene.view, key) for key in view}
        assert_holds(as_json(shown), view)
        assert len(scene.view.pinned) == len(stored["view"]["pinned"])
        assert len(scene.remembered) == len(stored.get("remembered", ()))


def test_every_array_is_read(document, members):
    def digest(array):
        return hashlib.sha1(np.ascontiguousarray(array).tobytes()).hexdigest()

    read = []
    for result in (result for scene in document.scenes for result in scene.results):
        encode_result(result, lambda array: read.append(digest(array)))
    for dataset in (dataset for study in document.studies() for dataset in study.datasets if dataset.kind == "table"):
        encode_table(dataset.frame, lambda array: read.append(digest(array)))
    stored = {digest(np.load(io.BytesIO(content))) for member, content in members.items() if member.endswith(".npy")}
    assert stored <= set(read)


def test_every_scene_with_something_to_show_is_drawn(document):
    for scene in document.scenes:
        if scene.result or scene.pad:
            assert scene_page(scene, Size()).sheets[0].charts


@pytest.mark.parametrize("study", ["curve.toml", "boosting.toml", "table.toml"])
def test_a_saved_study_repeats_its_numbers(study):
    np.testing.assert_allclose(bvdesk.run(SAMPLES / study).table["total"], EXPECTED[study], rtol=1e-6)
