"""Colours, markers and dashes. The main hues are Okabe and Ito's, which people with colour blindness can tell apart."""

from functools import cache

import numpy as np

from bvdesk.samples import Array

# Overlays lie on maps, whose grays are the same in both themes.
_ON_MAPS = {
    "black": "#000000",
    "white": "#ffffff",
    "boundary": "#e69f00",
    "own": "#2b9be0",
    "unit": "#00b884",
    "pick": "#e0379b",
}
LIGHT = _ON_MAPS | {
    "paper": "#ffffff", "text": "#1c2128", "muted": "#66707c", "frame": "#b6bec8", "grid": "#eceff3",
    "blue": "#0072b2", "red": "#d55e00", "green": "#009e73", "purple": "#b45c9a", "amber": "#c98a00", "sky": "#3aa0dc",
    "olive": "#7f8a1e", "indigo": "#4b2e9e", "brown": "#7a4a21", "wine": "#882255",
}  # fmt: skip
DARK = _ON_MAPS | {
    "paper": "#1b1f24", "text": "#e6eaef", "muted": "#98a2ae", "frame": "#4d5661", "grid": "#282e36",
    "blue": "#56b4e9", "red": "#f5873a", "green": "#2fc79b", "purple": "#dc93c3", "amber": "#f0c445", "sky": "#a5d8f7",
    "olive": "#bcc74f", "indigo": "#9d8cf5", "brown": "#c9a27e", "wine": "#e0607e",
}  # fmt: skip

# No panel beside the curves uses these, so a colour that stands for a model stands for nothing else.
SERIES_INKS = ("purple", "olive", "indigo", "brown", "green", "wine")
MARKERS = ("circle", "square", "triangle", "diamond", "cross", "plus")
DASHED, DOTTED = (4.0, 2.0), (1.0, 1.6)
DASHES = ((), DASHED, DOTTED, (6.0, 2.0, 1.0, 2.0), (9.0, 3.0))

FIT_PALETTES = {"gray": "Black to white", "paper": "The paper's grays", "colour": "Blue to red"}
_STOPS = {
    "gray": ("#000000", "#ffffff"),
    "paper": ("#000000", "#ffffff", "#808080"),
    "colour": ("#1f5fa8", "#8fbfe0", "#f7f7f5", "#f4b088", "#c4451c"),
    "ink": ("#ffffff", "#000000"),
}


@cache
def colour_table(palette: str) -> Array:
    """(256, 4) bytes of RGBA, from the low end of a scale to the high."""
    stops = np.array([list(bytes.fromhex(colour[1:] + "ff")) for colour in _STOPS[palette]])
    levels, places = np.linspace(0, 1, 256), np.linspace(0, 1, len(stops))
    return np.column_stack([np.interp(levels, places, channel) for channel in stops.T]).round().astype(np.uint8)
