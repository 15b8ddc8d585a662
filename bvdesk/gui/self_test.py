"""bvdesk self-test: every feature, in a folder of its own. It shows if a packaged app lacks something that it needs."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QEventLoop, QLoggingCategory, QTimer
from PySide6.QtGui import QImage, QMovie

from bvdesk.charts.layouts import LAYOUT_TITLES
from bvdesk.datasets import DATASETS
from bvdesk.diagnosis.findings import trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.document import edits
from bvdesk.engine.study.presets import preset, preset_files
from bvdesk.engine.study.study import Study, build_dataset
from bvdesk.export.figures import Size
from bvdesk.export.formats import FIGURES, MAPS, TABLES, write_data, write_report
from bvdesk.export.orders import ALL_SCENES, SCENE, Order
from bvdesk.gui.app import application, has_display, open_window
from bvdesk.gui.dialogs.about import Licences
from bvdesk.gui.self_test_files import file_checks
from bvdesk.gui.window.main_window import MainWindow
from bvdesk.kernels.jit import SHIPPED_KERNELS, has_compiled
from bvdesk.learners import learners_for
from bvdesk.recognition import taught
from bvdesk.recognition.pad import Pad
from bvdesk.recognition.pictures import SUFFIXES as PICTURES

PATIENCE = 300  # seconds for one step, compiling included
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".csv": b"series,", ".json": b"{", ".tex": b"%"}
SIGNATURES |= {".gif": b"GIF89a", ".html": b"<!DOCTYPE html>"}
TRUTHS = (
    {"kind": "curve", "function": "formula", "formula": "sin(2πx) + |x|"},
    {"kind": "curve", "function": "sketch", "knots": [[0, 0], [0.4, 1], [1, -0.5]]},
    {"kind": "plane", "shape": "painted", "dabs": [[-0.3, 0, 0], [0.3, 0, 1]]},
)


class _Failure(Exception):
    pass


def self_test(say: Callable[[str], None]) -> bool:
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QLoggingCategory.setFilterRules("default.warning=false")  # it warns of everything that a real screen would do
    with tempfile.TemporaryDirectory(" bvdesk ž字", ignore_cleanup_errors=True) as folder:
        os.environ["BVDESK_DATA"] = folder
        application()
        window = open_window()
        window.session.may_discard = lambda: True
        tour = _Tour(window, Path(folder))
        try:
            for part in (
                tour.lesson,
                tour.studies,
                tour.tables,
                tour.exports,
                tour.documents,
                tour.digits,
                tour.package,
            ):
                for step in part():
                    say(f"ok    {step}")
        except _Failure as failure:
            say(f"FAIL  {failure}")
            return False
        finally:
            window.close()
            sys.excepthook = sys.__excepthook__
    return True


class _Tour:
    """Each part gives the names of its steps, as they pass."""

    def __init__(self, window: MainWindow, folder: Path) -> None:
        self.window, self.session, self.folder = window, window.session, folder

    def expect(self, step: str, holds: Callable[[], object]) -> str:
        loop, timer, deadline = QEventLoop(), QTimer(interval=10), time.monotonic() + PATIENCE
        timer.timeout.connect(lambda: loop.quit() if self.session.idle or time.monotonic() > deadline else None)
        timer.start()
        loop.exec()
        while not self.session.idle:  # an autosave may begin in the very turn that ends the loop
            if time.monotonic() > deadline:
                raise _Failure(f"{step}: it did not end")
            loop.exec()
        self.window.grab()
        if self.window.messages.is_error or not holds():
            raise _Failure(f"{step}: {self.window.messages.text or 'wrong or no result'}")
        return step

    def ran(self) -> bool:
        result = self.session.result
        return bool(result and result.complete and not self.session.stale and np.isfinite(result.table["total"]).all())

    def lesson(self) -> Iterator[str]:
        window = self.window
        yield self.expect("the window opens on the first lesson", lambda: window.stage.is_on and self.ran())
        window.stage.toggle_presenting()
        while window.workspace.document.current < len(window.workspace.document.scenes) - 1:
            window.stage.go_on()
            window.grab()
        yield self.expect("the lesson is presented", self.ran)
        window.stage.toggle_presenting()
        for name, suffix in ((ALL_SCENES, ".pdf"), (ALL_SCENES, ".html"), (SCENE, ".gif")):
            path, size = self.folder / f"lesson{suffix}", Size(dpi=30, style="slide")
            window.exports.write(Order(window.workspace.document, name, None, suffix, size), path)
            yield self.expect(f"export of {name} to {suffix}", partial(_begins, path, SIGNATURES[suffix]))
        yield self.expect("the animation can be previewed", lambda: QMovie(str(path)).frameCount() > 1)
        window.words.leave.click()
        yield self.expect("the laboratory", lambda: not window.stage.is_on and self.ran())

    def studies(self) -> Iterator[str]:
        self.window.show_gallery()
        yield self.expect("the gallery", lambda: not self.window.gallery.grab().isNull())
        self.window.gallery.close()
        for name in preset_files():
            study = preset(name).cut_to(2)
            if study.series[0].dataset.kind != "digits":  # those are slow, and every learner meets the digits below
                self.session.load(study)
                yield self.expect(f"the preset {name}", lambda: self.session.result and not self.session.stale)
        for truth in TRUTHS:
            self.session.load(Study.parse({"replicates": 2, "dataset": truth, "learner": {"kind": "knn"}}))
            for layout in LAYOUT_TITLES:
                self.window.explore.bar.choose(layout)
                self.expect(f"the layout {layout}", self.ran)
            yield f"every layout, on the truth {truth.get('function') or truth['shape']}"
        rows = "\n".join(f"{x / 7:.3f},{'abc'[x % 3]},{'yes' if x % 60 > 25 else 'no'}" for x in range(60))
        (self.folder / "table.csv").write_text("x,kind,answer\n" + rows)
        table = {"file": self.folder / "table.csv", "target": "answer"}
        for name in DATASETS:
            dataset = build_dataset({"kind": name} | (table if name == "table" else {}))
            for kind in learners_for(dataset.domain):
                self.session.load(Study.parse({"replicates": 2, "dataset": dict(dataset), "learner": {"kind": kind}}))
                yield self.expect(f"{kind} on {name}", self.ran)

    def tables(self) -> Iterator[str]:
        for step, holds in file_checks(self.folder):
            yield self.expect(step, holds)
        path = self.folder / "sales.csv"
        days = (
            f"{1 + day % 28} Jan {1990 + day // 28},{day * 7 % 23},{day * 7 % 23 * 2 + day % 3}" for day in range(140)
        )
        path.write_text("\n".join(["date,price,units", *days]))
        self.window.documents.open(path)
        yield self.expect("a table's preview", self.window.documents.table_dialog.isVisible)
        self.window.documents.table_dialog.close()
        dataset = {"kind": "table", "file": path, "target": "units", "time": "date", "scoring": "r2"}
        self.session.load(Study.parse({"replicates": 5, "dataset": dataset, "learner": {"kind": "tree"}}))

        def advised() -> object:
            return self.ran() and self.session.result and trials_of(self.session.result)

        yield self.expect("a diagnosis in time, with a scorer and remedies", advised)
        report = self.folder / "report.html"
        assert self.session.result
        self.window.documents.write(report, partial(write_report, self.session.result, report, None))
        yield self.expect("its report", partial(_begins, report, SIGNATURES[".html"]))

    def exports(self) -> Iterator[str]:
        window = self.window
        self.session.load(preset("welcome"))
        yield self.expect("a built-in experiment", self.ran)
        result = self.session.result
        assert result
        for suffix in FIGURES | TABLES | MAPS:
            path = self.folder / f"export{suffix}"
            if suffix in FIGURES:
                order = Order(window.workspace.document, "all", window.exports.pages()["all"], suffix, Size(dpi=100))
                window.exports.write(order, path)
            else:
                window.documents.write(path, partial(write_data, result, path))
            yield self.expect(f"export to {suffix}", partial(_begins, path, SIGNATURES.get(suffix, b"PK")))
        workbook = Table(file=self.folder / "export.xlsx", target="total").loaded()
        yield self.expect("the workbook reads back", lambda: np.allclose(workbook.frame.target, result.table["total"]))
        window.exports.ask_for_figure()
        yield self.expect("the export dialog", window.exports.dialog.isVisible)
        window.exports.dialog.close()

    def documents(self) -> Iterator[str]:
        window, before = self.window, self.session.result
        window.documents.save_to(self.folder / "saved.bvd")
        window.documents.open(self.folder / "saved.bvd")

        def reopened() -> object:
            now = self.session.result
            return now and before and now is not before and np.array_equal(now.table["total"], before.table["total"])

        yield self.expect("save and open", reopened)
        opened = window.workspace.document
        window.workspace.edit("change Seed", edits.set_option, "seed", 1)
        yield self.expect("an edit", lambda: self.ran() and window.isWindowModified())
        window.undoing.undo.trigger()
        yield self.expect("undo", lambda: window.workspace.document == opened and not window.isWindowModified())
        is_kept = window.autosave.write_last()
        yield self.expect("autosave", lambda: is_kept and window.autosave.folder.path.exists())

    def digits(self) -> Iterator[str]:
        window, pad = self.window, self.window.draw.model

        def reads(number: str) -> object:
            return pad.reading and pad.reading.texts[0] == number and pad.has_votes

        window.tabs.setCurrentWidget(window.draw)
        pad.set("write", Pad(strokes=(((100, 80), (260, 84), (160, 330)),)))
        yield self.expect("a drawn 7 is read", partial(reads, "7"))
        window.draw.teach.click()
        yield self.expect("it is taught", lambda: len(taught.lessons()) == 1)
        paper = Image.new("L", (400, 240), 250)
        for y in range(30, 240, 45):
            ImageDraw.Draw(paper).line((0, y, 400, y), 170)
        for stroke in ((120, 50, 114, 190), (190, 55, 280, 52, 225, 190)):
            ImageDraw.Draw(paper).line(stroke, 20, 6)
        for suffix in PICTURES:
            paper.save(self.folder / f"paper{suffix}")
            pad.set("clear", Pad())
            window.documents.open(self.folder / f"paper{suffix}")
            yield self.expect(f"17 on ruled paper, as {suffix}", partial(reads, "17"))
        pad.set("clear", Pad())
        window.draw.take_image(QImage(str(self.folder / "paper.jpg")))
        yield self.expect("the same, pasted", partial(reads, "17"))

    def package(self) -> Iterator[str]:
        yield self.expect("the icon", lambda: not self.window.windowIcon().pixmap(32).isNull())
        if getattr(sys, "frozen", False):
            licences = Licences(self.window)
            licences.names.currentTextChanged.emit("PySide6_Essentials")
            yield self.expect("Qt's licence", lambda: "GNU LESSER GENERAL PUBLIC" in licences.text.toPlainText())
        if SHIPPED_KERNELS:
            yield self.expect("the kernels came compiled", lambda: not has_compiled())


def _begins(path: Path, signature: bytes) -> bool:
    return path.exists() and path.read_bytes().startswith(signature)
