"""Animations as runs of views, for Play and for GIFs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Raster, Sheet
from bvdesk.charts.view import Focus, View, can_be_touched
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.learners.builtin.network import Network

ANIMATIONS = {"value": "The sweep", "replicate": "The fits piling up", "training": "The network's training"}
CHECKPOINTS = 30
SECONDS, SLOWEST = 6.0, 0.7  # that an animation lasts, unless each of its frames would then last longer than this


def animations(focus: Focus) -> list[str]:
    """Those that the step in view has."""
    is_network = isinstance(focus.case.learner, Network) and can_be_touched(focus.case.dataset)
    has = {
        "value": len(focus.series.along_first_axis(focus.index)) > 1,
        "replicate": focus.kept > 1,
        "training": is_network,
    }
    return [name for name in ANIMATIONS if has[name]]


def frames(focus: Focus, over: str) -> list[View]:
    view = replace(focus.view, step=focus.index)
    if over == "value":
        return [replace(view, step=index) for index in focus.series.along_first_axis(focus.index)]
    if over == "replicate":
        return [replace(view, replicate=count - 1, pile=count, what_if=WhatIf()) for count in range(1, focus.kept + 1)]
    last = focus.step.best.value if focus.step.best else focus.case.learner.value_of("iterations")
    checkpoints = np.unique(np.geomspace(min(10, last), last, CHECKPOINTS).round().astype(int))
    return [replace(view, trained_to=iterations) for iterations in checkpoints.tolist()]


def frame_seconds(count: int) -> float:
    return min(SECONDS / count, SLOWEST)


def on_fixed_axes(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The frames of one sheet. Each chart gets axes and a colour scale that hold all its frames."""
    charts: list[dict[str, Chart]] = [{} for _ in sheets]
    for name in sheets[0].charts:
        own = [sheet.charts.get(name, sheets[0].charts[name]) for sheet in sheets]
        x, y = _holding([chart.x for chart in own]), _holding([chart.y for chart in own])
        scales = [layer.scale for chart in own for layer in chart.layers[:1] if isinstance(layer, Raster)]
        for frame, chart in zip(charts, own, strict=True):
            if isinstance(raster := next(iter(chart.layers), None), Raster):
                scale = max(scales, key=lambda each: each.high)
                chart = replace(
                    chart, layers=(replace(raster, scale=scale), *chart.layers[1:]), bar=chart.bar and scale
                )
            frame[name] = replace(chart, x=x, y=y, stacked_legend=not chart.is_map)
    return [replace(sheets[0], charts=frame) for frame in charts]


def _holding(axes: list[Axis]) -> Axis:
    widest = max(axes, key=lambda axis: axis.span)
    return replace(widest, low=min(axis.low for axis in axes), high=max(axis.high for axis in axes))
