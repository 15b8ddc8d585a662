"""The fits of a study as a plain loop over scikit-learn's models."""

import numpy as np
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from bvdesk.engine.study.study import Study

SINUSOID = {"kind": "sinusoid", "ambiguous": True}


def peer(learner, size):
    if learner.kind == "knn":
        return KNeighborsRegressor(learner.k)
    if learner.kind in ("ridge", "lasso"):
        return (Ridge if learner.kind == "ridge" else Lasso)(learner.alpha)
    if learner.kind == "lda":
        return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=learner.shrinkage)
    if learner.kind == "qda":
        return QuadraticDiscriminantAnalysis(reg_param=learner.shrinkage)
    if learner.kind == "naive_bayes":
        return GaussianNB(var_smoothing=learner.smoothing)
    if learner.kind == "gaussian_process":
        return GaussianProcessRegressor(RBF(learner.length), alpha=learner.noise**2, optimizer=None)
    if learner.kind == "logistic":
        return make_pipeline(StandardScaler(), LogisticRegression(C=learner.c, max_iter=1000))
    if learner.kind == "svm":
        return make_pipeline(StandardScaler(), SVC(C=learner.c, gamma=learner.gamma))
    if learner.kind == "random_features":
        cosines = RBFSampler(gamma=learner.frequency**2 / 2, n_components=learner.features)
        return make_pipeline(cosines, LinearRegression(fit_intercept=False))
    if learner.kind == "tree":
        return DecisionTreeRegressor(max_depth=learner.max_depth)
    if learner.kind == "forest":
        return RandomForestRegressor(learner.trees, max_depth=learner.max_depth, max_features="sqrt")
    return MLPRegressor(
        hidden_layer_sizes=(learner.hidden,),
        activation="tanh",
        solver="sgd",
        alpha=0,
        batch_size=size,
        learning_rate_init=learner.gain,
        momentum=0,
        shuffle=False,
        max_iter=learner.iterations,
        n_iter_no_change=learner.iterations,
        random_state=0,
    )


def loop(study, replicates):
    problem = study.series[0].dataset.problem()
    queries = problem.queries.values.astype(float)
    for replicate in range(replicates):
        sample = problem.draw(np.random.default_rng(np.random.SeedSequence(0, spawn_key=(replicate, 0))))
        inputs = sample.inputs.values.astype(float)
        for case in study.series[0].cases:
            model = peer(case.learner, len(sample))
            if is_classifier(model):
                model.fit(inputs, sample.labels)
                (model.predict_proba if hasattr(model, "predict_proba") else model.decision_function)(queries)
            elif case.learner.kind == "gaussian_process":  # bvdesk finds its band too, except on classes
                model.fit(inputs, sample.targets.squeeze()).predict(queries, return_std=not sample.domain.classes)
            else:
                model.fit(inputs, sample.targets.squeeze()).predict(queries)


def study_of(dataset, kind, parameter, values, replicates, **settings):
    sweep = {"parameter": parameter, "values": values}
    learner = {"kind": kind, **settings}
    return Study.parse({"replicates": replicates, "dataset": dataset, "learner": learner, "sweep": sweep})
