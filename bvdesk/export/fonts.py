"""Finding installed fonts for the characters of a figure, whatever their script."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, StyleFlags

from bvdesk.charts.chart import Chart, Labels, Sheet

USUAL = "DejaVu Sans"  # comes with matplotlib
_USUAL_FILES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
MOST_NAMED = 20


@dataclass(frozen=True)
class Fonts:
    families: tuple[str, ...]  # in the order in which they are tried
    missing: str  # the characters that none of them has

    @property
    def note(self) -> str:
        """For the user; empty if all is well."""
        if not self.missing:
            return ""
        named = ", ".join(f"{character} (U+{ord(character):04X})" for character in self.missing[:MOST_NAMED])
        more = f" and {len(self.missing) - MOST_NAMED} more" if len(self.missing) > MOST_NAMED else ""
        return (
            f"No installed font has {named}{more}, so the figure shows boxes in their place. "
            "Install a font that has them, such as one of Noto's, and start bvdesk again."
        )


@dataclass(frozen=True)
class _Face:
    """An installed font, and which of the wanted characters it has."""

    path: str
    family: str
    regular: bool
    characters: frozenset[str]


def fonts_for(sheets: Iterable[Sheet], also: str = "") -> Fonts:
    text = also + "".join(text for sheet in sheets for chart in sheet.charts.values() for text in _texts(chart))
    unusual = (character for character in text if ord(character) not in _usual_codes() and _has_ink(character))
    return _covering("".join(dict.fromkeys(unusual)))


def installed_files() -> list[str]:
    """Asked of the system, since matplotlib's own list dates from its first use."""
    return sorted(font_manager.findSystemFonts())


def _texts(chart: Chart) -> Iterator[str]:
    yield from (chart.title, chart.subject, chart.x.label, chart.y.label)
    yield from (name for name, _ in chart.legend)
    yield from (name for _, name in (*chart.x.names, *chart.y.names))
    yield from (label.text for layer in chart.layers if isinstance(layer, Labels) for label in layer.labels)


def _has_ink(character: str) -> bool:
    joins_or_selects = unicodedata.category(character) == "Cf" or "VARIATION" in unicodedata.name(character, "")
    return not (character.isspace() or joins_or_selects)


@cache
def _usual_codes() -> set[int]:
    folder = Path(mpl.get_data_path(), "fonts", "ttf")
    return set.intersection(*(set(FT2Font(str(folder / name)).get_charmap()) for name in _USUAL_FILES))


@lru_cache(maxsize=64)
def _covering(wanted: str) -> Fonts:
    """Few fonts, so that one word is set in one of them. Among equals, an upright sans serif wins."""
    faces = list(_faces_with(wanted)) if wanted else []
    families, missing = [USUAL], set(wanted)
    while useful := [face for face in faces if face.characters & missing]:
        best = max(useful, key=lambda face: (face.regular, "Sans" in face.family, len(face.characters & missing)))
        _register(face.path for face in faces if face.family == best.family)
        families.append(best.family)
        missing -= best.characters
    return Fonts(tuple(families), "".join(character for character in wanted if character in missing))


def _faces_with(wanted: str) -> Iterator[_Face]:
    for path in installed_files():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):  # not a font that FreeType reads
            continue
        only_boxes = "lastresort" in font.family_name.lower().replace(" ", "")
        characters = frozenset(character for character in wanted if font.get_char_index(ord(character)))
        if characters and font.scalable and not only_boxes:
            yield _Face(path, font.family_name, font.style_flags == StyleFlags.NORMAL, characters)


def _register(paths: Iterable[str]) -> None:
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in paths:
        if path not in known:
            font_manager.fontManager.addfont(path)
