"""The error curves: the terms against the swept setting. If nothing is swept, the terms stand side by side.

A step is *unsettled* if a few wild fits make up its estimate, so that more replicates would change it greatly. Such a
step is marked, has no error band, and does not set the scale.
"""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.scores import best_name, score_of
from bvdesk.charts.builders.sweep_marks import LOWEST, cursor_at, sweep_axis
from bvdesk.charts.builders.terms import (
    NOT_SETTLED,
    RATES,
    TERM_STYLES,
    VARIANCE_PARTS,
    add_loss,
    clip_term,
    format_term,
    shown_terms,
    term_name,
)
from bvdesk.charts.builders.tracks import Track, series_pen, tracks_of
from bvdesk.charts.chart import Band, Chart, Layer, Line, Pen, Probe, make_line, multi_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel
from bvdesk.core.formatting import capitalise, format_measurement
from bvdesk.engine.results.result import index_of_best

UNSETTLED = Pen("muted", 0, marker="triangle", size=12, fill="")
BAND_OPACITY = 0.18
SLOT_WIDTH = 0.6  # that the points of one term are spread over, where the terms are 1 apart
TOP_MARGIN = 0.04  # of the y axis: how far below its top the mark of a step beyond it is drawn
# On a logarithmic axis:
MAX_PEAK_RATIO = 1000  # times the highest settled value, up to which unsettled ones get room
MIN_HEIGHT_RATIO = 1e-7  # times the highest value, since an exact fit has a training error of 10⁻³⁰


def error_curves(focus: Focus) -> Chart:
    return _ErrorCurves(focus).chart()


class _ErrorCurves:
    def __init__(self, focus: Focus) -> None:
        self.focus = focus
        self.terms = shown_terms(focus)
        # Under a 0-1 loss, the noise term is easily mistaken for the Bayes rate, so the two are shown together.
        has_gini_noise = "noise" in self.terms and focus.result.loss.is_error_rate
        if has_gini_noise and focus.step.terms.bayes_error and "bayes_error" not in self.terms:
            self.terms.append("bayes_error")
        self.tracks = tracks_of(focus)
        self.track_in_view = self.tracks[focus.series_index]
        self.is_swept = any(track.axis for track in self.tracks)
        self.colours_are_series = len(self.tracks) > 1 and (len(self.terms) == 1 or not self.is_swept)
        self.prints_numbers = focus.layout == "chosen"  # a scene's text can then quote them
        self.x_axis = self._sweep_axis() if self.is_swept else self._terms_axis()
        self.y_axis = self._error_axis()

    def chart(self) -> Chart:
        parts = self._variance_parts()
        layers: list[Layer] = [*parts.values()]
        draw_term = self._curve if self.is_swept else self._point
        total_first = sorted(self.terms, key=lambda term: term != "total")  # it lies under its parts
        lowest_texts = []
        for track_index, track in enumerate(self.tracks):
            for term in total_first:
                layers += draw_term(track_index, term)
            if lowest := self._mark_lowest(track):
                ring, text = lowest
                layers.append(ring)
                lowest_texts.append(text)
        legend = self._legend_of_curves()
        legend += [(VARIANCE_PARTS[part].name, VARIANCE_PARTS[part].pen) for part in parts]
        if unsettled := self._unsettled_markers():
            layers.append(unsettled)
            legend.append((NOT_SETTLED, replace(UNSETTLED, size=9)))
        legend += [(text, replace(LOWEST, size=11)) for text in dict.fromkeys(lowest_texts)]
        title = ""
        if self.is_swept and self.colours_are_series:  # the legend does not name the only term
            title = capitalise(self._term_name(self.terms[0]))
        return Chart(
            title,
            self.x_axis,
            self.y_axis,
            tuple(layers),
            tuple(legend),
            subject=self.track_in_view.label if len(self.tracks) == 1 else "",  # several are named in the legend
            pointers=cursor_at(self.focus.value, self.y_axis),
            probe=self._probe,
            is_wide=True,
        )

    def _term_name(self, term: str) -> str:
        return term_name(self.focus.result, term, [track.series.dataset for track in self.tracks])

    # Axes

    def _sweep_axis(self) -> Axis:
        """Make the x axis. Pinned runs may widen it, but set its scale only if the run itself has no sweep."""
        axes = [track.axis for track in self.tracks if track.axis]
        return sweep_axis(axes, scale_from=[track.axis for track in self.tracks if track.axis and not track.is_pinned])

    def _terms_axis(self) -> Axis:
        return Axis("", -0.5, len(self.terms) - 0.5, fixed_ticks=tuple(enumerate(map(self._term_name, self.terms))))

    def _error_axis(self) -> Axis:
        """Make the y axis. Unsettled steps must not wreck it, though a log axis has room for a good part of a peak."""
        log = self.focus.view.log_errors
        candidates = [np.zeros(1)]
        for track in self.tracks:
            sets_scale = track.sets_scale
            for term in self.terms:
                values = track.values(term)
                candidates += [values[sets_scale], (values + track.standard_errors(term))[sets_scale]]
                if log:
                    ceiling = MAX_PEAK_RATIO * np.nan_to_num(values[sets_scale]).max()
                    candidates.append(np.minimum(values[~sets_scale], ceiling))
        heights = np.concatenate(candidates)
        if log:
            heights = heights[heights > MIN_HEIGHT_RATIO * np.nanmax(heights)]
        loss = self.focus.result.loss
        is_rate = [term in RATES for term in self.terms]
        if all(is_rate):
            return replace(Axis.around("misclassified", heights, log, margin=0.06), percent=True)
        title = self.focus.loss_title
        label = f"{title} / misclassified" if any(is_rate) and not loss.is_error_rate else title
        return Axis.around(label, heights, log, margin=0.06)

    # Layers

    def _curve(self, track_index: int, term: str) -> list[Layer]:
        """Draw a term with a band of one standard error. A series without a sweep is a level line."""
        track = self.tracks[track_index]
        pen = self._pen(track_index, term)
        if track.axis:
            x = np.array(track.axis.sweep.values, float)
            steps = np.flatnonzero(np.isfinite(self.x_axis.transform(x)))  # a log axis has no room for a pinned 0
            x = x[steps]
        else:
            x = np.array([self.x_axis.low, self.x_axis.high])
            steps = np.array([0, 0])
            pen = replace(pen, marker="")
        y = track.values(term)[steps]
        error = np.where(track.sets_scale, track.standard_errors(term), 0)[steps]
        band = Band(x, clip_term(track.result, term, y - error), y + error, pen.ink, BAND_OPACITY * pen.opacity)
        return [band, Line(x, y, pen)]

    def _point(self, track_index: int, term: str) -> list[Layer]:
        """Draw the term of a series without a sweep, with an error bar."""
        track = self.tracks[track_index]
        pen = self._pen(track_index, term)
        x = np.array([self._point_x(track_index, term)])
        y = track.values(term)
        error = track.standard_errors(term)
        error_bar = clip_term(track.result, term, np.column_stack([y - error, y + error]))
        return [multi_line(x[:, None], error_bar, Pen(pen.ink)), Line(x, y, pen)]

    def _point_x(self, track_index: int, term: str) -> float:
        """Return where a series' point stands, among those of the others around the term's tick."""
        return self.terms.index(term) + SLOT_WIDTH * ((track_index + 0.5) / len(self.tracks) - 0.5)

    def _pen(self, track_index: int, term: str) -> Pen:
        """Choose a pen. Colour and marker tell terms apart, and dashes series. With one term, all three tell series apart."""
        pen = series_pen(track_index, self.tracks[track_index].is_pinned)
        return pen if self.colours_are_series else replace(TERM_STYLES[term].pen, dash=pen.dash, opacity=pen.opacity)

    def _ringed_term(self, track: Track) -> str | None:
        """Return the term on which the best step is ringed: the total if it is shown, or else the risk."""
        if not track.has_best:
            return None
        return next((term for term in ("total", "risk") if term in self.terms and track.has_term(term)), None)

    def _mark_lowest(self, track: Track) -> tuple[Line, str] | None:
        """Return the ring on a track's best step, and its entry in the legend."""
        term = self._ringed_term(track)
        if not (track.axis and term):
            return None
        best = index_of_best(track.steps)
        ring = make_line(track.axis.sweep.values[best], track.values(term)[best], LOWEST)
        step = track.steps[best]
        name = best_name(step, otherwise="lowest")
        if not self.prints_numbers:
            return ring, name
        value = "" if score_of(step) else f": {format_term(track.result, step, term)}"
        return ring, f"{name}{value} at {track.axis.in_words(best)}"

    def _unsettled_markers(self) -> Line | None:
        """Mark the steps that have not settled: near the top of the chart, if they would be beyond it."""
        x: list[float] = []
        y: list[float] = []
        for track_index, track in enumerate(self.tracks):
            if track.axis:
                x += np.array(track.axis.sweep.values)[track.is_unsettled].tolist()
                y += track.values(self._ringed_term(track) or "total")[track.is_unsettled].tolist()
            elif not self.is_swept and track.is_unsettled[0]:
                x += [self._point_x(track_index, term) for term in self.terms]
                y += [track.values(term)[0] for term in self.terms]
        axis = self.y_axis
        if axis.log:
            near_top = axis.high ** (1 - TOP_MARGIN) * axis.low**TOP_MARGIN
        else:
            near_top = axis.high - TOP_MARGIN * axis.span
        return make_line(x, np.minimum(y, near_top), UNSETTLED) if x else None

    def _variance_parts(self) -> dict[str, Band]:
        """Draw the parts of the variance of the series in view, one on top of the other."""
        track = self.track_in_view
        if "variance" not in self.terms or not self.focus.step.terms.sampling_variance:
            return {}
        sampling = track.values("sampling_variance")
        variance = track.values("variance")
        if track.axis:
            x = np.array(track.axis.sweep.values, float)
        elif self.is_swept:
            return {}
        else:
            x = self.terms.index("variance") + SLOT_WIDTH * np.array([-0.5, 0.5])
            sampling = sampling.repeat(2)
            variance = variance.repeat(2)
        edges = {"sampling_variance": (0 * sampling, sampling), "optimisation_variance": (sampling, variance)}
        return {
            part: Band(x, low, high, "variance", VARIANCE_PARTS[part].pen.opacity)
            for part, (low, high) in edges.items()
        }

    # Words

    def _legend_of_curves(self) -> list[tuple[str, Pen]]:
        legend = []
        if self.is_swept and not self.colours_are_series:
            legend += [(self._term_name(term), TERM_STYLES[term].pen) for term in self.terms]
        if len(self.tracks) > 1:
            for track_index, track in enumerate(self.tracks):
                pen = self._pen(track_index, self.terms[0])
                if not self.colours_are_series:
                    pen = replace(pen, ink="muted", marker="")
                legend.append((self._track_label(track), pen))
        return legend

    def _track_label(self, track: Track) -> str:
        """Name a track, with its value if it has only one."""
        term = self.terms[0]
        has_one_value = len(self.terms) == 1 and track.axis is None and track.has_term(term)
        if self.prints_numbers and has_one_value:
            return f"{track.label}: {format_term(track.result, track.steps[0], term)}"
        return track.label

    def _probe(self, x: float, _y: float) -> Probe | None:
        track = self.track_in_view
        result = self.focus.result
        if track.axis is None:
            return None
        nearest = self.x_axis.nearest_index(track.axis.sweep.values, x)
        step = track.steps[nearest]
        losses = []
        rates = []
        for term in self.terms:
            estimate = step.terms.by_name().get(term)
            if estimate is None:
                continue
            text = f"{term_name(result, term)} {format_term(result, step, term)}"
            if term in RATES:
                rates.append(text if estimate.se is None else f"{text} ± {estimate.se:.1%}")
            else:
                losses.append(text if estimate.se is None else f"{text} ± {format_measurement(estimate.se)}")
        texts = [add_loss(result, "   ".join(losses)), *rates] if losses else rates
        index = track.indices[nearest]
        return Probe(f"{track.series.in_words(index)}:   " + "   ".join(texts), step=index)


PANELS = [Panel("curves", "Error curves", lambda focus: True, error_curves)]
