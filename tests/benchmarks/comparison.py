"""What the parts of the benchmark share: a row of its table, a timer, and the two checkouts that are compared."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE_COMMIT = "fbab4c3"
RELEASE_FOLDER = ROOT / "build" / f"release-{RELEASE_COMMIT}"


@dataclass(frozen=True)
class Comparison:
    """The cost of some work in bvdesk and in a rival, measured in the same run."""

    work: str
    cost: float
    rival: str
    rival_cost: float
    unit: str = "s"

    @property
    def ratio(self):
        """How many times as fast, or as small, bvdesk is."""
        return self.rival_cost / self.cost


@dataclass(frozen=True)
class Checkout:
    """A copy of bvdesk's source, which is run with this Python's libraries."""

    folder: Path
    environment: dict

    def python(self, *arguments, **environment):
        """Run a fresh Python that imports this copy, and return what it prints."""
        variables = os.environ | {"PYTHONPATH": str(self.folder)} | self.environment | environment
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile the source
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.folder, env=variables, text=True)


CURRENT = Checkout(ROOT, {})


@cache
def release():
    """Unpack the last release from git, once. It has its own cache, since a launch removes older versions' kernels."""
    source = RELEASE_FOLDER / "source"
    if not source.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        source.mkdir(parents=True)
        subprocess.run(["tar", "--extract"], input=archive, cwd=source, check=True)
    return Checkout(source, {"BVDESK_CACHE": str(RELEASE_FOLDER / "cache")})


def best_time(work, tries=3):
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
