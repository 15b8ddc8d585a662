"""Compiling every kernel before it is needed, by doing a little of each kind of work."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from bvdesk.api import diagnose
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.study import Study, build_dataset
from bvdesk.kernels.cache import OWN
from bvdesk.kernels.jit import SHIPPED_KERNELS
from bvdesk.learners import learners_for
from bvdesk.recognition.pad import Pad, encoded_picture, read_pad
from bvdesk.recognition.recogniser import Recogniser

DONE = OWN / "all-compiled"
DATASETS: tuple[dict[str, Any], ...] = (
    {"kind": "curve"},
    {"kind": "sinusoid", "grid": 24},
    {"kind": "plane"},
    {"kind": "digits", "size": 50},
    {"kind": "density"},
)


def is_compiled() -> bool:
    return SHIPPED_KERNELS is not None or DONE.exists()


def compile_kernels(_task: object = None) -> None:
    """What a newcomer meets first comes first: drawing, and then the datasets in the order of the lessons."""
    _read_a_digit()
    for study in _studies():
        Run(Study.parse({"replicates": 2, **study})).execute(workers=1)
    _diagnose_a_table()
    with suppress(OSError):
        DONE.touch()


def _read_a_digit() -> None:
    picture = Image.new("RGBA", (60, 60), "white")
    ImageDraw.Draw(picture).line((15, 10, 45, 10, 25, 50), "black", 6)
    read_pad(Recogniser(), Pad(picture=encoded_picture(picture)))


def _studies() -> Iterator[dict[str, Any]]:
    for dataset in DATASETS:
        for kind, learner in learners_for(build_dataset(dataset).domain).items():
            if learner.interruptible and learner.__module__.startswith("bvdesk."):  # the others are scikit-learn's
                yield {"dataset": dataset, "learner": {"kind": kind}}
        yield {"dataset": dataset, "learner": {"kind": "cross_validated"}}
    yield {"dataset": {"kind": "curve"}, "learner": {"kind": "polynomial", "penalty": "lasso"}}
    yield {"dataset": {"kind": "curve"}, "learner": {"kind": "tree", "max_leaves": 4}}
    yield {
        "dataset": {"kind": "sinusoid", "grid": 24, "extra_inputs": 64},
        "learner": {"kind": "knn"},
        "loss": "zero-one",
    }


def _diagnose_a_table() -> None:
    from sklearn.dummy import DummyClassifier

    inputs = np.random.default_rng(0).normal(size=(60, 3))
    diagnose(DummyClassifier(), inputs, inputs.argmax(axis=1), replicates=2, workers=1, remedy_seconds=0)
