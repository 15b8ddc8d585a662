"""Short ways to build what the tests need."""

import dataclasses

import numpy as np
from click.testing import CliRunner
from scipy.interpolate import CubicSpline

from bvdesk.cli import commands
from bvdesk.core.samples import Domain, Points, Sample
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.learners import build_learner
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.pad import Pad


def study(learner="knn", dataset="sinusoid", sweep=None, **options):
    """A part is its kind, or a mapping. A sweep is (parameter, values)."""
    parts = {
        name: {"kind": part} if isinstance(part, str) else part
        for name, part in {"learner": learner, "dataset": dataset}.items()
    }
    if sweep:
        parts["sweep"] = {"parameter": sweep[0], "values": list(sweep[1])}
    return {"replicates": 6} | parts | options


def flats(path, rows=60, seed=0):
    """Writes a model-made table whose target is y."""
    area, floor, noise = np.random.default_rng(seed).random((3, rows))
    np.savetxt(path, np.column_stack([area, floor, 3 * area + noise]), "%.4f", ",", header="area,floor,y", comments="")
    return path


def table_study(path, advice=True):
    """Without `advice` there are no reference models, which take most of the time."""
    dataset = {"kind": "table", "file": str(path), "target": "y", "advice": advice}
    return study(dataset=dataset, replicates=3, remedy_seconds=0)


def sample_of(inputs, targets, classes=0):
    inputs = np.asarray(inputs)
    inputs = inputs if inputs.dtype == np.uint8 else inputs.astype(float).reshape(len(inputs), -1)
    targets = np.asarray(targets, float).reshape(len(inputs), -1)
    task, kind = "classification" if classes else "regression", "pixels" if inputs.dtype == np.uint8 else "coordinates"
    return Sample(Points(inputs), targets, Domain(task, *inputs.shape, classes=classes, inputs=kind))


def predict(settings, sample, queries, seed=0):
    queries = np.asarray(queries, sample.inputs.values.dtype).reshape(len(queries), -1)
    return build_learner(settings, sample.domain).fit(sample, Points(queries), np.random.default_rng(seed)).values


def command(*arguments):
    return CliRunner().invoke(commands, [str(argument) for argument in arguments], catch_exceptions=False)


def semeion_rows(per_class=125):
    digits = load_shipped_digits()
    rows = np.concatenate([np.flatnonzero(digits.labels == digit)[:per_class] for digit in range(10)])
    return np.hstack([digits.images[rows], np.eye(10, dtype=np.uint8)[digits.labels[rows]]])


SAMPLE_STROKES = {
    0: "30,0 5,30 8,85 35,100 58,60 50,10 28,3",
    1: "10,25 30,2 31,0 | 31,0 29,50 30,100",
    2: "5,20 30,0 52,22 30,62 2,98 | 2,98 30,96 62,99",
    3: "5,10 35,0 48,25 22,47 | 22,47 55,65 40,97 3,90",
    4: "15,0 8,30 2,60 | 2,60 35,58 65,60 | 48,10 47,50 48,100",
    5: "55,0 30,1 10,2 | 10,2 8,22 6,44 | 6,44 40,42 55,72 30,100 2,88",
    6: "45,0 12,35 6,80 32,100 54,75 32,52 6,70",
    7: "0,3 30,1 60,0 | 60,0 38,50 22,100",
    8: "50,12 28,0 8,20 48,70 30,100 6,78 48,20 48,10",
    9: "52,12 28,0 5,25 28,48 53,15 | 53,15 52,60 48,100",
}


def drawn(digit):
    """A model-made digit, 100 units high."""
    strokes = []
    for stroke in SAMPLE_STROKES[digit].split("|"):
        points = np.array([point.split(",") for point in stroke.split()], float)
        strokes.append(CubicSpline(range(len(points)), points)(np.linspace(0, len(points) - 1, 8 * len(points))))
    return Drawing(tuple(strokes))


def contents(record):
    """Nested records as plain values that numpy.testing can compare, with each array's type."""
    if dataclasses.is_dataclass(record):
        return {field.name: contents(getattr(record, field.name)) for field in dataclasses.fields(record)}
    if isinstance(record, tuple):
        return list(map(contents, record))
    return [str(record.dtype), record.shape, record] if isinstance(record, np.ndarray) else record


def pad_of(strokes, **settings):
    return Pad.model_validate({"strokes": [(2 * stroke + 20).tolist() for stroke in strokes], **settings})
