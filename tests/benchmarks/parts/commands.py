"""Whole commands, each in a fresh Python, beside the release's."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, Comparison, best_time, release

# The first writes what the exports read.
COMMANDS = {
    "`bvdesk run figure-04`, saved": ["run", "figure-04", "--out", "{result}"],
    "`bvdesk presets`": ["presets"],
    "Exporting figure 4's table as CSV": ["export", "{result}", "{folder}/table.csv"],
    "Exporting all its charts as PNG, now twice as tall": ["export", "{result}", "{folder}/all.png", "--plot", "all"],
    "Exporting its sweep as GIF": ["export", "{result}", "{folder}/sweep.gif"],
}


def time_commands(checkout):
    """The best of several tries leaves out the first, which may compile."""
    with tempfile.TemporaryDirectory() as folder:
        places = {"folder": folder, "result": Path(folder, "result.bvd")}
        for arguments in COMMANDS.values():
            filled = [argument.format(**places) for argument in arguments]
            yield best_time(partial(checkout.python, "-m", "bvdesk", *filled))


def comparisons():
    for work, ours, theirs in zip(COMMANDS, time_commands(CURRENT), time_commands(release()), strict=True):
        yield Comparison(work, ours, RELEASE_COMMIT, theirs)
