"""The command `diagnose` is one more view of a study, and gives the numbers that Python gives."""

import json

import numpy as np
import pytest

import bvdesk
from tests.making import command, flats

QUICK = ("--sweep", "max_depth=1,4", "--replicates", 5, "--no-advice", "--workers", 1)


def as_json(*arguments):
    outcome = command("diagnose", *arguments, "--format", "json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_a_quantile_sets_the_loss_and_gives_the_error_of_the_same_study_in_python(tmp_path):
    path = flats(tmp_path / "t.csv")
    printed = as_json(path, "--target", "y", "--quantile", 0.9, *QUICK)
    study = {
        "dataset": {"kind": "table", "file": path, "target": "y", "advice": False},
        "learner": {"kind": "tree"},
        "sweep": {"parameter": "max_depth", "values": [1, 4]},
    }
    in_python = bvdesk.run(study | {"loss": "quantile", "quantile": 0.9, "replicates": 5}, workers=1)
    assert (printed["diagnosis"]["metric"], printed["diagnosis"]["error"]) == ("quantile", in_python.diagnosis.error)


def test_the_output_leads_with_the_verdict(tmp_path):
    arguments = (flats(tmp_path / "t.csv"), "--target", "y", "--loss", "absolute", *QUICK)
    assert " ".join(command("diagnose", *arguments).stdout.split()).startswith(as_json(*arguments)["verdict"])


def test_the_positive_class_is_the_rarer_one_unless_another_is_named(tmp_path):
    rows = (f"{row * 37 % 101},{'bad' if row % 4 == 0 else 'good'}" for row in range(80))
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    arguments = (tmp_path / "t.csv", "--target", "y", "--scoring", "recall", *QUICK)
    rare, common = (as_json(*arguments, *more)["diagnosis"]["score"] for more in ((), ("--positive", "good")))
    assert (rare["positive"], common["positive"]) == ("bad", "good")
    assert rare["value"] < 0.5 < common["value"]


def test_groups_and_time_are_respected_together(tmp_path):
    random = np.random.default_rng(0)
    rows = (
        f"shop {shop},{week},{random.random()},{shop + random.random()}" for shop in range(10) for week in range(20)
    )
    (tmp_path / "t.csv").write_text("\n".join(["shop,week,x,y", *rows]))
    out = tmp_path / "r.bvd"
    as_json(tmp_path / "t.csv", "--target", "y", "--group", "shop", "--time", "week", *QUICK, "--out", out)
    frame = bvdesk.load(out).diagnosis.table.frame
    shops, weeks = np.divmod(np.arange(200), 20)
    assert frame.folds
    for fold in frame.folds:
        assert weeks[fold.train].max() < weeks[fold.test].min()
        assert not set(shops[fold.train]) & set(shops[fold.test])


def test_max_fits_bounds_the_training_of_the_model(tmp_path, monkeypatch):
    from sklearn.svm import SVR

    fits = []
    fit = SVR.fit
    monkeypatch.setattr(SVR, "fit", lambda *arguments, **keywords: fits.append(1) or fit(*arguments, **keywords))
    arguments = (flats(tmp_path / "t.csv"), "--target", "y", "--learner", "svm", "--sweep", "c=1", "--no-advice")
    as_json(*arguments, "--max-fits", 12, "--workers", 1)
    assert 0 < len(fits) <= 12


@pytest.mark.parametrize(
    ("options", "named"),
    [(("--quantile", 1.5), "quantile"), (("--max-fits", -1), "max_fits"), (("--positive", "a"), "two classes")],
)
def test_a_wrong_option_is_refused_with_its_cause(tmp_path, options, named):
    outcome = command("diagnose", flats(tmp_path / "t.csv"), "--target", "y", *options, *QUICK)
    assert outcome.exit_code == 2 and named in outcome.stderr
