"""The numbers of one row of a result."""

from dataclasses import dataclass, fields

from bvdesk.engine.losses.estimate import Estimate


@dataclass(frozen=True)
class Measures:
    """Means over the evaluation points. Each is a column of the result table, and None where it does not apply."""

    bias2: Estimate  # the loss's bias term; on held-out rows, with the noise in it
    variance: Estimate
    total: Estimate  # the sum of those two
    training_size: Estimate | None = None  # the rows that each fit was trained on
    all_data_error: Estimate | None = None  # the total of a fit to all the rows that are not held out
    sampling_variance: Estimate | None = None  # with several fits to each set, the part from the training set
    optimisation_variance: Estimate | None = None  # and the part from the learner's own randomness
    noise: Estimate | None = None
    risk: Estimate | None = None  # the total with the noise
    train_error: Estimate | None = None
    error_rate: Estimate | None = None
    member_bias2: Estimate | None = None  # of an ensemble, whose total is this plus the next, less the diversity
    member_variance: Estimate | None = None
    diversity: Estimate | None = None
    bayes_error: Estimate | None = None  # the lowest error rate of any classifier, where the classes' odds are known

    def by_name(self) -> dict[str, Estimate]:
        """Those that apply, under their columns' names."""
        return {field.name: estimate for field in fields(self) if (estimate := getattr(self, field.name)) is not None}
