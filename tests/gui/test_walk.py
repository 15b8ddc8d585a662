import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_short_random_walk():
    ended = subprocess.run(
        [sys.executable, "-m", "tests.gui.walk", "120"], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    counts = re.match(r"120 steps, (\d+) results checked, (\d+) steps undone, (\d+) files reopened", ended.stdout)
    assert min(map(int, counts.groups())) > 0
