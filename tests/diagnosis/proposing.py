"""Listing the remedies that a diagnosis would try, without running it."""

from unittest import mock

import numpy as np
import pytest

import bvdesk
from bvdesk.diagnosis.remedies import selection
from bvdesk.engine.study.study import Study

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2200, 6))
LINEAR = X[:, 0] + RANDOM.normal(size=2200)
PRICES = np.exp(3 + X[:, 0] + RANDOM.normal(0, 0.7, 2200))
ROWS = 200


def study_of(model, y=LINEAR, inputs=X, **arguments):
    """Return the study that `diagnose` would run."""
    stopping = mock.patch.object(Study, "check_ready", autospec=True, side_effect=InterruptedError)
    with stopping as check, pytest.raises(InterruptedError):
        bvdesk.diagnose(model, inputs[:ROWS], y[:ROWS], workers=1, **arguments)
    return check.call_args.args[0]


def proposals_in(study, case=0):
    (series,) = study.series
    proposals = selection.propose(series.cases[case].learner, series, series.dataset, study.options)
    assert len({proposal.name for proposal in proposals}) == len(proposals)
    return {proposal.name: proposal for proposal in proposals}


def proposed(model, y=LINEAR, inputs=X, case=0, **arguments):
    """Map the name of each proposal to its estimator."""
    proposals = proposals_in(study_of(model, y, inputs, **arguments), case)
    return {name: proposal.learner.make_estimator() for name, proposal in proposals.items()}
