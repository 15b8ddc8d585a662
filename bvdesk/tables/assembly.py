"""Step 5: joining typed columns into a frame, with its target, its inputs, and a warning of any that leaks the target."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.decisions import Decision, DecisionKind, Omission, record_rows
from bvdesk.tables.frame import Frame, category_limit
from bvdesk.tables.options import ColumnType, TableError
from bvdesk.tables.splitting import SplitOptions, choose_splitting
from bvdesk.tables.splitting.rows import LabelledRows
from bvdesk.tables.splitting.statistics import ranks

MIN_ROWS = 20
MAX_CLASSES = 100
MAX_CLASS_CODES = 30  # distinct whole numbers that may be taken for classes
FEW_CLASS_CODES = 10  # beyond so many, their name or their counts must show that they are classes
MIN_CLASS_ROWS = 3  # a class with fewer cannot be in the test rows and in two training sets
MAX_LEAK_ROWS = 3000  # that are examined
MAX_LEAK_ERROR = 0.05  # the share of rows that a leak may get wrong
MIN_LEAK_CORRELATION = 0.9995  # of ranks
_CLASS_NAME = re.compile(r"(.*[\s_.-])?(class|label|kind|type|category)", re.IGNORECASE)
_AMOUNT_NAME = re.compile(
    r"(?<![a-z])(age|year|month|week|day|hour|minute|time|count|score|point|rank|size|price)s?(?![a-z])", re.IGNORECASE
)
_ONLY_FOR_INPUTS = (DecisionKind.COUNTER_KEPT, DecisionKind.POSSIBLE_DATES)


def assemble_frame(
    inputs: list[Column],
    target_column: Column,
    target_type: ColumnType | None,
    split_options: SplitOptions,
    row_numbers: Array,
    table_decisions: Sequence[Decision] = (),
) -> Frame:
    """Make a frame of the rows that have a target. `target_type` is None unless the user chose it."""
    if all(column.omission for column in inputs):  # then a counter is the x of a curve
        inputs = [
            replace(column, omission=None) if column.omission is Omission.ROW_COUNTER else column for column in inputs
        ]
    needed = [target_column, *(column for column in inputs if not column.omission)]
    if refusals := [column.refusal for column in needed if column.refusal]:
        raise TableError.combine(refusals)
    has_target = ~np.isnan(target_column.values)
    _check_row_count(has_target.sum())
    target = _make_target(target_column, target_type)
    if not has_target.all():
        inputs = [replace(column, values=column.values[has_target]) for column in inputs]

    data = LabelledRows(inputs, target.values, is_classification=bool(target.labels))
    splitting = choose_splitting(data, split_options, has_target)
    inputs = [column for column in inputs if column.name != splitting.label]
    used = [column for column in inputs if not column.omission]

    decisions = [*_find_leaks(replace(data, columns=used)), *splitting.decisions, *table_decisions, *target.decisions]
    decisions += [Decision(DecisionKind.LEFT_OUT, column.name, column.omission) for column in inputs if column.omission]
    decisions += record_rows(DecisionKind.NO_TARGET, row_numbers[~has_target].tolist(), target.name)
    decisions += [decision for decision in target_column.decisions if decision.kind not in _ONLY_FOR_INPUTS]
    decisions += _list_input_decisions(used, row_numbers[has_target])
    return Frame(
        inputs=np.array([column.values for column in used]).reshape(len(used), len(data)).T,
        names=tuple(column.name for column in used),
        categories=tuple(len(column.labels) for column in used),
        target=target.values,
        target_name=target.name,
        classes=target.labels,
        groups=splitting.groups,
        lines=row_numbers[has_target],
        decisions=tuple(decisions),
        labels=tuple(column.labels for column in used),
        split=splitting.kind,
        folds=splitting.folds,
        split_column=splitting.column,
        other_splits=splitting.others,
        previous=splitting.previous,
    )


def _check_row_count(count: int) -> None:
    if count >= MIN_ROWS:
        return
    message = f"Too few rows: {count} have a target, and a diagnosis needs at least {MIN_ROWS}."
    if not count:
        message += " If the cells hold formulas, open the workbook and save it, so that it has their values."
    raise InputError(message)


def _list_input_decisions(inputs: list[Column], row_numbers: Array) -> list[Decision]:
    max_categories = category_limit(len(row_numbers), [len(column.labels) for column in inputs])
    decisions: list[Decision] = []
    for column in inputs:
        decisions += column.decisions
        decisions += record_rows(DecisionKind.IMPUTED, row_numbers[np.isnan(column.values)].tolist(), column.name)
        if len(column.labels) > max_categories:
            decisions.append(Decision(DecisionKind.RARE_CATEGORIES, column.name, count=max_categories))
    return decisions


def _make_target(column: Column, chosen: ColumnType | None) -> Column:
    """Read the values that are present as numbers or as classes, which become the labels of the result."""
    values = column.present
    subject = f"The target {format_value(column.name)}"
    distinct, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        raise InputError(f"{subject} is constant, so there is nothing to predict.")
    if not column.labels and (chosen == "number" or not _are_class_codes(column.name, distinct, counts)):
        return Column(column.name, values).note(DecisionKind.TARGET_NUMBER)
    if len(distinct) > min(MAX_CLASSES, len(values) / 2):
        raise InputError(f"{subject} has {len(distinct)} different values in {len(values)} rows: too many for classes.")
    classes = tuple(column.labels[int(value)] if column.labels else f"{value:.12g}" for value in distinct)
    decisions = [Decision(DecisionKind.TARGET_CLASSES, column.name, count=len(classes))]
    for label, count in zip(classes, counts.tolist(), strict=True):
        if count < MIN_CLASS_ROWS:
            decisions.append(Decision(DecisionKind.RARE_CLASS, column.name, label, count))
    return Column(column.name, indices.astype(float), classes, decisions=tuple(decisions))


def _are_class_codes(name: str, distinct: Array, counts: Array) -> bool:
    if (distinct % 1).any():
        return False
    if len(distinct) == 2 or (_CLASS_NAME.fullmatch(name) and len(distinct) <= min(MAX_CLASS_CODES, counts.sum() / 5)):
        return True
    if len(distinct) > MAX_CLASS_CODES or distinct[0] not in (0, 1):
        return False
    n_skipped = distinct[-1] - distinct[0] + 1 - len(distinct)
    if len(distinct) > FEW_CLASS_CODES:  # a count or a score has tails
        are_balanced = counts.min() >= max(MIN_CLASS_ROWS, counts.mean() / 2) and counts.max() <= 2 * counts.mean()
        return n_skipped == 0 and are_balanced and not _AMOUNT_NAME.search(name)
    # A coding may skip a number. So may a count, but its highest values are rare.
    none_is_rare = counts.min() >= max(MIN_CLASS_ROWS, 0.02 * counts.sum())
    return n_skipped == 0 or (n_skipped <= len(distinct) / 3 and none_is_rare)


def _find_leaks(data: LabelledRows) -> list[Decision]:
    """Find the inputs that give the target away by themselves."""
    if len(data.columns) < 2:  # there is nothing else to learn from, and so no leak
        return []
    rows = np.random.default_rng(0).permutation(len(data))[:MAX_LEAK_ROWS]
    is_leak = _is_class_leak if data.is_classification else _is_number_leak
    leaks = [column for column in data.columns if is_leak(column, rows, data.target[rows])]
    return [Decision(DecisionKind.LEAK, column.name) for column in leaks]


def _is_number_leak(column: Column, rows: Array, target: Array) -> bool:
    """Say whether a column equals the target nearly everywhere, or rises or falls with it."""
    values = column.values[rows]
    known = ~np.isnan(values)
    if column.labels or known.mean() < 1 - MAX_LEAK_ERROR or not (np.ptp(values[known]) and np.ptp(target[known])):
        return False
    if _is_nearly_perfect(np.mean(values != target), target):
        return True
    return bool(abs(np.corrcoef(ranks(values[known]), ranks(target[known]))[0, 1]) > MIN_LEAK_CORRELATION)


def _is_class_leak(column: Column, rows: Array, target: Array) -> bool:
    """Say whether each of a column's few values has its class, or one threshold separates two classes."""
    distinct, indices = np.unique(column.values[rows], return_inverse=True)
    n_classes = int(target.max()) + 1
    counts = np.zeros((len(distinct), n_classes))
    np.add.at(counts, (indices, target.astype(int)), 1)
    if len(distinct) <= min(3 * n_classes, len(rows) / 5):
        return _is_nearly_perfect(1 - counts.max(axis=1).sum() / len(rows), target)
    if column.labels or n_classes > 2:
        return False
    below = counts.cumsum(axis=0)
    n_right = below.max(axis=1) + (below[-1] - below).max(axis=1)  # for each threshold
    return _is_nearly_perfect(2 * (1 - n_right.max() / len(rows)), target)  # the best of many thresholds has it easier


def _is_nearly_perfect(error_rate: float, target: Array) -> bool:
    """Say whether an error rate is small, also compared with that of always guessing the commonest value."""
    baseline = 1 - np.unique(target, return_counts=True)[1].max() / len(target)
    return bool(error_rate <= MAX_LEAK_ERROR and error_rate < baseline / 4)
