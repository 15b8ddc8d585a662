"""Run the calibration benchmark, and print its tables."""

import argparse
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks import calibration
from tests.benchmarks.calibration.cases import KINDS, cases_of
from tests.benchmarks.calibration.outcomes import run_case
from tests.benchmarks.calibration.report import print_report
from tests.benchmarks.calibration.tables import REPORT, TUNING


def parse_arguments():
    parser = argparse.ArgumentParser(description=calibration.__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--tuning", action="store_true", help="use the tables that the constants were chosen on")
    parser.add_argument("--seed", type=int, default=0, help="another one draws other rows from the same tables")
    parser.add_argument("--workers", type=int, help="processes; one for each core by default")
    parser.add_argument("--keep", type=Path, help="a folder for each kind's outcomes; those in it are not run again")
    return parser.parse_args()


def outcomes_of(kind, arguments, pool):
    set_name = "tuning" if arguments.tuning else "report"
    kept = arguments.keep and arguments.keep / f"{set_name}-{arguments.seed}-{kind}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    outcomes = list(pool.map(run_case, cases_of(kind, TUNING if arguments.tuning else REPORT, arguments.seed)))
    print(f"{kind}: {sum(each.seconds for each in outcomes):.0f} s of processor time", file=sys.stderr, flush=True)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(outcomes))
    return outcomes


def main():
    arguments = parse_arguments()
    with ProcessPoolExecutor(arguments.workers) as pool:
        print_report({kind: outcomes_of(kind, arguments, pool) for kind in arguments.kinds})


if __name__ == "__main__":
    main()
