"""Scoring fits on a round's test rows: the loss and its terms."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.decompositions import Loss, Needs, decision_shares
from bvdesk.engine.losses.estimates import Moments, squared_norm
from bvdesk.engine.losses.terms import average_over_seeds
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit
from bvdesk.tables.frame import Frame


@dataclass(frozen=True)
class RoundScores:
    """The scores of one model's fits in one round. Losses and variances are multiplied by the rows' weights."""

    test_rows: Array  # (test,)
    training_size: float  # the mean over the training sets
    shares_fits: bool  # with other rounds
    loss: Array  # (test,)
    variance: Array  # (test,)
    predictions: Array  # (test, outputs): the mean numbers; or (test, classes): each class's share of the decisions
    train_error: float
    optimisation_variance: float  # the part of the mean variance that comes from the seed
    variance_between_sets: float  # of the training sets' true errors; it may be < 0
    diversity: float  # of an ensemble's members, averaged over the rows; NaN for other models


def loss_at_rows(frame: Frame, options: Options, rows: Array) -> Loss:
    """Build the study's loss against the targets of some rows. Its `of_predictions` gives the loss at each, unweighted."""
    truth = frame.targets(rows) if options.loss_class.needs is Needs.VALUES else frame.probabilities(rows)
    return options.build_loss(truth, has_classes=bool(frame.classes))


class RoundScorer:
    """Scores models on the test rows of one round."""

    def __init__(
        self,
        frame: Frame,
        options: Options,
        test_rows: Array,
        train_rows: list[Array],
        training_size: float,
        shares_fits: bool,
    ) -> None:
        """`train_rows` holds, for each training set, the rows on which its training error is taken."""
        self._loss = loss_at_rows(frame, options, test_rows)
        self._has_classes = bool(frame.classes)
        self._test_rows = test_rows
        self._weights = frame.row_weights[test_rows]
        self._train_losses = [loss_at_rows(frame, options, rows) for rows in train_rows]
        self._train_weights = [frame.row_weights[rows] for rows in train_rows]
        self._training_size = training_size
        self._shares_fits = shares_fits

    def score(self, fits_by_set: list[list[Fit | None]]) -> RoundScores | None:
        """Score one model's fits, by training set and then by seed, or return None if any failed.

        Each fit holds its predictions at the test rows, followed by those at its training rows.
        """
        n_sets = len(fits_by_set)
        n_seeds = len(fits_by_set[0])
        fits = [fit for by_seed in fits_by_set for fit in by_seed if fit]
        if len(fits) < n_sets * n_seeds:
            return None
        loss = self._loss
        n_test = len(self._test_rows)
        predictions = [fit.values[:n_test] for fit in fits]

        # Each set's fits are averaged first, since only fits to different sets are independent.
        codes = np.array([loss.encode(values) for values in predictions])
        set_codes = codes
        optimisation_variance = hidden_variance = np.zeros(n_test)
        if n_seeds > 1:
            codes_by_seed = codes.reshape(n_sets, n_seeds, *codes.shape[1:]).swapaxes(0, 1)
            set_codes, seed_variances = average_over_seeds(loss, codes_by_seed)
            optimisation_variance, hidden_variance = seed_variances.mean(axis=0).T
        mean = set_codes.mean(axis=0)
        bias2, variance = loss.decompose(Moments(np.array([n_sets]), mean, squared_norm(set_codes - mean).sum(axis=0)))

        train_errors = [self._train_error(fit, index // n_seeds) for index, fit in enumerate(fits)]
        if self._has_classes:
            predictions = [decision_shares(values) for values in predictions]
        return RoundScores(
            self._test_rows,
            self._training_size,
            self._shares_fits,
            loss=self._weights * (bias2 + variance + hidden_variance),
            variance=self._weights * (variance + hidden_variance),
            predictions=np.mean(predictions, axis=0),
            train_error=float(np.mean(train_errors)),
            optimisation_variance=float((self._weights * optimisation_variance).mean()),
            variance_between_sets=_variance_between_sets(self._weights * loss.total_at_points(set_codes)),
            diversity=float(np.mean([self._diversity(fit) for fit in fits])),
        )

    def _train_error(self, fit: Fit, set_index: int) -> float:
        losses = self._train_losses[set_index].of_predictions(fit.values[len(self._test_rows) :])
        weights = self._train_weights[set_index]
        total_weight = weights.sum()
        return float((weights * losses).sum() / total_weight if total_weight else losses.mean())

    def _diversity(self, fit: Fit) -> float:
        at_queries = self._loss.diversity(fit.members) if fit.members else None
        return np.nan if at_queries is None else float(np.mean(self._weights * at_queries[: len(self._test_rows)]))


def _variance_between_sets(losses: Array) -> float:
    """Estimate how much the sets' true errors vary, from their losses, (sets, test rows).

    Two sets' mean losses also differ by the luck of these few rows, which is taken off.
    """
    n_sets, n_rows = losses.shape
    if min(n_sets, n_rows) < 2:
        return 0.0
    deviations = losses - losses.mean(axis=0)
    by_luck = deviations.var(axis=1, ddof=1).sum() / (n_sets - 1) / n_rows
    return float(losses.mean(axis=1).var(ddof=1) - by_luck)
