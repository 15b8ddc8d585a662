"""Painting the window before the work that its first paint does not need, such as loading pyqtgraph and drawing charts.

That work is done before any click or key is taken, so nothing that the user does meets a window that is half built.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from threading import Event
from typing import Concatenate, ParamSpec, TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QWidget

P = ParamSpec("P")
T = TypeVar("T")

MAX_WAIT_MS = 1000  # a window that opens minimised is not painted

_is_awaited = Event()
# The latest call, by its part of the window and its method.
_put_off: dict[tuple[object, object], Callable[[], None]] = {}


def after_first_paint(method: Callable[Concatenate[T, P], None]) -> Callable[Concatenate[T, P], None]:
    """Put off a method during the launch, and then make only the last call. At other times this changes nothing."""

    @wraps(method)
    def call(part: T, /, *arguments: P.args, **options: P.kwargs) -> None:
        if _is_awaited.is_set():
            _put_off[part, method] = partial(method, part, *arguments, **options)
        else:
            method(part, *arguments, **options)

    return call


def catch_up(part: object) -> None:
    """Make the calls of one part of the window now, since the first paint needs them after all."""
    for key in [key for key in _put_off if key[0] is part]:
        _put_off.pop(key)()


@contextmanager
def putting_off() -> Iterator[None]:
    """Put off the marked methods until the block, which builds and paints the window, has ended."""
    _is_awaited.set()
    try:
        yield
    finally:
        _is_awaited.clear()
    while _put_off:
        _put_off.pop(next(iter(_put_off)))()


def show_and_paint(window: QWidget) -> None:
    """Show a window, and wait until it is painted. The user's input stays in its queue."""
    loop = _UntilPainted()
    window.installEventFilter(loop)
    window.show()
    QTimer.singleShot(MAX_WAIT_MS, loop, loop.quit)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    window.removeEventFilter(loop)


class _UntilPainted(QEventLoop):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, self, self.quit)
        return False
