"""Noticing that one subject, such as a person, stands behind several rows."""

import re

import numpy as np

from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Omission
from bvdesk.data.tables.dependence import Evidence, chance_of_such_groups, roughness
from bvdesk.data.tables.omissions import ID_NAME
from bvdesk.data.tables.time_order import TIME_NAME
from bvdesk.samples import Array

FEWEST_NAMED, FEWEST = 8, 20  # subjects, with and without a name that says so; fewer are the levels of a factor
CHANCE = 1e-4  # that independent rows look as alike
MOST_COMPARED = 50  # columns
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|person|individual|patient|participant|respondent|student|pupil|child|user|customer|client|employee|"
    r"worker|player|speaker|animal|household|family|firm|company)([\s_.-]?(id|no|nr|num|number|name|code))?",
    re.IGNORECASE,
)


def find_subject(evidence: Evidence) -> Column | None:
    """A column that names who a row is about, and whose rows have alike targets. A category that is an input does not."""
    candidates = [column for column in evidence.columns if _may_name_subjects(column)]
    subjects = [column for column in candidates if _names_subjects(column, evidence)]
    return max(subjects, key=lambda column: (_is_called_subject(column), subject_numbers(column).max()), default=None)


def subject_numbers(column: Column) -> Array:
    """From 0, for each row. One without a value is a subject of its own."""
    alone = np.nanmax(column.values) + 1 + np.arange(len(column.values))
    return np.unique(np.where(np.isnan(column.values), alone, column.values), return_inverse=True)[1]


def _is_called_subject(column: Column) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(column.name))


def _may_name_subjects(column: Column) -> bool:
    if column.omission is Omission.DATE or TIME_NAME.fullmatch(column.name):
        return False
    return len(column.present) > 0.9 * len(column.values) and not (column.present % 1).any()


def _names_subjects(column: Column, evidence: Evidence) -> bool:
    subjects = subject_numbers(column)
    counts = np.bincount(subjects)
    enough = len(counts) >= (FEWEST_NAMED if _is_called_subject(column) else FEWEST)
    if not enough or len(counts) > 0.9 * len(subjects) or counts.max() > len(subjects) / 4:
        return False
    is_named = _is_called_subject(column) or ID_NAME.search(column.name)
    if not (is_named or _is_laid_out_as_a_panel(column, subjects, evidence)):
        return False
    return any(chance_of_such_groups(values, subjects) < CHANCE for values in (evidence.outcome, evidence.residuals))


def _is_laid_out_as_a_panel(column: Column, subjects: Array, evidence: Evidence) -> bool:
    """Two of three signs: as many rows for each, rows in blocks, and other columns that are fixed for each."""
    counts = np.bincount(subjects)
    usual_count = np.bincount(counts).argmax()
    is_balanced = usual_count > 1 and np.mean(counts == usual_count) >= 0.7
    in_blocks = np.count_nonzero(np.diff(subjects)) < len(counts)
    if not (is_balanced or in_blocks) or not (column.labels or _is_only_a_number(column, subjects, evidence)):
        return False
    others = [other for other in evidence.columns[:MOST_COMPARED] if other is not column]
    return bool(is_balanced and in_blocks) or any(_is_fixed_for_each(other.values, subjects) for other in others)


def _is_only_a_number(column: Column, subjects: Array, evidence: Evidence) -> bool:
    """A dose or an age moves the target smoothly. Numbers that count subjects do not, and leave few gaps."""
    counts, places = np.bincount(subjects), subjects / subjects.max()
    means = np.bincount(subjects, evidence.outcome) / counts
    off_the_trend = evidence.outcome - np.polynomial.Polynomial.fit(places, evidence.outcome, deg=3)(places)
    is_rough = roughness(means) > 0.6 and chance_of_such_groups(off_the_trend, subjects) < CHANCE
    return bool(is_rough and np.ptp(column.present) < 1.5 * len(counts))


def _is_fixed_for_each(values: Array, subjects: Array) -> bool:
    values = np.nan_to_num(values)
    if np.unique(values, return_counts=True)[1].max() > 0.9 * len(values):
        return False
    one_of_each = np.zeros(subjects.max() + 1)
    one_of_each[subjects] = values
    return bool((one_of_each[subjects] == values).all())
