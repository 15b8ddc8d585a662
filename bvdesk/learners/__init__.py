"""The learners. A built-in one is a module in `builtin`, registered here."""

from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.builtin.bagging import Bagging
from bvdesk.learners.builtin.boosting import Boosting
from bvdesk.learners.builtin.cross_validated import CrossValidated
from bvdesk.learners.builtin.forest import Forest
from bvdesk.learners.builtin.fourier import Fourier
from bvdesk.learners.builtin.gaussian import Gaussian
from bvdesk.learners.builtin.histogram import Histogram
from bvdesk.learners.builtin.knn import NearestNeighbours
from bvdesk.learners.builtin.lasso import Lasso
from bvdesk.learners.builtin.logistic import Logistic
from bvdesk.learners.builtin.network import Network
from bvdesk.learners.builtin.parzen import Parzen
from bvdesk.learners.builtin.polynomial import Polynomial
from bvdesk.learners.builtin.random_features import RandomFeatures
from bvdesk.learners.builtin.ridge import Ridge
from bvdesk.learners.builtin.spline import Spline
from bvdesk.learners.builtin.svm import SupportVectors
from bvdesk.learners.builtin.tree import Tree
from bvdesk.learners.missing import MissingLearner, stand_in_if_missing
from bvdesk.learners.own import OwnModel
from bvdesk.learners.registry import LEARNERS, build_learner, learners_for, plugin_problems

__all__ = ["LEARNERS", "Fit", "Learner", "build_learner", "learners_for", "plugin_problems", "stand_in_if_missing"]

# The window lists them in this order, and a dataset's default learner is the first that suits it.
LEARNERS.register(Histogram, NearestNeighbours, Spline, Parzen, Network, Polynomial, Fourier, Tree, RandomFeatures)
LEARNERS.register(Gaussian, Ridge, Lasso, Logistic, Forest, Boosting, SupportVectors)
LEARNERS.register(OwnModel, MissingLearner, CrossValidated, Bagging)
