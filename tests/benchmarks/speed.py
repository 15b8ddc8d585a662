"""The speed of the heaviest kernels, beside the peak of one core: python -m tests.benchmarks.speed"""

from functools import partial

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from bvdesk.datasets import build_dataset
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.datasets.digits.elastic import distances
from bvdesk.kernels.lanes import WIDTH, broadcast, lane_sum
from bvdesk.learners import build_learner
from tests.benchmarks.comparison import best_time
from tests.benchmarks.scikit_loop import SINUSOID


def elastic_pair():
    images = load_shipped_digits().images[::10].reshape(-1, 16, 16)
    distances(images[:2])
    print(f"One elastic pair: {1e6 * best_time(lambda: distances(images)) / (len(images) ** 2 / 2):.1f} µs")


@numba.njit
def multiply_adds(steps):
    """Six independent chains of sixteen lanes: as fast as the core can multiply and add."""
    a, b, c, d, e, f = broadcast(0.1), broadcast(0.2), broadcast(0.3), broadcast(0.4), broadcast(0.5), broadcast(0.6)
    for _ in range(steps):
        a, b, c, d, e, f = a * 0.5 + 1.0, b * 0.5 + 1.0, c * 0.5 + 1.0, d * 0.5 + 1.0, e * 0.5 + 1.0, f * 0.5 + 1.0
    return lane_sum(a + b + c + d + e + f)


def share_of_peak():
    """Operations are counted from the kernels' source, without padding. A tanh is 21, with its clipping and division."""
    multiply_adds(1)
    peak = 2 * 6 * WIDTH * 2e7 / best_time(lambda: multiply_adds(20_000_000))
    print(f"Measured float32 peak: {peak / 1e9:.0f} GFLOP/s")
    for name, dataset, hidden, per_unit, per_sample in (
        ("sinusoid", SINUSOID, 15, 21 + 6 + 10, 21 + 7),
        ("digits", {"kind": "digits"}, 24, 2 * 200 + 6 * 10 + 21 + 7, 10 * (21 + 10)),
    ):
        built = build_dataset(dataset)
        sample = built.problem().draw(np.random.default_rng(0))
        learner = build_learner({"kind": "network", "hidden": hidden, "iterations": 3000}, built.domain)
        seconds = best_time(partial(learner.fit, sample, sample.inputs, np.random.default_rng(0)))
        rate = 3000 * len(sample) * (hidden * per_unit + per_sample) / seconds
        print(f"Network of {hidden} units on the {name}: {rate / 1e9:.0f} GFLOP/s, {rate / peak:.0%} of the peak")


if __name__ == "__main__":
    with threadpool_limits(1):
        elastic_pair()
        share_of_peak()
