"""Installed fonts for the characters of a figure, whatever their script."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, StyleFlags

from bvdesk.charts.chart import Chart, Labels
from bvdesk.charts.sheet import Sheet

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib
CODE_FAMILY = "DejaVu Sans Mono"  # and so does this
# The font for characters that no other has. matplotlib warns at each of them, unless it is asked for this font by name.
LAST_RESORT_FAMILY = "Last Resort High-Efficiency"
_DEFAULT_FILES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
MAX_LISTED_CHARACTERS = 20

_fallback_families: set[str] = set()  # that have been chosen for characters which the default lacks


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Drop matplotlib's remark that a fallback font has no bold face. Its regular one serves."""
    return not any(family in record.getMessage() for family in _fallback_families.copy())


logging.getLogger(font_manager.__name__).addFilter(_is_worth_logging)


@dataclass(frozen=True)
class Fonts:
    """The font families that a figure needs."""

    families: tuple[str, ...]  # in the order in which they are tried
    missing: str  # the characters that none of them has

    @property
    def note(self) -> str:
        """A message for the user about the missing characters, which is empty if there are none."""
        if not self.missing:
            return ""
        listed = ", ".join(f"{char} (U+{ord(char):04X})" for char in self.missing[:MAX_LISTED_CHARACTERS])
        if len(self.missing) > MAX_LISTED_CHARACTERS:
            listed += f" and {len(self.missing) - MAX_LISTED_CHARACTERS} more"
        return (
            f"No installed font has {listed}, so the figure shows boxes in their place. "
            "Install a font that has them, such as one of Noto's, and start bvdesk again."
        )


@dataclass(frozen=True)
class _Face:
    """An installed font, and which of the wanted characters it has."""

    path: str
    family: str
    is_regular: bool
    characters: frozenset[str]


def find_fonts(sheets: Iterable[Sheet], other_text: str = "") -> Fonts:
    """Find fonts for all the text on some sheets."""
    charts = [chart for sheet in sheets for chart in sheet.charts.values()]
    characters = dict.fromkeys(other_text + "".join(text for chart in charts for text in _texts_of(chart)))
    wanted = "".join(char for char in characters if ord(char) not in _default_code_points() and _is_visible(char))
    return _choose_fonts(wanted)


def installed_files() -> list[str]:
    """Ask the system for its font files, since matplotlib's own list dates from its first use."""
    return sorted(font_manager.findSystemFonts())


def _texts_of(chart: Chart) -> Iterator[str]:
    yield from (chart.title, chart.subject, chart.x.label, chart.y.label)
    yield from (name for name, _ in chart.legend)
    yield from (name for _, name in (*chart.x.fixed_ticks, *chart.y.fixed_ticks))
    yield from (label.text for layer in chart.layers if isinstance(layer, Labels) for label in layer.labels)


def _is_visible(char: str) -> bool:
    is_joiner_or_selector = unicodedata.category(char) == "Cf" or "VARIATION" in unicodedata.name(char, "")
    return not (char.isspace() or is_joiner_or_selector)


@cache
def _default_code_points() -> set[int]:
    folder = Path(mpl.get_data_path(), "fonts", "ttf")
    return set.intersection(*(set(FT2Font(str(folder / name)).get_charmap()) for name in _DEFAULT_FILES))


@lru_cache(maxsize=64)
def _choose_fonts(wanted: str) -> Fonts:
    """Cover the characters with few fonts, so that one word is set in one font. An upright sans serif is preferred."""
    faces = list(_find_faces(wanted)) if wanted else []
    families = [DEFAULT_FAMILY]
    missing = set(wanted)
    while useful := [face for face in faces if face.characters & missing]:
        best = max(useful, key=lambda face: (face.is_regular, "Sans" in face.family, len(face.characters & missing)))
        _register_fonts(face.path for face in faces if face.family == best.family)
        families.append(best.family)
        missing -= best.characters
    if missing:
        families.append(LAST_RESORT_FAMILY)
    _fallback_families.update(families[1:])
    return Fonts(tuple(families), "".join(char for char in wanted if char in missing))


def _find_faces(wanted: str) -> Iterator[_Face]:
    for path in installed_files():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):  # not a font that FreeType reads
            continue
        has_only_boxes = "lastresort" in font.family_name.lower().replace(" ", "")
        characters = frozenset(char for char in wanted if font.get_char_index(ord(char)))
        if characters and font.scalable and not has_only_boxes:
            yield _Face(path, font.family_name, font.style_flags == StyleFlags.NORMAL, characters)


def _register_fonts(paths: Iterable[str]) -> None:
    registered = {font.fname for font in font_manager.fontManager.ttflist}
    for path in paths:
        if path not in registered:
            font_manager.fontManager.addfont(path)
