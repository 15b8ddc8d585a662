"""Pages as matplotlib figures, and those as PNG, SVG or PDF.

`bvdesk.charts.layout` places everything, in points, so every resolution gives the same picture.
"""

import io
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.page import PageLayout
from bvdesk.charts.layout.passages import Passage
from bvdesk.charts.style import colour_of
from bvdesk.core.cancel import checkpoint
from bvdesk.export.fonts import CODE_FAMILY, DEFAULT_FAMILY
from bvdesk.export.matplotlib_charts import ChartPainter, fractions_of
from bvdesk.export.size import POINTS_PER_INCH
from bvdesk.export.typeface import font_of, literal, plain_style, text_width, unhinted_text
from bvdesk.prose.outlines import Outline

NOTEBOOK_DPI = 130
# Where each format's metadata has the program's name, the origin and the alt text. An SVG has the last as an element.
_METADATA_KEYS = {
    "png": ("Software", "Description", "Comment"),
    "svg": ("Creator", "Description"),
    "pdf": ("Creator", "Subject", "Keywords"),
}

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SVG_OPENING = re.compile(r"<svg\b[^>]*>(?:\s*<title>[^<]*</title>)?")


class PageFigure(Figure):
    """A figure that a notebook shows as a picture, which it does for a plain one only once pyplot has been used."""

    alt_text = ""

    def draw(self, renderer: RendererBase) -> None:
        """Set the text as it was measured, also when a caller shows or saves the figure."""
        with unhinted_text():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        with plain_style():
            self.savefig(buffer, format="png", dpi=NOTEBOOK_DPI)
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Give a notebook the picture's alt text, whichever formatter draws the picture."""
        return {}, {"image/png": {"alt": self.alt_text}}


def draw_figure(page: PageLayout, families: tuple[str, ...], magnification: float, theme: dict[str, str]) -> PageFigure:
    """Draw a page, enlarged by `magnification`, type and lines and all."""
    inches = magnification / POINTS_PER_INCH
    with plain_style(families):
        figure = PageFigure((inches * page.frame.width, inches * page.frame.height), facecolor=theme["background"])
        figure.alt_text = page.description
        for passage in page.passages:
            _paint_passage(figure, passage, page.frame, families, magnification, theme)
        painter = ChartPainter(figure, page.frame, magnification, theme)
        for sheet, layout in page.sheets:
            painter.paint_sheet(sheet, layout)
        if page.picture:
            axes = painter.add_axes(page.picture.box)
            axes.imshow(page.picture.picture.pixels(), aspect="auto")
            axes.set_axis_off()
    return figure


def _paint_passage(
    figure: Figure, passage: Passage, frame: Box, families: tuple[str, ...], scale: float, theme: dict[str, str]
) -> None:
    prose = passage.prose
    for run in prose.texts:
        text = run.text.lstrip()  # viewers of an SVG differ on spaces that lead
        indent = text_width(families, run.text.removesuffix(text), run.style, prose.size)
        figure.text(
            *fractions_of(frame, passage.left + run.x + indent, passage.top + run.baseline),
            literal(text.rstrip()),
            font=font_of(run.style, scale * prose.size, families),
            color=colour_of(run.style.ink, theme),
        )
    to_figure = Affine2D().scale(1 / frame.width, -1 / frame.height).translate(0, 1) + figure.transFigure
    for formula in prose.formulas:
        to_page = Affine2D().scale(formula.size).translate(passage.left + formula.x, passage.top + formula.baseline)
        _paint_outline(figure, formula.outline, to_page + to_figure, formula.ink, theme)


def _paint_outline(figure: Figure, outline: Outline, transform: Transform, ink: str, theme: dict[str, str]) -> None:
    for shape in outline.shapes:
        colour = colour_of(shape.ink or ink, theme)
        figure.add_artist(PathPatch(shape.path, transform=transform, color=colour, linewidth=0, snap=False))


def encode_formula(outline: Outline, size: float, theme: dict[str, str]) -> bytes:
    """Draw a formula alone as a PNG, with a font size in pixels."""
    pixels = np.ceil([size * outline.width, size * (outline.ascent + outline.descent)]).clip(min=1)
    buffer = io.BytesIO()
    with plain_style():
        figure = Figure(tuple(pixels), dpi=1)
        to_pixels = Affine2D().translate(0, -outline.descent).scale(size, -size)
        _paint_outline(figure, outline, to_pixels, "text", theme)
        figure.savefig(buffer, format="png", transparent=True)
    return buffer.getvalue()


def encode_figure(figure: PageFigure, file_format: str, dpi: float, title: str, origin: str) -> bytes:
    """Encode a figure as "png", "svg" or "pdf", with `origin` and its alt text in the file's metadata."""
    if file_format == "pdf":
        return encode_pdf([figure], title, origin, dpi)
    buffer = io.BytesIO()
    with plain_style():
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=_metadata(file_format, [figure], title, origin))
    if file_format == "png":
        return buffer.getvalue()
    description = f"\n <desc>{escape(figure.alt_text)}</desc>"
    svg = _SVG_OPENING.sub(lambda opening: opening[0] + description, buffer.getvalue().decode(), count=1)
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", svg).encode()


def rasterise(figure: PageFigure, dpi: float) -> Image.Image:
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    with plain_style():
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def encode_pdf(figures: Sequence[PageFigure], title: str, origin: str, dpi: float) -> bytes:
    """Encode figures as the pages of one PDF. `dpi` is for their smooth maps and their pictures."""
    buffer = io.BytesIO()
    with plain_style():
        _choose_pdf_font_type(figures)
        with PdfPages(buffer, metadata=_metadata("pdf", figures, title, origin)) as pdf:
            for figure in figures:
                checkpoint()
                pdf.savefig(figure, dpi=dpi)
    return buffer.getvalue()


def _metadata(file_format: str, figures: Sequence[PageFigure], title: str, origin: str) -> dict[str, str]:
    alt_text = figures[0].alt_text
    if len(figures) > 1:
        alt_text = "\n".join(f"Page {number}: {figure.alt_text}" for number, figure in enumerate(figures, 1))
    return {"Title": title, **dict(zip(_METADATA_KEYS[file_format], ("bvdesk", origin, alt_text), strict=False))}


def _choose_pdf_font_type(figures: Iterable[Figure]) -> None:
    """Fonts other than matplotlib's own may not be TrueType. Type 3 holds the outlines of any."""
    texts = (text for figure in figures for text in figure.findobj(Text))
    if any(set(text.get_fontfamily()) - {DEFAULT_FAMILY, CODE_FAMILY, "sans-serif"} for text in texts):
        mpl.rcParams["pdf.fonttype"] = 3
