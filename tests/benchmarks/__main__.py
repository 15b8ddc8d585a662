"""Time bvdesk beside its peers and its last release, and print the table in docs/performance.md.

Each module in parts/ yields some of its rows. Those that open the window need a display.
"""

import argparse
import multiprocessing
import pkgutil
import sys

from tests.benchmarks import parts
from tests.benchmarks.report import HEADER, print_part

PARTS = [module.name for module in pkgutil.iter_modules(parts.__path__)]


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    chosen = parser.parse_args().parts or PARTS
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")

    print(HEADER, flush=True)
    failed = []
    for name in chosen:
        # In a process of its own, a part can limit its cores and threads.
        process = multiprocessing.get_context("spawn").Process(target=print_part, args=(name,))
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
