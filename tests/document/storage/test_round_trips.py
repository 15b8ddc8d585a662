"""Everything that a result says comes back from its files."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

import bvdesk
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.notices import FitProblem, Trouble
from bvdesk.export.tables import to_csv, to_text
from bvdesk.recognition.strokes import read_stroke_file
from tests.making import contents, flats, study, table_study


@pytest.fixture(scope="module")
def diagnosis(tmp_path_factory):
    """Of two tables. One has a row without a target, and only one has a sweep."""
    folder = tmp_path_factory.mktemp("private")
    first, second = flats(folder / "first.csv"), flats(folder / "second.csv", rows=70, seed=1)
    first.write_text(first.read_text() + "0.5,0.5,\n")
    series = [
        {"label": "Größe", "dataset": table_study(first)["dataset"], "sweep": {"parameter": "k", "values": [1, 5]}},
        {"dataset": table_study(second)["dataset"]},
    ]
    return bvdesk.run(table_study(first) | {"series": series})


def test_a_saved_diagnosis_comes_back_whole(diagnosis, tmp_path):
    odd = diagnosis.steps[1][0]
    measures = replace(odd.measures, train_error=Estimate(np.nan))
    odd = replace(odd, problems={FitProblem(Trouble.NOT_CONVERGED): 2}, measures=measures)
    result = replace(diagnosis, steps=(diagnosis.steps[0], (odd,)), version="0.0.7")
    result.save(tmp_path / "r.bvd")
    again = bvdesk.load(tmp_path / "r.bvd")
    assert result.study.datasets[0].frame.notes
    assert (again.study, again.version) == (result.study, "0.0.7")
    assert (again.notes, again.verdict) == (result.notes, result.verdict)
    for ours, theirs in zip(sum(result.steps, ()), sum(again.steps, ()), strict=True):
        saved = replace(ours, detail=replace(ours.detail, contest=None))  # which only the remedies needed
        np.testing.assert_equal(contents(theirs), contents(saved))


def test_json_and_csv_hold_the_table_with_its_gaps(diagnosis, tmp_path):
    for name in ("t.json", "t.csv"):
        diagnosis.export(tmp_path / name)
    document = json.loads((tmp_path / "t.json").read_text(encoding="utf-8"))
    assert [row["total"] for row in document["table"]] == diagnosis.table["total"].tolist()
    assert [row["k"] for row in document["table"]] == [1, 5, None]
    assert document["verdict"] == diagnosis.verdict
    text = (tmp_path / "t.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffseries,")  # or Excel garbles the label
    assert [row["k"] for row in csv.DictReader(io.StringIO(text))] == ["1", "5", ""]


@pytest.mark.parametrize("suffix", ["json", "tex", "svg"])
def test_exports_name_the_data_file_but_not_its_folder(diagnosis, tmp_path, suffix):
    diagnosis.export(tmp_path / f"t.{suffix}")
    text = (tmp_path / f"t.{suffix}").read_text(encoding="utf-8")
    assert "first.csv" in text
    assert diagnosis.study.data_files[0].parent.name not in text


@pytest.mark.parametrize("label", ["=A1", "+A1", "-A1", "@A1", " =A1"])
def test_no_label_becomes_a_formula(label):
    assert to_csv({"series": np.array([label]), "total": np.array([-1.5])}) == f"series,total\n'{label},-1.5\n"


def test_measurements_are_rounded_and_settings_are_not():
    table = {"bandwidth": np.array([0.00125]), "bias2": np.array([0.00126])}
    assert to_text(table).split()[2:] == ["0.00125", "0.0013"]


def test_the_exported_map_of_the_total_averages_to_the_table(tmp_path):
    result = bvdesk.run(study(dataset={"kind": "sinusoid", "grid": 24}))
    result.export(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as maps:
        assert maps["total"].mean() == pytest.approx(result.table["total"][0])


@pytest.mark.parametrize("indent", [None, 2])
def test_strokes_are_read_from_a_json_list_or_a_single_object(tmp_path, indent):
    records = [{"strokes": [[[0, 0], [5, height]]]} for height in (90, 70)]
    for document, heights in [(records, {1: 90, 2: 70}), (records[0], {1: 90})]:
        (tmp_path / "d.json").write_text(json.dumps(document, indent=indent))
        assert {key: strokes[0][1, 1] for key, strokes in read_stroke_file(tmp_path / "d.json").items()} == heights
