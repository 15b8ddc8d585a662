"""Cutting the plans down to `Table.max_fits`, which counts every fit of the user's models."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.pretrained import count_probe_fits
from bvdesk.diagnosis.rounds.plans import FitPlan, Role, plan_fits
from bvdesk.diagnosis.rounds.splits import split_rows
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.tables.frame import Fold

MIN_MAIN_ROUNDS = 2
SHARE_KEPT_BACK = 0.75  # for nearer fits and remedies, of what is left once every plan has tested each row


def schedule_fits(table: Table, variants: Sequence[Learner], options: Options, n_spent: int) -> tuple[FitPlan, ...]:
    """Plan the fits, and give each plan the rounds that the budget allows after `n_spent` fits.

    The budget buys, in this order: the error, its terms, the learning curve, the other splits, and more rounds.
    Raises SettingError if it is too small for the first two.
    """
    plans = plan_fits(table, variants, options)
    if not table.max_fits:
        return tuple(plans)

    budget = _Budget(table, plans, options, table.max_fits - n_spent)
    main = budget.indices_of(Role.MAIN)
    all_data = budget.indices_of(Role.ALL_DATA)
    n_needed = n_spent + budget.price(main, MIN_MAIN_ROUNDS) + budget.price(all_data, 1)
    if n_needed > table.max_fits:
        raise SettingError("max_fits", f"must be at least {n_needed} for these models, not {table.max_fits}.")
    budget.buy(main, MIN_MAIN_ROUNDS)

    n_folds = table.frame.fold_count
    budget.buy_up_to(all_data, n_folds)
    budget.buy_up_to(main, n_folds)
    for index in budget.indices_of(Role.LEARNING_CURVE) + budget.indices_of(Role.OTHER_SPLIT):
        budget.buy([index], min(n_folds, plans[index].n_rounds))  # all or none: other test rows would bend the curve

    if not table.has_fixed_fits:
        budget.n_left -= math.ceil(SHARE_KEPT_BACK * budget.n_left)
    for indices in (all_data, main, budget.indices_of(Role.LEARNING_CURVE)):
        wanted = max((plans[index].n_rounds for index in indices), default=0)
        budget.buy_up_to(indices, wanted, step=n_folds)
    return budget.plans()


def count_fits(table: Table, plan: FitPlan, n_rounds: int, options: Options) -> int:
    """Count the fits of the user's models in a plan's first rounds."""
    if not plan.role.fits_users_models:
        return 0
    if not plan.role.compares_sets:
        return n_rounds * len(plan.families)
    if plan.shares_fits:
        n_sets = plan.rounds_per_fit * math.ceil(n_rounds / plan.rounds_per_fit)
    else:
        n_sets = n_rounds * table.count_training_sets(plan.size)
    return n_sets * options.seeds * len(plan.families)


def list_fits(table: Table, learner: Learner, options: Options) -> list[Fold]:
    """List the training rows and the test rows of each fit that a run makes of a learner, if `table.has_fixed_fits`."""
    fits = []
    for plan in schedule_fits(table, [learner], options, count_probe_fits(learner, table)):
        if not plan.role.fits_users_models:
            continue
        for round_index in filter(plan.has_new_fits_in, range(plan.n_rounds)):
            split = split_rows(plan.split_table(table), plan, round_index, options)
            fits += [Fold(rows, split.test_rows_of(index)) for index, rows in enumerate(split.training_sets)]
    return fits


class _Budget:
    """The rounds that each plan has been granted so far, and the fits that are left."""

    def __init__(self, table: Table, plans: Sequence[FitPlan], options: Options, n_fits: int) -> None:
        self.n_left = n_fits
        self._table = table
        self._plans = plans
        self._options = options
        self._granted = [0] * len(plans)

    def indices_of(self, role: Role) -> list[int]:
        return [index for index, plan in enumerate(self._plans) if plan.role is role]

    def price(self, indices: Sequence[int], n_rounds: int) -> int:
        """Count the further fits that bring these plans to so many rounds."""
        return sum(self._count(index, n_rounds) - self._count(index, self._granted[index]) for index in indices)

    def buy(self, indices: Sequence[int], n_rounds: int) -> bool:
        """Bring all these plans to so many rounds, if the fits suffice. Return whether they did."""
        price = self.price(indices, n_rounds)
        if price > self.n_left:
            return False
        self.n_left -= price
        for index in indices:
            self._granted[index] = n_rounds
        return True

    def buy_up_to(self, indices: Sequence[int], max_rounds: int, step: int = 1) -> None:
        n_granted = max((self._granted[index] for index in indices), default=0)
        for n_rounds in range(n_granted + step, max_rounds + 1, step):
            if not self.buy(indices, n_rounds):
                break

    def plans(self) -> tuple[FitPlan, ...]:
        """Return the plans with their granted rounds. bvdesk's own models are free, but need the user's to be paired with."""
        n_paired = self._granted[self.indices_of(Role.ALL_DATA)[0]]
        return tuple(
            replace(plan, n_rounds=granted if plan.role.fits_users_models else min(plan.n_rounds, n_paired))
            for plan, granted in zip(self._plans, self._granted, strict=True)
        )

    def _count(self, index: int, n_rounds: int) -> int:
        return count_fits(self._table, self._plans[index], n_rounds, self._options)
