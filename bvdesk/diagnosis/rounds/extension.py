"""The rounds that only the planned ones can show the need of: nearer to all the rows, and of the best reference models."""

import math

from bvdesk.diagnosis.forecast import needs_nearer_fit
from bvdesk.diagnosis.pairing import pair_losses
from bvdesk.diagnosis.rounds.measurements import Measured, Measurements
from bvdesk.diagnosis.rounds.plans import ENOUGH_TEST_ROWS, Role, count_rounds_to_test
from bvdesk.engine.evaluation.protocol import Task

NEARER_TEST_ROWS = 2000  # enough for a fit that is nearer to all the rows
MAX_FINALISTS = 3  # among the reference models, by the loss; and as many by a scorer that decides
HOPELESS = 2  # standard errors behind the leader of the heat


def list_further_tasks(measurements: Measurements, n_fits_left: float) -> list[Task]:
    """List the next tasks. Once their outcomes are added there may be more, and at last there are none."""
    return _list_nearer_tasks(measurements, n_fits_left) + _list_final_tasks(measurements)


def count_trial_rounds(measurements: Measurements) -> int:
    """Count the rounds in which a remedy is compared with the user's model."""
    table = measurements.table
    # A table's own folds differ in kind, and a score has only one value in each round.
    if table.frame.folds or measurements.scoring.deciding:
        return measurements.n_paired_rounds
    return min(measurements.n_paired_rounds, count_rounds_to_test(table, ENOUGH_TEST_ROWS, table.frame.fold_count))


def list_finalists(measurements: Measurements) -> list[Measured]:
    """List the reference models that were not dropped after the heat."""
    references = [measured for measured in measurements.in_role(Role.REFERENCE) if measured.never_failed]
    most_rounds = max((len(measured.rounds) for measured in references), default=0)
    return [measured for measured in references if len(measured.rounds) == most_rounds]


def _list_nearer_tasks(measurements: Measurements, n_fits_left: float) -> list[Task]:
    """List the fits at the next size for the variants whose curves need it, the best first, as far as the budget goes."""
    waiting = list(measurements.variants)
    for plan_index in measurements.plans_of(Role.NEARER):
        done = [variant for variant in waiting if measurements.of(plan_index, variant).rounds]
        if done:
            waiting = done
            continue
        plan = measurements.plans[plan_index]
        n_rounds = min(plan.n_folds, count_rounds_to_test(measurements.table, NEARER_TEST_ROWS, plan.n_folds))
        in_need = {variant for variant in waiting if needs_nearer_fit(measurements.evidence(variant))}
        families = [family for family in plan.families if in_need.intersection(family.indices)]
        if len(families) * n_rounds > n_fits_left:
            families.sort(key=lambda family: measurements.rank(measurements.best_of(family.indices)))
            families = families[: int(n_fits_left // n_rounds)]
        chosen = in_need.intersection(variant for family in families for variant in family.indices)
        skipped = frozenset(measurements.variants) - chosen
        return [Task(range(index, index + 1), plan_index, skipped) for index in range(n_rounds)] if chosen else []
    return []


def _list_final_tasks(measurements: Measurements) -> list[Task]:
    """List the remaining rounds of the reference models that did best in the heat, unless they have had them."""
    plans = measurements.plans_of(Role.REFERENCE)
    if any(len(measurements.of(index).rounds) > measurements.plans[index].n_rounds for index in plans):
        return []
    n_rounds = count_trial_rounds(measurements)
    if not measurements.scoring.deciding:  # the loss is paired row by row, so one test of each row is enough
        n_rounds = min(n_rounds, measurements.table.frame.fold_count)
    return [
        Task(range(round_index, round_index + 1), index)
        for index in _choose_finalists(measurements)
        for round_index in range(measurements.plans[index].n_rounds, n_rounds)
    ]


def _choose_finalists(measurements: Measurements) -> list[int]:
    """Choose the plans of the reference models that may yet have the lowest loss or the best score, and the first."""
    frame = measurements.table.frame
    performances = {
        index: measurements.performance(measurements.of(index))
        for index in measurements.plans_of(Role.REFERENCE)
        if measurements.of(index).never_failed
    }
    by_loss = sorted(performances, key=lambda index: measurements.of(index).sums.total.value)[:MAX_FINALISTS]
    finalists = set(list(performances)[:1])  # the simplest, which is cheap, and which a user may prefer
    for index in by_loss:
        gain = pair_losses(performances[by_loss[0]], performances[index], frame)
        if not gain.value < -HOPELESS * (gain.se or math.nan):
            finalists.add(index)
    if measurements.scoring.deciding:
        scores = {index: measurements.score_point(measurements.of(index)).score.value for index in performances}
        scored = [index for index in scores if math.isfinite(scores[index])]
        finalists.update(sorted(scored, key=scores.__getitem__, reverse=True)[:MAX_FINALISTS])
    return sorted(finalists)
