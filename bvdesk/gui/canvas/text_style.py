"""The screen's fonts for charts, and their measurements for the layout."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF

from bvdesk.charts.layout.text import Font, Metrics

SMALL_TYPE = 0.88  # of the size of a title
SMALL_TYPE_MAGNIFIED = 0.95
SAMPLE_GROWTH = 0.7  # a legend's samples grow by this power of the magnification


class TextStyle(NamedTuple):
    """The fonts of a sheet's charts at one magnification."""

    fonts: dict[Font, QFont]
    metrics: Metrics


def text_style(font: QFont, magnification: float = 1) -> TextStyle:
    """Make the charts' fonts from a widget's. The same arguments give the same object, by which layouts are cached."""
    return _make_text_style(font.toString(), magnification)


@lru_cache(maxsize=32)
def _make_text_style(font_description: str, magnification: float) -> TextStyle:
    title = QFont()
    title.fromString(font_description)
    small = QFont(title)
    size = magnification * title.pointSizeF()
    title.setPointSizeF(size)
    title.setWeight(QFont.Weight.DemiBold)
    small.setPointSizeF(size * (SMALL_TYPE if magnification == 1 else SMALL_TYPE_MAGNIFIED))
    fonts = {Font.TITLE: title, Font.AXIS_LABEL: small, Font.SMALL: small}
    font_metrics = {role: QFontMetricsF(font) for role, font in fonts.items()}
    line_heights = {role: font_metrics[role].height() for role in fonts}

    @lru_cache(maxsize=4096)
    def text_width(text: str, font: Font) -> float:
        return font_metrics[font].horizontalAdvance(text)

    sample_length = 24 * magnification**SAMPLE_GROWTH
    metrics = Metrics(
        text_width,
        line_heights,
        padding=1,
        gap=4,
        tick_length=3,
        sample_length=sample_length,
        bar_width=8,
        is_screen=True,
    )
    return TextStyle(fonts, metrics)
