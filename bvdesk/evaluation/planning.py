"""From a study to its jobs, each with the tally that gathers its outcomes."""

from bvdesk.data import Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.evaluation.held_out.rounds import TableJob
from bvdesk.evaluation.held_out.tally import RoundTally
from bvdesk.evaluation.known_truth.replicates import KnownJob, Slot
from bvdesk.evaluation.known_truth.tally import Tally, fits_to_keep
from bvdesk.learners import Learner
from bvdesk.study.study import Study


def plan(study: Study) -> list[Tally | RoundTally]:
    by_dataset: dict[Dataset, tuple[list[Learner], list[Slot]]] = {}
    for number, series in enumerate(study.series):
        for step, (dataset, learner) in enumerate(series.steps):
            variants, slots = by_dataset.setdefault(dataset, ([], []))
            setting, values = learner.candidates() or (None, ())
            rivals = [learner.changed(setting, value) for value in values] if setting else [learner]
            slots.append(Slot(number, step, range(len(variants), len(variants) + len(rivals)), setting))
            variants += [each.for_loss(study.options.loss) for each in rivals]
    tables, known = [], []
    for dataset, (variants, slots) in by_dataset.items():
        if isinstance(dataset, Table):
            tables.append(RoundTally(TableJob(dataset, tuple(variants), tuple(slots), study.options)))
        else:
            known.append(KnownJob(dataset, tuple(variants), tuple(slots), study.options, dataset.problem()))
    keep = fits_to_keep(known) if known else 0
    return [*tables, *(Tally(job, keep) for job in known)]
