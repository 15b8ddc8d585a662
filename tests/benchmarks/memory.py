"""Peak memory of every preset, each in a fresh process: python -m tests.benchmarks.memory"""

import subprocess
import sys

import bvdesk

RUN = """
import dataclasses, resource, sys, time, bvdesk
from bvdesk.experiment.presets import preset
study = preset(sys.argv[1])
study = dataclasses.replace(study, options=study.options.changed("replicates", study.options.replicates * int(sys.argv[2])))
start = time.perf_counter()
bvdesk.run(study)
print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB, {time.perf_counter() - start:.1f} s")
"""


def main():
    for name, factor in [
        *((name, 1) for name in sys.argv[1:] or bvdesk.presets()),
        ("figure-04", 10),
        ("figure-13", 10),
    ]:
        print(name, f"with {factor}× the replicates:" if factor > 1 else ":", end=" ", flush=True)
        subprocess.run([sys.executable, "-c", RUN, name, str(factor)], check=True)


if __name__ == "__main__":
    main()
