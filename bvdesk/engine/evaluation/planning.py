"""From a study to its evaluations, and from their accumulators to its steps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from bvdesk.datasets import Dataset, KnownTruth
from bvdesk.engine.evaluation.known_truth.evaluation import KnownTruthEvaluation
from bvdesk.engine.evaluation.protocol import KEPT_FITS, AnyEvaluation, Phase, PlannedStep, Task
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner

# Charts show the fits of the first replicates: `KEPT_FITS`, unless they would take more bytes than this.
KEPT_BYTES = 40_000_000


def evaluation_class(dataset: Dataset) -> type[AnyEvaluation]:
    """Choose how learners are evaluated: against a known truth, or else in the way that the dataset names."""
    return KnownTruthEvaluation if isinstance(dataset, KnownTruth) else resolve_name(dataset.evaluation)


def needs_processes(study: Study) -> bool:
    """Tell whether Stop can end some of the study's tasks only by ending their process."""
    return any(evaluation_class(series.dataset).needs_process([series.learner]) for series in study.series)


def plan_evaluations(study: Study) -> list[AnyEvaluation]:
    """Make one evaluation for each dataset that any case of any series has."""
    variants: dict[Dataset, list[Learner]] = defaultdict(list)
    steps: dict[Dataset, list[PlannedStep]] = defaultdict(list)
    for series_index, series in enumerate(study.series):
        for case_index, case in enumerate(series.cases):
            setting, values = case.learner.candidates() or (None, ())
            candidates = [case.learner.changed(setting, value) for value in values] if setting else [case.learner]
            start = len(variants[case.dataset])
            indices = range(start, start + len(candidates))
            variants[case.dataset] += map(study.options.adapt_learner, candidates)
            steps[case.dataset].append(PlannedStep(series_index, case_index, indices, setting))
    return [
        evaluation_class(dataset)(dataset, tuple(variants[dataset]), tuple(steps[dataset]), study.options)
        for dataset in variants
    ]


class StudyAccumulator:
    """The accumulators of every evaluation in a study."""

    def __init__(self, study: Study, evaluations: Sequence[AnyEvaluation]) -> None:
        self._study = study
        self._evaluations = evaluations
        replicate_bytes = sum(evaluation.kept_fit_bytes for evaluation in evaluations)
        n_affordable = KEPT_BYTES // max(1, replicate_bytes)
        n_kept = max(1, min(KEPT_FITS, study.options.replicates, n_affordable))
        self._accumulators = [evaluation.accumulator(n_kept) for evaluation in evaluations]

    def add(self, evaluation_index: int, outcome: object) -> None:
        self._accumulators[evaluation_index].add(outcome)

    def next_phases(self, remaining: range) -> list[Phase]:
        """Decide each evaluation's phase after the pilot. All go on as far as the one that needs most."""
        phases = [
            accumulator.next_phase(evaluation.steps, remaining)
            for evaluation, accumulator in zip(self._evaluations, self._accumulators, strict=True)
        ]
        longest = max((phase.replicates for phase in phases), key=len)
        return [replace(phase, replicates=longest) for phase in phases]

    def further_tasks(self) -> list[list[Task]]:
        """List, for each evaluation, the tasks that its outcomes so far have shown the need of."""
        return [accumulator.further_tasks() for accumulator in self._accumulators]

    def steps(self) -> tuple[tuple[Step, ...], ...]:
        """Make the steps of the replicates so far, by series and then by case."""
        steps = {
            (planned.series, planned.case): accumulator.step(planned)
            for evaluation, accumulator in zip(self._evaluations, self._accumulators, strict=True)
            for planned in evaluation.steps
        }
        return tuple(
            tuple(steps[series_index, case_index] for case_index in range(len(series.cases)))
            for series_index, series in enumerate(self._study.series)
        )
