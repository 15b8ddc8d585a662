"""Choosing how rows may be split, so that no model is tested on what it has in effect seen: a copy, a subject, or the future.

`choice` takes the user's options, asks the modules below what the data suggest, and picks one split to lead and up to three
others to compare with it. `folds` makes the folds of a split in time, and checks those that the user gave.

- `subjects` finds a column that says whom a row is about. `memorising` measures whether that gives the target away.
- `times` finds a column that says when. `calendar` joins a date that is given in parts.
- `row_order` finds what no column says: runs of consecutive rows that are alike, or rows that are in order of time.
- `copies` finds rows that repeat exactly, and `clusters` rows that nearly do, wherever they stand.
- `names` says what a column's name suggests.

Each judges a bounded sample of the `rows`, with a fixed seed and plain `statistics`, so reading is quick and repeatable.
"""

from bvdesk.tables.splitting.choice import SplitOptions, choose_splitting

__all__ = ["SplitOptions", "choose_splitting"]
