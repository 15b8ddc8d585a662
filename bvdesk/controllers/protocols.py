"""What the controllers need from outside. The window implements these with Qt, and the tests by hand."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Delivery:
    """A value on its way from a background thread to a callback on the event loop's thread."""

    callback: Callable[[Any], object]
    value: object


class Timer(Protocol):
    """A timer that calls back on the event loop's thread. Starting it again postpones it."""

    @property
    def is_active(self) -> bool: ...

    def start(self, milliseconds: int, /) -> None: ...

    def stop(self) -> None: ...


class EventLoop(Protocol):
    """Time and threads. Controllers live on the loop's thread; only `post` may be called from another."""

    @property
    def training_threads(self) -> Executor:
        """The threads on which replicates train."""

    def now(self) -> float:
        """Return the seconds on a monotonic clock."""

    def make_timer(self, callback: Callable[[], object], repeats: bool = False) -> Timer: ...

    def start_job(self, work: Callable[[], None]) -> None:
        """Call `work` on a background thread."""

    def post(self, delivery: Delivery) -> None:
        """Make the delivery on a later turn of the loop. Deliveries keep their order."""

    def wait_for(self, work: Callable[[], T]) -> T:
        """Call `work` on a background thread, and return or raise as it does. The loop turns meanwhile, but input waits."""

    def join(self) -> None:
        """Drop the training that has not begun, and wait for all background threads."""


class SaveAnswer(Enum):
    """The answers to "Save it first?"."""

    SAVE = auto()
    DISCARD = auto()
    CANCEL = auto()


class Prompts(Protocol):
    """Questions to the user. The loop may turn while one is open, so results can arrive before the answer does."""

    def finish_typing(self) -> None:
        """Turn the text that is being typed in a field into an edit."""

    def confirm(self, question: str) -> bool: ...

    def ask_to_save(self, question: str) -> SaveAnswer: ...

    def choose_file_to_open(self, title: str, folder: str, name_filter: str) -> Path | None: ...

    def choose_file_to_write(self, title: str, folder: str, stem: str, formats: dict[str, str]) -> Path | None:
        """Ask for a path with one of the suffixes that `formats` names. The caller asks whether to replace a file."""


class SettingsStore(Protocol):
    """Values that outlive the window. These are the methods of QSettings."""

    def allKeys(self) -> list[str]: ...

    def value(self, key: str, default: Any, /) -> object: ...

    def setValue(self, key: str, value: Any, /) -> None: ...

    def sync(self) -> None: ...
