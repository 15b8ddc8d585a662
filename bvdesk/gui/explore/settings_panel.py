"""The base class of the Dataset panel and the Model panel."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from bvdesk.charts.view import View
from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError, SettingError
from bvdesk.datasets.base import DATASET_PREFIX
from bvdesk.document import Scene
from bvdesk.engine.study.series import Owner, Series
from bvdesk.gui.first_paint import after_first_paint, catch_up
from bvdesk.gui.gil import hold_workers
from bvdesk.gui.widgets.factories import NO_MARGINS, STRETCH, fill_layout, make_label, make_row, tab_stops
from bvdesk.gui.widgets.forms import Form, MoreButton


class SettingsPanel(QWidget):
    """A panel that shows the study of the scene in view, and edits it."""

    accepted = Signal()  # an edit went through, also one that changed nothing
    refused = Signal(object)  # the message, which a signal of str would strip of its error

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: Scene | None = None  # without its results, so that it keeps none alive
        self._shown_index = workspace.document.current
        self.more = MoreButton()
        self.more.toggled.connect(lambda: self._show_again())
        workspace.changed.connect(self._refresh)

    def show_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    def make_heading(self, title: str, *links: QWidget) -> QWidget:
        return make_row(make_label(title, "heading"), STRETCH, *links, self.more, spacing=4)

    def set_widgets(self, *widgets: QWidget) -> None:
        """Stack the widgets from the top, and show the scene in them. A subclass ends its constructor with this."""
        fill_layout(QVBoxLayout(self), *widgets, margins=NO_MARGINS, spacing=4)
        self._refresh()

    def make_form(self, change: Callable[[Scene, str, object], Scene], section: str = "", prefix: str = "") -> Form:
        """Make the form of a study's section. It passes each edited setting to `change`, with the prefix before its name."""
        form = Form(self.more, section)
        form.rebuilt.connect(self._order_tab_stops)
        form.edited.connect(
            lambda name, value: self.edit(
                f"change {form.title_of(name)}", change, prefix + name, value, section=section
            )
        )
        return form

    def edit(self, undo_text: str, change: Callable[..., Scene], *arguments: object, section: str = "") -> None:
        """Change the scene, and signal whether that was accepted.

        `undo_text` completes "Undo …". `section` is the part of the study in which an error's key lies.
        """
        shown_before = self._shown
        try:
            self._workspace.edit(undo_text, change, *arguments)
        except InputError as error:
            located = error.inside(section) if section and isinstance(error, SettingError) else error
            self.refused.emit(describe_error(located))
            return
        if self._shown is shown_before:  # nothing changed, but 1e2 must read 100 again
            self._show_again()
        self.accepted.emit()

    def reveal(self, key: str) -> None:
        """Bring the field of this key out from under More, since an error names it."""
        if not self.more.shows(key, is_changed=False):
            self.more.keep(key)
            self._show_again()

    def fold(self) -> None:
        """Put back under More what only an earlier study, or its errors, had brought out."""
        self.more.forget()
        self._show_again()

    def showEvent(self, event: QShowEvent) -> None:
        catch_up(self)

    def _order_tab_stops(self) -> None:
        """Let Tab go from top to bottom. Qt would put a new field last in the whole window."""
        layout = self.layout()
        assert layout
        for first, second in pairwise(tab_stops(layout)):
            QWidget.setTabOrder(first, second)

    @after_first_paint
    def _show_again(self) -> None:
        self.show_scene(self._workspace.scene)

    def _refresh(self) -> None:
        """Show the scene if its settings are new. A result or a move of the slider must not wait for the forms."""
        scene = self._workspace.scene
        if self._shown_index != self._workspace.document.current:
            self._shown_index = self._workspace.document.current
            self.more.forget()
        if self._shown is None or not _has_same_settings(scene, self._shown):
            hold_workers()  # of the run that is about to start
            self._shown = Scene(scene.study, view=View(scene.series_index), one_dataset=scene.one_dataset)
            self._show_again()


def _has_same_settings(scene: Scene, other: Scene) -> bool:
    return (
        scene.study is other.study
        and scene.one_dataset == other.one_dataset
        and scene.series_index == other.series_index
    )


def swept_settings(series: Series, owner: Owner) -> list[str]:
    """List the settings of the dataset, or of the learner, that take their values from the series' sweep."""
    sweep = series.sweep
    if sweep is None:
        return []
    parameters = [part.parameter for part in (sweep, sweep.follow, sweep.against) if part]
    return [name.removeprefix(DATASET_PREFIX) for name in parameters if series.owner_of(name) == owner]
