"""Comparing all the models row by row: whether any finds a signal, and which of them sets the floor."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import Comparison
from bvdesk.diagnosis.rounds.plans import Role
from bvdesk.diagnosis.rounds.sums import ModelSums
from bvdesk.tables.frame import Frame

SAFETY_MARGIN = 2  # standard errors, by which a model's bound must lie below the best model's to set the floor
TINY = 1e-300  # stands in for a standard error of 0


class ModelKey(NamedTuple):
    """What tells one model's sums from another's."""

    role: Role
    size: int
    model: int | str  # the index of a user's variant, or the name of one of bvdesk's own models


class Floor:
    """The lowest bound on the noise that any model has shown so far, and how a model compares with it."""

    def __init__(self, frame: Frame, sums: Mapping[ModelKey, ModelSums], is_error_rate: bool) -> None:
        self._frame = frame
        self._is_error_rate = is_error_rate
        self._model = ModelSums(frame)  # the one that sets the floor
        self._model_name = ""
        self._constant_error = self._lowest_error = self._signal = np.nan

        models = {key: model for key, model in sums.items() if key.role is not Role.LEARNING_CURVE and model.has_rounds}
        if not models:
            return
        best = min(models.values(), key=lambda model: model.total.value)
        self._lowest_error = best.total.value
        lowest = self._find_lowest_bound(models, best)
        self._model = models[lowest]
        self._model_name = lowest.model if isinstance(lowest.model, str) else "another model that you tried"

        constant = next((model for key, model in models.items() if key.role is Role.BASELINE), None)
        if constant:
            self._constant_error = constant.total.value
            self._signal = max(self._lead_over(constant, model) for model in models.values())

    def compare(self, main: ModelSums, all_data: ModelSums) -> Comparison:
        """Compare one of the user's variants with the floor, given its sums in those two roles."""
        use_all_data = all_data.has_rounds and (self._is_error_rate or self._model is all_data)
        excess = self._bound_by_row(all_data if use_all_data else main) - self._bound_by_row(self._model)
        return Comparison(
            constant_error=self._constant_error,
            lowest_error=self._lowest_error,
            signal=self._signal,
            floor=self._bound(self._model),
            floor_model=None if self._model in (main, all_data) else self._model_name,
            excess_se=self._frame.standard_error(excess),
            gap_se=self._frame.standard_error(excess - main.variance_by_row()),
            all_data_size=all_data.size.value,
        )

    def _find_lowest_bound(self, models: Mapping[ModelKey, ModelSums], best: ModelSums) -> ModelKey:
        """Choose the model that sets the floor. Without a margin, the least of many noisy bounds would lie below the noise."""
        best_by_row = self._bound_by_row(best)

        def safe_bound(key: ModelKey) -> float:
            difference_se = self._frame.standard_error(self._bound_by_row(models[key]) - best_by_row)
            return self._bound(models[key]) + SAFETY_MARGIN * np.nan_to_num(difference_se)

        return min(models, key=safe_bound)

    def _bound(self, model: ModelSums) -> float:
        """Return what a model shows the floor to be at most: its bias² + noise or, under 0-1 loss, its error.

        A single fit shows no variance, so there the two are the same.
        """
        return model.total.value if self._is_error_rate else model.bias2.value

    def _bound_by_row(self, model: ModelSums) -> Array:
        return model.total_by_row() if self._is_error_rate else model.bias2_by_row()

    def _lead_over(self, constant: ModelSums, model: ModelSums) -> float:
        """Return by how many standard errors a model beats the constant predictor."""
        gain = constant.total_by_row() - model.total_by_row()
        return float(np.nanmean(gain) / (self._frame.standard_error(gain) or TINY))
