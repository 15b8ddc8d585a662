"""The reader's decisions as sentences. They name a setting as the window, the command line and a study all do."""

from collections import defaultdict
from collections.abc import Iterable

from bvdesk.core.settings import shown
from bvdesk.tables.decisions import Decided, Decision, Omission

MOST_ALIKE = 4  # sentences of one kind; the rest of their columns are only named
MOST_NAMED = 30

OMISSIONS = {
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
}

_SENTENCES = {
    Decided.ARCHIVE_MEMBER: "From the archive, {value} was read.",
    Decided.SHEET: "Of {count} sheets, {value} was read.",
    Decided.ENCODING: "The text was read as {text}. If names look garbled, choose another encoding.",
    Decided.SEPARATOR_RUNS: "Tabs in a row count as one, which makes the rows even. The separator tab counts each.",
    Decided.STRAY_QUOTES: "A quotation mark that its line does not close is read as text: {rows}.",
    Decided.MERGED_CELLS: "A merged cell's value is read in each cell that it covers: {rows}.",
    Decided.DECLARED_MISSING: "In {column}, {text} marks a missing value: {rows}.",
    Decided.NO_HEADER: "No header was found, so the columns are called column 1, column 2 and so on.",
    Decided.HEADER: "The header is {rows}, and the data start below it.",
    Decided.ROW_NAMES: "The header is one field short, so the first column is taken for row names, as R writes them.",
    Decided.REPEATED_HEADERS: "Left out as a repeat of the header: {rows}.",
    Decided.TOTALS: "Left out as totals: {rows}.",
    Decided.POSSIBLE_TOTALS: "Kept as data, since the numbers do not sum up those above: {rows}. If they do, skip the row.",
    Decided.REMARKS: "Left out as titles or remarks: {rows}.",
    Decided.SKIPPED_ROWS: "Left out as chosen: {rows}.",
    Decided.DECIMAL_MARK: "In {column}, {value} is read with a decimal point. If that parts thousands, choose the decimal comma.",
    Decided.THOUSANDS: "In {column}, the point in {value} is read as parting thousands. The decimal point overrules that.",
    Decided.UNIT: "{column} is read as numbers, without the unit {value}.",
    Decided.FLAGS: "In {column}, flags after a number are passed over, as in {value}: {rows}.",
    Decided.DURATIONS: "{column} is read as seconds: {text}.",
    Decided.DATES_AS_DAYS: "{column} is read as days since 1970: {text}.",
    Decided.MISSING_CODE: (
        'In {column}, {text} is far from the rest, so it is read as missing: {rows}. To keep it, choose the type "number".'
    ),
    Decided.POSSIBLE_MISSING_CODE: "In {column}, {text} is read as a number: {rows}. If it marks a missing value, list it as one.",
    Decided.UNREADABLE_CELLS: "In {column}, cells such as {value} are not finite numbers, and count as missing: {rows}.",
    Decided.CODES: "{column} is read as categories, since {value} looks like a code. The type number overrules that.",
    Decided.NOT_ALL_NUMBERS: "{column} is read as categories, since {value} is not a number.",
    Decided.SPELLINGS: 'In {column}, spellings such as {text} count as one. To keep them apart, choose the type "text".',
    Decided.LETTER_CASE: 'In {column}, {text} are both frequent, and stay apart. To merge them, choose the type "category".',
    Decided.MARKER_AS_CATEGORY: "In {column}, {value} is read as a category. If it marks a missing value, list it as one.",
    Decided.COUNTER_KEPT: "{column} counts up by one, and is kept as an input. If it only numbers the rows, leave it out.",
    Decided.POSSIBLE_DATES: "{column} is kept as numbers, though they may be a spreadsheet's dates. If so, leave it out.",
    Decided.TARGET_NUMBER: "The target {column} is read as a number, not as classes.",
    Decided.TARGET_CLASSES: "The target {column} is read as {count} classes, not as a number.",
    Decided.NO_TARGET: "Left out for want of a target: {rows}.",
    Decided.BLANK_GROUP: "The group {column} is blank in {rows}. Those rows form one group.",
    Decided.COPIES: "Rows that repeat another exactly: {count}. They are kept with it, so that no model is tested on a row it saw.",
    Decided.SUBJECTS: "The rows are split by {column}, so that models are tested on groups that they never saw; there are {count}.",
    Decided.TIME_ORDER: "The rows are split by time, along {column}: models train on the past, and are tested on what follows.",
    Decided.ROW_ORDER: "The rows wander as a series in time does, so models train on earlier rows, and are tested on later ones.",
    Decided.GIVEN_FOLDS: "The rows are split as cv says, in {count} ways.",
    Decided.LEAK: "{column} alone gives the target away. That is likely a leak: leave it out, unless it is known beforehand.",
    Decided.NOTE: "{text}",
}

# Decisions of these kinds share one sentence: its frame, and each one's item.
_LISTS = {
    Decided.LEFT_OUT: ("Columns left out: {}. Choosing a type keeps one.", "{column} ({omission})"),
    Decided.LEFT_OUT_OF_REFERENCES: ("Columns that the reference models leave out: {}.", "{column} ({omission})"),
    Decided.IMPUTED: ("Missing values, filled in from each training set: {}.", "{count} in {column}"),
    Decided.PASSED_ON: ("Missing values, passed to your model as they are: {}.", "{count} in {column}"),
    Decided.RARE_CLASS: ("Classes with too few rows to be in every training set: {}.", "{value} ({count})"),
    Decided.RARE_CATEGORIES: ("Rare categories count as one: {}.", "all but the {count} commonest in {column}"),
}


def sentences(decisions: Iterable[Decision]) -> list[str]:
    """Decisions of one kind stand together, and a wide table's are summed up."""
    by_kind: dict[Decided, list[Decision]] = defaultdict(list)
    for decision in decisions:
        by_kind[decision.kind].append(decision)
    found = []
    for kind, alike in by_kind.items():
        if kind in _LISTS:
            frame, item = _LISTS[kind]
            found.append(frame.format(_some([_filled(item, decision) for decision in alike])))
            continue
        spelled_out = len(alike) if kind is Decided.NOTE else MOST_ALIKE
        found += [_filled(_SENTENCES[kind], decision) for decision in alike[:spelled_out]]
        if others := alike[spelled_out:]:
            found[-1] += f" Likewise in {_some([shown(decision.column) for decision in others])}."
    return found


def _filled(template: str, decision: Decision) -> str:
    return template.format(
        column=shown(decision.column),
        value=shown(decision.value),
        text=decision.value,
        count=f"{decision.count:,}",
        rows=_rows(decision),
        omission=OMISSIONS.get(decision.value),  # type: ignore[call-overload]  # an Omission is a str
    )


def _rows(decision: Decision) -> str:
    """Such as "row 4", "rows 4 and 9" or "rows 4, 9 and 31 more"."""
    items = list(map(str, decision.rows))
    if (more := decision.count - len(items)) > 0:
        items.append(f"{more:,} more")
    return f"rows {', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "row " + "".join(items)


def _some(items: list[str]) -> str:
    more = len(items) - MOST_NAMED
    return ", ".join(items[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
