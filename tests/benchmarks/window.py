"""How promptly the real window responds: python -m tests.benchmarks.window (it needs a display, or Xvfb)."""

import gc
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time


def wait(condition):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


class Stalls:
    """The longest gap between the ticks of a 2 ms timer."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()
        self.longest, self.last = 0.0, time.perf_counter()

    def tick(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now

    def take(self):
        self.tick()
        longest, self.longest = self.longest, 0.0
        return f"longest stall {1e3 * longest:.0f} ms"


def is_autosaved(window):
    return not (window.autosave._quiet_timer.is_active or window.session.jobs.is_busy_with("autosave"))


def pen_lifts(app, window):
    """The milliseconds from each to the painted answer. The first digit takes a second to draw, in a tab just opened."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    window.tabs.setCurrentWidget(window.draw)
    model, pad, times, drawn = window.draw.model, window.draw.surface, [], time.monotonic() + 1
    wait(lambda: time.monotonic() > drawn)
    for width in range(60, 160, 10):
        QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=QPoint(20, 20))
        QTest.mouseMove(pad, QPoint(20 + width, 20))
        start = time.perf_counter()
        QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=QPoint(50, 200))
        wait(lambda: model.reading and model.reading.pad is model.pad)
        app.processEvents()
        times.append(1e3 * (time.perf_counter() - start))
        window.draw.clear.click()
        wait(lambda: not model.is_busy)
    return times


def scene_switches(app, window):
    from bvdesk.document.lessons import lessons

    workspace, times = window.workspace, []
    window.session.load_lesson(lessons()["lesson-2"])
    wait(lambda: all(scene.is_finished for scene in workspace.document.scenes if scene.has_charts))
    for number in [*range(1, len(workspace.document.scenes)), 0] * 2:
        start = time.perf_counter()
        workspace.go_to(number)
        app.processEvents()
        app.processEvents()
        times.append(1e3 * (time.perf_counter() - start))
        wait(lambda: window.session.is_idle)
    print(f"  to another scene of lesson 2: {statistics.median(times):.0f} ms (at most {max(times):.0f})")


def measure(launched, everything):
    gc.disable()  # as the command does
    from bvdesk.engine.study.presets import preset
    from bvdesk.gui.app import application, open_window

    app, window = application(), open_window()
    session, said = window.session, set()
    session.log.long_run_seconds = math.inf  # on a slow machine, a long run would be asked about
    session.run_machine.progressed.connect(lambda text, _: said.add(text.split()[0]))
    window.resize(1280, 720)
    wait(window.windowHandle().isExposed)
    shown, stalls = time.time() - launched, Stalls()
    wait(lambda: session.result)
    print(f"  window after {shown:.2f} s, first picture after {time.time() - launched:.2f} s")
    wait(lambda: not session.is_running)
    print(f"  {stalls.take()}; said that it was compiling: {'Compiling' in said}")
    if everything:
        window.words.leave.click()
        wait(lambda: session.is_idle)
    for name in ("figure-04", "figure-08", "figure-13", "figure-16") if everything else ():
        study, start = preset(name), time.perf_counter()
        session.load(study)
        loading = 1e3 * (time.perf_counter() - start)
        stalls.take()
        wait(lambda: not session.is_running)
        during, steps = stalls.take(), []
        for step in list(range(window.explore.controls.slider.maximum() + 1)) * 3:
            start = time.perf_counter()
            window.explore.controls.slider.setValue(step)
            app.processEvents()
            app.processEvents()
            steps.append(1e3 * (time.perf_counter() - start))
        before = session.result
        session.run()
        wait(lambda before=before: session.result is not before)
        start = time.perf_counter()
        session.stop()
        session.jobs.shut_down()
        stop = 1e3 * (time.perf_counter() - start)
        slider = f"slider step {statistics.median(steps):.0f} ms (at most {max(steps):.0f})"
        print(f"  {name}: loaded in {loading:.0f} ms; {during}; {slider}; workers idle {stop:.0f} ms after Stop")
    if everything:
        times = pen_lifts(app, window)[1:]
        print(
            f"  from lifting the pen to the painted answer: {statistics.median(times):.0f} ms (at most {max(times):.0f})"
        )
        scene_switches(app, window)
        session.load(preset("figure-16"))
        wait(lambda: not session.is_running)
        stalls.take()
        start = time.perf_counter()
        wait(lambda: is_autosaved(window))
        size = window.autosave.folder.path.stat().st_size / 1e6
        print(f"  autosave of {size:.0f} MB, {time.perf_counter() - start:.2f} s after the run: {stalls.take()}")
    window.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        for title, mode, cache in (
            ("First launch ever", "first", {"BVDESK_CACHE": folder}),
            ("Later launch", "all", {}),
            ("Launch that reopens figure 16", "again", {}),
        ):
            print(title, flush=True)
            if mode == "all":
                warm = "import bvdesk; [bvdesk.run(f'figure-{n}') for n in (4, 9, 13, 15)]"
                subprocess.run([sys.executable, "-c", warm], check=True)
            command = [sys.executable, "-m", "tests.benchmarks.window", mode, str(time.time())]
            data = f"{folder}/{'first' if cache else 'later'}"
            subprocess.run(command, env=os.environ | {"BVDESK_DATA": data} | cache, check=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(float(sys.argv[2]), sys.argv[1] == "all")
    else:
        main()
