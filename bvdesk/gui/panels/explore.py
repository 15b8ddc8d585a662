"""The Explore tab: curves, inspector and maps, all following one view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QSizePolicy, QSlider, QSpinBox, QSplitter, QToolButton, QVBoxLayout, QWidget

from bvdesk.charts.builders.choices import choices
from bvdesk.charts.builders.curves import available_terms, curves, shown_terms, summary, term_name
from bvdesk.charts.chart import Probe
from bvdesk.charts.panels import caption, inspector, panels
from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import Focus, View
from bvdesk.core.cancel import take_right_of_way
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import add_action, described, made, menu_button, plain_label, row
from bvdesk.results.result import Result

MOST_PINNED = 4
OVERLAYS = {
    "true_boundary": "The true boundary",
    "own_boundary": "The fit's own boundary",
    "training_points": "Training points",
    "unit_lines": "Hidden units' zero lines",
}


class ExplorePanel(QWidget):
    hovered = Signal(str)
    menu_asked = Signal(str, QPoint)  # for the chart of that name

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.view = View()
        self.focus: Focus | None = None
        self._stages: Iterator[bool] = iter(())
        self._stage_clock = QTimer(self, singleShot=True, interval=2)
        self._stage_clock.timeout.connect(self._next_stage)
        self.caption = plain_label(wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption.setContentsMargins(4, 0, 4, 0)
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

        self.maps.menu_asked.connect(self.menu_asked)
        for name, view in (("curves", self.curves), ("choices", self.choices), ("point", self.inspector)):
            view.menu_asked.connect(partial(self.menu_asked.emit, name))

        self.setting, self.summary = plain_label(role="heading"), plain_label(role="muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.slider = described(
            made(QSlider, Qt.Orientation.Horizontal, pageStep=1), "Sweep value", "Every map follows at once."
        )
        self.slider.setMinimumWidth(120)
        self.slider.valueChanged.connect(lambda step: self.change(step=step))
        self.replicate = described(
            made(QSpinBox, minimum=1, wrapping=True),
            "Replicate",
            "Step through the first training sets and their fits.",
        )
        self.replicate.valueChanged.connect(lambda number: self.change(replicate=number - 1))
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
        _column(self, 6, self.caption, self.splitter)
        self.caption.setText(
            "Training the first replicates… The very first launch also compiles, which takes a few seconds."
        )
        self._controls = controls
        controls.hide()

    def show_result(self, result: Result, in_stages: bool = False) -> None:
        """In stages, the charts take several turns of the event loop, so that a busy machine stays responsive."""
        self.focus = Focus(result, self.view)
        self._stages = self._showing(self.focus)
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
        self.caption.setText(caption(focus))
        lines = (
            3 if focus.result.study.of_tables else 1
        )  # a verdict changes with the slider, which must not move meanwhile
        self.caption.setMinimumHeight(lines * self.caption.fontMetrics().lineSpacing())
        self._show_controls(focus)
        self.curves.show_chart(curves(focus))
        self.choices.show_chart(chosen := choices(focus))
        self.choices.setVisible(chosen is not None)
        self.inspector.show_chart(inspector(focus))
        yield True
        yield from self.maps.showing(panels(focus))

    def change(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        if self.focus:
            self.show_result(self.focus.result)

    def pin(self) -> None:
        if self.focus and self.focus.result not in self.view.pinned:
            self.change(pinned=(*self.view.pinned, self.focus.result)[-MOST_PINNED:])

    def unpin(self) -> None:
        self.change(pinned=())

    def set_stale(self, stale: bool) -> None:
        for view in (self.curves, self.choices, self.inspector, self.maps):
            view.set_faded(stale)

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
            widest = max(len(sweep.text(index)) for index in range(len(sweep.values)))
            self.setting.setFixedWidth(
                self.setting.fontMetrics().horizontalAdvance(f"{sweep.parameter} = {'0' * widest} ")
            )
        label = f"  ({focus.result.study.labels[focus.number]})" if len(focus.result.steps) > 1 else ""
        self.summary.setText(summary(focus) + label)
        with QSignalBlocker(self.slider), QSignalBlocker(self.replicate):
            self.slider.setMaximum(len(focus.steps) - 1)
            self.slider.setValue(focus.index)
            self.replicate.setMaximum(max(focus.kept, 1))
            self.replicate.setValue(focus.replicate + 1)

    def _pick(self, probe: Probe) -> None:
        if probe.step is not None and probe.step != self.view.step:
            self.change(step=probe.step)
        if probe.point is not None and probe.point != self.view.point:
            self.change(point=probe.point)

    def _fill_menu(self) -> None:
        self.menu.clear()
        if self.focus is None:
            return
        shown = shown_terms(self.focus)
        for term in available_terms(self.focus.result):
            name = term_name(self.focus.result, term)
            toggle = partial(self._set, "terms", tuple(set(shown) ^ {term}))
            add_action(self.menu, name[0].upper() + name[1:], toggle, checked=term in shown).setEnabled(shown != [term])
        add_action(self.menu, "Errors on a log axis", partial(self._set, "log_errors"), checked=self.view.log_errors)
        if self.focus.series.dataset.domain.scenery == "plane":
            self.menu.addSeparator()
            for palette, title in FIT_PALETTES.items():
                add_action(
                    self.menu, title, partial(self._set, "palette", palette), checked=palette == self.view.palette
                )
            self.menu.addSeparator()
            for name, title in OVERLAYS.items():
                add_action(self.menu, title, partial(self._set, name), checked=getattr(self.view, name))

    def _set(self, name: str, value: object, _checked: bool = False) -> None:
        self.change(**{name: value})


def _column(holder: QWidget, margin: int, top: QWidget, rest: QWidget) -> None:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, 0)
    layout.setSpacing(2)
    layout.addWidget(top)
    layout.addWidget(rest, 1)
