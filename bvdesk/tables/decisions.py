"""What the reader decided, as records. `wording` puts them into sentences."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Decided(StrEnum):
    """The kinds of decision. Saved results hold these names, so none may change."""

    # From the file to a grid. `value` is the member, the sheet or the encoding.
    ARCHIVE_MEMBER = auto()
    SHEET = auto()
    ENCODING = auto()
    SEPARATOR_RUNS = auto()
    STRAY_QUOTES = auto()
    MERGED_CELLS = auto()
    DECLARED_MISSING = auto()

    # From the grid to a header and a body. Each lists its rows.
    NO_HEADER = auto()
    HEADER = auto()
    ROW_NAMES = auto()
    REPEATED_HEADERS = auto()
    TOTALS = auto()
    POSSIBLE_TOTALS = auto()
    REMARKS = auto()
    SKIPPED_ROWS = auto()

    # How a column's cells were read. `value` is an example, and `count` the cells that were affected.
    DECIMAL_MARK = auto()
    THOUSANDS = auto()
    UNIT = auto()
    FLAGS = auto()
    DURATIONS = auto()
    DATES_AS_DAYS = auto()
    MISSING_CODE = auto()
    POSSIBLE_MISSING_CODE = auto()
    UNREADABLE_CELLS = auto()
    CODES = auto()
    NOT_ALL_NUMBERS = auto()
    SPELLINGS = auto()
    LETTER_CASE = auto()
    MARKER_AS_CATEGORY = auto()
    COUNTER_KEPT = auto()
    POSSIBLE_DATES = auto()

    # From the columns to a frame.
    TARGET_NUMBER = auto()
    TARGET_CLASSES = auto()
    RARE_CLASS = auto()
    LEFT_OUT = auto()  # `value` is an `Omission`
    LEFT_OUT_OF_REFERENCES = auto()  # the same, where the caller's own model still gets the column
    NO_TARGET = auto()
    IMPUTED = auto()
    PASSED_ON = auto()  # missing values that the caller's own model gets as they are
    RARE_CATEGORIES = auto()
    BLANK_GROUP = auto()
    COPIES = auto()
    SUBJECTS = auto()  # `count` is the number of groups
    TIME_ORDER = auto()
    ROW_ORDER = auto()  # a time order that no column gives
    GIVEN_FOLDS = auto()
    LEAK = auto()

    NOTE = auto()  # `value` is a whole sentence, from a saved result that holds no records


class Omission(StrEnum):
    """Why a column is not an input."""

    CHOSEN = auto()
    EMPTY = auto()
    CONSTANT = auto()
    ID = auto()
    INDEX = auto()
    ROW_COUNTER = auto()
    DATE = auto()
    FREE_TEXT = auto()
    MIXED_UNITS = auto()
    UNREADABLE = auto()


LISTED_ROWS = 8


@dataclass(frozen=True)
class Decision:
    kind: Decided
    column: str = ""  # empty if it is about the whole table
    value: str = ""
    count: int = 0
    rows: tuple[int, ...] = ()  # the first few, numbered as a spreadsheet shows them


def about_rows(kind: Decided, rows: list[int], column: str = "", value: str = "") -> list[Decision]:
    """A decision on these rows, unless there are none."""
    return [Decision(kind, column, value, len(rows), tuple(rows[:LISTED_ROWS]))] if rows else []
