"""The Explore tab: the charts of the scene in view, with their controls and captions."""

from collections.abc import Iterator
from functools import cached_property, partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QVBoxLayout, QWidget

from bvdesk.charts.builders.truth import TRUTH_PANEL
from bvdesk.charts.chart import Probe
from bvdesk.charts.equation import caption
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import panels_named
from bvdesk.charts.view import View, has_editable_points
from bvdesk.controllers.player import Player
from bvdesk.controllers.pointer import TouchHandler
from bvdesk.controllers.refits import Refits
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Stage
from bvdesk.datasets import Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.diagnosis.verdict import Verdict
from bvdesk.document import Scene, edits
from bvdesk.document.narration import fill_placeholders
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.dialogs.point_list import PointListDialog
from bvdesk.gui.explore.advice_panel import AdvicePanel
from bvdesk.gui.explore.column_chooser import ColumnChooser
from bvdesk.gui.explore.layout_bar import LayoutBar
from bvdesk.gui.explore.scene_charts import Redraw, SceneCharts
from bvdesk.gui.explore.view_controls import ViewControls
from bvdesk.gui.gil import hold_workers
from bvdesk.gui.widgets.basic import LayoutBuffer
from bvdesk.gui.widgets.factories import NO_MARGINS, describe, fill_layout, make_label, set_text_or_hide
from bvdesk.gui.widgets.theme import Theme

BATCH_PAUSE_MS = 2
LEARNING_CURVE_LINES = 13  # the height that a diagnosis' upper row needs, in lines of text


class ExploreTab(QWidget):
    """The tab that shows what `SceneCharts` builds. Each layout is one sheet, and the overview has a row above that."""

    hovered = Signal(str)
    refused = Signal(str)
    menu_asked = Signal(str, QPoint)  # for the chart of that name

    def __init__(self, session: Session, stage: Stage, theme: Theme) -> None:
        super().__init__()
        self._session = session
        self._workspace = session.workspace
        self._stage = stage
        self.player = Player(session)
        self.touch_handler = TouchHandler(session)
        self._refits = Refits(session.jobs)
        self._charts = SceneCharts(session, stage, self.touch_handler, self._refits)
        self._caption_has_description = False  # the study's, which the prose then leaves out
        self._batches: Iterator[bool] = iter(())
        self._batch_timer = QTimer(self, singleShot=True, interval=BATCH_PAUSE_MS)

        self.bar = LayoutBar(self._workspace, self.touch_handler, theme)
        self.advice = AdvicePanel(session)
        self.controls = ViewControls(self._workspace, self.player, theme)
        self.columns = ColumnChooser(self._workspace)
        self._make_labels()
        self._make_chart_views(theme)
        self._lay_out()
        self._connect()
        self._refresh()

    def _make_labels(self) -> None:
        self.prose = make_label(wrap=True)
        self.caption = make_label(wrap=True)
        for label in (self.prose, self.caption):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setContentsMargins(4, 0, 4, 0)
        self.hint = make_label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def _make_chart_views(self, theme: Theme) -> None:
        self.curves = describe(
            ChartView(theme), "Error curves", "Bands are one standard error. Click or drag to choose a value."
        )
        self.inspector = describe(ChartView(theme), "Point inspector", "Click a map or a digit to inspect it here.")
        self.side = describe(ChartView(theme), "More about the model")
        self.side.hide()
        self._upper_views = {"curves": self.curves, "side": self.side, "point": self.inspector}
        self.maps = SheetView(theme, n_spare_views=6)

    def _lay_out(self) -> None:
        self.upper = QSplitter(childrenCollapsible=False)
        for view in self._upper_views.values():
            self.upper.addWidget(view)
        self.upper.setSizes([600, 400, 420])

        lower = QWidget()
        self._controls_row = LayoutBuffer(self.controls)
        lower_parts = (self._controls_row, self.columns, self.maps, self.hint)
        fill_layout(QVBoxLayout(lower), *lower_parts, expanding=self.maps, margins=NO_MARGINS, spacing=2)

        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(self.upper)
        self.splitter.addWidget(lower)
        self.splitter.setSizes([215, 385])
        parts = (self.bar, self.prose, self.advice, self.caption, self.splitter)
        fill_layout(QVBoxLayout(self), *parts, expanding=self.splitter, margins=(6, 6, 6, 0), spacing=2)

    def _connect(self) -> None:
        for source in (self.curves, self.side, self.maps):
            source.hovered.connect(self.hovered)
            source.picked.connect(self._pick)
        for name, view in self._upper_views.items():
            view.menu_asked.connect(partial(self.menu_asked.emit, name))
        self.maps.menu_asked.connect(self.menu_asked)
        self.maps.touched.connect(self.touch_handler.handle)
        self.maps.zoomed.connect(
            lambda zoom: self._workspace.edit("zoom or pan the maps", edits.change_view, zoom=zoom)
        )
        self.bar.point_list_requested.connect(self.list_points)
        self.bar.refused.connect(self.refused)
        self.controls.equation.hovered.connect(self.hovered)
        self.touch_handler.refused.connect(self.refused.emit)
        self.touch_handler.released.connect(self._release_scales)
        self._batch_timer.timeout.connect(self._draw_next_batch)
        self._stage.changed.connect(self._follow_stage)
        self._refits.arrived.connect(self._redraw_refitted)
        self._workspace.changed.connect(self._refresh)
        self._session.changed.connect(self._refresh)

    @property
    def view(self) -> View:
        return self._workspace.scene.view

    @property
    def focus(self) -> Focus | None:
        """The part of a result that is drawn."""
        return self._charts.focus

    @cached_property
    def point_list(self) -> PointListDialog:
        return PointListDialog(self._session, self.window())

    def list_points(self) -> None:
        self.point_list.show()
        self.point_list.activateWindow()

    def _refresh(self) -> None:
        """Follow a change of the document or of the run, and draw no more than it needs."""
        scene = self._workspace.scene
        is_faded = scene.stale and not self._session.is_catching_up
        for view in (self.advice, self.curves, self.side, self.inspector, self.maps):
            view.set_faded(is_faded)
        self.caption.setEnabled(not is_faded)
        self.maps.set_zoom(scene.view.zoom)
        match self._charts.plan_redraw():
            case Redraw.CANVAS:
                self._redraw_canvas()
            case Redraw.REFITTED:
                self._redraw_refitted()
            case Redraw.ALL:
                self._redraw_all()
            case Redraw.ALL_IN_BATCHES:
                self._redraw_in_batches()
        self.bar.show_scene(scene, self._charts.layout, self.focus)
        self._show_prose(scene)
        has_hint = self._charts.layout == "hands-on" and not self._stage.is_on
        set_text_or_hide(self.hint, _describe_touches(scene.series.dataset) if has_hint else "")

    def _follow_stage(self) -> None:
        self.bar.setVisible(not self._stage.is_on)
        self._redraw_all()
        self._refresh()

    def _release_scales(self) -> None:
        if self._session.by_hand:
            self._redraw_all()

    def _redraw_canvas(self) -> None:
        chart = self._charts.rebuild_canvas() if TRUTH_PANEL.name in self.maps.views else None
        if chart:
            self.maps.show_chart(TRUTH_PANEL.name, chart)
        else:
            self._redraw_all()

    def _redraw_refitted(self) -> None:
        for name, chart in self._charts.rebuild_refitted(self.maps.views).items():
            self.maps.show_chart(name, chart)

    def _redraw_all(self) -> None:
        self._charts.update()
        self._batches = self._draw_batches()
        for _ in self._batches:
            pass

    def _redraw_in_batches(self) -> None:
        self._charts.update()
        self._batches = self._draw_batches()
        for view in self.maps.views.values():
            view.mark_outdated()
        self._draw_next_batch()

    def _draw_next_batch(self) -> None:
        hold_workers()
        if next(self._batches, False):
            self._batch_timer.start()

    def _draw_batches(self) -> Iterator[bool]:
        """Draw the whole tab, and yield True after every few charts."""
        self._show_verdict_and_caption()
        self._show_controls()
        is_overview = self._charts.layout == "overview"
        self.upper.setVisible(is_overview)
        if is_overview:
            charts = self._charts.build_upper_row()
            for name, view in self._upper_views.items():
                view.show_chart(charts.get(name))
            self.side.setVisible(self.side.chart is not None)
            yield True
        if sheet := self._charts.build_sheet():
            yield from self.maps.show_in_stages(sheet)
        else:
            self.maps.clear()

    def _show_controls(self) -> None:
        focus = self.focus
        dataset = self._charts.canvas_dataset
        is_lab = not self._stage.is_on
        is_side_by_side = self._charts.layout == "side-by-side"
        self.controls.show_focus(None if dataset and dataset.is_blank else focus)
        self._controls_row.setVisible(is_lab and not is_side_by_side and bool(focus or dataset))
        self.columns.setVisible(is_lab and is_side_by_side and focus is not None)
        if focus and is_side_by_side:
            self.columns.show_focus(focus)

    def _show_verdict_and_caption(self) -> None:
        scene_offers_advice = "advice" in self._workspace.scene.script.controls and not self._stage.is_asking
        verdict = self.advice.show_focus(self.focus if scene_offers_advice or not self._stage.is_on else None)
        set_text_or_hide(self.caption, self._choose_caption(verdict))
        self._caption_has_description = bool(self.focus) and self._charts.layout == "overview" and not verdict
        # A verdict changes with the slider, which must not move meanwhile.
        line_height = self.fontMetrics().lineSpacing()
        self.caption.setMinimumHeight(2 * line_height if verdict else line_height)
        self.upper.setMinimumHeight(LEARNING_CURVE_LINES * line_height if verdict else 0)

    def _choose_caption(self, verdict: Verdict | None) -> str:
        if self._stage.is_on:
            return "Training…" if self.focus is None else ""
        if verdict:
            return verdict.causes
        if self.focus:
            return caption(self.focus) if self._charts.layout == "overview" else ""
        is_waiting = self._session.is_running and not self._charts.canvas_dataset
        return "Training the first replicates…" if is_waiting else ""

    def _show_prose(self, scene: Scene) -> None:
        # A preset loses its description at the first touch. It keeps the room, or the charts would move under the hand.
        keeps_room = self._session.by_hand and not self.prose.isHidden()
        self.prose.setMinimumHeight(self.prose.height() if keeps_room else 0)
        prose = "" if self._stage.is_on else _compose_prose(scene, with_description=not self._caption_has_description)
        self.prose.setText(prose)
        self.prose.setVisible(keeps_room or bool(prose))

    def _pick(self, probe: Probe) -> None:
        """Choose the value of the sweep, or inspect the point, that was clicked."""
        if probe.step is not None:
            self.controls.choose_step(probe.step)
        panels = panels_named(*self.view.panels) if self._charts.layout == "chosen" else []
        shows_point = self._charts.layout == "overview" or any(panel.inspected_points for panel in panels)
        if probe.point is not None and shows_point:
            field = "second_point" if probe.is_second else "point"
            self._workspace.edit("inspect a point", edits.change_view, **{field: probe.point})


def _compose_prose(scene: Scene, with_description: bool) -> str:
    """Join the scene's title and text, and the study's description if that is wanted."""
    script = scene.script
    title = f"{script.title.rstrip('.')}. " if script.title and script.text else script.title
    paragraphs = [fill_placeholders(title + script.text, scene)]
    if with_description:
        study = scene.result.study if scene.result else scene.study
        paragraphs.append(study.options.description)
    return "\n".join(filter(None, paragraphs))


def _describe_touches(dataset: Dataset) -> str:
    """Say what the pointer can do in the hands-on layout."""
    points = "On the fit, drag a point, click to add one, or right-click to delete one."
    if isinstance(dataset, Curve):
        knots = " Drag a knot, click to add one, or right-click to remove one." if dataset.knots else ""
        return f"Draw on the truth to reshape it.{knots} {points}"
    if isinstance(dataset, PaintedPlane):
        return f"Paint on the truth. {points}"
    return points if has_editable_points(dataset) else ""
