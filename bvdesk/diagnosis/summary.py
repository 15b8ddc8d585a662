"""A diagnosis' main numbers, in few enough columns to be read at a glance."""

import numpy as np

from bvdesk.diagnosis.breakdowns import Columns
from bvdesk.diagnosis.records import all_rows_of, held_out_detail
from bvdesk.engine.results.result import Result


def summary_table(result: Result) -> Columns:
    """A row for each row of the result table, with the terms that the charts show."""
    steps = [step for own in result.steps for step in own]
    names = list(result.table)
    settings = names[: next(place for place, name in enumerate(names) if name.startswith("bias2"))]
    rows = []
    for step in steps:
        terms, all_rows = step.terms, all_rows_of(step)
        estimates = {"bias2+noise": terms.bias2, "variance": terms.variance, "error": terms.total}
        row = {name: estimate.value for name, estimate in estimates.items()} | {"se": terms.total.se or 0.0}
        beside = {"training": terms.train_error, "error_rate": terms.error_rate}
        beside |= {"auc": all_rows.auc, **all_rows.scores} if all_rows else {}
        rows.append({name: estimate.value for name, estimate in beside.items() if estimate} | row)
    measured = dict.fromkeys(["bias2+noise", "variance", "error", "se", *(name for row in rows for name in row)])
    columns = {name: np.array([row.get(name, np.nan) for row in rows]) for name in measured}
    return {name: result.table[name] for name in settings} | columns


def summary_title(result: Result) -> str:
    """It names the loss, and the rows that the fits trained on."""
    steps = [step for own in result.steps for step in own]
    sizes = {all_rows.rows if all_rows and all_rows.is_shown else None for all_rows in map(all_rows_of, steps)}
    if None in sizes:
        return f"At the training size that was chosen, in {result.loss.title}"
    measured = {f"{held_out_detail(step).comparison.all_data_size:,.0f}" for step in steps} - {"nan"}
    rows = f"all {sizes.pop():,} rows" if len(sizes) == 1 else "all the rows"
    fewer = measured.pop() if len(measured) == 1 else "those not held out"
    return f"Trained on {rows}, in {result.loss.title} (the columns after se: on {fewer})"
