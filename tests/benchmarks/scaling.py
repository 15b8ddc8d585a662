"""Time and peak memory at the usual size and at ten times it, each in a fresh process: python -m tests.benchmarks.scaling

With `presets`, it runs every preset instead.
"""

import resource
import subprocess
import sys
import time

import numpy as np
from sklearn.linear_model import Ridge

import bvdesk
from tests.making import study

KS, SINUSOID = ("k", range(1, 11)), {"kind": "sinusoid", "ambiguous": True}


def table(rows):
    x = np.random.default_rng(0).normal(size=(rows, 20))
    bvdesk.diagnose(Ridge(), x[:, 1:], x[:, 0] + x[:, 1], replicates=5, remedy_seconds=0)


CASES = {
    "Replicates: figure 4, from 1000": lambda times: bvdesk.run(study("knn", SINUSOID, KS, replicates=1000 * times)),
    "Training size: neighbours, from 300": lambda times: bvdesk.run(
        study("knn", SINUSOID | {"size": 300 * times}, KS, replicates=100)
    ),
    "Training size: network, from 100": lambda times: bvdesk.run(
        study("network", SINUSOID | {"size": 100 * times}, replicates=300)
    ),
    "Grid points: figure 4, from 3600": lambda times: bvdesk.run(
        study("knn", SINUSOID | {"grid": round(120 * times**0.5)}, KS, replicates=300)
    ),
    "Table rows: ridge on 20 columns, from 20,000": lambda times: table(20_000 * times),
}


def measure(name, times):
    bvdesk.run(study(replicates=2))
    start = time.perf_counter()
    CASES[name](times) if name in CASES else bvdesk.run(name)
    print(f"{time.perf_counter() - start:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main(presets):
    for name in bvdesk.presets() if presets else CASES:
        commands = (
            [sys.executable, "-m", "tests.benchmarks.scaling", name, times] for times in ("1", "10")[: 2 - presets]
        )
        print(
            name,
            " → ".join(subprocess.check_output(command, text=True).strip() for command in commands),
            sep=": ",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        main(sys.argv[1:] == ["presets"])
