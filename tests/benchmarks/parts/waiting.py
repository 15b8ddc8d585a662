"""Long runs against the last release, and the first digit against a later one, which needs a display."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bvdesk.controllers.kernel_warm_up import compile_kernels
from bvdesk.kernels.cache import KERNEL_CACHE_FOLDER
from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, Comparison, release

TIMED = """
import resource, sys, time, bvdesk
# These load the kernels.
bvdesk.run({"replicates": 2, "dataset": {"kind": "digits", "size": 10}, "learner": {"kind": "knn", "metric": "elastic"}})
for name, kind in (("sinusoid", "tree"), ("digits", "knn"), ("digits", "network")):
    bvdesk.run({"replicates": 2, "dataset": {"kind": name}, "learner": {"kind": kind}})
start = time.perf_counter()
bvdesk.run(sys.argv[1])
print([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3])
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
TREE_SWEEP = """
dataset = { kind = "table", file = "t.csv", target = "x19" }
learner = { kind = "tree" }
sweep = { parameter = "max_depth", values = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20] }
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(checkout, study):
    return Cost(*json.loads(checkout.python("-c", TIMED, study)))


def figure_17():
    """A later launch finds the elastic distances on the disk."""
    for cache in (KERNEL_CACHE_FOLDER, Path(release().environment["BVDESK_CACHE"])):
        for kept in list(cache.rglob("kept-distances-*")):
            kept.unlink()
    for work in ("Figure 17, the first time", "Figure 17, at later launches"):
        now, before = (cost_of(checkout, "figure-17") for checkout in (CURRENT, release()))
        yield Comparison(work, now.seconds, RELEASE_COMMIT, before.seconds)


def large_table():
    x = np.random.default_rng(0).normal(size=(100_000, 20))
    x[:, -1] += np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "t.csv"), x, "%.5f", ",", header=",".join(f"x{n}" for n in range(20)), comments="")
        study = Path(folder, "t.toml")
        study.write_text(TREE_SWEEP)
        now, before = (cost_of(checkout, study) for checkout in (CURRENT, release()))
    yield Comparison("A sweep of trees on 100,000 rows of 20 columns", now.seconds, RELEASE_COMMIT, before.seconds)
    yield Comparison("The memory of that sweep", now.megabytes, RELEASE_COMMIT, before.megabytes, "MB")


def first_digit():
    """With the kernels compiled, as they are in the packaged app."""
    compile_kernels()
    with tempfile.TemporaryDirectory() as data:
        first, *later = np.array(CURRENT.python("-c", FIRST_DIGIT, BVDESK_DATA=data).split(), float) / 1000
    yield Comparison("Reading the first digit", first, "a later one", np.median(later))


def comparisons():
    yield from figure_17()
    yield from large_table()
    yield from first_digit()
