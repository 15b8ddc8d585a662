"""What the window knows of its results besides their numbers. Free of Qt."""

from weakref import WeakKeyDictionary, WeakSet

from bvdesk.engine.results.result import Result, ResultId
from bvdesk.engine.study.presets import is_preset

LONG_RUN = 15  # seconds; a shorter one is quicker to repeat than to be asked about


class RunLog:
    def __init__(self) -> None:
        self._seconds: WeakKeyDictionary[ResultId, float] = WeakKeyDictionary()
        self._accounted_for: WeakSet[ResultId] = WeakSet()
        self._interrupted: WeakSet[ResultId] = WeakSet()

    def seconds(self, result: Result) -> float:
        """The time that a result took; 0 if it came from a file."""
        return self._seconds.get(result.id, 0.0)

    def note_arrival(self, result: Result, seconds: float) -> None:
        """Record a result's time. A partial one counts as interrupted until the user stops its run."""
        self._seconds[result.id] = seconds
        if not result.complete:
            self._interrupted.add(result.id)

    def note_stop(self, result: Result) -> None:
        """Record that the user stopped the run here, so that it is not taken up again by itself."""
        self._interrupted.discard(result.id)

    def account_for(self, result: Result) -> None:
        """Record that a result is saved or given up, so that nobody is asked about it again."""
        self._accounted_for.add(result.id)

    def is_interrupted(self, result: Result) -> bool:
        """Whether its run is still going, or was cut short by something other than Stop."""
        return result.id in self._interrupted

    def is_worth_asking_about(self, result: Result) -> bool:
        """Whether it took long, and neither a file nor the gallery has it."""
        if self.seconds(result) < LONG_RUN or result.id in self._accounted_for:
            return False
        return not (self.is_interrupted(result) or is_preset(result.study))
