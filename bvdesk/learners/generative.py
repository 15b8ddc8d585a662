"""The base class of classifiers that model the inputs of each class, and then apply Bayes' rule."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from bvdesk.core.samples import Array, Points, Sample, TaskKind, class_code
from bvdesk.learners.base import Learner
from bvdesk.learners.linear import query_blocks
from bvdesk.learners.scaling import Scaling

MIN_VARIANCE = 1e-9  # of scaled inputs, in any direction: it stands for 0, for which a Gaussian has no density
MIN_LOG_ODDS = -700  # exponentials below this are as good as 0, and slow to compute


class GenerativeClassifier(Learner):
    """A classifier whose priors are the classes' shares of the training set."""

    tasks: ClassVar[tuple[TaskKind, ...]] = ("classification",)
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True


class Classes:
    """The scaled inputs of a training set, for each class that it has."""

    def __init__(self, sample: Sample) -> None:
        self._scaling = Scaling.of(sample)
        self._n_classes = sample.domain.classes
        labels = sample.labels
        self.present, self.counts = np.unique(labels, return_counts=True)
        self.inputs = self._scaling.apply(sample.inputs.values)
        self.members: Sequence[Array] = [self.inputs[labels == label] for label in self.present]
        self.means = np.array([members.mean(axis=0) for members in self.members])

    def scaled_blocks(self, queries: Points, n_models: int = 1) -> Iterator[Array]:
        """Yield the scaled queries in blocks, (inputs, queries), that are small enough for so many models."""
        for block in query_blocks(len(queries), max(self.inputs.shape[1], n_models * self._n_classes)):
            yield np.ascontiguousarray(self._scaling.apply(queries.values[block]).T)

    def posterior(self, log_likelihoods: Array) -> Array:
        """Convert log likelihoods, (present classes, ..., queries), to the class code, (..., queries, outputs).

        A class that the training set lacks gets the probability 0.
        """
        log_joint = (log_likelihoods.T + np.log(self.counts)).T
        joint = np.exp((log_joint - log_joint.max(axis=0)).clip(min=MIN_LOG_ODDS))
        probabilities = np.zeros((self._n_classes, *joint.shape[1:]))
        probabilities[self.present] = joint / joint.sum(axis=0)
        return np.ascontiguousarray(class_code(np.moveaxis(probabilities, 0, -1)))
