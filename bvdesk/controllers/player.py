"""Play: moving the view through the frames of an animation."""

from dataclasses import replace

from bvdesk.charts.animation import frame_seconds, frame_views, offered_animations
from bvdesk.charts.focus import Focus
from bvdesk.charts.view import View
from bvdesk.controllers.refits import REFIT_TOPIC
from bvdesk.controllers.session import Session
from bvdesk.controllers.signals import Signal


class Player:
    """Plays one animation at a time, as a single step of Undo. Any other change to the view stops it."""

    def __init__(self, session: Session) -> None:
        self.changed = Signal[()]()
        self.animation: str | None = None  # the one that is playing
        self._workspace = session.workspace
        self._jobs = session.jobs
        self._frames: list[View] = []  # still to come
        self._shown: tuple[int, View] | None = None  # the scene's index, and the latest frame
        self._gesture = 0
        self._timer = self._jobs.loop.make_timer(self._advance, repeats=True)
        session.loaded.connect(self.stop)

    @property
    def available(self) -> list[str]:
        """The animations that the scene in view has."""
        scene = self._workspace.scene
        return offered_animations(Focus(scene.result, scene.view)) if scene.result else []

    def toggle(self, animation: str | None = None) -> None:
        """Play an animation, or stop it if it is playing. By default, stop any or else play the scene's first."""
        was_playing = self.animation
        self.stop()
        animation = animation or was_playing or next(iter(self.available), None)
        scene = self._workspace.scene
        if scene.result and animation and animation != was_playing and animation in self.available:
            self.animation = animation
            self._gesture = self._workspace.gestures.new_id()
            self._frames = frame_views(Focus(scene.result, scene.view), animation)
            self._shown = None
            self._timer.start(round(1000 * frame_seconds(len(self._frames))))
            self._advance()
            self.changed.emit()

    def stop(self) -> None:
        if self.animation:
            self.animation = None
            self._timer.stop()
            self.changed.emit()

    def _advance(self) -> None:
        document = self._workspace.document
        view = document.scene.view
        if self._shown is not None and self._shown != (document.current, view):
            self.stop()
        elif not self._frames:
            has_pile_slider = "fits" in document.scene.script.controls
            self._show(replace(view, trained_to=None, pile=view.pile if has_pile_slider else None))
            self.stop()
        elif not self._jobs.is_busy_with(REFIT_TOPIC):
            self._show(self._frames.pop(0))

    def _show(self, view: View) -> None:
        self._shown = (self._workspace.document.current, view)
        with self._workspace.gestures.continuing(self._gesture):
            self._workspace.edit("play", lambda scene: replace(scene, view=view))
