"""The learners. A built-in one is a module in `builtin`, registered here.

Start at `base`, which says what every learner provides. `registry` builds one from its entry in a study.

- `linear`, `metric` and `wrapper` are base classes: for least squares, for distances, and for learners around another learner.
- `penalised` is the base class of ridge and the lasso, and `generative` that of LDA, QDA and naive Bayes.
- `scaling` standardises a training set. `gaussian_kernel` serves the Gaussian process, the radial bases and the SVM.
- `softmax_regression` fits logistic regression, and `support_vectors` spares scikit-learn's SVM its slowest part.
- `estimator` is the base class of a learner whose author builds it on a scikit-learn model.
- `own` is a model that a Python caller passes in as an object. Both call their model through `adapter`.
- `missing` stands in for a plug-in's learner in a saved result, where the plug-in is not installed.
- `families` fits the variants of a sweep together, and `failures` turns a learner's mistake into a failed fit.
"""

from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.builtin.augmented import Augmented
from bvdesk.learners.builtin.bagging import Bagging
from bvdesk.learners.builtin.balanced import Balanced
from bvdesk.learners.builtin.boosting import Boosting
from bvdesk.learners.builtin.cross_validated import CrossValidated
from bvdesk.learners.builtin.discriminants import LinearDiscriminant, QuadraticDiscriminant
from bvdesk.learners.builtin.forest import Forest
from bvdesk.learners.builtin.fourier import Fourier
from bvdesk.learners.builtin.gaussian import Gaussian
from bvdesk.learners.builtin.gaussian_process import GaussianProcess
from bvdesk.learners.builtin.histogram import Histogram
from bvdesk.learners.builtin.knn import NearestNeighbours
from bvdesk.learners.builtin.lasso import Lasso
from bvdesk.learners.builtin.log_target import LogTarget
from bvdesk.learners.builtin.logistic import Logistic
from bvdesk.learners.builtin.naive_bayes import NaiveBayes
from bvdesk.learners.builtin.networks.convolutional import Convolutional
from bvdesk.learners.builtin.networks.network import Network
from bvdesk.learners.builtin.parzen import Parzen
from bvdesk.learners.builtin.polynomial import Polynomial
from bvdesk.learners.builtin.radial_basis import RadialBasis
from bvdesk.learners.builtin.random_features import RandomFeatures
from bvdesk.learners.builtin.reference.learner import ReferenceModel
from bvdesk.learners.builtin.ridge import Ridge
from bvdesk.learners.builtin.spline import Spline
from bvdesk.learners.builtin.subset import Subset
from bvdesk.learners.builtin.svm import SupportVectors
from bvdesk.learners.builtin.tree import Tree
from bvdesk.learners.missing import MissingLearner, stand_in_if_missing
from bvdesk.learners.own import OwnModel
from bvdesk.learners.registry import LEARNERS, build_learner, learners_for, plugin_problems

__all__ = ["LEARNERS", "Fit", "Learner", "build_learner", "learners_for", "plugin_problems", "stand_in_if_missing"]

# The window lists them in this order, and a dataset's default learner is the first that suits it.
LEARNERS.register(Histogram, NearestNeighbours, Spline, Parzen, Network, Polynomial, Fourier, Tree, RandomFeatures)
LEARNERS.register(GaussianProcess, RadialBasis)
LEARNERS.register(Convolutional, Gaussian, Ridge, Lasso, Subset, Logistic)
LEARNERS.register(LinearDiscriminant, QuadraticDiscriminant, NaiveBayes)
LEARNERS.register(Forest, Boosting, SupportVectors, ReferenceModel)
LEARNERS.register(OwnModel, MissingLearner, CrossValidated, Bagging, Augmented, LogTarget, Balanced)
