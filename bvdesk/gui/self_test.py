"""bvdesk self-test: the window, every learner, the recogniser and every export, in a folder of their own."""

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

from bvdesk.api.exporting import FIGURES, MAPS, TABLES, write_data, write_report
from bvdesk.api.figures import Size
from bvdesk.api.orders import ALL_SCENES, SCENE, Order
from bvdesk.data import DATASETS
from bvdesk.data.digits.pad import Pad
from bvdesk.data.digits.pictures import SUFFIXES as PICTURES
from bvdesk.data.tables.dataset import Table
from bvdesk.document import edits
from bvdesk.gui.app import application, has_display, open_window
from bvdesk.gui.main_window import MainWindow
from bvdesk.gui.self_test_files import file_checks
from bvdesk.kernels.jit import SHIPPED_KERNELS, has_compiled
from bvdesk.learners import learners_for
from bvdesk.study.presets import preset
from bvdesk.study.study import Study, build_dataset

PATIENCE = 300  # seconds for one step, compiling included
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".csv": b"series,", ".json": b"{", ".tex": b"%"}
SIGNATURES |= {".gif": b"GIF89a", ".html": b"<!DOCTYPE html>"}


class _Failure(Exception):
    pass


def self_test(say: Callable[[str], None]) -> bool:
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QLoggingCategory.setFilterRules("default.warning=false")  # it warns of everything that a real screen would do
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["BVDESK_DATA"] = folder
        application()
        window = open_window()
        window.session.may_discard = lambda: True
        try:
            for step in _steps(window, Path(folder)):
                say(f"ok    {step}")
        except _Failure as failure:
            say(f"FAIL  {failure}")
            return False
        finally:
            window.close()
            sys.excepthook = sys.__excepthook__
    return True


def _steps(window: MainWindow, folder: Path) -> Iterator[str]:
    session = window.session

    def expect(step: str, holds: Callable[[], object]) -> str:
        loop, timer, deadline = QEventLoop(), QTimer(interval=10), time.monotonic() + PATIENCE
        timer.timeout.connect(lambda: loop.quit() if session.idle or time.monotonic() > deadline else None)
        timer.start()
        loop.exec()
        window.grab()
        if window.messages.is_error or not session.idle or not holds():
            raise _Failure(f"{step}: {window.messages.text or 'wrong or no result'}")
        return step

    def ran() -> bool:
        result = session.result
        return bool(result and result.complete and not session.stale and np.isfinite(result.table["total"]).all())

    yield expect("the window opens on the first lesson", lambda: window.isVisible() and window.stage.is_on and ran())
    window.stage.toggle_presenting()
    while window.workspace.document.current < len(window.workspace.document.scenes) - 1:
        window.stage.go_on()
        window.grab()
    yield expect("the lesson is presented", ran)
    window.stage.toggle_presenting()
    for name, suffix in ((ALL_SCENES, ".pdf"), (ALL_SCENES, ".html"), (SCENE, ".gif")):
        path, size = folder / f"lesson{suffix}", Size(dpi=30, style="slide")
        window.exports.write(Order(window.workspace.document, name, None, suffix, size), path)
        yield expect(f"export of {name} to {suffix}", partial(_begins, path, SIGNATURES[suffix]))
    window.words.leave.click()
    yield expect("the laboratory", lambda: not window.stage.is_on and ran())
    session.load(preset("welcome"))
    yield expect("a built-in experiment", ran)
    first = session.result
    rows = "\n".join(f"{x / 7:.3f},{'abc'[x % 3]},{'yes' if x % 60 > 25 else 'no'}" for x in range(60))
    (folder / "table.csv").write_text("x,kind,answer\n" + rows)
    for name in DATASETS:
        dataset = build_dataset(
            {"kind": name} | ({"file": folder / "table.csv", "target": "answer"} if name == "table" else {})
        )
        for kind in learners_for(dataset.domain):
            session.load(Study.parse({"replicates": 2, "dataset": dict(dataset), "learner": {"kind": kind}}))
            yield expect(f"{kind} on {name}", ran)

    for step, holds in file_checks(folder):
        yield expect(step, holds)

    assert first
    session.load(first)
    for suffix in FIGURES | TABLES | MAPS:
        path = folder / f"export{suffix}"
        if suffix in FIGURES:
            window.exports.save_figure(window.exports.pages()["all"], Size(dpi=100), path)
        else:
            window.documents.write(path, partial(write_data, first, path))
        yield expect(f"export to {suffix}", partial(_begins, path, SIGNATURES.get(suffix, b"PK")))
    report = folder / "report.html"
    window.documents.write(report, partial(write_report, first, report, None))
    yield expect("export to .html", partial(_begins, report, SIGNATURES[".html"]))
    workbook = Table(file=folder / "export.xlsx", target="total").loaded()
    yield expect("the workbook reads back", lambda: np.allclose(workbook.frame.target, first.table["total"]))
    window.documents.save_to(folder / "saved.bvd")
    window.documents.open(folder / "saved.bvd")
    totals = first.table["total"].tolist()

    def reopened() -> object:
        return session.result and session.result is not first and session.result.table["total"].tolist() == totals

    yield expect("save and open", reopened)
    opened = window.workspace.document
    window.workspace.edit("change Seed", edits.set_option, "seed", 1)
    yield expect("an edit", lambda: ran() and window.isWindowModified())
    window.undoing.undo.trigger()
    yield expect("undo", lambda: window.workspace.document == opened and not window.isWindowModified())
    problem = window.autosave.write_last()
    yield expect("autosave", lambda: not problem and window.autosave.folder.path.exists())

    pad = window.draw.model
    window.tabs.setCurrentWidget(window.draw)
    pad.set("write", Pad(strokes=(((100, 80), (260, 84), (160, 330)),)))
    yield expect("a drawn 7 is read", lambda: pad.reading and pad.reading.texts[0] == "7" and pad.has_votes)
    paper = Image.new("L", (400, 240), 250)
    for y in range(30, 240, 45):
        ImageDraw.Draw(paper).line((0, y, 400, y), 170)
    for stroke in ((120, 50, 114, 190), (190, 55, 280, 52, 225, 190)):
        ImageDraw.Draw(paper).line(stroke, 20, 6)
    for suffix in PICTURES:
        paper.save(folder / f"paper{suffix}")
        pad.set("clear", Pad())
        window.documents.open(folder / f"paper{suffix}")
        yield expect(f"17 on ruled paper, as {suffix}", lambda: pad.reading and pad.reading.texts[0] == "17")
    if SHIPPED_KERNELS:
        yield expect("the kernels came compiled", lambda: not has_compiled())


def _begins(path: Path, signature: bytes) -> bool:
    return path.exists() and path.read_bytes().startswith(signature)
