"""The learners. A new one is a module and a line here. A dataset's default is the first that suits it."""

from bvdesk.learners.base import LEARNERS, Fit, Learner, build_learner, learners_for, register

__all__ = ["LEARNERS", "Fit", "Learner", "build_learner", "learners_for"]

register("histogram", "Histogram")
register("knn", "NearestNeighbours")
register("spline", "Spline")
register("parzen", "Parzen")
register("network", "Network")
register("polynomial", "Polynomial")
register("fourier", "Fourier")
register("tree", "Tree")
register("random_features", "RandomFeatures")
register("gaussian", "Gaussian")
register("ridge", "Ridge")
register("logistic", "Logistic")
register("forest", "Forest")
register("boosting", "Boosting")
register("svm", "SupportVectors")
register("own", "OwnModel")
register("cross_validated", "CrossValidated")
register("bagging", "Bagging")
