"""A seeded random walk through the window. For a long one: python -m tests.gui.walk STEPS [SEED]"""

import faulthandler
import logging
import math
import os
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QLoggingCategory, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QMenu, QMessageBox

import bvdesk
from bvdesk.charts.zoom import Zoom
from bvdesk.controllers import history
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.stage import Mode
from bvdesk.datasets.digits.dataset import Digits
from bvdesk.document import edits
from bvdesk.document.edits import find_remembered
from bvdesk.document.lessons import lessons
from bvdesk.document.privacy.disclosure import redact_for_autosave, redact_for_saving, without_hidden_diagnoses
from bvdesk.document.script import Script
from bvdesk.document.storage.autosaves import Work
from bvdesk.document.storage.saved import load_document
from bvdesk.engine.study.presets import find_study, preset
from bvdesk.engine.study.study import is_same_run
from bvdesk.export.formats import write_data
from bvdesk.export.request import ExportRequest
from bvdesk.export.size import Size
from bvdesk.gui.app import application, open_window
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.widgets.editors import NumberBox, WrappingTextBox, finish_typing
from bvdesk.recognition.own_digit import OwnDigit
from tests.controllers.harness import SWEEP
from tests.document.comparing import contents
from tests.making import drawn, pad_of

TYPED = ["1", "2", "3", "7", "0", "0.5", "-1", "40", "abc", "", "1 to 4", "2, 9", "1e-3", "<b>x</b>"]
QUICK_PRESETS = ["welcome", "figure-04", "polynomial-degree", "two-point-sine", "histogram"]
DIGITS = {
    "dataset": {"kind": "digits", "flip": 0, "size": 30},
    "series": [{"learner": {"kind": "knn"}}, {"learner": {"kind": "convolutional", "filters": 2, "iterations": 10}}],
    "replicates": 3,
}
BUTTON = QMessageBox.StandardButton


def pause(milliseconds):
    QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
    loop.exec()


def words_of(document):
    return {scene.script for scene in document.scenes if not scene.script.is_empty}


def words_and_settings(document):
    return [(scene.script, scene.study.mapping()) for scene in document.scenes]


def words_and_numbers(document):
    """What every file must hold, whichever rows it leaves out."""
    return [
        (scene.script, scene.study.mapping(), scene.result and repr(scene.result.table)) for scene in document.scenes
    ]


def has_results_of(document, studies):
    held = [scene.result.study for scene in document.scenes if scene.result and scene.result.complete]
    return all(any(is_same_run(study, other) for other in held) for study in studies)


class Walk:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.history, self.checked = [], 0
        x = np.random.default_rng(0).random((50, 3)).round(3)
        (folder / "t.csv").write_text("a;b;c;y\n" + "\n".join(f"{a};{b};{'uv'[int(a > b)]};{a + y}" for a, b, y in x))
        (folder / "broken.bvd").write_text("PK")
        self.moves = [self.choose] * 6 + [self.type] * 4 + [self.click] * 3 + [self.point] * 2
        self.moves += [
            self.slide,
            self.show,
            self.load,
            self.draw,
            self.ask_models,
            self.compare,
            self.export,
            self.save,
            self.open,
            self.reshape,
            self.verify,
            self.close,
            self.undo,
            self.undo,
            self.redo,
            self.unwind,
            self.zoom,
            self.arrange,
            self.present,
            self.drag,
            self.drag,
            self.run_and_stop,
            self.stop,
            self.read,
            self.gallery,
            self.write_words,
            self.rename,
        ]
        self.deck = []
        self.last_saved = None
        self.undone = self.reopened = 0
        self.lesson_scripts = [scene.script for scene in lessons()["lesson-1"].document().scenes]
        self.answers = []  # of the present step
        self.begin_history()
        window.session.loaded.connect(self.begin_history)

    def begin_history(self):
        """Opening a document empties the history. Loading a study does not."""
        history = self.window.workspace.history
        if not (history.done or history.undone):
            self.first = self.window.workspace.document.without_results().scenes

    def answer(self, _parent, _title, question, buttons, _default):
        if buttons & BUTTON.Discard:
            assert self.window.isWindowModified(), f"Nothing would be lost, yet it asked: {question}"
        offered = [BUTTON.Yes, BUTTON.No] if buttons & BUTTON.Yes else [BUTTON.Discard] * 3 + [BUTTON.Cancel]
        self.answers.append(self.random.choice(offered))
        return self.answers[-1]

    def step(self):
        if not self.deck:  # so that even a short walk makes every move
            self.deck = self.random.sample(self.moves, len(self.moves))
        move = self.deck.pop()
        before = self.window.workspace.document
        # A result that arrived after Save gives the mark too, but the words and scenes are then in the file.
        is_in_file = self.window.workspace.path is not None and words_and_settings(before) == self.last_saved
        was_unsaved = self.window.isWindowModified() and not is_in_file
        self.answers = []
        with patch.object(QMessageBox, "question", self.answer):
            self.history.append((move.__name__, move()))
            pause(self.random.choice([1, 1, 10, 80]))
            if move not in (self.undo, self.redo, self.unwind, self.open, self.save):  # these choose another document
                self.check_nothing_is_lost(move, before, was_unsaved)
            if move != self.read or self.random.random() < 0.3:
                self.window.stage.enter(Mode.LAB)
        scene, focus = self.window.workspace.scene, self.window.explore.focus
        assert (focus and focus.result) is scene.result
        placing = {name: getattr(scene.view, name) for name in ("zoom", "enlarged")}
        assert focus is None or replace(focus.view, **placing) == scene.view
        assert self.window.dataset.kind.currentData() == scene.series.dataset.kind
        assert self.window.model.kind.currentData() == scene.series.learner.kind
        assert "Unexpected" not in self.window.messages.text, self.window.messages.text

    def check_nothing_is_lost(self, move, before, was_unsaved):
        """Words and scenes go only if the user chose so. A finished result that goes is one Undo away."""
        workspace = self.window.workspace
        after = workspace.document
        is_chosen = move in (self.arrange, self.write_words) or BUTTON.Discard in self.answers
        scripts = [scene.script for scene in before.scenes]
        is_lecture = len(scripts) > 1 or words_of(before)
        if is_lecture and scripts != self.lesson_scripts and not is_chosen and was_unsaved:
            assert len(after.scenes) >= len(before.scenes)
            assert words_of(before) <= words_of(after)
        finished = [scene.study for scene in before.scenes if scene.is_finished]
        for scene in after.scenes:
            if len(before.scenes) == len(after.scenes) == 1 and finished and is_same_run(scene.study, finished[0]):
                assert scene.is_finished
        if move in (self.gallery, self.load, self.choose, self.arrange) and not has_results_of(after, finished):
            workspace.history.undo()
            assert has_results_of(workspace.document, finished)
            workspace.history.redo()

    def one(self, kind, within=None):
        parents = within or (self.window.dataset, self.window.model)
        found = [
            each for parent in parents for each in parent.findChildren(kind) if each.isVisible() and each.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def choose(self):
        if (box := self.one(QComboBox)) and box.count():
            index = self.random.choice([row for row in range(box.count()) if box.model().item(row).isEnabled()])
            if box.itemText(index) != "Your table" or find_remembered(
                self.window.workspace.scene, "table"
            ):  # or it asks for a file
                box.setCurrentIndex(index)
            return box.accessibleName(), box.currentText()
        return None

    def type(self):
        if box := self.one(self.random.choice([NumberBox, NumberBox, WrappingTextBox])):
            box.selectAll()
            QTest.keyClicks(box, text := self.random.choice(TYPED))
            QTest.keyClick(box, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Return, Qt.Key.Key_Up]))
            return box.accessibleName(), text
        return None

    def click(self):
        button = self.one(QAbstractButton, (self.window.dataset, self.window.model, self.window.tabs))
        if button and not (
            button.text().strip().endswith(("…", "▾")) and button.text() != "More ▾"
        ):  # those open dialogs
            button.click()
            return button.text()
        return None

    def point(self):
        if view := self.one(ChartView, (self.window.tabs,)):
            at = QPoint(self.random.randrange(view.width()), self.random.randrange(view.height()))
            click = self.random.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
            click(self.window.windowHandle(), Qt.MouseButton.LeftButton, pos=view.mapTo(self.window, at))

    def drag(self):
        if view := self.one(ChartView, (self.window.explore,)):
            path = [QPoint(self.random.randrange(view.width()), self.random.randrange(view.height())) for _ in range(4)]
            if view.chart and view.chart.handles and len(view.chart.handles.positions) and self.random.random() < 0.6:
                path[0] = view.position_of(*self.random.choice(view.chart.handles.positions)).toPoint()
            QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=path[0])
            for place in path[1:]:
                QTest.mouseMove(view.viewport(), place)
                pause(self.random.choice([1, 30]))
            QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=path[-1])

    def slide(self):
        for box in (
            self.window.explore.controls.slider,
            self.window.explore.controls.second_slider,
            self.window.explore.controls.replicate,
            *self.window.draw.sliders.values(),
            self.window.draw.results.references,
        ):
            box.setValue(self.random.randint(box.minimum(), box.maximum()))

    def show(self):
        self.window.tabs.setCurrentIndex(self.random.choice([0, 0, 0, 1, 2]))
        self.window.explore.controls.menu.aboutToShow.emit()
        if actions := self.window.explore.controls.menu.actions():
            self.random.choice(actions).trigger()

    def load(self):
        name = self.random.choice(list(bvdesk.presets()))
        self.window.session.load(find_study(preset(name).mapping() | {"replicates": 3}))
        return name

    def gallery(self):
        if self.random.random() < 0.2:
            self.window.gallery.lesson_chosen.emit(lessons()["lesson-1"])
            return "lesson-1"
        self.window.gallery.chosen.emit(preset(name := self.random.choice(QUICK_PRESETS)))
        return name

    def read(self):
        """The reader's view, which may stay for the next step."""
        self.window.stage.enter(Mode.READING)
        if self.window.words.leave.isVisible() and self.random.random() < 0.5:
            self.window.words.leave.click()
        elif self.random.random() < 0.5:
            self.gallery()

    def write_words(self):
        script = Script(title=f"Title {self.random.randrange(10**6)}", text="The variance is {variance}.")
        self.window.workspace.edit("change the scene's words", edits.set_script, script)

    def rename(self):
        """A name is no setting, so it starts no run."""
        session, was_finished = (
            self.window.session,
            self.window.workspace.scene.is_finished and not self.window.session.is_running,
        )
        self.window.model.label.entered.emit(name := f"name {self.random.randrange(100)}")
        if was_finished:
            assert not session.is_running
            assert name in session.result.study.labels

    def stop(self):
        self.window.stop_action.trigger()

    def run_and_stop(self):
        self.wait(lambda: self.window.session.is_idle, 0.7, must=False)
        self.window.run_action.trigger()
        pause(self.random.choice([10, 40, 150]))
        self.stop()

    def draw(self):
        self.window.tabs.setCurrentWidget(self.window.draw)
        for stroke in drawn(self.random.randrange(10)).strokes:
            self.window.draw.model.set("write", self.window.draw.model.with_stroke(pad_of([stroke]).strokes[0]))

    def ask_models(self):
        """Write a digit on the pad of a study of digits. The next move may come while its votes are counted."""
        window = self.window
        if not isinstance(window.workspace.scene.series.dataset, Digits) and not window.session.load(
            find_study(DIGITS)
        ):
            return "declined"
        window.tabs.setCurrentWidget(window.explore)
        window.explore.bar.choose("hands-on")
        self.wait(lambda: window.session.is_idle, 2, must=False)
        pause(10)
        pad = window.explore.maps.views.get("own_drawing")
        if not (pad and pad.isVisible() and pad.chart and pad.chart.handles):
            return "no pad"
        if self.random.random() < 0.5:
            window.explore.bar.clear_digit.click()
        for stroke in OwnDigit.from_drawing(drawn(digit := self.random.randrange(10))).strokes:
            places = [pad.position_of(x, -y).toPoint() for x, y in stroke[:: math.ceil(len(stroke) / 8)]]
            QTest.mousePress(pad.viewport(), Qt.MouseButton.LeftButton, pos=places[0])
            for place in places[1:]:
                QTest.mouseMove(pad.viewport(), place)
            QTest.mouseRelease(pad.viewport(), Qt.MouseButton.LeftButton, pos=places[-1])
        assert window.workspace.scene.view.own_digit
        return digit

    def compare(self):
        """Choose from the Compare menu, or from its list of values."""
        self.wait(lambda: self.window.session.is_idle, 0.7, must=False)
        menu = self.window.explore.bar.compare_menu
        menu.aboutToShow.emit()
        actions = [action for each in (menu, *menu.findChildren(QMenu)) for action in each.actions()]
        if choices := [action for action in actions if action.isEnabled() and action.text()]:
            title = (choice := self.random.choice(choices)).text()
            choice.trigger()
            return title
        return None

    def export(self):
        suffix, result = (
            self.random.choice([".png", ".svg", ".pdf", ".csv", ".xlsx", ".json", ".tex", ".npz"]),
            self.window.session.result,
        )
        path = self.folder / f"out{suffix}"
        if suffix in (".png", ".svg", ".pdf") and (pages := self.window.exports.pages()):
            name = self.random.choice(list(pages))
            self.window.exports.write(
                ExportRequest(self.window.workspace.document, name, pages[name], suffix, Size(dpi=40)), path
            )
        elif result:
            self.window.saver.export(path, lambda: write_data(result, path))
        return suffix

    def save(self):
        """The file must equal what was saved, and so must a window that opens it."""
        window, path = self.window, self.folder / "saved.bvd"
        saved, note = [], window.workspace.mark_saved
        with patch.object(window.workspace, "mark_saved", lambda *given: (saved.append(given[0]), note(*given))):
            if not window.saver.save_to(path):
                assert not window.messages.text.startswith(f"Cannot write {path}"), window.messages.text
                return "declined"
        assert saved[0].without_results() == window.workspace.document.without_results()
        stored = load_document(path)
        assert contents(stored) == contents(redact_for_saving(saved[0]))
        assert words_and_numbers(stored) == words_and_numbers(without_hidden_diagnoses(saved[0]))
        self.reopened += 1
        self.last_saved = words_and_settings(stored)
        if saved[0].scene.result and self.random.random() < 0.3:
            window.session.stop()
            with patch.object(window.saver, "may_close_document", lambda: True):
                window.opener.open(path)
                self.wait(lambda: not window.session.jobs.is_busy_with("open"))
            assert contents(window.workspace.document) == contents(redact_for_saving(saved[0]))
            assert not window.isWindowModified()
        return "saved"

    def undo(self):
        for _ in range(self.random.randint(1, 3)):
            self.window.undoing.undo.trigger()

    def redo(self):
        for _ in range(self.random.randint(1, 3)):
            self.window.undoing.redo.trigger()

    def unwind(self):
        """Undoing everything gives the first document, and doing it all again gives the present one."""
        workspace = self.window.workspace
        present, steps = workspace.document.without_results().scenes, len(workspace.history.done)
        for _ in range(steps):
            workspace.history.undo()
        assert workspace.document.without_results().scenes == self.first
        for _ in range(steps):
            workspace.history.redo()
        assert workspace.document.without_results().scenes == present
        self.undone += steps
        return steps

    def arrange(self):
        strip = self.window.scenes
        action = self.random.choice(
            [strip.add, strip.duplicate, strip.earlier, strip.later, strip.delete, strip.delete]
        )
        action.trigger()
        return action.text()

    def present(self):
        self.window.scenes.present.trigger()
        self.random.choice([self.window.stage.go_forward, self.window.stage.go_back])()
        pause(10)
        self.window.stage.enter(Mode.LAB)

    def zoom(self):
        maps = self.window.explore.maps
        maps.view_asked.emit("zoom", {"zoom": Zoom(*(self.random.random() for _ in range(3))).within_bounds()})
        if maps.pages:
            maps.pager.page_chosen.emit(self.random.randrange(len(maps.pages)))

    def open(self):
        name = self.random.choice(["saved.bvd", "saved.bvd", "t.csv", "broken.bvd", "out.png"])
        self.window.opener.open(self.folder / name)
        self.wait(lambda: not self.window.session.jobs.is_busy_with("open"))
        if name == "t.csv":
            dialog = self.window.table_dialog
            self.wait(lambda: not self.window.session.jobs.is_busy_with("table"))
            dialog.choices["target"].setCurrentText(self.random.choice("cy"))
            self.wait(lambda: not self.window.session.jobs.is_busy_with("table"))
            dialog.diagnose_button.click()
        return name

    def reshape(self):
        self.window.resize(self.random.randint(900, 1300), self.random.randint(560, 760))
        if self.random.random() < 0.3:
            self.window.theme.choose(self.random.choice(["light", "dark"]))

    def close(self):
        """Whatever is going on. The same window comes back, so that one long life's memory is what is measured."""
        if self.random.random() < 0.3:
            finish_typing(self.window)
            workspace = self.window.workspace
            shown = [workspace.document]  # a result may still arrive while the window waits for the disk

            def note_document():
                shown.append(workspace.document)

            workspace.changed.connect(note_document)
            assert self.window.close()
            workspace.changed.disconnect(note_document)
            kept = Work.read(self.window.autosave.folder.path).document
            assert any(
                contents(kept) == contents(redact_for_autosave(each))
                and words_and_numbers(kept) == words_and_numbers(each)
                for each in shown
            )
            self.window.show()

    def verify(self, seconds=0.7):
        """A result that is not marked as out of date must be what the settings on the screen give. Slow ones are skipped."""
        session = self.window.session
        self.wait(lambda: session.is_idle, seconds, must=False)
        result = session.result
        if result and result.complete and session.is_idle and not session.is_stale and 0 < session.seconds < seconds:
            np.testing.assert_array_equal(result.table["total"], bvdesk.run(session.checked_study()).table["total"])
            self.checked += 1

    def verify_a_quick_study(self):
        """So that one result is checked however slow the machine."""
        self.window.session.load(find_study(SWEEP))
        self.window.session.run()
        self.verify(seconds=120)

    def wait(self, condition, seconds=120, must=True):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            pause(10)
        assert condition() or not must


class Complaints(logging.Handler):
    def __init__(self):
        super().__init__()
        self.heard = []

    def emit(self, record):
        self.heard.append(self.format(record))


def main(steps, seed=0):
    history.MAX_HISTORY_BYTES = float("inf")  # so that Undo always reaches the first document
    RunLog.long_run_seconds = float("inf")  # a busy machine must not turn a short run into a long one
    _app, complaints = application(), Complaints()
    QLoggingCategory.setFilterRules("default.warning=false")  # offscreen, Qt warns at every dialog
    logging.getLogger("bvdesk").addHandler(complaints)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BVDESK_DATA"] = folder
        walk = Walk(open_window(), Path(folder), seed)
        try:
            for done in range(1, steps + 1):
                faulthandler.dump_traceback_later(180, exit=True)
                walk.step()
                if done == steps:
                    walk.verify_a_quick_study()
                assert not complaints.heard, complaints.heard[0]
                if done % 500 == 0 or done == steps:
                    megabytes = psutil.Process().memory_info().rss / 1e6
                    counts = (
                        f"{walk.checked} results checked, {walk.undone} steps undone, {walk.reopened} files reopened"
                    )
                    print(f"{done} steps, {counts}, {megabytes:.0f} MB", flush=True)
        except BaseException:
            print(*walk.history[-12:], walk.window.workspace.scene.study.mapping(), sep="\n")
            raise
        finally:
            sys.excepthook = sys.__excepthook__
            walk.window.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
