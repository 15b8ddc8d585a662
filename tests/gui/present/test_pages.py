"""The pages of a presented scene, and its type."""

from dataclasses import replace

from PySide6.QtGui import QFontInfo

from bvdesk.charts.layout.text import Font
from bvdesk.controllers.stage import Mode
from bvdesk.document import Document, edits
from bvdesk.document.script import Script
from bvdesk.engine.study.presets import find_study
from bvdesk.recognition.pad import Pad
from tests.gui.canvas.layout_events import finish_layout
from tests.making import study

PANELS = ("curves", "regression", "fit", "mean", "bias2", "variance")
SIXTEEN_POINTS = 21  # pixels, on a slide of 1280 × 720


def present(window, *scenes):
    window.workspace.start(Document(scenes))
    window.stage.enter(Mode.PRESENTING)
    finish_layout()
    window.showNormal()  # the screen that tests have is not 1280 × 720
    finish_layout()
    window.resize(1280, 720)
    finish_layout()


def test_a_clicker_passes_through_the_chosen_charts_in_legible_type_and_changes_nothing(window, settle):
    settle(study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 9])))
    overview = window.workspace.scene
    present(window, edits.change_view(overview, layout="chosen", panels=PANELS), overview, overview)
    maps, stage = window.explore.maps, window.stage

    def click(move):
        shown = (window.workspace.document.current, tuple(maps.views))
        size = QFontInfo(maps.page.style.fonts[Font.SMALL]).pixelSize()
        assert min(size * text.scale for text in maps.sheet_layout.texts) >= SIXTEEN_POINTS
        assert QFontInfo(window.controls.equation.labels[0].font()).pixelSize() >= SIXTEEN_POINTS
        move()
        finish_layout()
        return shown

    forward = []
    while window.workspace.document.current < 2:
        forward.append(click(stage.go_forward))
    seen = [[name for index, names in forward if index == scene for name in names] for scene in (0, 1)]
    assert len(forward) > 2 and seen == [list(PANELS), ["curves", "bias2", "variance"]]
    click(stage.go_back)
    assert [click(stage.go_back) for _ in forward] == forward[::-1]
    assert stage.is_at_start and not window.workspace.is_modified and not window.workspace.history.done


def test_a_question_about_a_drawing_hides_both_answers_and_a_skip_shows_the_right_choice(window):
    script = Script(question="Which digit?", choices=("One", "Seven"), answer=2)
    scene = edits.set_pad(window.workspace.scene, Pad(strokes=(((0, 0), (0, 100)),)))
    present(window, replace(scene, script=script))
    assert window.draw.surface.isVisible() and not window.draw.results.isVisible()
    assert [button.accessibleName() for button in window.words.choices[:2]] == ["A. One", "B. Seven"]
    window.stage.go_forward()
    assert window.draw.results.isVisible() and window.words.text.text() == "The answer: B. Seven"


def test_a_clicker_passes_through_the_charts_of_a_drawing(window, qtbot):
    pad = Pad(strokes=(((0, 0), (0, 100)),), charts="references")
    scene = edits.set_pad(window.workspace.scene, pad)
    present(window, replace(scene, script=Script(text="One\nTwo\nThree\nFour")))
    charts = window.draw.results.charts
    qtbot.waitUntil(lambda: bool(charts.views) and not window.draw.model.is_busy, timeout=120_000)
    finish_layout()
    assert list(charts.views) == ["curves"]
    window.stage.go_forward()
    assert list(charts.views) == ["votes"] and window.stage.is_at_end


def test_columns_at_their_best_do_not_name_that_value_until_the_answer(window, settle):
    settle(find_study("figure-04").cut_to(2))
    scene = edits.change_view(window.workspace.scene, layout="side-by-side")
    present(window, replace(scene, script=Script(question="Which needs more neighbours?")))
    maps = window.explore.maps
    assert not any("k =" in text.text for text in maps.sheet_layout.texts)
    window.stage.go_forward()
    assert any("k =" in text.text for text in maps.sheet_layout.texts)
