"""Quick learners on a known truth, where the work around the fits counts for as much as they do.

bvdesk's time is that of a whole run on one worker, decomposition included, divided by the replicates. scikit-learn's is
that of fitting and predicting alone, on the first of the same training sets.
"""

from functools import partial

from threadpoolctl import threadpool_limits

import bvdesk
from tests.benchmarks.comparison import Comparison, best_time
from tests.benchmarks.scikit_loop import SINUSOID, loop, study_of

DEPTHS = range(1, 13)
KS = range(1, 11)
TURNS = 5  # the two sides take turns, so that a busy spell of the machine slows both


def best_times(ours, theirs):
    turns = [(best_time(ours, tries=2), best_time(theirs, tries=1)) for _ in range(TURNS)]
    return map(min, zip(*turns, strict=True))


def against_a_loop(work, study, n_looped):
    with threadpool_limits(1):
        ours, theirs = best_times(partial(bvdesk.run, study, workers=1), partial(loop, study, n_looped))
    return Comparison(
        f"A replicate of {work}", ours / study.options.replicates, "a scikit-learn loop", theirs / n_looped
    )


def comparisons():
    for work, study, n_looped in (
        ("trees of depth 1 to 12", study_of(SINUSOID, "tree", "max_depth", DEPTHS, 100), 20),
        ("those trees, in a run of 2000", study_of(SINUSOID, "tree", "max_depth", DEPTHS, 2000), 20),
        ("forests of depth 1 to 12", study_of(SINUSOID, "forest", "max_depth", DEPTHS, 50), 1),
        ("figure 4: k = 1 to 10", study_of(SINUSOID, "knn", "k", KS, 100), 5),
        ("one k, on a function of two inputs", study_of({"kind": "function"}, "knn", "k", [5], 100), 20),
    ):
        yield against_a_loop(work, study, n_looped)

    long_run = partial(bvdesk.run, study_of(SINUSOID, "knn", "k", KS, 2000))
    two, one = best_times(partial(long_run, workers=2), partial(long_run, workers=1))
    yield Comparison("Figure 4 with 2000 replicates, on two workers", two, "one worker", one)
