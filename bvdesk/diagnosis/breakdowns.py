"""Further tables of a diagnosis, as column name → values: its summary, its leaderboard, its remedies, and where it errs."""

import math
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import Remedy, all_rows_of, held_out_detail
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import Pointwise, Step
from bvdesk.tables.frame import Frame

Columns = dict[str, Array]

BANDS = 5  # of a numeric input, each with as many rows
MAX_SEGMENTS = 12  # of a categorical input; the rarer categories are pooled
OTHERS = "(others)"
WORST_ROW_COUNT = 10
MIN_NAMEABLE_ROWS = 5  # of a category or a segment, for a file without rows to name it
MAX_SEARCHED_INPUTS = 100  # for the one whose segments differ most


class _Segment(NamedTuple):
    """One band or category of an input."""

    name: str
    members: Array  # (rows,), bool


def summary_table(result: Result) -> Columns:
    """Tabulate a diagnosis' main numbers, as the charts show them, with a row for each row of the result table."""
    setting_names = takewhile(lambda name: name != "bias2_plus_noise", result.table)
    rows = [_summary_row(step) for steps in result.steps for step in steps]
    names = dict.fromkeys(["bias2+noise", "variance", "error", "se", *(name for row in rows for name in row)])
    columns = {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}
    return {name: result.table[name] for name in setting_names} | columns


def _summary_row(step: Step) -> dict[str, float]:
    terms = step.terms
    optional = {"training": terms.train_error, "error_rate": terms.error_rate}
    if all_rows := all_rows_of(step):
        optional |= {"auc": all_rows.auc, **all_rows.scores}
    return {name: estimate.value for name, estimate in optional.items() if estimate} | {
        "bias2+noise": terms.bias2.value,
        "variance": terms.variance.value,
        "error": terms.total.value,
        "se": terms.total.se or 0.0,
    }


def summary_title(result: Result) -> str:
    """Title the summary with its loss, and the rows that the fits trained on."""
    steps = [step for series_steps in result.steps for step in series_steps]
    sizes = {all_rows.rows if all_rows and all_rows.is_shown else None for all_rows in map(all_rows_of, steps)}
    if None in sizes:
        return f"At the training size that was chosen, in {result.loss.title}"
    measured = {f"{held_out_detail(step).comparison.all_data_size:,.0f}" for step in steps} - {"nan"}
    rows = f"all {sizes.pop():,} rows" if len(sizes) == 1 else "all the rows"
    fewer = measured.pop() if len(measured) == 1 else "those not held out"
    return f"Trained on {rows}, in {result.loss.title} (the columns after se: on {fewer})"


def leaderboard(ranked: Sequence[tuple[str, Step, Frame]]) -> Columns:
    """Tabulate models that are in the order of their ranks. `behind` is a model's distance from the first.

    That is in the units of the scorer that decides, which then has columns of its own. Otherwise it is in those of the
    error, and its standard error is paired by row.
    """
    rows = []
    for name, step, frame in ranked:
        _, best, best_frame = ranked[0]
        score = held_out_detail(step).score
        best_score = held_out_detail(best).score
        row: dict[str, object] = {"model": name}
        if score and best_score:
            row |= {score.name: score.value, f"{score.name}_se": score.se}
            behind_se = 0.0 if step is best else math.hypot(score.se, best_score.se)
        elif frame == best_frame:
            behind_se = frame.standard_error(_loss_by_row(step) - _loss_by_row(best))
        else:
            behind_se = np.nan
        error = step.terms.total
        behind = step.rank - best.rank if bool(score) == bool(best_score) else np.nan
        rows.append(row | {"error": error.value, "error_se": error.se, "behind": behind, "behind_se": behind_se})
    names = rows[0] if rows else ("model", "error", "error_se", "behind", "behind_se")
    return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}


def _loss_by_row(step: Step) -> Array:
    all_rows = all_rows_of(step)
    return all_rows.loss_by_row if all_rows and all_rows.is_shown else step.pointwise.total


def remedy_table(remedies: Sequence[Remedy]) -> Columns:
    """Tabulate remedies, with their scores if a scorer decides."""
    rows = [
        (remedy.name, remedy.score, remedy.error, remedy.gain, remedy.gain_se, "yes" if remedy.advised else "")
        for remedy in remedies
    ]
    columns = _columns(("remedy", "score", "error", "gain", "gain_se", "advised"), rows)
    if np.isnan(columns["score"]).all():
        del columns["score"]
    return columns


def terms_by_row(step: Step, frame: Frame) -> Pointwise:
    """Return each row's own terms, which a step holds multiplied by the row's weight. NaN where that weight is 0."""
    weights = np.where(frame.row_weights > 0, frame.row_weights, np.nan)
    return Pointwise(step.pointwise.bias2 / weights, step.pointwise.variance / weights)


def segments(step: Step, frame: Frame, column: int) -> Columns:
    """Tabulate the terms within each band or category of one input, as measured at the step's training size."""
    return _terms_by_segment(step, frame, _segments_of(frame, column))


def discreet_segments(step: Step, frame: Frame, column: int) -> Columns:
    """As `segments`, but with no value of a single row: small segments are pooled, and bands go by their rounded edges."""
    shown = []
    others = np.ones(len(frame), bool)
    for segment in _segments_of(frame, column, discreet=True):
        if segment.members.sum() >= MIN_NAMEABLE_ROWS and segment.name != OTHERS:
            shown.append(segment)
            others &= ~segment.members
    if others.sum() >= MIN_NAMEABLE_ROWS:
        shown.append(_Segment(OTHERS, others))
    return _terms_by_segment(step, frame, shown)


def _terms_by_segment(step: Step, frame: Frame, named_segments: list[_Segment]) -> Columns:
    by_row = terms_by_row(step, frame)
    rows = []
    for name, members in named_segments:
        scored = members & ~np.isnan(by_row.total)
        if scored.any():
            weights = np.where(scored, frame.row_weights / frame.row_weights[scored].mean(), np.nan)
            bias2 = float(np.nanmean(weights * by_row.bias2))
            variance = float(np.nanmean(weights * by_row.variance))
            total_se = frame.standard_error(weights * (by_row.total - bias2 - variance))
            rows.append((name, int(scored.sum()), bias2, variance, bias2 + variance, total_se))
    return _columns(("segment", "rows", "bias2_plus_noise", "variance", "total", "total_se"), rows)


def rare_classes(frame: Frame) -> Array:
    """For each class, whether so few rows have it that its name gives them away."""
    return np.bincount(frame.target.astype(int), minlength=len(frame.classes)) < MIN_NAMEABLE_ROWS


def uneven_inputs(step: Step, frame: Frame) -> list[int]:
    """Rank the inputs by how much their segments differ in error, beyond what the number of segments explains."""
    total = terms_by_row(step, frame).total
    scored = ~np.isnan(total)
    if not scored.any():
        return []
    weights = frame.row_weights
    deviations = weights * (total - np.average(total[scored], weights=weights[scored]))
    by_chance = float(np.mean(deviations[scored] ** 2))

    def unevenness(column: int) -> float:
        parts = [members & scored for _, members in _segments_of(frame, column) if (members & scored).any()]
        between = sum(deviations[part].sum() ** 2 / weights[part].sum() for part in parts)
        return float(between - len(parts) * by_chance)

    return sorted(range(min(len(frame.names), MAX_SEARCHED_INPUTS)), key=unevenness, reverse=True)


def worst_rows(step: Step, frame: Frame, count: int = WORST_ROW_COUNT) -> Columns:
    """Tabulate the rows with the most error. `row` is as a spreadsheet numbers it or, for Python's X, the position from 0.

    The errors are the rows' own, and any weights stand beside them. With several targets there is no one prediction to show.
    """
    by_row = terms_by_row(step, frame)
    detail = held_out_detail(step)
    scored = np.flatnonzero(~np.isnan(by_row.total))
    worst = scored[np.argsort(-by_row.total[scored], kind="stable")[:count]]
    predictions: Columns = {}
    if detail.share_right is not None:
        predictions = {
            "observed": np.array(frame.classes)[frame.target[worst].astype(int)],
            "share_right": detail.share_right[worst],
        }
    elif frame.further_targets is None:
        predictions = {"observed": frame.target[worst], "predicted": np.asarray(detail.mean_prediction)[worst]}
    terms = {"bias2_plus_noise": by_row.bias2[worst], "variance": by_row.variance[worst], "total": by_row.total[worst]}
    weights = {} if frame.weights is None else {"weight": frame.weights[worst]}
    return {"row": frame.lines[worst], **predictions, **terms, **weights}


def _segments_of(frame: Frame, column: int, discreet: bool = False) -> list[_Segment]:
    """Divide the rows by one input: by its categories, its few values, or bands with as many rows each."""
    values = frame.inputs[:, column]
    missing = np.isnan(values)
    distinct, counts = np.unique(values[~missing], return_counts=True)
    if frame.categories[column]:
        common = distinct[np.sort(np.argsort(-counts, kind="stable")[:MAX_SEGMENTS])]
        present = [_Segment(_category_name(frame, column, int(value)), values == value) for value in common]
        present.append(_Segment(OTHERS, ~missing & ~np.isin(values, common)))
    elif len(distinct) <= BANDS + 1:
        present = [_Segment(f"{value:g}", values == value) for value in distinct]
    else:
        present = _bands(values, discreet)
    return [*present, _Segment("(missing)", missing)]


def _bands(values: Array, discreet: bool) -> list[_Segment]:
    present = ~np.isnan(values)
    edges = np.unique(np.quantile(values[present], np.arange(1, BANDS) / BANDS, method="lower"))
    band_of_row = np.searchsorted(edges, values)
    bands = []
    for band in np.unique(band_of_row[present]):
        members = present & (band_of_row == band)
        name = _band_names(edges)[band] if discreet else _span_name(values[members])
        bands.append(_Segment(name, members))
    return bands


def _category_name(frame: Frame, column: int, number: int) -> str:
    return frame.labels[column][number] if frame.labels else f"category {number + 1}"


def _span_name(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (values.min(), values.max())))


def _band_names(edges: Array) -> list[str]:
    """The bands' names, with the edges rounded to within a quarter of the narrowest band."""
    narrowest = np.diff(edges).min() if len(edges) > 1 else abs(edges[0]) or 1
    texts = [f"{edge:.12g}" for edge in np.round(edges, -math.floor(math.log10(narrowest / 2)))]
    return [f"up to {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"over {texts[-1]}"]


def _columns(names: Sequence[str], rows: Sequence[tuple[object, ...]]) -> Columns:
    return {name: np.array([row[column] for row in rows]) for column, name in enumerate(names)}
