"""A table is run in rounds: hold out a fifth, fit to each of several training sets, and compare the fits on that fifth."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from bvdesk.data.base import MOST_SHOWN
from bvdesk.data.tables.dataset import FOLDS, MOST_PARTS, Table
from bvdesk.decomposition.losses import LOSSES, Loss, decisions
from bvdesk.decomposition.moments import Moments, squared_norm
from bvdesk.evaluation.fitting import Attempt, attempt
from bvdesk.evaluation.held_out import splits
from bvdesk.evaluation.held_out.outcome import Judged, Round, RowScores
from bvdesk.evaluation.held_out.pieces import Piece, Role, pieces_of
from bvdesk.evaluation.held_out.tally import RoundTally
from bvdesk.evaluation.protocol import Evaluation, Footprint
from bvdesk.learners import Learner
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.options import Options

SMALL_TABLE = 3000  # rows


@dataclass(frozen=True)
class HeldOutEvaluation(Evaluation[Table, Round]):
    unit: ClassVar[str] = "rounds"

    @classmethod
    def footprint(cls, dataset: Table, options: Options, waiting: int, workers: int) -> Footprint:
        per_row = max(1, dataset.domain.classes) + 1  # numbers in an outcome, for a fifth of the rows
        in_flight = waiting + MOST_PARTS * options.seeds * workers
        return Footprint(held=dataset.evaluation_size * (100 + 2 * per_row * in_flight))

    @classmethod
    def needs_process_for(cls, learners: Iterable[Learner]) -> bool:
        return True  # the reference models are scikit-learn's

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return pieces_of(self.dataset, self.variants)

    def tally(self, keep: int) -> RoundTally:
        return RoundTally(self.dataset, self.pieces, self.variants, self.options)

    def tasks_in(self, replicate: int) -> int:
        """Only the first rounds do more than the main pieces."""
        full_rounds = FOLDS * (2 if len(self.dataset.frame) <= SMALL_TABLE else 1)
        return sum(replicate < full_rounds or piece.role is Role.MAIN for piece in self.pieces)

    def run(self, replicate: int, part: int) -> Round:
        frame, piece = self.dataset.frame, self.pieces[part]
        held, rest = splits.hold_out(frame, self.options.seed, replicate)
        training_sets = self._training_sets(piece, rest, np.random.default_rng(self.seed(replicate, 0)))
        seeds = self.options.seeds if piece.role in (Role.MAIN, Role.SMALLER) else 1
        attempts: dict[int, list[Attempt]] = defaultdict(list)
        seen_targets = []
        for number, rows in enumerate(training_sets):
            seen = rows[:MOST_SHOWN]  # the training error of a large set is taken on a part
            inputs = frame.encoded(rows, np.concatenate([held, rows]))
            sample = Sample(Points(inputs[len(held) :], frame.lines[rows]), frame.targets(rows), self.dataset.domain)
            queries = Points(inputs[: len(held) + len(seen)], frame.lines[np.concatenate([held, seen])])
            for repeat in range(seeds):
                seed = self.seed(replicate, 1, number, repeat)
                for place, each in attempt(piece.families, sample, queries, seed).items():
                    attempts[place].append(each)
                seen_targets.append(frame.targets(seen))
        loss = self._loss_on(held)
        judged = {place: self._judged(own, seen_targets, loss, seeds) for place, own in attempts.items()}
        return Round(part, held, float(np.mean([len(rows) for rows in training_sets])), len(seen_targets), judged)

    def _training_sets(self, piece: Piece, rows: Array, random: np.random.Generator) -> list[Array]:
        if piece.role is Role.WHOLE:
            return [random.permutation(rows)]
        draw = splits.disjoint if self.dataset.resampling == "disjoint" else splits.bootstrap
        return draw(self.dataset.frame, rows, self.dataset.parts, piece.size, random)

    def _loss_on(self, held: Array) -> Loss:
        frame, kind = self.dataset.frame, LOSSES[self.options.loss]
        observed = frame.probabilities(held) if kind.of_classes else frame.targets(held)
        return kind(observed, self.options.corrected, self.options.floor)

    def _judged(self, attempts: list[Attempt], seen_targets: list[Array], loss: Loss, seeds: int) -> Judged:
        """The attempts come set by set, and within a set seed by seed, as do the targets of their training rows."""
        problems = [problem for each in attempts for problem in each.problems]
        answers = [each.fit.values for each in attempts if each.fit]
        if len(answers) < len(attempts):
            return Judged(None, problems)
        on_held = [each[: len(loss.truth)] for each in answers]
        on_seen = [each[len(loss.truth) :] for each in answers]

        codes = np.array([loss.encode(each) for each in on_held])
        by_set = [loss.over_seeds(own) for own in codes.reshape(-1, seeds, *codes.shape[1:])]
        set_means = np.array([mean for mean, _ in by_set])
        from_seeds, hidden_by_means = np.array([within for _, within in by_set]).mean(axis=0).T
        mean = set_means.mean(axis=0)
        bias, variance = loss.split(
            Moments(np.array([len(set_means)]), mean, squared_norm(set_means - mean).sum(axis=0))
        )

        scores = RowScores(
            loss=bias + variance + hidden_by_means,
            variance=variance + hidden_by_means,
            answers=np.mean([decisions(each) for each in on_held] if self.dataset.frame.classes else on_held, axis=0),
            train_error=float(np.mean(list(map(loss.risk, on_seen, seen_targets, on_held)))),
            optimisation_variance=float(from_seeds.mean()),
        )
        return Judged(scores, problems)
