"""The learners. A built-in one is a module and a line here. A dataset's default is the first that suits it."""

from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.missing import stand_in_if_missing
from bvdesk.learners.registry import LEARNERS, build_learner, learners_for, plugin_problems, register

__all__ = ["LEARNERS", "Fit", "Learner", "build_learner", "learners_for", "plugin_problems", "stand_in_if_missing"]

register("builtin.histogram", "Histogram")
register("builtin.knn", "NearestNeighbours")
register("builtin.spline", "Spline")
register("builtin.parzen", "Parzen")
register("builtin.network", "Network")
register("builtin.polynomial", "Polynomial")
register("builtin.fourier", "Fourier")
register("builtin.tree", "Tree")
register("builtin.random_features", "RandomFeatures")
register("builtin.gaussian", "Gaussian")
register("builtin.ridge", "Ridge")
register("builtin.lasso", "Lasso")
register("builtin.logistic", "Logistic")
register("builtin.forest", "Forest")
register("builtin.boosting", "Boosting")
register("builtin.svm", "SupportVectors")
register("own", "OwnModel")
register("missing", "MissingLearner")
register("builtin.cross_validated", "CrossValidated")
register("builtin.bagging", "Bagging")
