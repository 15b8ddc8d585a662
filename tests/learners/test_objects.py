"""A study that holds a scikit-learn estimator or a Learner, and not the name of an installed learner."""

import pickle
import re
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.engine.study.study import Study
from bvdesk.learners.builtin.cross_validated import search_grid
from bvdesk.learners.builtin.knn import NearestNeighbours
from tests.learners.plugin_sites import read_examples
from tests.making import flats, study

CURVE = {"kind": "curve", "design": "random", "size": 30}
SINUSOID = {"kind": "sinusoid", "grid": 16, "size": 30}
PLANE = {"kind": "plane", "grid": 8, "spread": 0.25, "size": 30}
DIGITS = {"kind": "digits", "size": 30}
DENSITY = {"kind": "density", "size": 30}
POLYNOMIAL = make_pipeline(PolynomialFeatures(), LinearRegression())


class Mean(bvdesk.Learner):
    tasks = ("regression",)

    Share: float = 1

    def fit(self, sample, queries, random):
        return bvdesk.Fit(np.full(len(queries), self.Share * sample.targets.mean()))

    def remarks(self):
        return ["It is a constant."]


class Unhashable(Mean):
    layers: list[int] = [1]  # noqa: RUF012


class PlainMean:
    """It has fit and predict, and nothing else of scikit-learn's."""

    def __init__(self):
        self.share = 1.0

    def fit(self, inputs, y):
        self.mean = y.mean()

    def predict(self, inputs):
        return np.full(len(inputs), self.share * self.mean)


@dataclass(frozen=True)
class FrozenConstant:
    value: float = 0.0

    def fit(self, inputs, y):
        pass

    def predict(self, inputs):
        return np.full(len(inputs), self.value)


def run(learner, dataset=CURVE, sweep=None, **options):
    return bvdesk.run(study(learner, dataset, sweep, **{"replicates": 3} | options))


def assert_same_terms(result, other, rtol=1e-7):
    for column in ("bias2", "variance", "train_error"):
        np.testing.assert_allclose(result.table[column], other.table[column], rtol=rtol, atol=1e-12)


@pytest.fixture
def table(tmp_path):
    """A file with a category and a gap, whose target y is a curve in x."""
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 80)
    y = np.sin(2 * x) + random.normal(0, 0.1, 80)
    rows = [f"{x[i]:.5f},{'' if i == 5 else f'{random.random():.5f}'},{'ab'[i % 2]},{y[i]:.5f}" for i in range(80)]
    (tmp_path / "t.csv").write_text("\n".join(["x,z,town,y", *rows]))
    return {"kind": "table", "file": str(tmp_path / "t.csv"), "target": "y"}


@pytest.mark.parametrize("name", ["estimator.py", "moving_average.py"])
def test_the_manuals_examples_print_what_it_shows(name, capsys):
    examples, outputs = read_examples("add-a-learner.md")
    exec(examples[name], {"__name__": "__main__"})
    assert capsys.readouterr().out == outputs[name]


def test_an_estimators_terms_are_those_of_a_plain_loop():
    result = run(Ridge(), sweep=("alpha", [0.1, 10]), replicates=8)
    assert result.table["series"].tolist() == ["Ridge", "Ridge"]
    for step, alpha, bias2, variance in zip(
        result.steps[0], [0.1, 10], result.table["bias2"], result.table["variance"], strict=True
    ):
        kept, x = step.against_truth.kept, step.geometry.x[:, None]
        fits = np.array(
            [Ridge(alpha).fit(*sample).predict(x) for sample in zip(kept.inputs, kept.targets, strict=True)]
        )
        assert variance == pytest.approx(fits.var(axis=0, ddof=1).mean(), rel=1e-4)
        gap = fits.mean(axis=0) - step.against_truth.truth[:, 0]
        assert bias2 == pytest.approx(np.mean(gap**2) - variance / 8, rel=1e-4)


@pytest.mark.parametrize(
    ("estimator", "parameter", "kind", "setting", "values", "dataset"),
    [
        (KNeighborsRegressor(), "n_neighbors", "knn", "k", [1, 5], CURVE),
        (KNeighborsRegressor(), "n_neighbors", "knn", "k", [1, 5], SINUSOID),
        (KNeighborsClassifier(), "n_neighbors", "knn", "k", [1, 5], SINUSOID),
        (KNeighborsClassifier(), "n_neighbors", "knn", "k", [1, 5], PLANE),
        (LogisticRegression(solver="newton-cg", tol=1e-10), "C", "logistic", "c", [0.01, 1], DIGITS),
        (KernelDensity(), "bandwidth", "parzen", "bandwidth", [0.05, 0.2], DENSITY),
        (GaussianMixture(reg_covar=0), "size", "gaussian", "size", [20, 40], DENSITY | {"dimensions": 2}),
        (POLYNOMIAL, "polynomialfeatures__degree", "polynomial", "degree", [1, 3], CURVE),
    ],
)
def test_an_estimator_gives_the_numbers_of_its_built_in_twin(estimator, parameter, kind, setting, values, dataset):
    assert_same_terms(run(estimator, dataset, (parameter, values)), run(kind, dataset, (setting, values)))


def test_objects_and_kinds_share_a_study():
    series = [{"learner": learner} for learner in (Mean(), PlainMean(), {"kind": "polynomial", "degree": 0})]
    table = run("knn", sweep=("size", [10, 20]), series=series).table
    assert table["series"][::2].tolist() == ["Mean", "PlainMean", "Polynomial"]
    np.testing.assert_allclose(table["total"].reshape(3, 2), np.tile(table["total"][:2], (3, 1)))
    assert_same_terms(run(Mean(), sweep=("Share", [0, 2])), run(PlainMean(), sweep=("share", [0, 2])))


def test_a_parameter_that_is_not_swept_is_not_set():
    assert_same_terms(run(FrozenConstant()), run(Mean(Share=0)))


def test_wrappers_take_objects():
    def bagged(learner, name):
        sweep = {
            "parameter": "members",
            "values": [1, 3],
            "against": {"parameter": f"learner.{name}", "values": [1, 2]},
        }
        return bvdesk.run(study({"kind": "bagging", "learner": learner}, CURVE) | {"sweep": sweep})

    def tuned(learner, name):
        return run({"kind": "cross_validated", "learner": learner, "parameter": name, "values": [1, 2, 3]})

    tree = DecisionTreeRegressor()  # its max_depth is None, and takes only integers
    for wrapped in (bagged, tuned):
        assert_same_terms(wrapped(tree, "max_depth"), wrapped("tree", "max_depth"), rtol=1e-4)
        assert_same_terms(wrapped(Mean(), "Share"), wrapped(PlainMean(), "share"))


@pytest.mark.parametrize(("values", "passed"), [([0.5, 1], "[0.5, 1.0]"), ([1], "[1.0]"), ([1, 2], "[1, 2]")])
def test_a_parameter_takes_the_type_of_all_its_values(values, passed):
    cases = Study.parse(study(RandomForestRegressor(), CURVE, ("max_features", values))).series[0].cases
    assert str([case.learner.make_estimator().max_features for case in cases]) == passed


@pytest.mark.parametrize("values", [[1.0], [1], [1, 2]])
def test_a_parameter_that_is_none_takes_the_values_as_they_were_written(values):
    tree = DecisionTreeRegressor()
    cases = Study.parse(study(tree, CURVE, ("max_features", np.array(values)))).series[0].cases
    assert str([case.learner.make_estimator().max_features for case in cases]) == str(values)
    tuner = {"kind": "cross_validated", "learner": tree, "parameter": "max_features", "values": values}
    (case,) = Study.parse(study(tuner, CURVE, ("folds", [3]))).series[0].cases
    variants = search_grid(case.learner, case.dataset.domain).variants
    assert str([variant.make_estimator().max_features for variant in variants]) == str(values)


class Vandal(bvdesk.Learner):
    Share: float = 1

    def fit(self, sample, queries, random):
        for array in (sample.targets, sample.inputs.values, queries.values):
            array[:] = 0
        return bvdesk.Fit(np.zeros(len(queries)))

    def left_out(self, sample, random):
        return self.fit(sample, sample.inputs, random).values[:, None]


@pytest.mark.parametrize("vandal", [Vandal(), {"kind": "cross_validated", "learner": Vandal(), "parameter": "Share"}])
def test_a_learner_that_changes_its_data_harms_no_other(vandal):
    together = run("knn", series=[{"learner": vandal}, {}])
    assert together.table["total"][1] == run("knn").table["total"][0]


def test_a_parameter_follows_the_training_size():
    def following(learner, name):
        sweep = {"parameter": "size", "values": [10, 30], "follow": {"parameter": name}}
        return bvdesk.run(study(learner, CURVE) | {"sweep": sweep})

    assert_same_terms(following(KNeighborsRegressor(), "n_neighbors"), following("knn", "k"))


def test_the_object_is_untouched_and_its_seed_comes_from_the_study():
    forest = RandomForestRegressor(2)
    before = pickle.dumps(forest)
    settings = study(forest, CURVE, ("max_depth", [1, 3]), replicates=3, seeds=2)
    result = bvdesk.run(settings, workers=1)
    assert pickle.dumps(forest) == before
    assert result.table["optimisation_variance"].min() > 0
    assert "fresh random_state" in " ".join(result.notes)
    np.testing.assert_equal(dict(bvdesk.run(settings, workers=2).table), dict(result.table))
    forest.set_params(bootstrap=False)
    np.testing.assert_equal(dict(bvdesk.run(result.study).table), dict(result.table))


def test_a_classifier_without_probabilities_is_scored_by_its_labels():
    assert_same_terms(
        run(make_pipeline(StandardScaler(), SVC(C=10, gamma=2)), SINUSOID), run("svm", SINUSOID, loss="zero-one")
    )
    with pytest.raises(bvdesk.SettingError, match=r'SVC gives none\. Use the loss "zero-one"'):
        run(SVC(), SINUSOID, loss="squared")


@pytest.mark.parametrize(
    ("learner", "dataset", "message"),
    [
        (
            LogisticRegression(),
            CURVE,
            "learner: LogisticRegression does not suit this dataset, which needs a regressor",
        ),
        (Ridge(), DIGITS, "learner: Ridge does not suit this dataset, which needs a classifier"),
        (Ridge(), DENSITY, "which needs a density estimator"),
        (GaussianMixture(), SINUSOID, "which needs a classifier"),
        (KMeans(), CURVE, "which needs a regressor"),
        (StandardScaler(), CURVE, "which needs a regressor"),
        (Mean(), SINUSOID, "learner: Mean does not suit this dataset, whose task is classification with 2 inputs"),
        (Ridge, CURVE, "learner: must be an instance, such as Ridge()"),
        (Mean, CURVE, "learner: must be an instance, such as Mean()"),
        (np.arange(3), CURVE, "learner: must be a table of settings"),
        (Unhashable(), CURVE, "use a tuple in place of a list"),
        ({"kind": "bagging", "learner": SVC()}, CURVE, "learner: SVC does not suit"),
        ({"kind": "cross_validated", "learner": Ridge()}, CURVE, 'must name the setting to choose, one of "alpha"'),
    ],
)
def test_an_object_that_does_not_suit_is_refused(learner, dataset, message):
    with pytest.raises(bvdesk.SettingError, match=re.escape(message)):
        run(learner, dataset)


def test_a_misspelt_or_invalid_parameter_is_named():
    with pytest.raises(bvdesk.SettingError, match='Did you mean "alpha"'):
        run(Ridge(), sweep=("alpah", [1]))
    with pytest.raises(bvdesk.InputError, match="The 'alpha' parameter of Ridge must be"):
        run(Ridge(), sweep=("alpha", [-1]))


class OffsetNeighbours(NearestNeighbours):
    """It has the kind of a built-in learner, which a saved file must not mistake it for."""

    offset: float = 1


@pytest.mark.parametrize(
    ("learner", "sweep"),
    [
        (DecisionTreeRegressor(), ("max_depth", [1, 2])),
        (Mean(), ("Share", [0.5, 1])),
        (OffsetNeighbours(), ("k", [1, 2])),
        ({"kind": "bagging", "learner": Ridge(), "members": 2}, ("learner.alpha", [0.1, 1])),
        ({"kind": "cross_validated", "learner": Mean()}, ("size", [10, 20])),
    ],
)
def test_a_saved_result_opens_without_the_object(learner, sweep, tmp_path):
    result = run(learner, sweep=sweep)
    result.save(tmp_path / "r.bvd")
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(tmp_path / "r.bvd").namelist()} <= {"json", "zst"}
    loaded = bvdesk.load(tmp_path / "r.bvd")
    np.testing.assert_equal(dict(loaded.table), dict(result.table))
    assert loaded.notes == result.notes
    assert loaded.study.mapping() == result.study.mapping()
    with pytest.raises(
        bvdesk.InputError, match=f"{result.study.labels[0]} was given in Python, and can be run only there"
    ):
        bvdesk.run(loaded.study)


def test_a_result_exports_before_and_after_saving(tmp_path):
    result = run(Ridge(), sweep=("alpha", [0.1, 10]))
    result.save(tmp_path / "r.bvd")
    result.export(tmp_path / "r.json")
    bvdesk.load(tmp_path / "r.bvd").export(tmp_path / "r.svg", "all")
    assert "Ridge" in (tmp_path / "r.json").read_text("utf-8")


def test_on_a_table_an_estimator_sees_the_inputs_that_other_learners_see(table):
    table |= {"scoring": "r2", "advice": False}
    result = run(KNeighborsRegressor(), table, ("n_neighbors", [3]))
    twin = run("knn", table, ("k", [3]))
    for column in ("variance", "total", "r2"):
        assert result.table[column] == pytest.approx(twin.table[column])
    assert run(LogisticRegression(), table | {"target": "town", "scoring": ()}).study.options.loss == "brier"


@pytest.mark.parametrize("learner", [Ridge(), Mean()])
def test_on_a_table_an_object_gets_remedies(learner, table, tmp_path):
    result = run(learner, table, replicates=2)
    names = [remedy.name for remedy in result.diagnosis.remedies]
    assert any("bagging" in name for name in names)
    assert {"gradient boosting", "a random forest"} <= set(names)
    assert result.diagnosis.remedies[0].advised
    result.save(tmp_path / "r.bvd", rows=True)
    assert bvdesk.load(tmp_path / "r.bvd").verdict == result.verdict


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_model_that_has_seen_the_table_is_refused(tmp_path, wrapped):
    file = flats(tmp_path / "t.csv")
    rows = np.loadtxt(file, delimiter=",", skiprows=1)
    frozen = FrozenEstimator(KNeighborsRegressor(1).fit(StandardScaler().fit_transform(rows[:, :2]), rows[:, 2]))
    learner = {"kind": "bagging", "learner": frozen} if wrapped else frozen
    table = {"kind": "table", "file": file, "target": "y", "advice": False}
    with pytest.raises(bvdesk.InputError, match="keeps what it learnt before"):
        run(learner, table)
    assert run(PlainMean(), table).complete


def test_a_frozen_model_on_a_known_truth_is_said_to_have_no_variance():
    result = run(FrozenEstimator(Ridge().fit([[0], [1]], [0, 1])))
    assert result.table["variance"][0] == pytest.approx(0)
    assert "is frozen and ignores the training sets" in " ".join(result.notes)


def test_a_numpy_grid_of_whole_numbers_sweeps_a_count():
    def totals(values):
        sweep = {"parameter": "n_neighbors", "values": values}
        settings = {"dataset": CURVE, "learner": KNeighborsRegressor(), "sweep": sweep, "replicates": 3}
        return bvdesk.run(settings).table["total"].tolist()

    assert totals(np.linspace(1, 5, 3)) == totals([1, 3, 5])


class Clipped(Mean):
    bounds: tuple[float, float] = (0, np.inf)
    tolerance: float = np.nan
    depth: int | None = 3


def test_defaults_that_are_not_finite_allow_a_sweep_of_another_setting():
    sweep = {"parameter": "Share", "values": [0.5, 1]}
    result = bvdesk.run({"dataset": CURVE, "learner": Clipped(), "sweep": sweep, "replicates": 3})
    assert result.table["Share"].tolist() == [0.5, 1]


def test_a_none_that_a_file_would_read_as_the_default_is_not_storable():
    assert (Clipped().is_storable, Clipped(depth=None).is_storable) == (True, False)
