"""Averaging fits one at a time, and keeping how far they lie from their mean."""

import numpy as np

from bvdesk.core.samples import CODE, Array, Domain, Members, class_probabilities


class Ensemble:
    def __init__(self, domain: Domain) -> None:
        self.mean: Array = np.zeros(())
        self._count = 0
        self._spread: Array = np.zeros(())
        self._are_probabilities = domain.classes > 0

    def add(self, answers: Array) -> None:
        """A member's, (queries, outputs), by Welford's update."""
        self._count += 1
        step = answers - self.mean
        self.mean = self.mean + step / self._count
        self._spread = self._spread + np.einsum("qk,qk->q", step, answers - self.mean)
        self._are_probabilities = self._are_probabilities and _are_probabilities(answers)

    def members(self) -> Members:
        return Members(self._spread / self._count, self._are_probabilities)


def _are_probabilities(answers: Array) -> bool:
    sum_to_one = answers.shape[1] == 1 or np.allclose(class_probabilities(answers).sum(axis=1), 1)
    return bool(sum_to_one and np.abs(answers).max() <= CODE + 1e-9)
