"""The versions of a chart as images."""

import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bvdesk.core.threads import map_behind
from bvdesk.export.interactive.frames.parts import with_steady_scales
from bvdesk.export.interactive.frames.records import Image
from bvdesk.export.pictures import SHOWN_DPI, Piece, lay_out_piece

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

DPI = 182  # 1.4 pixels for each that is shown, and nearly two on a phone
FLAT_MAP_WIDTH = 4.6  # inches. The type of a wider one is too small on a phone
WEBP_QUALITY = 65
WEBP_EFFORT = 2  # from 0 to 6. More takes twice as long, and saves little


def paint_versions(pieces: Sequence[Piece]) -> Iterator[Image]:
    """Draw the versions of one kind of part at one size, with scales and plot areas that do not move."""
    steady = with_steady_scales(pieces)
    sheets = [piece.sheet for piece in steady]
    printout = lay_out_piece(max(steady, key=_length_of_texts), DPI, FLAT_MAP_WIDTH).with_fonts_for(sheets)
    printout.warn_of_text()
    yield from map_behind(_encode, printout.to_images(printout.frames([[sheet] for sheet in sheets])))


def _encode(pixels: "Pixels") -> Image:
    buffer = io.BytesIO()
    pixels.save(buffer, "WEBP", quality=WEBP_QUALITY, method=WEBP_EFFORT)
    width, height = (round(side * SHOWN_DPI / DPI) for side in pixels.size)
    return Image(buffer.getvalue(), "image/webp", width, height)


def _length_of_texts(piece: Piece) -> int:
    charts = piece.sheet.charts.values()
    return sum(len(text) for chart in charts for text in (chart.title, chart.subject, *dict(chart.legend)))
