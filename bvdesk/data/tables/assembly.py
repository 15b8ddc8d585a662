"""From typed columns to the frame that a diagnosis runs on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.data.tables.dependence import Evidence
from bvdesk.data.tables.frame import Frame, most_categories
from bvdesk.data.tables.leaks import find_leaks
from bvdesk.data.tables.options import ColumnType
from bvdesk.data.tables.refusals import TableError
from bvdesk.data.tables.splitting import SplitOptions, choose_splitting
from bvdesk.data.tables.target import target_of
from bvdesk.samples import Array

FEWEST_ROWS = 20
_ON_INPUTS = (Decided.COUNTER_KEPT, Decided.POSSIBLE_DATES)


def assemble(
    inputs: list[Column],
    outcome: Column,
    outcome_type: ColumnType | None,
    split_options: SplitOptions,
    row_numbers: Array,
    earlier: Sequence[Decision] = (),
) -> Frame:
    """`outcome_type` is None unless the user chose it. `earlier` holds the decisions on the table as a whole."""
    if all(column.omission for column in inputs):  # then a counter is the x of a curve
        inputs = [replace(each, omission=None) if each.omission is Omission.ROW_COUNTER else each for each in inputs]
    needed = [outcome, *(column for column in inputs if not column.omission)]
    if refusals := [column.refusal for column in needed if column.refusal]:
        raise TableError.combining(refusals)
    kept = ~np.isnan(outcome.values)
    _check_enough_rows(int(kept.sum()))
    target = target_of(outcome, outcome_type)
    if not kept.all():
        inputs = [replace(column, values=column.values[kept]) for column in inputs]
    evidence = Evidence(inputs, target.values, bool(target.classes))
    splitting = choose_splitting(evidence, split_options, kept)
    inputs = [column for column in inputs if column.name != splitting.subject]
    used = [column for column in inputs if not column.omission]
    table = np.array([column.values for column in used]).reshape(len(used), len(target.values)).T

    decisions = [*find_leaks(replace(evidence, columns=used)), *splitting.decisions, *earlier, *target.decisions]
    decisions += [Decision(Decided.LEFT_OUT, each.name, each.omission) for each in inputs if each.omission]
    decisions += about_rows(Decided.NO_TARGET, row_numbers[~kept].tolist(), outcome.name)
    decisions += [decision for decision in outcome.decisions if decision.kind not in _ON_INPUTS]
    most = most_categories(len(table), [len(column.labels) for column in used])
    for column, values in zip(used, table.T, strict=True):
        decisions += column.decisions
        decisions += about_rows(Decided.IMPUTED, row_numbers[kept][np.isnan(values)].tolist(), column.name)
        if len(column.labels) > most:
            decisions.append(Decision(Decided.RARE_CATEGORIES, column.name, count=most))
    return Frame(
        inputs=table,
        names=tuple(column.name for column in used),
        categories=tuple(len(column.labels) for column in used),
        target=target.values,
        target_name=outcome.name,
        classes=target.classes,
        groups=splitting.groups,
        lines=row_numbers[kept],
        decisions=tuple(decisions),
        labels=tuple(column.labels for column in used),
        split=splitting.split,
        folds=splitting.folds,
    )


def _check_enough_rows(count: int) -> None:
    if count < FEWEST_ROWS:
        hint = " If the cells hold formulas, open the workbook and save it, so that it has their values." * (count == 0)
        raise InputError(f"Too few rows: {count} have a target, and a diagnosis needs at least {FEWEST_ROWS}.{hint}")
