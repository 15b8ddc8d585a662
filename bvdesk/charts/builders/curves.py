"""The integrated terms against the swept setting."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.terms import NOT_SETTLED, drawn, term_text
from bvdesk.charts.chart import Band, Chart, Layer, Line, Pen, Probe, dots, strands
from bvdesk.charts.style import DASHES, MARKERS, SERIES_INKS
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text, shown
from bvdesk.decomposition.losses import LOSSES
from bvdesk.results.result import Result
from bvdesk.samples import Array
from bvdesk.study.study import CURVES, Series

TERMS = {
    "bias2": ("bias²", Pen("blue", marker="circle")),
    "variance": ("variance", Pen("red", marker="cross", size=8)),
    "total": ("total", Pen("text", marker="plus", size=8)),
    "noise": ("noise", Pen("muted", 1.2, marker="square", size=4)),
    "risk": ("risk", Pen("sky", marker="square")),
    "train_error": ("training error", Pen("green", marker="triangle")),
    "all_data_error": ("with all the data", Pen("sky", marker="square")),
    "error_rate": ("misclassified", Pen("purple", marker="diamond", size=8)),
}
PARTS = {"sampling_variance": ("sampling", 0.16), "optimisation_variance": ("optimisation", 0.45)}  # with their shades
UNSETTLED = Pen("muted", 0, marker="triangle", size=12, fill="")
BEST = Pen("amber", 0, marker="circle", size=16, fill="")
CURSOR = Pen("pick", 1.4, opacity=0.8)


def term_name(result: Result, term: str) -> str:
    if term in PARTS:
        return f"{PARTS[term][0]} variance"
    bias, variance = LOSSES[result.study.options.loss].names
    return {"bias2": bias + " + noise" * result.study.of_tables, "variance": variance}.get(term, TERMS[term][0])


def available_terms(result: Result) -> list[str]:
    return [term for term in CURVES if any(term in steps[0].numbers for steps in result.steps)]


def shown_terms(focus: Focus) -> list[str]:
    available = available_terms(focus.result)
    usual = available[:3] if len(focus.result.steps) <= 2 else ["total"]
    return [term for term in available if term in focus.view.terms] or usual


def summary(focus: Focus) -> str:
    """The terms at the cursor."""
    result = focus.result
    values = {term_name(result, term): term_text(result, focus.step, term) for term in available_terms(result)[:3]}
    bias, variance, total = (f"{name} {value}" for name, value in values.items())
    return f"{bias}, {variance}, {total}" if NOT_SETTLED in values.values() else f"{bias} + {variance} = {total}"


@dataclass(frozen=True)
class _Track:
    """A series of the result, or of a pinned one."""

    result: Result
    number: int
    label: str
    pinned: bool

    @property
    def series(self) -> Series:
        return self.result.study.series[self.number]


def curves(focus: Focus) -> Chart:
    result, terms, tracks = focus.result, shown_terms(focus), _tracks(focus)
    swept = any(track.series.sweep for track in tracks)
    by_series = len(tracks) > 1 and (len(terms) == 1 or not swept)
    x_axis = _sweep_axis(tracks) if swept else _terms_axis(result, terms)
    layers: list[Layer] = []
    heights = [np.zeros(1)]
    stack = _stack(focus) if "variance" in terms else {}
    layers += stack.values()
    wild: list[tuple[float, float]] = []
    for order, track in enumerate(tracks):
        sweep, settled = track.series.sweep, np.isnan(track.result.column(track.number, "unsettled"))
        if sweep:
            wild += zip(
                np.array(sweep.values)[~settled], track.result.column(track.number, "total")[~settled], strict=True
            )
        for place, term in enumerate(terms):
            y, error = (
                drawn(track.result, term, track.result.column(track.number, term)),
                np.nan_to_num(track.result.column(track.number, term + "_se")),
            )
            pen = _pen(order, track, term, by_series)
            counted = settled if settled.any() else ~settled  # what has not settled must not wreck the axis
            heights += [y[counted], (y + error)[counted]]
            if focus.view.log_errors:  # which has room for a good part of a peak
                heights.append(np.minimum(y[~counted], 1000 * np.nan_to_num(y[counted]).max()))
            error = np.where(counted, error, 0)
            if not swept:
                x = np.array([place + 0.6 * ((order + 0.5) / len(tracks) - 0.5)])
                bar = drawn(track.result, term, np.column_stack([y - error, y + error]))
                layers += [strands(x[:, None], bar, Pen(pen.ink)), Line(x, y, pen)]
                wild += zip(x[~settled], y[~settled], strict=True)
                continue
            if sweep:
                x = np.array(sweep.values, float)
                on_axis = np.isfinite(x_axis.placed(x))  # a log axis has no place for a pinned value of 0
                x, y, error = x[on_axis], y[on_axis], error[on_axis]
            else:
                x, y, error, pen = (
                    np.array([x_axis.low, x_axis.high]),
                    y.repeat(2),
                    error.repeat(2),
                    replace(pen, marker=""),
                )
            low = drawn(track.result, term, y - error)
            layers += [Band(x, low, y + error, pen.ink, 0.18 * pen.opacity), Line(x, y, pen)]
        if _has_best(track.series) and sweep and "total" in terms:
            best = track.result.best(track.number)
            layers.append(dots(sweep.values[best], track.result.column(track.number, "total")[best], BEST))
    name = term_name(result, terms[0]) if len(terms) == 1 else "error"
    shown_heights = np.concatenate(heights)
    if focus.view.log_errors:  # an exact fit has a training error of 10⁻³⁰
        shown_heights = shown_heights[shown_heights > 1e-7 * np.nanmax(shown_heights)]
    y_axis = Axis.around(name, shown_heights, focus.view.log_errors, margin=0.06)
    if wild:
        top = y_axis.high**0.96 * y_axis.low**0.04 if y_axis.log else y_axis.high - 0.04 * y_axis.span
        layers.append(dots([x for x, _ in wild], [min(y, top) for _, y in wild], UNSETTLED))
    pointers: tuple[Line, ...] = ()
    if focus.series.sweep:
        pointers = (dots([focus.series.sweep.values[focus.index]] * 2, [y_axis.low, y_axis.high], CURSOR),)

    legend = [(term_name(result, term), TERMS[term][1]) for term in terms if swept and not by_series]
    for order, track in enumerate(tracks if len(tracks) > 1 else ()):
        pen = _pen(order, track, terms[0], by_series)
        legend.append((track.label, pen if by_series else replace(pen, ink="muted", marker="")))
    legend += [(PARTS[part][0], Pen("red", 8, opacity=band.opacity)) for part, band in stack.items()]
    legend += [(NOT_SETTLED, replace(UNSETTLED, size=9))] * bool(wild)
    if "total" in terms and any(_has_best(track.series) for track in tracks):
        legend.append(("lowest total", replace(BEST, size=11)))
    return Chart(
        "",
        x_axis,
        y_axis,
        tuple(layers),
        tuple(legend),
        subject=tracks[0].label if len(tracks) == 1 else "",  # several are named in the legend
        pointers=pointers,
        probe=lambda x, _: _probe(focus, x_axis, x),
    )


def _stack(focus: Focus) -> dict[str, Band]:
    """The parts of the variance of the series in view, one on top of the other."""
    if "sampling_variance" not in focus.step.numbers:
        return {}
    sampling, variance = (
        drawn(focus.result, term, focus.result.column(focus.number, term)) for term in ("sampling_variance", "variance")
    )
    if focus.series.sweep:
        x = np.array(focus.series.sweep.values, float)
    elif any(track.series.sweep for track in _tracks(focus)):
        return {}
    else:
        x, sampling, variance = (
            shown_terms(focus).index("variance") + np.array([-0.3, 0.3]),
            sampling.repeat(2),
            variance.repeat(2),
        )
    edges = (0 * sampling, sampling), (sampling, variance)
    return {part: Band(x, *edge, "red", shade) for (part, (_, shade)), edge in zip(PARTS.items(), edges, strict=True)}


def _has_best(series: Series) -> bool:
    """A learner's setting can be chosen; the dataset's cannot."""
    return series.sweep is not None and series.sweep.parameter in series.learner.numeric_specs()


def _tracks(focus: Focus) -> list[_Track]:
    tracks = [_Track(focus.result, number, label, False) for number, label in enumerate(focus.result.study.labels)]
    for result in focus.view.pinned:
        for number, label in enumerate(result.study.labels if _comparable(result, focus) else ()):
            if len(result.steps) == 1:
                label = _difference(result.study.series[0], focus.series) or label
            tracks.append(_Track(result, number, f"pinned: {label}", True))
    return tracks


def _comparable(pinned: Result, focus: Focus) -> bool:
    """A pin on other data, or under another loss, waits out of sight."""
    ours, theirs = focus.series.dataset, pinned.study.series[0].dataset
    same = ours.kind == theirs.kind and (not pinned.study.of_tables or ours.describe() == theirs.describe())
    return same and pinned is not focus.result and pinned.study.options.loss == focus.result.study.options.loss


def _difference(pinned: Series, current: Series) -> str:
    """What sets a pinned series apart, such as "size = 100"."""
    found = []
    for old, new in ((pinned.dataset, current.dataset), (pinned.learner, current.learner)):
        if old.kind != new.kind:
            found.append(old.describe())
        else:
            found += [
                f"{name} = {shown(value)}" for name, value in old.mapping().items() if new.mapping().get(name) != value
            ]
    return ", ".join(found)


def _pen(order: int, track: _Track, term: str, by_series: bool) -> Pen:
    """Colour and marker tell terms apart, and dashes series. With one term, all three tell series apart."""
    pen = (
        Pen(SERIES_INKS[order % len(SERIES_INKS)], marker=MARKERS[order % len(MARKERS)])
        if by_series
        else TERMS[term][1]
    )
    return replace(pen, dash=DASHES[order % len(DASHES)], opacity=0.4 if track.pinned else 1)


def _sweep_axis(tracks: list[_Track]) -> Axis:
    """Pinned runs may widen the axis. They set its scale only if the run itself has no sweep."""
    sweeps = [(sweep, track.series.sweepable[sweep.parameter]) for track in tracks if (sweep := track.series.sweep)]
    values: Array = np.concatenate([sweep.values for sweep, _ in sweeps]).astype(float)
    own = [sweep for track in tracks if not track.pinned and (sweep := track.series.sweep)]
    deciding = own or [sweep for sweep, _ in sweeps]
    log = any(sweep.log for sweep in deciding) and all(sweep.values[0] > 0 for sweep in deciding)
    axis = Axis.around(" / ".join(dict.fromkeys(spec.title for _, spec in sweeps)), values, log, margin=0.035)
    names = tuple(pair for sweep, _ in sweeps[:1] for pair in zip(sweep.values, sweep.names, strict=False))
    return replace(axis, whole=all(spec.type is int for _, spec in sweeps), names=names)


def _terms_axis(result: Result, terms: list[str]) -> Axis:
    return Axis("", -0.5, len(terms) - 0.5, names=tuple(enumerate(term_name(result, term) for term in terms)))


def _probe(focus: Focus, axis: Axis, x: float) -> Probe | None:
    sweep = focus.series.sweep
    if sweep is None:
        return None
    index = int(np.abs(axis.placed(sweep.values) - axis.placed(x)).argmin())
    numbers = focus.steps[index].numbers
    parts = [
        f"{term_name(focus.result, term)} {term_text(focus.result, focus.steps[index], term)}"
        + (f" ± {figure_text(numbers[term + '_se'])}" if term + "_se" in numbers else "")
        for term in shown_terms(focus)
        if term in numbers
    ]
    return Probe(f"{sweep.setting(index)}:   " + "   ".join(parts), step=index)
