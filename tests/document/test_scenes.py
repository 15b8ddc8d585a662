from dataclasses import replace

import pytest

import bvdesk
from bvdesk.charts.view import View
from bvdesk.document import Document, Scene, edits, scene_order
from bvdesk.document.narration import is_title_slide, mistakes_in, narrate
from bvdesk.document.script import Script
from bvdesk.document.sliders import slidable_settings
from bvdesk.engine.study.presets import find_study
from bvdesk.prose.blocks import plain_text
from tests.making import drawn, flats, pad_of, study, table_study


def titles(document):
    return "".join(scene.script.title or "-" for scene in document.scenes), document.current


def said(text, scene):
    return plain_text(narrate(text, scene))


def test_adding_moving_and_deleting_keep_the_scene_concerned_in_view():
    blank = Scene.of(find_study(study()))
    row = Document(tuple(replace(blank, script=Script(title=title)) for title in "abc"), 1)
    assert titles(scene_order.add_scene(row)) == ("ab-c", 2)
    assert titles(scene_order.duplicate_scene(row)) == ("abbc", 2)
    assert [titles(scene_order.move_scene(row, place)) for place in (-1, 2, 9)] == [("bac", 0), ("acb", 2), ("acb", 2)]
    assert titles(scene_order.delete_scene(row)) == ("ac", 1)
    assert titles(scene_order.delete_scene(Document(row.scenes[:1]))) == ("a", 0)


def test_numbers_in_words_are_those_of_the_table():
    result = bvdesk.run(study(sweep=("k", [1, 3, 9]), series=[{}, {"learner": {"kind": "parzen"}, "sweep": None}]))
    scene, table = Scene.of(result.study, result), result.table
    assert float(said("{variance at 9}", scene)) == pytest.approx(table["variance"][2], abs=6e-4)
    assert float(said("{total of 2}", scene)) == pytest.approx(table["total"][3:].min(), abs=6e-4)
    assert said("{value at best}", scene) == str([1, 3, 9][table["total"][:3].argmin()])
    assert said("{x} {0} {variance at 4} {total of 7} {", scene) == "{x} {0} … … {"


def test_a_script_names_its_mistakes():
    for words, cause in (({"controls": ["slider"]}, "control"), ({"choices": ["a"], "answer": 2}, "answer")):
        with pytest.raises(bvdesk.InputError, match=cause):
            Script.parse(words)


def test_a_pad_takes_no_table_along_and_is_not_remembered(tmp_path):
    private = Scene.of(find_study(table_study(flats(tmp_path / "flats.csv"))))
    drawn_on = scene_order.add_scene(Document((private,)), pad := pad_of(drawn(1).strokes)).scene
    assert (drawn_on.pad, drawn_on.study.inputs()) == (pad, [])
    elsewhere = edits.load_study(drawn_on, find_study(study(dataset="curve")))
    assert not any(scene.pad for scene in (elsewhere, *elsewhere.remembered))


def slide(**words):
    return edits.set_script(edits.show_words_only(scene_order.blank_scene(View())), Script(**words))


def test_an_author_is_told_of_each_mistake_wherever_it_is():
    scene = slide(title="{varience}", text=r"$\frac{a}{b} = {variance}$", choices=("$x^$",), notes=r"$\alfa$")
    first, second, third, fourth = mistakes_in(scene)
    assert r"\alfa is not a command" in first and "$x^$" in second and fourth.startswith("{varience} names no number")
    assert third == "{variance} is shown as …, since only a scene of charts has numbers."


def test_a_title_slide_has_a_title_and_little_else():
    assert is_title_slide(slide(title="Lecture 4", text="Monday\n\n*Room 2*"))
    assert not any(is_title_slide(slide(title="Lecture 4", text=text)) for text in ("- a list", "$$x$$", "long " * 40))


def test_an_untitled_scene_is_named_by_what_is_true_of_all_its_series():
    def title(*kinds):
        series = [{"dataset": {"kind": dataset}, "learner": {"kind": learner}} for dataset, learner in kinds]
        scene = Scene.of(find_study({"series": series}))
        return scene.default_title.replace(scene.series.dataset.describe(), "DATA")

    assert title(("curve", "spline")).endswith("pline on DATA")
    assert title(("curve", "spline"), ("curve", "knn")) == "A comparison on DATA"
    assert title(("curve", "knn"), ("sinusoid", "knn")) == "A comparison"


def test_the_resolution_of_the_maps_gets_no_slider():
    series = find_study(study(dataset={"kind": "sinusoid"})).series[0]
    assert "dataset.size" in slidable_settings(series) and "dataset.grid" not in slidable_settings(series)
