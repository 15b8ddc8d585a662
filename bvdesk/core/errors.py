"""The errors and warnings that are shown to people as a message, without a traceback."""

import re

from bvdesk.core.formatting import capitalise


class InputError(ValueError):
    """A setting, file or argument cannot be used. The message names the cause."""


class SettingError(InputError):
    """One setting is wrong. `key` is its dotted name in the study.

    If `problem` names another setting by its key, `problem_in_words` is the same with that setting's title.
    """

    def __init__(self, key: str, problem: str, problem_in_words: str = "") -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem
        self.problem_in_words = problem_in_words or problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"

    def for_window(self) -> "SettingMessage":
        """Return the message with the key in words: "Series 2, sweep values" for series[2].sweep.values."""
        words = re.sub(r"\[(\d+)\]\.", r" \1, ", self.key).replace(".", " ").replace("_", " ")
        message = SettingMessage(f"{capitalise(words)}: {self.problem_in_words}")
        message.error = self
        return message

    def inside(self, section: str) -> "SettingError":
        """Return the same error with its key prefixed by the section that holds the setting."""
        return SettingError(f"{section}.{self.key}", self.problem, self.problem_in_words)


class SettingMessage(str):
    """The text of a SettingError. It keeps the error, so that the window can find the field that it is about."""

    error: SettingError


class FitError(InputError):
    """The learner raised an error on every training set."""


class MissingGlyphsWarning(UserWarning):
    """A figure holds characters that no installed font has. The message names them."""


class CutTextWarning(UserWarning):
    """A figure of a chosen size is too small for its text."""


class MorePagesWarning(UserWarning):
    """A picture holds one page of several. The message says what each page holds."""


class RowsWarning(UserWarning):
    """A table's rows went into a file, or were used for a run. The message says which."""
