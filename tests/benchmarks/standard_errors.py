"""A table's standard errors over the true scatter between model-made tables: python -m tests.benchmarks.standard_errors"""

from dataclasses import replace

import numpy as np
from sklearn.datasets import make_friedman1

import bvdesk
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

TABLES, ROWS = 80, 442
TARGETS = {
    "Gaussian noise": lambda truth, noise: truth + 4 * noise,
    "heavy tails": lambda truth, noise: np.exp(truth / 10 + 0.6 * noise),
    "classes": lambda truth, noise: truth + 2 * noise > 14,
}


def measured(target, learner, seed):
    inputs, truth = make_friedman1(ROWS, random_state=seed)
    frame = frame_from_arrays(
        inputs, target(truth, np.random.default_rng(seed).normal(size=ROWS)), SplitArguments(), None
    )
    dataset = {"kind": "table", "contents": replace(frame, original=None), "advice": False}
    return bvdesk.run({"seed": seed, "dataset": dataset, "learner": {"kind": learner}}, workers=1).table


if __name__ == "__main__":
    for name, target in TARGETS.items():
        for learner in ("tree", "knn"):
            tables = [measured(target, learner, seed) for seed in range(TABLES)]
            for term in ("bias2_plus_noise", "variance", "total"):
                values, errors = (np.array([table[key][0] for table in tables]) for key in (term, term + "_se"))
                print(f"{name}, {learner}, {term}: {errors.mean() / values.std(ddof=1):.2f}", flush=True)
