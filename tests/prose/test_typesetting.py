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

from bvdesk.prose.blocks import Formula, Text, map_spans, plain, spans_of
from bvdesk.prose.formulas import Outline, formula_mistakes, typeset
from bvdesk.prose.lines import fit_prose, layout_prose
from bvdesk.prose.parsing import parse
from bvdesk.prose.placeholders import fill
from bvdesk.prose.terms import colour_terms
from bvdesk.prose.web import to_html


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


@pytest.mark.parametrize(
    "source", [r"a \le b", r"\big(x\big)", "5%", r"\underbrace{a^{2}}_{\text{b}}", r"\lVert w \rVert", r"\mathbb{E}[y]"]
)
def test_common_latex_is_typeset(source):
    assert isinstance(typeset(Formula(source)), Outline)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (r"\fraq{a}{b}", r"\fraq is not a command"),
        (r"\frac{a}", r"should read \frac{num}{den}"),
        ("{a", "lacks its partner"),
        (r"a \\ b", "has one line"),
        ("x" * 1001, "longer than 1,000"),
        ("{" * 9 + "x" + "}" * 9, "more than 8 deep"),
        (r"\left(" * 70 + "x" + r"\right)" * 70, "nested too deeply"),
        (r"\hspace{99999}x", "too large"),
    ],
    ids=range(8),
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
        "import sys; from bvdesk.prose import lines, parsing, web; blocks = parsing.parse('*a* $5'); web.to_html(blocks);"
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
        f"<div>{to_html(map_spans(parse(text), colour_terms)).replace('<br>', '<br/>')}</div>"
    )
    tags = " ".join(element.tag for element in page.iter())
    assert tags == "div p span strong br ol li code li em p svg path p"
    assert page[0].text == '<img src="a"> ' and page[1].get("start") == "2" and page[3].text == r"$\bad<$"
    assert page[2][0].get("aria-label") == r'a<\text{"b"}' and "currentColor" in page[2][0][0].get("style")
