"""The type of exported pages: its sizes, in points, and how matplotlib sets and measures it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from threading import RLock
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from bvdesk.charts.layout.text import Font, Metrics
from bvdesk.export.fonts import CODE_FAMILY, DEFAULT_FAMILY
from bvdesk.prose.blocks import PLAIN, Style

POINTS_PER_PIXEL = 0.62  # a pen's sizes are in pixels of a screen
FONT_SIZES = {Font.TITLE: 8.0, Font.AXIS_LABEL: 7.5, Font.SMALL: 7.0}
LINE_HEIGHTS = {Font.TITLE: 10.5, Font.AXIS_LABEL: 9.0, Font.SMALL: 8.4}
TICK_LENGTH = 2.0

_DEFAULTS: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key}
_style_lock = RLock()  # matplotlib's settings are global


@contextmanager
def plain_style(families: Sequence[str] = (DEFAULT_FAMILY,)) -> Iterator[None]:
    """Use matplotlib's defaults, and keep real text in SVG and PDF, whatever the user's matplotlib settings are."""
    settings = _DEFAULTS | {
        "svg.fonttype": "none",
        "svg.hashsalt": "bvdesk",
        "pdf.fonttype": 42,
        "font.family": [*families, "sans-serif"],
        "image.composite_image": False,
    }
    with _with_settings(settings):
        yield


@contextmanager
def unhinted_text() -> Iterator[None]:
    """Do not fit letters to the pixels, or a text would not be as wide in a coarse picture as it was measured."""
    with _with_settings({"text.hinting": "no_hinting"}):
        yield


@contextmanager
def _with_settings(settings: dict[Any, Any]) -> Iterator[None]:
    """Do as `rc_context` does, for these settings alone. That validates all 300, which is too slow for each frame."""

    def apply(wanted: dict[Any, Any]) -> None:
        mpl.rcParams.update({key: value for key, value in wanted.items() if mpl.rcParams[key] != value})

    with _style_lock:
        former = {key: mpl.rcParams[key] for key in settings}
        try:
            apply(settings)
            yield
        finally:
            apply(former)


def literal(text: str) -> str:
    """Escape a text's dollar signs, between which matplotlib would read mathematics."""
    return text.replace("$", r"\$")


def font_weight(font: Font) -> str:
    return "bold" if font is Font.TITLE else "normal"


def font_of(style: Style, size: float, families: Sequence[str]) -> FontProperties:
    return FontProperties(
        family=[*([CODE_FAMILY] if style.is_code else []), *families, "sans-serif"],
        style="italic" if style.is_italic else "normal",
        weight="bold" if style.is_bold else "normal",
        size=size,
    )


def text_width(families: tuple[str, ...], text: str, style: Style, size: float) -> float:
    """Measure how far a text advances, with any spaces at its ends."""
    return size * (_unit_width(f"|{text}|", style, families) - _unit_width("||", style, families))


@lru_cache(maxsize=8192)
def _unit_width(text: str, style: Style, families: tuple[str, ...]) -> float:
    with _style_lock:
        return text_to_path.get_text_width_height_descent(text, font_of(style, 1, families), ismath=False)[0]


@lru_cache(maxsize=8)
def chart_metrics(families: tuple[str, ...], is_slide: bool) -> Metrics:
    """Give the measurements of charts. A slide has narrower margins, and no type that is smaller than the ticks'."""

    @lru_cache(maxsize=4096)
    def width_of(text: str, font: Font) -> float:
        style = Style(is_bold=True) if font is Font.TITLE else PLAIN
        return text_width(families, text, style, FONT_SIZES[font])

    metrics = Metrics(
        width_of,
        LINE_HEIGHTS,
        padding=4,
        gap=3,
        tick_length=TICK_LENGTH,
        sample_length=16,
        bar_width=6,
        pixel=POINTS_PER_PIXEL,
    )
    return replace(metrics, padding=2.5, min_type_scale=1) if is_slide else metrics
