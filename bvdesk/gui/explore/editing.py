"""What the dataset panel and the model panel share."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from bvdesk.charts.view import View
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.cancel import take_right_of_way
from bvdesk.core.errors import InputError
from bvdesk.document import Scene
from bvdesk.engine.study.series import OF_THE_DATASET, Owner
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.forms import Form


class EditingPanel(QWidget):
    """Shows the study of the workspace's scene, and edits it. A subclass calls `follow` once its widgets are made."""

    accepted = Signal()  # an edit, also one that changed nothing
    refused = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: Scene | None = None
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 2, 6, 4)
        self.column.setSpacing(4)
        workspace.changed.connect(self.follow)

    def show_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        """A result or a move of the slider changes nothing here, and must not wait for the forms."""
        scene, shown = self._workspace.scene, self._shown
        same_study = shown is not None and scene.study is shown.study and scene.one_dataset == shown.one_dataset
        if not (shown and same_study and scene.series_number == shown.series_number):
            take_right_of_way()  # over the run that is about to start
            self._shown = Scene(scene.study, view=View(scene.series_number), one_dataset=scene.one_dataset)
            self.show_scene(scene)

    def edit(self, text: str, change: Callable[..., Scene], *arguments: object) -> None:
        """Make the change, and say how it went. `text` completes "Undo …"."""
        shown = self._shown
        try:
            self._workspace.edit(text, change, *arguments)
        except InputError as error:
            self.refused.emit(explained(error))
            return
        if self._shown is shown:  # nothing changed, but 1e2 must read 100 again
            self.show_scene(self._workspace.scene)
        self.accepted.emit()

    def editing(self, text: str, change: Callable[..., Scene], *first: object) -> Callable[[object], None]:
        """A slot that makes the change with the `first` arguments and then its own."""
        return lambda value: self.edit(text, change, *first, value)

    def connect_form(self, form: Form, change: Callable[[Scene, str, object], Scene], prefix: str = "") -> None:
        form.edited.connect(
            lambda name, value: self.edit(f"change {form.title_of(name)}", change, prefix + name, value)
        )


def swept_settings(scene: Scene, owner: Owner) -> tuple[str, ...]:
    """Those of the dataset, or of the learner, that take their values from the sweep of the series in view."""
    sweep = scene.series.sweep
    if sweep is None:
        return ()
    parameters = [part.parameter for part in (sweep, sweep.follow, sweep.against) if part]
    return tuple(name.removeprefix(OF_THE_DATASET) for name in parameters if scene.series.owner_of(name) == owner)
