"""Signals, by which controllers tell their views of a change."""

import sys
from collections.abc import Callable
from typing import Generic, TypeVarTuple

Arguments = TypeVarTuple("Arguments")


class Signal(Generic[*Arguments]):
    """A list of slots, which `emit` calls at once and in order. `Signal[str]()` sends a string, and `Signal[()]()` nothing.

    As in Qt, a slot's exception goes to `sys.excepthook`, and stops neither the other slots nor the sender: a chart that
    fails to draw must not leave an edit half made. Unlike Qt's, a signal keeps its slots alive, and stays on one thread.
    """

    def __init__(self) -> None:
        self._slots: list[Callable[[*Arguments], object]] = []

    def connect(self, slot: Callable[[*Arguments], object]) -> None:
        self._slots.append(slot)

    def disconnect(self, slot: Callable[[*Arguments], object]) -> None:
        self._slots.remove(slot)

    def emit(self, *arguments: *Arguments) -> None:
        for slot in list(self._slots):
            try:
                slot(*arguments)
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)
