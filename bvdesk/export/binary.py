"""The result as a workbook, and its maps as numpy arrays."""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.geometry import Images, Interval, Plane, Rows
from bvdesk.diagnosis.findings import verdict_text
from bvdesk.diagnosis.records import OnHeldOutRows
from bvdesk.diagnosis.table import Table
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import AgainstTruth, Step
from bvdesk.export.tables import rows_of


def as_workbook(result: Result) -> bytes:
    import xlsxwriter  # late, to keep it out of the launch

    settings = [
        ("bvdesk", result.version),
        *_flattened(result.study_as_run.public()),
        *(("note", note) for note in filter(None, [verdict_text(result), *result.notes])),
    ]
    sheets: dict[str, list[Any]] = {
        "Results": [list(result.table), *rows_of(result.table)],
        "Settings": [("setting", "value"), *settings],
    }
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str) or (
                        isinstance(cell, int) and abs(cell) > 2**53
                    ):  # a long seed would be rounded
                        sheet.write_string(row, column, str(cell), None if row else bold)
                    elif cell is not None:
                        sheet.write(row, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)
    return buffer.getvalue()


def as_arrays(result: Result) -> bytes:
    """Each array has the series' rows of the table along its first axis, unless the sweep changes its shape."""
    arrays: dict[str, Any] = {"study": json.dumps(result.study_as_run.public()), "bvdesk": result.version}
    for number, (label, series, steps) in enumerate(
        zip(result.study.labels, result.study.series, result.steps, strict=True), 1
    ):
        prefix = f"series{number}_" if len(result.steps) > 1 else ""
        arrays[prefix + "label"] = label
        for axis, start in zip(series.axes, (prefix, prefix + "against_"), strict=False):
            arrays |= {start + "parameter": axis.sweep.parameter, start + "values": axis.sweep.values}
            arrays |= {start + "names": axis.sweep.names} if axis.sweep.names else {}
        has_points = not isinstance(series.dataset, Table) or series.dataset.has_rows
        maps = list(map(_maps if has_points else _mean_terms, steps))
        for name in maps[0]:
            if len({each[name].shape for each in maps}) == 1:
                arrays[prefix + name] = np.stack([each[name] for each in maps])
            else:
                arrays |= {f"{prefix}{name}_{place}": each[name] for place, each in enumerate(maps)}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _mean_terms(step: Step) -> dict[str, Array]:
    """What stands in for the maps of a table without its rows."""
    measures = step.measures
    terms = {"bias2": measures.bias2, "variance": measures.variance, "total": measures.total}
    return {name: np.array(term.value) for name, term in terms.items()}


def _maps(step: Step) -> dict[str, Array]:
    match step.detail:
        case AgainstTruth(truth=truth, mean_fit=mean):
            found = {"truth": truth, "mean": mean}
        case OnHeldOutRows(observed=observed, mean_prediction=prediction, share_right=share_right):
            found = {"truth": observed, "mean": np.asarray(share_right if prediction is None else prediction)}
    found |= step.pointwise.by_name()
    match step.geometry:
        case Plane(extent=extent, shape=shape, weights=weights):
            found |= {} if weights is None else {"weights": weights}
            return {name: values.reshape(shape) for name, values in found.items()} | {"extent": extent}
        case Interval(x=x):
            return found | {"x": x}
        case Images(labels=labels):
            return found | {"labels": labels}
        case Rows(numbers=numbers):
            return found | {"rows": numbers}


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for number, inner in enumerate(value, 1):
            yield from _flattened(inner, f"{name}[{number}]")
    else:
        yield name, ", ".join(map(str, value)) if isinstance(value, list) else value
