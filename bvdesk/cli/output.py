"""Results go to standard output; progress and notes go to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from bvdesk.experiment.result import Result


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


def print_result(result: "Result", form: str) -> None:
    from bvdesk.storage import tables

    writers = {"text": tables.as_text, "csv": tables.as_csv}
    click.echo(tables.as_json(result) if form == "json" else writers[form](result.table), nl=False)
    for note in result.notes:
        click.echo(note, err=True)
