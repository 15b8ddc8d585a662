"""A result as one HTML file that loads nothing from outside, or as a notebook shows it. Users' text is escaped."""

import base64
import json
from collections.abc import Iterable, Iterator
from html import escape

from bvdesk.api.figures import Size, encoded, origin_of, page_of
from bvdesk.charts.view import Focus, View
from bvdesk.results.breakdowns import remedy_table, segments, uneven_inputs, worst_rows
from bvdesk.results.result import Result
from bvdesk.results.summary import summary_table, summary_title
from bvdesk.storage.tables import Table, shown_rows

SEGMENTED_INPUTS = 3
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 58rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin: 2rem 0 .4rem } img { max-width: 100% }
.finding { font-size: 1.2rem; font-weight: 600 } .warning { background: #fff3cd; padding: .5rem .8rem; border-radius: 4px }
.table { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
th, td { padding: .15rem .7rem; text-align: right; white-space: nowrap } .text { text-align: left }
th { border-bottom: 1px solid #1f2328 } tr:nth-child(odd) td { background: #f3f5f8 }
.muted, summary { color: #59636e } details { margin-top: 1rem } pre { white-space: pre-wrap }
"""


def as_report(result: Result, view: View | None = None) -> str:
    """It is about the model in `view`, or else the best one."""
    view = view or _best_view(result)
    focus, options = Focus(result, view), result.study.options
    title = options.title or f"{result.study.labels[focus.number]} on {focus.series.dataset.describe()}"
    settings = json.dumps(result.study_as_run.public(), indent=2, ensure_ascii=False)
    body = [
        _element("h1", title),
        _element("p", options.description),
        *_verdict(focus),
        _picture(result, "overview", view, "Error curves"),
        _picture(result, "maps", view, "The parts of the error"),
        *_diagnosis_tables(focus),
        *([_element("h2", "Notes"), _list(result.notes)] if result.notes else []),
        f"<details{'' if result.verdict else ' open'}><summary>The whole table</summary>{_table(result.table)}</details>",
        f"<details><summary>Settings</summary>{_element('pre', settings)}</details>",
        _element("p", f"Made by bvdesk {result.version}. Columns that end in se are standard errors.", "muted"),
    ]
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{_element('title', title)}<style>{_STYLE}</style>",
    ]
    return "\n".join(["<!DOCTYPE html>", '<html lang="en"><head>', *head, "</head><body>", *body, "</body></html>\n"])


def as_notebook_output(result: Result, view: View | None = None) -> str:
    remedies = result.diagnosis.remedies if result.diagnosis else ()
    parts = [
        f"<p><b>{escape(result.verdict)}</b></p>" if result.verdict else "",
        _picture(result, "overview", view, "Error curves"),
        _table(summary_table(result) if result.verdict else result.table),
        _table(remedy_table(remedies)) if remedies else "",
        *(_element("p", note) for note in result.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _best_view(result: Result) -> View:
    return View(result.best_series) if result.verdict else View().opening(result)


def _verdict(focus: Focus) -> Iterator[str]:
    if verdict := focus.result.verdict_of(focus.number, focus.index):
        yield _element("p", verdict.finding, "finding")
        yield _element("p", verdict.warning, "warning")
        yield from (_element("p", text) for text in (verdict.split, verdict.forecast, verdict.advice))


def _diagnosis_tables(focus: Focus) -> Iterator[str]:
    result, table = focus.result, focus.result.table_of(focus.number, focus.index)
    if table is None:
        return
    frame, trials = table.frame, result.trials
    tables: dict[str, Table] = {}
    if trials and trials.remedies:
        tables[f"Remedies for {result.model_name(trials.series, trials.index)}"] = remedy_table(trials.remedies)
    if len(result.steps) > 1:
        tables["Each model at its best"] = result.leaderboard
    tables[summary_title(result)] = summary_table(result)
    size = focus.step.measures.training_size
    measured = f", with {size.value:,.0f} training rows" if size else ""
    for place in uneven_inputs(focus.step, frame)[:SEGMENTED_INPUTS]:
        tables[f"By {frame.names[place]}{measured}"] = segments(focus.step, frame, place)
    tables[f"The rows that are predicted worst{measured}"] = worst_rows(focus.step, frame)
    for title, columns in tables.items():
        yield _element("h2", title) + _table(columns)


def _element(tag: str, text: str, kind: str = "") -> str:
    opening = f'{tag} class="{kind}"' if kind else tag
    return f"<{opening}>{escape(text)}</{tag}>" if text or tag == "td" else ""


def _list(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(_element('li', text) for text in texts)}</ul>"


def _table(table: Table) -> str:
    kinds = ["text" if column.dtype.kind == "U" else "" for column in table.values()]
    rows = [("th", list(table)), *(("td", row) for row in shown_rows(table))]
    lines = ("".join(_element(tag, cell, kind) for cell, kind in zip(row, kinds, strict=True)) for tag, row in rows)
    return f'<div class="table"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _picture(result: Result, plot: str, view: View | None, description: str) -> str:
    picture = encoded(page_of(result, plot, view=view), ".png", Size(width=9, dpi=160), origin_of(result))
    return f'<img alt="{description}" width="900" src="data:image/png;base64,{base64.b64encode(picture).decode()}">'
