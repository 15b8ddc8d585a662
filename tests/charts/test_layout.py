"""The layout alone, with text measured by its number of characters."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from bvdesk.charts.axis import Axis, category_axis
from bvdesk.charts.chart import Chart, Pen
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import layout_chart
from bvdesk.charts.layout.page import layout_page
from bvdesk.charts.layout.sheet import grid_cells
from bvdesk.charts.layout.text import Font, Metrics
from bvdesk.charts.raster import Scale
from bvdesk.charts.sheet import Sheet

LINE_HEIGHTS = {Font.HEADING: 16, Font.PARAGRAPH: 9, Font.TITLE: 11, Font.AXIS_LABEL: 11, Font.SMALL: 9}
PAPER = Metrics(lambda text, font: 0.45 * LINE_HEIGHTS[font] * len(text), LINE_HEIGHTS, 4, 3, 2, 20, 6)
SCREEN = replace(PAPER, padding=1, gap=4, is_screen=True)
PLAIN = Chart("Title", Axis("input", 0, 1), Axis("error", 0, 1), ())
FRAME = Box(0, 0, 300, 200)


def random_words(random, max_words):
    return " ".join("abcdefghijkl"[: random.randint(1, 12)] for _ in range(random.randint(0, max_words)))


def random_axis(random):
    label = random_words(random, 6)
    kind = random.choice(["linear", "log", "named"])
    if kind == "named":
        count = random.randint(1, 25)
        return Axis(
            label, -0.5, count - 0.5, fixed_ticks=tuple((n, f"{n}{random_words(random, 3)}") for n in range(count))
        )
    size = 10 ** random.uniform(-6, 7)
    if kind == "log":
        return Axis(label, size, size * 10 ** random.uniform(0.5, 9), log=True)
    return Axis(label, random.choice([0, -size, size / 3]), size)


def random_chart(random):
    x = random_axis(random)
    is_equal = not x.log and random.random() < 0.3
    return Chart(
        random_words(random, 8),
        x,
        replace(x, label=random_words(random, 6)) if is_equal else random_axis(random),
        (),
        legend=tuple((f"{n}{random_words(random, 4)}", Pen("text")) for n in range(random.randint(0, 5))),
        subject=random_words(random, 8),
        stacked_legend=random.random() < 0.3,
        colour_bar=Scale("gray", 0, 10 ** random.uniform(-4, 4)) if random.random() < 0.4 else None,
        equal_aspect=is_equal,
        hides_axes=random.random() < 0.2,
        is_wide=random.random() < 0.2,
        is_map=random.random() < 0.3,
    )


def texts_of(layout):
    ticks = [*layout.x_axis.ticks, *layout.y_axis.ticks, *(layout.bar.ticks if layout.bar else ())]
    labels = [layout.x_axis.label, layout.y_axis.label, *(each.label for each in (*ticks, *layout.legend))]
    return [*layout.titles, *filter(None, labels)]


def boxes_of(layout):
    boxes = [layout.plot_area, *(text.box for text in texts_of(layout)), *(entry.sample for entry in layout.legend)]
    return [*boxes, layout.bar.box] if layout.bar else boxes


def assert_apart_and_inside(boxes, frame, tolerance=1e-6):
    for box in boxes:
        spare = (box.left - frame.left, box.top - frame.top, frame.right - box.right, frame.bottom - box.bottom)
        assert min(spare) >= -tolerance, (box, frame)
    for first, second in combinations(boxes, 2):
        across = min(first.right, second.right) - max(first.left, second.left)
        down = min(first.bottom, second.bottom) - max(first.top, second.top)
        assert min(across, down) <= tolerance, (first, second)


@pytest.mark.parametrize("metrics", [PAPER, SCREEN], ids=["paper", "screen"])
def test_the_parts_of_a_chart_are_apart_and_inside_its_frame(metrics):
    for seed in range(400):
        random = Random(seed)
        frame = Box(random.randint(0, 99), random.randint(0, 99), random.randint(200, 700), random.randint(170, 500))
        layout = layout_chart(random_chart(random), frame, metrics)
        assert_apart_and_inside(boxes_of(layout), frame, tolerance=1 if metrics.is_screen else 1e-6)
        if layout.chart.equal_aspect:
            assert layout.plot_area.height == pytest.approx(layout.plot_area.width, abs=1e-6)


def test_the_charts_of_a_page_are_apart_and_inside_it():
    grid = (("a", "b"), ("a", "c"), ("d", "d"))
    for seed in range(40):
        random = Random(seed)
        sheets = [Sheet(grid, {name: random_chart(random) for name in "abcd"}, (random.uniform(1, 1.5), 1))] * 2
        page = layout_page(random_words(random, 20), [random_words(random, 60)], sheets, 560, None, PAPER)
        assert_apart_and_inside([each.box for each in page.heading] + [each.frame for each in page.charts], page.frame)
        for layout in page.charts:
            assert_apart_and_inside(boxes_of(layout), layout.frame)


def test_a_frame_that_is_too_small_still_has_a_plot_area():
    for seed in range(50):
        area = layout_chart(random_chart(Random(seed)), Box(0, 0, seed, seed), SCREEN).plot_area
        assert area.width > 0 and area.height > 0


def test_cells_follow_the_widths_and_the_spans():
    sheet = Sheet((("a", "b"), ("a", "c")), dict.fromkeys("abc", PLAIN), widths=(2, 1))
    assert grid_cells(sheet, FRAME) == {"a": (0, 0, 200, 200), "b": (200, 0, 100, 100), "c": (200, 100, 100, 100)}


def test_neighbours_on_a_page_line_up():
    sheet = Sheet((("a", "b"),), {"a": PLAIN, "b": replace(PLAIN, subject="a line of its own")})
    left, right = layout_page("", [], [sheet], 500, None, PAPER).charts
    assert (left.plot_area.top, left.plot_area.bottom) == (right.plot_area.top, right.plot_area.bottom)


def test_ticks_lie_where_their_values_do():
    layout = layout_chart(replace(PLAIN, y=Axis("", 1, 10_000, log=True)), FRAME, PAPER)
    area = layout.plot_area
    assert {tick.label.text: tick.position for tick in layout.y_axis.ticks}["100"] == pytest.approx(area.centre_y)
    assert [layout.x_axis.ticks[end].position for end in (0, -1)] == pytest.approx([area.left, area.right])


def test_a_long_subject_is_whole_on_paper_and_keeps_both_ends_on_the_screen():
    chart = replace(PLAIN, subject="first " + "and so on " * 12 + "last")
    *lines, _ = layout_chart(chart, FRAME, PAPER).titles
    assert " ".join(line.text for line in lines) == chart.subject
    _, subject = layout_chart(chart, FRAME, SCREEN).titles
    assert subject.text.startswith("first") and "…" in subject.text and subject.text.endswith("last")


def test_on_the_screen_a_map_gives_up_its_legend_and_axis_labels_for_room():
    chart = replace(PLAIN, is_map=True, legend=(("a rather long name for a line", Pen("text")),) * 2)
    on_paper, on_screen = (layout_chart(chart, FRAME, metrics) for metrics in (PAPER, SCREEN))
    assert len(on_paper.legend) == 2 and on_paper.x_axis.label
    assert not on_screen.legend and not on_screen.x_axis.label


def test_a_heading_is_cut_only_on_a_page_of_fixed_height():
    sheets = [Sheet((("a",),), {"a": PLAIN})]
    free, fixed = (layout_page("Title", ["word " * 400], sheets, 300, height, PAPER) for height in (None, 200))
    assert (free.is_heading_cut, fixed.is_heading_cut) == (False, True)
    assert fixed.heading[-1].text.endswith("…") and fixed.charts[0].frame.height > 100


def test_a_few_names_keep_their_initials_where_there_is_no_room_for_more():
    chart = Chart("", category_axis("", ["bias²", "variance", "sum"]), Axis("", 0, 1), ())
    for width in range(70, 200, 5):
        ticks = layout_chart(chart, Box(0, 0, width, 100), PAPER).x_axis.ticks
        assert [tick.label.text[0] for tick in ticks] == ["b", "v", "s"], width
