"""Finding a column that says whom a row is about.

A subject and an ordinary category, such as a town, both make the targets of their rows alike. It takes a further sign to tell
a subject: its name, the layout of a panel, or other inputs by which a model could recognise it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.frame import FOLDS
from bvdesk.tables.splitting.calendar import is_date, read_months
from bvdesk.tables.splitting.memorising import memorising_gain
from bvdesk.tables.splitting.names import names_cycle, names_individual, names_subject, names_time, names_unit
from bvdesk.tables.splitting.rows import MAX_EXAMINED_INPUTS, LabelledRows
from bvdesk.tables.splitting.statistics import (
    cross_levels,
    evenness,
    group_means,
    intraclass_correlation,
    number_levels,
    roughness,
    subtract_group_means,
)

MIN_SUBJECTS = 8  # fewer are the levels of a factor
MIN_INDIVIDUALS = FOLDS  # in a column whose name leaves no doubt
MANY_SUBJECTS = 20  # from so many on, the numbers of rows alone can show a panel
MAX_CATEGORIES = 100  # that a table is sorted by; more blocks show how its rows were collected
MIN_TRAITS = 2  # inputs that are fixed for each subject; a single one may be a town's region
MAX_STRAY_SHARE = 0.15  # of the rows that repeat a value, which do not follow a row with that value
MIN_SUBJECTS_PER_CLASS = 3  # with fewer, the column is another name for the class
MAX_CANDIDATES = 5  # that are examined closely
MAX_CANDIDATE_CELLS = 4_000_000  # likewise, in a long table
MAX_EXAMINED_ROWS = 600
MIN_ROWS_PER_SUBJECT = 8  # that are examined, if it has so many
MIN_ROUGHNESS = 0.5  # of the subjects' means, in the order of their numbers; arbitrary numbers give 1
MIN_GAIN = 0.2  # from memorising, if the column is laid out as subjects are
MIN_GAIN_ALONE = 0.5  # otherwise
MAX_COUNT_SCATTER = 0.7  # of the subjects' numbers of rows, over their mean; towns and brands differ more in size
PANEL_SIGNIFICANCE = 0.003  # where the name or the layout already says subjects, less evidence will do
MIN_PLAN_STANDARD_ERRORS = 3.8  # by which a subject's rows share an occasion less often than by chance
MIN_DOUBTFUL_CORRELATION = 0.1


@dataclass(frozen=True, eq=False)
class Subjects:
    """A column whose values may stand for subjects."""

    name: str
    groups: Array  # (rows,): each row's subject, counted from 0
    is_sure: bool  # otherwise it may as well be an ordinary category
    is_label: bool  # it only names the subjects, and measures nothing about them

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


def find_subjects(data: LabelledRows, excluded: frozenset[str]) -> Subjects | None:
    """Find the column that is likeliest to hold subjects. Those in `excluded` are known not to."""
    sample = data.sample
    likeness = {
        index: _screen(column, sample, len(data))
        for index, column in enumerate(sample.columns)
        if column.name not in excluded and data.has_inputs_besides(column.name)
    }
    promising = sorted(filter(likeness.__getitem__, likeness), key=likeness.__getitem__, reverse=True)
    n_examined = int(np.clip(MAX_CANDIDATE_CELLS // len(data), 2, MAX_CANDIDATES))
    candidates = [_Candidate(data.columns[index], data) for index in promising[:n_examined]]
    candidates = [candidate for candidate in candidates if candidate.is_plausible]
    if sure := [candidate for candidate in candidates if candidate.is_sure]:
        return max(sure, key=lambda candidate: candidate.precedence).to_subjects()
    return next((candidate.to_subjects() for candidate in candidates if candidate.is_doubtful), None)


def are_memorable(groups: Array, data: LabelledRows) -> bool:
    """Say whether groups that no column names behave so much as subjects do that they need no other sign."""
    candidate = _Candidate(Column("", groups.astype(float)), data)
    return not candidate.names_the_classes() and candidate.gain > MIN_GAIN_ALONE


def _screen(column: Column, sample: LabelledRows, n_rows: int) -> float:
    """Rate quickly how alike the rows are that share a value. A column that cannot hold subjects gets 0."""
    if is_date(column) or names_time(column.name) or names_cycle(column.name) or read_months(column) is not None:
        return 0.0
    if len(column.present) <= 0.9 * len(sample):
        return 0.0
    groups = _number_subjects(column)
    counts = np.bincount(groups)
    min_repeats = 0.1 * len(sample) ** 2 / n_rows  # a sample has fewer than the table
    min_subjects = MIN_INDIVIDUALS if names_individual(column.name) else MIN_SUBJECTS
    if len(counts) < min_subjects or len(sample) - len(counts) < min_repeats or counts.max() > len(sample) / 4:
        return 0.0
    inputs = [values for name, values in sample.ranked_inputs.items() if name != column.name]
    of_inputs = np.mean([intraclass_correlation(values, groups) for values in inputs])
    of_outcomes = max(intraclass_correlation(values, groups) for values in sample.outcomes)
    return float(of_inputs + of_outcomes + bool(column.labels) + _is_in_blocks(groups) + 3 * names_subject(column.name))


def _is_in_blocks(groups: Array) -> bool:
    """Say whether a group's rows stand together, but for a few strays or a second pass over the groups."""
    n_groups = groups.max() + 1
    n_returns = np.count_nonzero(np.diff(groups)) + 1 - n_groups
    return bool(n_returns <= min(n_groups, MAX_STRAY_SHARE * (len(groups) - n_groups)))


def _is_rough(values: Array, groups: Array) -> bool:
    """Say whether the groups' means jump about, in the order of their numbers, by more than chance and a trend explain."""
    if roughness(group_means(values, groups)) < MIN_ROUGHNESS:
        return False
    trend = np.polynomial.Polynomial.fit(groups, values, deg=3)(groups)
    return intraclass_correlation(values - trend, groups) > 0


def _number_subjects(column: Column) -> Array:
    """Give each row its subject, counted from 0. A row without a value is a subject of its own."""
    is_missing = np.isnan(column.values)
    groups = np.empty(len(is_missing), int)
    groups[~is_missing] = number_levels(column.present)
    groups[is_missing] = groups[~is_missing].max() + 1 + np.arange(is_missing.sum())
    return groups


class _Candidate:
    """A column that may hold subjects, and the signs of it. Each is worked out only if it is asked for."""

    def __init__(self, column: Column, data: LabelledRows) -> None:
        checkpoint()
        self.column = column
        self.data = data
        self.groups = _number_subjects(column)
        self.counts = np.bincount(self.groups)
        self.is_in_blocks = _is_in_blocks(self.groups)
        self.is_named = names_subject(column.name)
        self.is_collected_by = names_unit(column.name) and self.is_in_blocks
        self.is_whole = not (column.present % 1).any()
        rows = self._sample_whole_subjects()
        others = [other for other in data.columns if other.name != column.name]
        self.sample = replace(data, columns=others).take(rows)
        self.sample_groups = number_levels(self.groups[rows])

    def _sample_whole_subjects(self) -> Array:
        """Choose rows so that each chosen subject has several."""
        if len(self.data) <= MAX_EXAMINED_ROWS:
            return np.arange(len(self.data))
        random = np.random.default_rng(0)
        rows_per_subject = max(MIN_ROWS_PER_SUBJECT, MAX_EXAMINED_ROWS // len(self.counts))
        taken = np.minimum(self.counts, rows_per_subject)
        order = random.permutation(len(self.counts))
        chance = np.zeros(len(self.counts))
        chosen = order[taken[order].cumsum() <= MAX_EXAMINED_ROWS]
        chance[chosen] = (taken / self.counts)[chosen]
        return np.flatnonzero(random.random(len(self.data)) < chance[self.groups])

    # The verdict

    def to_subjects(self) -> Subjects:
        return Subjects(self.column.name, self.groups, self.is_sure, self.is_label)

    @property
    def is_plausible(self) -> bool:
        is_apparent = self.is_named or self.is_collected_by or bool(self.column.labels)
        return not self.names_the_classes() and (is_apparent or self._has_arbitrary_numbers() or self._is_counted_off())

    @cached_property
    def is_sure(self) -> bool:
        has_name = self.is_whole and (self.is_named or self.is_collected_by)
        if has_name and self._count_fixed_columns():  # its rows are alike in their inputs, whatever the target does
            return True
        if has_name or (self.is_whole and (self.is_panel or self._is_nested())):
            return self.correlation > 0 or self._is_alike_on_equal_occasions() or self.gain > MIN_GAIN
        is_even = self.counts.std() < MAX_COUNT_SCATTER * self.counts.mean()
        is_laid_out = (is_even or self.is_in_blocks) and (self.is_label or self._count_fixed_columns() > 0)
        return self._may_be_recognised() and self.gain > (MIN_GAIN if is_laid_out else MIN_GAIN_ALONE)

    @property
    def is_doubtful(self) -> bool:
        return self.is_label and self.correlation > MIN_DOUBTFUL_CORRELATION

    @property
    def precedence(self) -> tuple[bool, bool, float]:
        """What decides among several columns. Where one holds groups of the other's subjects, the finer is the more alike."""
        return self.is_named, self.is_label, self.correlation

    @cached_property
    def is_label(self) -> bool:
        if self.column.labels or self.is_named:
            return True
        leaves_few_gaps = np.ptp(self.column.present) < 1.5 * len(self.counts)
        return bool(self.is_whole and (leaves_few_gaps or self.is_in_blocks or self.is_panel))

    # How the rows behave

    @cached_property
    def correlation(self) -> float:
        """How alike a subject's targets or residuals are, in the larger sample or in that of whole subjects."""
        wide_groups = number_levels(self.groups[self.data.sampled_rows])
        samples = [(self.data.sample, wide_groups), (self.sample, self.sample_groups)]
        return max(intraclass_correlation(values, groups) for rows, groups in samples for values in rows.outcomes)

    def _is_alike_on_equal_occasions(self) -> bool:
        """Take a closer look at a subject's likeness, without the course that all subjects share."""
        occasions = self.occasions
        if occasions is None:  # a subject's rows may stand in their order
            first_rows = np.unique(self.sample_groups, return_index=True)[1]
            places = np.arange(len(self.sample)) - first_rows[self.sample_groups]
            occasions = number_levels(places * self.is_in_blocks)
        outcomes = [subtract_group_means(values, occasions) for values in self.sample.outcomes]
        return any(intraclass_correlation(values, self.sample_groups, PANEL_SIGNIFICANCE) for values in outcomes)

    @cached_property
    def gain(self) -> float:
        return memorising_gain(self.sample, self.sample_groups)

    @cached_property
    def _input_correlations(self) -> list[float]:
        return [intraclass_correlation(values, self.sample_groups) for values in self.sample.ranked_inputs.values()]

    def _may_be_recognised(self) -> bool:
        """Say whether the other inputs might show a row's subject.

        A single input that does so may only be the column's other name. Without any, a block of rows may still hold
        several clusters, such as one speaker's vowels.
        """
        n_alike = sum(map(bool, self._input_correlations))
        return n_alike >= min(2, len(self._input_correlations)) or (n_alike == 0 and self.is_in_blocks)

    def _has_arbitrary_numbers(self) -> bool:
        """Tell numbers that only name subjects from a dose or an age, along which the other columns change smoothly."""
        groups = self.sample_groups
        alike_outcomes = [values for values in self.sample.outcomes if intraclass_correlation(values, groups)]
        if any(_is_rough(values, groups) for values in alike_outcomes) or (self.is_in_blocks and not alike_outcomes):
            return True
        alike_inputs = list(compress(self.sample.ranked_inputs.values(), self._input_correlations))
        return sum(_is_rough(values, groups) for values in alike_inputs) > len(alike_inputs) / 2

    def names_the_classes(self) -> bool:
        if not self.data.is_classification:
            return False
        classes = number_levels(self.data.sample.target)
        pairs = cross_levels(classes, self.groups[self.data.sampled_rows])
        subjects_per_class = np.bincount(classes[np.unique(pairs, return_index=True)[1]])
        return bool(np.median(subjects_per_class) < MIN_SUBJECTS_PER_CLASS)

    # How the rows are laid out

    @cached_property
    def is_panel(self) -> bool:
        """Whether the subjects were measured by a plan: each on the same occasions, or many of them equally often."""
        commonest_count = np.bincount(self.counts).argmax()
        is_balanced = commonest_count > 1 and np.mean(self.counts == commonest_count) >= 0.7
        if is_balanced and len(self.counts) >= MANY_SUBJECTS:
            has_few_rows_each = len(self.counts) >= 2 * commonest_count
            if self.is_in_blocks or has_few_rows_each or self._count_fixed_columns():
                return True
        return self.occasions is not None

    @cached_property
    def occasions(self) -> Array | None:
        """The occasion of each row of the sample, counted from 0, if a column gives it."""
        column = next(filter(self._is_occasion, self.sample.columns[:MAX_EXAMINED_INPUTS]), None)
        return None if column is None else number_levels(column.values)

    def _is_occasion(self, column: Column) -> bool:
        """Say whether a column, such as the visit or the year, is spread over the subjects more evenly than by chance."""
        if column.labels and not is_date(column) and len(self.counts) < MANY_SUBJECTS:  # two factors of an experiment
            return False
        return evenness(self.sample_groups, number_levels(column.values)) > MIN_PLAN_STANDARD_ERRORS

    def _is_nested(self) -> bool:
        """Say whether the rows stand in blocks that have traits of their own, or are too many for a sorted category."""
        return self.is_in_blocks and (len(self.counts) > MAX_CATEGORIES or self._count_fixed_columns() >= MIN_TRAITS)

    def _is_counted_off(self) -> bool:
        """Say whether a panel's blocks are numbered 1, 2, 3. That is often done by their means, which then look smooth."""
        numbers = self.column.present
        return self.is_in_blocks and (numbers.min(), numbers.max()) == (1, len(self.counts)) and self.is_panel

    def _count_fixed_columns(self) -> int:
        """Count the inputs that differ between subjects, and never within one."""
        return sum(correlation > 1 - 1e-9 for correlation in self._input_correlations)
