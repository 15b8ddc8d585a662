import json
import zipfile
from dataclasses import replace

import pytest

from bvdesk.core.errors import InputError
from bvdesk.document import Document, Scene, edits, scene_order
from bvdesk.document.assignment import Assignment
from bvdesk.document.questions.hand_in import HandIn
from bvdesk.document.questions.keys import key_of
from bvdesk.document.questions.withholding import without_answers
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import load_document, save_document
from bvdesk.engine.study.presets import find_study
from bvdesk.export.handout import to_handout
from bvdesk.export.scenes import scene_page
from bvdesk.export.size import Size
from tests.document.questions.asking import asking, run
from tests.document.questions.simulations import curve_study
from tests.making import flats, table_study

SECRETS = {"text": "SECRET explanation", "notes": "SECRET notes"}


@pytest.fixture(scope="module")
def worksheet():
    number = asking(run(curve_study(seed=1, replicates=50) | {"description": "SECRET"}), column="variance", at=9)
    number = replace(number, view=replace(number.view, layout="chosen", panels=("fit", "curves")))
    scripts = {
        "0,12": number.script.with_settings(SECRETS | {"task": "Move the slider."}),
        "B": Script(question="Which?", choices=("less", "more"), answer=2, task="SECRET task", **SECRETS),
        "Zoë's <b>\nwords": Script(question="Why?", kind="sentences", choices=("left over",), **SECRETS),
    }
    return Document(tuple(replace(number, script=script, response=text) for text, script in scripts.items()))


def with_index(path, change):
    """Rewrite a saved document's index."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["result.json"])
    change(index)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"result.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def test_questions_and_responses_survive_saving(worksheet, tmp_path):
    document = replace(worksheet, assignment=Assignment(id="w1", student="007", name="Zoë"))
    save_document(document, tmp_path / "a.bvd")
    loaded = load_document(tmp_path / "a.bvd")
    assert loaded.assignment == document.assignment
    for before, after in zip(document.scenes, loaded.scenes, strict=True):
        assert (after.script, after.response, key_of(after)) == (before.script, before.response, key_of(before))


@pytest.mark.parametrize(
    "change",
    [
        lambda index: index["scenes"][0].update(response=3),
        lambda index: index["scenes"][0]["script"].update(kind="essay"),
        lambda index: index["scenes"][0]["script"].update(key="variance"),
        lambda index: index["scenes"][0]["script"]["key"].update(at={"a": 1}),
        lambda index: index.update(assignment=["007"]),
        lambda index: index.update(assignment={"id": "w1"}),
    ],
)
def test_a_damaged_question_is_refused(worksheet, tmp_path, change):
    save_document(worksheet, tmp_path / "a.bvd")
    with pytest.raises(InputError):
        load_document(with_index(tmp_path / "a.bvd", change))


def test_an_endless_or_broken_response_can_still_be_handed_in(worksheet, tmp_path):
    save_document(worksheet, tmp_path / "a.bvd")
    with_index(tmp_path / "a.bvd", lambda index: index["scenes"][0].update(response="\ud800" + "x" * 100_000))
    assert len(HandIn.of(load_document(tmp_path / "a.bvd")).encode()) < 5000


def test_a_file_without_answers_holds_none(worksheet, tmp_path):
    save_document(without_answers(worksheet), tmp_path / "a.bvd")
    assert b"SECRET" not in zipfile.ZipFile(tmp_path / "a.bvd").read("result.json")
    for scene in load_document(tmp_path / "a.bvd").scenes:
        assert (scene.script.answer, scene.script.key, scene.response, key_of(scene)) == (0, None, "", None)


def test_a_hand_in_has_the_responses_under_their_first_numbers(worksheet):
    numbered = [replace(s, script=s.script.changed("number", n)) for n, s in enumerate(worksheet.scenes, 1)]
    document = Document(tuple(numbered), assignment=Assignment(id="w1", student="../007"))
    hand_in = HandIn.of(scene_order.delete_scene(document))
    content = json.loads(hand_in.encode())
    assert content.pop("saved")
    assert content == {
        "format": "bvdesk-answers",
        "version": 1,
        "assignment": "w1",
        "student": "../007",
        "answers": {"2": "B", "3": "Zoë's <b>\nwords"},
    }
    assert "/" not in hand_in.file_name


def test_a_handout_shows_a_numbers_charts_and_folds_its_answer(worksheet):
    asked, answer = to_handout(worksheet.scenes[:1]).content.decode().split("<details")
    key = key_of(worksheet.scenes[0])
    assert (asked.count("<img"), answer.count("<img")) == (2, 0)
    assert "Move the slider." in asked
    assert "SECRET" not in asked
    assert f"{key.answer} (accepted: {key.tolerance})" in answer


def test_a_handout_can_leave_the_answers_out(worksheet):
    html = to_handout(without_answers(worksheet).scenes, with_notes=True).content.decode()
    assert not any(words in html for words in ("SECRET", "The answer", "left over"))
    assert html.count("<img") == 2 + 1 + 2  # the chart that answers the prediction is left out


def test_a_slide_asks_and_then_answers_unless_the_answer_is_withheld(worksheet):
    for scene, withheld in zip(worksheet.scenes, without_answers(worksheet).scenes, strict=True):
        page = scene_page(scene, Size())
        alone = scene_page(withheld, Size())
        assert "SECRET" in page.heading.text
        assert "SECRET" not in page.question.heading.text
        assert alone.question is None
        assert alone.heading.text.split("\ntest error")[0] == page.question.heading.text.split("\ntest error")[0]

        assert list(alone.sheets[0].charts) == (["fit"] if scene.script.is_prediction else ["fit", "curves"])


def test_a_variant_names_no_folder_of_its_maker_even_in_a_posed_study(tmp_path):
    (tmp_path / "SECRET").mkdir()
    posed = find_study(table_study(flats(tmp_path / "SECRET" / "flats.csv")))
    scene = replace(edits.set_option(Scene.of(posed), "seed", 5), posed_study=posed)
    save_document(Document((scene,), assignment=Assignment(id="w1", student="007")), tmp_path / "a.bvd")
    assert b"SECRET" not in zipfile.ZipFile(tmp_path / "a.bvd").read("result.json")
    assert load_document(tmp_path / "a.bvd").scene.posed_study.options.seed == 0
