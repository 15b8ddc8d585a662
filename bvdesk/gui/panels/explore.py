"""The Explore tab: curves, inspector and maps, all following the scene's view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QSlider, QSpinBox, QSplitter, QToolButton, QVBoxLayout, QWidget

from bvdesk.charts.builders.choices import choices
from bvdesk.charts.builders.curves import curves
from bvdesk.charts.builders.terms import available_terms, shown_terms, summary, term_name
from bvdesk.charts.chart import Probe
from bvdesk.charts.panels import caption, inspector, panels
from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import Focus, View
from bvdesk.core.cancel import take_right_of_way
from bvdesk.data.geometry import Plane
from bvdesk.document import Scene, edits
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.editors import UndoKeys
from bvdesk.gui.models.session import Session
from bvdesk.gui.panels.advice import AdvicePanel
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import add_action, described, made, menu_button, plain_label, row
from bvdesk.study.sweep import Sweep

FIRST_RUN = "Training the first replicates… The very first launch also compiles, which takes a few seconds."
FORECAST_LINES = 13  # of text: the height that the learning curve needs
OVERLAY_TITLES = {
    "true_boundary": "The true boundary",
    "own_boundary": "The fit's own boundary",
    "training_points": "Training points",
    "unit_lines": "Hidden units' zero lines",
}


class ExplorePanel(QWidget):
    hovered = Signal(str)
    menu_asked = Signal(str, QPoint)  # for the chart of that name

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._workspace = session, session.workspace
        self.focus: Focus | None = None  # what is drawn
        self._stages: Iterator[bool] = iter(())
        self._stage_clock = QTimer(self, singleShot=True, interval=2)
        self._stage_clock.timeout.connect(self._next_stage)
        self.advice = AdvicePanel(session)
        self.prose, self.caption = plain_label(wrap=True), plain_label(wrap=True)
        for label in (self.prose, self.caption):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setContentsMargins(4, 0, 4, 0)
        self.curves = described(
            ChartView(theme), "Error curves", "Bands are one standard error. Click or drag to choose a value."
        )
        self.inspector = described(ChartView(theme), "Point inspector", "Click a map or a digit to inspect it here.")
        self.choices = described(ChartView(theme), "Choices", "How often cross-validation chose each value.")
        self.choices.hide()
        self.maps = SheetView(theme, ready=6)
        for source in (self.curves, self.choices, self.maps):
            source.hovered.connect(self.hovered)
            source.picked.connect(self._pick)

        self.maps.zoomed.connect(lambda zoom: self._change("zoom or pan the maps", zoom=zoom))
        self.maps.menu_asked.connect(self.menu_asked)
        for name, view in (("curves", self.curves), ("choices", self.choices), ("point", self.inspector)):
            view.menu_asked.connect(partial(self.menu_asked.emit, name))

        self.setting, self.summary = plain_label(role="heading"), plain_label(role="muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.slider = described(
            made(QSlider, Qt.Orientation.Horizontal, pageStep=1), "Sweep value", "Every map follows at once."
        )
        self.slider.setMinimumWidth(120)
        self.slider.valueChanged.connect(self._choose_step)
        self.replicate = described(
            made(QSpinBox, minimum=1, wrapping=True),
            "Replicate",
            "Step through the first training sets and their fits.",
        )
        self.replicate.valueChanged.connect(lambda number: self._change("choose a replicate", replicate=number - 1))
        UndoKeys(self.replicate)
        self.menu = QMenu("&Show", self)
        self.menu.aboutToShow.connect(self._fill_menu)
        show = menu_button("Show", "Choose the curves, the gray scale and the overlays.", self.menu)
        self.pinning = described(
            made(QToolButton, text="Pin"), "Pin", "Keep these curves on the plot, beside the next run's."
        )
        self.unpinning = described(made(QToolButton, text="Unpin", visible=False), "Unpin all")
        self.pinning.clicked.connect(self.pin)
        self.unpinning.clicked.connect(self.unpin)
        self._stepper = row(plain_label("Replicate"), self.replicate)
        controls = row(
            self.setting,
            self.slider,
            self.summary,
            self._stepper,
            self.pinning,
            self.unpinning,
            show,
            margins=4,
        )
        for place, stretch in ((1, 2), (2, 3)):
            controls.layout().setStretch(place, stretch)  # type: ignore[union-attr]

        self.upper = QSplitter(childrenCollapsible=False)
        self.upper.addWidget(self.curves)
        self.upper.addWidget(self.choices)
        self.upper.addWidget(self.inspector)
        self.upper.setSizes([600, 300, 420])
        lower = QWidget()
        _column(lower, 0, controls, self.maps)
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(self.upper)
        self.splitter.addWidget(lower)
        self.splitter.setSizes([215, 385])
        _column(self, 6, self.prose, self.advice, self.caption, self.splitter)
        self._controls = controls
        self._workspace.changed.connect(self._follow)
        session.changed.connect(self._follow)
        self._follow()

    @property
    def view(self) -> View:
        return self._workspace.scene.view

    def pin(self) -> None:
        self._workspace.edit("pin the result", edits.pin)

    def unpin(self) -> None:
        self._workspace.edit("unpin all", edits.unpin)

    def _change(self, text: str, **changes: object) -> None:
        self._workspace.edit(text, edits.change_view, **changes)

    def _follow(self) -> None:
        scene, drawn = self._workspace.scene, self.focus
        for view in (self.curves, self.choices, self.inspector, self.maps):
            view.set_faded(scene.stale)
        self.maps.set_zoom(scene.view.zoom)
        if scene.result is None:
            self._show_nothing()
        elif drawn is None or drawn.result is not scene.result:
            self._show(Focus(scene.result, scene.view), in_stages=self._session.running)
        elif replace(drawn.view, zoom=scene.view.zoom) != scene.view:
            self._show(Focus(scene.result, scene.view), in_stages=False)
        self._show_prose(scene)

    def _show_prose(self, scene: Scene) -> None:
        """The scene's text, and the study's description where the caption is a verdict in its place."""
        description = (scene.result.study if scene.result else scene.study).options.description
        paragraphs = [scene.text, "" if description in self.caption.text() else description]
        self.prose.setText("\n".join(filter(None, paragraphs)))
        self.prose.setVisible(bool(self.prose.text()))

    def _show_nothing(self) -> None:
        self.focus, self._stages = None, iter(())
        self.advice.show_focus(None)
        self.caption.setText(FIRST_RUN if self._session.running else "")
        for view in (self.curves, self.choices, self.inspector):
            view.show_chart(None)
        self.maps.clear()
        self._controls.hide()

    def _show(self, focus: Focus, in_stages: bool) -> None:
        """In stages, the charts take several turns of the event loop, so that a busy machine stays responsive."""
        self.focus, self._stages = focus, self._showing(focus)
        if in_stages:
            self._next_stage()
        else:
            for _ in self._stages:
                pass

    def _next_stage(self) -> None:
        take_right_of_way()
        if next(self._stages, False):
            self._stage_clock.start()

    def _showing(self, focus: Focus) -> Iterator[bool]:
        verdict = self.advice.show_focus(focus)
        self.caption.setText(verdict.split if verdict else caption(focus))
        # A verdict changes with the slider, which must not move meanwhile.
        lines = 2 if verdict else 1
        self.caption.setMinimumHeight(lines * self.caption.fontMetrics().lineSpacing())
        self.upper.setMinimumHeight(FORECAST_LINES * self.fontMetrics().lineSpacing() if verdict else 0)
        self._show_controls(focus)
        self.curves.show_chart(curves(focus))
        self.choices.show_chart(chosen := choices(focus))
        self.choices.setVisible(chosen is not None)
        self.inspector.show_chart(inspector(focus))
        yield True
        yield from self.maps.showing(panels(focus))

    def _show_controls(self, focus: Focus) -> None:
        sweep = focus.series.sweep
        self._controls.show()
        self.pinning.setEnabled(focus.result not in self.view.pinned)
        self._stepper.setVisible(focus.kept > 0)
        self.unpinning.setVisible(bool(self.view.pinned))
        self.setting.setVisible(sweep is not None)
        self.slider.setVisible(sweep is not None)
        self.setting.setText(focus.setting)
        if sweep:  # a steady width, or the slider would move under the hand
            widest = ", ".join(_widest_setting(axis.sweep) for axis in focus.series.axes)
            self.setting.setFixedWidth(self.setting.fontMetrics().horizontalAdvance(widest + " "))
        label = f"  ({focus.result.study.labels[focus.number]})" if len(focus.result.steps) > 1 else ""
        self.summary.setText(summary(focus) + label)
        with QSignalBlocker(self.slider), QSignalBlocker(self.replicate):
            self.slider.setMaximum(len(focus.steps) - 1)
            self.slider.setValue(focus.index)
            self.replicate.setMaximum(max(focus.kept, 1))
            self.replicate.setValue(focus.replicate + 1)

    def _choose_step(self, step: int) -> None:
        self._change("choose a value of the sweep", step=step)

    def _pick(self, probe: Probe) -> None:
        if probe.step is not None:
            self._choose_step(probe.step)
        if probe.point is not None:
            self._change("inspect a point", point=probe.point)

    def _fill_menu(self) -> None:
        self.menu.clear()
        if self.focus is None:
            return
        view, shown = self.view, shown_terms(self.focus)
        for term in available_terms(self.focus.result):
            name = term_name(self.focus.result, term)
            terms = tuple(sorted(set(shown) ^ {term}))
            action = self._offer(name[0].upper() + name[1:], term in shown, f"show or hide {name}", terms=terms)
            action.setEnabled(shown != [term])
        self._offer("Errors on a log axis", view.log_errors, "change the errors' axis", log_errors=not view.log_errors)
        if isinstance(self.focus.step.geometry, Plane):
            self.menu.addSeparator()
            for palette, title in FIT_PALETTES.items():
                self._offer(title, palette == view.palette, "change the gray scale", palette=palette)
            self.menu.addSeparator()
            for name, title in OVERLAY_TITLES.items():
                is_on = getattr(view, name)
                self._offer(title, is_on, f"show or hide {title.lower()}", **{name: not is_on})

    def _offer(self, title: str, checked: bool, undo_text: str, **changes: object) -> QAction:
        return add_action(self.menu, title, lambda _checked: self._change(undo_text, **changes), checked=checked)


def _widest_setting(sweep: Sweep) -> str:
    characters = max(len(sweep.text(index)) for index in range(len(sweep.values)))
    return f"{sweep.parameter} = {'0' * characters}"


def _column(holder: QWidget, margin: int, *widgets: QWidget) -> None:
    """The last takes the room that is left."""
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, 0)
    layout.setSpacing(2)
    for widget in widgets:
        layout.addWidget(widget, int(widget is widgets[-1]))
