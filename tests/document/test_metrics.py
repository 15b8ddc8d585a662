"""Choosing what a table's models are judged by."""

import pytest
from sklearn.metrics import get_scorer_names

from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene, edits, metrics
from bvdesk.document.storage.saved import load_document, save_document
from bvdesk.engine.study.study import Study


@pytest.fixture
def table_of(tmp_path):
    rows = (
        f"{n * 37 % 101},{n * 13 % 47 - 9.5},{n * 7 % 31 + 0.5},{'ab'[n % 3 == 0]},{'pqr'[n % 3]}" for n in range(40)
    )
    (tmp_path / "t.csv").write_text("\n".join(["x,signed,amount,two,three", *rows]))
    return lambda target, **settings: Table(file=tmp_path / "t.csv", target=target, **settings).loaded()


def scene_on(table):
    return Scene.of(Study.parse({"dataset": table, "learner": {"kind": "tree"}}))


@pytest.mark.parametrize("target", ["signed", "amount", "two", "three"])
def test_every_offered_metric_is_a_scorer_that_the_study_accepts(table_of, target):
    table = table_of(target)
    for name in metrics.offered_metrics(table):
        study = metrics.choose_metric(scene_on(table), name).study
        study.checked().check_ready()
        assert name in get_scorer_names() and study.datasets[0].first_scorer == name
    assert ("neg_mean_poisson_deviance" in metrics.offered_metrics(table)) == (target == "amount")


def test_a_metric_that_is_a_loss_sets_the_loss_also_after_another_was_chosen(table_of):
    scene = edits.set_option(scene_on(table_of("amount")), "loss", "quantile")
    assert metrics.choose_metric(scene, "neg_median_absolute_error").study.options.loss == "quantile"
    absolute = metrics.choose_metric(scene, "neg_mean_absolute_error")
    assert absolute.study.options.loss == "absolute"
    assert metrics.choose_metric(absolute, "").study.options.loss == "absolute"


def test_another_loss_replaces_a_metric_that_was_the_loss_and_no_other(table_of):
    by_mean, by_median = (
        metrics.choose_metric(scene_on(table_of("amount")), f"neg_{average}_absolute_error")
        for average in ("mean", "median")
    )
    for scene, loss, scoring in (
        (by_mean, "quantile", ()),
        (by_mean, "squared", ()),
        (by_median, "quantile", ("neg_median_absolute_error",)),
    ):
        study = metrics.set_option(scene, "loss", loss).study
        assert (study.options.loss, study.datasets[0].scoring) == (loss, scoring)
    assert metrics.set_option(by_mean, "seed", 3).study.datasets == by_mean.study.datasets


def test_a_metric_replaces_the_first_scorer_in_every_series(table_of):
    scene = edits.share_dataset(edits.add_series(scene_on(table_of("two", scoring=("f1", "accuracy")))), False)
    scene = edits.rename_series(edits.set_dataset(scene, "size", 10), "few rows")
    chosen = metrics.choose_metric(scene, "roc_auc")
    assert [(table.scoring, table.size) for table in chosen.study.datasets] == [
        (("roc_auc", "accuracy"), 0),
        (("roc_auc", "accuracy"), 10),
    ]
    assert chosen.series_index == scene.series_index
    assert chosen.series.label == "few rows"


def test_the_positive_class_is_asked_for_only_where_it_matters(table_of):
    asked = [("two", "f1"), ("two", "roc_auc"), ("three", "f1_macro"), ("amount", "r2")]
    needs = [metrics.needs_positive_class(table_of(target, scoring=name)) for target, name in asked]
    assert needs == [True, False, False, False]


def test_another_target_drops_the_choices_that_do_not_suit_it(table_of):
    before = table_of("two", scoring="f1", positive="a")
    kept, dropped = (
        metrics.with_suitable_metric(table_of(target, scoring="f1", positive="a"), before)
        for target in ("two", "three")
    )
    assert (kept.scoring, kept.positive, dropped.scoring, dropped.positive) == (("f1",), "a", (), "")


def test_the_choices_are_saved_and_return_with_their_dataset(table_of, tmp_path):
    classes = metrics.set_positive_class(metrics.choose_metric(scene_on(table_of("two")), "recall"), "a")
    number = edits.set_option(edits.set_option(scene_on(table_of("amount")), "loss", "quantile"), "quantile", 0.8)
    scenes = (edits.set_dataset(classes, "max_fits", 500), number)
    save_document(Document(scenes), tmp_path / "d.bvd")
    first, second = (scene.study for scene in load_document(tmp_path / "d.bvd").scenes)
    table = first.datasets[0]
    assert (table.scoring, table.positive, table.max_fits) == (("recall",), "a", 500)
    back = edits.choose_dataset(edits.choose_dataset(number, "curve"), "table").study
    assert [(study.options.loss, study.options.quantile) for study in (second, back)] == [("quantile", 0.8)] * 2
