"""Settings are declared once, as pydantic fields. Validation, messages, forms and sweeps all read that declaration."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Literal, Self, TypeVar, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from bvdesk.core.errors import SettingError

S = TypeVar("S", bound="Settings")

RARE: dict[str, Any] = {"rare": True}
"""As a field's `json_schema_extra`: forms fold the setting away until it is asked for, or changed."""


AUTOMATIC: dict[str, Any] = {"zero": "automatic"}
UNLIMITED: dict[str, Any] = {"zero": "no limit"}
"""Likewise: forms show these words for 0."""


@dataclass(frozen=True)
class Spec:
    """One setting, as forms and messages need it."""

    name: str
    title: str
    description: str
    type: Any  # bool, int, float, str, Path, tuple or a Settings class; str for a choice
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None
    rare: bool = False
    zero: str = ""  # what 0 stands for, if it is not a quantity
    default: float | None = None  # of a number, where it declares one

    @property
    def numeric(self) -> bool:
        return self.type in (int, float)

    @property
    def word(self) -> str:
        """What a reader calls it: "k" for "Neighbours k", and "depth" for "Depth, at most"."""
        title = self.title.partition(",")[0]
        last = title.rpartition(" ")[2]
        if self.title == self.name or len(last) == 1:
            return last
        return title[0].lower() + title[1:]

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + listed(self.choices)
        if self.numeric:
            number = "a whole number" if self.type is int else "a number"
            if self.minimum is None or self.maximum is None:
                return number
            return f"{number} from {number_text(self.minimum)} to {number_text(self.maximum)}"
        return {bool: "true or false", tuple: "a list"}.get(self.type, "text")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Build from what a person wrote. Raises SettingError, naming the key and what is allowed."""
        declared = specs(cls)
        values = {}
        for key, value in given.items():
            if key not in declared:
                raise SettingError(key, unknown("setting", key, declared))
            values[key] = _tidied(value, declared[key])
        try:
            return cls(**values)
        except ValidationError as failure:
            error = failure.errors()[0]
            cause = error.get("ctx", {}).get("error")
            if isinstance(cause, SettingError):
                raise cause from None
            spec = declared[str(error["loc"][0])]
            if error["type"] == "missing":
                raise SettingError(spec.name, f"is missing; give {spec.allowed}.") from None
            raise _refusal(spec, values[spec.name]) from None

    def changed(self, name: str, value: object) -> Self:
        """A validated copy with one setting changed. A dotted name reaches into a wrapped learner."""
        head, _, rest = name.partition(".")
        if rest:
            value = getattr(self, head).changed(rest, value)
        return self.parse({**dict(self), head: value})

    def value_of(self, name: str) -> Any:
        return attrgetter(name)(self)

    def numeric_specs(self) -> dict[str, Spec]:
        """Everything that can be swept, by dotted name."""
        found: dict[str, Spec] = {}
        for name, spec in specs(type(self)).items():
            value = getattr(self, name)
            if isinstance(value, Settings):
                found |= {f"{name}.{inner}": s for inner, s in value.numeric_specs().items()}
            elif spec.numeric:
                found[name] = spec
        return found

    def mapping(self) -> dict[str, Any]:
        """As plain data that `parse` and TOML both take."""
        return self.model_dump(mode="json", exclude_none=True, serialize_as_any=True)


@cache
def specs(cls: type[Settings]) -> dict[str, Spec]:
    found = {}
    for name, field in cls.model_fields.items():
        kind = field.annotation
        if get_origin(kind) in (Union, UnionType):
            kind = next(arg for arg in get_args(kind) if arg is not NoneType)
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        bounds = {key: getattr(rule, key) for rule in field.metadata for key in ("ge", "le") if hasattr(rule, key)}
        kind = str if choices else get_origin(kind) or kind
        title, description = field.title or name, field.description or ""
        extra: Any = field.json_schema_extra or {}
        default = field.default if kind in (int, float) and isinstance(field.default, int | float) else None
        found[name] = Spec(
            name, title, description, kind, choices, bounds.get("ge"), bounds.get("le"), default=default, **extra
        )
    return found


def section(given: object, key: str) -> dict[str, Any]:
    """A table of a study, with its keys in lower case."""
    if not isinstance(given, Mapping):
        raise SettingError(key, f"must be a table of settings, such as [{key}], not {shown(given)}.")
    lowered = {str(name).strip().lower(): value for name, value in given.items()}
    if len(lowered) < len(given):
        raise SettingError(key, "has two keys that differ only in letter case.")
    return lowered


def kind_in(registry: Mapping[str, type[S]], given: Mapping[str, Any]) -> type[S]:
    if "kind" not in given:
        raise SettingError("kind", f"is missing; give one of {listed(registry)}.")
    kind = str(given["kind"]).strip().lower()
    if kind not in registry:
        raise SettingError("kind", unknown("kind", kind, registry))
    return registry[kind]


def registry(*classes: type[S]) -> dict[str, type[S]]:
    return {cls.model_fields["kind"].default: cls for cls in classes}


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return f"unknown {what} {shown(name)}.{hint} Allowed: {listed(names)}."


def listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def shown(value: object) -> str:
    text = f'"{value}"' if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def number_text(value: float) -> str:
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"


def figure_text(value: float) -> str:
    """A measured value, to three figures or so."""
    if not math.isfinite(value):
        return "none"
    text = (
        f"{value:.3f}"
        if 0.01 <= abs(value) < 10
        else f"{float(f'{value:.4g}'):,.0f}"
        if 1000 <= abs(value) < 1e13
        else f"{value:.{2 if abs(value) < 1 else 3}g}"
    )
    return text.replace("-", "−")


def _tidied(value: object, spec: Spec) -> object:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if spec.numeric and isinstance(value, bool):
        raise _refusal(spec, value)
    return value.strip().lower() if spec.choices and isinstance(value, str) else value


def _refusal(spec: Spec, value: object) -> SettingError:
    return SettingError(spec.name, f"must be {spec.allowed}, not {shown(value)}.")
