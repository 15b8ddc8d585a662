"""Python objects as source code. Text only ever becomes a string literal, so none of it can turn into code."""

import inspect
import math
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError
from bvdesk.export.script.definitions import Import, definitions_of, imports_of

LINE_LENGTH = 110
INDENT = "    "
MAX_ARRAY_SIZE = 500  # a larger array is more likely data than a setting

_PACKAGES = ("sklearn", "pandas", "numpy", "scipy")  # the last two come with scikit-learn
_TYPES = (bool, int, float, str, object)  # that a parameter such as `dtype` may name
_MACHINE_PARAMETERS = ("memory",)  # a pipeline's folder for caching
_EXPERIMENTAL = {
    "IterativeImputer": "enable_iterative_imputer",
    "HalvingGridSearchCV": "enable_halving_search_cv",
    "HalvingRandomSearchCV": "enable_halving_search_cv",
}


class NoSourceError(InputError):
    """An object cannot be written with scikit-learn alone. The message completes "... has no script, since"."""


@dataclass(frozen=True)
class Code:
    """Source code of bvdesk's own, such as a variable's name. Any plain `str` is text."""

    text: str


@dataclass(frozen=True)
class Brackets:
    """Items between brackets, which take several lines if one is too short."""

    opening: str
    items: tuple["Code | Brackets", ...]
    closing: str
    separator: str = ","  # empty between the parts of a long string


Expression = Code | Brackets


class Source:
    """Writes objects as expressions, and collects the imports and the definitions that those need."""

    def __init__(self) -> None:
        self._modules: dict[str, str] = {}  # by the name that the script uses
        self._names: dict[str, set[str]] = defaultdict(set)  # that are imported, by module
        self._copied: dict[str, set[str]] = defaultdict(set)  # likewise

    def import_module(self, module: str, alias: str | None = None) -> None:
        self._modules[alias or module] = module

    def import_name(self, module: str, name: str) -> None:
        self._names[module].add(name)

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Brackets:
        """Write a call of a class, a function or `Code`."""
        items = [self.expression(argument) for argument in arguments]
        items += [_prefixed(f"{name}=", self.expression(value)) for name, value in keywords.items()]
        name = function.text if isinstance(function, Code) else self.name_of(function)
        return Brackets(f"{name}(", tuple(items), ")")

    def expression(self, value: Any) -> Expression:
        """Write a value, an unfitted estimator, or a collection of those. Raises NoSourceError for anything else."""
        if isinstance(value, Code | Brackets):
            return value
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return Code(_literal(value))
        if isinstance(value, list | tuple | set | Mapping | range | slice | np.ndarray):
            return self._collection(value)
        if isinstance(value, partial):
            self.import_name("functools", "partial")
            return self.call(Code("partial"), value.func, *value.args, **value.keywords)
        if isinstance(value, type | np.ufunc) or inspect.isroutine(value) or hasattr(value, "__wrapped__"):
            return Code(self.name_of(value))
        return self._scorer(value) if hasattr(value, "_score_func") else self._instance(value)

    def _scorer(self, scorer: Any) -> Expression:
        """Write what `make_scorer` made. It keeps its arguments only in private attributes."""
        from sklearn.metrics import make_scorer

        keywords = dict(scorer._kwargs)
        if scorer._sign < 0:
            keywords["greater_is_better"] = False
        if scorer._response_method != "predict":
            keywords["response_method"] = scorer._response_method
        return self.call(make_scorer, scorer._score_func, **keywords)

    def text(self, value: Any) -> str:
        """Write a value on one line."""
        return _one_line(self.expression(value))

    def name_of(self, definition: Any) -> str:
        """Return the name of a class or a function, and note how the script comes by it."""
        name = definition.__name__
        module = getattr(definition, "__module__", None) or ""
        if definition in _TYPES:
            return name
        if getattr(np, name, None) is definition:
            self.import_module("numpy", "np")
            return f"np.{name}"
        if _is_own(module):
            self._copy(module, name)
            return name
        public_module = _public_module(definition)
        if name in _EXPERIMENTAL:
            self.import_name("sklearn.experimental", _EXPERIMENTAL[name])
        self.import_name(public_module, name)
        return name

    @property
    def imports(self) -> str:
        """The import statements: the standard library's, and then the others."""
        statements = [
            (module, f"import {module}" if alias == module else f"import {module} as {alias}")
            for alias, module in sorted(self._modules.items())
        ]
        for module, names in sorted(self._names.items()):
            listed = Brackets("(", tuple(map(Code, sorted(names))), ")")
            on_one_line = f"from {module} import {', '.join(sorted(names))}"
            fits = len(on_one_line) <= LINE_LENGTH
            statements.append((module, on_one_line if fits else statement(f"from {module} import ", listed)))
        standard = [text for module, text in statements if module.partition(".")[0] in sys.stdlib_module_names]
        others = [text for _, text in statements if text not in standard]
        return "\n\n".join("\n".join(block) for block in (standard, others) if block)

    @property
    def copies(self) -> list[str]:
        """The copied definitions, in the order of their modules."""
        return [
            definition.text
            for module, names in self._copied.items()
            for name, definition in definitions_of(module).items()
            if name in names
        ]

    def _collection(self, values: Any) -> Expression:
        if isinstance(values, range | slice):
            return self.call(Code(type(values).__name__), values.start, values.stop, values.step)
        if isinstance(values, np.ndarray):
            if values.size > MAX_ARRAY_SIZE:
                raise NoSourceError(f"it holds an array of {values.size:,} values")
            return self.call(np.array, values.tolist())
        if isinstance(values, Mapping):
            pairs = (_prefixed(f"{self.text(key)}: ", self.expression(values[key])) for key in values)
            return Brackets("{", tuple(pairs), "}")
        items = tuple(map(self.expression, values))
        if isinstance(values, set):
            return Brackets("set([", tuple(sorted(items, key=_one_line)), "])")
        return Brackets("(", items, ")") if isinstance(values, tuple) else Brackets("[", items, "]")

    def _instance(self, instance: Any) -> Expression:
        """Write an object that keeps its constructor's arguments under their own names, as scikit-learn's all do."""
        if type(instance).__name__ == "FrozenEstimator":
            raise NoSourceError("it holds a FrozenEstimator, whose training cannot be written down")
        if not _is_own(type(instance).__module__):  # before its arguments are looked at
            _public_module(type(instance))
        arguments = []
        keywords = {}
        for parameter in inspect.signature(type(instance)).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD or parameter.name in _MACHINE_PARAMETERS:
                continue
            value = _argument_of(instance, parameter.name)
            if parameter.default is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY:
                arguments.append(value)
            elif type(value) is not type(parameter.default) or repr(value) != repr(parameter.default):
                keywords[parameter.name] = value
        maker, arguments = _shorthand(instance, keywords) or (type(instance), arguments)
        call = self.call(maker, *arguments, **keywords)
        output = getattr(instance, "_sklearn_output_config", {}).get("transform")
        if output not in (None, "default"):
            return Brackets(call.opening, call.items, f").set_output(transform={_literal(output)})")
        return call

    def _copy(self, module: str, name: str) -> None:
        """Copy one of bvdesk's definitions, and whatever that needs in turn."""
        if name in self._copied[module]:
            return
        definitions = definitions_of(module)
        if name not in definitions or not all(map(_is_available, definitions[name].inner_imports)):
            raise NoSourceError(f"it holds {name}, which needs bvdesk")
        self._copied[module].add(name)
        for needed in sorted(definitions[name].names):
            if needed in definitions:
                self._copy(module, needed)
            elif needed in imports_of(module):
                self._provide(needed, imports_of(module)[needed])

    def _provide(self, alias: str, imported: Import) -> None:
        if imported.name and _is_own(imported.module):
            self._copy(imported.module, imported.name)
        elif not _is_available(imported.module):
            raise NoSourceError(f"it needs {imported.module}")
        elif imported.name:
            self.import_name(imported.module, imported.name)
        else:
            self.import_module(imported.module, alias)


def statement(start: str, expression: Expression, depth: int = 0) -> str:
    """Write a statement that ends in an expression, such as `return ...`, so many levels deep."""
    return "\n".join(_lines(_prefixed(start, expression), INDENT * depth, ""))


def long_text(text: str) -> Expression:
    """Write a text that may be too long for one line, as adjacent string literals."""
    parts = textwrap.wrap(text, LINE_LENGTH - 20, expand_tabs=False, replace_whitespace=False, drop_whitespace=False)
    if len(parts) < 2:
        return Code(_literal(text))
    return Brackets("(", tuple(Code(_literal(part)) for part in parts), ")", separator="")


def function(signature: str, docstring: str, body: Iterable[str]) -> str:
    """Write a function, from statements that are indented already."""
    return "\n".join([f"def {signature}:", f'{INDENT}"""{docstring}"""', *body])


def _literal(value: bool | float | str | None) -> str:
    if isinstance(value, str):
        quoted = str.__repr__(value)  # which escapes whatever is not printable
        return quoted if '"' in value else f'"{quoted[1:-1]}"'
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _prefixed(prefix: str, expression: Expression) -> Expression:
    if isinstance(expression, Code):
        return Code(prefix + expression.text)
    return Brackets(prefix + expression.opening, expression.items, expression.closing, expression.separator)


def _one_line(expression: Expression) -> str:
    if isinstance(expression, Code):
        return expression.text
    items = f"{expression.separator} ".join(map(_one_line, expression.items))
    is_call = expression.opening[-2:-1].isalnum()
    is_single_tuple = len(expression.items) == 1 and expression.opening.endswith("(") and not is_call
    return expression.opening + items + ("," if is_single_tuple else "") + expression.closing


def _lines(expression: Expression, indent: str, ending: str) -> Iterator[str]:
    line = indent + _one_line(expression) + ending
    if isinstance(expression, Code) or len(line) <= LINE_LENGTH:
        yield line
        return
    yield indent + expression.opening
    if expression.opening.endswith("[") and all(isinstance(item, Code) for item in expression.items):
        yield from _filled_lines([_one_line(item) + "," for item in expression.items], indent + INDENT)
    else:
        for item in expression.items:
            yield from _lines(item, indent + INDENT, expression.separator)
    yield indent + expression.closing + ending


def _filled_lines(items: list[str], indent: str) -> Iterator[str]:
    line = indent + items[0]
    for item in items[1:]:
        if len(line) + 1 + len(item) > LINE_LENGTH:
            yield line
            line = indent + item
        else:
            line += " " + item
    yield line


def _is_own(module: str) -> bool:
    return module.partition(".")[0] == "bvdesk"


def _is_available(module: str) -> bool:
    """Tell whether a script may import a module."""
    return module.partition(".")[0] in (*_PACKAGES, *sys.stdlib_module_names)


def _public_module(definition: Any) -> str:
    """Return the shortest path by which scikit-learn offers a definition. Raises NoSourceError if there is none."""
    name = definition.__name__
    path = (getattr(definition, "__module__", None) or "").split(".")
    if path[0] == "sklearn" and not name.startswith("_"):
        for length in range(1, len(path) + 1):
            parent = ".".join(path[:length])
            if vars(sys.modules[parent]).get(name) is definition:
                return parent
    raise NoSourceError(f"it holds {name}, which is not among the public names of scikit-learn")


def _shorthand(instance: Any, keywords: Mapping[str, Any]) -> tuple[Any, list[Any]] | None:
    """Return `make_pipeline` or its like, and its arguments, if it gives the parts of an object the names that they have."""
    from sklearn.compose import ColumnTransformer, make_column_transformer
    from sklearn.pipeline import Pipeline, make_pipeline

    if type(instance) is Pipeline:
        arguments = [step for _, step in instance.steps]
        return (make_pipeline, arguments) if _names(make_pipeline(*arguments).steps) == _names(instance.steps) else None
    if type(instance) is ColumnTransformer and instance.transformers and "transformer_weights" not in keywords:
        arguments = [tuple(part[1:]) for part in instance.transformers]
        if _names(make_column_transformer(*arguments).transformers) == _names(instance.transformers):
            return make_column_transformer, arguments
    return None


def _names(parts: Iterable[Any]) -> list[str]:
    return [name for name, *_ in parts]


def _argument_of(instance: Any, name: str) -> Any:
    passed_on = getattr(instance, "cvargs", {})  # a repeated splitter keeps some there
    if not (hasattr(instance, name) or name in passed_on):
        raise NoSourceError(f"it holds a {type(instance).__name__}, whose {name} cannot be read back")
    return passed_on[name] if name in passed_on else getattr(instance, name)
