"""Degrees of freedom, against closed forms, hat matrices and plain loops."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.datasets.sinusoid import Sinusoid
from bvdesk.learners import LEARNERS, Fit, Learner, build_learner
from bvdesk.learners.builtin.knn import NearestNeighbours
from bvdesk.learners.families import group_into_families
from tests.making import command, sample_of, study

WAVE = {"kind": "curve", "formula": "sin(5x)", "noise": 0.3, "size": 50, "design": "random"}
AMBIGUOUS = {"kind": "sinusoid", "ambiguous": True, "grid": 40}
STEEP = {"kind": "plane", "shape": "formula", "formula": "1/(1 + exp(-20(x1 - x2)))"}


class Shrunk(Learner):
    """Half of each point's own target, which nothing tells bvdesk: N/2 degrees of freedom, and a large bias."""

    fails: bool = False

    def fit(self, sample, queries, random):
        if self.fails and random.random() < 0.3:
            raise ValueError("unlucky")
        nearest = NearestNeighbours(k=1).fit(sample, queries, random).values
        return Fit(nearest / 2 + random.normal(0, 0.01, nearest.shape))


def freedom(*arguments, **options):
    table = bvdesk.run(study(*arguments, **options)).table
    return table["degrees_of_freedom"], table["degrees_of_freedom_se"]


def test_least_squares_has_its_number_of_parameters_and_neighbours_have_n_over_k():
    values, errors = freedom("polynomial", WAVE, ("degree", [0, 1, 3, 9]))
    assert (values.tolist(), errors.tolist()) == ([1, 2, 4, 10], [0] * 4)
    assert freedom("knn", WAVE, ("k", [1, 5, 50]))[0].tolist() == [50, 10, 1]
    assert freedom("knn", AMBIGUOUS, ("k", [1, 8]))[0].tolist() == [100, 12.5]


def test_a_spline_has_the_trace_of_scipys():
    x = np.arange(1, 51) / 50
    traces = [
        np.trace([make_smoothing_spline(x, unit, lam=smoothing)(x) for unit in np.eye(50)])
        for smoothing in (1e-6, 1e-3, 1)
    ]
    values, _ = freedom("spline", WAVE | {"design": "fixed"}, ("smoothing", [0, 1e-6, 1e-3, 1]))
    assert values == pytest.approx([50, *traces])


@pytest.mark.parametrize(
    "settings",
    [
        *({"kind": kind} for kind in LEARNERS),
        {"kind": "polynomial", "intercept": False},
        {"kind": "polynomial", "intercept": False, "penalty": "ridge", "alpha": 0.5},
        {"kind": "polynomial", "penalty": "ridge", "alpha": 0.5, "degree": 20},
        {"kind": "polynomial", "penalty": "ridge", "degree": 0},
        {"kind": "random_features", "ridge": 0.1},
        {"kind": "spline", "order": 1},
        {"kind": "gaussian_process", "standardise": True},
        {"kind": "radial_basis", "placement": "inputs", "centres": 5},
        {"kind": "knn", "k": 2},
    ],
    ids=str,
)
@pytest.mark.parametrize("classes", [0, 2])
def test_every_linear_smoother_gives_the_trace_of_its_own_hat_matrix(settings, classes):
    random = np.random.default_rng(0)
    x = np.concatenate([random.uniform(-1, 1, 9), [0.5] * 3])
    targets = 0.9 * np.sign(np.sin(7 * x))
    sample = sample_of(x, targets, classes)
    try:
        (family,) = group_into_families([build_learner(settings, sample.domain)])
    except bvdesk.InputError:
        return
    if not family.is_linear_smoother(sample.domain):
        return
    seed = np.random.SeedSequence(1)

    def fitted(y):
        return family.fit(sample_of(x, y, classes), sample.inputs, seed)[0].values[:, 0]

    leverages = [(fitted(np.where(flip, -targets, targets)) - fitted(targets))[flip] for flip in np.eye(12, dtype=bool)]
    assert family.hat_traces(sample, seed) == pytest.approx([np.sum(np.ravel(leverages) / (-2 * targets))], abs=1e-5)


def test_a_tree_agrees_with_a_loop_over_scikit_learns():
    random = np.random.default_rng(5)
    sums = []
    for _ in range(600):
        x = random.random((50, 1))
        truth = np.sin(5 * x[:, 0])
        noise = random.normal(0, 0.3, 50)
        fitted = DecisionTreeRegressor(max_leaf_nodes=4).fit(x, truth + noise).predict(x)
        sums.append((fitted - truth) @ noise / 0.3**2)
    (value, whole), (error, _) = freedom("tree", WAVE, ("max_leaves", [4, 50]), replicates=200)
    assert value == pytest.approx(np.mean(sums), abs=3 * np.hypot(error, np.std(sums) / 600**0.5))
    assert value == pytest.approx(14.2, abs=1) and 0.2 < error < 0.5
    assert whole == 50


def test_for_classes_it_is_how_far_flipped_labels_move_their_own_fits():
    random = np.random.default_rng(0)
    problem = Sinusoid(ambiguous=True).problem()
    tree = build_learner({"kind": "tree", "max_depth": 4}, Sinusoid().domain)
    moves = []
    for _ in range(1500):
        sample = problem.draw(random)
        point = random.integers(100)
        flipped = replace(sample, targets=np.where(np.arange(100)[:, None] == point, -sample.targets, sample.targets))
        before, after = (tree.fit(each, sample.inputs, random).values[point, 0] for each in (sample, flipped))
        moves.append((after - before) / (2 * flipped.targets[point, 0]))
    (value,), (error,) = freedom({"kind": "tree", "max_depth": 4}, AMBIGUOUS, replicates=100)
    assert value == pytest.approx(100 * np.mean(moves), abs=3 * np.hypot(error, 100 * np.std(moves) / 1500**0.5))


def test_a_rigid_learner_is_not_overstated_where_most_labels_are_certain():
    """Flipping single labels gives LDA 2.8 ± 0.1 here. The noisy points alone, scaled up to N, give about 7."""
    (value,), (error,) = freedom("lda", STEEP, replicates=600)
    assert value == pytest.approx(2.8, abs=0.8) and error < 1


def test_a_model_that_follows_only_its_quiet_targets_gets_their_number():
    class RightHalf(Learner):
        def fit(self, sample, queries, random):
            nearest = NearestNeighbours(k=1).fit(sample, queries, random).values
            return Fit(np.where(queries.values > 0.51, nearest, np.sin(5 * queries.values)))

    dataset = WAVE | {"noise": "0.3(x < 0.51)", "design": "fixed"}
    table = bvdesk.run(study(dataset=dataset, replicates=40) | {"learner": RightHalf()}, workers=1).table
    assert table["degrees_of_freedom"] == pytest.approx([25], abs=0.01)


def test_probes_allow_for_fits_that_are_random_or_fail():
    dataset = WAVE | {"noise": "0.3(x > 0.5)"}
    table = bvdesk.run(study(dataset=dataset, replicates=400) | {"learner": Shrunk(fails=True)}, workers=1).table
    (value,), (error,) = table["degrees_of_freedom"], table["degrees_of_freedom_se"]
    assert value == pytest.approx(25, abs=3 * error) and error < 4


def test_quiet_points_need_enough_probes():
    full_tree = {"kind": "tree", "max_depth": 40}
    assert freedom(full_tree, STEEP, replicates=38)[0].tolist() == [100]
    assert "more replicates" in bvdesk.run(study(full_tree, STEEP, replicates=37)).table_notes[0]


@pytest.mark.parametrize("dataset", [WAVE, AMBIGUOUS], ids=["no probes", "probes"])
def test_they_are_the_same_however_the_replicates_are_batched(dataset):
    """Alone, a tree takes ten replicates at a time. Beside a learner that draws random numbers, it takes one."""
    stump = {"learner": {"kind": "tree", "max_depth": 1}}
    alone, beside = (
        bvdesk.run({"dataset": dataset, "replicates": 45, "series": series}, workers=1).table
        for series in ([stump], [stump, {"learner": Shrunk()}])
    )
    for column in ("degrees_of_freedom", "degrees_of_freedom_se"):
        assert alone[column][0] == beside[column][0]


@pytest.mark.parametrize(
    ("dataset", "options"),
    [
        (WAVE, {"seeds": 3}),
        (WAVE | {"size": 2500}, {}),
        (WAVE | {"noise": "0.1 + 0.4x"}, {}),
        (WAVE | {"outliers": 0.05, "test_span": [1, 1.5]}, {}),
        (AMBIGUOUS, {"loss": "zero-one"}),
        ({"kind": "function", "inputs": 3}, {}),
    ],
    ids=str,
)
def test_the_covariance_finds_a_known_answer_on_every_path(dataset, options):
    result = bvdesk.run(study(dataset=dataset, replicates=40, **options) | {"learner": Shrunk(fails=not options)})
    step = result.steps[0][0]
    estimate = step.measures.degrees_of_freedom
    size = step.setup.dataset.domain.size
    assert bool(step.failed) == (not options)
    assert estimate.value == pytest.approx(size / 2, abs=3.5 * estimate.se) and estimate.se < 0.04 * size


def test_the_sinusoid_gives_its_truth_and_noise_at_any_inputs():
    problem = Sinusoid(ambiguous=True, size=40_000).problem()
    sample = problem.draw(np.random.default_rng(0))
    moments = problem.moments_at(sample.inputs.values)
    noise = (sample.targets - moments.mean)[:, 0]
    assert np.mean(noise * moments.mean[:, 0]) == pytest.approx(0, abs=0.005)
    assert np.mean(noise**2) == pytest.approx(moments.variance.mean(), rel=0.02)


def test_the_bias_of_a_rigid_model_does_not_swamp_its_degrees_of_freedom():
    table = bvdesk.run(study(dataset=WAVE | {"noise": 0.1}, replicates=100) | {"learner": LinearRegression()}).table
    assert table["degrees_of_freedom"] == pytest.approx([2], abs=3 * table["degrees_of_freedom_se"][0])
    assert table["degrees_of_freedom_se"] < 1.1  # the plain mean has 2.7


def test_standard_errors_match_the_scatter_between_seeds():
    runs = np.array([freedom({"kind": "tree", "max_depth": 1}, WAVE, replicates=40, seed=seed) for seed in range(30)])
    assert runs[:, 0].std(ddof=1) == pytest.approx(runs[:, 1].mean(), rel=0.35)


def test_the_reason_is_given_where_there_are_none(tmp_path):
    for dataset in ("sinusoid", WAVE | {"noise": 0}):
        result = bvdesk.run(study("knn", dataset))
        assert "degrees_of_freedom" not in result.table
        assert result.table_notes == ["The degrees of freedom are not defined without noise."]
    result = bvdesk.run(study("tree", WAVE | {"noise": 1e-4}, ("max_leaves", [2, 50])))
    assert result.table["degrees_of_freedom"] == pytest.approx([np.nan, 50], nan_ok=True)
    assert "at max_leaves = 2 are left out" in result.table_notes[0]

    result.save(tmp_path / "tree.bvd")
    saved = bvdesk.load(tmp_path / "tree.bvd")
    assert (saved.table_notes, saved.table["degrees_of_freedom"][1]) == (result.table_notes, 50)
    command("export", tmp_path / "tree.bvd", tmp_path / "tree.csv")
    assert "degrees_of_freedom,degrees_of_freedom_se" in (tmp_path / "tree.csv").read_text("utf-8")
