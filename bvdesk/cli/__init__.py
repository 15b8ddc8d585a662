"""The command line. Each command imports what it needs late, so that none waits for the others' libraries."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from bvdesk.cli.output import progress_line, report_plugin_problems, run_and_report, warnings_as_notes
from bvdesk.core.errors import InputError
from bvdesk.core.windows_paths import expand_home, expand_wildcards, openable_path
from bvdesk.version import __version__

FORMAT = click.option(
    "--format", "output_format", type=click.Choice(["text", "csv", "json"], case_sensitive=False), default="text"
)
OUT = click.option("--out", type=click.Path(path_type=Path), metavar="RESULT.bvd", help="Also save the result.")
NO_ROWS = click.option("--no-rows", is_flag=True, help="Save a diagnosis without its table's rows.")
SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster.")
WORKERS = click.option("--workers", type=int, help="Threads. The default is one for each core.")

_OBJECTS_PER_COLLECTION = 50_000  # at Python's own rate, collecting would take a tenth of a short command
_OUTPUT_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)  # standard output is full, or broken
_STUDY_OPTIONS = ("replicates", "loss", "quantile", "seed", "remedy_seconds")  # of `diagnose`; the rest are the table's


class _CommandError(click.ClickException):
    """An error in the user's input, which click prints without a traceback."""

    exit_code = 2


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Take `bvdesk FILE` as short for `bvdesk open FILE`."""
        if args[0] not in self.commands and Path(args[0]).suffix:
            args = ["open", *args]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _CommandError(str(error)) from None


def _expand(_context: click.Context, _parameter: click.Parameter, paths: Sequence[Path]) -> tuple[Path, ...]:
    return tuple(file for path in paths for file in expand_wildcards(path))


@click.group(cls=_Commands, invoke_without_command=True, subcommand_metavar="[FILE | COMMAND [ARGS]...]")
@click.version_option(__version__, prog_name="bvdesk")
@click.pass_context
def commands(context: click.Context) -> None:
    """A laboratory for the bias/variance dilemma. With no command, opens the window."""
    if context.invoked_subcommand is None:
        context.invoke(open_window)


@commands.command("open")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def open_window(file: Path | None = None) -> None:
    """Open the window, on FILE if one is given."""
    if file and not openable_path(file).exists():
        raise InputError(f"{file} does not exist.")
    gc.disable()  # collecting slows the imports by a fifth, and the window collects on its own timer
    from bvdesk.gui.app import launch

    sys.exit(launch(file))


@commands.command()
def presets() -> None:
    """List the built-in studies."""
    from bvdesk.engine.study.presets import preset_titles

    report_plugin_problems()
    titles = preset_titles()
    width = max(map(len, titles))
    for name, title in titles.items():
        click.echo(f"{name:<{width}}  {title}")


@commands.command()
@click.argument("source", metavar="STUDY")
@FORMAT
@WORKERS
@click.option("--seed", type=int, help="In place of the study's own.")
@OUT
@NO_ROWS
@SCHEDULER
def run(source: str, seed: int | None, **run_options: Any) -> None:
    """Run STUDY, a preset's name or a .toml file, and print its table."""
    from bvdesk.engine.study.presets import find_study

    study = find_study(source)
    for file in dict.fromkeys(study.data_files):
        click.echo(f"The data are those of {file}.", err=True)
    if seed is not None:
        study = replace(study, options=study.options.changed("seed", seed))
    run_and_report(study, **run_options)


@commands.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--learner",
    multiple=True,
    metavar="KIND",
    help="tree (the default), knn, ridge, lasso, logistic, forest, boosting, svm, a plug-in's ... Repeat it to compare.",
)
@click.option("--sweep", metavar="NAME=V1,V2,...", help="In place of the learner's usual sweep.")
@click.option("--group", metavar="COLUMN", help='Rows with the same value here stay together. "" for none.')
@click.option("--time", metavar="COLUMN", help='Train on the past, and test on what follows. "" for no such order.')
@click.option(
    "--scoring",
    multiple=True,
    metavar="NAME",
    help="A scorer of scikit-learn's, such as roc_auc. Repeat it for more: the first chooses the model and the remedies.",
)
@click.option(
    "--positive",
    metavar="CLASS",
    help="The class that a scorer such as f1 looks for: by default 1 of 0 and 1, or else the rarer.",
)
@click.option(
    "--loss",
    metavar="NAME",
    help="For a number: squared, absolute, quantile, poisson or squared-log. For classes: brier, log or zero-one.",
)
@click.option("--quantile", type=float, metavar="Q", help="The quantile to predict, such as 0.9. It sets the loss.")
@click.option("--max-fits", type=int, metavar="N", help="Train the models at most so often, remedies included.")
@click.option("--no-advice", is_flag=True, help="The split alone: no references, forecast or remedies.")
@click.option("--remedy-seconds", type=float, help="How long remedies may be fitted, over all workers; 60 by default.")
@click.option("--type", "types", multiple=True, metavar="COLUMN=TYPE", help="number, category, text or ignore.")
@click.option("--resampling", metavar="disjoint|bootstrap")
@click.option("--size", type=int, help="Rows in each training set.")
@click.option("--sheet")
@click.option("--header-row", type=int, help="Counted from 1; 0 for no header.")
@click.option("--header-rows", type=int, help="How many rows the header takes.")
@click.option("--skip-row", "skip_rows", type=int, multiple=True, metavar="ROW", help="Leave this row out.")
@click.option("--keep-row", "keep_rows", type=int, multiple=True, metavar="ROW", help="Read this row as data.")
@click.option("--missing", multiple=True, metavar="MARKER", help="What marks a missing value, in place of the usual.")
@click.option("--separator", metavar="comma|semicolon|tab|tabs|bar|space")
@click.option("--quotes", metavar="multiline|line", help="Whether a quoted cell may run over several lines.")
@click.option("--decimal", metavar="point|comma")
@click.option("--encoding")
@click.option("--replicates", type=int, help="Rounds of splitting and fitting.")
@click.option("--seed", type=int)
@FORMAT
@WORKERS
@OUT
@NO_ROWS
@SCHEDULER
def diagnose(
    table: Path,
    learner: tuple[str, ...],
    sweep: str | None,
    output_format: str,
    workers: int | None,
    out: Path | None,
    no_rows: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Say what limits a model, and what would help, on TABLE: delimited text, a workbook, ARFF, Parquet, SPSS or Stata."""
    from bvdesk.diagnosis.studies import table_study
    from bvdesk.diagnosis.table import Table
    from bvdesk.engine.losses.decompositions import Quantile
    from bvdesk.tables.options import TableError

    options = {name: value for name, value in options.items() if value is not None}
    study_options = {name: options.pop(name) for name in _STUDY_OPTIONS if name in options}
    if "quantile" in study_options:
        study_options.setdefault("loss", Quantile.name)
    try:
        dataset = Table.parse(_table_settings(table, **options)).loaded()
    except TableError as error:
        raise InputError(error.message_for("command")) from None
    parameter, _, values = (sweep or "").partition("=")
    sweep_settings = {"parameter": parameter, "values": values} if parameter or values else None
    study = table_study(dataset, learner, sweep_settings, study_options)
    run_and_report(study, output_format, workers, out, no_rows, scheduler)


def _table_settings(
    file: Path, types: Sequence[str], no_advice: bool, scoring: Sequence[str], missing: Sequence[str], **others: Any
) -> dict[str, Any]:
    """Turn the options of `diagnose` into a table's settings. The `others` already have their settings' form."""
    columns_and_types = (pair.rpartition("=") for pair in types)
    return {
        "file": file.absolute(),
        **others,
        "types": {column: column_type for column, _, column_type in columns_and_types},
        "advice": not no_advice,
        "scoring": tuple(name.strip() for names in scoring for name in names.split(",")),
        "missing": missing or None,
    }


@commands.command()
@click.argument("saved", metavar="RESULT.bvd", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--plot", help="curves (the default), maps, all, point, a layout, or one panel's name, such as variance.")
@click.option("--series", type=int, help="The series that the maps show, counted from 1.")
@click.option("--value", type=float, help="The value of the sweep that the maps show.")
@click.option("--x-axis", metavar="setting|degrees_of_freedom|1/k", help="What the error curves are drawn against.")
@click.option("--scene", metavar="N|all", help="That scene as it is shown; or all, as a PDF or a handout.")
@click.option("--over", metavar="value|replicate|training|bending", help="What a .gif runs through.")
@click.option("--rows", is_flag=True, help="Put a table's single rows into a report or an .npz file.")
@click.option(
    "--remedy",
    metavar="NAME|N|best",
    is_flag=False,
    flag_value="best",
    help="For a .py script: this remedy, in place of the model in view. Alone, the best that is advised.",
)
@click.option("--style", metavar="paper|slide", default="paper", help="A slide is 16:9, with a title and large type.")
@click.option("--theme", metavar="light|dark", default="light", help="The colours of a figure or an animation.")
@click.option("--page", type=int, metavar="N", help="The page to write, if the charts or the words take several.")
@click.option(
    "--interactive", is_flag=True, help="Write an .html page whose sliders and questions work in any browser."
)
@click.option("--no-answers", is_flag=True, help="Leave the questions' answers out of a page, a handout or a PDF.")
@click.option("--notes", is_flag=True, help="Put the speaker's notes into a handout.")
@click.option("--width", type=float, help="In inches.")
@click.option("--height", type=float, help="In inches.")
@click.option("--dpi", type=float, help="300 by default; less for slides and animations.")
def export(saved: Path, out: Path, **options: Any) -> None:
    """Write a saved result, or a lesson or worksheet by name, to OUT: .png .svg .pdf .gif .csv .xlsx .json .tex .npz .html .py."""
    from bvdesk.cli.export import export_file

    options = {name: value.lower() if isinstance(value, str) else value for name, value in options.items()}
    with warnings_as_notes(), progress_line() as show_progress:
        export_file(saved, out, on_progress=lambda text, _: show_progress(text), **options)


@commands.command()
@click.argument("worksheet", type=click.Path(path_type=Path))
@click.option(
    "--students", required=True, type=click.Path(path_type=Path), metavar="LIST.csv", help="A table with a column id."
)
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The assignment's folder.")
@click.option(
    "--vary",
    multiple=True,
    metavar="SETTING=VALUES",
    help='Besides the seed: "noise = 0.1 to 0.3", "size = 20, 30" or "formula = sin(2πx); x^2". Repeat it for more.',
)
@click.option("--id-column", default="", metavar="COLUMN", help="The heading of the ids, if it is not a usual one.")
@click.option("--encoding", default="auto", help="That of the class list, if it cannot be told.")
@click.option("--workers", type=int, help="Variants that are made at once. The default is one for each core.")
def assign(worksheet: Path, students: Path, out: Path, **options: Any) -> None:
    """Give each student a variant of WORKSHEET, a .bvd file or a worksheet's name. Repeat it to resume, or to add students."""
    from bvdesk.cli.assign import assign_and_report

    assign_and_report(worksheet, students, out, **options)


@commands.command()
@click.argument("source", metavar="RESULT.bvd|STUDY")
@click.argument("before", required=False)
@click.argument("after", required=False)
@click.option(
    "--value",
    "values",
    multiple=True,
    metavar="V|best|NAME=V,...",
    help="The swept value of both models, by default the best. Give it twice for a value of each.",
)
@click.option("--other", metavar="RESULT.bvd|STUDY", help="The result that holds AFTER.")
@click.option("--scene", type=int, metavar="N", help="The scene of RESULT.bvd, by default the one in view.")
@FORMAT
@click.option("--out", type=click.Path(path_type=Path), help="Also write it to a .csv, .xlsx, .json or .tex file.")
@click.option("--examples", is_flag=True, help="In CSV and LaTeX, the examples needed in place of the change.")
@WORKERS
def compare(source: str, **options: Any) -> None:
    """Show which term fell from the series BEFORE to AFTER, each a label or a number, with paired standard errors."""
    from bvdesk.cli.compare import compare_models

    compare_models(source, **options)


@commands.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("answers", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), callback=_expand)
@click.option("--out", type=click.Path(path_type=Path), metavar="MARKS.csv", help="The marks, as a .csv or an .xlsx.")
@click.option(
    "--details",
    type=click.Path(path_type=Path),
    metavar="DETAILS.csv",
    help="Each answer as typed, beside its key. An .xlsx of the marks has them already.",
)
def mark(folder: Path, answers: tuple[Path, ...], out: Path | None, details: Path | None) -> None:
    """Mark the assignment in DIR. ANSWERS are the handed-in files, or folders that hold them at any depth."""
    from bvdesk.cli.mark import mark_answers

    mark_answers(folder, answers, out, details)


@commands.command()
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The folder to write to.")
@click.option("--seeds", type=int, help="How many seeds each claim is judged on; 5 by default.")
@WORKERS
def reproduce(out: Path, seeds: int | None, workers: int | None) -> None:
    """Write the paper's figures 2 to 17, and a scorecard of its claims."""
    from bvdesk import reproduction
    from bvdesk.reproduction.scorecard import describe_disagreement, summarise

    seeds = reproduction.DEFAULT_SEEDS if seeds is None else seeds
    with progress_line() as show_progress:
        findings = reproduction.reproduce(
            out, lambda text, done: show_progress(f"{done:4.0%}  {text}"), workers, inputs=(), seeds=seeds
        )
    for line in [*summarise(findings), f"The figures and the scorecard are in {out}."]:
        click.echo(line)
    for finding in findings:
        if not finding.holds:
            click.echo(describe_disagreement(finding))


@commands.command("self-test")
def self_test() -> None:
    """Exercise the window, every learner and every export. Exits with 0 if all work."""
    from bvdesk.gui import self_test

    report_plugin_problems()
    sys.exit(0 if self_test.self_test(click.echo) else 1)


@commands.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), callback=_expand)
def classify(files: tuple[Path, ...]) -> None:
    """Read the digit or the number in each picture, or in each line of a .jsonl file of pen strokes.

    Prints the name, the elastic distance to the nearest reference, and the number, or "?" if none is claimed.
    """
    from bvdesk.cli.classify import classify_files

    classify_files(files)


def main() -> None:
    """Run the command that the program's arguments name."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # or leaving would search all the libraries' objects for garbage, several times
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # "bias²" must survive any code page
    try:
        # On Windows, click would take every argument for a pattern, and so read data1.csv for data[1].csv.
        commands([expand_home(argument) for argument in sys.argv[1:]], prog_name="bvdesk")
    except OSError as error:
        if error.filename or error.errno not in _OUTPUT_ERRNOS:  # a file that bvdesk writes has its own message
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or leaving would try to flush it again
        with suppress(OSError):
            _CommandError(f"Cannot write the output: {error.strerror or error}.").show()
        sys.exit(_CommandError.exit_code)
