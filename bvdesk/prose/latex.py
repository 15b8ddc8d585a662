"""Translating LaTeX, as people type it, into the part of it that matplotlib's mathtext knows.

mathtext sets one line, wants braces around every argument, and lacks some common commands. So a formula becomes a grid, whose
cells hold pieces of mathtext and further grids. Most formulas are a single cell with a single piece.
"""

import re
import string
from collections import deque
from dataclasses import dataclass, replace
from itertools import accumulate

MAX_LENGTH = 4000  # characters
MAX_NESTING = 12  # of braces
BRACE_TIPS = {"under": "⋎", "over": "⋏"}  # mathtext has no wide braces, so a line with one of these stands for one


class FormulaError(Exception):
    """Why a formula cannot be typeset."""


Cell = tuple["str | Grid", ...]


@dataclass(frozen=True)
class Grid:
    """Rows of cells, between two delimiters. As in LaTeX, the delimiter "." is invisible."""

    alignments: str  # "l", "c" or "r" for each column, repeated as often as needed
    column_gaps: tuple[float, ...] = (1,)  # after each column, likewise repeated, in units of the font size
    left: str = "."
    right: str = "."
    rows: tuple[tuple[Cell, ...], ...] = ()

    def continues_at(self, column: int) -> bool:
        """Whether this column goes on from the one before without a gap, as the right side of an aligned equation does."""
        return column > 0 and self.column_gaps[(column - 1) % len(self.column_gaps)] == 0


_CENTRED = Grid("c")
_ALIGNED = Grid("rl", column_gaps=(0, 2))
_ENVIRONMENTS = {
    **dict.fromkeys(["aligned", "align", "split"], _ALIGNED),
    **dict.fromkeys(["gathered", "gather", "equation", "multline", "matrix", "array"], _CENTRED),
    "cases": Grid("l", left=r"\{"),
    "pmatrix": Grid("c", left="(", right=")"),
    "bmatrix": Grid("c", left="[", right="]"),
    "vmatrix": Grid("c", left="|", right="|"),
}

# What takes the place of each command. As in \newcommand, #1 and #2 are its arguments.
_MACROS = {
    **{name: rf"\{name}{{#1}}{{#2}}" for name in ("frac", "dfrac", "binom", "overset", "underset")},
    **{f"math{font}": rf"\math{font}{{#1}}" for font in ("bf", "cal", "frak", "it", "rm", "scr", "sf", "tt")},
    **{name: rf"\{name}{{#1}}" for name in ("boldsymbol", "overline", "underline", "operatorname")},
    **{name: rf"\operatorname{{{name}}}" for name in ("Var", "Cov", "Bias", "MSE", "tr", "sign")},
    **{size + side: "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "m", "r")},
    **dict.fromkeys(["displaystyle", "textstyle", "scriptstyle", "limits", "nolimits", "nonumber", "notag"], ""),
    **dict.fromkeys(["mathop", "mathrel", "mathbin"], "{#1}"),
    **dict.fromkeys(["lvert", "rvert"], r"\vert "),
    **dict.fromkeys(["lVert", "rVert"], r"\Vert "),
    **dict.fromkeys(["dotsb", "dotsc"], r"\dots "),
    "&": r"\text{&}",
    "argmax": r"\operatorname{arg}\max ",
    "argmin": r"\operatorname{arg}\min ",
    "bm": r"\boldsymbol{#1}",
    "bmod": r"\;\mathrm{mod}\;",
    "coloneqq": r"\coloneq ",
    "ge": r"\geq ",
    "gets": r"\leftarrow ",
    "gt": ">",
    "iff": r"\Longleftrightarrow ",
    "implies": r"\Longrightarrow ",
    "land": r"\wedge ",
    "le": r"\leq ",
    "lnot": r"\neg ",
    "lor": r"\vee ",
    "lt": "<",
    "operatorname*": r"\operatorname{#1}",
    "pmod": r"\quad(\mathrm{mod}\;#1)",
    "stackrel": r"\overset{#1}{#2}",
    "tag": r"\qquad(\mathrm{#1})",
    "tfrac": r"\frac{#1}{#2}",
    "xrightarrow": r"\;\overset{#1}{\longrightarrow}\;",
}
_FONTS_OF_WORDS = {  # None is upright, for which mathtext has \text
    **dict.fromkeys(["text", "textrm", "textnormal", "textsf", "mbox"]),
    "textbf": "mathbf",
    "textit": "mathit",
    "emph": "mathit",
    "texttt": "mathtt",
}
_SPELLINGS_IN_TEXT = {"{": "", "}": "", r"\,": " ", r"\;": " "}
_SPELLINGS_IN_MATH = {" ": r"\ ", "%": r"\%", "-": r"\text{-}"}  # of words in another font
# The letters of the words' own font, since those of mathtext's \mathbb are thin and slanted.
_DOUBLE_STRUCK = str.maketrans(string.ascii_uppercase + "01", "𝔸𝔹ℂ𝔻𝔼𝔽𝔾ℍ𝕀𝕁𝕂𝕃𝕄ℕ𝕆ℙℚℝ𝕊𝕋𝕌𝕍𝕎𝕏𝕐ℤ𝟘𝟙")
_TOKEN = re.compile(r"\\(?:begin|end) ?\{[^{}]*\}|\\\\(?:\[-?[\d.]+ ?[a-z]{2}\])?|\\operatorname\*|\\[a-zA-Z]+|\\.|.")
_ENVIRONMENT = re.compile(r"\\(?P<edge>begin|end) ?\{(?P<name>[^{}]*?)\*?\}")
_LEFT_AT_END = re.compile(r"\\left +(\\?\S+) *$")
UNPAIRED = r"a brace, a \left or a \right lacks its partner, or a sign such as ^ or _ has nothing after it"


def translate(source: str, is_display: bool) -> Grid:
    """Translate a formula. Raises FormulaError, also for one that would keep mathtext busy for long."""
    if len(source) > MAX_LENGTH:
        raise FormulaError(f"it is longer than {MAX_LENGTH:,} characters")
    tokens = _TOKEN.findall(" ".join(source.split()))
    if max(accumulate({"{": 1, "}": -1}.get(token, 0) for token in tokens), default=0) > MAX_NESTING:
        raise FormulaError(f"its braces are nested more than {MAX_NESTING} deep")
    rows = _Reader(tokens).rows(environment=None, is_display=is_display)
    return replace(_ALIGNED if any(len(row) > 1 for row in rows) else _CENTRED, rows=rows)


class _Reader:
    """Takes tokens from the front, and gives their translation. With `is_display`, fractions are large."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = deque(tokens)

    def rows(self, environment: str | None, is_display: bool) -> tuple[tuple[Cell, ...], ...]:
        """Read up to the end of an environment, or else of the formula."""
        rows: list[list[list[str | Grid]]] = [[[""]]]  # each cell ends with a piece of mathtext
        ended = None
        while ended is None and (token := self._peek()):
            cell = rows[-1][-1]
            if edge := _ENVIRONMENT.fullmatch(token):
                self._tokens.popleft()
                if edge["edge"] == "end":
                    ended = edge["name"]
                else:
                    cell += self._environment(edge["name"], str(cell.pop()), is_display)
            elif token.startswith("\\\\"):
                self._tokens.popleft()
                rows.append([[""]])
            elif self._accept("&"):
                rows[-1].append([""])
            else:
                cell[-1] = f"{cell[-1]}{self.item(is_display)}"
        if ended != environment:
            name = environment or ended
            raise FormulaError(rf"\begin{{{name}}} and \end{{{name}}} must come as a pair")
        if len(rows) > 1 and rows[-1] == [[""]]:
            rows.pop()
        return tuple(tuple(map(tuple, row)) for row in rows)

    def _environment(self, name: str, before: str, is_display: bool) -> Cell:
        r"""Read an environment, which takes over a \left and a \right around it. Return it with what stands beside it."""
        if name not in _ENVIRONMENTS:
            raise FormulaError(f"bvdesk knows the environments {', '.join(sorted(_ENVIRONMENTS))}, but not {name}")
        grid = _ENVIRONMENTS[name]
        if name == "array":
            grid = replace(grid, alignments=re.sub("[^lcr]", "", self._words()) or "c")
        grid = replace(grid, rows=self.rows(name, is_display and grid.left == "."))
        if (left := _LEFT_AT_END.search(before)) and self._accept(r"\right"):
            grid = replace(grid, left=left[1], right=self._argument(is_display).strip())
            before = before[: left.start()]
        return before, grid, ""

    def item(self, is_display: bool) -> str:
        """Read a character, a group, or a command with its arguments."""
        token = self._take()
        if token == "{":
            return f"{{{self._up_to('}', is_display)}}}"
        if token in ("^", "_"):
            return f"{token}{{{self._argument(is_display=False)}}}"
        if token == "&" or _ENVIRONMENT.fullmatch(token):
            raise FormulaError(f"{token} cannot stand inside braces")
        if token.startswith("\\"):
            return self._command(token[1:], is_display)
        return r"\%" if token == "%" else token  # it starts no comment

    def _command(self, name: str, is_display: bool) -> str:
        match name:
            case "frac" if is_display:
                translated = self._expand(_MACROS["dfrac"], is_display=False)
            case "sum" | "prod" | "min" | "max" if not is_display and self._peek() in ("_", "^"):
                translated = rf"{{\{name}}}"  # which puts its limits beside it
            case "mathbb" | "mathbbm" | "mathds" | "E" | "N" | "R":
                letters = self._words() if name.startswith("math") else name
                translated = _translate_words(letters.strip().translate(_DOUBLE_STRUCK), font=None)
            case "sqrt":
                index = f"[{self._up_to(']', is_display=False)}]" if self._accept("[") else ""
                translated = rf"\sqrt{index}{{{self._argument(is_display)}}}"
            case "underbrace" | "overbrace":
                translated = self._brace(name.removesuffix("brace"), is_display)
            case "label" | "color" | "textcolor":  # the terms' names have the only colours
                self._words()
                translated = ""
            case _ if name in _FONTS_OF_WORDS:
                translated = _translate_words(self._words(), _FONTS_OF_WORDS[name])
            case _:
                translated = self._expand(_MACROS.get(name, rf"\{name} "), is_display)
        return translated

    def _expand(self, macro: str, is_display: bool) -> str:
        return re.sub(r"#\d", lambda _: self._argument(is_display), macro)

    def _brace(self, side: str, is_display: bool) -> str:
        """Read what has a brace "under" or "over" it, and the brace's label."""
        braced = rf"\{side}set{{\text{{{BRACE_TIPS[side]}}}}}{{\{side}line{{{self._argument(is_display)}}}}}"
        has_label = self._accept("_" if side == "under" else "^")
        return rf"\{side}set{{{self._argument(is_display=False)}}}{{{braced}}}" if has_label else braced

    def _argument(self, is_display: bool) -> str:
        """Read what stands in braces, or else one item."""
        return self._up_to("}", is_display) if self._accept("{") else self.item(is_display)

    def _up_to(self, closing: str, is_display: bool) -> str:
        items = []
        while not self._accept(closing):
            items.append(self.item(is_display))
        return "".join(items)

    def _words(self) -> str:
        """Read an argument as it was typed."""
        if not self._accept("{"):
            return self._take()
        tokens = []
        depth = 1
        while depth:
            tokens.append(self._take())
            depth += {"{": 1, "}": -1}.get(tokens[-1], 0)
        return "".join(tokens[:-1])

    def _peek(self) -> str:
        """Skip a space, and return the next token without taking it. At the end, it is empty."""
        if self._tokens and self._tokens[0] == " ":
            self._tokens.popleft()
        return self._tokens[0] if self._tokens else ""

    def _accept(self, token: str) -> bool:
        """Take the next token if it is this one, and return whether it was."""
        is_next = self._peek() == token
        if is_next:
            self._tokens.popleft()
        return is_next

    def _take(self) -> str:
        if not self._tokens:
            raise FormulaError(UNPAIRED)
        return self._tokens.popleft()


def _translate_words(words: str, font: str | None) -> str:
    r"""Translate the argument of a command such as \text, in which mathematics may stand between dollar signs."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(words):
        if token == "$":
            parts.append([])
        else:
            parts[-1].append(token)
    return "".join(
        _Reader(["{", *tokens, "}"]).item(is_display=False) if index % 2 else _set_in_font(tokens, font)
        for index, tokens in enumerate(parts)
    )


def _set_in_font(tokens: list[str], font: str | None) -> str:
    if font:
        spelled = "".join(_SPELLINGS_IN_MATH.get(token, token) for token in tokens)
        return rf"\{font}{{{spelled}}}"
    for token in tokens:
        if re.match(r"\\[a-zA-Z]", token):
            raise FormulaError(rf"{token} needs dollar signs around it inside \text")
    spelled = "".join(_SPELLINGS_IN_TEXT.get(token, token) for token in tokens)
    return rf"\text{{{spelled}}}" if spelled else ""
