"""HTML: the report of a result, its output in a notebook, and a handout of scenes.

A page loads nothing from outside, and users' text is escaped.
"""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape

from bvdesk.charts.equation import equation_text
from bvdesk.charts.focus import Focus
from bvdesk.charts.pages import Heading, Page
from bvdesk.charts.view import View
from bvdesk.core.cancel import checkpoint
from bvdesk.diagnosis.breakdowns import (
    discreet_segments,
    remedy_table,
    segments,
    summary_table,
    summary_title,
    uneven_inputs,
    worst_rows,
)
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.diagnosis.results import best_diagnosis, leaderboard_of, trials_of, verdict_text
from bvdesk.document import Scene
from bvdesk.document.narration import fill_placeholders
from bvdesk.engine.results.columns import describe_loss
from bvdesk.engine.results.result import Result
from bvdesk.export.figures import Size, choose_page, encode_page, result_origin
from bvdesk.export.scenes import (
    EncodedFile,
    ProgressCallback,
    ignore_progress,
    rows_in_scenes,
    scene_focus,
    scene_origin,
    scene_page,
)
from bvdesk.export.tables import Columns, format_rows, is_text, setting_names
from bvdesk.recognition.few_references import held_out_results
from bvdesk.version import __version__

IMAGE_SIZE = Size(width=9, dpi=160)
IMAGE_WIDTH = 900  # pixels on the page
MAX_SEGMENTED_INPUTS = 3

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 58rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin: 2rem 0 .4rem } img { max-width: 100% }
.finding { font-size: 1.2rem; font-weight: 600 } .warning { background: #fff3cd; padding: .5rem .8rem; border-radius: 4px }
.table { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
th, td { padding: .15rem .7rem; text-align: right; white-space: nowrap } .text { text-align: left }
th { border-bottom: 1px solid #1f2328 } tr:nth-child(odd) td { background: #f3f5f8 }
.task { border-left: 3px solid #0b6bb3; padding-left: .7rem } h2 { break-after: avoid }
.muted, summary { color: #59636e } details { margin-top: 1rem } pre { white-space: pre-wrap }
"""


# A result


def to_report(result: Result, view: View | None = None, with_rows: bool = False) -> str:
    """Write a page on the model in `view`, or else the best one. Only `with_rows` does it show a table's single rows."""
    if view is None:
        view = View(result.best_series) if verdict_text(result) else View().opening(result)
    segment_tables = _segment_tables(Focus(result, view), with_rows)  # these need the rows
    if not with_rows:
        redacted = without_rows(result)
        view = view.with_pin_replaced(result, redacted)
        result = redacted
    focus = Focus(result, view)
    options = result.study.options
    title = options.title or f"{result.study.labels[focus.series_index]} on {focus.series.dataset.describe()}"

    body = [_element("h1", title), _element("p", options.description)]
    if verdict := focus.verdict():
        body += [_element("p", verdict.finding, "finding"), _element("p", verdict.warning, "warning")]
        body += [_element("p", text) for text in (verdict.split, verdict.forecast, verdict.advice)]
    body.append(_result_image(result, "overview", view, "Error curves"))
    body.append(_result_image(result, "maps", view, "The parts of the error"))
    body.append(_element("p", describe_loss(result.loss), "muted"))
    body += [_element("h2", heading) + html for heading, html in _diagnosis_tables(focus, segment_tables).items()]
    if result.notes:
        body += [_element("h2", "Notes"), f"<ul>{_list_items(result.notes)}</ul>"]
    settings = json.dumps(result.study_as_run.public_mapping(), indent=2, ensure_ascii=False)
    body.append(_details("The whole table", _table(result.table), is_open=not verdict_text(result)))
    body.append(_details("Settings", _element("pre", settings)))
    body.append(_element("p", f"Made by bvdesk {result.version}. Columns that end in se are standard errors.", "muted"))
    return _document(title, body)


def to_notebook_html(result: Result, view: View | None = None) -> str:
    """Write the fragment that a notebook shows for a result."""
    verdict = verdict_text(result)
    diagnosis = best_diagnosis(result)
    parts = [
        f"<p><b>{escape(verdict)}</b></p>" if verdict else "",
        _result_image(result, "overview", view, "Error curves"),
        _table(summary_table(result) if verdict else result.table, setting_names(result.table)),
        _table(remedy_table(diagnosis.remedies)) if diagnosis and diagnosis.remedies else "",
        *(_element("p", note) for note in result.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _diagnosis_tables(focus: Focus, segment_tables: dict[str, Columns]) -> dict[str, str]:
    """Write the tables of a diagnosis, by their headings. There are none where the truth is known."""
    result = focus.result
    table = focus.table
    if table is None:
        return {}
    tables = {}
    trials = trials_of(result)
    if trials and trials.remedies:
        heading = f"Remedies for {result.model_name(trials.series, trials.index)}"
        tables[heading] = _table(remedy_table(trials.remedies))
    if len(result.steps) > 1:
        tables["Each model at its best"] = _table(leaderboard_of(result))
    tables[summary_title(result)] = _table(summary_table(result), setting_names(result.table))
    tables |= {heading: _table(columns) for heading, columns in segment_tables.items()}
    if table.has_rows:
        heading = f"The rows that are predicted worst{_training_size_clause(focus)}"
        tables[heading] = _table(worst_rows(focus.step, table.frame))
    return tables


def _segment_tables(focus: Focus, with_rows: bool) -> dict[str, Columns]:
    """Tabulate the terms by the segments of the inputs that matter most, each under its heading."""
    if focus.table is None:
        return {}
    frame = focus.table.frame
    tabulate = segments if with_rows else discreet_segments
    return {
        f"By {frame.names[column]}{_training_size_clause(focus)}": tabulate(focus.step, frame, column)
        for column in uneven_inputs(focus.step, frame)[:MAX_SEGMENTED_INPUTS]
    }


def _training_size_clause(focus: Focus) -> str:
    size = focus.step.measures.training_size
    return f", with {size.value:,.0f} training rows" if size else ""


def _result_image(result: Result, plot: str, view: View | None, description: str) -> str:
    return _image(choose_page(result, plot, view=view), IMAGE_SIZE, result_origin(result), description)


# Scenes


def to_handout(
    scenes: Sequence[Scene],
    on_progress: ProgressCallback = ignore_progress,
    size: Size = IMAGE_SIZE,
    image_width: int = IMAGE_WIDTH,
) -> EncodedFile:
    """Write scenes as one page. A scene's question comes first, and the rest is folded away below it."""
    body = []
    pages = []
    for index, scene in enumerate(scenes):
        checkpoint()
        on_progress(f"Drawing scene {index + 1}", index / len(scenes))
        image = None
        if scene.result or scene.pad:
            page = replace(scene_page(scene, size), heading=Heading())
            pages.append((scene, page))
            image = _image(page, size, scene_origin(scene), _scene_title(scene), image_width)
        content = "\n".join(_scene_content(scene, image))
        body.append(_element("h2", f"{index + 1}. {_scene_title(scene)}"))
        if scene.script.question:
            choices = _list_items(fill_placeholders(choice, scene) for choice in scene.script.choices)
            body.append(_element("p", fill_placeholders(scene.script.question, scene), "finding"))
            body += [f'<ol type="A">{choices}</ol>', _details("The answer", content)]
        else:
            body.append(content)
    body.append(_element("p", f"Made by bvdesk {__version__}.", "muted"))
    return EncodedFile(_document(_scene_title(scenes[0]), body).encode(), rows_in_scenes(pages))


def _scene_title(scene: Scene) -> str:
    return fill_placeholders(scene.script.title, scene) or scene.default_title


def _scene_content(scene: Scene, image: str | None) -> Iterator[str]:
    """Yield the elements of all that a scene says and shows, but for its title and its question."""
    script = scene.script
    focus = scene_focus(scene) if scene.result and not scene.pad else None
    if script.question and script.answer:
        yield _element("p", fill_placeholders(script.choices[script.answer - 1], scene), "finding")
    description = "" if scene.pad else scene.study.options.description
    for paragraph in (script.text or description).splitlines():
        yield _element("p", fill_placeholders(paragraph, scene))
    if focus and "advice" in script.controls:
        yield _element("p", str(focus.verdict(in_words=True) or ""))
    if image:
        yield image
    if scene.pad:
        yield _element("p", held_out_results().sentence(scene.pad.references), "muted")
    elif focus and "equation" in script.controls and focus.layout != "side-by-side":
        yield _element("p", equation_text(focus), "muted")
    yield _element("p", fill_placeholders(script.task, scene), "task")


# Elements


def _document(title: str, body: Iterable[str]) -> str:
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{_element('title', title)}<style>{_STYLE}</style>",
    ]
    return "\n".join(["<!DOCTYPE html>", '<html lang="en"><head>', *head, "</head><body>", *body, "</body></html>\n"])


def _element(tag: str, text: str, css_class: str = "") -> str:
    """Wrap plain text in a tag. An empty element is left out, unless it is a cell of a table."""
    if not text and tag != "td":
        return ""
    attributes = f' class="{css_class}"' if css_class else ""
    return f"<{tag}{attributes}>{escape(text)}</{tag}>"


def _list_items(texts: Iterable[str]) -> str:
    return "".join(_element("li", text) for text in texts)


def _details(summary: str, html: str, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}>{_element('summary', summary)}{html}</details>"


def _table(columns: Columns, settings: Sequence[str] = ()) -> str:
    css_classes = ["text" if is_text(column) else "" for column in columns.values()]

    def row(tag: str, texts: Iterable[str]) -> str:
        cells = (_element(tag, text, css_class) for text, css_class in zip(texts, css_classes, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    rows = [row("th", columns), *(row("td", texts) for texts in format_rows(columns, settings))]
    return f'<div class="table"><table>{"".join(rows)}</table></div>'


def _image(page: Page, size: Size, origin: str, description: str, width: int = IMAGE_WIDTH) -> str:
    data = base64.b64encode(encode_page(page, ".png", size, origin)).decode()
    return f'<img alt="{escape(description)}" width="{width}" src="data:image/png;base64,{data}">'
