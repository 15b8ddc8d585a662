"""Colours, markers and dashes. The main hues are Okabe and Ito's, which people with colour blindness can tell apart."""

from functools import cache

import numpy as np

from bvdesk.core.samples import Array

# Overlays lie on maps, whose colours are the same in both themes.
_ON_MAPS = {
    "black": "#000000",
    "white": "#ffffff",
    "truth on a map": "#16d19e",
    "fit on a map": "#f2761b",
    "mean on a map": "#2b9be0",
    "unit": "#e6c200",
    "outline": "#8a94a0",
    "pick": "#e0379b",
    "first class": "#4b2e9e",
    "second class": "#ffc23d",
}
# One colour has one meaning. Single fits share that of variance, and the mean fit that of bias. The total has the text colour.
LIGHT = _ON_MAPS | {
    "background": "#ffffff", "text": "#1c2128", "muted": "#66707c", "frame": "#b6bec8", "grid": "#eceff3",
    "truth": "#00916a", "data": "#454f5b", "noise": "#7d8793", "bias": "#005ea8", "variance": "#d55e00", "wrong": "#b3261e",
    "purple": "#b45c9a", "amber": "#c98a00", "sky": "#3aa0dc",
    "olive": "#7f8a1e", "indigo": "#4b2e9e", "brown": "#7a4a21", "wine": "#882255",
}  # fmt: skip
DARK = _ON_MAPS | {
    "background": "#1b1f24", "text": "#e6eaef", "muted": "#98a2ae", "frame": "#4d5661", "grid": "#282e36",
    "truth": "#2fc79b", "data": "#c5ccd4", "noise": "#8f99a5", "bias": "#56aaf5", "variance": "#f5873a", "wrong": "#ff8a80",
    "purple": "#dc93c3", "amber": "#f0c445", "sky": "#a5d8f7",
    "olive": "#bcc74f", "indigo": "#9d8cf5", "brown": "#c9a27e", "wine": "#e0607e",
}  # fmt: skip

# No panel of the fits uses these, so there a colour that stands for a model stands for nothing else.
SERIES_INKS = ("purple", "olive", "indigo", "brown", "wine", "amber")
MARKERS = ("circle", "square", "triangle", "diamond", "cross", "plus")
DASHED = (4.0, 2.0)
DOTTED = (1.0, 1.6)
DASHES = ((), DASHED, DOTTED, (6.0, 2.0, 1.0, 2.0), (9.0, 3.0))

FIT_PALETTES = {  # for the maps of fits, with their titles
    "gray": "Black to white",
    "paper": "The paper's grays",
    "colour": "Blue to red",
    "classes": "Purple to gold",
}
_STOPS: dict[str, tuple[str, ...]] = {
    "gray": ("#000000", "#ffffff"),
    "paper": ("#000000", "#ffffff", "#808080"),
    "colour": ("#1f5fa8", "#8fbfe0", "#f7f7f5", "#f4b088", "#c4451c"),
    "classes": ("#8068bd", "#f7f7f5", "#f7cd6b"),
    "difference": ("#ffffff", "#aab1ba", "#f3b0a8", "#c4281c"),
    "ink": ("background", "text"),
    "bias": ("#ffffff", "#5aa7d6", "#00436b"),
    "variance": ("#ffffff", "#f0955a", "#8f2f00"),
    "amount": ("#46327e", "#2c728e", "#28ae80", "#addc30", "#fdf3a0"),
}
_CATEGORY_COLOURS = ("#9d8ad0", "#f7cd6b", "#63c5a5", "#e8a0c4", "#a5d8f7", "#c9a27e", "#d9e08a", "#b9bfc7")
CATEGORY_COUNT = len(_CATEGORY_COLOURS)
_STOPS["categories"] = tuple(colour for colour in _CATEGORY_COLOURS for _ in range(256 // CATEGORY_COUNT))


def colour_table(palette: str, theme: dict[str, str] = LIGHT) -> Array:
    """Return a palette's colours in a theme, from its low end to its high end, as (256, 4) bytes of RGBA."""
    return _interpolate(tuple(colour_of(ink, theme) for ink in _STOPS[palette]))


@cache
def _interpolate(colours: tuple[str, ...]) -> Array:
    stops = np.array([list(bytes.fromhex(colour[1:] + "ff")) for colour in colours])
    levels = np.linspace(0, 1, 256)
    stop_levels = np.linspace(0, 1, len(stops))
    channels = [np.interp(levels, stop_levels, channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.uint8)


def colour_at(palette: str, position: float) -> str:
    """Return the colour at a position from 0 to 1 along a palette, as an ink that is the same in every theme."""
    return "#" + colour_table(palette)[round(255 * position), :3].tobytes().hex()


def colour_of(ink: str, theme: dict[str, str]) -> str:
    """Return an ink's colour in a theme, as "#rrggbb"."""
    return ink if ink.startswith("#") else theme[ink]
