"""Highlighting one term of the error, by dimming the layers in other inks."""

from dataclasses import replace
from typing import NamedTuple

from bvdesk.charts.chart import Band, Chart, Layer, Line

# Factors of a layer's opacity.
DIMMED = 0.13
BRIGHT_LINE = 2
BRIGHT_BAND = 2.5


class _TermInks(NamedTuple):
    highlighted: set[str]  # of the layers that show the term
    unchanged: set[str]  # of those that it is measured from


_INKS = {
    "bias2": _TermInks({"bias"}, {"truth"}),
    "variance": _TermInks({"variance"}, set()),
    "noise": _TermInks({"noise", "data"}, {"truth"}),
    "total": _TermInks({"text", "sky"}, {"bias", "variance"}),
    "risk": _TermInks({"text", "sky"}, {"bias", "variance", "noise"}),
    "error_rate": _TermInks({"rose"}, set()),
    "bayes_error": _TermInks({"rose"}, set()),
}


def shows_term(chart: Chart, term: str) -> bool:
    if chart.term:
        return chart.term == ("total" if term == "risk" else term)
    return not chart.raster and any(_inks_of(layer) & _INKS[term].highlighted for layer in chart.layers)


def highlight_term(chart: Chart, term: str) -> Chart:
    """Brighten the layers that show a term, and dim the rest. A chart that is all about one term stays as it is."""
    if chart.term or not shows_term(chart, term):
        return chart
    return replace(chart, layers=tuple(_highlight_layer(layer, _INKS[term]) for layer in chart.layers))


def _highlight_layer(layer: Layer, inks: _TermInks) -> Layer:
    if _inks_of(layer) & inks.highlighted:
        return _scale_opacity(layer, BRIGHT_LINE if isinstance(layer, Line) else BRIGHT_BAND)
    if _inks_of(layer) & inks.unchanged:
        return layer
    return _scale_opacity(layer, DIMMED)


def _inks_of(layer: Layer) -> set[str]:
    if isinstance(layer, Line):
        return {layer.pen.ink, layer.pen.fill or layer.pen.ink}
    return {layer.ink} if isinstance(layer, Band) else set()


def _scale_opacity(layer: Layer, factor: float) -> Layer:
    if isinstance(layer, Line):
        return replace(layer, pen=replace(layer.pen, opacity=min(1, factor * layer.pen.opacity)))
    if isinstance(layer, Band):
        return replace(layer, opacity=min(1, factor * layer.opacity))
    return layer
