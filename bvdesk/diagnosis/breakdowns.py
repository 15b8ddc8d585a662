"""Further tables of a diagnosis, as column name → values: its models side by side, its remedies, and where it errs."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import all_rows_of, held_out_detail
from bvdesk.diagnosis.remedies.trials import Remedy
from bvdesk.engine.results.step import Step
from bvdesk.tables.frame import Frame

Columns = dict[str, Array]

BANDS = 5  # of a numeric input, each with as many rows
MOST_CATEGORIES = 12
OTHERS = "(others)"
WORST = 10
FEWEST_ROWS = 5  # of a category or a segment, for a file without rows to name it
MOST_SEARCHED = 100  # inputs


def leaderboard(models: Sequence[tuple[str, Step, Frame]]) -> Columns:
    """Best first. `behind` is a model's error above the best one's; its standard error is paired, row by row."""
    ranked = sorted(models, key=lambda model: np.nan_to_num(model[1].terms.total.value, nan=np.inf))
    rows = []
    for name, step, frame in ranked:
        _, best, best_frame = ranked[0]
        paired = frame.standard_error(_loss_by_row(step) - _loss_by_row(best)) if frame == best_frame else np.nan
        error = step.terms.total
        rows.append((name, error.value, error.se, error.value - best.terms.total.value, paired))
    return _columns(("model", "error", "error_se", "behind", "behind_se"), rows)


def _loss_by_row(step: Step) -> Array:
    all_rows = all_rows_of(step)
    return all_rows.loss_by_row if all_rows and all_rows.is_shown else step.pointwise.total


def remedy_table(remedies: Sequence[Remedy]) -> Columns:
    rows = [(each.name, each.error, each.gain, each.gain_se, "yes" if each.advised else "") for each in remedies]
    return _columns(("remedy", "error", "gain", "gain_se", "advised"), rows)


def segments(step: Step, frame: Frame, place: int) -> Columns:
    """The terms within each band or category of the input at `place`, as measured at the step's training size."""
    return _terms_by_segment(step, frame, _segments_of(frame, place))


def discreet_segments(step: Step, frame: Frame, place: int) -> Columns:
    """As `segments`, but with no value of a single row: small segments are pooled, and bands go by their rounded edges."""
    all_segments = _segments_of(frame, place, discreet=True)
    large = [(name, members) for name, members in all_segments if members.sum() >= FEWEST_ROWS and name != OTHERS]
    others = np.ones(len(frame), bool)
    for _, members in large:
        others &= ~members
    return _terms_by_segment(step, frame, [*large, (OTHERS, others)] if others.sum() >= FEWEST_ROWS else large)


def _terms_by_segment(step: Step, frame: Frame, named_segments: list[tuple[str, Array]]) -> Columns:
    by_row, rows = step.pointwise, []
    for name, members in named_segments:
        held = members & ~np.isnan(by_row.total)
        if held.any():
            means = (float(values[held].mean()) for values in (by_row.bias2, by_row.variance, by_row.total))
            rows.append((name, int(held.sum()), *means, frame.standard_error(np.where(held, by_row.total, np.nan))))
    return _columns(("segment", "rows", "bias2_plus_noise", "variance", "total", "total_se"), rows)


def rare_classes(frame: Frame) -> Array:
    """For each class, whether so few rows have it that its name gives them away."""
    return np.bincount(frame.target.astype(int), minlength=len(frame.classes)) < FEWEST_ROWS


def uneven_inputs(step: Step, frame: Frame) -> list[int]:
    """The inputs' places, by how much their segments differ in error, beyond what their number explains."""
    total = step.pointwise.total
    known = ~np.isnan(total)

    def unevenness(place: int) -> float:
        parts = [total[members & known] for _, members in _segments_of(frame, place) if (members & known).any()]
        between = sum(len(part) * (part.mean() - total[known].mean()) ** 2 for part in parts)
        return float(between - len(parts) * total[known].var())

    return sorted(range(min(len(frame.names), MOST_SEARCHED)), key=unevenness, reverse=True) if known.any() else []


def worst_rows(step: Step, frame: Frame, count: int = WORST) -> Columns:
    """`row` is as a spreadsheet numbers it or, for Python's X, the position from 0."""
    by_row, detail = step.pointwise, held_out_detail(step)
    known = np.flatnonzero(~np.isnan(by_row.total))
    worst = known[np.argsort(-by_row.total[known], kind="stable")[:count]]
    if detail.share_right is not None:
        answers = {
            "observed": np.array(frame.classes)[frame.target[worst].astype(int)],
            "share_right": detail.share_right[worst],
        }
    else:
        answers = {"observed": frame.target[worst], "predicted": np.asarray(detail.mean_prediction)[worst]}
    terms = {"bias2_plus_noise": by_row.bias2[worst], "variance": by_row.variance[worst], "total": by_row.total[worst]}
    return {"row": frame.lines[worst], **answers, **terms}


def _segments_of(frame: Frame, place: int, discreet: bool = False) -> list[tuple[str, Array]]:
    """Each one's name, and which rows it has."""
    values = frame.inputs[:, place]
    missing = np.isnan(values)
    distinct, counts = np.unique(values[~missing], return_counts=True)
    if frame.categories[place]:
        common = distinct[np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])]
        found = [(_category(frame, place, int(value)), values == value) for value in common]
        found.append((OTHERS, ~missing & ~np.isin(values, common)))
    elif len(distinct) <= BANDS + 1:
        found = [(f"{value:g}", values == value) for value in distinct]
    else:
        edges = np.unique(np.quantile(values[~missing], np.arange(1, BANDS) / BANDS, method="lower"))
        bands = [~missing & (np.searchsorted(edges, values) == band) for band in range(len(edges) + 1)]
        names = _between_edges(edges) if discreet else [_span(values[band]) if band.any() else "" for band in bands]
        found = [(name, band) for name, band in zip(names, bands, strict=True) if band.any()]
    return [*found, ("(missing)", missing)]


def _category(frame: Frame, place: int, number: int) -> str:
    return frame.labels[place][number] if frame.labels else f"category {number + 1}"


def _span(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (values.min(), values.max())))


def _between_edges(edges: Array) -> list[str]:
    """The bands' names, with the edges rounded to within a quarter of the narrowest band."""
    narrowest = np.diff(edges).min() if len(edges) > 1 else abs(edges[0]) or 1
    texts = [f"{edge:.12g}" for edge in np.round(edges, -math.floor(math.log10(narrowest / 2)))]
    return [f"up to {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"over {texts[-1]}"]


def _columns(names: Sequence[str], rows: Sequence[tuple[object, ...]]) -> Columns:
    return {name: np.array([row[place] for row in rows]) for place, name in enumerate(names)}
