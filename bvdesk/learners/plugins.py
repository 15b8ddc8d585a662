"""Loading the learners that other packages declare, and saying what is wrong with those that cannot serve."""

import inspect
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from typing import get_args

from bvdesk.core.samples import Domain, Task
from bvdesk.core.settings import listed, specs
from bvdesk.learners.base import Learner
from bvdesk.learners.checking import error_text

GROUP = "bvdesk.learners"
TRIAL_DOMAINS = (
    Domain("regression", 100, 1, extent=(0, 1)),
    Domain("classification", 100, 2, classes=2),
    Domain("classification", 200, 256, classes=10, inputs="pixels"),
    Domain("regression", 100, 5, extent=(-2, 2), inputs="standardised"),
    Domain("density", 200, 1, extent=(0, 1)),
)


class _Unusable(Exception):
    pass


def load_plugins(learners: dict[str, type[Learner]]) -> list[str]:
    """Add each sound plug-in to `learners`, by its kind. Returns a sentence for each of the others."""
    try:
        entries = sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value))
    except Exception as error:  # any installed package's list of entry points may be malformed
        return [f"No plug-in was loaded, since a package's entry points cannot be read: {error_text(error)}."]
    problems = []
    for entry in entries:
        try:
            with redirect_stdout(sys.stderr):  # what it prints must not get into a table
                cls = entry.load()
                kind = _checked_kind(cls, learners)
                _try_out(cls)
            learners[kind] = cls
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, _Unusable) else error_text(error)
            problems.append(f"The plug-in {_named(entry)} was not loaded: {cause.rstrip('.')}.")
    return problems


def _named(entry: EntryPoint) -> str:
    package = f", from the package {entry.dist.name}" if entry.dist else ""
    return f'"{entry.name}" ({entry.value}{package})'


def _checked_kind(cls: object, learners: Mapping[str, type[Learner]]) -> str:
    if not (isinstance(cls, type) and issubclass(cls, Learner)):
        raise _Unusable("it is not a subclass of bvdesk.Learner")
    if inspect.isabstract(cls):
        raise _Unusable(f"it does not define {listed(sorted(cls.__abstractmethods__))}")
    kind = cls.model_fields["kind"].default
    if not isinstance(kind, str) or not kind.strip():
        raise _Unusable('it has no kind; declare one, as in kind: str = "my_learner"')
    if learners.get(kind, cls) is not cls:
        raise _Unusable(f'the kind "{kind}" is taken, by {learners[kind].title}')
    for name in (kind, *cls.model_fields):
        if name != name.strip().lower():
            raise _Unusable(f'"{name}" must be in lower case, since study files ignore letter case')
    if not cls.tasks or not set(cls.tasks) <= set(get_args(Task)):
        raise _Unusable(f"its tasks must be a tuple of some of {listed(get_args(Task))}")
    return kind


def _try_out(cls: type[Learner]) -> None:
    """Ask what the window will ask, so that a mistake shows now and not in the middle of an edit. Nothing is fitted."""
    wraps = any(spec.type is Learner for spec in specs(cls).values())
    for domain in TRIAL_DOMAINS:
        if not cls.suits(domain) or wraps:
            continue
        learner = cls.parse(cls.completed({}, domain))
        learner.describe()
        learner.offered(domain)
        for name in learner.proposed_sweeps(domain).keys() - learner.numeric_specs().keys():
            raise _Unusable(f'it proposes a sweep of "{name}", which is not one of its numeric settings')
        try:
            hash(learner)
        except TypeError:
            raise _Unusable("its settings must be immutable; use a tuple in place of a list") from None
