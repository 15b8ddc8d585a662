"""A result as a terminal shows it."""

import textwrap

import numpy as np

from bvdesk.diagnosis.breakdowns import remedy_table
from bvdesk.diagnosis.findings import best_diagnosis, leaderboard_of, verdict_text
from bvdesk.diagnosis.summary import summary_table, summary_title
from bvdesk.engine.results.result import Result
from bvdesk.export.tables import Table, as_text

WIDTH = 100
LONGEST_CELL = 44


def result_text(result: Result) -> str:
    """A diagnosis is cut down to what fits WIDTH columns. Any other result is its whole table."""
    if not verdict_text(result):
        return as_text(result.table)
    parts = [f"{summary_title(result)}:\n{_narrow(summary_table(result))}"]
    if len(result.steps) > 1:
        parts.append(f"Each model at its best:\n{_narrow(leaderboard_of(result))}")
    diagnosis = best_diagnosis(result)
    if diagnosis and diagnosis.remedies:
        parts.append(
            f"Remedies, with the share of the error that each removes:\n{_narrow(remedy_table(diagnosis.remedies))}"
        )
    return "\n".join([*parts, wrapped(verdict_text(result)) + "\n"])


def wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)


def _narrow(table: Table) -> str:
    """Long names are cut, and columns that do not fit follow in another block, beside the first column again."""
    table = {
        _cut(name): np.array(list(map(_cut, each))) if each.dtype.kind == "U" else each for name, each in table.items()
    }
    first, *others = table
    blocks = [[first]]
    for name in others:
        widened = as_text({each: table[each] for each in (*blocks[-1], name)})
        if max(map(len, widened.splitlines())) > WIDTH:
            blocks.append([first])
        blocks[-1].append(name)
    return "\n".join(as_text({name: table[name] for name in block}) for block in blocks)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 3] + "..."
