"""The rules of a table's preview that need no window."""

import pytest

from bvdesk.gui.dialogs.table_options import change_option, format_missing_marks, parse_missing_marks

OPTIONS = {"target": "y", "group": "patient", "time": None, "types": (("x", "category"),), "skip_rows": (3,)}


@pytest.mark.parametrize(
    ("name", "value", "target", "skip_rows"),
    [("decimal", "comma", "y", (3,)), ("header_row", 2, "", (3,)), ("separator", "tab", "", ())],
)
def test_a_change_resets_only_what_may_now_name_other_rows_or_columns(name, value, target, skip_rows):
    changed = change_option(OPTIONS, name, value)
    assert (changed[name], changed["target"], changed["skip_rows"]) == (value, target, skip_rows)


def test_rows_can_be_split_by_group_and_by_time_together():
    by_both = change_option(OPTIONS, "time", "day")
    assert (by_both["group"], by_both["time"]) == ("patient", "day")


@pytest.mark.parametrize(("text", "marks"), [("", None), (";", ()), ("NA; -999", ("NA", "-999"))])
def test_missing_marks_read_back_as_they_are_shown(text, marks):
    assert (parse_missing_marks(text), format_missing_marks(marks)) == (marks, text)
