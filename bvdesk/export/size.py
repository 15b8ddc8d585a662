"""The size, the style and the theme of an exported figure."""

from dataclasses import dataclass, replace
from numbers import Integral

from bvdesk.charts.style import DARK, LIGHT
from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import describe_unknown, format_value

STYLES = {"paper": "For a paper", "slide": "A slide, 16:9"}
THEMES = {"light": LIGHT, "dark": DARK}
POINTS_PER_INCH = 72
MIN_DPI = 30
FIGURE_DPI = {"paper": 300, "slide": 144}  # by default, a slide is 1920 pixels wide
ANIMATION_DPI = {"paper": 128, "slide": 96}

SLIDE_WIDTH = 40 / 3  # inches, as presentation programs have it
SLIDE_ASPECT = 9 / 16
SLIDE_MAGNIFICATION = 2.3  # a slide is laid out like a small figure; this takes its smallest type from 7 points to 16


@dataclass(frozen=True)
class Size:
    """The size of a figure, in inches, its style and its theme, and which of its pages is wanted.

    What is left out is chosen to suit the figure. A slide of another width is the same picture, scaled.
    """

    width: float | None = None
    height: float | None = None
    dpi: float | None = None
    style: str = "paper"
    theme: str = "light"
    page: int | None = None  # from 1

    def __post_init__(self) -> None:
        _check_range("width", self.width, 2, 60, " inches")
        _check_range("height", self.height, 1, 60, " inches")
        _check_range("dpi", self.dpi, MIN_DPI, 2400)
        if self.style not in STYLES:
            raise SettingError("style", describe_unknown("style", self.style, STYLES))
        if self.theme not in THEMES:
            raise SettingError("theme", describe_unknown("theme", self.theme, THEMES))
        if self.page is not None and not (isinstance(self.page, Integral) and self.page >= 1):
            raise SettingError("page", f"must be a whole number from 1, not {format_value(self.page)}.")
        if self.is_slide and self.height:
            raise SettingError("height", "cannot be chosen for a slide, which is 16:9.")

    @property
    def is_slide(self) -> bool:
        return self.style == "slide"

    @property
    def resolution(self) -> float:
        """The dpi that was chosen, or else the style's default."""
        return self.dpi or FIGURE_DPI[self.style]

    def for_animation(self) -> "Size":
        """Copy the size, with an animation's lower default for the dpi."""
        return replace(self, dpi=self.dpi or ANIMATION_DPI[self.style])


def _check_range(name: str, value: float | None, low: int, high: int, unit: str = "") -> None:
    if value is not None and not low <= value <= high:
        raise SettingError(name, f"must be from {low} to {high}{unit}, not {value}.")
