"""The slowest presets, on every core: each against the release, and the slowest against figure 8."""

import json

from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, Comparison, release

PRESETS = {
    "wide-networks": "Wide networks",
    "figure-16": "Figure 16",
    "double-descent-digits": "Double descent on digits",
}
TIMED = """
import json, sys, time, tomllib, bvdesk
seconds = {}
for name in sys.argv[1:]:
    with open(f"resources/presets/{name}.toml", "rb") as file:
        bvdesk.run(tomllib.load(file) | {"replicates": 2})  # which loads its kernels
    start = time.perf_counter()
    bvdesk.run(name)
    seconds[name] = time.perf_counter() - start
print(json.dumps(seconds))
"""


def comparisons():
    ours = json.loads(CURRENT.python("-c", TIMED, "figure-08", *PRESETS))
    yield Comparison(PRESETS["wide-networks"], ours["wide-networks"], "figure 8", ours["figure-08"])
    released = json.loads(release().python("-c", TIMED, *PRESETS))
    for name, title in PRESETS.items():
        yield Comparison(title, ours[name], RELEASE_COMMIT, released[name])
