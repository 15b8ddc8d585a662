"""What the reader decided: as records, which results store, and as the sentences that users see."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

from bvdesk.core.formatting import format_value

MAX_LISTED_ROWS = 8
MAX_LISTED_COLUMNS = 30
MAX_SENTENCES_PER_KIND = 4  # any further columns are only named


class DecisionKind(StrEnum):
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
    RUNS = auto()  # groups that no column gives; `count` is their number
    CLUSTERS = auto()  # likewise
    TIME_ORDER = auto()
    DATE_PART = auto()  # one for each column, from the coarsest
    ROW_ORDER = auto()  # a time order that no column gives
    GIVEN_FOLDS = auto()
    IGNORED_GROUPS = auto()  # `count` is the number of given folds that part a group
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
    PAIRWISE = auto()


@dataclass(frozen=True)
class Decision:
    """One guess or change that the reader made."""

    kind: DecisionKind
    column: str = ""  # empty if it is about the whole table
    value: str = ""
    count: int = 0
    rows: tuple[int, ...] = ()  # the first few row numbers


def record_rows(kind: DecisionKind, row_numbers: list[int], column: str = "", value: str = "") -> list[Decision]:
    """Return a list of one decision about these rows, or an empty list if there are no rows."""
    if not row_numbers:
        return []
    return [Decision(kind, column, value, len(row_numbers), tuple(row_numbers[:MAX_LISTED_ROWS]))]


OMISSION_LABELS: dict[str, str] = {
    Omission.CHOSEN: "as chosen",
    Omission.EMPTY: "empty",
    Omission.CONSTANT: "constant",
    Omission.ID: "an id",
    Omission.INDEX: "a data frame's index",
    Omission.ROW_COUNTER: "a row counter",
    Omission.DATE: "a date",
    Omission.FREE_TEXT: "free text or an id",
    Omission.MIXED_UNITS: "numbers in several units",
    Omission.UNREADABLE: "not all numbers",
    Omission.PAIRWISE: "a kernel or distances between the rows",
}

# They name an option in words that suit the window, the command line and a study alike.
_SENTENCES = {
    DecisionKind.ARCHIVE_MEMBER: "From the archive, {value} was read.",
    DecisionKind.SHEET: "Of {count} sheets, {value} was read.",
    DecisionKind.ENCODING: "The text was read as {text}. If names look garbled, choose another encoding.",
    DecisionKind.SEPARATOR_RUNS: "Tabs in a row count as one, which makes the rows even. The separator tab counts each.",
    DecisionKind.STRAY_QUOTES: "A quotation mark that its line does not close is read as text: {rows}.",
    DecisionKind.MERGED_CELLS: "A merged cell's value is read in each cell that it covers: {rows}.",
    DecisionKind.DECLARED_MISSING: "In {column}, {text} marks a missing value: {rows}.",
    DecisionKind.NO_HEADER: "No header was found, so the columns are called column 1, column 2 and so on.",
    DecisionKind.HEADER: "The header is {rows}, and the data start below it.",
    DecisionKind.ROW_NAMES: "The header is one field short, so the first column is taken for row names, as R writes them.",
    DecisionKind.REPEATED_HEADERS: "Left out as a repeat of the header: {rows}.",
    DecisionKind.TOTALS: "Left out as totals: {rows}.",
    DecisionKind.POSSIBLE_TOTALS: "Kept as data, since the numbers do not sum up those above: {rows}. If they do, skip the row.",
    DecisionKind.REMARKS: "Left out as titles or remarks: {rows}.",
    DecisionKind.SKIPPED_ROWS: "Left out as chosen: {rows}.",
    DecisionKind.DECIMAL_MARK: (
        "In {column}, {value} is read with a decimal point. If that parts thousands, choose the decimal comma."
    ),
    DecisionKind.THOUSANDS: "In {column}, the point in {value} is read as parting thousands. The decimal point overrules that.",
    DecisionKind.UNIT: "{column} is read as numbers, without the unit {value}.",
    DecisionKind.FLAGS: "In {column}, flags after a number are passed over, as in {value}: {rows}.",
    DecisionKind.DURATIONS: "{column} is read as seconds: {text}.",
    DecisionKind.DATES_AS_DAYS: "{column} is read as days since 1970: {text}.",
    DecisionKind.MISSING_CODE: (
        'In {column}, {text} is far from the rest, so it is read as missing: {rows}. To keep it, choose the type "number".'
    ),
    DecisionKind.POSSIBLE_MISSING_CODE: (
        "In {column}, {text} is read as a number: {rows}. If it marks a missing value, list it as one."
    ),
    DecisionKind.UNREADABLE_CELLS: "In {column}, cells such as {value} are not finite numbers, and count as missing: {rows}.",
    DecisionKind.CODES: "{column} is read as categories, since {value} looks like a code. The type number overrules that.",
    DecisionKind.NOT_ALL_NUMBERS: "{column} is read as categories, since {value} is not a number.",
    DecisionKind.SPELLINGS: 'In {column}, spellings such as {text} count as one. To keep them apart, choose the type "text".',
    DecisionKind.LETTER_CASE: 'In {column}, {text} are both frequent, and stay apart. To merge them, choose the type "category".',
    DecisionKind.MARKER_AS_CATEGORY: "In {column}, {value} is read as a category. If it marks a missing value, list it as one.",
    DecisionKind.COUNTER_KEPT: "{column} counts up by one, and is kept as an input. If it only numbers the rows, leave it out.",
    DecisionKind.POSSIBLE_DATES: "{column} is kept as numbers, though they may be a spreadsheet's dates. If so, leave it out.",
    DecisionKind.TARGET_NUMBER: "The target {column} is read as a number, not as classes.",
    DecisionKind.TARGET_CLASSES: "The target {column} is read as {count} classes, not as a number.",
    DecisionKind.NO_TARGET: "Left out for want of a target: {rows}.",
    DecisionKind.BLANK_GROUP: "The group {column} is blank in {rows}. Those rows form one group.",
    DecisionKind.COPIES: (
        "Rows that repeat another exactly: {count}. They are kept with it, so that no model is tested on a row it saw."
    ),
    DecisionKind.SUBJECTS: (
        "The rows are split by {column}, so that models are tested on groups that they never saw; there are {count}."
    ),
    DecisionKind.RUNS: (
        "Consecutive rows are alike, so they are held out in {count} runs: no model is tested on a run that it saw."
    ),
    DecisionKind.CLUSTERS: (
        "The rows form {count} clusters with nearly equal inputs, as repeated measurements do. Each is held out whole."
    ),
    DecisionKind.TIME_ORDER: (
        "The rows are split by time, along {column}: models train on the past, and are tested on what follows."
    ),
    DecisionKind.ROW_ORDER: (
        "The rows wander as a series in time does, so models train on earlier rows, and are tested on later ones."
    ),
    DecisionKind.GIVEN_FOLDS: "The rows are split as cv says, in {count} ways.",
    DecisionKind.IGNORED_GROUPS: (
        "cv ignores {column}: {count} of its splits train and test on the same group, so the error may be too low for new "
        "groups. Give a number of folds, or a splitter such as GroupKFold."
    ),
    DecisionKind.LEAK: "{column} alone gives the target away. That is likely a leak: leave it out, unless it is known beforehand.",
    DecisionKind.NOTE: "{text}",
}

# Decisions of these kinds share one sentence. Each has the template of that sentence, and of an item in its list.
_LISTS = {
    DecisionKind.LEFT_OUT: ("Columns left out: {}. Choosing a type keeps one.", "{column} ({omission})"),
    DecisionKind.LEFT_OUT_OF_REFERENCES: (
        "Passed to your model, but not read by bvdesk itself: {}. The reference models get such a column only if they "
        "reuse your model's preprocessing.",
        "{column} ({omission})",
    ),
    DecisionKind.IMPUTED: ("Missing values, filled in from each training set: {}.", "{count} in {column}"),
    DecisionKind.PASSED_ON: ("Missing values, passed to your model as they are: {}.", "{count} in {column}"),
    DecisionKind.DATE_PART: ("The time is put together from {}.", "{column}"),
    DecisionKind.RARE_CLASS: ("Classes with too few rows to be in every training set: {}.", "{value} ({count})"),
    DecisionKind.RARE_CATEGORIES: ("Rare categories count as one: {}.", "all but the {count} commonest in {column}"),
}


def describe_decisions(decisions: Iterable[Decision]) -> list[str]:
    """Put decisions into sentences. Those of one kind stand together, and a wide table's are summed up."""
    by_kind: dict[DecisionKind, list[Decision]] = defaultdict(list)
    for decision in decisions:
        by_kind[decision.kind].append(decision)
    sentences = []
    for kind, alike in by_kind.items():
        if kind in _LISTS:
            sentence, item = _LISTS[kind]
            sentences.append(sentence.format(_format_list([_fill(item, decision) for decision in alike])))
            continue
        limit = len(alike) if kind is DecisionKind.NOTE else MAX_SENTENCES_PER_KIND
        sentences += [_fill(_SENTENCES[kind], decision) for decision in alike[:limit]]
        if other_columns := [format_value(decision.column) for decision in alike[limit:]]:
            sentences[-1] += f" Likewise in {_format_list(other_columns)}."
    return sentences


def _fill(template: str, decision: Decision) -> str:
    return template.format(
        column=format_value(decision.column),
        value=format_value(decision.value),
        text=decision.value,
        count=f"{decision.count:,}",
        rows=_format_rows(decision),
        omission=OMISSION_LABELS.get(decision.value),
    )


def _format_rows(decision: Decision) -> str:
    """List a decision's rows as "row 4", "rows 4 and 9" or "rows 4, 9 and 31 more"."""
    items = list(map(str, decision.rows))
    if decision.count > len(items):
        items.append(f"{decision.count - len(items):,} more")
    return f"rows {', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "row " + "".join(items)


def _format_list(items: list[str]) -> str:
    n_more = len(items) - MAX_LISTED_COLUMNS
    return ", ".join(items[:MAX_LISTED_COLUMNS]) + (f" and {n_more:,} more" if n_more > 0 else "")
