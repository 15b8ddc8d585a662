"""A table is judged in rounds, on rows that each round holds out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from bvdesk.diagnosis.remedies.trials import Trials
from bvdesk.diagnosis.remedies.trying import try_remedies
from bvdesk.diagnosis.rounds.accumulator import RoundAccumulator
from bvdesk.diagnosis.rounds.fitting import run_piece
from bvdesk.diagnosis.rounds.outcome import Round
from bvdesk.diagnosis.rounds.plans import Piece, fewest_rounds, pieces_of
from bvdesk.diagnosis.table import MOST_PARTS, Table
from bvdesk.engine.evaluation.protocol import Evaluation, Footprint, ParallelMap, RunStage
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner

# The largest table of which each worker process gets a copy.
MAX_COPIED_ROWS = 30_000
MAX_COPIED_CELLS = 2_000_000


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

    @classmethod
    def is_faster_in_processes(cls, dataset: Table) -> bool:
        return len(dataset.frame) <= MAX_COPIED_ROWS and dataset.frame.inputs.size <= MAX_COPIED_CELLS

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return pieces_of(self.dataset, self.variants)

    def accumulator(self, keep: int) -> RoundAccumulator:
        return RoundAccumulator(self.dataset, self.pieces, self.variants, self.options)

    @classmethod
    def follow_up(cls, result: Result, spread: ParallelMap) -> Trials | None:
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
