"""Telling whether another way to hold the rows out changes a model's error."""

import numpy as np

from bvdesk.diagnosis.records import OtherSplitError
from bvdesk.diagnosis.rounds.measurements import Measurements
from bvdesk.diagnosis.rounds.plans import Role

# By this factor, two errors differ enough to matter, if the difference is also clear; and by that one, in any case.
NOTABLE_FACTOR = 1.15
LARGE_FACTOR = 1.5
CLEAR_DIFFERENCE = 2  # standard errors


def list_changed_errors(measurements: Measurements, variant: int) -> tuple[OtherSplitError, ...]:
    """List a variant's error under each of the frame's other splits that changes it, the highest first."""
    frame = measurements.table.frame
    own = measurements.all_data(variant).sums
    changed = []
    for measured in measurements.in_role(Role.OTHER_SPLIT, variant):
        other_frame = measured.plan.split_table(measurements.table).frame
        error = measured.sums.terms().total
        lower, higher = np.sort([own.total.value, error.value])
        difference_by_row = measured.sums.total_by_row() - own.total_by_row()
        difference_se = max(frame.standard_error(difference_by_row), other_frame.standard_error(difference_by_row))
        is_clear = higher - lower > CLEAR_DIFFERENCE * difference_se
        if higher > (NOTABLE_FACTOR if is_clear else LARGE_FACTOR) * lower:
            changed.append(OtherSplitError(other_frame.split, other_frame.split_column, error.value, error.se or 0))
    return tuple(sorted(changed, key=lambda other: -other.error))
