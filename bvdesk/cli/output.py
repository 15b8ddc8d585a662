"""Results go to standard output; progress and notes go to standard error."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bvdesk.core.errors import CutTextWarning, InputError, MissingGlyphsWarning, RowsWarning
from bvdesk.core.safe_write import check_writable
from bvdesk.diagnosis.findings import verdict_text

if TYPE_CHECKING:
    from bvdesk.engine.results.result import Result
    from bvdesk.engine.study.study import Study


@contextmanager
def progress_line() -> Iterator[Callable[[object], None]]:
    """On a terminal, one line that is redrawn. In a log, a new line every few seconds."""
    live = sys.stderr.isatty()
    interval = 0.1 if live else 3.0
    last = time.monotonic()

    def report(progress: object) -> None:
        nonlocal last
        if time.monotonic() - last >= interval:
            last = time.monotonic()
            click.echo(f"\r{progress!s:<70}" if live else str(progress), nl=not live, err=True)

    try:
        yield report
    finally:
        if live:
            click.echo("\r" + " " * 70 + "\r", nl=False, err=True)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Without the file and the line that Python would print."""
    with warnings.catch_warnings(record=True, action="always", category=MissingGlyphsWarning) as heard:
        for category in (CutTextWarning, RowsWarning):
            warnings.simplefilter("always", category)
        yield
    for warning in heard or ():
        click.echo(str(warning.message), err=True)


def report_plugin_problems() -> None:
    from bvdesk.learners import plugin_problems

    for problem in plugin_problems():
        click.echo(problem, err=True)


def run_and_report(
    study: "Study", form: str, workers: int | None, out: Path | None, with_rows: bool, scheduler: str | None
) -> None:
    from bvdesk.document.storage.saved import check_holds_no_lecture, save_result
    from bvdesk.engine.execution.cluster import cluster
    from bvdesk.engine.execution.runner import Run

    report_plugin_problems()
    if out and out.suffix.lower() != ".bvd":
        raise InputError(f"--out saves a result, so its name must end in .bvd, unlike {out.name}. See `bvdesk export`.")
    if out:
        check_writable(out, study.inputs(saving="result"))
        check_holds_no_lecture(out)
    try:
        with progress_line() as report, cluster(scheduler) as executor:
            result = Run(study, report).execute(workers, executor=executor)
    except KeyboardInterrupt:
        os._exit(130)  # an ordinary exit would wait for the fits that are under way
    try:
        _print(result, form)
    finally:  # a full disk or a closed pipe must not cost the result
        if out and (inside := save_result(result, out, with_rows=with_rows)):
            click.echo(f"{inside.stored_in(out)} --no-rows leaves them out.", err=True)


def _print(result: "Result", form: str) -> None:
    from bvdesk.diagnosis.redaction import without_rows
    from bvdesk.engine.results.wording import loss_text
    from bvdesk.export import tables
    from bvdesk.export.plain_text import result_text, wrapped

    writers = {
        "text": result_text,
        "csv": lambda result: tables.as_csv(result.table),
        "json": lambda result: tables.as_json(without_rows(result)),
    }
    click.echo(writers[form](result), nl=False)
    if form == "text" and not verdict_text(result):
        click.echo(loss_text(result.loss), err=True)
    for note in filter(None, [verdict_text(result) if form == "csv" else "", *result.notes]):
        click.echo(wrapped(note) if verdict_text(result) else note, err=True)
