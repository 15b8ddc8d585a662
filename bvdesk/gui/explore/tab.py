"""The Explore tab: the charts of the scene's layout, all following its view."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QVBoxLayout, QWidget

from bvdesk.charts.builders.canvas import can_be_drawn, canvas
from bvdesk.charts.builders.curves import curves
from bvdesk.charts.catalogue import with_few_panels
from bvdesk.charts.chart import Chart, Probe, Sheet, words_alone
from bvdesk.charts.layouts import hands_on, layout_sheet
from bvdesk.charts.panels import caption, inspector, panels, side_chart
from bvdesk.charts.steady import SHARED, SteadyScales
from bvdesk.charts.view import Focus, View
from bvdesk.controllers.playing import Player
from bvdesk.controllers.refits import Refits
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Stage
from bvdesk.controllers.touching import Touching
from bvdesk.core.cancel import take_right_of_way
from bvdesk.core.errors import InputError
from bvdesk.datasets import Dataset
from bvdesk.document import Scene, edits
from bvdesk.document.narration import narrated
from bvdesk.engine.study.opening import Layout
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.explore.advice import AdvicePanel
from bvdesk.gui.explore.columns import ColumnChooser
from bvdesk.gui.explore.layout_bar import LayoutBar, hint_for
from bvdesk.gui.explore.listing import ListingDialog
from bvdesk.gui.explore.view_controls import ViewControls
from bvdesk.gui.widgets.basic import LayoutBuffer, described, plain_label
from bvdesk.gui.widgets.theme import Theme

FIRST_RUN = "Training the first replicates…"
WORKING, ASKING = "Training…", "Predict first"
REFITTED = {"fit", "sample", "bag", "folds", "validation"}
FORECAST_LINES = 12  # of text: the height that the learning curve needs


class ExplorePanel(QWidget):
    """The overview has an upper row of its own. Every other layout is one sheet."""

    hovered = Signal(str)
    refused = Signal(str)
    menu_asked = Signal(str, QPoint)  # for the chart of that name

    def __init__(self, session: Session, stage: Stage, theme: Theme) -> None:
        super().__init__()
        self._session, self._workspace, self._stage = session, session.workspace, stage
        self._drawn_view: View | None = None
        self._study, self._was_asking = self._workspace.scene.study, False
        self.player = Player(session, self)
        self.focus: Focus | None = None  # what is drawn
        self._truth: Dataset | None = None  # what the hands-on layout's canvas shows
        self._steady = SteadyScales()
        self._stages: Iterator[bool] = iter(())
        self._stage_clock = QTimer(self, singleShot=True, interval=2)
        self._stage_clock.timeout.connect(self._next_stage)
        self._refits, self.touching = Refits(session.jobs, self), Touching(session, self)
        self.bar = LayoutBar(self._workspace, self.touching, theme)
        self.advice = AdvicePanel(session)
        self.prose, self.caption = plain_label(wrap=True), plain_label(wrap=True)
        for label in (self.prose, self.caption):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setContentsMargins(4, 0, 4, 0)
        self.hint = plain_label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.controls, self.columns = ViewControls(self._workspace, self.player, theme), ColumnChooser(self._workspace)
        self.curves = described(
            ChartView(theme), "Error curves", "Bands are one standard error. Click or drag to choose a value."
        )
        self.inspector = described(ChartView(theme), "Point inspector", "Click a map or a digit to inspect it here.")
        self.side = described(ChartView(theme), "More about the model")
        self.side.hide()
        self._upper_views = {"curves": self.curves, "side": self.side, "point": self.inspector}
        self.maps = SheetView(theme, ready=6)
        self._arrange()
        self._connect()
        self._follow()

    @property
    def view(self) -> View:
        return self._workspace.scene.view

    @cached_property
    def listing(self) -> ListingDialog:
        return ListingDialog(self._session, self.window())

    def list_points(self) -> None:
        self.listing.show()
        self.listing.activateWindow()

    def _arrange(self) -> None:
        self.upper = QSplitter(childrenCollapsible=False)
        for view in self._upper_views.values():
            self.upper.addWidget(view)
        self.upper.setSizes([600, 400, 420])
        lower = QWidget()
        self._controls_row = LayoutBuffer(self.controls)
        _column(lower, 0, self._controls_row, self.columns, self.maps, self.hint, filling=self.maps)
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(self.upper)
        self.splitter.addWidget(lower)
        self.splitter.setSizes([215, 385])
        _column(self, 6, self.bar, self.prose, self.advice, self.caption, self.splitter, filling=self.splitter)

    def _connect(self) -> None:
        for source in (self.curves, self.side, self.maps):
            source.hovered.connect(self.hovered)
            source.picked.connect(self._pick)
        self.maps.zoomed.connect(
            lambda zoom: self._workspace.edit("zoom or pan the maps", edits.change_view, zoom=zoom)
        )
        self.maps.touched.connect(self.touching.take)
        self.maps.menu_asked.connect(self.menu_asked)
        for name, view in self._upper_views.items():
            view.menu_asked.connect(partial(self.menu_asked.emit, name))
        self.bar.list_wanted.connect(self.list_points)
        for refusing in (self.bar, self.touching):
            refusing.refused.connect(self.refused)
        self.touching.lifted.connect(self._let_scales_go)
        self.controls.summary.explained.connect(self.hovered)
        self._stage.changed.connect(self._follow_stage)
        self._refits.arrived.connect(self._show_refit)
        self._workspace.changed.connect(self._follow)
        self._session.changed.connect(self._follow)

    def _follow(self) -> None:
        scene, drawn = self._workspace.scene, self.focus
        for view in (self.curves, self.side, self.inspector, self.maps):
            view.set_faded(scene.stale and not self._session.keeps_up)
        self.maps.set_zoom(scene.view.zoom)
        truth, drawn_view = _truth_of(scene), self._drawn_view
        is_another_study, self._study = scene.study is not self._study, scene.study
        if drawn is None or drawn_view is None or drawn.result is not scene.result:
            self._redraw(in_stages=self._session.running and not self._session.by_hand)
        elif (
            replace(drawn_view, zoom=scene.view.zoom, what_if=scene.view.what_if) != scene.view
            or self._was_asking != self._stage.is_asking
        ):
            self._redraw(in_stages=is_another_study and scene.stale and not (self._session.by_hand or truth))
        elif drawn_view.what_if != scene.view.what_if:
            self._show_refit()
        elif truth != self._truth:
            self._follow_truth(truth)
        self.bar.show_scene(scene, self._layout, self.focus)
        self._show_prose(scene)

    def _follow_stage(self) -> None:
        self.bar.setVisible(not self._stage.is_on)
        self._redraw()
        self._follow()

    @property
    def _layout(self) -> Layout:
        if self._truth or (self.focus is None and self.view.layout != "hands-on"):
            return self.view.layout
        return self.focus.layout if self.focus else "overview"

    def _focus_now(self) -> Focus | None:
        scene, drawn = self._workspace.scene, self.focus
        self._drawn_view = scene.view
        if scene.result is None:
            return None
        best = drawn.index if drawn and self._session.by_hand and not scene.result.complete else None
        focus = Focus(scene.result, scene.view, best=best)
        if self._stage.is_on and focus.layout == "overview":
            focus = with_few_panels(focus)
        return Focus(scene.result, focus.view, self._refits.latest_for(focus.refitting), focus.index)

    def _redraw(self, in_stages: bool = False) -> None:
        """In stages, the charts take several turns of the event loop, so that a busy machine stays responsive."""
        self.focus, self._truth = self._focus_now(), _truth_of(self._workspace.scene)
        self._was_asking = self._stage.is_asking
        if not self._session.by_hand:
            self._steady.forget()
        if self._truth:
            self.touching.prepare()
        self._stages = self._showing(self.focus)
        if in_stages:
            for view in self.maps.views.values():
                view.expect_another()
            self._next_stage()
        else:
            for _ in self._stages:
                pass

    def _let_scales_go(self) -> None:
        if self._session.by_hand:
            self._redraw()

    def _follow_truth(self, truth: Dataset | None) -> None:
        """The other charts stay as they are until the result catches up."""
        before, chart = self._truth, truth and canvas(truth)
        if (
            truth
            and before
            and chart
            and "truth" in self.maps.views
            and (truth.kind, truth.is_blank) == (before.kind, before.is_blank)
        ):
            self._truth = truth
            self.maps.show_chart("truth", self._held("truth", chart))
        else:
            self._redraw()

    def _show_refit(self) -> None:
        """Only some charts depend on it."""
        self.focus = self._focus_now()
        charts = self._sheet(self.focus).charts if self.focus else {}
        for name in charts.keys() & self.maps.views.keys() & REFITTED:
            self.maps.show_chart(name, self._held(name, charts[name]))

    def _next_stage(self) -> None:
        take_right_of_way()
        if next(self._stages, False):
            self._stage_clock.start()

    def _showing(self, focus: Focus | None) -> Iterator[bool]:
        layout = self._layout
        self._show_words(focus, layout)
        self.controls.show_focus(None if self._truth and self._truth.is_blank else focus)
        is_lab = not self._stage.is_on
        self._controls_row.setVisible(is_lab and layout != "side-by-side" and bool(focus or self._truth))
        self.columns.setVisible(is_lab and layout == "side-by-side" and focus is not None)
        self.upper.setVisible(layout == "overview")
        if focus and layout == "side-by-side":
            self.columns.show_focus(focus)
        if layout == "overview":
            upper = {"curves": curves(focus), "side": side_chart(focus), "point": inspector(focus)} if focus else {}
            for name, view in self._upper_views.items():
                view.show_chart(self._held(name, chart) if (chart := upper.get(name)) else None)
            self.side.setVisible(self.side.chart is not None)
            yield True
        if focus or self._truth:
            sheet = self._sheet(focus)
            held = {name: self._held(name, chart) for name, chart in sheet.charts.items()}
            yield from self.maps.showing(replace(sheet, charts=held))
        else:
            self.maps.clear()

    def _sheet(self, focus: Focus | None) -> Sheet:
        """While a question is open, the last of the chosen panels is its answer, and so is all of any other layout."""
        sheet = self._whole_sheet(focus)
        if not self._stage.is_asking:
            return sheet
        hidden = list(sheet.charts)[-1:] if self._layout == "chosen" else list(sheet.charts)
        return replace(sheet, charts={**sheet.charts, **dict.fromkeys(hidden, words_alone(ASKING))})

    def _whole_sheet(self, focus: Focus | None) -> Sheet:
        truth = self._truth
        if truth and self._layout == "hands-on":
            is_its_own = focus and focus.case.dataset.kind == truth.kind and not truth.is_blank
            return hands_on(truth, focus if is_its_own else None)
        sheet = (layout_sheet(focus) or panels(focus)) if focus else Sheet((("truth",),), {})
        return replace(sheet, charts={**sheet.charts, "truth": chart}) if truth and (chart := canvas(truth)) else sheet

    def _held(self, name: str, chart: Chart) -> Chart:
        """Nothing moves under the pointer, or on the word of a few replicates. The truth decides the height of a curve."""
        if chart.y.label == SHARED:
            frozen = self.touching.is_down or (name != "truth" and self._truth is not None)
        else:
            frozen = self.touching.is_down or not (self.focus and self.focus.result.complete)
        return self._steady.held(name, chart, frozen and self._session.by_hand)

    def _show_words(self, focus: Focus | None, layout: Layout) -> None:
        has_advice = "advice" in self._workspace.scene.script.controls and not self._stage.is_asking
        verdict = self.advice.show_focus(focus if has_advice or not self._stage.is_on else None)
        if self._stage.is_on:
            self.caption.setText(WORKING if focus is None else "")
        elif verdict:
            self.caption.setText(verdict.split)
        elif focus and layout == "overview":
            self.caption.setText(caption(focus))
        else:
            self.caption.setText(FIRST_RUN if focus is None and self._session.running and not self._truth else "")
        self.caption.setVisible(bool(self.caption.text()))
        # A verdict changes with the slider, which must not move meanwhile.
        line = self.fontMetrics().lineSpacing()
        self.caption.setMinimumHeight((2 if verdict else 1) * line)
        self.upper.setMinimumHeight(FORECAST_LINES * line if verdict else 0)

    def _show_prose(self, scene: Scene) -> None:
        """The scene's text, and the study's description where the caption is not that.

        A preset loses its description at the first touch, but keeps the room for it, or the charts would move under the hand.
        """
        description = (scene.result.study if scene.result else scene.study).options.description
        title = (
            f"{scene.script.title.rstrip('.')}. " if scene.script.title and scene.script.text else scene.script.title
        )
        paragraphs = [
            narrated(title + scene.script.text, scene),
            "" if description in self.caption.text() else description,
        ]
        paragraphs = [] if self._stage.is_on else paragraphs
        keeps_room = self._session.by_hand and not self.prose.isHidden()
        self.prose.setMinimumHeight(self.prose.height() if keeps_room else 0)
        self.prose.setText("\n".join(filter(None, paragraphs)))
        self.prose.setVisible(keeps_room or bool(self.prose.text()))
        self.hint.setText(hint_for(scene) if self._layout == "hands-on" and not self._stage.is_on else "")
        self.hint.setVisible(bool(self.hint.text()))

    def _pick(self, probe: Probe) -> None:
        if probe.step is not None:
            self.controls.choose_step(probe.step)
        panels = self.view.panels if self._layout == "chosen" else ()
        if probe.point is not None and (self._layout == "overview" or "point" in panels or "dartboard" in panels):
            which = {"second_point" if probe.is_second else "point": probe.point}
            self._workspace.edit("inspect a point", edits.change_view, **which)


def _truth_of(scene: Scene) -> Dataset | None:
    """The dataset to draw on, if the layout has a chart for that."""
    dataset = scene.series.dataset
    has_canvas = scene.view.layout == "hands-on" or (scene.view.layout == "chosen" and "truth" in scene.view.panels)
    if not (can_be_drawn(dataset) and has_canvas):
        return None
    if scene.result and not scene.stale:
        return Focus(scene.result, scene.view).case.dataset
    with suppress(InputError):
        cases = scene.series.cases
        return cases[min(scene.view.step or 0, len(cases) - 1)].dataset
    return dataset


def _column(holder: QWidget, margin: int, *widgets: QWidget, filling: QWidget) -> None:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, 0)
    layout.setSpacing(2)
    for widget in widgets:
        layout.addWidget(widget, int(widget is filling))
