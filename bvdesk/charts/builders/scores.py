"""The scorer that decides a diagnosis, where that is not its loss: along the sweep, or for each model."""

import math
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis, category_axis
from bvdesk.charts.builders.sweep_marks import LOWEST, cursor_at, sweep_axis
from bvdesk.charts.builders.terms import BASELINE
from bvdesk.charts.builders.tracks import Track, series_pen, tracks_of
from bvdesk.charts.chart import Band, Chart, Layer, Line, Pen, Probe, level_line, make_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel
from bvdesk.core.formatting import capitalise
from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import OnHeldOutRows, Score
from bvdesk.diagnosis.verdict.yardsticks import Yardstick, scorer_title, scorer_yardstick
from bvdesk.engine.results.result import index_of_best
from bvdesk.engine.results.step import Step

SCORE = Pen("text", 2, marker="circle")
MAX_BASELINE_DISTANCE = 2  # ranges of the scores; one further off would flatten them, so only the legend gives it


def score_of(step: Step) -> Score | None:
    """Return a step's value under the scorer that decides. None if the loss does."""
    return step.detail.score if isinstance(step.detail, OnHeldOutRows) else None


def best_name(step: Step, otherwise: str) -> str:
    """Name what makes a step the best, such as "best AUC". Where the loss decides, the name is `otherwise`."""
    score = score_of(step)
    return f"best {scorer_title(score.name)}" if score else otherwise


def has_choice_by_score(focus: Focus) -> bool:
    """Tell whether a scorer chooses among several steps."""
    return score_of(focus.step) is not None and sum(map(len, focus.result.steps)) > 1


def score_axis(yardstick: Yardstick, heights: Array) -> Axis:
    return replace(Axis.around(yardstick.direction, heights, margin=0.08), percent=yardstick.is_percentage)


def score_chart(focus: Focus) -> Chart:
    return _ScoreChart(focus).chart()


class _ScoreChart:
    def __init__(self, focus: Focus) -> None:
        score = score_of(focus.step)
        assert score
        self.focus = focus
        self.score = score
        self.yardstick = scorer_yardstick(score.name, score.perfect, score.positive)
        # A track keeps its number, and so its colour, among those of the error curves.
        self.tracks = {number: track for number, track in enumerate(tracks_of(focus)) if self._is_comparable(track)}
        axes = [track.axis for track in self.tracks.values() if track.axis]
        self.is_swept = bool(axes)
        self.x_axis = sweep_axis(axes) if axes else category_axis("", [track.label for track in self.tracks.values()])

    def chart(self) -> Chart:
        layers = [layer for place, number in enumerate(self.tracks) for layer in self._draw(number, place)]
        legend = []
        if self.is_swept and len(self.tracks) > 1:
            legend += [(track.label, self._pen(number)) for number, track in self.tracks.items()]
        if rings := self._rings():
            layers += rings
            legend.append(("best value" if self.is_swept else "best", replace(LOWEST, size=11)))

        heights = np.concatenate([bound for track in self.tracks.values() for bound in self._bounds(track)])
        y_axis = score_axis(self.yardstick, heights)
        baseline = self.yardstick.reading(self.score.baseline)
        if math.isfinite(baseline):
            legend.append((f"baseline: {self.yardstick.format(self.score.baseline)}", BASELINE))
            distance = max(y_axis.low - baseline, baseline - y_axis.high)
            if distance < MAX_BASELINE_DISTANCE * y_axis.span or not self.is_swept:
                layers.insert(0, level_line(baseline, self.x_axis, BASELINE))
                y_axis = score_axis(self.yardstick, np.append(heights, baseline))
        return Chart(
            capitalise(self.yardstick.name),
            self.x_axis,
            y_axis,
            tuple(layers),
            tuple(legend),
            stacked_legend=True,
            pointers=cursor_at(self.focus.value, y_axis),
            probe=self._probe,
        )

    def _is_comparable(self, track: Track) -> bool:
        """Tell whether a track has the same scorer, which a pinned one may not."""
        scores = filter(None, map(score_of, track.steps))
        return any((score.name, score.positive) == (self.score.name, self.score.positive) for score in scores)

    def _values(self, track: Track) -> Array:
        return np.array(
            [self.yardstick.reading(score.value) if score else np.nan for score in map(score_of, track.steps)]
        )

    def _bounds(self, track: Track) -> tuple[Array, Array]:
        """Return the scores less and plus one standard error."""
        errors = np.nan_to_num([score.se if score else 0 for score in map(score_of, track.steps)])
        values = self._values(track)
        return values - errors, values + errors

    def _pen(self, number: int) -> Pen:
        return SCORE if len(self.tracks) == 1 else series_pen(number, self.tracks[number].is_pinned)

    def _draw(self, number: int, place: int) -> list[Layer]:
        """Draw a track as a curve, as a level line beside others' curves, or as a point with an error bar."""
        track = self.tracks[number]
        pen = self._pen(number)
        values = self._values(track)
        low, high = self._bounds(track)
        if track.axis:
            x = np.array(track.axis.sweep.values, float)
            return [Band(x, low, high, pen.ink), Line(x, values, pen)]
        if self.is_swept:
            return [level_line(values[0], self.x_axis, replace(pen, marker=""))]
        return [make_line([place, place], [low[0], high[0]], Pen(pen.ink)), make_line(place, values, pen)]

    def _rings(self) -> list[Line]:
        """Ring each sweep's best value or, without any sweep, the best model."""
        if not self.is_swept:
            tracks = list(self.tracks.values())
            best = index_of_best([track.steps[0] for track in tracks])
            return [make_line(best, self._values(tracks[best]), LOWEST)] if len(tracks) > 1 else []
        rings = []
        for track in self.tracks.values():
            if track.axis and track.has_best:
                best = index_of_best(track.steps)
                rings.append(make_line(track.axis.sweep.values[best], self._values(track)[best], LOWEST))
        return rings

    def _probe(self, x: float, _y: float) -> Probe | None:
        track = self.tracks[self.focus.series_index]
        if track.axis is None:
            return None
        nearest = self.x_axis.nearest_index(track.axis.sweep.values, x)
        score = score_of(track.steps[nearest])
        if score is None:
            return None
        index = track.indices[nearest]
        text = f"{track.series.in_words(index)}:   {self.yardstick.name} {self.yardstick.format(score.value)}"
        return Probe(text, step=index)


PANELS = [Panel("score", "The metric that decides", lambda focus: score_of(focus.step) is not None, score_chart)]
