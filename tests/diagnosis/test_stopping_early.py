"""Runs whose first phase shows what the rest can do without. All tables are model-made."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

import bvdesk
from bvdesk.core.workers import WorkerPool
from bvdesk.diagnosis.remedies import selection
from bvdesk.document import Scene, edits
from bvdesk.engine.evaluation.known_truth.accumulator import find_beaten_tail
from bvdesk.engine.evaluation.known_truth.evaluation import KnownTruthEvaluation
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.study import Study
from bvdesk.learners.builtin.networks.network import Network
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays
from tests.making import flats, study

STEADY, UNSTEADY = {"kind": "knn", "k": 20}, {"kind": "tree"}


def on_table(learner, data=None, advice=False, **options):
    frame = frame_from_arrays(*(data or make_friedman1(400, noise=3, random_state=0)), SplitArguments(), None)
    dataset = {"kind": "table", "contents": replace(frame, original=None), "advice": advice}
    return Study.parse({"dataset": dataset, "learner": learner, **options})


def test_an_unsteady_model_gets_more_rounds_than_a_steady_one():
    steady, unsteady = (bvdesk.run(on_table(each)) for each in (STEADY, UNSTEADY))
    assert 20 <= steady.replicates <= 30 and 50 <= unsteady.replicates <= 100 and unsteady.replicates % 5 == 0
    assert steady.complete and not any("Stopped" in note for note in steady.notes)


def test_the_rounds_left_out_would_hardly_shrink_the_standard_errors():
    early, whole = (bvdesk.run(on_table(STEADY, **each)) for each in ({}, {"replicates": 100}))
    assert whole.replicates == 100
    for term in ("bias2_plus_noise", "variance", "total"):
        assert early.table[term] == pytest.approx(whole.table[term], abs=whole.table["total_se"][0] / 2)
    assert early.table["total_se"] == pytest.approx(whole.table["total_se"], rel=0.15)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_run_that_stops_early_equals_one_of_that_length(workers):
    early = bvdesk.run(on_table({"kind": "tree", "max_depth": 2}, replicates=400, stop_early=True), workers)
    assert 20 < early.replicates < 400
    np.testing.assert_equal(
        early.table, bvdesk.run(on_table({"kind": "tree", "max_depth": 2}, replicates=early.replicates), 2).table
    )


def test_a_phase_may_end_within_another_tables_shuffle():
    data, given = make_friedman1(240, noise=3, random_state=0), on_table(UNSTEADY).series[0].dataset
    twelve_folds = replace(frame_from_arrays(*data, SplitArguments(cv=12), None), original=None)
    series = [{"dataset": dict(given) | {"contents": frame}} for frame in (given.frame, twelve_folds)]
    early = bvdesk.run({"series": series, "learner": UNSTEADY})
    assert early.replicates > 24
    np.testing.assert_equal(early.table, bvdesk.run(early.study_as_run).table)


def test_rounds_with_fits_of_their_own_are_half_as_many_at_most():
    assert bvdesk.run(on_table(UNSTEADY, sweep={"parameter": "size", "values": [20, 160]})).replicates == 50


def test_the_data_are_sent_once_for_both_phases(monkeypatch):
    shared, said = [], []
    monkeypatch.setattr(WorkerPool, "share", lambda _, function: shared.append(function) or function)
    result = Run(on_table(UNSTEADY), lambda progress: said.append(progress), pool=WorkerPool()).execute(1)
    assert len(shared) == 1
    assert [each.share for each in said] == sorted(each.share for each in said)
    assert said[0].text == "0 of at least 20 rounds" and said[-1].text.endswith(f" of {result.replicates} rounds")


def test_a_saved_result_is_still_complete_and_repeats(tmp_path):
    dataset = {"kind": "table", "file": str(flats(tmp_path / "flats.csv", 300)), "target": "y", "advice": False}
    result = bvdesk.run({"dataset": dataset, "learner": STEADY})
    result.save(tmp_path / "flats.bvd")
    opened = bvdesk.load(tmp_path / "flats.bvd")
    assert opened.complete and opened.replicates == result.replicates < 100
    assert opened.study_as_run.options.replicates == result.replicates
    np.testing.assert_equal(bvdesk.run(opened.study_as_run).table, result.table)


def test_rounds_that_are_typed_are_all_done_and_other_datasets_never_stop_early():
    scene = Scene.of(on_table(STEADY))
    assert not edits.set_option(scene, "replicates", 60).study.options.stop_early
    moved = edits.choose_dataset(scene, "sinusoid")
    assert not moved.study.options.stop_early and edits.choose_dataset(moved, "table").study.options.stop_early
    with pytest.raises(bvdesk.SettingError, match="stop_early"):
        Study.parse(study(stop_early=True))


def test_standard_errors_match_the_scatter_between_tables():
    tables = [
        bvdesk.run(on_table(UNSTEADY, make_friedman1(300, noise=3, random_state=seed), replicates=20), 1).table
        for seed in range(40)
    ]
    for term in ("bias2_plus_noise", "total"):
        scatter = np.std([table[term] for table in tables], ddof=1)
        assert 0.8 < np.mean([table[term + "_se"] for table in tables]) / scatter < 1.4


def test_networks_that_only_get_worse_are_cut_short_and_no_number_changes(monkeypatch):
    trained_to, fit_sweep = [], Network.fit_sweep
    monkeypatch.setattr(
        Network,
        "fit_sweep",
        lambda self, values, *rest: trained_to.append(values[-1]) or fit_sweep(self, values, *rest),
    )
    given = study({"kind": "network", "stop": "best", "hidden": 16}, "digits", replicates=14)
    cut_short = bvdesk.run(given, 1)
    assert trained_to[:10] == [1000] * 10 and max(trained_to[10:]) < 500
    monkeypatch.setattr(KnownTruthEvaluation, "pilot_replicates", 0)
    np.testing.assert_equal(cut_short.table, bvdesk.run(given, 2).table)


def test_no_checkpoint_is_given_up_before_a_later_dip_or_after_a_failure():
    totals = np.random.default_rng(0).normal([2, 1, 2, 1, 2, 3], 0.05, (10, 6))
    assert list(find_beaten_tail(totals)) == [4, 5]
    totals[3, 5] = np.nan
    assert not find_beaten_tail(totals)


@pytest.mark.parametrize(("is_linear", "tried"), [(True, "a random forest of 8 trees"), (False, "a random forest")])
def test_a_dear_forest_is_grown_in_full_only_if_it_may_win(monkeypatch, is_linear, tried):
    monkeypatch.setattr("bvdesk.diagnosis.remedies.builtin.COSTLY_FOREST", 0)
    propose = selection.propose
    monkeypatch.setattr(selection, "propose", lambda *given: [p for p in propose(*given) if p.name[:2] == "a "])
    assess = selection._Judge.assess_rivals  # boosting is too near to the forest, on one side or the other
    monkeypatch.setattr(
        selection._Judge, "assess_rivals", lambda *given: [r for r in assess(*given) if "boosting" not in r.name]
    )
    random = np.random.default_rng(0)
    inputs = random.normal(size=(400, 5))
    y = (inputs.sum(axis=1) if is_linear else 3 * np.sign(inputs[:, 0] * inputs[:, 1])) + random.normal(size=400)
    found = bvdesk.run(on_table(STEADY, (inputs[:, : 5 if is_linear else 2], y), advice=True, replicates=5)).diagnosis
    assert [remedy.name for remedy in found.remedies if "forest" in remedy.name] == [tried]
