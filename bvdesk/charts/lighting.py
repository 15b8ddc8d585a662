"""Emphasis: thicker lines for a projector, and lighting one term by dimming the rest, which the inks tell apart."""

from dataclasses import replace

from bvdesk.charts.chart import Band, Chart, Layer, Line

DIMMED = 0.13  # of a layer's opacity
# What a term is made of, and then what it is measured from.
_INKS = {
    "bias2": ({"bias"}, {"truth"}),
    "variance": ({"variance"}, set()),
    "noise": ({"noise", "data"}, {"truth"}),
    "total": ({"text", "sky"}, {"bias", "variance"}),
    "risk": ({"text", "sky"}, {"bias", "variance", "noise"}),
    "error_rate": ({"purple"}, set()),
    "bayes_error": ({"purple"}, set()),
}


def shows(chart: Chart, term: str) -> bool:
    if chart.term:
        return chart.term == ("total" if term == "risk" else term)
    return not chart.has_raster and any(_inks_of(layer) & _INKS[term][0] for layer in chart.layers)


def lit(chart: Chart, term: str) -> Chart:
    """A map is about one term, and stays as it is."""
    if chart.term or not shows(chart, term):
        return chart
    return replace(chart, layers=tuple(_relit(layer, *_INKS[term]) for layer in chart.layers))


def magnified(chart: Chart, factor: float) -> Chart:
    if factor == 1:
        return chart

    def thicker(line: Line) -> Line:
        return replace(line, pen=line.pen.magnified(factor))

    return replace(
        chart,
        layers=tuple(thicker(layer) if isinstance(layer, Line) else layer for layer in chart.layers),
        pointers=tuple(map(thicker, chart.pointers)),
        legend=tuple((text, pen.magnified(factor)) for text, pen in chart.legend),
    )


def _relit(layer: Layer, own: set[str], references: set[str]) -> Layer:
    inks = _inks_of(layer)
    return _brighter(layer) if inks & own else layer if inks & references else _dimmer(layer)


def _inks_of(layer: Layer) -> set[str]:
    if isinstance(layer, Line):
        return {layer.pen.ink, layer.pen.fill or layer.pen.ink}
    return {layer.ink} if isinstance(layer, Band) else set()


def _brighter(layer: Layer) -> Layer:
    if isinstance(layer, Line):
        return replace(layer, pen=replace(layer.pen, opacity=min(1, 2 * layer.pen.opacity)))
    return replace(layer, opacity=min(1, 2.5 * layer.opacity)) if isinstance(layer, Band) else layer


def _dimmer(layer: Layer) -> Layer:
    if isinstance(layer, Line):
        return replace(layer, pen=replace(layer.pen, opacity=DIMMED * layer.pen.opacity))
    return replace(layer, opacity=DIMMED * layer.opacity) if isinstance(layer, Band) else layer
