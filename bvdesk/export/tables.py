"""The result table as text."""

import csv
import io
import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from bvdesk.core.samples import Array
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.findings import best_diagnosis, leaderboard_of, verdict_text
from bvdesk.engine.results.result import Result

Table = Mapping[str, Array]

FORECAST_TIMES = (1, 2, 4, 10)  # as many rows, in JSON


def rows_of(table: Table) -> list[list[Any]]:
    """Plain Python values, with None where a number is missing."""
    columns = [[_plain(value) for value in column.tolist()] for column in table.values()]
    return [list(row) for row in zip(*columns, strict=True)]


def rounded(value: object) -> str:
    """For reading, not for computing."""
    if isinstance(value, float):
        return f"{value:.4f}" if 1e-3 <= abs(value) < 1e5 else f"{value:.3g}"
    return "" if value is None else str(value)


def shown_rows(table: Table) -> list[list[str]]:
    """Measurements are rounded. Settings, which stand before them, are not."""
    measured = next((index for index, name in enumerate(table) if name.startswith("bias2")), 0)
    return [
        [
            f"{value:g}" if index < measured and isinstance(value, float) else rounded(value)
            for index, value in enumerate(row)
        ]
        for row in rows_of(table)
    ]


def as_text(table: Table) -> str:
    lines = [list(table), *shown_rows(table)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = [str.ljust if column.dtype.kind == "U" else str.rjust for column in table.values()]
    return "".join(
        "  ".join(align(cell, width) for align, cell, width in zip(aligned, line, widths, strict=True)).rstrip() + "\n"
        for line in lines
    )


def delimited(rows: list[list[Any]], separator: str = ",") -> str:
    """With full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([map(_inert, row) for row in rows])
    return text.getvalue()


def as_csv(table: Table) -> str:
    return delimited([list(table), *rows_of(table)])


def as_json(result: Result) -> str:
    document = {
        "bvdesk": result.version,
        "study": result.study_as_run.public(),
        **({"verdict": verdict_text(result)} if verdict_text(result) else {}),
        **({"diagnosis": _diagnosis(diagnosis)} if (diagnosis := best_diagnosis(result)) else {}),
        **({"leaderboard": _records(leaderboard_of(result))} if verdict_text(result) and len(result.steps) > 1 else {}),
        "notes": result.notes,
        "table": _records(result.table),
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in rows_of(table)]


def _diagnosis(diagnosis: Diagnosis) -> dict[str, Any]:
    plain = (
        "model",
        "finding",
        "split",
        "rows",
        "error",
        "error_se",
        "variance",
        "excess_bias",
        "floor",
        "error_rate",
        "auc",
    )
    sizes = [times * diagnosis.rows for times in FORECAST_TIMES] if diagnosis.has_advice else []
    forecasts = [{"rows": rows, **diagnosis.forecast(rows)._asdict()} for rows in sizes]
    of_a_remedy = ("name", "error", "gain", "gain_se", "advised")
    return {name: _plain(getattr(diagnosis, name)) for name in plain} | {
        "forecast": [{name: _plain(value) for name, value in each.items()} for each in forecasts],
        "remedies": [{name: _plain(getattr(remedy, name)) for name in of_a_remedy} for remedy in diagnosis.remedies],
        "untried": diagnosis.untried,
        "checks": list(map(asdict, diagnosis.checks)),
    }


def _plain(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _inert(value: Any) -> Any:
    return (
        "'" + value
        if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )
