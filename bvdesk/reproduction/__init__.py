"""bvdesk reproduce: the paper's figures, and a scorecard of its claims."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.pages import Page, pages
from bvdesk.charts.view import Focus, View
from bvdesk.core.assets import RESOURCES
from bvdesk.core.safe_write import Inputs, OutputFolder
from bvdesk.engine.results.result import Result
from bvdesk.export.figures import Size, encoded, origin_of
from bvdesk.reproduction import digit_claims, general_claims, sinusoid_claims
from bvdesk.reproduction.scorecard import Claim, Laboratory, as_csv, as_markdown

CLAIMS = (*sinusoid_claims.GROUPS, *digit_claims.GROUPS, *general_claims.GROUPS)
FIGURE_FORMATS = (".png", ".pdf")


def reproduce(
    folder: Path, report: Callable[[str, float], None], workers: int | None = None, *, inputs: Inputs
) -> list[Claim]:
    """`report` is told what is happening, and the share that is done."""
    layouts = tomllib.loads((RESOURCES / "figures.toml").read_text(encoding="utf-8"))
    figures = [name + suffix for name in layouts for suffix in FIGURE_FORMATS]
    out = OutputFolder(folder, [*figures, "scorecard.csv", "scorecard.md"], inputs)
    stages, stage, name = len(layouts) + len(CLAIMS), 0, ""
    laboratory = Laboratory(workers, lambda progress: report(f"{name}: {progress}", stage / stages))
    for stage, (name, rows) in enumerate(layouts.items()):
        report(name, stage / stages)
        result = laboratory.run(name)
        page = _page(result, rows)
        for suffix in FIGURE_FORMATS:
            out.write(name + suffix, encoded(page, suffix, Size(dpi=200), origin_of(result)))
    lines: list[Claim] = []
    for stage, group in enumerate(CLAIMS, len(layouts)):
        name = f"claims on {group.__name__.replace('_', ' ')}"
        report(name, stage / stages)
        lines += group(laboratory)
    out.write("scorecard.csv", as_csv(lines).encode("utf-8-sig"))
    out.write("scorecard.md", as_markdown(lines).encode())
    return lines


def _page(result: Result, rows: list[list[dict[str, Any]]]) -> Page:
    grid = tuple(tuple(f"{row} {column}" for column in range(len(panels))) for row, panels in enumerate(rows))
    charts = {
        name: _panel(result, **panel)
        for names, panels in zip(grid, rows, strict=True)
        for name, panel in zip(names, panels, strict=True)
    }
    return Page(result.study.options.title, (Sheet(grid, charts),), 7.5 if len(grid[0]) > 1 else 5.0)


def _panel(
    result: Result,
    plot: str,
    series: int | None = None,
    value: float | None = None,
    replicate: int = 1,
    title: str = "",
    terms: Sequence[str] = (),
) -> Chart:
    if plot == "curves" and series:
        result, series = result.only(series - 1), 1
    view = replace(View().opening(result, series, value), replicate=replicate - 1)
    view = replace(view, terms=tuple(terms) or view.terms)
    chart = pages(Focus(result, view))[plot].sheets[0].charts["only"]
    return replace(chart, title=title or chart.title, stacked_legend=not chart.equal)
