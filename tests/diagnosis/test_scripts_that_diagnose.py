"""A script that diagnoses a model of its own, and has no guard around its main code."""

import subprocess
import sys

SCRIPT = """
import gc, sys, numpy, bvdesk
from joblib.externals.loky import get_reusable_executor
from sklearn.linear_model import Ridge

class Mine(Ridge):
    pass

x = numpy.random.default_rng(0).random((60, 2))
here = bvdesk.diagnose(Mine(), x, x[:, 0], advice=False, replicates=2, workers=2)
assert here.verdict and here.diagnosis and gc.isenabled()
print("loaded:", *{"bvdesk.charts", "bvdesk.document", "numba"}.intersection(sys.modules))
there = bvdesk.diagnose(Mine(), x, x[:, 0], advice=False, replicates=2, executor=get_reusable_executor(1))
print("same:", here.table["total"] == there.table["total"])
"""


def test_it_runs_once_loads_no_charts_and_its_class_can_travel(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=200)
    assert (ran.stdout.splitlines(), ran.stderr) == (["loaded:", "same: [ True]"], "")
