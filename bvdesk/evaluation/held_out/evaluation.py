"""A table is judged in rounds, on rows that each round holds out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from bvdesk.data.tables.dataset import MOST_PARTS, Table
from bvdesk.evaluation.held_out.outcome import Round
from bvdesk.evaluation.held_out.pieces import Piece, pieces_of
from bvdesk.evaluation.held_out.remedies import try_remedies
from bvdesk.evaluation.held_out.rounds import run_piece
from bvdesk.evaluation.held_out.tally import RoundTally
from bvdesk.evaluation.protocol import Evaluation, Footprint, Spread
from bvdesk.learners import Learner
from bvdesk.results.result import Result
from bvdesk.results.trials import Trials
from bvdesk.study.options import Options


@dataclass(frozen=True)
class HeldOutEvaluation(Evaluation[Table, list[Round]]):
    unit: ClassVar[str] = "rounds"

    @classmethod
    def footprint(cls, dataset: Table, options: Options, waiting: int, workers: int) -> Footprint:
        per_row = max(1, dataset.domain.classes) + 2  # numbers in an outcome
        in_flight = waiting + MOST_PARTS * options.seeds * workers
        return Footprint(held=dataset.evaluation_size * (108 + 6 * per_row * in_flight))

    @classmethod
    def needs_process_for(cls, learners: Iterable[Learner]) -> bool:
        return True  # the reference models are scikit-learn's

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return pieces_of(self.dataset, self.variants)

    def tally(self, keep: int) -> RoundTally:
        return RoundTally(self.dataset, self.pieces, self.variants, self.options)

    @classmethod
    def follow_up(cls, result: Result, spread: Spread) -> Trials | None:
        return try_remedies(result, spread)

    def parts_in(self, replicates: range) -> Sequence[int]:
        begun = [piece.round_begun_in(replicates[0]) for piece in self.pieces]
        wanted = [piece.rounds_wanted(self.dataset, self.options.replicates) for piece in self.pieces]
        return [part for part, number in enumerate(begun) if number is not None and number < wanted[part]]

    def run(self, replicates: range, part: int) -> list[Round]:
        piece = self.pieces[part]
        number = piece.round_begun_in(replicates[0])
        assert number is not None
        return run_piece(self.dataset, piece, part, number, self.options)
