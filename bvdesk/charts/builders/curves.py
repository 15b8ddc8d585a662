"""The integrated terms against the swept setting. If nothing is swept, the terms stand side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.terms import (
    NOT_SETTLED,
    PARTS,
    RATES,
    TERMS,
    drawn,
    in_loss,
    shown_terms,
    term_name,
    term_text,
)
from bvdesk.charts.builders.tracks import Track, tracks_of
from bvdesk.charts.chart import Band, Chart, Layer, Line, Pen, Probe, dots, strands
from bvdesk.charts.style import DASHES, MARKERS, SERIES_INKS
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.engine.results.result import lowest_total
from bvdesk.engine.study.series import SweepAxis

UNSETTLED = Pen("muted", 0, marker="triangle", size=12, fill="")
BEST = Pen("amber", 0, marker="circle", size=16, fill="")
CURSOR = Pen("pick", 1.4, opacity=0.8)


def curves(focus: Focus) -> Chart:
    return _Curves(focus).chart()


def sweep_axis(axes: Sequence[SweepAxis], deciding: Sequence[SweepAxis]) -> Axis:
    """It holds the values of all `axes`, and is logarithmic if those that are `deciding` ask for that, and can be."""
    log = any(axis.sweep.log for axis in deciding) and all(axis.sweep.values[0] > 0 for axis in deciding)
    title = " / ".join(dict.fromkeys(axis.spec.title for axis in axes))
    values = np.concatenate([axis.sweep.values for axis in axes]).astype(float)
    names = tuple(zip(axes[0].sweep.values, axes[0].sweep.names, strict=False))
    whole = all(axis.spec.type is int for axis in axes)
    return replace(Axis.around(title, values, log, margin=0.035), whole=whole, names=names)


def cursor_at(value: float | None, y_axis: Axis) -> tuple[Line, ...]:
    """It reaches beyond the axis, which the screen may hold wider than it is."""
    ends = [1e-300 if y_axis.log else -1e300, 1e300]
    return () if value is None else (dots([value] * 2, ends, CURSOR),)


def _drawn_terms(focus: Focus) -> list[str]:
    """The noise of a 0-1 loss would be taken for the Bayes rate, so that is drawn beside it."""
    terms = shown_terms(focus)
    needs_bayes_rate = "noise" in terms and focus.result.loss.is_error_rate and focus.step.terms.bayes_error
    return list(dict.fromkeys([*terms, "bayes_error"])) if needs_bayes_rate else terms


class _Curves:
    def __init__(self, focus: Focus) -> None:
        self.focus, self.terms, self.tracks = focus, _drawn_terms(focus), tracks_of(focus)
        self.in_view = self.tracks[focus.number]
        self.is_swept = any(track.axis for track in self.tracks)
        self.colours_are_series = len(self.tracks) > 1 and (len(self.terms) == 1 or not self.is_swept)
        self.prints_numbers = focus.layout == "chosen"  # for the words of a scene to point at
        self.x_axis = self._sweep_axis() if self.is_swept else self._terms_axis()
        self.y_axis = self._error_axis()

    def chart(self) -> Chart:
        parts, unsettled = self._variance_parts(), self._unsettled_marks()
        layers: list[Layer] = [*parts.values()]
        for order, track in enumerate(self.tracks):
            for term in sorted(self.terms, key=lambda term: term != "total"):  # it lies under its parts
                layers += self._curve(order, track, term) if self.is_swept else self._point(order, track, term)
            layers += self._best_mark(track)
        legend = self._legend_of_curves() + [(PARTS[part].name, PARTS[part].pen) for part in parts]
        if unsettled:
            legend.append((NOT_SETTLED, replace(UNSETTLED, size=9)))
        lowest = dict.fromkeys(self._lowest_text(track) for track in self.tracks if self._marked_term(track))
        legend += [(text, replace(BEST, size=11)) for text in lowest]
        name = self._name(self.terms[0])
        return Chart(
            name[0].upper() + name[1:] if self.is_swept and self.colours_are_series else "",
            self.x_axis,
            self.y_axis,
            (*layers, *unsettled),
            tuple(legend),
            subject=self.in_view.label if len(self.tracks) == 1 else "",  # several are named in the legend
            pointers=cursor_at(self.focus.value, self.y_axis),
            probe=self._probe,
            is_wide=True,
        )

    def _name(self, term: str) -> str:
        return term_name(self.focus.result, term, [track.series.dataset for track in self.tracks])

    def _sweep_axis(self) -> Axis:
        """Pinned runs may widen the axis. They set its scale only if the run itself has no sweep."""
        axes = [track.axis for track in self.tracks if track.axis]
        deciding = [track.axis for track in self.tracks if track.axis and not track.pinned] or axes
        return sweep_axis(axes, deciding)

    def _terms_axis(self) -> Axis:
        names = tuple(enumerate(map(self._name, self.terms)))
        return Axis("", -0.5, len(self.terms) - 0.5, names=names)

    def _error_axis(self) -> Axis:
        """What has not settled must not wreck it, though a log axis has room for a good part of a peak."""
        log, all_heights = self.focus.view.log_errors, [np.zeros(1)]
        for track in self.tracks:
            trusted = _trusted(track)
            for term in self.terms:
                values = track.values(term)
                all_heights += [values[trusted], (values + track.errors(term))[trusted]]
                if log:
                    all_heights.append(np.minimum(values[~trusted], 1000 * np.nan_to_num(values[trusted]).max()))
        heights = np.concatenate(all_heights)
        if log:  # an exact fit has a training error of 10⁻³⁰
            heights = heights[heights > 1e-7 * np.nanmax(heights)]
        loss, are_rates = self.focus.result.loss, [term in RATES for term in self.terms]
        if all(are_rates):
            return replace(Axis.around("misclassified", heights, log, margin=0.06), percent=True)
        label = f"{loss.title} / misclassified" if any(are_rates) and not loss.is_error_rate else loss.title
        return Axis.around(label, heights, log, margin=0.06)

    def _curve(self, order: int, track: Track, term: str) -> list[Layer]:
        """With a band of one standard error. A series without a sweep is a level line."""
        pen, y, error = self._pen(order, track, term), track.values(term), track.errors(term) * _trusted(track)
        if track.axis:
            x = np.array(track.axis.sweep.values, float)
            on_axis = np.isfinite(self.x_axis.placed(x))  # a log axis has no place for a pinned value of 0
            x, y, error = x[on_axis], y[on_axis], error[on_axis]
        else:
            x, y, error = np.array([self.x_axis.low, self.x_axis.high]), y.repeat(2), error.repeat(2)
            pen = replace(pen, marker="")
        return [Band(x, drawn(track.result, term, y - error), y + error, pen.ink, 0.18 * pen.opacity), Line(x, y, pen)]

    def _point(self, order: int, track: Track, term: str) -> list[Layer]:
        """With an error bar."""
        pen, y, error = self._pen(order, track, term), track.values(term), track.errors(term)
        x = np.array([self._place_beside(order, term)])
        bar = drawn(track.result, term, np.column_stack([y - error, y + error]))
        return [strands(x[:, None], bar, Pen(pen.ink)), Line(x, y, pen)]

    def _place_beside(self, order: int, term: str) -> float:
        return self.terms.index(term) + 0.6 * ((order + 0.5) / len(self.tracks) - 0.5)

    def _marked_term(self, track: Track) -> str | None:
        """The one whose lowest value is ringed."""
        sums = (term for term in ("total", "risk") if term in self.terms and term in track.steps[0].terms.by_name())
        return next(sums, None) if track.has_best else None

    def _best_mark(self, track: Track) -> list[Layer]:
        if not (track.axis and (term := self._marked_term(track))):
            return []
        best = lowest_total(track.steps)
        return [dots(track.axis.sweep.values[best], track.values(term)[best], BEST)]

    def _lowest_text(self, track: Track) -> str:
        best, term = lowest_total(track.steps), self._marked_term(track)
        assert track.axis and term
        if not self.prints_numbers:
            return "lowest"
        return f"lowest: {term_text(track.result, track.steps[best], term)} at {track.axis.in_words(best)}"

    def _label(self, track: Track) -> str:
        """A series that is one level line has one number."""
        term, *others = self.terms
        has_one_number = not (others or track.axis) and term in track.steps[0].terms.by_name()
        if self.prints_numbers and has_one_number:
            return f"{track.label}: {term_text(track.result, track.steps[0], term)}"
        return track.label

    def _unsettled_marks(self) -> list[Layer]:
        """At the top of the chart, if they would be beyond it."""
        x: list[float] = []
        y: list[float] = []
        for order, track in enumerate(self.tracks):
            if track.axis:
                x += np.array(track.axis.sweep.values)[track.unsettled].tolist()
                y += track.values(self._marked_term(track) or "total")[track.unsettled].tolist()
            elif not self.is_swept and track.unsettled[0]:
                x += [self._place_beside(order, term) for term in self.terms]
                y += [track.values(term)[0] for term in self.terms]
        axis = self.y_axis
        top = axis.high**0.96 * axis.low**0.04 if axis.log else axis.high - 0.04 * axis.span
        return [dots(x, np.minimum(y, top), UNSETTLED)] if x else []

    def _variance_parts(self) -> dict[str, Band]:
        """Those of the series in view, one on top of the other."""
        track = self.in_view
        if "variance" not in self.terms or not self.focus.step.terms.sampling_variance:
            return {}
        sampling, variance = track.values("sampling_variance"), track.values("variance")
        if track.axis:
            x = np.array(track.axis.sweep.values, float)
        elif self.is_swept:
            return {}
        else:
            x = self.terms.index("variance") + np.array([-0.3, 0.3])
            sampling, variance = sampling.repeat(2), variance.repeat(2)
        edges = {"sampling_variance": (0 * sampling, sampling), "optimisation_variance": (sampling, variance)}
        return {part: Band(x, low, high, "variance", PARTS[part].pen.opacity) for part, (low, high) in edges.items()}

    def _legend_of_curves(self) -> list[tuple[str, Pen]]:
        legend = []
        if self.is_swept and not self.colours_are_series:
            legend += [(self._name(term), TERMS[term].pen) for term in self.terms]
        for order, track in enumerate(self.tracks if len(self.tracks) > 1 else ()):
            pen = self._pen(order, track, self.terms[0])
            legend.append(
                (self._label(track), pen if self.colours_are_series else replace(pen, ink="muted", marker=""))
            )
        return legend

    def _pen(self, order: int, track: Track, term: str) -> Pen:
        """Colour and marker tell terms apart, and dashes series. With one term, all three tell series apart."""
        of_series = Pen(SERIES_INKS[order % len(SERIES_INKS)], marker=MARKERS[order % len(MARKERS)])
        pen = of_series if self.colours_are_series else TERMS[term].pen
        return replace(pen, dash=DASHES[order % len(DASHES)], opacity=0.4 if track.pinned else 1)

    def _probe(self, x: float, _y: float) -> Probe | None:
        track, result = self.in_view, self.focus.result
        if track.axis is None:
            return None
        nearest = int(np.abs(self.x_axis.placed(track.axis.sweep.values) - self.x_axis.placed(x)).argmin())
        index, step = track.indices[nearest], track.steps[nearest]
        losses, rates = [], []
        for term in self.terms:
            if estimate := step.terms.by_name().get(term):
                text = f"{term_name(result, term)} {term_text(result, step, term)}"
                if term in RATES:
                    rates.append(text if estimate.se is None else f"{text} ± {estimate.se:.1%}")
                else:
                    losses.append(text if estimate.se is None else f"{text} ± {figure_text(estimate.se)}")
        texts = [in_loss(result, "   ".join(losses)), *rates] if losses else rates
        return Probe(f"{track.series.in_words(index)}:   " + "   ".join(texts), step=index)


def _trusted(track: Track) -> Array:
    """The steps that have settled or, if none has, all."""
    return track.unsettled if track.unsettled.all() else ~track.unsettled
