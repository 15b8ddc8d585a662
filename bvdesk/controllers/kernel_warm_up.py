"""Compiling every kernel before it is needed, by doing a little of each kind of work.

The packaged app is built with the outcome. After any other installation, the window has it done in the background.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from bvdesk.api import diagnose
from bvdesk.core.errors import InputError
from bvdesk.core.workers import WorkerPool
from bvdesk.datasets import build_dataset
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.study import Study
from bvdesk.kernels.cache import KERNEL_CACHE_FOLDER, remove_older_caches
from bvdesk.kernels.jit import SHIPPED_KERNELS
from bvdesk.learners import learners_for
from bvdesk.recognition.pad import Pad, encode_picture, read_pad
from bvdesk.recognition.recogniser import Recogniser

_DONE_MARKER = KERNEL_CACHE_FOLDER / "all-compiled"
_DATASETS: tuple[dict[str, Any], ...] = (
    {"kind": "curve"},
    {"kind": "sinusoid", "grid": 24},
    {"kind": "plane"},
    {"kind": "digits", "size": 50},
    {"kind": "density"},
)


def compile_if_needed(on_start: Callable[[], None], on_end: Callable[[], None]) -> None:
    """Compile the kernels into the cache, in a process of low priority that ends with this one. It blocks meanwhile."""
    remove_older_caches()
    if SHIPPED_KERNELS is not None or _DONE_MARKER.exists():
        return
    on_start()
    with WorkerPool() as pool, suppress(InputError):  # if it fails, each kernel is compiled when it is needed
        pool.share(compile_kernels)(None)
    on_end()


def compile_kernels(_task: object = None) -> None:
    """Call every kernel, in the order that a newcomer meets them: drawing, and then the datasets of the lessons."""
    _read_a_digit()
    for study in _list_studies():
        Run(Study.parse({"replicates": 2, **study})).execute(workers=1)
    _diagnose_a_table()
    with suppress(OSError):
        _DONE_MARKER.touch()


def _read_a_digit() -> None:
    picture = Image.new("RGBA", (60, 60), "white")
    ImageDraw.Draw(picture).line((15, 10, 45, 10, 25, 50), "black", 6)
    read_pad(Recogniser(), Pad(picture=encode_picture(picture)))


def _list_studies() -> Iterator[dict[str, Any]]:
    for dataset in _DATASETS:
        for kind, learner in learners_for(build_dataset(dataset).domain).items():
            if learner.interruptible and learner.__module__.startswith("bvdesk."):  # the others are scikit-learn's
                yield {"dataset": dataset, "learner": {"kind": kind}}
        yield {"dataset": dataset, "learner": {"kind": "cross_validated"}}
    yield {"dataset": {"kind": "curve"}, "learner": {"kind": "polynomial", "penalty": "lasso"}}
    yield {"dataset": {"kind": "curve"}, "learner": {"kind": "tree", "max_leaves": 4}}
    yield {"dataset": {"kind": "sinusoid", "grid": 24, "ambiguous": True}, "learner": {"kind": "tree"}, "loss": "log"}
    yield {
        "dataset": {"kind": "sinusoid", "grid": 24, "extra_inputs": 64},
        "learner": {"kind": "knn"},
        "loss": "zero-one",
    }


def _diagnose_a_table() -> None:
    from sklearn.dummy import DummyClassifier

    inputs = np.random.default_rng(0).normal(size=(60, 3))
    diagnose(DummyClassifier(), inputs, inputs.argmax(axis=1), replicates=2, workers=1, remedy_seconds=0)
