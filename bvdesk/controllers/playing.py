"""Play: moving the view through the frames of an animation."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from bvdesk.charts.animation import animations, frame_seconds, frames
from bvdesk.charts.view import Focus, View
from bvdesk.controllers.session import Session
from bvdesk.document import Scene


class Player(QObject):
    """The whole of it is one step of Undo. Any other change to the view stops it."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._workspace = session, session.workspace
        self.over: str | None = None  # what is playing
        self._frames: list[View] = []
        self._shown: tuple[int, View] | None = None  # the scene's number, and the frame
        self._gesture = 0
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._advance)
        session.loaded.connect(self.stop)

    @property
    def possible(self) -> list[str]:
        scene = self._workspace.scene
        return animations(Focus(scene.result, scene.view)) if scene.result else []

    def toggle(self, over: str | None = None) -> None:
        """By default the first that the scene has."""
        scene, playing = self._workspace.scene, self.over
        self.stop()
        over = over or playing or next(iter(self.possible), None)
        if scene.result and over and over != playing and over in self.possible:
            self.over, self._gesture = over, self._workspace.gestures.new()
            self._frames, self._shown = frames(Focus(scene.result, self._workspace.scene.view), over), None
            self._clock.start(round(1000 * frame_seconds(len(self._frames))))
            self._advance()
            self.changed.emit()

    def stop(self) -> None:
        if self.over:
            self.over = None
            self._clock.stop()
            self.changed.emit()

    def _advance(self) -> None:
        document = self._workspace.document
        if self._shown not in (None, (document.current, document.scene.view)):
            self.stop()
        elif not self._frames:
            has_pile_slider = "fits" in document.scene.script.controls
            self._show(
                replace(
                    document.scene.view, trained_to=None, pile=document.scene.view.pile if has_pile_slider else None
                )
            )
            self.stop()
        elif not self._session.jobs.busy_with("refit"):
            self._show(self._frames.pop(0))

    def _show(self, view: View) -> None:
        def with_view(scene: Scene) -> Scene:
            return replace(scene, view=view)

        self._shown = self._workspace.document.current, view
        with self._workspace.gestures.continuing(self._gesture):
            self._workspace.edit("play", with_view)
