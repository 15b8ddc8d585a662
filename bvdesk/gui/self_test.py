"""The self-test: a tour of every feature, in a folder of its own. It shows if a packaged app lacks something."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QEventLoop, QLoggingCategory, Qt, QTimer
from PySide6.QtGui import QImage, QMovie

from bvdesk.charts.arrangements import LAYOUT_TITLES
from bvdesk.charts.builders.estimation.common import BUNDLE_PANELS
from bvdesk.charts.builders.own_digit import VOTES
from bvdesk.charts.description import describe_chart
from bvdesk.coursework.assigning.making import assign
from bvdesk.datasets import DATASETS, build_dataset
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene, edits, scene_order, touches
from bvdesk.document.narration import mistakes_in
from bvdesk.document.pictures import read_picture
from bvdesk.document.quantity import Quantity
from bvdesk.document.questions.hand_in import HandIn
from bvdesk.document.questions.judging import RIGHT_FEEDBACK
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import load_document
from bvdesk.document.variations import VARIATIONS
from bvdesk.engine.results.changes import paired_change
from bvdesk.engine.results.error_estimates import Method
from bvdesk.engine.results.estimate_tables import accuracy_table
from bvdesk.engine.study.presets import preset, preset_files
from bvdesk.engine.study.study import Study
from bvdesk.export.formats import ARRAY_FORMATS, FIGURE_FORMATS, TABLE_FORMATS, write_data, write_report, write_script
from bvdesk.export.request import ALL_SCENES, THIS_SCENE, ExportRequest
from bvdesk.export.size import Size
from bvdesk.gui.app import application, has_display, open_window
from bvdesk.gui.dialogs.about import LicencesDialog
from bvdesk.gui.dialogs.export import models_with_scripts
from bvdesk.gui.self_test_diagnoses import advised_study, diagnosis_studies, is_script
from bvdesk.gui.self_test_files import file_checks
from bvdesk.gui.window.main_window import MainWindow
from bvdesk.kernels.compilations import has_compiled
from bvdesk.kernels.jit import SHIPPED_KERNELS
from bvdesk.learners import learners_for
from bvdesk.recognition import taught
from bvdesk.recognition.own_digit import OwnDigit
from bvdesk.recognition.pad import Pad
from bvdesk.recognition.pictures import SUFFIXES as PICTURES

STEP_TIMEOUT = 300  # seconds, compiling included
POLL_INTERVAL = 10  # milliseconds
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".csv": b"series,", ".json": b"{", ".tex": b"%"}
SIGNATURES |= {".gif": b"GIF89a", ".html": b"<!DOCTYPE html>"}
TRUTHS = (
    {"kind": "curve", "function": "formula", "formula": "sin(2πx) + |x|"},
    {"kind": "curve", "noise": "0.1 + 0.4x", "outliers": 0.05, "test_span": [1, 1.5]},
    {"kind": "curve", "function": "sketch", "knots": [[0, 0], [0.4, 1], [1, -0.5]]},
    {"kind": "function", "inputs": 5, "formula": "x1 > x2", "target": "class", "correlation": 0.5},
    {"kind": "plane", "shape": "painted", "dabs": [[-0.3, 0, 0], [0.3, 0, 1]]},
    {"kind": "plane", "shape": "formula", "formula": "x2 > x1^2"},
)
DESIGNED_BIAS = {
    "replicates": 2,
    "dataset": {"kind": "digits", "flip": 0, "representation": "edges"},
    "series": [
        {"learner": {"kind": "network", "layers": 3, "activation": "relu", "optimizer": "adam"}},
        {"learner": {"kind": "augmented", "by": "rotations", "learner": {"kind": "convolutional", "shared": False}}},
    ],
}
SEVEN = ((100, 80), (260, 84), (160, 330))


class _StepError(Exception):
    """A step of the tour failed."""


def self_test(say: Callable[[str], None]) -> bool:
    """Take the tour, give `say` a line for each step, and return whether all passed."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QLoggingCategory.setFilterRules("default.warning=false")  # it warns of everything that a real screen would do
    with tempfile.TemporaryDirectory(" bvdesk ž字", ignore_cleanup_errors=True) as folder:
        os.environ["BVDESK_DATA"] = folder
        application()
        window = open_window()
        window.session.log.long_run_seconds = math.inf  # so that nothing is asked on a slow machine
        tour = _Tour(window, Path(folder))
        try:
            for step in tour.take():
                say(f"ok    {step}")
        except _StepError as failure:
            say(f"FAIL  {failure}")
            return False
        finally:
            window.close()
            sys.excepthook = sys.__excepthook__
    return True


class _Tour:
    """The steps of the self-test. Each part yields the names of its steps as they pass."""

    def __init__(self, window: MainWindow, folder: Path) -> None:
        self.window = window
        self.session = window.session
        self.folder = folder

    def take(self) -> Iterator[str]:
        yield from self.lesson()
        yield from self.studies()
        yield from self.what_if()
        yield from self.learners()
        yield from self.estimates()
        yield from self.designed_bias()
        yield from self.tables()
        yield from self.diagnoses()
        yield from self.exports()
        yield from self.documents()
        yield from self.slides()
        yield from self.answers()
        yield from self.assignment()
        yield from self.digits()
        yield from self.package()

    def expect(self, step: str, check: Callable[[], object]) -> str:
        """Wait until the window is idle, and return the step's name. The step fails on an error, or if `check` is false."""
        deadline = time.monotonic() + STEP_TIMEOUT
        loop = QEventLoop()
        timer = QTimer(interval=POLL_INTERVAL)
        timer.timeout.connect(loop.quit)
        timer.start()
        loop.exec()
        while not self.session.is_idle:
            if time.monotonic() > deadline:
                raise _StepError(f"{step}: it did not end")
            loop.exec()
        self.window.grab()
        if self.window.messages.is_error or not check():
            raise _StepError(f"{step}: {self.window.messages.text or 'wrong or no result'}")
        return step

    def has_run(self) -> bool:
        scene = self.window.workspace.scene
        return bool(scene.result and scene.is_finished and np.isfinite(scene.result.table["total"]).all())

    def lesson(self) -> Iterator[str]:
        window = self.window
        yield self.expect("the window opens on the first lesson", lambda: window.stage.is_on and self.has_run())
        window.stage.toggle_presenting()
        while window.workspace.document.current < len(window.workspace.document.scenes) - 1:
            window.stage.go_forward()
            window.grab()
        yield self.expect(
            "the lesson is presented, with its formula", lambda: not any(mistakes_in(window.workspace.scene))
        )
        window.stage.go_back()
        yield self.expect("its last charts", self.has_run)
        window.stage.toggle_presenting()
        size = Size(dpi=30, style="slide")
        for name, suffix in ((ALL_SCENES, ".pdf"), (ALL_SCENES, ".html"), (THIS_SCENE, ".gif")):
            path = self.folder / f"lesson{suffix}"
            window.exports.write(ExportRequest(window.workspace.document, name, None, suffix, size), path)
            yield self.expect(f"export of {name} to {suffix}", partial(_begins_with, path, SIGNATURES[suffix]))
        yield self.expect("the animation can be previewed", lambda: QMovie(str(path)).frameCount() > 1)
        window.words.leave.click()
        yield self.expect("the laboratory", lambda: not window.stage.is_on and self.has_run())

    def studies(self) -> Iterator[str]:
        self.window.show_gallery()
        yield self.expect("the gallery", lambda: not self.window.gallery.grab().isNull())
        self.window.gallery.close()
        for name in preset_files():
            study = preset(name).cut_to(2)
            if study.series[0].dataset.kind != "digits":  # those are slow, and every learner meets the digits below
                self.session.load(study)
                yield self.expect(f"the preset {name}", lambda: self.session.result and not self.session.is_stale)
        for truth in TRUTHS:
            self.session.load(Study.parse({"replicates": 2, "dataset": truth, "learner": {"kind": "knn"}}))
            for layout in LAYOUT_TITLES:
                self.window.explore.bar.choose(layout)
                self.expect(f"the layout {layout}", self.has_run)
            yield f"every layout, on the truth {truth.get('function') or truth.get('shape') or truth['kind']}"

    def what_if(self) -> Iterator[str]:
        self.session.ask(VARIATIONS[0])
        yield self.expect("what if", lambda: self.has_run() and len(self.window.workspace.scene.study.series) == 2)

    def learners(self) -> Iterator[str]:
        rows = "\n".join(f"{x / 7:.3f},{'abc'[x % 3]},{'yes' if x % 60 > 25 else 'no'}" for x in range(60))
        (self.folder / "table.csv").write_text("x,kind,answer\n" + rows)
        settings = {"table": {"file": self.folder / "table.csv", "target": "answer"}}
        for name in DATASETS:
            dataset = build_dataset({"kind": name} | settings.get(name, {}))
            for kind in learners_for(dataset.domain):
                self.session.load(Study.parse({"replicates": 2, "dataset": dict(dataset), "learner": {"kind": kind}}))
                yield self.expect(f"{kind} on {name}", self.has_run)

    def estimates(self) -> Iterator[str]:
        self.session.load(preset("estimating-the-error").cut_to(3))

        def has_every_method() -> object:
            return self.session.result and set(accuracy_table(self.session.result)["method"]) == set(Method)

        yield self.expect("every way to estimate the test error", has_every_method)
        self.window.workspace.edit("choose the panels", edits.choose_panels, BUNDLE_PANELS)
        self.window.workspace.edit("change the x axis", edits.change_view, x_axis="1/k")
        maps = self.window.explore.maps

        def has_bundles() -> bool:
            return {chart.x.label for page in maps.pages for chart in page.charts.values()} == {"1/k"}

        yield self.expect("their curves set by set, against 1/k", has_bundles)

    def designed_bias(self) -> Iterator[str]:
        self.session.load(Study.parse(DESIGNED_BIAS))
        yield self.expect("deep, convolutional and augmented models, on edges", self.has_run_without_failures)
        result = self.session.result
        assert result
        deep, augmented = (steps[0] for steps in result.steps)
        yield self.expect("their paired change", lambda: paired_change(deep, augmented).is_paired)
        maps = self.window.explore.maps
        for page in maps.pages[1:]:
            self.window.workspace.edit("turn", edits.change_view, turned_to=next(iter(page.charts)))
            self.expect(f"the page {page.title}", self.has_run)
        self.window.workspace.edit("draw", touches.show_own_digit, OwnDigit.parse({"strokes": [SEVEN]}))

        def have_all_voted() -> bool:
            return maps.sheet is not None and "4 of 4 fits" in describe_chart(maps.sheet.charts[VOTES])

        yield self.expect("their votes on a drawn digit", have_all_voted)

    def tables(self) -> Iterator[str]:
        for step, check in file_checks(self.folder):
            yield self.expect(step, check)
        path = self.folder / "sales.csv"
        days = (
            f"{1 + day % 28} Jan {1990 + day // 28},{day * 7 % 23},{day * 7 % 23 * 2 + day % 3}" for day in range(140)
        )
        path.write_text("\n".join(["date,price,units", *days]))
        self.window.opener.open(path)
        yield self.expect("a table's preview", self.window.table_dialog.isVisible)
        self.window.table_dialog.close()
        dataset = {"kind": "table", "file": path, "target": "units", "time": "date", "scoring": "r2"}
        self.session.load(Study.parse({"replicates": 5, "dataset": dataset, "learner": {"kind": "tree"}}))

        def has_advice() -> object:
            return self.has_run() and self.session.result and trials_of(self.session.result)

        yield self.expect("a diagnosis in time, with a scorer and remedies", has_advice)
        report = self.folder / "report.html"
        assert self.session.result
        self.window.saver.export(report, partial(write_report, self.session.result, report, None))
        yield self.expect("its report", partial(_begins_with, report, SIGNATURES[".html"]))

    def diagnoses(self) -> Iterator[str]:
        for step, settings in diagnosis_studies(self.folder):
            self.session.load(Study.parse(settings))
            yield self.expect(step, self.has_run_without_failures)
        self.session.load(Study.parse(advised_study(self.folder)))
        yield self.expect("a quantile's floor and remedies", self.has_every_remedy)
        scene = self.window.workspace.scene
        assert scene.result
        for number, (remedy, title) in enumerate(models_with_scripts(scene).items()):
            path = self.folder / f"script{number}.py"
            self.window.saver.export(path, partial(write_script, scene.result, path, scene.view, (), remedy))
            yield self.expect(f"a script of {title}", partial(is_script, path))

    def has_run_without_failures(self) -> bool:
        result = self.session.result
        return (
            self.has_run() and result is not None and not any(step.failed for steps in result.steps for step in steps)
        )

    def has_every_remedy(self) -> bool:
        trials = trials_of(self.session.result) if self.session.result else None
        return self.has_run() and trials is not None and bool(trials.remedies) and not trials.failed

    def exports(self) -> Iterator[str]:
        window = self.window
        self.session.load(preset("welcome"))
        yield self.expect("a built-in experiment", self.has_run)
        result = self.session.result
        assert result
        for suffix in FIGURE_FORMATS | TABLE_FORMATS | ARRAY_FORMATS:
            path = self.folder / f"export{suffix}"
            if suffix in FIGURE_FORMATS:
                request = ExportRequest(
                    window.workspace.document, "all", window.exports.pages()["all"], suffix, Size(dpi=100)
                )
                window.exports.write(request, path)
            else:
                window.saver.export(path, partial(write_data, result, path))
            yield self.expect(f"export to {suffix}", partial(_begins_with, path, SIGNATURES.get(suffix, b"PK")))
        workbook = Table(file=self.folder / "export.xlsx", target="total").loaded()
        yield self.expect("the workbook reads back", lambda: np.allclose(workbook.frame.target, result.table["total"]))
        window.exports.ask_for_figure()
        yield self.expect("the export dialog", window.exports.dialog.isVisible)
        window.exports.dialog.close()

    def documents(self) -> Iterator[str]:
        window = self.window
        before = self.session.result
        window.saver.save_to(self.folder / "saved.bvd")
        window.opener.open(self.folder / "saved.bvd")

        def is_reopened() -> object:
            now = self.session.result
            return now and before and now is not before and np.array_equal(now.table["total"], before.table["total"])

        yield self.expect("save and open", is_reopened)
        opened = window.workspace.document
        window.workspace.edit("change Seed", edits.set_option, "seed", 1)
        yield self.expect("an edit", lambda: self.has_run() and window.isWindowModified())
        window.undoing.undo.trigger()
        yield self.expect("undo", lambda: window.workspace.document == opened and not window.isWindowModified())
        is_kept = window.autosave.write_now()
        yield self.expect("autosave", lambda: is_kept and window.autosave.folder.path.exists())

    def assignment(self) -> Iterator[str]:
        study = Study.parse({"replicates": 4, "dataset": {"kind": "curve"}, "learner": {"kind": "polynomial"}})
        script = Script(question="What is the variance?", kind="number", key=Quantity(column="variance"), controls=())
        worksheet = Document((Scene(study, script=script),), varies=("noise = 0.1 to 0.3",))
        students = self.folder / "class.csv"
        students.write_text("id\n007\nZoë\n", encoding="utf-8")
        work = assign(worksheet, students, self.folder / "assignment", workers=2)
        yield self.expect("an assignment, made by two processes", lambda: work.made == ("007", "Zoë"))
        yield from self.marking(self.folder / "assignment")

    def marking(self, assignment: Path) -> Iterator[str]:
        variant = load_document(assignment / "students" / "007.bvd")
        answered = replace(variant, scenes=(replace(variant.scenes[0], response="-1"),))
        path = self.folder / "handed-in.json"
        path.write_bytes(HandIn.of(answered).encode())
        dialog = self.window.mark_dialog
        dialog.folder.setText(str(assignment))
        dialog.answers.setText(str(path))
        dialog.start.click()
        yield self.expect("its marks", lambda: dialog.marks and [one.total for one in dialog.marks.papers] == [0, None])
        dialog.save_to(self.folder / "marks.xlsx")
        yield self.expect("their workbook", partial(_begins_with, self.folder / "marks.xlsx", b"PK"))

    def slides(self) -> Iterator[str]:
        workspace = self.window.workspace
        workspace.arrange("add a scene", scene_order.add_words_scene(workspace.document))
        workspace.edit("write", edits.set_script, Script(text=r"- **Bias** is $\mathbb{E}[\hat f] - \sum_i y_i$"))
        yield self.expect("a scene of words, with a formula", lambda: not any(mistakes_in(workspace.scene)))
        for suffix in (".jpg", ".webp"):
            Image.new("RGB", (64, 36), "teal").save(self.folder / f"slide{suffix}")
            picture = read_picture(self.folder / f"slide{suffix}")
            workspace.arrange("add a scene", scene_order.add_picture_scene(workspace.document, picture))
        path = self.folder / "slides.pdf"
        request = ExportRequest(workspace.document, ALL_SCENES, None, ".pdf", Size(style="slide", theme="dark"))
        self.window.exports.write(request, path)
        yield self.expect("words and pictures as slides", partial(_begins_with, path, SIGNATURES[".pdf"]))
        workspace.go_to(0)

    def answers(self) -> Iterator[str]:
        window = self.window
        script = Script(question="What is the variance?", kind="number", key=Quantity(column="variance"))
        window.workspace.edit("ask", edits.set_script, script)
        self.session.run_if_empty()
        window.answer_actions.answer.trigger()
        yield self.expect("a question asks for a number", window.words.answer_box.isVisible)
        key = window.answers.solution().key
        window.stage.type_answer(key.answer if key else "")
        window.stage.check()
        yield self.expect("its answer is checked", lambda: window.words.feedback.text().startswith(RIGHT_FEEDBACK))
        window.stage.toggle_reading()

    def digits(self) -> Iterator[str]:
        window = self.window
        pad = window.draw.model

        def reads(number: str) -> object:
            return pad.reading and pad.reading.texts[0] == number and pad.has_votes

        window.tabs.setCurrentWidget(window.draw)
        pad.set("write", Pad(strokes=(SEVEN,)))
        yield self.expect("a drawn 7 is read", partial(reads, "7"))
        window.draw.teach.click()
        yield self.expect("it is taught", lambda: len(taught.read_taught_digits()) == 1)
        paper = Image.new("L", (400, 240), 250)
        for y in range(30, 240, 45):
            ImageDraw.Draw(paper).line((0, y, 400, y), 170)
        for stroke in ((120, 50, 114, 190), (190, 55, 280, 52, 225, 190)):
            ImageDraw.Draw(paper).line(stroke, 20, 6)
        for suffix in PICTURES:
            paper.save(self.folder / f"paper{suffix}")
            pad.set("clear", Pad())
            window.opener.open(self.folder / f"paper{suffix}")
            yield self.expect(f"17 on ruled paper, as {suffix}", partial(reads, "17"))
        pad.set("clear", Pad())
        window.draw.take_image(QImage(str(self.folder / "paper.jpg")))
        yield self.expect("the same, pasted", partial(reads, "17"))

    def package(self) -> Iterator[str]:
        yield self.expect("the icon", lambda: not self.window.windowIcon().pixmap(32).isNull())
        glossary = self.window.glossary
        glossary.search.setText("bias")
        yield self.expect("the glossary", lambda: "Bias²" in glossary.page.toPlainText())
        if getattr(sys, "frozen", False):
            licences = LicencesDialog(self.window)
            for item in licences.names.findItems("PySide6_Essentials", Qt.MatchFlag.MatchExactly):
                licences.names.setCurrentItem(item)
            yield self.expect("Qt's licence", lambda: "GNU LESSER GENERAL PUBLIC" in licences.text.toPlainText())
        if sys.platform == "linux" and (libraries := getattr(sys, "_MEIPASS", None)):
            step = "other programs are not led to the app's libraries"
            yield self.expect(step, lambda: not any(libraries in value for value in os.environ.values()))
        if SHIPPED_KERNELS:
            yield self.expect("the kernels came compiled", lambda: not has_compiled())


def _begins_with(path: Path, signature: bytes) -> bool:
    return path.exists() and path.read_bytes().startswith(signature)
