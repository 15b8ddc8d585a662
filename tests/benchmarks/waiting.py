"""Where people wait, each beside its peer or an earlier commit in the same run.

    python -m tests.benchmarks.waiting [--before CHECKOUT] [PART...]

The parts are elastic, table and digit. The last needs a display.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

from bvdesk.controllers.kernel_warm_up import compile_kernels
from bvdesk.kernels.cache import KERNEL_CACHE_FOLDER

HERE = Path(__file__).resolve().parents[2]
TIMED = """
import resource, sys, time, bvdesk
bvdesk.run({"replicates": 2, "dataset": {"kind": "digits", "size": 10}, "learner": {"kind": "knn", "metric": "elastic"}})
for name, kind in (("sinusoid", "tree"), ("digits", "knn"), ("digits", "network")):
    bvdesk.run({"replicates": 2, "dataset": {"kind": name}, "learner": {"kind": kind}})
bvdesk.run({"replicates": 2, "dataset": {"kind": "digits", "size": 30, "flip": 0.1}, "learner": {"kind": "random_features"}})
for study in sys.argv[1:]:
    start = time.perf_counter()
    bvdesk.run(study)
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


FIRST_DIGIT = """
import gc; gc.disable()
from bvdesk.gui.app import application, open_window
from bvdesk.controllers.stage import Mode
from tests.benchmarks.window import pen_lifts, wait
app, window = application(), open_window()
wait(lambda: window.session.result and window.session.is_idle)
window.stage.enter(Mode.LAB)
print(*pen_lifts(app, window))
window.controllers.shut_down()
"""


def report(name, ours, theirs, peer):
    print(f"{name}: {ours:.3g} s; {peer} {theirs:.3g} s: {theirs / ours:.3g}×", flush=True)


def against_before(given, studies):
    """In a fresh process of each checkout, after its kernels are loaded."""
    measured = []
    for checkout in filter(None, (HERE, given.before)):
        lines = subprocess.check_output([sys.executable, "-c", TIMED, *studies.values()], cwd=checkout, text=True)
        measured.append(np.array(lines.split(), float).reshape(-1, 2))
    for name, (ours, memory), (theirs, their_memory) in zip(studies, measured[0], measured[-1], strict=True):
        report(f"{name} ({memory:.2f} GB; before, {their_memory:.2f})", ours, theirs, "before")


def elastic(given):
    """Figure 17 is run again in another process, which finds the elastic distances on disk."""
    for kept in KERNEL_CACHE_FOLDER.glob("kept-distances-*"):
        kept.unlink()
    against_before(given, {"Figure 17": "figure-17"})
    against_before(given, {"Figure 17, at a later launch": "figure-17"})


def table(given):
    x = np.random.default_rng(0).normal(size=(100_000, 20))
    x[:, -1] += np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "t.csv"), x, "%.5f", ",", header=",".join(f"x{n}" for n in range(20)), comments="")
        Path(folder, "t.toml").write_text(
            'dataset = { kind = "table", file = "t.csv", target = "x19" }\nlearner = { kind = "tree" }\n'
            'sweep = { parameter = "max_depth", values = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20] }\n'
        )
        against_before(given, {"A tree sweep on 100,000 × 20": str(Path(folder, "t.toml"))})


def digit(_given):
    """With the kernels compiled, as they are in the packaged app."""
    compile_kernels()
    with tempfile.TemporaryDirectory() as data:
        printed = subprocess.check_output(
            [sys.executable, "-c", FIRST_DIGIT], cwd=HERE, env=os.environ | {"BVDESK_DATA": data}
        )
    first, *later = np.array(printed.split(), float) / 1000
    report("The first digit, to its answer", first, np.median(later), "a later one")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser()
    parser.add_argument("--before", type=Path)
    parser.add_argument("parts", nargs="*")
    chosen = parser.parse_args()
    for part in (elastic, table, digit):
        if part.__name__ in (chosen.parts or [part.__name__]):
            part(chosen)
