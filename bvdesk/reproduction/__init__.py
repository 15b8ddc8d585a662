"""The paper's figures, and a scorecard of its claims, as `bvdesk reproduce` writes them.

`resources/figures.toml` lists each figure's panels, `claims` measures what the paper says, and `scorecard` judges it.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.charts.catalogue import build_charts
from bvdesk.charts.chart import Chart
from bvdesk.charts.focus import Focus
from bvdesk.charts.pages import MEDIUM_PAGE, NARROW_PAGE, Page
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View
from bvdesk.core.assets import RESOURCES
from bvdesk.core.safe_write import Inputs, OutputFolder
from bvdesk.engine.results.result import Result
from bvdesk.export.figures import encode_page, result_origin
from bvdesk.export.scenes import ProgressCallback
from bvdesk.export.size import Size
from bvdesk.reproduction.claims import CLAIMS
from bvdesk.reproduction.scorecard import Claim, StudyCache, to_csv, to_markdown

FIGURE_SUFFIXES = (".png", ".pdf")
FIGURE_SIZE = Size(dpi=200)


def reproduce(
    folder: Path, on_progress: ProgressCallback, workers: int | None = None, *, inputs: Inputs
) -> list[Claim]:
    """Write the figures and the scorecard into a folder, and return the scorecard's claims."""
    figures = tomllib.loads((RESOURCES / "figures.toml").read_text(encoding="utf-8"))
    figure_files = [name + suffix for name in figures for suffix in FIGURE_SUFFIXES]
    out = OutputFolder(folder, [*figure_files, "scorecard.csv", "scorecard.md"], inputs)
    studies = StudyCache(workers)

    def begin_stage(index: int, name: str) -> None:
        fraction = index / (len(figures) + len(CLAIMS))
        on_progress(name, fraction)
        studies.on_progress = lambda progress: on_progress(f"{name}: {progress}", fraction)

    for index, (name, rows) in enumerate(figures.items()):
        begin_stage(index, name)
        result = studies.run(name)
        page = _build_page(result, rows)
        for suffix in FIGURE_SUFFIXES:
            out.write(name + suffix, encode_page(page, suffix, FIGURE_SIZE, result_origin(result)))
    claims: list[Claim] = []
    for index, measure in enumerate(CLAIMS, len(figures)):
        begin_stage(index, f"claims on {measure.__name__.replace('_', ' ')}")
        claims += measure(studies)
    out.write("scorecard.csv", to_csv(claims).encode("utf-8-sig"))
    out.write("scorecard.md", to_markdown(claims).encode())
    return claims


def _build_page(result: Result, rows: list[list[dict[str, Any]]]) -> Page:
    """Build a figure from its entry in figures.toml, which has the arguments of `_build_panel`, row by row."""
    chart_rows = [
        {f"{row} {column}": _build_panel(result, **panel) for column, panel in enumerate(panels)}
        for row, panels in enumerate(rows)
    ]
    width = MEDIUM_PAGE if len(rows[0]) > 1 else NARROW_PAGE
    return Page(result.study.options.title, (Sheet.table(chart_rows),), width)


def _build_panel(
    result: Result,
    plot: str,
    series: int | None = None,
    value: float | None = None,
    replicate: int = 1,
    title: str = "",
    terms: Sequence[str] = (),
) -> Chart:
    if plot == "curves" and series:
        result = result.only(series - 1)
        series = 1
    in_grays = View(palette="gray", boundary_on_errors=False)
    view = replace(in_grays.opening(result, series, value), replicate=replicate - 1)
    view = replace(view, terms=tuple(terms) or view.terms)
    chart = build_charts(Focus(result, view), [plot])[plot]
    subject = "" if chart.subject.casefold() in title.casefold() else chart.subject
    return replace(chart, title=title or chart.title, subject=subject)
