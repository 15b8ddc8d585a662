"""Exports of several pages, their words, themes and alt text."""

import base64
import io
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colorbar import Colorbar
from matplotlib.patches import PathPatch
from PIL import Image, ImageColor

import bvdesk
from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Naming, Pen, make_line
from bvdesk.charts.description import describe_chart
from bvdesk.charts.pages import Page
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.style import LIGHT
from bvdesk.document import Document, Scene
from bvdesk.document.pictures import import_picture
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import save_document
from bvdesk.export.animation import Animation
from bvdesk.export.figures import choose_page, draw_page, lay_out
from bvdesk.export.formats import export_document, export_scene
from bvdesk.export.handout import to_handout
from bvdesk.export.request import THIS_SCENE, ExportRequest
from bvdesk.export.scenes import ignore_progress, scene_page
from bvdesk.export.size import Size
from tests.making import command, drawn, pad_of, study

SLIDE = Size(style="slide", dpi=30)
LABEL = r"$a_1$ *b* <i> \c"


@pytest.fixture(scope="module")
def result():
    series = [{"label": LABEL}]
    return bvdesk.run(study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 100]), series=series))


def scene_of(result, view=None, **script):
    scene = Scene.of(result.study, result)
    return replace(scene, script=Script(**script), view=replace(scene.view, **(view or {})))


def slides_of(scene):
    return lay_out(scene_page(scene, SLIDE), SLIDE)


def words_on(layout):
    return " ".join(run.text for passage in layout.passages for run in passage.prose.texts)


def test_every_chart_is_on_one_slide_whose_axes_fill_it(result):
    page = choose_page(result, "all")
    printout = lay_out(page, SLIDE)
    names = [name for layout in printout.layouts for name in layout.chart_names]
    assert sorted(names) == sorted(name for sheet in page.sheets for name in sheet.charts)
    assert {"curves", "bias2", "variance"} <= set(printout.layout.chart_names)
    plots = [axes.get_position() for axes in printout.draw(printout.layout).axes if axes.lines or axes.images]
    assert sum(box.width * box.height for box in plots) >= 0.4


def test_a_picture_holds_one_page_and_tells_of_the_others(result, tmp_path):
    result.save(tmp_path / "r.bvd")
    options = ("--plot", "all", "--style", "slide", "--dpi", 30)
    first, second, beyond, whole = (
        command("export", tmp_path / "r.bvd", tmp_path / name, *options, *page)
        for name, page in (("1.svg", ()), ("2.svg", ("--page", 2)), ("9.svg", ("--page", 99)), ("all.pdf", ()))
    )
    n_pages = len(re.findall(rb"/Type /Page\b", (tmp_path / "all.pdf").read_bytes()))
    assert f"page 1 of {n_pages}" in first.stderr and re.search("page 2: .*The truth", first.stderr)
    assert second.stderr == whole.stderr == ""
    assert ["The truth" in (tmp_path / name).read_text("utf-8") for name in ("1.svg", "2.svg")] == [False, True]
    assert beyond.exit_code == 2 and f"from 1 to {n_pages}" in beyond.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"r.bvd", "1.svg", "2.svg", "all.pdf"}
    with pytest.warns(bvdesk.MorePagesWarning):
        result.plot("all", style="slide")


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("f.png", {"page": 0}, "whole number"),
        ("f.png", {"theme": "drak"}, '"dark"'),
        ("f.csv", {"page": 1}, "for a figure"),
        ("f.html", {"theme": "dark"}, "for a figure"),
        ("f.pdf", {"notes": True}, "for a handout"),
    ],
)
def test_options_that_do_not_apply_are_refused(result, tmp_path, name, choices, message):
    with pytest.raises(bvdesk.InputError, match=message):
        result.export(tmp_path / name, **choices)


def test_a_slide_shows_what_was_enlarged_or_turned_to(result):
    assert [layout.chart_names for layout in slides_of(scene_of(result, {"enlarged": "variance"})).layouts] == [
        ["variance"]
    ]
    shown = slides_of(scene_of(result, {"turned_to": "mean"})).layout.chart_names
    assert "mean" in shown and "curves" not in shown


@pytest.mark.parametrize("n_words", [20, 70, 900])
def test_words_are_never_cut_and_never_crush_the_charts(result, n_words):
    words = [f"w{index}" for index in range(n_words)]
    layouts = slides_of(scene_of(result, {"enlarged": "curves"}, title="T", text=" ".join(words))).layouts
    assert re.findall(r"w\d+", " ".join(map(words_on, layouts))) == words
    assert layouts[0].data_share >= 0.4 and (len(layouts) == 1) == (n_words < 100)
    for layout in layouts:
        for box in (passage.box for passage in layout.passages):
            assert box.right <= layout.frame.right and box.bottom <= layout.frame.bottom
            assert all(box.right <= sheet.frame.left or box.bottom <= sheet.frame.top for _, sheet in layout.sheets)


def test_charts_move_to_another_slide_rather_than_shrink_under_the_words(result):
    layouts = slides_of(scene_of(result, title="T", text="word " * 70)).layouts
    assert "word" in words_on(layouts[0]) and len(layouts) > 1
    assert min(layout.data_share for layout in layouts) >= 0.4


def test_curves_move_to_a_slide_on_which_their_names_do_not_cover_them():
    def count_slides(name):
        lines = tuple(replace(make_line([0, 1], [y, y], Pen("bias")), name=f"{name}{y}") for y in (1, 2, 3))
        legend = tuple((line.name, line.pen) for line in lines)
        chart = Chart("Title", Axis("x", 0, 1), Axis("y", 0, 4), lines, legend, naming=Naming.ON_CURVES)
        return len(lay_out(Page("Title", (Sheet.of(dict.fromkeys("abc", chart)),)), SLIDE).layouts)

    assert (count_slides("a"), count_slides("a rather long name ")) == (1, 2)


def test_an_authors_words_are_typeset_and_names_from_data_are_not(result):
    printout = slides_of(scene_of(result, {"enlarged": "variance"}, text=r"A *slanted* word, noise and $x^2$."))
    figure = printout.draw(printout.layout)
    runs = {text.get_text(): text for text in figure.texts}
    assert runs["slanted"].get_style() == "italic" and runs["noise"].get_color() != runs["A"].get_color()
    assert any(isinstance(artist, PathPatch) for artist in figure.artists) and not any("x^2" in text for text in runs)
    assert LABEL in "".join(ElementTree.fromstring(printout.encode(printout.layout, ".svg", "")).itertext())


def test_scenes_of_words_and_of_a_picture_need_no_run(result, tmp_path, monkeypatch):
    monkeypatch.delattr("bvdesk.export.scenes.Run")
    file = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(file, "PNG")
    blank = Scene.of(result.study)
    words = replace(blank, words_only=True, script=Script(text="- one\n- two"))
    picture = replace(blank, picture=import_picture(file.getvalue(), "red.png", "All <red>"))
    export_document(Document((words, picture)), tmp_path / "talk.pdf", SLIDE)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "talk.pdf").read_bytes())) == 2
    export_scene(picture, tmp_path / "p.png", SLIDE)
    with Image.open(tmp_path / "p.png") as slide:
        assert (np.asarray(slide.convert("RGB")) == (255, 0, 0)).all(axis=2).mean() > 0.5
    handout = to_handout([words, picture]).content.decode()
    assert "<li>two</li>" in handout and 'alt="All &lt;red&gt;"' in handout


def test_notes_are_only_in_a_handout_that_asks_for_them(result, tmp_path):
    save_document(
        Document((scene_of(result, {"enlarged": "curves"}, text="Seen", notes="Whisper"),)), tmp_path / "t.bvd"
    )
    for name, *options in (("a.svg", "--scene", "1"), ("a.html",), ("notes.html", "--notes")):
        assert command("export", tmp_path / "t.bvd", tmp_path / name, *options).exit_code == 0
        text = (tmp_path / name).read_text("utf-8")
        assert "Seen" in text and ("Whisper" in text) == ("--notes" in options)


def test_a_question_comes_before_its_answer_and_hides_only_that(result):
    view = {"layout": "chosen", "panels": ("fit", "variance")}
    scene = scene_of(result, view, text="Because.", question="Where?", choices=("Here", "There"), answer=2)
    printout = slides_of(scene)
    asking, answering = printout.layouts[:2]
    assert asking.chart_names == ["fit"] and "There" in words_on(asking) and "Because" not in words_on(asking)
    assert printout.layout is answering and "The answer: B. There" in " ".join(words_on(answering).split())
    seen, folded = to_handout([scene]).content.decode().split("<details>")
    assert (seen.count("<img"), folded.count("<img")) == (1, 1) and "Because" not in seen


def test_an_answer_of_several_slides_starts_with_its_own_chart(result):
    view = {"layout": "chosen", "panels": ("bias2", "variance", "curves")}
    layouts = slides_of(scene_of(result, view, text="Because " * 50, question="Where?", choices=("a", "b"))).layouts
    assert [layout.chart_names for layout in layouts] == [["bias2", "variance"], ["curves"]]
    assert "Because" in words_on(layouts[1])
    assert layouts[0].passages[-1].prose.size > layouts[1].passages[-1].prose.size


def test_a_question_about_a_drawing_does_not_say_how_it_is_read(result):
    scene = replace(scene_of(result, question="Which digit?"), pad=pad_of(drawn(4).strokes))
    asking, answering, *_ = slides_of(scene).layouts
    assert "reads" not in asking.description and "reads" in answering.description


def test_every_chosen_panel_is_on_a_slide_whichever_page_is_in_view(result):
    panels = ("curves", "bias2", "variance", "total", "fit", "mean", "regression")
    printout = slides_of(scene_of(result, {"layout": "chosen", "panels": panels, "turned_to": "mean"}))
    assert [name for layout in printout.layouts for name in layout.chart_names] == list(panels)
    assert printout.number > 1 and "mean" in printout.layout.chart_names


@pytest.mark.parametrize("turned_to", ["", "curves"])
def test_a_scene_for_a_paper_has_all_of_the_overview_and_a_slide_its_first_sheet(result, turned_to):
    scene = scene_of(result, {"turned_to": turned_to})
    paper, slide = (
        {name for sheet in scene_page(scene, size).sheets for name in sheet.charts} for size in (Size(), SLIDE)
    )
    assert paper >= {"curves", "variance", "fit", "mean", "point"} and slide == {"curves", "bias2", "variance"}


def test_the_pages_of_a_table_are_told_apart(result):
    summaries = slides_of(scene_of(result, {"layout": "side-by-side"}, text="word " * 70)).summaries
    assert len(set(summaries)) == len(summaries) > 1


def test_a_pdf_has_every_page_though_one_was_chosen_for_a_picture(result, tmp_path):
    scene = scene_of(result, {"enlarged": "curves"}, question="Where?")
    request = ExportRequest(Document((scene,)), THIS_SCENE, None, ".png", replace(SLIDE, page=1))
    request.write(tmp_path / "a.pdf", (), ignore_progress)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.pdf").read_bytes())) == 2


def test_a_slides_alt_text_has_its_words(result):
    scene = replace(scene_of(result, title="Title", text="- one\n- $x^2$"), words_only=True)
    assert slides_of(scene).layout.description == "Title\n• one\n• x²"


def test_a_handouts_preview_has_formulas_as_pictures_in_their_colours(result):
    scene = replace(scene_of(result, text=r"$\frac{1}{2} \text{variance}$"), words_only=True)
    (data,) = re.findall('base64,([^"]*)', to_handout([scene], is_preview=True).content.decode())
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))
    assert tuple(ImageColor.getrgb(LIGHT["variance"])) in set(map(tuple, pixels[pixels[..., 3] > 250][:, :3]))


def test_a_flat_map_is_shown_wider_than_other_charts_on_a_web_page(result):
    scene = scene_of(result, {"layout": "chosen", "panels": ("curves", "variance")})
    curves, flat_map = map(int, re.findall(r'width="(\d+)"', to_handout([scene], is_preview=True).content.decode()))
    assert flat_map > 1.5 * curves


def test_every_frame_of_an_animation_has_the_same_plot_areas(result):
    pages = Animation(scene_of(result), "value").pages(SLIDE)
    frames = lay_out(pages[-1], SLIDE).frames([page.sheets for page in pages])
    assert len(frames) == 3 and len({tuple(chart.plot_area for chart in frame.charts) for frame in frames}) == 1


def test_the_dark_theme_has_a_dark_page_and_dark_maps(result, tmp_path):
    for theme in ("light", "dark"):
        result.export(tmp_path / f"{theme}.png", plot="bias2", theme=theme, dpi=40)
    light, dark = (np.asarray(Image.open(tmp_path / f"{theme}.png").convert("L")) for theme in ("light", "dark"))
    assert np.median(dark) < 60 and np.median(light) > 200 and dark[0, 0] < 60 and light[0, 0] == 255


def test_pictures_carry_the_description_of_their_chart(result, tmp_path):
    (chart,) = choose_page(result, "variance").sheets[0].charts.values()
    for suffix in ("png", "svg"):
        result.export(tmp_path / f"f.{suffix}", plot="variance", dpi=30)
    handout = to_handout([scene_of(result, {"enlarged": "variance"})]).content.decode()
    with Image.open(tmp_path / "f.png") as picture:
        assert picture.text["Comment"] == describe_chart(chart)
    assert ElementTree.parse(tmp_path / "f.svg").find("{*}desc").text == describe_chart(chart)
    assert describe_chart(chart) in map(unescape, re.findall('alt="([^"]*)"', handout))
    assert result.plot("variance")._repr_mimebundle_()[1]["image/png"]["alt"] == describe_chart(chart)


def test_a_caller_gets_matplotlibs_own_title_colour_bar_and_labelled_lines(result):
    axes = result.plot("variance", value=3).axes[0]
    assert axes.get_title() == "Variance, k = 3" and isinstance(axes.images[0].colorbar, Colorbar)
    lines = {line.get_label(): line for line in result.plot("curves").axes[0].lines}
    assert lines["variance"].get_ydata() == pytest.approx(result.table["variance"])


def test_a_colour_bar_has_the_values_of_its_map_even_if_it_is_shared(result):
    bars = [axes.images[0].colorbar for axes in result.plot("overview").axes if axes.images]
    scale = choose_page(result, "overview").sheets[0].charts["variance"].colour_bar
    assert len(bars) == 2 and {(bar.vmin, bar.vmax) for bar in bars} == {(scale.low, scale.high)}
    labels = [float(label.get_text().lstrip("≥ ")) for label in bars[0].ax.get_yticklabels()]
    assert bars[0].get_ticks() == pytest.approx(labels, rel=1e-4) and scale.root > 1


def test_a_caller_can_add_mathematics_and_a_legend_of_any_names():
    line = replace(make_line([0, 1], [1, 2], Pen("bias")), name=r"$a^$ \$")
    figure = draw_page(Page("", (Sheet.of({"only": Chart("", Axis("x", 0, 1), Axis("y", 1, 2), (line,))}),)), Size())
    axes = figure.axes[0]
    axes.legend()
    label = axes.set_xlabel(r"$\alpha$")
    figure.draw_without_rendering()
    assert label.get_window_extent().width < 2 * label.get_size() * figure.dpi / 72  # it is one letter


def test_words_are_as_wide_as_they_were_measured_when_a_caller_saves_the_figure(result):
    printout = slides_of(replace(scene_of(result, text="minimal little illustrations " * 2), words_only=True))
    figure = printout.draw(printout.layout)
    saved = io.BytesIO()
    figure.savefig(saved, format="png", dpi=30)
    is_inked = (np.asarray(Image.open(saved).convert("L")) < 200).any(axis=0)
    expected = printout.layout.passages[0].box.right / printout.layout.frame.width * len(is_inked)
    assert np.flatnonzero(is_inked)[-1] == pytest.approx(expected, abs=2)


def test_the_name_of_a_curve_follows_a_change_of_the_limits(result):
    axes = result.plot("curves").axes[0]
    (name,) = (text for text in axes.texts if text.get_text() == "variance")
    before = axes.transData.inverted().transform(name.get_window_extent().corners().mean(axis=0))
    axes.set_ylim(-1, 3)
    after = axes.transData.inverted().transform(name.get_window_extent().corners().mean(axis=0))
    assert after == pytest.approx(before, abs=0.01)


def test_a_legend_is_matplotlibs_own_and_stands_where_the_layout_put_it():
    legend = tuple((f"series {'long ' * index}", Pen("bias", width=index % 2, marker="circle")) for index in range(5))
    chart = Chart("Title", Axis("x", 0, 1), Axis("y", 0, 1), (make_line([0, 1], [0, 1], Pen("bias")),), legend)
    printout = lay_out(Page("", (Sheet.of({"only": chart}),)), Size(width=4))
    figure = printout.draw(printout.layout)
    figure.set_dpi(720)
    figure.draw_without_rendering()
    (placed,) = printout.layout.charts
    assert len({entry.label.box.top for entry in placed.legend}) == 2
    for text, entry in zip(figure.axes[0].get_legend().get_texts(), placed.legend, strict=True):
        extent = text.get_window_extent()
        expected = (entry.label.box.left, printout.layout.frame.height - entry.label.box.centre_y)
        assert (extent.x0 / 10, (extent.y0 + extent.y1) / 20) == pytest.approx(expected, abs=1)
