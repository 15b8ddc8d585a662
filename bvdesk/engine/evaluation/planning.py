"""From a study to its evaluations, and from their accumulators to a result."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from bvdesk.datasets import Dataset, KnownTruth
from bvdesk.engine.evaluation.known_truth.evaluation import KnownTruthEvaluation
from bvdesk.engine.evaluation.protocol import Accumulator, AnyEvaluation, RunStage, Slot
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner

KEPT_FITS = 30
KEPT_BYTES = 40_000_000


def evaluation_for(dataset: Dataset) -> type[AnyEvaluation]:
    """Choose how learners are evaluated: against a known truth, or else in the way that the dataset names."""
    return KnownTruthEvaluation if isinstance(dataset, KnownTruth) else resolve_name(dataset.evaluation)


def needs_processes(study: Study) -> bool:
    return any(evaluation_for(series.dataset).needs_process_for([series.learner]) for series in study.series)


def plan(study: Study) -> list[AnyEvaluation]:
    """One evaluation for each dataset that any case of any series has."""
    by_dataset: dict[Dataset, tuple[list[Learner], list[Slot]]] = {}
    for number, series in enumerate(study.series):
        for index, case in enumerate(series.cases):
            variants, slots = by_dataset.setdefault(case.dataset, ([], []))
            setting, values = case.learner.candidates() or (None, ())
            candidates = [case.learner.changed(setting, value) for value in values] if setting else [case.learner]
            slots.append(Slot(number, index, range(len(variants), len(variants) + len(candidates)), setting))
            variants += [candidate.for_loss(study.options.loss) for candidate in candidates]
    return [
        evaluation_for(dataset)(dataset, tuple(variants), tuple(slots), study.options)
        for dataset, (variants, slots) in by_dataset.items()
    ]


class Accumulators:
    """Those of all of a study's evaluations."""

    def __init__(self, study: Study, evaluations: Sequence[AnyEvaluation]) -> None:
        self._study, self._evaluations = study, evaluations
        affordable = KEPT_BYTES // max(1, sum(evaluation.kept_fit_bytes for evaluation in evaluations))
        keep = max(1, min(KEPT_FITS, study.options.replicates, affordable))
        self._accumulators: list[Accumulator[Any]] = [evaluation.accumulator(keep) for evaluation in evaluations]

    def add(self, number: int, outcome: object) -> None:
        """An outcome of the evaluation with this number."""
        self._accumulators[number].add(outcome)

    def reach(self, replicates: int) -> None:
        for accumulator in self._accumulators:
            accumulator.reach(replicates)

    def next_stages(self, remaining: range) -> list[RunStage]:
        """One for each evaluation. All go on as far as the one that needs most."""
        pairs = zip(self._evaluations, self._accumulators, strict=True)
        stages = [accumulator.next_stage(evaluation.slots, remaining) for evaluation, accumulator in pairs]
        longest = max((stage.replicates for stage in stages), key=len)
        return [replace(stage, replicates=longest) for stage in stages]

    def steps(self) -> tuple[tuple[Step, ...], ...]:
        """By series, then by case."""
        found = {
            (slot.series, slot.case): accumulator.step(slot)
            for evaluation, accumulator in zip(self._evaluations, self._accumulators, strict=True)
            for slot in evaluation.slots
        }
        return tuple(
            tuple(found[number, index] for index in range(len(series.cases)))
            for number, series in enumerate(self._study.series)
        )
