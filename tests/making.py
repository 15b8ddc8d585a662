"""Short ways to build what the tests need."""

import numpy as np
from click.testing import CliRunner

from bvdesk.cli import commands
from bvdesk.digits.collection import shipped
from bvdesk.learners import build_learner
from bvdesk.samples import Domain, Points, Sample


def study(learner="knn", dataset="sinusoid", sweep=None, **options):
    """A part is its kind, or a mapping. A sweep is (parameter, values)."""
    parts = {
        name: {"kind": part} if isinstance(part, str) else part
        for name, part in {"learner": learner, "dataset": dataset}.items()
    }
    if sweep:
        parts["sweep"] = {"parameter": sweep[0], "values": list(sweep[1])}
    return {"replicates": 6} | parts | options


def sample_of(inputs, targets, classes=0, scenery="plane"):
    inputs = np.asarray(inputs)
    inputs = inputs if inputs.dtype == np.uint8 else inputs.astype(float).reshape(len(inputs), -1)
    targets = np.asarray(targets, float).reshape(len(inputs), -1)
    return Sample(Points(inputs), targets, Domain(scenery, *inputs.shape, classes=classes))


def predict(settings, sample, queries, seed=0):
    queries = np.asarray(queries, sample.inputs.values.dtype).reshape(len(queries), -1)
    return build_learner(settings, sample.domain).fit(sample, Points(queries), np.random.default_rng(seed)).values


def command(*arguments):
    return CliRunner().invoke(commands, [str(argument) for argument in arguments], catch_exceptions=False)


def semeion_rows(per_class=125):
    digits = shipped()
    rows = np.concatenate([np.flatnonzero(digits.labels == digit)[:per_class] for digit in range(10)])
    return np.hstack([digits.images[rows], np.eye(10, dtype=np.uint8)[digits.labels[rows]]])
