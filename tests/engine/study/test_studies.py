import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import bvdesk
from bvdesk.engine.study.presets import preset
from bvdesk.engine.study.study import Study
from bvdesk.engine.study.sweep import read_values, write_values
from tests.making import command, study


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (study({"kind": "knn", "k": 101}), "learner.k: must be at most the training size, 100"),
        (study(sweep=("k", [1, 500])), "sweep.values: k must be at most the training size"),
        (study({"kind": "knn", "k": 0}), "learner.k: must be a whole number from 1 to"),
        (study({"kind": "knn", "k": True}), "learner.k: must be a whole number"),
        (study(sweep=("k", [1.5])), "sweep.values: k must be a whole number"),
        (study(replicates=1), "replicates: must be a whole number from 2"),
        (study(sweep=("k", [])), "sweep.values: must hold from 1"),
        (study(sweep=("metric", [1])), 'sweep.parameter: unknown numeric setting "metric"'),
        (study({"kind": "network", "hiden": 3}), 'learner.hiden: .* Did you mean "hidden"'),
        (study({"kind": "knn", "metric": "hamming"}), 'learner.metric: "hamming" does not suit'),
        (study({"kind": "parzen", "bandwidth": float("nan")}), "learner.bandwidth: must be a number"),
        (study("nonsense"), 'learner.kind: unknown kind .*"parzen"'),
        (study(dataset={"kind": "sinusoid", "region": [3, 1]}), "dataset.region: must be"),
        (study(series=[{}, {"learner": {"kind": "knn", "k": -1}}]), r"series\[2\].learner.k"),
        (study(view={"terms": ["bias"]}), 'view.terms: .* Did you mean "bias2"'),
        (study(replicate=5), 'replicate: .* Did you mean "replicates"'),
        ({"learner": {"kind": "knn"}}, "dataset.kind: is missing"),
        ("figure-99", 'unknown preset "figure-99"'),
    ],
)
def test_a_bad_study_names_the_key(wrong, message):
    with pytest.raises(bvdesk.InputError, match=message):
        bvdesk.run(wrong)


def test_letter_case_does_not_matter():
    typed = {"Dataset": {"Kind": "Digits"}, "LEARNER": {"kind": "KNN", "metric": "Hamming"}, "replicates": 6}
    assert Study.parse(typed) == Study.parse(study("knn", "digits"))


@pytest.mark.parametrize("name", bvdesk.presets())
def test_a_preset_survives_being_written_out(name):
    assert Study.parse(preset(name).mapping()) == preset(name)
    assert preset(name).options.description


@given(st.sets(st.integers(-50, 50) | st.floats(-1e6, 1e6), min_size=1, max_size=12))
@example({0, 1e-308, 1, 3})
def test_sweep_values_survive_being_typed(values):
    assert read_values(write_values(tuple(sorted(values)))) == sorted(values)


def test_ranges_are_read_and_written():
    assert read_values("1 to 3, 0.1..0.3 by 0.1; 7") == [1, 2, 3, 0.1, 0.2, 0.3, 7]
    assert write_values((0.5, 1, 1.5, 2)) == "0.5 to 2 by 0.5"


def test_the_command_line_gives_pythons_numbers_in_full():
    table = bvdesk.run(preset("figure-05").mapping() | {"seed": 3}).table
    rows = list(csv.DictReader(io.StringIO(command("run", "figure-05", "--format", "csv", "--seed", 3).stdout)))
    records = json.loads(command("run", "fig5", "--format", "json", "--seed", 3).stdout)["table"]
    assert [float(row["bias2"]) for row in rows] == [row["bias2"] for row in records] == table["bias2"].tolist()


@pytest.mark.parametrize(
    ("content", "message"), [(b"[dataset", "not valid TOML"), (b"seed = -1", "seed"), (None, "Cannot read")]
)
def test_bad_study_files_exit_with_2(tmp_path, content, message):
    if content:
        (tmp_path / "s.toml").write_bytes(content)
    outcome = command("run", tmp_path / "s.toml")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_running_does_not_load_qt():
    script = "import sys, bvdesk.cli; bvdesk.run('figure-05'); sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
