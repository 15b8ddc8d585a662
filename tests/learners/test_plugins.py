"""Learners from other packages. Discovery happens once in a process, so each check starts its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bvdesk
from bvdesk.export.tables import as_csv
from tests.making import flats

ROOT = Path(__file__).parents[2]
EXAMPLES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/add-a-learner.md").read_text("utf-8"), re.S))
SOUND = """
import bvdesk
class Plugged(bvdesk.Learner):
    kind: str = "plugged"
    def fit(self, sample, queries, random): ...
"""
BROKEN = {  # module: its source, and the cause that is reported
    "unimportable": ("import no_such_library", "ModuleNotFoundError: No module named 'no_such_library'"),
    "exiting": ("print('goodbye'); raise SystemExit(3)", "SystemExit: 3"),
    "misspelt": ("def (", "SyntaxError"),
    "empty": ("", "AttributeError"),
    "foreign": ("class Plugged: ...", "not a subclass of bvdesk.Learner"),
    "abstract": (SOUND.replace("def fit", "def train"), 'does not define "fit"'),
    "nameless": (SOUND.replace('kind: str = "plugged"', ""), "has no kind"),
    "usurping": (SOUND.replace("plugged", "knn"), '"knn" is taken'),
    "fussy": (SOUND + "    @classmethod\n    def suits(cls, domain): return 1 / 0", "ZeroDivisionError"),
    "shouting": (SOUND + "    C: float = 1", '"C" must be in lower case'),
    "demanding": (SOUND + "    depth: int", "depth: is missing"),
    "mutable": (SOUND + "    layers: list[int] = [1]", "use a tuple"),
    "taskless": (SOUND + "    tasks = ('curve',)", "its tasks must be"),
    "overreaching": (SOUND + "    def proposed_sweeps(self, domain): return {'k': [1]}", 'a sweep of "k"'),
}


def python(site, *arguments):
    path = os.pathsep.join([str(site), str(ROOT)])
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        encoding="utf-8",
        cwd=site,
        check=False,
    )


def printed(site, program):
    done = python(site, "-c", program)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def declare(site, entry_points):
    (folder := site / "trial-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
    lines = [f"{name} = {target}" for name, target in entry_points.items()]
    (folder / "entry_points.txt").write_text("\n".join(["[bvdesk.learners]", *lines]))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The manual's plug-in, installed by pip; and its second example."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in ("shrunk_mean.py", "pyproject.toml"):
        (source / name).write_text(EXAMPLES[name], "utf-8")
    offline = ("--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check")
    done = python(source, "-m", "pip", "install", *offline, "--target", site, source)
    assert done.returncode == 0, done.stderr
    for name in ("study.toml", "extra_trees.py"):
        (site / name).write_text(EXAMPLES[name], "utf-8")
    declare(site, {"extra_trees": "extra_trees:ExtraTrees"})
    return site


@pytest.fixture(scope="module")
def broken_site(tmp_path_factory):
    site = tmp_path_factory.mktemp("broken")
    for name, (source, _) in BROKEN.items():
        (site / f"{name}.py").write_text(source)
    (site / "working.py").write_text(EXAMPLES["shrunk_mean.py"], "utf-8")
    declare(site, {name: f"{name}:Plugged" for name in BROKEN} | {"working": "working:ShrunkMean"})
    return site


def test_the_manuals_plugin_runs_from_a_study_file_and_its_result_opens_without_it(site, tmp_path):
    done = python(site, "-m", "bvdesk", "run", "study.toml", "--format", "csv", "--out", tmp_path / "r.bvd")
    assert (done.returncode, "plug-in" in done.stderr) == (0, False), done.stderr
    result = bvdesk.load(tmp_path / "r.bvd")
    share = np.array(
        [0, 0.5, 1]
    )  # the step is 1 at half of the 100 inputs, whose mean target has variance 0.2²/100, and in 50 of their 99 gaps
    bias2 = (50 * (share / 2 - 1) ** 2 + 49 * (share / 2) ** 2) / 99
    np.testing.assert_allclose(result.table["bias2"], bias2, atol=0.003)
    np.testing.assert_allclose(result.table["variance"], share**2 * 0.2**2 / 100, rtol=0.4)
    assert as_csv(result.table).splitlines() == done.stdout.replace("Shrunk mean", "shrunk_mean").splitlines()
    result.export(tmp_path / "r.svg", "all")
    with pytest.raises(bvdesk.InputError, match='"shrunk_mean" is not installed'):
        bvdesk.run(result.study)
    result.save(tmp_path / "again.bvd")
    again = (
        f"import bvdesk; print(bvdesk.run(bvdesk.load({str(tmp_path / 'again.bvd')!r}).study).table['total'].tolist())"
    )
    assert printed(site, again) == result.table["total"].tolist()


def test_a_plugin_that_is_imported_first_runs_in_wrappers_and_worker_processes(site, tmp_path):
    here, elsewhere, offered = printed(
        site,
        f"""
import shrunk_mean, bvdesk, json, multiprocessing
from concurrent.futures import ProcessPoolExecutor
from bvdesk.learners import learners_for
learners = [{{"kind": "extra_trees"}}, {{"kind": "cross_validated", "learner": "shrunk_mean"}}]
sweep = {{"parameter": "learner.share", "values": [0.5, 1], "against": {{"parameter": "members", "values": [1, 2]}}}}
series = [{{"learner": each}} for each in learners]
series.append({{"learner": {{"kind": "bagging", "learner": "shrunk_mean"}}, "sweep": sweep}})
study = {{"replicates": 3, "dataset": {{"kind": "curve"}}, "series": series}}
with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    results = bvdesk.run(study), bvdesk.run(study, executor=pool)
results[0].save({str(tmp_path / "r.bvd")!r})
offered = list(learners_for(bvdesk.Domain("classification", 10, 2, 2)))
print(json.dumps([*(result.table["total"].tolist() for result in results), offered]))
""",
    )
    assert here == elsewhere == bvdesk.load(tmp_path / "r.bvd").table["total"].tolist()
    assert here[0] < here[1] / 2
    assert (offered[0], "extra_trees" in offered, "shrunk_mean" in offered) == ("knn", True, False)


def test_diagnose_takes_a_plugin(site, tmp_path):
    table = flats(tmp_path / "flats.csv")
    done = python(site, "-m", "bvdesk", "diagnose", table, "--target=y", "--learner=shrunk_mean", "--replicates=2")
    assert done.returncode == 0, done.stderr
    assert "share" in done.stdout


def test_each_broken_plugin_is_reported_and_the_rest_work(broken_site):
    problems, kinds, knn = printed(
        broken_site,
        "import json; from bvdesk.learners import *;"
        "print(json.dumps([plugin_problems(), list(LEARNERS), LEARNERS['knn'].title]))",
    )
    assert len(problems) == len(BROKEN)
    for name, (_, cause) in BROKEN.items():
        assert any(f'"{name}"' in problem and cause in problem for problem in problems), name
    assert ("shrunk_mean" in kinds, "plugged" in kinds, knn) == (True, False, "Nearest neighbours")


@pytest.mark.parametrize(("kind", "status"), [("shrunk_mean", 0), ("plugged", 2)])
def test_the_command_line_names_broken_plugins(broken_site, kind, status):
    (broken_site / "s.toml").write_text(EXAMPLES["study.toml"].replace("shrunk_mean", kind))
    done = python(broken_site, "-m", "bvdesk", "run", "s.toml")
    assert (done.returncode, done.stderr.count("no_such_library'"), "goodbye" in done.stdout) == (status, 1, False)
