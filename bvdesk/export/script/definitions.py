"""The top-level definitions of bvdesk's own modules, as a script may copy them."""

import ast
import inspect
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import NamedTuple


@dataclass(frozen=True)
class Definition:
    """A class, a function or a constant. Its text has no type annotations, which would need further imports."""

    text: str
    names: frozenset[str]  # all that it mentions
    inner_imports: frozenset[str]  # the modules that it imports when it is called


class Import(NamedTuple):
    """What a module imports under one name."""

    module: str
    name: str | None  # None if it is the module itself


@cache
def definitions_of(module: str) -> dict[str, Definition]:
    """Return a module's definitions by name, in their order."""
    lines = _source_of(module).split("\n")
    definitions = {}
    for node in ast.parse(_source_of(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            definitions[node.name] = _define(node, min(part.lineno for part in (node, *node.decorator_list)), lines)
        elif isinstance(node, ast.Assign):
            definitions[ast.unparse(node.targets[0])] = _define(node, node.lineno, lines)
        elif isinstance(node, ast.AnnAssign):
            definitions[ast.unparse(node.target)] = _define(node, node.lineno, lines)
    return definitions


@cache
def imports_of(module: str) -> dict[str, Import]:
    """Return what a module imports at its top level, by the name that it uses for each."""
    imports: dict[str, Import] = {}
    for node in ast.parse(_source_of(module)).body:
        if isinstance(node, ast.Import):
            imports |= {alias.asname or alias.name: Import(alias.name, None) for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports |= {alias.name: Import(node.module, alias.name) for alias in node.names}
    return imports


@cache
def _source_of(module: str) -> str:
    return inspect.getsource(import_module(module))


def _define(node: ast.stmt, first_line: int, module_lines: list[str]) -> Definition:
    lines = module_lines[: node.end_lineno]
    functions = [part for part in ast.walk(node) if isinstance(part, ast.FunctionDef)]
    for function in sorted(
        functions, key=lambda function: -function.lineno
    ):  # so that earlier lines keep their numbers
        lines[function.lineno - 1 : function.body[0].lineno - 1] = [_strip_annotations(function)]
    parts = list(ast.walk(node))
    return Definition(
        "\n".join(lines[first_line - 1 :]),
        frozenset(part.id for part in parts if isinstance(part, ast.Name)),
        frozenset(part.module or "" for part in parts if isinstance(part, ast.ImportFrom)),
    )


def _strip_annotations(function: ast.FunctionDef) -> str:
    """Take the annotations out of a function's node, and return its first line without them."""
    function.returns = None
    for part in ast.walk(function.args):
        if isinstance(part, ast.arg):
            part.annotation = None
    arguments = ast.unparse(function.args).replace("'", '"')
    return f"{' ' * function.col_offset}def {function.name}({arguments}):"
