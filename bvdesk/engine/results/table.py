"""The result table: a row for each step, under the columns' public names."""

from collections.abc import Mapping, Sequence

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.series import Case, Series
from bvdesk.engine.study.study import Study

Row = dict[str, float | str]

_LEADING = ("bias2", "bias2_se", "variance", "variance_se", "total", "total_se", "noise", "train_error", "error_rate")
_TRAILING = ("train_error_se", "error_rate_se", "bayes_error")
_QUANTILES = {"": 0.5, "_lower_quartile": 0.25, "_upper_quartile": 0.75}
_COUNTS: Row = {"failed": 0, "unsettled": 0}  # where another row has them


def result_table(study: Study, steps: Sequence[Sequence[Step]]) -> dict[str, Array]:
    """Column name → values. A column is there if any row has it, and NaN marks a row that it does not apply to."""
    labels, series_and_cases = [], []
    for label, series in zip(study.labels, study.series, strict=True):
        labels += [label] * len(series.cases)
        series_and_cases += [(series, case) for case in series.cases]
    measured = [_measured(step) for own in steps for step in own]
    measured_names = _names(measured)
    settings = [_settings(series, case, measured_names) for series, case in series_and_cases]

    table = {"series": np.array(labels)} | {name: _column(settings, name) for name in _names(settings)}
    for name in dict.fromkeys([*(name for name in _LEADING if name in measured_names), *measured_names]):
        public = name.replace("bias2", "bias2_plus_noise") if study.bias_includes_noise else name
        table[public] = _column([_COUNTS | row for row in measured], name)
    return table


def _measured(step: Step) -> Row:
    row = _with_errors(step.measures.by_name())
    if choices := step.choices:
        row |= {f"chosen_{choices.setting}{end}": choices.quantile(share) for end, share in _QUANTILES.items()}
    row |= {name: row.pop(name) for name in _TRAILING if name in row}
    row |= _with_errors(step.detail.extra_columns())
    row |= _with_errors({f"score_{name}" if name in row else name: each for name, each in step.detail.scores().items()})
    if step.best:
        row["best_" + step.best.setting] = step.best.value
    counts = {"failed": step.failed, "unsettled": int(step.unsettled)}
    return row | {name: count for name, count in counts.items() if count}


def _with_errors(estimates: Mapping[str, Estimate | None]) -> Row:
    row: Row = {}
    for name, estimate in estimates.items():
        if estimate:
            row[name] = estimate.value
        if estimate and estimate.se is not None:
            row[name + "_se"] = estimate.se
    return row


def _settings(series: Series, case: Case, taken: list[str]) -> Row:
    """A setting that has a measure's name, as the curve's noise has, gains its owner's."""
    row: Row = {}
    for axis, index in zip(series.axes, case.indices, strict=True):
        sweep = axis.sweep
        name = f"{axis.owner}.{sweep.parameter}" if sweep.parameter in taken else sweep.parameter
        row[name] = (sweep.names or sweep.values)[index]
        if sweep.follow:
            row[sweep.follow.parameter] = case.learner.value_of(sweep.follow.parameter)
    return row


def _names(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _column(rows: list[Row], name: str) -> Array:
    is_text = any(isinstance(row.get(name), str) for row in rows)
    return np.array([row.get(name, "" if is_text else np.nan) for row in rows])
