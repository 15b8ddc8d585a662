"""Learners from other packages."""

import json

import numpy as np
import pytest

import bvdesk
from bvdesk.learners import LEARNERS, plugin_problems
from tests.learners.plugin_sites import declare, installed, pip_install, python, read_examples
from tests.making import command, flats

EXAMPLES, OUTPUTS = read_examples("add-a-learner.md")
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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The manual's plug-in, installed by pip; and its second example."""
    site = tmp_path_factory.mktemp("site")
    package = {name: EXAMPLES[name] for name in ("shrunk_mean.py", "pyproject.toml")}
    pip_install(package, tmp_path_factory.mktemp("source"), site)
    (site / "study.toml").write_text(EXAMPLES["study.toml"], "utf-8")
    declare(site, "bvdesk.learners", {"extra_trees": (EXAMPLES["extra_trees.py"], "ExtraTrees")})
    return site


@pytest.fixture
def broken_site(tmp_path):
    modules = {name: (source, "Plugged") for name, (source, _) in BROKEN.items()}
    declare(tmp_path, "bvdesk.learners", modules | {"working": (EXAMPLES["shrunk_mean.py"], "ShrunkMean")})
    with installed(tmp_path):
        yield tmp_path


def test_the_manuals_plugin_runs_from_a_study_file_and_its_result_opens_without_it(site, tmp_path):
    with installed(site):
        done = command("run", site / "study.toml", "--out", tmp_path / "r.bvd")
        with_plugin = bvdesk.load(tmp_path / "r.bvd")
    assert (done.exit_code, "plug-in" in done.stderr) == (0, False), done.stderr
    assert done.stdout == OUTPUTS["study.toml"]
    result = bvdesk.load(tmp_path / "r.bvd")
    # The step is 1 at half of the 100 inputs, whose mean target has variance 0.2²/100, and in 50 of their 99 gaps.
    share = np.array([0, 0.5, 1])
    bias2 = (50 * (share / 2 - 1) ** 2 + 49 * (share / 2) ** 2) / 99
    np.testing.assert_allclose(result.table["bias2"], bias2, atol=0.003)
    np.testing.assert_allclose(result.table["variance"], share**2 * 0.2**2 / 100, rtol=0.4)
    np.testing.assert_equal(dict(result.table), {**with_plugin.table, "series": ["shrunk_mean"] * 3})
    result.export(tmp_path / "r.svg", "all")
    with pytest.raises(bvdesk.InputError, match='"shrunk_mean" is not installed'):
        bvdesk.run(result.study)
    result.save(tmp_path / "again.bvd")
    with installed(site):
        again = bvdesk.run(bvdesk.load(tmp_path / "again.bvd").study)
    assert again.table["total"].tolist() == result.table["total"].tolist()


def test_plugins_and_objects_run_in_wrappers_and_worker_processes(site, tmp_path):
    """The plug-in is imported before bvdesk, and the class Zero is in no module that a worker could import."""
    printed = python(
        site,
        "-c",
        f"""
import shrunk_mean, bvdesk, json, multiprocessing
from concurrent.futures import ProcessPoolExecutor
from bvdesk.learners import learners_for
from sklearn.linear_model import Ridge
class Zero(bvdesk.Learner):
    def fit(self, sample, queries, random):
        return bvdesk.Fit(0 * queries.values)
learners = [{{"kind": "extra_trees"}}, {{"kind": "cross_validated", "learner": "shrunk_mean"}}, Zero(), Ridge()]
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
    here, elsewhere, offered = json.loads(printed)
    assert here == elsewhere == bvdesk.load(tmp_path / "r.bvd").table["total"].tolist()
    assert here[0] < here[1] / 2
    assert (offered[0], "extra_trees" in offered, "shrunk_mean" in offered) == ("knn", True, False)


def test_diagnose_takes_a_plugin(site, tmp_path):
    with installed(site):
        done = command(
            "diagnose", flats(tmp_path / "flats.csv"), "--target=y", "--learner=shrunk_mean", "--replicates=2"
        )
    assert done.exit_code == 0, done.stderr
    assert "share" in done.stdout


def test_each_broken_plugin_is_reported_and_the_rest_work(broken_site):
    problems = plugin_problems()
    assert len(problems) == len(BROKEN)
    for name, (_, cause) in BROKEN.items():
        assert any(f'"{name}"' in problem and cause in problem for problem in problems), name
    assert ("shrunk_mean" in LEARNERS, "plugged" in LEARNERS) == (True, False)
    assert LEARNERS["knn"].title == "Nearest neighbours"


@pytest.mark.parametrize(("kind", "status"), [("shrunk_mean", 0), ("plugged", 2)])
def test_the_command_line_names_broken_plugins(broken_site, kind, status):
    (broken_site / "s.toml").write_text(EXAMPLES["study.toml"].replace("shrunk_mean", kind))
    done = command("run", broken_site / "s.toml")
    assert (done.exit_code, done.stderr.count("no_such_library'"), "goodbye" in done.stdout) == (status, 1, False)
