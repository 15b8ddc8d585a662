"""Every preset and lesson step, in every layout: in the window, presented, as a slide, and as a figure for a paper."""

from dataclasses import replace

import pytest

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Pen
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import layout_chart
from bvdesk.gui.canvas.text_style import text_styles
from tests.gui.layouts import MEDIA, NAMES, Picture, faults_of, pictures_of, scenes_of

N_GROUPS = 12  # whose presets and lessons share a window, since that is slow to make


@pytest.mark.parametrize("names", [NAMES[start::N_GROUPS] for start in range(N_GROUPS)], ids="+".join)
def test_the_data_have_the_room_and_every_text_can_be_read(names, window):
    scenes = [titled for name in names for titled in scenes_of(name, replicates=4)]
    pictures = list(pictures_of(scenes, window))
    first_pages = {(picture.title, picture.medium) for picture in pictures if picture.charts}
    assert first_pages >= {
        (f"{title}, page 1", medium) for title, scene in scenes if scene.has_charts for medium in MEDIA
    }
    assert [f"{picture.title}, {picture.medium}: {fault}" for picture in pictures for fault in faults_of(picture)] == []


def test_each_kind_of_fault_is_found(qapp):
    frame = Box(0, 0, 800, 500)
    chart = Chart("Errors", Axis("k", 0, 1), Axis("loss", 0, 1), (), legend=(("fit", Pen("text")),))
    good = layout_chart(chart, frame, text_styles()[0].metrics)
    title = good.titles[0]

    def faults(*charts, texts=()):
        own = [(text.text, text.box) for text in charts[0].texts]
        return "; ".join(faults_of(Picture("", "window", frame, charts, [*own, *texts], draw=None)))

    assert faults(good) == ""
    assert "the data fill 50.0%" in faults(replace(good, plot_area=Box(100, 40, 500, 400)))
    assert "has 14% of the height" in faults(replace(good, plot_area=good.plot_area._replace(height=70)))
    assert "'Errors' overlaps 'Errors'" in faults(good, good)
    assert "lacks part of its legend" in faults(replace(good, legend=()))
    assert "cut at the edge of its chart" in faults(replace(good, frame=frame._replace(top=15)))
    assert "'Errors' overlaps 'note'" in faults(good, texts=[("note", title.box)])
    assert "'note' is cut" in faults(good, texts=[("note", title.box._replace(left=790))])
    assert "'no…' is cut" in faults(good, texts=[("no…", title.box._replace(left=600))])
    assert "'note' covers a chart" in faults(good, texts=[("note", Box(400, 200, 30, 10))])
