"""The table of a result, as aligned text, CSV, JSON or a workbook."""

import csv
import io
import json
import math
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.breakdowns import remedy_table, summary_table, summary_title
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.results import best_diagnosis, leaderboard_of, verdict_text
from bvdesk.engine.results.result import Result

Columns = Mapping[str, Array]  # of equal length, by name

FIRST_MEASUREMENTS = ("bias2", "bias2_plus_noise")  # the keys of a result's table; its settings come before them
TERMINAL_WIDTH = 100
MAX_TERMINAL_CELL_LENGTH = 44
FORECAST_FACTORS = (1, 2, 4, 10)  # JSON forecasts the error with so many times the rows
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts with one
MAX_EXACT_INTEGER = 2**53  # in a workbook, whose numbers are doubles
MAX_COLUMN_PIXELS = 400


# Cells


def is_text(column: Array) -> bool:
    return column.dtype.kind == "U"


def to_rows(columns: Columns) -> list[list[Any]]:
    """List the rows as plain Python values, with None where a number is missing."""
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [[_to_plain(value) for value in row] for row in rows]


def setting_names(columns: Columns) -> list[str]:
    """List the columns that say what was measured, in a table that has the keys of a result's table."""
    names = list(columns)
    return next((names[:index] for index, name in enumerate(names) if name in FIRST_MEASUREMENTS), [])


def format_rows(columns: Columns, settings: Collection[str] = ()) -> list[list[str]]:
    """List the rows as text for reading. Measurements are rounded, and `settings`, by default `setting_names`, are not."""
    settings = settings or setting_names(columns)
    return [
        [_format_cell(value, is_setting=name in settings) for name, value in zip(columns, row, strict=True)]
        for row in to_rows(columns)
    ]


def _to_plain(value: Any) -> Any:
    """Turn a whole float into an int, and one that is not finite into None."""
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _format_cell(value: object, is_setting: bool) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if is_setting:
        return f"{value:g}"
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e5 else f"{value:.3g}"


# The terminal


def to_text(columns: Columns, settings: Collection[str] = ()) -> str:
    """Align the columns under their names: text on the left, and numbers on the right."""
    rows = [list(columns), *format_rows(columns, settings)]
    aligned = []
    for column, cells in zip(columns.values(), zip(*rows, strict=True), strict=True):
        width = max(map(len, cells))
        aligned.append([cell.ljust(width) if is_text(column) else cell.rjust(width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*aligned, strict=True))


def to_terminal_text(result: Result) -> str:
    """Sum up a diagnosis within the terminal's width. Any other result gives its whole table."""
    verdict = verdict_text(result)
    if not verdict:
        return to_text(result.table)
    parts = [f"{summary_title(result)}:", _to_narrow_text(summary_table(result), setting_names(result.table))]
    if len(result.steps) > 1:
        parts += ["Each model at its best:", _to_narrow_text(leaderboard_of(result))]
    diagnosis = best_diagnosis(result)
    if diagnosis and diagnosis.remedies:
        parts.append("Remedies, with the share of the error that each removes:")
        parts.append(_to_narrow_text(remedy_table(diagnosis.remedies)))
    return "\n".join([*parts, wrap_for_terminal(verdict) + "\n"])


def wrap_for_terminal(text: str) -> str:
    return textwrap.fill(text, TERMINAL_WIDTH, break_on_hyphens=False)


def _to_narrow_text(columns: Columns, settings: Iterable[str] = ()) -> str:
    """Shorten long texts, and put the columns that do not fit in another block, beside the first column again."""
    shortened = {
        _shorten(name): np.array([_shorten(text) for text in column]) if is_text(column) else column
        for name, column in columns.items()
    }
    shortened_settings = [_shorten(name) for name in settings]

    def block_text(names: Iterable[str]) -> str:
        return to_text({name: shortened[name] for name in names}, shortened_settings)

    first, *others = shortened
    blocks = [[first]]
    for name in others:
        lines = block_text([*blocks[-1], name]).splitlines()
        if max(map(len, lines)) > TERMINAL_WIDTH:
            blocks.append([first])
        blocks[-1].append(name)
    return "\n".join(map(block_text, blocks))


def _shorten(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_TERMINAL_CELL_LENGTH else text[: MAX_TERMINAL_CELL_LENGTH - 3] + "..."


# CSV


def to_csv(columns: Columns) -> str:
    return to_delimited([list(columns), *to_rows(columns)])


def to_delimited(rows: list[list[Any]], separator: str = ",") -> str:
    """Write rows with full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(map(_escape_formula, row) for row in rows)
    return buffer.getvalue()


def _escape_formula(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_PREFIXES):
        return "'" + value
    return value


# JSON


def to_json(result: Result) -> str:
    """Write the study, any diagnosis, the notes and the table."""
    document: dict[str, Any] = {"bvdesk": result.version, "study": result.study_as_run.public_mapping()}
    verdict = verdict_text(result)
    if verdict:
        document["verdict"] = verdict
    if diagnosis := best_diagnosis(result):
        document["diagnosis"] = _diagnosis_record(diagnosis)
    if verdict and len(result.steps) > 1:
        document["leaderboard"] = _to_records(leaderboard_of(result))
    document["notes"] = result.notes
    document["table"] = _to_records(result.table)
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _to_records(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in to_rows(columns)]


def _record(**fields: Any) -> dict[str, Any]:
    return {key: _to_plain(value) for key, value in fields.items()}


def _diagnosis_record(diagnosis: Diagnosis) -> dict[str, Any]:
    """Spell out the keys, so that renaming a field cannot change the format."""
    forecasts = []
    if diagnosis.has_advice:
        for factor in FORECAST_FACTORS:
            error, low, high = diagnosis.forecast(factor * diagnosis.rows)
            forecasts.append(_record(rows=factor * diagnosis.rows, error=error, low=low, high=high))
    remedies = [
        _record(name=remedy.name, error=remedy.error, gain=remedy.gain, gain_se=remedy.gain_se, advised=remedy.advised)
        for remedy in diagnosis.remedies
    ]
    return _record(
        model=diagnosis.model,
        finding=diagnosis.finding,
        split=diagnosis.split,
        rows=diagnosis.rows,
        error=diagnosis.error,
        error_se=diagnosis.error_se,
        variance=diagnosis.variance,
        excess_bias=diagnosis.excess_bias,
        floor=diagnosis.floor,
        error_rate=diagnosis.error_rate,
        auc=diagnosis.auc,
        forecast=forecasts,
        remedies=remedies,
        untried=diagnosis.untried,
        checks=[_record(code=check.code, column=check.column, text=check.text) for check in diagnosis.checks],
    )


# Workbooks


def to_workbook(result: Result) -> bytes:
    """Write an .xlsx file, with the table on one sheet, and the settings and the notes on another."""
    import xlsxwriter

    notes = [("note", note) for note in [verdict_text(result), *result.notes] if note]
    settings = [("bvdesk", result.version), *_flatten(result.study_as_run.public_mapping()), *notes]
    sheets: dict[str, list[Any]] = {
        "Results": [list(result.table), *to_rows(result.table)],
        "Settings": [("setting", "value"), *settings],
    }
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    would_be_rounded = isinstance(cell, int) and abs(cell) > MAX_EXACT_INTEGER  # as a long seed would
                    if isinstance(cell, str) or would_be_rounded:
                        sheet.write_string(row, column, str(cell), bold if row == 0 else None)
                    elif cell is not None:
                        sheet.write(row, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofit(MAX_COLUMN_PIXELS)
    return buffer.getvalue()


def _flatten(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each of some nested settings with its path, such as "series[2].dataset.size"."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, item in enumerate(value, 1):
            yield from _flatten(item, f"{path}[{number}]")
    elif isinstance(value, list):
        yield path, ", ".join(map(str, value))
    else:
        yield path, value
