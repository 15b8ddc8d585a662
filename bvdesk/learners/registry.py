"""The learners by kind, and building one from what a person wrote.

Plug-ins are looked for when first needed, and never on import: a plug-in's own module imports this one.
"""

from collections.abc import Mapping
from importlib import import_module
from threading import RLock
from typing import Any

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain
from bvdesk.core.settings import listed, registry, section, specs, unknown
from bvdesk.learners.base import Learner
from bvdesk.learners.checking import error_text
from bvdesk.learners.plugins import load_plugins

DEEPEST = 2  # wrappers around a learner
LEARNERS: dict[str, type[Learner]] = {}  # the built-in ones, then any plug-ins that have been loaded

_lock = RLock()
_searched = False
_problems: list[str] = []


def register(module: str, name: str) -> None:
    """Add the class `name` of `bvdesk.learners.<module>`."""
    LEARNERS.update(registry(getattr(import_module(f"bvdesk.learners.{module}"), name)))


def all_learners() -> dict[str, type[Learner]]:
    """By kind, with the plug-ins."""
    global _searched
    with _lock:
        if not _searched:
            _searched = True  # first, since a plug-in may itself ask for the learners
            _problems.extend(load_plugins(LEARNERS))
    return LEARNERS


def plugin_problems() -> list[str]:
    """A sentence for each plug-in that is broken, naming it and the cause."""
    all_learners()
    return list(_problems)


def is_installed(kind: str) -> bool:
    return kind in LEARNERS or kind in all_learners()


def learners_for(domain: Domain) -> dict[str, type[Learner]]:
    """Those that a user may choose for a dataset, by kind. The first is its default."""
    return {kind: cls for kind, cls in all_learners().items() if cls.offered_to_users and _suits(cls, domain)}


def build_learner(given: Mapping[str, Any], domain: Domain, depth: int = 0) -> Learner:
    """Validate a learner's table in a study.

    Parameters
    ----------
    given : mapping
        Its `kind`, and any settings. The rest take their defaults for the dataset.
    domain : Domain
        Of the dataset that it will run on.
    depth : int
        The number of wrappers around it.

    Raises
    ------
    SettingError
        Names the key that is wrong, and what is allowed.
    """
    kind = str(given.get("kind", "")).strip().lower()
    if not is_installed(kind):
        raise _unknown_kind(kind)
    cls = LEARNERS[kind]
    if not _suits(cls, domain):
        raise SettingError("kind", f'"{kind}" does not suit this dataset; use one of {listed(learners_for(domain))}.')
    values = cls.completed({**given, "kind": kind}, domain)
    for name, spec in specs(cls).items():
        if spec.type is Learner:
            if depth == DEEPEST:
                raise SettingError(name, f"may be wrapped at most {DEEPEST} times.")
            values[name] = _inner_learner(values[name], name, domain, depth + 1)
    return cls.parse(values)


def _inner_learner(given: object, key: str, domain: Domain, depth: int) -> Learner:
    if isinstance(given, Learner):
        return given
    settings = section({"kind": given} if isinstance(given, str) else given, key)
    try:
        return build_learner(settings, domain, depth)
    except SettingError as error:
        raise error.inside(key) from None


def _unknown_kind(kind: str) -> SettingError:
    """The kind that was meant may be that of a broken plug-in."""
    offered = [name for name, cls in LEARNERS.items() if cls.offered_to_users]
    problem = unknown("kind", kind, offered) if kind else f"is missing; give one of {listed(offered)}."
    return SettingError("kind", " ".join([problem, *plugin_problems()]))


def _suits(cls: type[Learner], domain: Domain) -> bool:
    try:
        return bool(cls.suits(domain))
    except (Exception, SystemExit) as error:
        problem = f"The learner {cls.title} is not offered for some datasets: its suits raised {error_text(error)}."
        if problem not in _problems:
            _problems.append(problem)
        return False
