"""How promptly the real window follows a touch: python -m tests.benchmarks.touching (it needs a display, or Xvfb).

Times run from the mouse or key event to the end of the paint that first shows its effect.
"""

import gc
import math
import os
import statistics
import sys
import tempfile
import time

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from bvdesk.document import edits
from bvdesk.engine.study.presets import find_study
from bvdesk.gui.app import application, open_window
from bvdesk.gui.canvas.chart_view import ChartView
from tests.benchmarks.window import Stalls

TOUCHES = 15
LEFT = Qt.MouseButton.LeftButton
SKETCH = {"kind": "curve", "knots": [[0, 0], [0.3, 1], [0.6, -1], [1, 0]], "design": "random", "size": 50}
FORMULA = {"kind": "curve", "formula": "sin(6x) + 0.1", "design": "random", "size": 50}
PLANE = {"kind": "plane"}
CASES = [
    ("drag a knot", SKETCH, {"kind": "knn"}),
    ("drag a knot", SKETCH, {"kind": "polynomial"}),
    ("drag a knot", SKETCH, {"kind": "polynomial", "degree": 12, "penalty": "ridge"}),
    ("drag a knot", SKETCH, {"kind": "polynomial", "degree": 12, "penalty": "lasso"}),
    ("drag a knot", SKETCH, {"kind": "spline"}),
    ("drag a knot", SKETCH, {"kind": "polynomial", "intercept": False}),
    ("drag a knot", SKETCH, {"kind": "gaussian_process"}),
    ("drag a knot", SKETCH, {"kind": "radial_basis"}),
    ("drag a point", SKETCH, {"kind": "gaussian_process"}),
    ("paint", PLANE, {"kind": "gaussian_process"}),
    ("paint", PLANE, {"kind": "radial_basis"}),
    ("drag a knot", SKETCH, {"kind": "boosting"}),
    ("type", FORMULA, {"kind": "polynomial"}),
    ("drag a point", SKETCH, {"kind": "spline"}),
    ("drag a point", PLANE, {"kind": "knn"}),
    ("paint", PLANE, {"kind": "knn"}),
    ("paint", PLANE, {"kind": "tree"}),
    ("paint", PLANE, {"kind": "forest"}),
    ("paint", PLANE, {"kind": "boosting"}),
    ("paint", PLANE, {"kind": "network"}),
    ("paint", PLANE, {"kind": "svm"}),
    ("paint", PLANE, {"kind": "lda"}),
    ("paint", PLANE, {"kind": "qda"}),
    ("paint", PLANE, {"kind": "naive_bayes"}),
    ("drag a knot", SKETCH, {"kind": "ridge"}),
    ("drag a knot", SKETCH, {"kind": "lasso"}),
    ("drag a knot", SKETCH, {"kind": "subset"}),
]


def wait(condition, interval=5):
    """Seldom, so that looking does not slow what is looked at."""
    loop, timer = QEventLoop(), QTimer(interval=interval)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def pause(seconds):
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)


class Paints:
    """Notes when each chart has been painted, and what it showed."""

    def __init__(self, window):
        self.noted = []
        paint = ChartView.drawForeground

        def noting(view, painter, rect):
            paint(view, painter, rect)
            self.noted.append((time.perf_counter(), view, window.explore.focus))

        ChartView.drawForeground = noting

    def first(self, view, shows=lambda focus: True):
        return next((when for when, painted, focus in self.noted if painted is view and shows(focus)), None)

    def last(self, shows):
        """The end of the first paint of all the charts."""
        views = {view for _, view, focus in self.noted if shows(focus)}
        return max((self.first(view, shows) for view in views), default=None)


def gesture(window, kind):
    """Presses where need be, and gives the move to make for each number."""
    view = window.explore.maps.views["fit" if kind == "drag a point" else "truth"]
    if kind == "type":
        return lambda n: (
            (line := window.dataset.formula.line).setSelection(len(line.text()) - 1, 1)
            or QTest.keyClicks(line, "2345678"[n % 7])
        )
    start = (-0.8, -0.8) if kind == "paint" else view.chart.handles.positions[1]
    at = view.position_of(*start).toPoint()
    QTest.mousePress(view.viewport(), LEFT, pos=at)

    def move(n):
        if kind == "paint":
            place = view.position_of(-0.8 + 0.1 * (16 - abs(16 - (n + 1) % 32)), -0.8).toPoint()
        else:
            place = at + type(at)(0, 5 + 2 * n if n < 20 else 20 + n % 20)
        QTest.mouseMove(view.viewport(), place)

    return move


def measure(window, paints, kind, dataset, learner):
    session, views = window.session, window.explore.maps
    session.load(find_study({"dataset": dataset, "learner": learner}))
    main = next(
        iter(session.workspace.scene.series.learner.proposed_sweeps(session.workspace.scene.series.dataset.domain))
    )
    session.workspace.edit("sweep", edits.choose_sweep, main)
    wait(lambda: session.is_idle)
    is_slow = session.seconds > 1
    move = gesture(window, kind)
    truths, firsts, settled = [], [], []
    for number in range(3 if is_slow else TOUCHES):
        wait(lambda: session.is_idle)
        pause(0.05)
        before = window.explore.focus
        paints.noted.clear()
        start = time.perf_counter()
        move(number)
        wait(lambda: session.is_idle)
        pause(0.05)
        if kind == "drag a point":
            firsts.append(
                paints.first(views.views["fit"], lambda focus, old=before: focus.refit is not old.refit) - start
            )
            continue
        study, final = session.workspace.scene.study, session.result
        truths.append(paints.first(views.views["truth"]) - start)
        firsts.append(paints.last(lambda focus, study=study: focus.result.study == study) - start)
        settled.append(paints.last(lambda focus, final=final: focus.result is final) - start)

    stalls, start = Stalls(), time.perf_counter()
    paints.noted.clear()
    for number in range(TOUCHES, TOUCHES + 60):
        move(number)
        pause(0.016)
    pictures = {(id(focus.result), id(focus.refit)) for _, view, focus in paints.noted if view is views.views["fit"]}
    moving = f"{len(pictures) / (time.perf_counter() - start):.0f} fits a second, {stalls.take()}"
    for view in views.views.values():
        QTest.mouseRelease(view.viewport(), LEFT)
    name = f"{kind}, {session.workspace.scene.series.learner.describe()} on a {dataset['kind']}"
    print(f"| {name} | {figure(truths)} | {figure(firsts)} | {figure(settled)} | {moving} |", flush=True)


def figure(seconds):
    return f"{1e3 * statistics.median(seconds):.0f} ({1e3 * max(seconds):.0f})" if seconds else ""


def main(words):
    gc.disable()  # as the command does
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BVDESK_DATA"] = folder
        _app, window = application(), open_window()
        window.session.log.long_run_seconds = math.inf
        window.resize(1280, 720)
        paints = Paints(window)
        print("| Median (and worst), in ms | The truth | First fits | 100 replicates | While the pointer moves |")
        for case in CASES:
            if all(word in str(case) for word in words):
                measure(window, paints, *case)
        window.close()


if __name__ == "__main__":
    main(sys.argv[1:])
