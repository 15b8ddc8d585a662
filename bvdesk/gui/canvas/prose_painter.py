"""An author's words, measured and painted by Qt. Formulas are outlines, so they are sharp at any scale."""

from functools import lru_cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QGuiApplication, QPainter, QPainterPath

from bvdesk.gui.widgets.theme import Theme
from bvdesk.prose.blocks import Style
from bvdesk.prose.lines import PlacedFormula, ProseLayout
from bvdesk.prose.outlines import Outline


@lru_cache(maxsize=8192)
def measure(text: str, style: Style, size: float) -> float:
    """Return the width of a text at a font size, both in pixels."""
    return QFontMetricsF(_font(style, size)).horizontalAdvance(text)


def paint_prose(painter: QPainter, layout: ProseLayout, corner: QPointF, theme: Theme) -> None:
    """Paint words that have been laid out, from their top left corner."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(corner)
    for text in layout.texts:
        painter.setFont(_font(text.style, layout.size))
        painter.setPen(theme.colour(text.style.ink))
        painter.drawText(QPointF(text.x, round(text.baseline)), text.text)
    for formula in layout.formulas:
        _paint_formula(painter, formula, theme)
    painter.restore()


@lru_cache(maxsize=256)
def _font(style: Style, size: float) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if style.is_code else QGuiApplication.font()
    font.setPixelSize(max(round(size), 1))
    font.setBold(style.is_bold)
    font.setItalic(style.is_italic)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # so that the widths of words add up
    return font


def _paint_formula(painter: QPainter, formula: PlacedFormula, theme: Theme) -> None:
    painter.save()
    painter.translate(formula.x, round(formula.baseline))
    painter.scale(formula.size, formula.size)
    for shape, path in zip(formula.outline.shapes, _paths_of(formula.outline), strict=True):
        painter.fillPath(path, theme.colour(shape.ink or formula.ink))
    painter.restore()


@lru_cache(maxsize=4096)
def _paths_of(outline: Outline) -> list[QPainterPath]:
    """Convert each of an outline's shapes from matplotlib's path to Qt's."""
    paths = []
    for _, source in outline.shapes:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for coordinates, code in source.iter_segments(simplify=False):
            match code:
                case source.MOVETO:
                    path.moveTo(*coordinates)
                case source.LINETO:
                    path.lineTo(*coordinates)
                case source.CURVE3:
                    path.quadTo(*coordinates)
                case source.CURVE4:
                    path.cubicTo(*coordinates)
                case source.CLOSEPOLY:
                    path.closeSubpath()
        paths.append(path)
    return paths
