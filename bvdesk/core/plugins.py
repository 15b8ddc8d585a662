"""Registries of learners and of datasets, to which other packages add through entry points.

Plug-ins are loaded when first needed, and never on import, because a plug-in's module itself imports bvdesk.
"""

import inspect
import json
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from threading import RLock
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import describe_unknown, format_names
from bvdesk.core.settings import Settings, Spec, field_specs

_ANY_VALUE: TypeAdapter[Any] = TypeAdapter(Any, config=ConfigDict(ser_json_inf_nan="constants"))


class PluginError(Exception):
    """A plug-in's class breaks a rule. The message completes "The plug-in was not loaded: ..."."""


class Component(Settings):
    """A learner or a dataset: a group of settings that a study names by its `kind`."""

    title: ClassVar[str]
    offered_to_users: ClassVar[bool] = True

    kind: str = ""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Fill in the words that an author left out. Forms show only the settings that have a description."""
        super().__pydantic_init_subclass__(**options)
        if "title" not in vars(cls):
            cls.title = cls.__name__
        built_in_bases = [base for base in cls.__mro__ if is_built_in(base)]
        built_in_settings = {name for base in built_in_bases for name in getattr(base, "model_fields", ())}
        for name, setting in cls.model_fields.items():
            if name not in built_in_settings and not setting.description:
                setting.title = setting.title or name.replace("_", " ").capitalize()
                setting.description = f"{setting.title}."

    def is_hashable(self) -> bool:
        try:
            hash(self)
        except TypeError:
            return False
        return True

    def mapping(self) -> dict[str, Any]:
        """Return the settings as plain data, without those that no file can hold, such as a function or infinity."""
        table = self.model_dump(mode="json", exclude=self._unstorable(), exclude_none=True, serialize_as_any=True)
        self._restore_floats(table)
        return table

    def _restore_floats(self, table: dict[str, Any]) -> None:
        """Write a plug-in's `share: float = 1` as 1.0, since a stand-in knows a setting's type only by its value."""
        for name, spec in field_specs(type(self)).items():
            value = getattr(self, name)
            if isinstance(value, Component):
                value._restore_floats(table[name])
            elif spec.type is float and isinstance(value, int) and not is_built_in(type(self)):
                table[name] = float(value)

    @property
    def is_storable(self) -> bool:
        """Whether its `mapping` rebuilds it: each of its own settings that no file can hold is at its default."""
        return all(self.is_default(name) for name, excluded in self._unstorable().items() if excluded is True)

    def _unstorable(self) -> dict[str, Any]:
        """Select the settings that no file can hold, also in a wrapped learner, as pydantic's `exclude` takes them."""
        excluded: dict[str, Any] = {}
        for name, value in self:
            if isinstance(value, Component):
                excluded[name] = value._unstorable()
            elif not is_built_in(type(self)):
                is_lost_none = value is None and not self.is_default(name)  # files leave None out
                if is_lost_none or not _is_json(value):
                    excluded[name] = True
        return excluded


def _is_json(value: object) -> bool:
    try:
        json.dumps(_ANY_VALUE.dump_python(value, mode="json"), allow_nan=False)
    except ValueError:  # pydantic's error for what it cannot serialise is one too
        return False
    return True


C = TypeVar("C", bound=Component)


class Registry(MutableMapping[str, type[C]], Generic[C]):
    """Classes by their kind: the built-in ones in the order of registration, and then the plug-ins.

    Parameters
    ----------
    group : str
        The entry-point group in which packages declare plug-ins.
    base : type
        The class that a plug-in must extend.
    try_out : callable
        Asks a plug-in's class what the window will ask, so that a mistake shows at once and not in the middle of an
        edit. It returns the instances that it made, and raises an error if the class is unusable.
    """

    def __init__(self, group: str, base: type, try_out: Callable[[type[C]], list[C]]) -> None:
        self._group = group
        self._base = base
        self._try_out = try_out
        self._classes: dict[str, type[C] | str] = {}
        self._problems: list[str] = []
        self._has_searched = False
        self._lock = RLock()

    def __getitem__(self, kind: str) -> type[C]:
        if kind not in self._classes:
            self._load_plugins()
        cls = self._classes[kind]
        return pkgutil.resolve_name(cls) if isinstance(cls, str) else cls

    def __setitem__(self, kind: str, cls: type[C] | str) -> None:
        """Add a class, or its name as "module:Class", which is imported when first needed."""
        self._classes[kind] = cls

    def __delitem__(self, kind: str) -> None:
        del self._classes[kind]

    def __iter__(self) -> Iterator[str]:
        self._load_plugins()
        return iter(self._classes)

    def __len__(self) -> int:
        self._load_plugins()
        return len(self._classes)

    def register(self, *classes: type[C]) -> None:
        for cls in classes:
            self[cls.model_fields["kind"].default] = cls

    def look_up(self, table: Mapping[str, Any]) -> type[C]:
        """Return the class that the `kind` in a study's table names. Raises SettingError."""
        kind = str(table.get("kind", "")).strip().lower()
        if kind in self:
            return self[kind]
        offered = [name for name, cls in self.items() if cls.offered_to_users]
        problem = (
            describe_unknown("kind", kind, offered) if kind else f"is missing; give one of {format_names(offered)}."
        )
        raise SettingError("kind", self.with_problems(problem))

    def problems(self) -> list[str]:
        """Return a sentence for each broken plug-in, which names it and the cause."""
        self._load_plugins()
        return list(self._problems)

    def report(self, problem: str) -> None:
        if problem not in self._problems:
            self._problems.append(problem)

    def with_problems(self, message: str) -> str:
        """Add the problems to a message about an unknown kind, which may be that of a broken plug-in."""
        return " ".join([message, *self.problems()])

    def _load_plugins(self) -> None:
        with self._lock:
            if self._has_searched:
                return
            self._has_searched = True  # first, since a plug-in may itself read the registry
            try:
                entries = sorted(entry_points(group=self._group), key=lambda entry: (entry.name, entry.value))
            except Exception as error:  # any installed package's list of entry points may be malformed
                self.report(
                    f"No plug-in was loaded, since a package's entry points cannot be read: {error_text(error)}."
                )
                return
            for entry in entries:
                self._load(entry)

    def _load(self, entry: EntryPoint) -> None:
        try:
            with redirect_stdout(sys.stderr):  # what it prints must not get into a table
                cls = entry.load()
                self._check_declaration(cls)
                if not all(instance.is_hashable() for instance in self._try_out(cls)):
                    raise PluginError("its settings must be immutable; use a tuple in place of a list")
            self.register(cls)
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, PluginError) else error_text(error)
            package = f", from the package {entry.dist.name}" if entry.dist else ""
            self.report(f'The plug-in "{entry.name}" ({entry.value}{package}) was not loaded: {cause.rstrip(".")}.')

    def _check_declaration(self, cls: Any) -> None:
        if self._base not in getattr(cls, "__mro__", ()):
            raise PluginError(f"it is not a subclass of bvdesk.{self._base.__name__}")
        if inspect.isabstract(cls):
            raise PluginError(f"it does not define {format_names(sorted(cls.__abstractmethods__))}")
        kind = cls.model_fields["kind"].default
        if not isinstance(kind, str) or not kind.strip():
            raise PluginError('it has no kind; declare one, as in kind: str = "my_kind"')
        if self.get(kind, cls) is not cls:
            raise PluginError(f'the kind "{kind}" is taken, by {self[kind].title}')
        for name in (kind, *cls.model_fields):
            if name != name.strip().lower():
                raise PluginError(f'"{name}" must be in lower case, since study files ignore letter case')


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("bvdesk.")


def error_text(error: BaseException) -> str:
    """Format an exception as its type and the first line of its message."""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def unbounded_spec(name: str, number_type: type) -> Spec:
    """Return the spec of a numeric setting that no class declares, such as a parameter of a caller's estimator."""
    return Spec(name, title=name, description="", type=number_type, choices=(), minimum=None, maximum=None)
