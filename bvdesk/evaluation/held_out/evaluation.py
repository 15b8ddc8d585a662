"""A table is judged in rounds, on rows that each round holds out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from bvdesk.data.tables.dataset import MOST_PARTS, Table
from bvdesk.evaluation.held_out.outcome import Round
from bvdesk.evaluation.held_out.pieces import Piece, fewest_rounds, pieces_of
from bvdesk.evaluation.held_out.remedies import try_remedies
from bvdesk.evaluation.held_out.rounds import run_piece
from bvdesk.evaluation.held_out.tally import RoundTally
from bvdesk.evaluation.protocol import Evaluation, Footprint, RunStage, Spread
from bvdesk.learners import Learner
from bvdesk.results.result import Result
from bvdesk.results.trials import Trials
from bvdesk.study.options import Options


class PieceTask(NamedTuple):
    piece: int  # its place in the evaluation
    first_round: int


@dataclass(frozen=True)
class HeldOutEvaluation(Evaluation[Table, PieceTask, list[Round]]):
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

    @property
    def first_stage(self) -> int:
        return fewest_rounds(self.dataset) if self.options.stop_early else 0

    @property
    def most_replicates(self) -> int:
        """The study's number may date from before a change of the training sets, or of their size."""
        return self.dataset.usual_replicates if self.options.stop_early else self.options.replicates

    def tasks_in(self, replicates: range, stage: RunStage) -> Sequence[PieceTask]:
        begun = (piece.round_begun_in(replicates[0], self.dataset, stage.replicates) for piece in self.pieces)
        return [PieceTask(part, number) for part, number in enumerate(begun) if number is not None]

    def run(self, task: PieceTask) -> list[Round]:
        return run_piece(self.dataset, self.pieces[task.piece], task.piece, task.first_round, self.options)
