"""A large table in the real window: python -m tests.benchmarks.tables [ROWS] (it needs a display, or Xvfb)."""

import math
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from bvdesk.diagnosis.results import verdict_text
from bvdesk.gui.app import application, open_window
from tests.benchmarks.window import Stalls, is_autosaved, wait


def main(rows):
    random, me, peak = np.random.default_rng(0), psutil.Process(), [0, 0.0]
    data = tempfile.TemporaryDirectory()  # or it would reopen, and then replace, the user's own work
    os.environ["BVDESK_DATA"] = data.name
    _app, window = application(), open_window()
    session = window.session
    session.log.long_run_seconds = math.inf

    def idle():
        if time.monotonic() > peak[1]:
            peak[:] = max(peak[0], sum(each.memory_info().rss for each in [me, *me.children()])), time.monotonic() + 0.2
        return session.is_idle

    def timed(name, start, until=idle):
        stalls, began = Stalls(), time.perf_counter()
        start()
        wait(until)
        print(
            f"{name}: {time.perf_counter() - began:.2f} s; {stalls.take()}; all processes peak at {peak[0] / 1e6:.0f} MB",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as folder:
        x = random.normal(size=(rows, 20))
        x[:, -1] += np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
        np.savetxt(
            Path(folder, "t.csv"), x, "%.5f", ",", header=",".join([*(f"x{n}" for n in range(19)), "y"]), comments=""
        )
        del x
        wait(idle)
        timed(f"Opening {rows} rows of 20 columns", lambda: window.opener.open(Path(folder, "t.csv")))
    timed("A tree sweep", window.table_dialog.diagnose_button.click)
    print(verdict_text(window.session.result))
    timed("Its autosave", lambda: None, lambda: is_autosaved(window))
    for name, end in (("Stop", session.stop), ("Closing", window.close)):
        window.model.kind.setCurrentText("SVM")
        session.run()
        later = time.monotonic() + 6
        wait(lambda later=later: time.monotonic() > later)
        fitting = [each for each in me.children() if "--multiprocessing-fork" in each.cmdline()]
        timed(f"{name} during an SVM fit", end, lambda fitting=fitting: not any(each.is_running() for each in fitting))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
