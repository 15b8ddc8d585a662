"""A result as one HTML file that loads nothing from outside, or as a notebook shows it. Users' text is escaped."""

import json
from collections.abc import Iterable, Iterator
from html import escape

from bvdesk.charts.view import Focus, View
from bvdesk.diagnosis.breakdowns import discreet_segments, remedy_table, segments, uneven_inputs, worst_rows
from bvdesk.diagnosis.findings import best_diagnosis, leaderboard_of, trials_of, verdict_text
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.diagnosis.summary import summary_table, summary_title
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.wording import loss_text
from bvdesk.export.figures import Size, origin_of, page_of
from bvdesk.export.html import element, picture, web_page
from bvdesk.export.tables import Table, shown_rows

SEGMENTED_INPUTS = 3


def as_report(result: Result, view: View | None = None, with_rows: bool = False) -> str:
    """It is about the model in `view`, or else the best one. Without `with_rows`, it shows no single row of a table."""
    view = view or _best_view(result)
    segment_tables = _segment_tables(Focus(result, view), with_rows)
    if not with_rows:
        redacted = without_rows(result)
        result, view = redacted, view.with_pin_replaced(result, redacted)
    focus, options = Focus(result, view), result.study.options
    title = options.title or f"{result.study.labels[focus.number]} on {focus.series.dataset.describe()}"
    settings = json.dumps(result.study_as_run.public(), indent=2, ensure_ascii=False)
    body = [
        element("h1", title),
        element("p", options.description),
        *_verdict(focus),
        _picture(result, "overview", view, "Error curves"),
        _picture(result, "maps", view, "The parts of the error"),
        element("p", loss_text(result.loss), "muted"),
        *_diagnosis_tables(focus, segment_tables),
        *([element("h2", "Notes"), _list(result.notes)] if result.notes else []),
        f"<details{'' if verdict_text(result) else ' open'}><summary>The whole table</summary>{_table(result.table)}</details>",
        f"<details><summary>Settings</summary>{element('pre', settings)}</details>",
        element("p", f"Made by bvdesk {result.version}. Columns that end in se are standard errors.", "muted"),
    ]
    return web_page(title, body)


def as_notebook_output(result: Result, view: View | None = None) -> str:
    diagnosis = best_diagnosis(result)
    remedies = diagnosis.remedies if diagnosis else ()
    parts = [
        f"<p><b>{escape(verdict_text(result))}</b></p>" if verdict_text(result) else "",
        _picture(result, "overview", view, "Error curves"),
        _table(summary_table(result) if verdict_text(result) else result.table),
        _table(remedy_table(remedies)) if remedies else "",
        *(element("p", note) for note in result.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _best_view(result: Result) -> View:
    return View(result.best_series) if verdict_text(result) else View().opening(result)


def _verdict(focus: Focus) -> Iterator[str]:
    if verdict := focus.verdict():
        yield element("p", verdict.finding, "finding")
        yield element("p", verdict.warning, "warning")
        yield from (element("p", text) for text in (verdict.split, verdict.forecast, verdict.advice))


def _segment_tables(focus: Focus, with_rows: bool) -> dict[str, Table]:
    """The terms by the segments of the inputs that matter most, each under its title."""
    table = focus.table
    if table is None:
        return {}
    segments_of = segments if with_rows else discreet_segments
    places = uneven_inputs(focus.step, table.frame)[:SEGMENTED_INPUTS]
    return {
        f"By {table.frame.names[place]}{_measured_with(focus)}": segments_of(focus.step, table.frame, place)
        for place in places
    }


def _measured_with(focus: Focus) -> str:
    size = focus.step.measures.training_size
    return f", with {size.value:,.0f} training rows" if size else ""


def _diagnosis_tables(focus: Focus, segment_tables: dict[str, Table]) -> Iterator[str]:
    result, table = focus.result, focus.table
    if table is None:
        return
    trials = trials_of(result)
    tables: dict[str, Table] = {}
    if trials and trials.remedies:
        tables[f"Remedies for {result.model_name(trials.series, trials.index)}"] = remedy_table(trials.remedies)
    if len(result.steps) > 1:
        tables["Each model at its best"] = leaderboard_of(result)
    tables[summary_title(result)] = summary_table(result)
    tables |= segment_tables
    if table.has_rows:
        tables[f"The rows that are predicted worst{_measured_with(focus)}"] = worst_rows(focus.step, table.frame)
    for title, columns in tables.items():
        yield element("h2", title) + _table(columns)


def _list(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(element('li', text) for text in texts)}</ul>"


def _table(table: Table) -> str:
    kinds = ["text" if column.dtype.kind == "U" else "" for column in table.values()]
    rows = [("th", list(table)), *(("td", row) for row in shown_rows(table))]
    lines = ("".join(element(tag, cell, kind) for cell, kind in zip(row, kinds, strict=True)) for tag, row in rows)
    return f'<div class="table"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _picture(result: Result, plot: str, view: View | None, description: str) -> str:
    return picture(page_of(result, plot, view=view), Size(width=9, dpi=160), origin_of(result), description)
