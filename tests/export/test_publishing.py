"""Slides, animations, PDFs of all scenes and handouts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

import bvdesk
from bvdesk.charts.chart import message_chart
from bvdesk.charts.sheet import Sheet
from bvdesk.document import Document, Scene, edits, scene_order
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import save_document
from bvdesk.engine.study.presets import preset
from bvdesk.export.animation import Animation
from bvdesk.export.figures import draw_page
from bvdesk.export.formats import export_document, export_scene
from bvdesk.export.scenes import run_scenes, scene_page
from bvdesk.export.size import Size
from bvdesk.prose.blocks import plain_text
from bvdesk.prose.parsing import escape
from tests.making import command, drawn, pad_of, study

HOSTILE = "<script>$x^2$ & {{y}}</script>"


@pytest.fixture(scope="module")
def scenes():
    curve = bvdesk.run(study("polynomial", "curve", sweep=("degree", [1, 3, 9]), replicates=5))
    maps = bvdesk.run(study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3])))
    words = Script(title="First", text=escape(HOSTILE) + " {variance}", question="Which?", choices=("a", "b"), answer=2)
    enlarged = edits.change_view(Scene.of(maps.study, maps), enlarged="variance")  # one chart is quick to draw
    return replace(Scene.of(curve.study, curve), script=words), enlarged, replace(enlarged, result=None)


@pytest.fixture(scope="module")
def diagnosis(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    np.savetxt(path, np.random.default_rng(0).normal(size=(60, 2)), delimiter=",", header="x,y", comments="")
    table = {"kind": "table", "file": path, "target": "y", "advice": False}
    return bvdesk.run(study("knn", table, sweep=("k", [1, 3]), replicates=2))


@pytest.fixture
def export(scenes, tmp_path):
    save_document(Document(scenes), tmp_path / "talk.bvd")

    def export_(name, *options):
        outcome = command("export", tmp_path / "talk.bvd", tmp_path / name, *options)
        assert outcome.exit_code == 0, outcome.stderr
        return tmp_path / name

    return export_


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.filterwarnings("ignore::bvdesk.MorePagesWarning")
def test_a_slide_is_wide_and_titled_with_no_type_under_16_points(scenes, number):
    size = Size(style="slide")
    figure = draw_page(page := scene_page(scenes[number], size), size)
    figure.draw_without_rendering()
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    assert figure.get_figwidth() / figure.get_figheight() == pytest.approx(16 / 9)
    assert min(text.get_fontsize() for text in texts) >= 16
    assert max(texts, key=Text.get_fontsize).get_text() == plain_text(page.heading.title) != ""


@pytest.mark.parametrize(("over", "count"), [("value", 3), ("replicate", 5)])
def test_a_gif_has_a_frame_for_each_step_on_the_same_axes(export, scenes, over, count):
    with Image.open(export("a.gif", "--over", over, "--dpi", "40")) as picture:
        assert picture.n_frames == count
    pages = Animation(scenes[0], over).pages(Size())
    axes = {tuple((chart.x, chart.y) for chart in page.sheets[0].charts.values()) for page in pages}
    assert len(axes) == 1


def test_all_scenes_are_the_pages_of_one_pdf_even_one_that_has_not_run(export):
    n_scenes, n_questions = 3, 1
    assert (
        len(re.findall(rb"/Type /Page\b", export("all.pdf", "--scene", "all", "--dpi", 30).read_bytes()))
        == n_scenes + n_questions
    )


def test_words_stay_text_in_a_figure_and_a_handout(export):
    assert "&lt;script&gt;$x^2$" in export("one.svg", "--scene", "1").read_text(encoding="utf-8")
    page = export("handout.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;$x^2$ &amp; {{y}}" in page and "{variance}" not in page
    assert page.count("<h2>") == 3 and page.count("<img") >= 3 and page.index("Which?") < page.index("<details>")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.png", ["--scene", "4"], "from 1 to 3"),
        ("a.png", ["--scene", "all"], "PDF"),
        ("a.gif", ["--over", "training"], "training"),
        ("a.png", ["--over", "value"], "gif"),
    ],
)
def test_an_export_that_cannot_be_made_says_why(scenes, tmp_path, name, options, cause):
    save_document(Document(scenes), tmp_path / "talk.bvd")
    outcome = command("export", tmp_path / "talk.bvd", tmp_path / name, *options)
    assert outcome.exit_code == 2 and cause.lower() in outcome.stderr.lower(), outcome.stderr
    assert not (tmp_path / name).exists()


def test_a_scene_of_the_draw_tab_is_exported_with_its_own_words_and_drawing(tmp_path):
    pad = pad_of(drawn(4).strokes)
    document = run_scenes(Document((Scene.of(preset("two-point-sine").cut_to(2)),)))
    document = scene_order.delete_scene(replace(scene_order.add_scene(document, pad), current=0))
    document = document.with_scene(replace(document.scene, result=bvdesk.run(document.scene.study)))
    page = scene_page(document.scene, Size(style="slide"))
    lines = page.sheets[0].charts["writing"].layers
    assert plain_text(page.heading.title) == "Reading digits"
    assert [list(zip(line.x, -line.y, strict=True)) for line in lines] == [list(stroke) for stroke in pad.strokes]

    save_document(document, tmp_path / "r.bvd")
    command("export", tmp_path / "r.bvd", tmp_path / "handout.html")
    handout = (tmp_path / "handout.html").read_text(encoding="utf-8")
    assert "Reading digits" in handout and document.scene.study.options.description[:20] not in handout
    assert "shows a drawing" in command("export", tmp_path / "r.bvd", tmp_path / "t.csv").stderr


@pytest.mark.parametrize("suffix", [".pdf", ".html", ".gif"])
def test_a_tables_rows_are_found_on_the_pages_that_are_drawn_without_building_them_again(
    diagnosis, suffix, tmp_path, monkeypatch
):
    built = []

    def build(*arguments, **keywords):
        built.append(Sheet.of({"rows": replace(message_chart("a row"), shows_rows=True)}))
        return built[-1:]

    for module in ("scenes", "animation"):
        monkeypatch.setattr(f"bvdesk.export.{module}.sheets_in_view", build)
    scene, path, size = Scene.of(diagnosis.study, diagnosis), tmp_path / f"a{suffix}", Size(dpi=30)
    if suffix == ".gif":
        assert export_scene(scene, path, size, over="value")
    else:
        assert export_document(Document((scene,)), path, size)
    assert len(built) == (2 if suffix == ".gif" else 1)
