"""Formulas as outlines, blocks as lines, and both as HTML."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from matplotlib.transforms import Bbox

from bvdesk.prose.blocks import Formula, Text, map_spans, plain, spans_of
from bvdesk.prose.formulas import DISPLAY_SCALE, formula_mistakes, typeset
from bvdesk.prose.lines import fit_prose, layout_prose
from bvdesk.prose.parsing import parse
from bvdesk.prose.placeholders import fill
from bvdesk.prose.terms import colour_terms
from bvdesk.prose.web import HtmlWriter


def measure(text, style, size):
    return len(text) * size / 2


def lines_of(text, characters):
    lines = {}
    for placed in layout_prose(parse(text), 5 * characters, 10, measure).texts:
        lines[placed.baseline] = lines.get(placed.baseline, "").ljust(round(placed.x / 5)) + placed.text
    return list(lines.values())


def test_an_outline_is_matplotlibs_own_with_y_pointing_down():
    source = r"\sqrt{x_i} + \frac{a}{b}"
    outline = typeset(Formula(source))
    font = FontProperties(family="DejaVu Sans", math_fontfamily="dejavusans")
    expected = TextPath((0, 0), f"${source}$", size=1, prop=font).get_extents()
    found = outline.shapes[0].path.get_extents()
    np.testing.assert_allclose(found.extents, [expected.x0, -expected.y1, expected.x1, -expected.y0], atol=0.01)
    np.testing.assert_allclose([outline.ascent, outline.descent], [-found.y0, found.y1], atol=0.15)


def points_of(source, is_display=False):
    return np.concatenate([shape.path.vertices for shape in typeset(Formula(source, is_display=is_display)).shapes])


def boxes_of(source):
    """The box of each contour, in the order of the source."""
    return [
        Bbox([each.min(axis=0), each.max(axis=0)]) for each in typeset(Formula(source)).shapes[0].path.to_polygons()
    ]


@pytest.mark.parametrize(
    ("typed", "mathtext"),
    [
        (r"a \le b \land c", r"a \leq b \wedge c"),
        (r"\big(5%\big) \label{eq:a_b} \nonumber", r"(5\%)"),
        (r"\tfrac12 \frac\lambda n \sqrt[3]2", r"\frac{1}{2} \frac{\lambda}{n} \sqrt[3]{2}"),
        (r"\mathbf x^\mathsf T \hat{\bm\beta}", r"\mathbf{x}^{\mathsf{T}} \hat{\boldsymbol{\beta}}"),
        (r"\text {if $x>0$} \textbf{a b}", r"\text{if }x>0 \mathbf{a\ b}"),
        (r"\mathbb E \R", r"\text{𝔼ℝ}"),
        (r"\operatorname*{Var} \sum_i \sum\limits_i", r"\operatorname{Var} {\sum}_i \sum_i"),
        (r"\begin{equation*} a \\ \end{equation*}", "a"),
    ],
)
def test_common_latex_looks_like_its_spelling_in_mathtext(typed, mathtext):
    font = FontProperties(family="DejaVu Sans", math_fontfamily="dejavusans")
    expected = TextPath((0, 0), f"${mathtext}$", size=1, prop=font)
    (shape,) = typeset(Formula(typed)).shapes
    assert len(shape.path.to_polygons()) == len(expected.to_polygons())
    assert shape.path.get_extents().size == pytest.approx(expected.get_extents().size, abs=0.01)


def test_only_the_outermost_fractions_of_a_display_formula_are_large():
    found = points_of(r"\frac{\frac12}{e^{\frac12}}", is_display=True)
    np.testing.assert_allclose(found, DISPLAY_SCALE * points_of(r"\dfrac{\tfrac12}{e^{\tfrac12}}"))


@pytest.mark.parametrize(
    "source", [r"\begin{aligned} xxx &= y \\[2pt] x &= yyy \end{aligned}", r"xxx &= y \\ x &= yyy"]
)
def test_the_signs_of_aligned_equations_stand_below_each_other(source):
    boxes = boxes_of(source)
    first, second = boxes[:6], boxes[6:]  # an equals sign has two contours
    assert first[3].x0 == pytest.approx(second[1].x0, abs=0.01) and first[2].x1 == pytest.approx(second[0].x1, abs=0.02)
    assert max(box.y1 for box in first) < min(box.y0 for box in second)


@pytest.mark.parametrize(
    "source",
    [r"\begin{cases} x & y \\ xxx & y \end{cases}", r"\left[ \begin{array}{ll} x & y \\ xxx & y \end{array} \right."],
)
def test_a_delimiter_spans_the_rows_beside_it(source):
    delimiter, *letters = boxes_of(source)
    assert all(delimiter.x1 < box.x0 and delimiter.y0 < box.y0 and box.y1 < delimiter.y1 + 0.05 for box in letters)
    assert (letters[0].x0, letters[1].x0) == pytest.approx((letters[2].x0, letters[5].x0), abs=0.01)


def test_an_underbrace_lies_between_its_formula_and_its_label():
    label, brace, *letters = sorted(boxes_of(r"\underbrace{xxxx}_n"), key=lambda box: -box.y0)
    assert len(letters) == 4 and letters[0].y1 < brace.y0 and brace.y1 < label.y0
    assert brace.width > 4 * letters[0].width * 0.8 and brace.height > 0.15


def test_latex_without_dollar_signs_is_explained():
    (message,) = formula_mistakes(parse(r"C:\data and `\text{a}` and $ \frac{a}{b} $"))
    assert message.startswith(r"\frac is shown as typed: put its formula between dollar signs")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (r"\fraq{a}{b}", r"\fraq is not a command"),
        (r"\frac{a}", "nothing after it"),
        (r"\hspace{wide}", r"should read \hspace{space}"),
        ("{a", "lacks its partner"),
        (r"\begin{cases} a", "must come as a pair"),
        (r"a \end{cases}", "must come as a pair"),
        (r"\begin{tikzcd} a \end{tikzcd}", "but not tikzcd"),
        (r"\frac{\begin{matrix} a \end{matrix}}{b}", "cannot stand inside braces"),
        (r"\text{with \alpha}", "needs dollar signs around it"),
        ("x" * 4001, "longer than 4,000"),
        ("{" * 13 + "x" + "}" * 13, "more than 12 deep"),
        (r"\left(" * 70 + "x" + r"\right)" * 70, "nested too deeply"),
        (r"\hspace{99999}x", "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_shown_as_typed_and_explained(source, reason):
    assert typeset(Formula(source)) == Text(f"${source}$")
    (message,) = formula_mistakes(parse(f"${source}$"))
    assert reason in message


@pytest.mark.parametrize("value", ["a_b^c", "$5 or 10%", r"\alpha\text{x}", "}{#&~"])
def test_a_value_in_a_formula_has_a_glyph_for_each_character(value):
    (formula,) = spans_of(fill(parse("${name}$"), lambda name: value))
    expected = TextPath((0, 0), value.replace("$", r"\$"), size=1, prop=FontProperties(family="DejaVu Sans"))
    assert len(typeset(formula).shapes[0].path) == len(expected)


def test_threads_typeset_at_once():
    formulas = [Formula(rf"\frac{{x_{{{number}}}}}{{\text{{ab}}}}") for number in range(100, 124)]
    with ThreadPoolExecutor(6) as pool:
        assert len({round(outline.width, 1) for outline in pool.map(typeset, formulas)}) == 1


def test_words_without_a_formula_do_not_load_matplotlib():
    program = (
        "import sys; from bvdesk.prose import lines, parsing, web; blocks = parsing.parse('*a* $5');"
        "web.HtmlWriter().blocks(blocks);"
        "lines.layout_prose(blocks, 9, 1, lambda *_: 1); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_lines_break_at_spaces_and_never_where_only_the_style_changes():
    assert lines_of("one two **three**, four\n   five", 13) == ["one two", "three, four", "five"]
    assert lines_of("abcdefghij k", 4) == ["abcd", "efgh", "ij k"]
    assert lines_of("偏差と分散。です", 5) == ["偏差と分", "散。です"]


def test_an_item_hangs_beside_its_marker():
    assert lines_of("9. one two three\n10. four", 14) == ["  9. one two", "     three", " 10. four"]


def test_a_blank_line_is_as_high_as_any():
    heights = [layout_prose(parse(text), 100, 10, measure).height for text in ("a\nb\nc\nd", "a\n\n\nd")]
    assert heights[0] == pytest.approx(heights[1])


def test_a_display_formula_is_centred_and_shrinks_to_fit():
    blocks = parse(r"$$\frac{a}{b} + c + d$$")
    (roomy,), (tight,) = (layout_prose(blocks, width, 10, measure).formulas for width in (200, 20))
    assert (roomy.size, roomy.x + 10 * roomy.outline.width / 2) == pytest.approx((10, 100))
    assert (tight.x, tight.size * tight.outline.width) == pytest.approx((0, 20))


def test_each_line_of_a_centred_paragraph_is_centred():
    assert [placed.x for placed in layout_prose(plain("ab\nabcd"), 100, 10, measure, is_centred=True).texts] == [45, 40]


def test_the_largest_size_that_fits_is_chosen():
    blocks = plain("word " * 30)
    fitting = [size for size in range(5, 40) if layout_prose(blocks, 200, size, measure).height <= 100]
    assert fit_prose(blocks, 200, 100, range(5, 40), measure).size == max(fitting)
    assert fit_prose(blocks, 200, 1, range(5, 40), measure).size == 5


PIECES = [
    "word",
    "a",
    "long" * 9,
    " ",
    "\n",
    "\n\n",
    "**",
    "*",
    "`",
    "\n- ",
    "\n1. ",
    "\n  - ",
    r" $\frac{a}{b}$ ",
    "$$x$$",
    "$",
]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(150, 400))
def test_nothing_is_lost_or_overlaps_or_leaves_the_frame(text, width):
    blocks = parse(text)
    layout = layout_prose(blocks, width, 10, measure)
    shown = [typeset(span) if isinstance(span, Formula) else span for span in spans_of(blocks)]
    letters = [char for span in shown if isinstance(span, Text) for char in span.text if char.isalpha()]
    assert [char for placed in layout.texts for char in placed.text if char.isalpha()] == letters
    boxes = [(placed.baseline, placed.x, placed.x + placed.width) for placed in layout.texts]
    boxes += [(each.baseline, each.x, each.x + each.size * each.outline.width) for each in layout.formulas]
    assert all(left >= 0 and right <= width + 1e-6 and baseline < layout.height for baseline, left, right in boxes)
    assert all(one[0] < other[0] or one[2] <= other[1] + 1e-6 for one, other in pairwise(sorted(boxes)))


def test_html_has_the_structure_and_only_text_from_the_author():
    text = '<img src="a"> **bias**\nnext\n\n2. `a`\n3. *b*\n\n$$a<\\text{"b"}$$\n$\\bad<$'
    page = ElementTree.fromstring(
        f"<div>{HtmlWriter().blocks(map_spans(parse(text), colour_terms)).replace('<br>', '<br/>')}</div>"
    )
    tags = " ".join(element.tag for element in page.iter())
    assert tags == "div p span strong br ol li code li em p svg path p"
    assert page[0].text == '<img src="a"> ' and page[1].get("start") == "2" and page[3].text == r"$\bad<$"
    assert page[2][0].get("aria-label") == r'a<\text{"b"}' and "currentColor" in page[2][0][0].get("style")
