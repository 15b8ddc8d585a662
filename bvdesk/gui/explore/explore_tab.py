"""The Explore tab: the charts of the scene in view, with their controls and captions."""

from collections.abc import Iterator
from functools import cached_property

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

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
from bvdesk.controllers.voting import Voting
from bvdesk.datasets import Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Images
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import Scene, edits
from bvdesk.document.narration import narrate, narrate_description, narrate_title
from bvdesk.gui.canvas.prose_view import ProseView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.canvas.text_style import PRESENTED_FONT_SIZE
from bvdesk.gui.dialogs.point_list import PointListDialog
from bvdesk.gui.explore.advice_panel import AdvicePanel
from bvdesk.gui.explore.chart_finder import ChartFinder
from bvdesk.gui.explore.column_chooser import ColumnChooser
from bvdesk.gui.explore.layout_bar import LayoutBar
from bvdesk.gui.explore.scene_charts import Redraw, SceneCharts
from bvdesk.gui.explore.view_controls import ViewControls
from bvdesk.gui.first_paint import after_first_paint
from bvdesk.gui.gil import hold_workers
from bvdesk.gui.widgets.basic import LayoutBuffer
from bvdesk.gui.widgets.factories import fill_layout, make_label, set_text_or_hide
from bvdesk.gui.widgets.theme import Theme
from bvdesk.prose.blocks import Block, Paragraph, Text, restyled

BATCH_PAUSE_MS = 2
MAX_PROSE_LINES = 2  # longer words scroll


class ExploreTab(QWidget):
    """The tab that shows what `SceneCharts` builds."""

    hovered = Signal(str)
    refused = Signal(str)
    menu_opened = Signal(str, QMenu)  # for the chart of that name; the receiver may add entries

    def __init__(self, session: Session, stage: Stage, voting: Voting, theme: Theme) -> None:
        super().__init__()
        self._session = session
        self._workspace = session.workspace
        self._stage = stage
        self.player = Player(session)
        self.touch_handler = TouchHandler(session)
        self._refits = Refits(session.jobs)
        self._voting = voting
        self._charts = SceneCharts(session, stage, self.touch_handler, self._refits, voting)
        self._caption_has_description = False  # the study's, which the prose then leaves out
        self._mode = stage.mode
        self._scene_index = self._workspace.document.current
        self._batches: Iterator[bool] = iter(())
        self._batch_timer = QTimer(self, singleShot=True, interval=BATCH_PAUSE_MS)

        self.maps = SheetView(theme, n_spare_views=6)
        self._chart_finder = ChartFinder(self._workspace, self.maps)
        self.bar = LayoutBar(self._workspace, self.touch_handler, self._chart_finder, theme)
        self.advice = AdvicePanel(session)
        self.controls = ViewControls(self._workspace, self.player, self._chart_finder, theme)
        self.columns = ColumnChooser(self._workspace)
        self._make_labels(theme)
        self._lay_out()
        self._connect()
        self._refresh()

    def _make_labels(self, theme: Theme) -> None:
        self.prose = ProseView(theme)
        self.prose.set_max_lines(MAX_PROSE_LINES)
        self.caption = make_label(wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hint = make_label(role="muted", wrap=True)

    def _lay_out(self) -> None:
        self._controls_row = LayoutBuffer(self.controls)
        words = fill_layout(QVBoxLayout(), self.prose, self.caption, margins=(4, 0, 4, 0), spacing=2)
        parts = (self.bar, words, self.advice, self._controls_row, self.columns, self.maps, self.hint)
        fill_layout(QVBoxLayout(self), *parts, expanding=self.maps, margins=(6, 4, 6, 2), spacing=2)

    def _connect(self) -> None:
        self.maps.hovered.connect(self.hovered)
        self.maps.picked.connect(self._pick)
        self.maps.stepped.connect(self._step)
        self.maps.touched.connect(self.touch_handler.handle)
        self.maps.view_asked.connect(self._change_view)
        self.maps.page_asked.connect(self._stage.turn_to)
        self.maps.arranged.connect(self._follow_arrangement)
        self.maps.pressed.connect(self.touch_handler.begin_click)
        self.maps.click_withdrawn.connect(self.touch_handler.withdraw_click)
        self.maps.menu_opened.connect(self.menu_opened)
        self.bar.point_list_requested.connect(self.list_points)
        self.bar.refused.connect(self.refused)
        self.controls.equation.hovered.connect(self.hovered)
        self.touch_handler.refused.connect(self.refused.emit)
        self.touch_handler.released.connect(self._release_scales)
        self._batch_timer.timeout.connect(self._draw_next_batch)
        self._stage.changed.connect(self._follow_stage)
        self._refits.arrived.connect(self._redraw_refitted)
        self._voting.changed.connect(self._redraw_own_digit)
        self.touch_handler.released.connect(self._redraw_own_digit)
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
        self.advice.set_faded(is_faded)
        self.maps.set_faded(is_faded)
        self.caption.setEnabled(not is_faded)
        redraw = self._charts.plan_redraw()
        if self._stage.is_on and self._scene_index != self._workspace.document.current:
            self.maps.postpone_arranging()  # the slide's words and controls are about to leave them another room
            redraw = Redraw.ALL
        self._scene_index = self._workspace.document.current
        match redraw:
            case Redraw.CANVAS:
                self._redraw_canvas()
            case Redraw.REFITTED:
                self._redraw_refitted()
            case Redraw.OWN_DIGIT:
                self._redraw_own_digit()
            case Redraw.ALL:
                self._redraw_all()
            case Redraw.ALL_IN_BATCHES:
                self._redraw_all(in_batches=True)
        self.maps.set_view(scene.view)
        self.bar.show_scene(scene, self._charts.layout, self.focus)
        self._show_prose(scene)
        has_hint = self._charts.layout == "hands-on" and not self._stage.is_on
        set_text_or_hide(self.hint, _describe_touches(scene.series.dataset) if has_hint else "")

    def _follow_stage(self) -> None:
        if self._mode is not self._stage.mode:
            self._mode = self._stage.mode
            self.maps.postpone_arranging()  # the window is about to give them another room and type
            self.caption.setStyleSheet(f"font-size: {PRESENTED_FONT_SIZE}px" if self._stage.is_on else "")
        self.bar.setVisible(not self._stage.is_on)
        self._redraw_all()
        self._refresh()

    def _release_scales(self) -> None:
        if self._session.by_hand:
            self._redraw_all()

    def _redraw_canvas(self) -> None:
        chart = self._charts.rebuild_canvas()
        if chart:
            self.maps.show_charts({TRUTH_PANEL.name: chart})
        else:
            self._redraw_all()

    def _redraw_refitted(self) -> None:
        self.maps.show_charts(self._charts.rebuild_refitted())

    def _redraw_own_digit(self) -> None:
        if charts := self._charts.rebuild_own_digit():
            self.maps.show_charts(charts)

    def _redraw_all(self, in_batches: bool = False) -> None:
        self._charts.update()
        self._show_verdict_and_caption()
        self._show_controls()
        self._draw_charts(in_batches)

    @after_first_paint
    def _draw_charts(self, in_batches: bool) -> None:
        self._batches = self.maps.show_in_batches(self._charts.build())
        if in_batches:
            self._draw_next_batch()
        else:
            for _ in self._batches:
                pass

    def _draw_next_batch(self) -> None:
        hold_workers()
        if next(self._batches, False):
            self._batch_timer.start()

    def _follow_arrangement(self) -> None:
        self._chart_finder.refresh()
        if self._workspace.scene.has_charts:
            self._stage.set_page_count(self.maps.page.n_pages_of_sheet)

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
        scene_offers_advice = "advice" in self._workspace.scene.script.controls
        verdict = self.advice.show_focus(self.focus if scene_offers_advice or not self._stage.is_on else None)
        self._withhold_verdict(verdict is not None and self._stage.hides_answer)
        self._caption_has_description = bool(self.focus) and self._charts.layout == "overview" and not verdict
        set_text_or_hide(self.caption, "" if verdict else self._choose_caption())

    def _withhold_verdict(self, is_withheld: bool) -> None:
        """Hide the verdict while it is the answer to a question, and keep its room, so that the charts stay still."""
        policy = self.advice.sizePolicy()
        policy.setRetainSizeWhenHidden(is_withheld)
        self.advice.setSizePolicy(policy)
        if is_withheld:
            self.advice.hide()

    def _choose_caption(self) -> str:
        if self._stage.is_on:
            return "Training…" if self.focus is None and self._session.is_running else ""
        if self.focus:
            return caption(self.focus) if self._charts.layout == "overview" else ""
        is_waiting = self._session.is_running and not self._charts.canvas_dataset
        return "Training the first replicates…" if is_waiting else ""

    def _show_prose(self, scene: Scene) -> None:
        # A preset loses its description at the first touch. It keeps the room, or the charts would move under the hand.
        keeps_room = self._session.by_hand and not self.prose.isHidden()
        self.prose.setMinimumHeight(self.prose.height() if keeps_room else 0)
        blocks = () if self._stage.is_on else _compose_prose(scene, with_description=not self._caption_has_description)
        self.prose.show_blocks(blocks)
        self.prose.setVisible(keeps_room or bool(blocks))

    def _change_view(self, undo_text: str, changes: dict[str, object]) -> None:
        self._workspace.edit(undo_text, edits.change_view, **changes)

    def _step(self, by: int) -> None:
        """Move along the sweep, unless each column has its own value, or a question is about this one."""
        if self.focus is None or self._charts.layout == "side-by-side" or self._stage.hides_answer:
            return
        steps = self.focus.sweep_indices
        position = steps.index(self.focus.step_index) + by
        if 0 <= position < len(steps):
            self.controls.choose_step(steps[position])

    def _pick(self, probe: Probe) -> None:
        """Choose the value of the sweep, or inspect the point, that was clicked."""
        if probe.step is not None:
            self.controls.choose_step(probe.step)
        panels = panels_named(*self.view.panels) if self._charts.layout == "chosen" else []
        shows_point = self._charts.layout == "overview" or any(panel.inspected_points for panel in panels)
        if probe.point is not None and shows_point:
            field = "second_point" if probe.is_second else "point"
            self._workspace.edit("inspect a point", edits.change_view, **{field: probe.point})


def _compose_prose(scene: Scene, with_description: bool) -> tuple[Block, ...]:
    """Join the scene's title and text, and the study's description if that is wanted. The title starts the first line."""
    if not (scene.script.title or scene.script.text or scene.study.options.description):
        return ()
    title = restyled(narrate_title(scene), is_bold=True)
    words = narrate(scene.script.text, scene) + (narrate_description(scene) if with_description else ())
    match title, words:
        case (Paragraph(title_spans),), (Paragraph(first_spans), *rest):
            return (Paragraph((*title_spans, Text(" – "), *first_spans)), *rest)
    return title + words


def _describe_touches(dataset: Dataset) -> str:
    """Say what the pointer can do in the hands-on layout."""
    points = "On the fit, drag a point, click to add one, or right-click to delete one."
    if isinstance(dataset, Curve):
        if dataset.knots:
            return (
                "Draw on the truth. Drag a knot or a point of the fit, click to add one, or right-click to delete one."
            )
        return f"Draw on the truth to reshape it. {points}"
    if isinstance(dataset, PaintedPlane):
        return f"Paint on the truth{' to turn it into dabs' if dataset.formula else ''}. {points}"
    if dataset.geometry is Images:
        return "Draw with the mouse, or with Shift and the arrows. Scatter is variance; a common wrong vote is bias."
    return points if has_editable_points(dataset) else ""
